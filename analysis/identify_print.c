/* An identification as text and as JSON. */
#include "identify.h"
#include "recipe.h"

#include <inttypes.h>

enum { MATCHES_IN_FULL = 3 };

static int64_t outputs_of(const identification *found) {
    return found->m * found->n;
}

/* ---- The verdict, in words ---- */

static void describe_transposes(FILE *file, const diagnosis *why) {
    static const char *const operands[] = {"",  "A",       "B",       "A and B",
                                           "D", "A and D", "B and D", "A, B and D"};
    fprintf(file, "D fits the product with %s transposed, or taken in the other memory order.",
            operands[why->misread[0] + 2 * why->misread[1] + 4 * why->misread[2]]);
}

static void describe_wrong_outputs(FILE *file, const identification *found) {
    const diagnosis *why = &found->diagnosis;
    fprintf(file,
            "%" PRId64 " of %" PRId64 " outputs are beyond rounding%s, in rows %" PRId64
            " to %" PRId64 " and columns %" PRId64 " to %" PRId64 ".",
            why->wrong, outputs_of(found), why->wrong_zeros == why->wrong ? " and zero" : "",
            why->first.row, why->last.row, why->first.col, why->last.col);
    bool is_everywhere = why->last.row - why->first.row + 1 == found->m &&
                         why->last.col - why->first.col + 1 == found->n;
    if (is_everywhere)
        fputs("\nA bias, a beta or an activation would look like this too: D must be A B, or A B + "
              "C.",
              file);
}

static void describe_rounding(FILE *file, const identification *found) {
    const diagnosis *why = &found->diagnosis;
    fprintf(file, "No output is off by over %.1e of the size of its sums", why->largest_deviation);
    if (why->verdict == VERDICT_COARSE_ROUNDING)
        fputs(": too much for a wide accumulator, but not for a narrow one or narrowed inputs",
              file);
    fputc('.', file);
    if (why->correctly_rounded == outputs_of(found))
        fputs(" D is the f64 product, rounded once.", file);
}

static void describe(FILE *file, const identification *found) {
    const diagnosis *why = &found->diagnosis;
    switch (why->verdict) {
    case VERDICT_MATCH:
        fprintf(file, "All %" PRId64 " outputs are reproduced bit for bit.", outputs_of(found));
        if (why->correctly_rounded == outputs_of(found) && found->nearest.output != SOFTMMA_F64)
            fputs("\nThe f64 product, rounded once, has the same bits, so they tell little about "
                  "the hardware.",
                  file);
        break;
    case VERDICT_ROUNDING:
    case VERDICT_COARSE_ROUNDING: describe_rounding(file, found); break;
    case VERDICT_TRUNCATED:
        fprintf(file, "%.1f%% of the outputs are the f64 product cut toward zero to %s.",
                percentage(why->truncated, outputs_of(found)),
                name_of(narrowest(&found->search.formats)));
        break;
    case VERDICT_TRANSPOSED: describe_transposes(file, why); break;
    case VERDICT_MISSING_K_TAIL:
        fprintf(file,
                "D fits the sum of only the first %" PRId64 " k; the last %" PRId64 " of %" PRId64
                " are left out.",
                why->product.k, found->k - why->product.k, found->k);
        break;
    case VERDICT_FNUZ_AS_OCP:
    case VERDICT_OCP_AS_FNUZ:
        fprintf(file, "D fits the product with the bits of %s read as %s, which %s each value.",
                name_of(other_encoding(why->product.a.format)), name_of(why->product.a.format),
                why->verdict == VERDICT_FNUZ_AS_OCP ? "doubles" : "halves");
        break;
    case VERDICT_SCALED: fprintf(file, "D fits the product times %.6g.", why->product.alpha); break;
    case VERDICT_BAD_TILE:
    case VERDICT_UNEXPLAINED: describe_wrong_outputs(file, found); break;
    }
}

