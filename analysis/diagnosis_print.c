/* The verdict of an identification, as text and as JSON. */
#include "identify.h"

#include <inttypes.h>

enum { AMOUNTS_SHOWN = 4 };

/* ---- Text ---- */

static void describe_transposes(FILE *file, const diagnosis *why) {
    static const char *const operands[] = {"",  "A",       "B",       "A and B",
                                           "D", "A and D", "B and D", "A, B and D"};
    fprintf(file, "D fits the product with %s transposed, or taken in the other memory order.",
            operands[why->misread[0] + 2 * why->misread[1] + 4 * why->misread[2]]);
}

static void describe_wrong_outputs(FILE *file, const identification *found) {
    const outliers *wrong = &found->diagnosis.wrong;
    fprintf(file,
            "%" PRId64 " of %" PRId64 " outputs are beyond rounding%s, in rows %" PRId64
            " to %" PRId64 " and columns %" PRId64 " to %" PRId64 ".",
            wrong->count, outputs_of(found), wrong->zeros == wrong->count ? " and zero" : "",
            wrong->first.row, wrong->last.row, wrong->first.col, wrong->last.col);
}

static void describe_unexplained(FILE *file, const identification *found) {
    const diagnosis *why = &found->diagnosis;
    if (why->wrong.count)
        describe_wrong_outputs(file, found);
    else
        fprintf(file,
                "The outputs are off by about %.1e of the size of their sums, in a way that "
                "rounding is not.",
                why->typical_deviation);
    if (why->are_related)
        fputs("\nThe errors of different rows go together, as when some values of A or B are "
              "misread.",
              file);
    fputs("\nAn epilogue would look like this too: D must be A B, or A B + C.", file);
}

static void describe_unwritten(FILE *file, const diagnosis *why) {
    if (why->is_c)
        fputs("Every output is still C's.", file);
    else
        fprintf(file, "Every output is %.9g.", isnan(why->amount) ? NAN : why->amount);
    fputs(" The kernel may not have run, or D not have been copied back.", file);
}

static void print_k(FILE *file, k_set k) {
    fprintf(file, "k = %" PRId64, k.first);
    if (k.last > k.first) fprintf(file, " to %" PRId64, k.last);
    if (k.period) fprintf(file, " of every %" PRId64, k.period);
}

static void describe_terms(FILE *file, const diagnosis *why) {
    fputs("D fits the product with the terms of ", file);
    print_k(file, why->pattern.k);
    if (why->verdict == VERDICT_WRONG_K && why->amount != 0)
        fprintf(file, " taken %.6g times.", why->amount);
    else
        fputs(why->verdict == VERDICT_REPEATED_K ? " added twice." : " left out.", file);
}

static int64_t amounts_of(const identification *found) {
    return is_by_row(found->diagnosis.pattern.kind) ? found->m : found->n;
}

static void describe_amounts(FILE *file, const identification *found, const char *what) {
    fprintf(file, "D fits the product %s:", what);
    for (int64_t i = 0; i < least(amounts_of(found), AMOUNTS_SHOWN); i++)
        fprintf(file, "%s %.6g", i ? "," : "", found->diagnosis.amounts[i]);
    fputs(amounts_of(found) > AMOUNTS_SHOWN ? ", ..." : ".", file);
}

static const struct {
    const char *name, *advice;
} doubts[] = {
    [DOUBT_FEW_OUTPUTS] =
        {"few-outputs",
         "there are too few rows or columns to show a bug's pattern. Try 16 or more of each."},
    [DOUBT_DEGENERATE_INPUTS] = {"degenerate-inputs",
                                 "too many rows or columns are alike, zero or not finite to show a "
                                 "bug's pattern. Try random inputs."},
    [DOUBT_LARGE_ERROR] = {"large-error", "that is enough to hide a bug. Try a wider accumulator, "
                                          "a shorter k, or inputs of both signs."},
    [DOUBT_MIXED_BATCH] = {
        "mixed-batch",
        "Matrices of the batch match when taken alone, but no one candidate gives them all."}};

