/* The general step of the exact rule. Rounding downward, it brackets the sum from below and, by
 * summing its negation, from above. The sum lies strictly between the bounds unless they are equal,
 * and rounding is monotonic. The few sums that the bounds do not decide go to the reference. */
#include "../../convert.h"
#include "emulator/step.h"
#include "general_rounding.h"
#include "modes.h"

typedef struct bounds {
    general_row low, high;
} bounds;

/* An upper bound that is zero is -0 only if every term is. */
INLINE bounds bracket(factors f, int group, const general_row c) {
    bounds sum;
    EACH_VECTOR (v) {
        sum.low[v] = c[v];
        sum.high[v] = -c[v];
    }
    for (int k = 0; k < group; k++)
        EACH_VECTOR (v) {
            doubles a = splat_double(f.a[k].value), b = line_of(f, k)->values[v];
            sum.low[v] = wide_add_exact(a, b, sum.low[v]);
            sum.high[v] = wide_subtract_exact(a, b, sum.high[v]);
        }
    EACH_VECTOR (v) {
        PIN(sum.high[v]); /* lest the compiler cancel the negations */
        sum.high[v] = unless((longs)(sum.high[v] == 0), -sum.high[v]);
    }
    return sum;
}

static smm_number number_of(double x) {
    smm_number exact = smm_from_double(x);
    int zeros = exact.magnitude ? __builtin_ctzll((uint64_t)exact.magnitude) : 0;
    exact.magnitude >>= zeros;
    exact.unit += zeros;
    return exact;
}

static double step_by_reference(const rules *r, factors f, double c, int v, int lane) {
    smm_number a[SMM_MAX_GROUP], b[SMM_MAX_GROUP];
    for (int k = 0; k < r->x.group; k++) {
        a[k] = number_of(f.a[k].value);
        b[k] = number_of(line_of(f, k)->values[v][lane]);
    }
    smm_step step = {.arithmetic = &r->x, .a = a, .b = b, .c = number_of(c)};
    return smm_to_double(smm_decode(r->x.d, smm_exact_step(&step)));
}

/* The nearest value with its last bit set that lies between a bound and the other. It is no tie and
 * no value of d, so it rounds as what is just inside the bound does. */
INLINE doubles just_inside(doubles bound, doubles other) {
    longs is_outer = (longs)(wide_magnitude(bound) > wide_magnitude(other));
    return (doubles)(((longs)bound + is_outer) | ((longs)(bound != other) & 1));
}

static __attribute__((noinline)) void take_row_carefully(const rules *r, const general_work *work,
                                                         int row) {
    factors f = factors_of(work, r->x.group, row);
    const doubles *c = work->c[row];
    bounds sum = bracket(f, r->x.group, c), rounded;
    EACH_VECTOR (v) {
        rounded.low[v] = just_inside(sum.low[v], sum.high[v]);
        rounded.high[v] = just_inside(sum.high[v], sum.low[v]);
    }
    general_finish(r, rounded.low);
    general_finish(r, rounded.high);
    for (int v = 0; v < GENERAL_VECTORS; v++) {
        longs undecided =
            (longs)(sum.low[v] * sum.high[v] <= 0) | (longs)(rounded.low[v] != rounded.high[v]);
        undecided &= (longs)(sum.low[v] < sum.high[v]);
        for (int lane = 0; ANY(undecided) && lane < WIDE_LANES; lane++)
            if (undecided[lane])
                rounded.high[v][lane] = step_by_reference(r, f, c[v][lane], v, lane);
    }
    general_settle(r, f, false, c, rounded.high);
    EACH_VECTOR (v)
        work->results[row][v] = rounded.high[v];
}

/* Returns the rows that are left. */
INLINE uint64_t take_exact_rows(softmma_rounding rounding, const rules *r, const general_work *work,
                                int group) {
    uint64_t left = 0;
    for (int row = 0; row < work->rows; row++) {
        bounds sum = bracket(factors_of(work, group, row), group, work->c[row]);
        longs inexact = {0};
        EACH_VECTOR (v)
            inexact |= (longs)(sum.low[v] < sum.high[v]);
        if (__builtin_expect(ANY(inexact) || !is_ordinary(r, sum.high), false)) {
            left |= (uint64_t)1 << row;
            continue;
        }
        keep_bits(rounding, sum.high, r->fraction_bits);
        EACH_VECTOR (v)
            work->results[row][v] = sum.high[v];
    }
    return left;
}

void general_exact_step(const softmma_arithmetic *x, const general_work *given) {
    const rules r = rules_of(x), for_the_rest = r;
    const general_work work = *given;
    set_mode(DOWNWARD);
    uint64_t left = x->group == 1 ? BY_ROUNDING(take_exact_rows, x->rounding, &r, &work, 1)
                                  : BY_ROUNDING(take_exact_rows, x->rounding, &r, &work, x->group);
    for (; left; left &= left - 1)
        take_row_carefully(&for_the_rest, given, __builtin_ctzll(left));
    set_mode(TO_NEAREST);
}
