/* An identification as text and as JSON. */
#include "identify.h"
#include "recipe.h"

#include <inttypes.h>

enum { MATCHES_IN_FULL = 3 };

/* ---- Text ---- */

static void print_order(FILE *file, const candidate *c) {
    static const char *const reductions[] = {"in order", "as a tree",
                                             "in order, each first rounded to the output type",
                                             "in order in the output type"};
    const softmma_gemm_desc *p = &c->arithmetic->product;
    const split *how = &c->split;
    if (c->tensile.depth)
        tensile_order_print(file, &c->tensile);
    else if (!how->slice_k)
        fputs(c->reduction ? "one chain, rounded to the output type" : "one chain", file);
    else
        fprintf(file, "split-K: %" PRId64 " chains of %s%" PRId64 " k%s, added %s",
                chains_of(how, p->k), how->split_k ? "tiles of " : "", how->slice_k,
                how->split_k ? " dealt in turn" : "", reductions[c->reduction]);
    if (how->remainder_first) fprintf(file, "; the short tile of %d k first", how->remainder_first);
    if (p->k_order)
        fprintf(file, ", k in the order of %s for %d x %d x %d", k_order_name(p->k_order),
                p->tile_m, p->tile_m, p->tile_k);
    uint32_t rounding = c->arithmetic->reading->rounding;
    if (rounding == SOFTMMA_TOWARD_ZERO || cuts_inputs(p))
        fputs("; the inputs are cut, not rounded", file);
    if (rounding == SOFTMMA_TIES_AWAY) fputs("; the inputs' ties are rounded away from zero", file);
    if (p->flags & (SOFTMMA_CLAMP | SOFTMMA_FP16_OVFL)) fputs("; sums saturate", file);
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
    if (x->instruction)
        fprintf(file, "  %s %s (%s): ", x->instruction->arch->name, x->instruction->name,
                softmma_evidence_name(x->evidence));
    else
        fputs("  Fused multiply-adds, as on any of AMD's GPUs: ", file);
    fputs(name_of(a), file);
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

static void print_batch(FILE *file, const identification *found) {
    const searched_batch *batch = &found->batch;
    if (!batch->shape.count) return;
    fprintf(file, "The batch has %" PRId64 " matrices", size_of_shape(batch->shape));
    if (batch->is_stacked)
        fprintf(file, " that share B, so it is one product of %" PRId64 " rows.\n", found->m);
    else
        fprintf(file, ", and this is about D[%s]%s.\n",
                spell_index(index_in(batch->shape, batch->place)).text,
                found->diagnosis.verdict == VERDICT_MATCH ? "; the others match in the same way"
                                                          : "");
}

void identification_print(FILE *file, const identification *found) {
    const search *x = &found->search;
    const diagnosis *why = &found->diagnosis;
    diagnosis_print(file, found);
    print_batch(file, found);
    if (x->match_count) {
        if (why->verdict != VERDICT_MATCH)
            fputs("With that mistake, every output is reproduced bit for bit.\n", file);
        print_matches(file, found);
    } else {
        fprintf(file, "\nThe nearest candidate%s has the bits of %" PRId64 " outputs (%.1f%%):\n",
                why->is_mistaken ? ", with that mistake," : "", found->equal,
                percentage(found->equal, outputs_of(found)));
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

static int64_t chains_in(const candidate *c) {
    const tensile_order *o = &c->tensile;
    return chains_of(&c->split, c->arithmetic->product.k) *
           (o->global_split ? o->global_split : 1) * (o->local_split ? o->local_split : 1);
}

static void write_candidate(json *out, const char *key, const candidate *c, const char *command) {
    const softmma_instruction *instruction = c->arithmetic->instruction;
    softmma_gemm_desc product = candidate_product(c);
    json_begin_object(out, key);
    json_string(out, "arch", product.arch);
    json_string(out, "family", instruction ? instruction->arch->family : NULL);
    json_string(out, "instruction", instruction ? instruction->name : NULL);
    json_string(out, "evidence", softmma_evidence_name(c->arithmetic->evidence));
    json_string(out, "a", name_of(product.a.format));
    json_string(out, "b", name_of(product.b.format));
    json_string(out, "accumulator", name_of(accumulator_of(&product, instruction)));
    json_string(out, "d", name_of(c->output));
    if (c->tensile.stream_k) /* where they differ from tile to tile */
        json_string(out, "chains", NULL);
    else
        json_integer(out, "chains", chains_in(c));
    json_begin_object(out, "options");
    recipe_write_json(out, &product, c->arithmetic->reading->rounding);
    json_end_object(out);
    json_string(out, "command", command);
    write_kernels(out, c->arithmetic->kernels);
    json_end_object(out);
}

void identification_write_json(FILE *file, const identification *found) {
    const search *x = &found->search;
    verdict v = found->diagnosis.verdict;
    json out = {file};
    json_begin_object(&out, NULL);
    json_bool(&out, "match", v == VERDICT_MATCH);
    diagnosis_write_json(&out, found);
    json_axes(&out, "batch_shape", found->batch.shape);
    if (!found->batch.is_stacked)
        json_axes(&out, "batch", index_in(found->batch.shape, found->batch.place));
    json_integer(&out, "outputs", outputs_of(found));
    json_integer(&out, "equal_outputs", found->equal);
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