static void describe_doubt(FILE *file, const diagnosis *why) {
    if (why->doubt == DOUBT_MIXED_BATCH) {
        fputs(doubts[why->doubt].advice, file);
        return;
    }
    fprintf(
        file,
        "Rounding can put the outputs off by %.1e of the size of their sums, as they are, but\n%s",
        why->typical_deviation, doubts[why->doubt].advice);
}

static bool names_pattern(const diagnosis *why) {
    if (why->verdict == VERDICT_SCALED) return true;
    return why->pattern.evidence && is_bug(why->verdict) && why->verdict < VERDICT_BAD_TILE;
}

static void describe_rounding(FILE *file, const identification *found) {
    const diagnosis *why = &found->diagnosis;
    fprintf(file, "No output is off by over %.1e of the size of its sums", why->largest_deviation);
    if (why->verdict == VERDICT_COARSE_ROUNDING)
        fputs(": too much for a wide accumulator, but not for a narrow one or narrowed inputs",
              file);
    fputc('.', file);
    if (why->verdict == VERDICT_COARSE_ROUNDING)
        fputs("\nThe errors follow no factor, k, row, column or tile more than rounding's do."
              "\nIf the kernel keeps its inputs and sums them in f32, it is a bug all the same.",
              file);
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
    case VERDICT_INCONCLUSIVE: describe_doubt(file, why); break;
    case VERDICT_UNWRITTEN: describe_unwritten(file, why); break;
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
    case VERDICT_SCALED: fprintf(file, "D fits the product times %.15g.", why->amount); break;
    case VERDICT_SWAPPED_K:
        fprintf(file,
                "D fits the product with k = %" PRId64 " and %" PRId64 " swapped in A or in B.",
                why->pattern.k.first, why->pattern.k.last);
        break;
    case VERDICT_SKIPPED_K:
    case VERDICT_REPEATED_K:
    case VERDICT_WRONG_K: describe_terms(file, why); break;
    case VERDICT_WRONG_C: fprintf(file, "D fits A B + %.6g C.", why->amount); break;
    case VERDICT_ACTIVATION:
        fprintf(file,
                "D fits the product with its negative outputs times %.6g%s.\nD must be A B, or A B "
                "+ C, before any activation.",
                why->amount, why->amount == 0 ? ", as after a ReLU" : "");
        break;
    case VERDICT_BIAS: fprintf(file, "D fits the product plus %.6g.", why->amount); break;
    case VERDICT_ROW_BIASES: describe_amounts(file, found, "plus a bias for each row"); break;
    case VERDICT_COLUMN_BIASES: describe_amounts(file, found, "plus a bias for each column"); break;
    case VERDICT_ROW_FACTORS: describe_amounts(file, found, "times a factor for each row"); break;
    case VERDICT_COLUMN_FACTORS:
        describe_amounts(file, found, "times a factor for each column");
        break;
    case VERDICT_BAD_TILE: describe_wrong_outputs(file, found); break;
    case VERDICT_UNEXPLAINED: describe_unexplained(file, found); break;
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
    [VERDICT_INCONCLUSIVE] = {"inconclusive",
                              "No exact match, and this data cannot tell rounding from a bug."},
    [VERDICT_UNWRITTEN] = {"unwritten", "No match. It looks like a bug: D holds no product."},
    [VERDICT_TRANSPOSED] = {"transposed", "No match. It looks like a bug: a transposed matrix."},
    [VERDICT_MISSING_K_TAIL] = {"missing-k-tail",
                                "No match. It looks like a bug: a missing k tail."},
    [VERDICT_FNUZ_AS_OCP] = {"fnuz-read-as-ocp",
                             "No match. It looks like a bug: FNUZ read as OCP."},
    [VERDICT_OCP_AS_FNUZ] = {"ocp-read-as-fnuz",
                             "No match. It looks like a bug: OCP read as FNUZ."},
    [VERDICT_SCALED] = {"scaled", "No match. It looks like a bug: a stray factor."},
    [VERDICT_SKIPPED_K] = {"skipped-k", "No match. It looks like a bug: skipped k."},
    [VERDICT_SWAPPED_K] = {"swapped-k", "No match. It looks like a bug: swapped k."},
    [VERDICT_REPEATED_K] = {"repeated-k", "No match. It looks like a bug: repeated k."},
    [VERDICT_WRONG_K] = {"wrong-k", "No match. It looks like a bug: wrong terms at some k."},
    [VERDICT_WRONG_C] = {"wrong-c", "No match. It looks like a bug: a wrong factor on C."},
    [VERDICT_ACTIVATION] = {"activation", "No match. It looks like a bug: an activation."},
    [VERDICT_BIAS] = {"bias", "No match. It looks like a bug: a stray bias."},
    [VERDICT_ROW_BIASES] = {"row-biases", "No match. It looks like a bug: a stray bias."},
    [VERDICT_COLUMN_BIASES] = {"column-biases", "No match. It looks like a bug: a stray bias."},
    [VERDICT_ROW_FACTORS] = {"row-factors", "No match. It looks like a bug: stray factors."},
    [VERDICT_COLUMN_FACTORS] = {"column-factors", "No match. It looks like a bug: stray factors."},
    [VERDICT_BAD_TILE] = {"bad-tile", "No match. It looks like a bug: a bad tile."},
    [VERDICT_UNEXPLAINED] = {"unexplained",
                             "No match. It looks like a bug, of no kind that is known here."},
};

