#include "controls.h"

#include <string.h>

/* Hopper's fp8 instructions keep 13 bits after the point, and cuBLAS starts a new chain at 128.
 * A split of K has longer ones. */
enum { FP8_SUM_BITS = 14, FP8_STEP = 32, FP8_SLICE = 128, F32_BITS = 24 };

static int bits_of(softmma_format format) {
    return softmma_format_describe(format)->fraction_bits + 1;
}

/* ---- Loops ---- */

static double keep_bits(double x, int bits, bool truncates) {
    if (!bits || !isfinite(x)) return x;
    uint64_t word, dropped = UINT64_MAX >> (11 + bits);
    memcpy(&word, &x, sizeof x);
    if (!truncates) word += dropped / 2 + (word >> (53 - bits) & 1);
    word &= ~dropped;
    memcpy(&x, &word, sizeof x);
    return x;
}

/* Cuts each term at the last bit that the largest of them keeps. */
static double add_truncating(const loop *l, double sum, const double *a, const double *b,
                             int64_t count) {
    double largest = fabs(sum);
    for (int64_t k = 0; k < count; k++)
        if (fabs(a[k] * b[k]) > largest) largest = fabs(a[k] * b[k]);
    if (!isnormal(largest)) return sum;
    double unit = ldexp(1, ilogb(largest) + 1 - l->sum_bits), inverse = 1 / unit;
    double units = trunc(sum * inverse);
    for (int64_t k = 0; k < count; k++)
        units += trunc(a[k] * b[k] * inverse);
    return keep_bits(units * unit, l->sum_bits, true);
}

static double round_sum(const loop *l, double x) {
    if (!(fabs(x) < l->least_normal)) return keep_bits(x, l->sum_bits, false);
    double unit = ldexp(l->least_normal, 1 - l->sum_bits);
    return rint(x / unit) * unit;
}

static double add_step(const loop *l, double sum, const double *a, const double *b, int64_t count) {
    if (l->truncates && l->sum_bits) return add_truncating(l, sum, a, b, count);
    double terms = 0;
    if (l->sum_bits)
        for (int64_t k = 0; k < count; k++)
            terms += a[k] * b[k];
    else
        for (int64_t k = 0; k < count; k++)
            terms += keep_bits(keep_bits(a[k], l->a_bits, l->truncates) *
                                   keep_bits(b[k], l->b_bits, l->truncates),
                               l->product_bits, false);
    return round_sum(l, sum + (l->rounds_terms ? round_sum(l, terms) : terms));
}

static double run_loop(const control *c, const window *w, int output, double start) {
    const loop *l = &c->loop;
    const double *a = row_of(w, output), *b = column_of(w, output);
    double total = 0, sum = start;
    for (int64_t done = 0, in_chain = 0; done < w->k; done += l->step) {
        int64_t count = least(l->step, w->k - done);
        int64_t first = c->is_reversed ? w->k - done - count : done;
        sum = add_step(l, sum, a + first, b + first, count);
        if (!l->slice || (in_chain += count) < l->slice) continue;
        total += sum;
        sum = 0;
        in_chain = 0;
    }
    return total + sum;
}

/* ---- Which controls apply ---- */

static softmma_status add(session *s, control **list, control added) {
    added.next = *list;
    ALLOCATE(s, *list, 1);
    **list = added;
    return SOFTMMA_OK;
}

static softmma_status add_loop(session *s, control **list, loop l) {
    return add(s, list, (control){.loop = l});
}

/* In the other direction, with rounded terms, and split. */
static softmma_status add_variants(session *s, control **list, loop plain, int64_t k) {
    loop rounding = plain, split = plain;
    rounding.rounds_terms = true;
    ATTEMPT(add(s, list, (control){.loop = rounding, .is_reversed = true}));
    for (int chains = 2; chains <= 8 && chains * plain.step < k; chains *= 2) {
        split.slice = ceil_div(k, chains);
        ATTEMPT(add_loop(s, list, split));
    }
    return SOFTMMA_OK;
}

static softmma_status add_narrow_sums(session *s, control **list, softmma_format format,
                                      int64_t k) {
    loop l = {.sum_bits = bits_of(format),
              .least_normal = ldexp(1, 1 - softmma_format_describe(format)->bias)};
    for (l.step = 1; l.step < k; l.step *= l.step < 64 ? 2 : 4) {
        ATTEMPT(add_loop(s, list, l));
        if (l.step == 1 || l.step == 4 || l.step == 16) ATTEMPT(add_variants(s, list, l, k));
    }
    l.step = ceil_div(k, 2);
    l.rounds_terms = true;
    return add_loop(s, list, l);
}

static softmma_status add_fp8_adders(session *s, control **list, int64_t k) {
    loop l = {.sum_bits = FP8_SUM_BITS, .truncates = true, .step = FP8_STEP};
    ATTEMPT(add_loop(s, list, l));
    ATTEMPT(add(s, list, (control){.loop = l, .is_reversed = true}));
    for (l.slice = FP8_SLICE; l.slice < k; l.slice *= 2)
        ATTEMPT(add_loop(s, list, l));
    return SOFTMMA_OK;
}

