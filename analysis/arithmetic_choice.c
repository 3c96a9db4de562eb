/* Which arithmetic of a file a product or an instruction takes. */
#include "arithmetic_set.h"
#include "scales.h"

#include <string.h>
#include <strings.h>

typedef struct wish {
    softmma_format a, b, d; /* d may be none */
    scaling scales;
    const char *name;
    bool needs_name; /* no other will do */
    bool sparse;
    bool for_op; /* whose registers take either encoding, but just these scales */
} wish;

const softmma_instruction *instruction_anywhere(const char *name) {
    const softmma_arch *arch;
    for (size_t a = 0; name && (arch = softmma_arch_at(a)); a++)
        for (size_t i = 0; i < arch->instruction_count; i++)
            if (strcasecmp(arch->instructions[i]->name, name) == 0) return arch->instructions[i];
    return NULL;
}

static bool takes_input(softmma_format own, softmma_format wished, const wish *w) {
    return own == wished || (w->for_op && own == other_encoding(wished));
}

static bool has_scales(const softmma_arithmetic *x, const wish *w) {
    return x->scale == w->scales.format && x->scale_block == w->scales.block;
}

/* To a product, missing scales are 1.0. */
static bool serves(const softmma_arithmetic *x, const wish *w) {
    return takes_input(x->a, w->a, w) && takes_input(x->b, w->b, w) && (!w->d || x->d == w->d) &&
           (has_scales(x, w) || (!w->scales.format && !w->for_op)) &&
           (!w->needs_name || is_called(x, w->name));
}

static bool is_called_sparse(const softmma_arithmetic *x) {
    const softmma_instruction *namesake = instruction_anywhere(x->name);
    return namesake && namesake->modifiers & SOFTMMA_HAS_INDEX;
}

/* What makes one better than another, the weightiest first. */
enum { NAMED, SAME_ENCODING, SAME_SCALES, WIDE_RESULT, SPARSE_TOO, MERITS };
typedef struct merits {
    unsigned char of[MERITS];
} merits;

static merits merits_of(const softmma_arithmetic *x, const wish *w) {
    return (merits){{[NAMED] = is_called(x, w->name),
                     [SAME_ENCODING] = x->a == w->a && x->b == w->b,
                     [SAME_SCALES] = has_scales(x, w),
                     [WIDE_RESULT] = bytes_of(x->d) >= 4,
                     [SPARSE_TOO] = w->sparse && is_called_sparse(x)}};
}

/* ---- Saying what there is ---- */

enum { KIND_BYTES = 96, KINDS_BYTES = 560 };

static void describe(char text[KIND_BYTES], softmma_format a, softmma_format b, softmma_format d,
                     scaling scales) {
    int used = snprintf(text, KIND_BYTES, "%s by %s%s%s", name_of(a), name_of(b), d ? " into " : "",
                        d ? name_of(d) : "");
    if (scales.format)
        snprintf(text + used, KIND_BYTES - used, " with an %s scale for each %d k",
                 name_of(scales.format), scales.block);
}

static bool have_same_formats(const softmma_arithmetic *x, const softmma_arithmetic *y) {
    return x->a == y->a && x->b == y->b && x->d == y->d && x->scale == y->scale &&
           x->scale_block == y->scale_block;
}

static bool is_offered(const softmma_arithmetic *x, const wish *w) {
    return !w->needs_name || is_called(x, w->name);
}

static bool is_new_offer(const arithmetic_set *set, const softmma_arithmetic *x, const wish *w) {
    for (const softmma_arithmetic *earlier = set->at; earlier < x; earlier++)
        if (is_offered(earlier, w) && have_same_formats(earlier, x)) return false;
    return is_offered(x, w);
}

static softmma_status refuse(session *s, const arithmetic_set *set, const wish *w) {
    char kind[KIND_BYTES], kinds[KINDS_BYTES] = "";
    int used = 0, left_out = 0;
    for (size_t i = 0; i < set->count; i++) {
        const softmma_arithmetic *x = &set->at[i];
        if (!is_new_offer(set, x, w)) continue;
        describe(kind, x->a, x->b, x->d, (scaling){x->scale, x->scale_block});
        if (used + 2 * KIND_BYTES > KINDS_BYTES)
            left_out++;
        else
            used += snprintf(kinds + used, KINDS_BYTES - used, "%s%s", used ? ", " : "", kind);
    }
    if (left_out) snprintf(kinds + used, KINDS_BYTES - used, ", and %d more", left_out);
    describe(kind, w->a, w->b, w->d, w->scales);
    if (w->needs_name)
        return REFUSE(s, SOFTMMA_INVALID, "%s in %s is not for %s, but for %s", w->name,
                      set->source, kind, kinds);
    return REFUSE(s, SOFTMMA_UNSUPPORTED, "%s has no arithmetic for %s; it has %s", set->source,
                  kind, kinds);
}