static const struct {
    const char *name, *headline;
} verdicts[] = {
    [VERDICT_MATCH] = {"match", "Exact match."},
    [VERDICT_ROUNDING] = {"rounding",
                          "No exact match, but the difference is the size of rounding."},
    [VERDICT_COARSE_ROUNDING] = {"coarse-rounding",
                                 "No exact match. The difference is the size of coarse rounding."},
    [VERDICT_TRUNCATED] = {"truncated-output",
                           "No exact match. The outputs look truncated instead of rounded."},
    [VERDICT_TRANSPOSED] = {"transposed", "No match. It looks like a bug: a transposed matrix."},
    [VERDICT_MISSING_K_TAIL] = {"missing-k-tail",
                                "No match. It looks like a bug: a missing k tail."},
    [VERDICT_FNUZ_AS_OCP] = {"fnuz-read-as-ocp",
                             "No match. It looks like a bug: FNUZ read as OCP."},
    [VERDICT_OCP_AS_FNUZ] = {"ocp-read-as-fnuz",
                             "No match. It looks like a bug: OCP read as FNUZ."},
    [VERDICT_SCALED] = {"scaled", "No match. It looks like a bug: a stray factor."},
    [VERDICT_BAD_TILE] = {"bad-tile", "No match. It looks like a bug: a bad tile."},
    [VERDICT_UNEXPLAINED] = {"unexplained",
                             "No match. It looks like a bug, of no kind that is known here."},
};

static bool is_bug(verdict v) {
    return v >= VERDICT_TRANSPOSED;
}

/* ---- Text ---- */

static void print_order(FILE *file, const candidate *c) {
    static const char *const reductions[] = {"in order", "as a tree",
                                             "in order, each first rounded to the output type",
                                             "in order in the output type"};
    const softmma_gemm_desc *p = &c->arithmetic->product;
    const split *how = &c->split;
    if (!how->slice_k)
        fputs(c->reduction ? "one chain, rounded to the output type" : "one chain", file);
    else
        fprintf(file, "split-K: %" PRId64 " chains of %s%" PRId64 " k%s, added %s",
                chains_of(how, p->k), how->split_k ? "tiles of " : "", how->slice_k,
                how->split_k ? " dealt in turn" : "", reductions[c->reduction]);
    if (how->remainder_first) fprintf(file, "; the short tile of %d k first", how->remainder_first);
    if (p->k_order)
        fprintf(file, ", k in the order of %s for %d x %d x %d", k_order_name(p->k_order),
                p->tile_m, p->tile_m, p->tile_k);
    if (cuts_inputs(p)) fputs("; the inputs are cut, not rounded", file);
    if (p->c.data) fputs(p->beta != 0 ? "; C is added last" : "; it starts from C", file);
}

static void print_twins(FILE *file, const arithmetic *x) {
    const softmma_arch *arch;
    bool any = false;
    for (size_t i = 0; (arch = softmma_arch_at(i)); i++) {
        const kernel *twin = x->kernels;
        while (twin && twin->instruction->arch != arch)
            twin = twin->next;
        if (!twin || arch == x->instruction->arch) continue;
        fprintf(file, "%s %s", any ? "," : "    the same steps as on", arch->name);
        any = true;
    }
    if (any) fputc('\n', file);
}

static void print_kernel(FILE *file, const candidate *c) {
    const arithmetic *x = c->arithmetic;
    softmma_format a = x->product.a.format, b = x->product.b.format;
    fprintf(file, "  %s %s (%s): %s", x->instruction->arch->name, x->instruction->name,
            softmma_evidence_name(x->evidence), name_of(a));
    if (b != a) fprintf(file, " and %s", name_of(b));
    fprintf(file, " in, %s accumulator, %s out",
            name_of(accumulator_of(&x->product, x->instruction)), name_of(c->output));
}

static void print_candidate(FILE *file, const candidate *c, const char *command) {
    print_kernel(file, c);
    fputs("\n    ", file);
    print_order(file, c);
    fputc('\n', file);
    print_twins(file, c->arithmetic);
    if (command) fprintf(file, "    %s\n", command);
}

static void print_matches(FILE *file, const identification *found) {
    const search *x = &found->search;
    if (x->match_count > 1)
        fprintf(file, "The data cannot tell apart these %d candidates:\n", x->match_count);
    for (int i = 0; i < x->match_count && i < MATCHES_IN_FULL; i++) {
        fputc('\n', file);
        print_candidate(file, &x->matches[i], found->commands[i]);
    }
    if (x->match_count > MATCHES_IN_FULL) fputc('\n', file);
    for (int i = MATCHES_IN_FULL; i < x->match_count; i++) {
        print_kernel(file, &x->matches[i]);
        fputs("; ", file);
        print_order(file, &x->matches[i]);
        fputc('\n', file);
    }
}