/* What the search does not try: one operand alone, and each as a sum of two bf16 or two tf32. */
static softmma_status add_narrowings(session *s, control **list, int64_t k) {
    static const int bits[][2] = {{8, 0}, {0, 8}, {11, 0}, {0, 11}, {16, 16}, {21, 21}};
    for (size_t i = 0; i < sizeof bits / sizeof *bits; i++)
        for (int truncates = 0; truncates <= (bits[i][0] + bits[i][1] > 8); truncates++)
            ATTEMPT(add_loop(s, list,
                             (loop){.a_bits = bits[i][0],
                                    .b_bits = bits[i][1],
                                    .truncates = truncates,
                                    .step = k}));
    return SOFTMMA_OK;
}

/* A wide sum of products that were rounded to 16 bits, or from a C that was. */
static softmma_status add_narrow_terms(session *s, control **list, softmma_format format,
                                       bool has_c, int64_t k) {
    control products = {.loop = {.product_bits = bits_of(format), .step = k}, .is_exact = true};
    control start = {.loop = {.c_bits = bits_of(format), .step = k}, .is_exact = true};
    ATTEMPT(add(s, list, products));
    return has_c ? add(s, list, start) : SOFTMMA_OK;
}

/* D has the format's values or, as most sums of a few of them do, only some more bits. */
static bool may_be_summed_in(softmma_format format, const search *x, const window *w) {
    enum { MORE_BITS = 6 };
    if (bytes_of(format) != 2) return false;
    for (int i = 0; i < x->formats.count; i++)
        if (x->formats.at[i] == format) return true;
    if (bytes_of(w->stored) <= 2) return false;
    int short_ones = 0;
    for (int i = 0; i < w->count; i++)
        short_ones += keep_bits(w->d[i], bits_of(format) + MORE_BITS, true) == w->d[i];
    return 4 * short_ones >= 3 * w->count;
}

/* Whether D could come from `other` and yet have been found nearest to `chosen`. */
static bool is_near(const reading *other, const reading *chosen, const window *w) {
    softmma_format format = other->product.a.format;
    if (format == w->stored && !other->rounding) return true; /* Its sums would hide it. */
    if (!chosen->is_rounded) return !other->is_rounded;
    return format == chosen->product.a.format &&
           (other->rounding == SOFTMMA_TOWARD_ZERO) == (chosen->rounding == SOFTMMA_TOWARD_ZERO);
}

static bool runs_on(const arithmetic *x, const softmma_arch *arch) {
    for (const kernel *k = x->kernels; k; k = k->next)
        if (!arch || k->instruction->arch == arch) return true;
    return false;
}

/* A wide sum from another architecture than was asked for is still no bug. Its narrow sums are left
 * out, since some truncate, and would excuse a loss of several percent. */
static softmma_status add_catalogue(session *s, control **list, const search *x,
                                    const reading *inputs, const window *w) {
    arithmetic *found = NULL;
    ATTEMPT(add_rising_arithmetics(s, &found, inputs));
    for (; found; found = found->next) {
        softmma_format accumulator = accumulator_of(&found->product, found->instruction);
        bool is_wide = accumulator == SOFTMMA_F32 && w->stored != SOFTMMA_F64;
        bool is_narrow = may_be_summed_in(accumulator, x, w) && runs_on(found, x->only);
        if (is_wide || is_narrow) ATTEMPT(add(s, list, (control){.arithmetic = found}));
        /* The loops stand for other orders of those that round a wide sum. */
        if (!is_narrow || found->instruction->d != accumulator) continue;
        ATTEMPT(add(s, list, (control){.arithmetic = found, .is_reversed = true}));
        for (int chains = 4; x->only && chains <= 16 && chains * found->instruction->k <= w->k;
             chains *= 4)
            ATTEMPT(add(s, list, (control){.arithmetic = found, .chains = chains}));
    }
    return SOFTMMA_OK;
}

softmma_status list_controls(session *s, control **list, const search *x, const reading *inputs,
                             const window *w) {
    *list = NULL;
    if (!is_floating(w->stored)) return SOFTMMA_OK;
    ATTEMPT(add_loop(s, list, (loop){.step = w->k}));
    if (w->stored != SOFTMMA_F64)
        ATTEMPT(add_loop(s, list, (loop){.sum_bits = F32_BITS, .step = 1}));
    if (bytes_of(w->stored) == 2) ATTEMPT(add_narrow_sums(s, list, w->stored, w->k));
    if (bytes_of(inputs->product.a.format) >= 4 && !inputs->is_rounded)
        ATTEMPT(add_narrowings(s, list, w->k));
    ATTEMPT(add_narrow_terms(s, list, SOFTMMA_F16, x->product.c.data, w->k));
    ATTEMPT(add_narrow_terms(s, list, SOFTMMA_BF16, x->product.c.data, w->k));

    bool has_fp8 = false;
    for (const reading *other = x->readings; other; other = other->next) {
        softmma_format format = other->product.a.format;
        if (!is_near(other, inputs, w) || format == SOFTMMA_F32 || format == SOFTMMA_F64) continue;
        has_fp8 |= bytes_of(format) == 1;
        if (format != w->stored && may_be_summed_in(format, x, w))
            ATTEMPT(add_narrow_sums(s, list, format, w->k));
        ATTEMPT(add_catalogue(s, list, x, other, w));
    }
    if (has_fp8) ATTEMPT(add_fp8_adders(s, list, w->k));
    for (const control *c = *list; c && x->product.c.data; c = c->next) {
        control twin = *c;
        twin.adds_c_last = true;
        ATTEMPT(add(s, list, twin));
    }
    return SOFTMMA_OK;
}