void diagnosis_print(FILE *file, const identification *found) {
    fprintf(file, "%s\n", verdicts[found->diagnosis.verdict].headline);
    describe(file, found);
    if (found->diagnosis.is_partial && names_pattern(&found->diagnosis))
        fprintf(file, "\nThat accounts for %.1f%% of the difference, and the rest is not rounding.",
                fmin(100 * found->diagnosis.pattern.share, 99.9));
    fputc('\n', file);
}

/* ---- JSON ---- */

static void write_range(json *out, const char *key, int64_t first, int64_t last) {
    json_begin_array(out, key);
    json_integer(out, NULL, first);
    json_integer(out, NULL, last);
    json_end_array(out);
}

static void write_pattern(json *out, const identification *found) {
    const diagnosis *why = &found->diagnosis;
    const pattern *p = &why->pattern;
    if (p->kind == PATTERN_TERMS || p->kind == PATTERN_SWAP)
        write_range(out, "k", p->k.first, p->k.last);
    if (p->k.period) json_integer(out, "k_period", p->k.period);
    if (why->amounts) {
        json_begin_array(out, is_bias(p->kind) ? "biases" : "factors");
        for (int64_t i = 0; i < amounts_of(found); i++)
            json_number(out, NULL, why->amounts[i]);
        json_end_array(out);
    } else if (why->verdict == VERDICT_WRONG_K ||
               (p->kind != PATTERN_TERMS && p->kind != PATTERN_SWAP)) {
        json_number(out, is_bias(p->kind) ? "bias" : "factor", why->amount);
    }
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
    if (why->verdict == VERDICT_INCONCLUSIVE) json_string(out, "reason", doubts[why->doubt].name);
    if (why->verdict == VERDICT_MISSING_K_TAIL)
        json_integer(out, "k_summed", why->product.k);
    else if (names_pattern(why))
        write_pattern(out, found);
    if (why->is_partial && names_pattern(why)) json_number(out, "share", why->pattern.share);
    if (why->wrong.count) {
        json_integer(out, "wrong_outputs", why->wrong.count);
        write_range(out, "rows", why->wrong.first.row, why->wrong.last.row);
        write_range(out, "cols", why->wrong.first.col, why->wrong.last.col);
    }
    json_end_object(out);
}

void diagnosis_write_json(json *out, const identification *found) {
    json_string(out, "verdict", verdicts[found->diagnosis.verdict].name);
    json_bool(out, "bug", is_bug(found->diagnosis.verdict));
    write_details(out, found);
}