void identification_print(FILE *file, const identification *found) {
    const search *x = &found->search;
    const diagnosis *why = &found->diagnosis;
    fprintf(file, "%s\n", verdicts[why->verdict].headline);
    describe(file, found);
    fputc('\n', file);
    if (x->match_count) {
        if (why->verdict != VERDICT_MATCH)
            fputs("With that mistake, every output is reproduced bit for bit.\n", file);
        print_matches(file, found);
    } else {
        fprintf(file, "\nThe nearest candidate%s has the bits of %" PRId64 " outputs (%.1f%%):\n",
                is_mistake(why->verdict) ? ", with that mistake," : "", why->equal,
                percentage(why->equal, outputs_of(found)));
        print_candidate(file, &found->nearest, found->commands[0]);
    }
    fprintf(file, "\n%" PRId64 " candidate%s tried%s.\n", x->tried,
            x->tried == 1 ? " was" : "s were",
            x->cut_short || x->skipped_some ? "; others might fit too" : "");
}

/* ---- JSON ---- */

static void write_kernels(json *out, const kernel *k) {
    json_begin_array(out, "kernels");
    for (; k; k = k->next) {
        json_begin_object(out, NULL);
        json_string(out, "arch", k->instruction->arch->name);
        json_string(out, "instruction", k->instruction->name);
        json_string(out, "evidence", softmma_evidence_name(k->evidence));
        json_string(out, "k_order", k_order_name(k->k_order));
        if (k->k_order) json_integer(out, "tile_m", k->tile_m);
        if (k->k_order) json_integer(out, "tile_k", k->tile_k);
        json_end_object(out);
    }
    json_end_array(out);
}

static void write_candidate(json *out, const char *key, const candidate *c, const char *command) {
    const softmma_instruction *instruction = c->arithmetic->instruction;
    softmma_gemm_desc product = candidate_product(c);
    json_begin_object(out, key);
    json_string(out, "arch", instruction->arch->name);
    json_string(out, "family", instruction->arch->family);
    json_string(out, "instruction", instruction->name);
    json_string(out, "evidence", softmma_evidence_name(c->arithmetic->evidence));
    json_string(out, "a", name_of(product.a.format));
    json_string(out, "b", name_of(product.b.format));
    json_string(out, "accumulator", name_of(accumulator_of(&product, instruction)));
    json_string(out, "d", name_of(c->output));
    json_integer(out, "chains", chains_of(&c->split, product.k));
    json_begin_object(out, "options");
    recipe_write_json(out, &product);
    json_end_object(out);
    json_string(out, "command", command);
    write_kernels(out, c->arithmetic->kernels);
    json_end_object(out);
}

static void write_range(json *out, const char *key, int64_t first, int64_t last) {
    json_begin_array(out, key);
    json_integer(out, NULL, first);
    json_integer(out, NULL, last);
    json_end_array(out);
}

static void write_details(json *out, const identification *found) {
    const diagnosis *why = &found->diagnosis;
    json_begin_object(out, "details");
    if (why->verdict == VERDICT_TRANSPOSED) {
        json_begin_array(out, "transposed");
        for (int i = 0; i < 3; i++)
            if (why->misread[i]) json_string(out, NULL, (const char *[]){"A", "B", "D"}[i]);
        json_end_array(out);
    }
    if (why->verdict == VERDICT_MISSING_K_TAIL) json_integer(out, "k_summed", why->product.k);
    if (why->verdict == VERDICT_SCALED) json_number(out, "factor", why->product.alpha);
    if (why->wrong) {
        json_integer(out, "wrong_outputs", why->wrong);
        write_range(out, "rows", why->first.row, why->last.row);
        write_range(out, "cols", why->first.col, why->last.col);
    }
    json_end_object(out);
}

void identification_write_json(FILE *file, const identification *found) {
    const search *x = &found->search;
    verdict v = found->diagnosis.verdict;
    json out = {file};
    json_begin_object(&out, NULL);
    json_bool(&out, "match", v == VERDICT_MATCH);
    json_string(&out, "verdict", verdicts[v].name);
    json_bool(&out, "bug", is_bug(v));
    write_details(&out, found);
    json_integer(&out, "outputs", outputs_of(found));
    json_integer(&out, "equal_outputs", found->diagnosis.equal);
    json_integer(&out, "correctly_rounded_outputs", found->diagnosis.correctly_rounded);
    json_integer(&out, "tried", x->tried);
    json_bool(&out, "complete", !x->cut_short && !x->skipped_some);
    json_begin_array(&out, "matches");
    for (int i = 0; v == VERDICT_MATCH && i < x->match_count; i++)
        write_candidate(&out, NULL, &x->matches[i], found->commands[i]);
    json_end_array(&out);
    if (v == VERDICT_MATCH)
        json_string(&out, "nearest", NULL);
    else
        write_candidate(&out, "nearest", &found->nearest, found->commands[0]);
    json_end_object(&out);
}