/* ---- Running them ---- */

/* `part` has the window's operands, as the arithmetic reads them. */
static softmma_status run_arithmetic(session *s, double *outputs, const control *c, const window *w,
                                     const softmma_gemm_desc *part) {
    softmma_gemm_desc product = c->arithmetic->product;
    product.m = part->m, product.n = part->n;
    product.a = part->a, product.b = part->b, product.c = part->c;
    if (c->adds_c_last) product.flags = 0;
    product.split_k = c->chains;
    if (c->is_reversed) {
        product.a = view_from(product.a, 0, w->k - 1);
        product.b = view_from(product.b, w->k - 1, 0);
        product.a.col_stride = product.b.row_stride = -1;
    }
    uint32_t sums[MAX_WINDOW] = {0};
    product.d = softmma_matrix_view(sums, product.d.format, part->n, SOFTMMA_ROW_MAJOR);
    ATTEMPT(session_gemm(s, product, 0));
    return softmma_convert(outputs, SOFTMMA_F64, sums, product.d.format, w->count, 0, NULL);
}

softmma_status run_controls(session *s, control_outputs *outputs, const control *list,
                            const window *w) {
    *outputs = (control_outputs){0};
    for (const control *c = list; c; c = c->next)
        outputs->count++;
    ALLOCATE(s, outputs->values, outputs->count * w->count);

    const reading *gathered = NULL;
    softmma_gemm_desc part = {0};
    double *values = outputs->values;
    for (const control *c = list; c; c = c->next, values += w->count) {
        ATTEMPT(session_poll(s, 0));
        if (c->arithmetic && c->arithmetic->reading != gathered) {
            gathered = c->arithmetic->reading;
            ATTEMPT(window_product(s, &part, w, &gathered->product));
        }
        if (c->arithmetic) ATTEMPT(run_arithmetic(s, values, c, w, &part));
        for (int i = 0; i < w->count; i++) {
            double start = keep_bits(w->c[i], c->loop.c_bits, false);
            double first = c->adds_c_last ? 0 : start, last = c->adds_c_last ? start : 0;
            double sum = c->arithmetic ? values[i] : run_loop(c, w, i, first);
            values[i] = rounded_to(w->stored, sum + last);
        }
    }
    return SOFTMMA_OK;
}

/* ---- Those that D rules out ---- */

static double distance_from_d(const window *w, const double *outputs) {
    double sum = 0;
    for (int i = 0; i < w->count; i++) {
        double error = fabs(outputs[i] - w->d[i]) / w->scale[i];
        if (isfinite(error)) sum += error;
    }
    return sum;
}

static int count_odd(const window *w, const double *outputs) {
    int odd = 0;
    for (int i = 0; i < w->count; i++)
        odd += isfinite(outputs[i]) && is_odd_in(w->stored, outputs[i]);
    return odd;
}

static int count_changes(const window *w) {
    int changes = 0;
    for (int i = 1; i < w->count; i++)
        changes += !same_value(w->d[i], w->d[i - 1]);
    return changes;
}

/* Rounding to 16 bits sets the last of them in about half of the outputs, unless a sum stalls. A D
 * that varies and hardly uses that bit was put on some coarser grid, as by a cast to integers. */
static bool lacks_last_bit(const window *w) {
    enum { ENOUGH_OUTPUTS = 64 };
    return bytes_of(w->stored) == 2 && w->count >= ENOUGH_OUTPUTS &&
           4 * count_changes(w) > 3 * w->count && 32 * count_odd(w, w->d) < w->count;
}

void drop_unlike_controls(control **list, control_outputs *outputs, const window *w) {
    const double *values = outputs->values;
    double from_truth = distance_from_d(w, w->value);
    bool is_coarse = lacks_last_bit(w);
    for (outputs->count = 0; *list; values += w->count) {
        bool is_too_fine = is_coarse && 4 * count_odd(w, values) > w->count;
        if (is_too_fine || ((*list)->is_exact && distance_from_d(w, values) > from_truth)) {
            *list = (*list)->next;
            continue;
        }
        memmove(outputs->values + outputs->count++ * w->count, values, w->count * sizeof *values);
        list = &(*list)->next;
    }
}
