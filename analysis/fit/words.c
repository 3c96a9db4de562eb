/* A fit in words. */
#include "fit.h"

#include <inttypes.h>
#include <string.h>

static const char *name_of(softmma_format format) {
    return softmma_format_describe(format)->name;
}

static bool share_mnemonic(const fit_kind *x, const fit_kind *y) {
    return strcmp(x->instruction->name, y->instruction->name) == 0;
}

void fit_print_kinds(FILE *file, const char *lead, const fit_pool *pool) {
    for (int i = 0; i < pool->kind_count; i++) {
        const fit_kind *kind = pool->kinds[i];
        int64_t cases = 0;
        int pairs = 0, first = -1;
        for (int j = 0; j < pool->kind_count; j++) {
            if (!share_mnemonic(pool->kinds[j], kind)) continue;
            if (!pairs++) first = j;
            cases += pool->kinds[j]->count;
        }
        if (first != i) continue;
        fprintf(file, "%s%s, %s by %s", lead, kind->instruction->name, name_of(kind->shape.a),
                name_of(kind->shape.b));
        if (pairs > 1) fprintf(file, " and %d more pair%s", pairs - 1, pairs > 2 ? "s" : "");
        fprintf(file, " (%" PRId64 ")\n", cases);
    }
}

void fit_print_open(FILE *file, const char *lead, const fit_pool *pool) {
    if (pool->misses) return;
    int shown = 0;
    for (const open_constant *open = pool->open; open < pool->open + pool->open_count; open++) {
        if (!open->matters) continue;
        if (!shown++) fprintf(file, "%sThe cases leave these constants open:\n", lead);
        char taken[FIT_WORD_BYTES];
        fprintf(file, "%s  %-17s %s; taken as %s\n", lead, constant_word(open->which), open->values,
                constant_text(taken, &pool->x, open->which));
    }
    if (!shown) fprintf(file, "%sNo constant that was seen to change a result is open.\n", lead);
    if (shown == pool->open_count) return;
    fprintf(file, "%sOpen, but not seen to change a result for these types:", lead);
    for (int i = 0, listed = 0; i < pool->open_count; i++) {
        if (pool->open[i].matters) continue;
        if (listed++ % 5 == 0) fprintf(file, "\n%s ", lead);
        fprintf(file, " %s", constant_word(pool->open[i].which));
    }
    fputc('\n', file);
}

static const char *const roundings[] = {[SOFTMMA_ROUND_CUT] = "cut toward zero",
                                        [SOFTMMA_ROUND_EVEN] = "rounded to nearest even",
                                        [SOFTMMA_ROUND_AWAY] = "rounded to nearest with ties away",
                                        [SOFTMMA_ROUND_FLOOR] = "floored",
                                        [SOFTMMA_ROUND_COMPLEMENT] =
                                            "cut, and a unit more if it opposes c,"};

/* Prints a line if the condition holds. */
#define SAY(condition, format, ...)                                                                \
    do {                                                                                           \
        if (condition) fprintf(file, "%s" format "\n", lead, __VA_ARGS__);                         \
    } while (0)

static void print_grids(FILE *file, const char *lead, const softmma_arithmetic *x) {
    bool is_late = x->c_joins != SOFTMMA_JOIN_PRODUCTS;
    SAY(x->parts > 1, "They are summed in %d parts, which take them %s.", x->parts,
        x->interleaved ? "in turn" : "in runs");
    SAY(x->exponents, "Products are aligned by %s.",
        x->exponents == SOFTMMA_EXPONENTS_F16 ? "their factors' exponents in f16"
                                              : "their scales alone");
    SAY(true, "Each product is %s to %d bits below the largest%s.", roundings[x->product_rounding],
        x->product_bits, x->parts > 1 ? " of its part" : "");
    SAY(is_late, "%s is %s to %d bits below the largest product, and %s.",
        x->parts > 1 ? "Each part's sum" : "Their sum", roundings[x->part_rounding], x->part_bits,
        x->c_joins == SOFTMMA_JOIN_SUM ? "then c joins the total" : "joins c");
    SAY(true, "c is %s onto that grid, which keeps no more than %d bits below c.",
        roundings[x->c_rounding], x->c_bits);
    SAY(x->least_unit != FIT_NO_LEAST_UNIT, "The grid is no finer than 2^%d.", x->least_unit);
    SAY(x->c_dropped, "A c that is 2^%d times finer than the grid counts as zero.", x->c_dropped);
    SAY(x->products_overflow, "A product of 2^%d or more is infinite.", 128);
    SAY(x->sum_bits, "The total is %s to %d fraction bits.", roundings[x->sum_rounding],
        x->sum_bits);
}

void fit_print_words(FILE *file, const char *lead, const fit_pool *pool) {
    static const char *const adding[] = {[SOFTMMA_RULE_ALIGNED] = " on a grid",
                                         [SOFTMMA_RULE_EXACT] = " exactly",
                                         [SOFTMMA_RULE_TREE] = " in a tree of f32 operations",
                                         [SOFTMMA_RULE_FMA] =
                                             " in a fused multiply-add, as IEEE 754 has it",
                                         [SOFTMMA_RULE_INTEGER] = " exactly, in 32-bit integers"};
    const softmma_arithmetic *x = &pool->x;
    SAY(true, "A step adds %d product%s and c%s.", x->group, x->group > 1 ? "s" : "",
        adding[x->rule]);
    SAY(x->deal, "The steps take the products in turn, %d at a time.", x->deal);
    if (x->rule == SOFTMMA_RULE_ALIGNED) print_grids(file, lead, x);
    SAY(x->rule <= SOFTMMA_RULE_TREE, "The result is %s, to %s.", roundings[x->rounding],
        name_of(x->d));
    SAY(x->c_last, "The steps start from %s, and the instruction's c is added at the end.", "+0");
    SAY(x->saturate, "What overflows is the largest %s.", name_of(x->d));
    SAY(x->subnormal_inputs || x->subnormal_c || x->flush_results,
        "Subnormals are %s in a and b, %s in c, and %s in results.",
        x->subnormal_inputs ? "flushed" : "kept", x->subnormal_c ? "flushed" : "kept",
        x->flush_results ? "flushed" : "kept");
    SAY(pool->known, "It equals the built-in arithmetic %s, which %s has.", pool->known->x.name,
        pool->known->arch->name);
    SAY(!pool->known, "It equals %s built-in arithmetic.", "no");
}
