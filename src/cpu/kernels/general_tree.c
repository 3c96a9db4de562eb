/* The general step of the tree rule. Rounding a sum of two f32 values to f64 first changes nothing,
 * if both roundings go to nearest or both toward zero. Unless an input is extreme, each product is
 * an f32 and their sums are in its normal range. */
#include "general_rounding.h"
#include "modes.h"

enum { F32_BITS = 23, MOST_LEVELS = 7 };

INLINE void round_node(softmma_rounding rounding, const rules *careful, general_row x) {
    if (careful)
        general_finish(careful, x);
    else
        keep_bits(rounding, x, F32_BITS);
}

INLINE void take_product(const rules *careful, factors f, int k, general_row x) {
    EACH_VECTOR (v)
        x[v] = product(f, k, v);
    if (careful) general_finish(careful, x);
}

INLINE void add_node(softmma_rounding rounding, const rules *careful, general_row sum,
                     const general_row x) {
    EACH_VECTOR (v)
        sum[v] += x[v];
    round_node(rounding, careful, sum);
}

/* Sums of pairs wait on a stack, which is added up as a binary counter carries. `careful` is the
 * rules where inputs may be extreme, and otherwise NULL. */
INLINE void sum_row(softmma_rounding rounding, const rules *careful, factors f, int group,
                    const general_row c, general_row sum) {
    general_row waiting[MOST_LEVELS], *top = waiting;
    if (group == 1) take_product(careful, f, 0, sum);
    for (int pair = 0; pair < group / 2; pair++, top++) {
        general_row second;
        take_product(careful, f, 2 * pair, sum);
        take_product(careful, f, 2 * pair + 1, second);
        add_node(rounding, careful, sum, second);
        for (int carries = pair; carries & 1; carries >>= 1)
            add_node(rounding, careful, sum, *--top);
        EACH_VECTOR (v)
            (*top)[v] = sum[v];
    }
    EACH_VECTOR (v)
        sum[v] += c[v];
}

static __attribute__((noinline)) void take_row_carefully(const rules *r, const general_work *work,
                                                         int row) {
    factors f = factors_of(work, r->x.group, row);
    const doubles *c = work->c[row];
    general_row sum = {0};
    sum_row(r->x.rounding, r, f, r->x.group, c, sum);
    general_finish(r, sum);
    EACH_VECTOR (v)
        work->results[row][v] = with_own_nan(r, sum[v]);
}

/* Returns the rows that are left. A NaN that they round is an input's, with too short a payload
 * to carry out of. */
INLINE uint64_t take_ordinary_rows(softmma_rounding rounding, const rules *r,
                                   const general_work *work, int group) {
    uint64_t left = 0;
    for (int row = 0; row < work->rows; row++) {
        general_row sum = {0};
        sum_row(rounding, NULL, factors_of(work, group, row), group, work->c[row], sum);
        if (__builtin_expect(!is_ordinary(r, sum), false)) {
            left |= (uint64_t)1 << row;
            continue;
        }
        keep_bits(rounding, sum, F32_BITS);
        if (r->x.unsigned_zero)
            EACH_VECTOR (v)
                sum[v] += 0.0;
        EACH_VECTOR (v)
            work->results[row][v] = sum[v];
    }
    return left;
}

void general_tree_step(const softmma_arithmetic *x, const general_work *given) {
    const rules r = rules_of(x), for_the_rest = r;
    const general_work work = *given;
    if (x->rounding == SOFTMMA_ROUND_CUT) set_mode(TOWARD_ZERO);
    uint64_t left = work.has_extremes ? smm_mask(work.rows)
                    : x->group == 1
                        ? BY_ROUNDING(take_ordinary_rows, x->rounding, &r, &work, 1)
                        : BY_ROUNDING(take_ordinary_rows, x->rounding, &r, &work, x->group);
    for (; left; left &= left - 1)
        take_row_carefully(&for_the_rest, given, __builtin_ctzll(left));
    set_mode(TO_NEAREST);
}