/* ---- Choosing ---- */

static softmma_status choose(session *s, const softmma_arithmetic **chosen,
                             const arithmetic_set *set, const wish *w) {
    merits best = {0};
    *chosen = NULL;
    for (size_t i = 0; i < set->count; i++) {
        const softmma_arithmetic *x = &set->at[i];
        if (!serves(x, w)) continue;
        merits own = merits_of(x, w);
        if (*chosen && memcmp(own.of, best.of, MERITS) <= 0) continue;
        *chosen = x;
        best = own;
    }
    return *chosen ? SOFTMMA_OK : refuse(s, set, w);
}

void resize_arithmetic(softmma_arithmetic *x, int products) {
    x->products = products;
    if (x->group <= products) return;
    int filled = x->interleaved ? products / 2 : x->parts * products / x->group;
    if (x->parts > filled) x->parts = filled ? filled : 1;
    if (x->parts == 1) x->interleaved = false;
    x->deal = 0;
    x->group = products;
}

/* A mnemonic means either encoding, as the GPU has it. */
static softmma_status check_takes_operands(const softmma_instruction *x,
                                           softmma_gemm_desc product) {
    product.arch = x->arch->name;
    product.instruction = x->name;
    if (other_encoding(product.a.format) == x->a) product.a.format = x->a;
    if (other_encoding(product.b.format) == x->b) product.b.format = x->b;
    product.arithmetic = NULL;
    return softmma_gemm_instruction(&product, &x);
}

static softmma_status take_length(session *s, softmma_gemm_desc *product,
                                  const softmma_instruction *namesake) {
    softmma_arithmetic *x;
    ALLOCATE(s, x, 1);
    *x = *product->arithmetic;
    resize_arithmetic(x, namesake->modifiers & SOFTMMA_HAS_INDEX ? namesake->k / 2 : namesake->k);
    product->arithmetic = x;
    return softmma_arithmetic_check(x);
}

softmma_status choose_for_product(session *s, softmma_gemm_desc *product, const arithmetic_set *set,
                                  int scale_block) {
    softmma_format scale = scale_format_of(product);
    wish w = {.a = product->a.format,
              .b = product->b.format,
              .d = product->accumulator,
              .scales = {scale, scale ? scale_block : 0},
              .name = product->instruction,
              .needs_name = arithmetic_set_has(set, product->instruction),
              .sparse = product->a_index.format};
    const softmma_instruction *namesake = instruction_anywhere(w.name);
    if (w.name && !w.needs_name && !namesake)
        return REFUSE(s, SOFTMMA_INVALID,
                      "'%.100s' names neither an arithmetic of %s nor any GPU's instruction",
                      w.name, set->source);
    if (namesake && namesake->modifiers & SOFTMMA_HAS_INDEX && !w.sparse)
        return REFUSE(s, SOFTMMA_INVALID, "%s is sparse, but A is not", namesake->name);
    bool is_borrowed = namesake && !w.needs_name;
    if (is_borrowed) ATTEMPT(check_takes_operands(namesake, *product));
    if (is_borrowed && !w.d) w.d = namesake->d;
    product->arch = product->instruction = NULL;
    ATTEMPT(choose(s, &product->arithmetic, set, &w));
    return is_borrowed ? take_length(s, product, namesake) : SOFTMMA_OK;
}

softmma_status choose_for_op(session *s, softmma_op_desc *op, const arithmetic_set *set) {
    softmma_op *plain;
    softmma_arithmetic own = {.size = sizeof own};
    op->arithmetic = NULL;
    ATTEMPT(softmma_op_create(&plain, NULL, op));
    softmma_status status = softmma_op_arithmetic(plain, &own);
    softmma_op_destroy(plain);
    ATTEMPT(status);
    wish w = {.a = own.a,
              .b = own.b,
              .d = own.d,
              .scales = {own.scale, own.scale_block},
              .name = op->instruction->name,
              .for_op = true};
    return choose(s, &op->arithmetic, set, &w);
}
