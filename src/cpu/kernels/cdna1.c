/* CDNA1's exact sums, in f64, where every product is exact and nothing overflows. NaNs and
 * infinities take care of themselves.
 *
 * Fast path. Its guard finds a unit of which every c and product of an output is a multiple, and
 * checks that no sum can reach 2^52 units. Then f64 sums them exactly, and it remains to round
 * to 24 bits, which keeps them multiples of the unit.
 *
 * Otherwise round downward, and bracket each sum from below and (by summing its negation) from
 * above. Rounding is monotonic, so if both bounds round alike, the sum does too. The few lanes
 * left go to the reference. Steps of two products tie too often for that, and have a way of their
 * own.
 *
 * Rounding to 24 bits is rounding to f32 only in f32's normal range. While the inputs are inside
 * the window, a sum of products is a multiple of 2^-92 below 2^76, which can neither bring c
 * below that range nor carry it above. Outside the window, each bracket is checked for it. */
#include "../../convert.h"
#include "decode.h"
#include "kernels.h"
#include "modes.h"

enum {
    PAIR = REGISTER_VECTORS,
    COLS = PAIR * WIDE_LANES,
    TILE_ROWS = 16 * REGISTER_ROWS,
    DEPTH = 256,
    RUN = 16,
    LARGEST_GROUP = 4,
    NO_PLACE = 255
};

/* What the guard needs of a row of A, or of a panel of B. */
typedef struct summary {
    /* For each k, the last place of the finest input, counted up from the window's finest. Zeros,
     * NaNs and infinities have none. */
    _Alignas(VECTOR_BYTES) uint8_t places[DEPTH];
    float size; /* of the finite inputs: the sum of A's magnitudes, or the largest of B's */
    bool outside_window;
} summary;

/* Packed A is its values, [k / RUN][row][k % RUN], and then a summary of each row. */
INLINE size_t a_offset(size_t rows, size_t k) {
    return k / RUN * RUN * rows + k % RUN;
}

INLINE double *a_at(const void *packed, int rows, int k) {
    return (double *)packed + a_offset(rows, k);
}

INLINE summary *a_summaries(const void *packed, int rows, int depth) {
    return (summary *)a_at(packed, rows, whole_slabs(depth));
}

typedef struct packed_b {
    summary summary;
    doubles values[][PAIR];
} packed_b;

static size_t a_bytes(const smm_plan *plan, int rows, int depth) {
    (void)plan;
    return (sizeof(double) * whole_slabs(depth) + sizeof(summary)) * rows;
}

static size_t b_bytes(const smm_plan *plan, int depth) {
    (void)plan;
    return sizeof(packed_b) + sizeof(doubles[PAIR]) * whole_slabs(depth);
}

INLINE floats finite_magnitude(floats x) {
    return (floats)((ints)magnitude(x) & ~is_special(x));
}

INLINE words places_of(const decoder *d, floats size) {
    words place = max_words(field_of(size), splat(d->least_field)) - (127 - WINDOW);
    return (place | (words)(size == 0)) & NO_PLACE;
}

/* One vector of raw values fills two of doubles. Returns their finite magnitudes. */
INLINE floats pack_vector(const decoder *d, doubles *to, const uint32_t *raw, ints *outside) {
    floats x = decode(d, raw);
    UNROLLED (v, 2)
        to[v] = widen_floats((const float *)&x + v * WIDE_LANES);
    *outside |= is_finite_outside_window(x);
    return finite_magnitude(x);
}

static void pack_a(const smm_plan *plan, void *packed, const smm_raw *raw, int rows, int depth) {
    typedef uint8_t lane_bytes VECTOR_OF(LANES);
    decoder d = decoder_for(plan->arithmetic.a);
    for (int i = 0; i < rows; i++) {
        summary *a = a_summaries(packed, rows, depth) + i;
        memset(a->places, NO_PLACE, DEPTH);
        ints outside = {0};
        floats total = {0};
        for (int k = 0; k < depth; k += LANES) {
            floats size = pack_vector(&d, (doubles *)(a_at(packed, rows, k) + i * RUN),
                                      raw->values + i * raw->pitch + k, &outside);
            *(lane_bytes *)(a->places + k) =
                __builtin_convertvector(places_of(&d, size), lane_bytes);
            total += size;
        }
        a->size = 0;
        UNROLLED (lane, LANES)
            a->size += total[lane];
        a->outside_window = ANY(outside);
    }
}

static void pack_b(const smm_plan *plan, void *packed, const smm_raw *raw, int first) {
    decoder d = decoder_for(plan->arithmetic.b);
    packed_b *b = packed;
    if (first == 0) b->summary = (summary){0};
    ints outside = {0};
    words largest = (words)splat_float(b->summary.size);
    for (int k = 0; k < raw->lines; k++) {
        floats size = pack_vector(&d, b->values[first + k], raw->values + k * raw->pitch, &outside);
        b->summary.places[first + k] = (uint8_t)least_lane(places_of(&d, size));
        largest = max_words(largest, (words)size);
    }
    b->summary.size = float_of(largest_lane(largest));
    b->summary.outside_window |= ANY(outside);
}

/* The rows of a tile that go the same way. */
typedef struct row_list {
    _Alignas(64) doubles c[TILE_ROWS][PAIR];
    int offsets[TILE_ROWS]; /* in a run of A */
    int count;
} row_list;

enum { DROPPED_BITS = 52 - 23 };

/* ---- The fast path ---- */

INLINE bool sums_are_exact(const smm_plan *plan, const smm_tile_work *work, const summary *a,
                           const summary *b, floats c) {
    bytes places = ~(bytes){0};
    for (int k = work->first & -VECTOR_BYTES; k < work->end; k += VECTOR_BYTES)
        places = min_bytes(places, saturating_add(*(const bytes *)(a->places + k),
                                                  *(const bytes *)(b->places + k)));
    /* These are f32 exponent fields. Every sum is below 2 to the bound's exponent plus 2: one for
     * the bound's significand, and one for all that is rounded in it and in the sums. */
    int fractions = 2 * smm_formats[plan->arithmetic.a].info.fraction_bits;
    floats size = finite_magnitude(c);
    ints products_unit = (ints){0} + (least_byte(places) + 127 - 2 * WINDOW - fractions);
    ints c_unit = (ints)(((words)size - 1) >> 23) - 23;
    ints needed = (ints)field_of(size + a->size * b->size) + 2 - 52;
    return !ANY((products_unit < needed) | (c_unit < needed));
}

/* For x of at most 52 bits, in the default mode. x * 2^29 ends where 24 bits of x do, and in a
 * tie its last bit is even. Zero becomes +0; it and infinities have a harmless shifter. */
INLINE doubles round_exact_sum(doubles x) {
    doubles shifter = (doubles)((longs)x + ((uint64_t)DROPPED_BITS << 52));
    return (x + shifter) - shifter;
}

/* A row is rounded half a turn after its products are added, so that neither waits for the other.
 * That leaves the last rows unrounded until the next step. To round twice does no harm. */
INLINE void add_step(doubles sums[][PAIR], int rows, const double *const a[], size_t at,
                     const doubles b[][PAIR], int group) {
    UNROLLED (i, rows) {
        UNROLLED (k, group) {
            doubles x = splat_double(a[i][at + k]);
            UNROLLED (v, PAIR) {
                sums[i][v] = wide_add_exact(x, b[k][v], sums[i][v]);
                PIN(sums[i][v]);
            }
        }
        doubles *opposite = sums[(i + rows / 2) % rows];
        UNROLLED (v, PAIR) {
            opposite[v] = round_exact_sum(opposite[v]);
            PIN(opposite[v]);
        }
        READ_AFRESH(b);
    }
}

INLINE void add_rows(row_list *list, int first, int rows, const smm_tile_work *work, int group) {
    const packed_b *b = work->b;
    doubles sums[REGISTER_ROWS][PAIR];
    const double *a[REGISTER_ROWS];
    UNROLLED (i, rows) {
        a[i] = (const double *)work->a + list->offsets[first + i];
        __builtin_prefetch((const float *)work->c + (first + i) * work->pitch + COLS);
        UNROLLED (v, PAIR)
            sums[i][v] = list->c[first + i][v];
    }
    for (size_t k = work->first, end = work->end, all = work->rows; k < end; k += group)
        add_step(sums, rows, a, a_offset(all, k), b->values + k, group);
    UNROLLED (i, rows)
        UNROLLED (v, PAIR)
            list->c[first + i][v] = round_exact_sum(sums[i][v]);
}

INLINE void add_exactly(row_list *list, const smm_tile_work *work, int group) {
    int row = 0;
    for (; row + REGISTER_ROWS <= list->count; row += REGISTER_ROWS)
        add_rows(list, row, REGISTER_ROWS, work, group);
    for (; row + 4 <= list->count; row += 4)
        add_rows(list, row, 4, work, group);
    for (; row + 2 <= list->count; row += 2)
        add_rows(list, row, 2, work, group);
    if (row < list->count) add_rows(list, row, 1, work, group);
}

/* ---- Brackets, in the downward mode ---- */

/* What rounds x to nearest even, if it is added before the dropped bits are cleared. */
INLINE longs increment_for(doubles x) {
    return smm_mask(DROPPED_BITS - 1) + ((longs)x >> DROPPED_BITS & 1);
}

INLINE doubles round_by(doubles x, longs increment) {
    return (doubles)(((longs)x + increment) & ~smm_mask(DROPPED_BITS));
}

INLINE doubles round_to_24_bits(doubles x) {
    return round_by(x, increment_for(x));
}

INLINE doubles without_minus_zero(doubles x) {
    return (doubles)((longs)x & (longs)(x != 0));
}

/* The exact sum lies strictly between the bounds, unless they are equal. */
typedef struct bracket {
    doubles low, negated_high;
} bracket;

INLINE bracket bracket_sum(const double *a, const doubles *b, doubles c, int group) {
    doubles low = a[0] * b[0], negated_high = -low;
    UNROLLED (k, group - 1) {
        doubles x = splat_double(a[k + 1]), y = b[(k + 1) * PAIR];
        low = wide_add_exact(x, y, low);
        negated_high = wide_subtract_exact(x, y, negated_high);
    }
    negated_high -= c;
    PIN(negated_high); /* lest the compiler cancel the negations */
    return (bracket){low + c, negated_high};
}

static uint64_t f32_bits(double x) {
    return smm_load(&(float){(float)x}, 0, sizeof(float));
}

static double step_by_reference(const softmma_arithmetic *x, const double *a, const doubles *b,
                                int lane, double c) {
    uint64_t a_bits[LARGEST_GROUP], b_bits[LARGEST_GROUP];
    for (int k = 0; k < x->group; k++) {
        a_bits[k] = f32_bits(a[k]);
        b_bits[k] = f32_bits(b[k * PAIR][lane]);
    }
    softmma_arithmetic one_step = *x;
    one_step.a = one_step.b = SOFTMMA_F32;
    one_step.products = x->group;
    return softmma_decode(SOFTMMA_F32,
                          smm_dot(&one_step, &(smm_factors){a_bits, b_bits}, f32_bits(c), NULL));
}

INLINE longs is_out_of_range(doubles x) {
    doubles size = wide_magnitude(x);
    return (longs)(((size < 0x1p-126) & (size > 0)) |
                   ((size >= 0x1p128) & (size < __builtin_inf())));
}

/* Bounds that are neighbours hold no tie between them, so the odd one rounds as the sum does. */
INLINE void resolve_vector(const softmma_arithmetic *x, const double *a, const doubles *b,
                           doubles *c, int group) {
    bracket sum = bracket_sum(a, b, *c, group);
    doubles low = sum.low, high = -sum.negated_high;
    longs doubtful = (longs)(round_to_24_bits(low) < round_to_24_bits(high));
    longs neighbours = (longs)((longs)high - (longs)low + 1 <= 2);
    doubles result = round_to_24_bits(SELECT(neighbours & -((longs)high & 1), high, low));
    longs left = (doubtful & ~neighbours) | is_out_of_range(result);
    result = without_minus_zero(result);
    for (int lane = 0; ANY(left) && lane < WIDE_LANES; lane++)
        if (left[lane]) result[lane] = step_by_reference(x, a, b, lane, (*c)[lane]);
    *c = result;
}

static __attribute__((noinline)) void resolve(const softmma_arithmetic *x, const double *a,
                                              const doubles *b, doubles c[PAIR]) {
    UNROLLED (v, PAIR)
        if (x->group == 4)
            resolve_vector(x, a, b + v, c + v, 4);
        else
            resolve_vector(x, a, b + v, c + v, 2);
}

/* Takes the step if each pair of bounds rounds alike. The upper may borrow the lower's increment:
 * that misjudges it only if it is a tie and differs from the lower, and then the sum is not that
 * tie. Where terms cancel, the bounds are zeros that differ in sign, and do not count as alike. */
INLINE bool try_bracket(const double *a, const doubles *b, doubles c[PAIR], int group,
                        bool checks_range) {
    doubles results[PAIR];
    longs unlike = {0};
    UNROLLED (v, PAIR) {
        bracket sum = bracket_sum(a, b + v, c[v], group);
        longs increment = increment_for(sum.low), low = (longs)sum.low + increment;
        results[v] = (doubles)(low & ~smm_mask(DROPPED_BITS));
        unlike |= low ^ ((longs)sum.negated_high + increment) ^ F64_SIGN;
        if (checks_range) {
            unlike |= is_out_of_range(results[v]);
            results[v] = without_minus_zero(results[v]);
        }
    }
    if (any_bit((words)unlike, (words)((longs){0} + ~smm_mask(DROPPED_BITS)))) return false;
    UNROLLED (v, PAIR)
        c[v] = results[v];
    return true;
}

INLINE void add_by_brackets(row_list *rows, const softmma_arithmetic *x, const smm_tile_work *work,
                            int group, bool checks_range) {
    const packed_b *b = work->b;
    if (rows->count == 0) return;
    set_mode(DOWNWARD);
    for (int first = work->first, count = rows->count; first < work->end; first += group) {
        const double *run = a_at(work->a, work->rows, first);
        doubles y[LARGEST_GROUP * PAIR];
        UNROLLED (k, group * PAIR)
            y[k] = b->values[first + k / PAIR][k % PAIR];
        for (int i = 0; i < count; i++) {
            const double *a = run + rows->offsets[i];
            if (__builtin_expect(!try_bracket(a, y, rows->c[i], group, checks_range), false))
                resolve(x, a, b->values[first], rows->c[i]);
        }
    }
    /* Inside the window nothing underflows, so every zero is an exact one. */
    for (int i = 0; !checks_range && i < rows->count; i++)
        UNROLLED (v, PAIR)
            rows->c[i][v] = without_minus_zero(rows->c[i][v]);
    set_mode(TO_NEAREST);
}

/* ---- Three terms in f32, in the default mode ----
 *
 * Inside the window bf16's products are exact in f32. Boldo and Melquiond (2008) show that three
 * terms are summed with one rounding if the two errors of summing them are added to odd. */

typedef struct two_sum {
    floats sum, error;
} two_sum;

/* `minus_one` puts a subtraction on the multipliers, which have little else to do. */
INLINE two_sum add_with_error(floats x, floats y, floats minus_one) {
    floats sum = x + y, y_part = sum - x;
    return (two_sum){sum, add_exact(sum - y_part, minus_one, x) + add_exact(y_part, minus_one, y)};
}

/* The same, of x and the exact product of a and b. */
INLINE two_sum add_product_with_error(floats x, floats a, floats b) {
    floats sum = add_exact(a, b, x), y_part = sum - x;
    return (two_sum){sum, (x - (sum - y_part)) + add_exact(a, b, -y_part)};
}

INLINE floats to_odd(two_sum x) {
    ints inexact = x.error != 0, too_large = ((ints)x.error ^ (ints)x.sum) >> 31;
    return (floats)(((words)x.sum + (words)(inexact & too_large)) | (words)inexact >> 31);
}

/* Each stage takes every row, since one row's operations all wait for each other. */
INLINE void add_two_products(floats *c, int rows, const float *a, floats b0, floats b1) {
    floats minus_one = pinned(splat_float(-1));
    _Alignas(64) floats errors[TILE_ROWS][2];
    _Alignas(64) two_sum rest[TILE_ROWS];
    for (int i = 0; i < rows; i++) {
        two_sum products = add_product_with_error(a[i * RUN] * b0, splat_float(a[i * RUN + 1]), b1);
        two_sum all = add_with_error(c[i], products.sum, minus_one);
        c[i] = all.sum, errors[i][0] = all.error, errors[i][1] = products.error;
    }
    for (int i = 0; i < rows; i++)
        rest[i] = add_with_error(errors[i][0], errors[i][1], minus_one);
    /* An infinite sum has a NaN for its error, in whose place any finite value will do. */
    for (int i = 0; i < rows; i++)
        c[i] += to_odd((two_sum){max_number(rest[i].sum, splat_float(-0x1p127F)), rest[i].error});
}

static void add_in_threes(row_list *rows, const smm_tile_work *work) {
    const packed_b *b = work->b;
    _Alignas(64) floats c[TILE_ROWS], a[TILE_ROWS][RUN / LANES];
    int count = rows->count;
    for (int i = 0; i < count; i++)
        c[i] = narrow_pair(rows->c[i]);
    for (int k = work->first; count && k < work->end; k += 2) {
        const double *run = a_at(work->a, work->rows, k & -RUN);
        for (int i = 0; (k == work->first || k % RUN == 0) && i < count; i++)
            UNROLLED (v, PAIR * RUN / LANES)
                ((half_floats *)a[i])[v] =
                    narrow_doubles(((const doubles *)(run + rows->offsets[i]))[v]);
        add_two_products(c, count, (const float *)a + k % RUN, narrow_pair(b->values[k]),
                         narrow_pair(b->values[k + 1]));
    }
    for (int i = 0; i < count; i++)
        UNROLLED (v, PAIR)
            rows->c[i][v] = widen_floats((const float *)&c[i] + v * WIDE_LANES);
}

/* ---- A tile ---- */

enum way { EXACT, INEXACT, RANGE_CHECKED, WAYS };

INLINE void sort_rows(row_list lists[WAYS], const smm_plan *plan, const smm_tile_work *work) {
    const summary *a = a_summaries(work->a, work->rows, work->depth);
    const summary *b = &((const packed_b *)work->b)->summary;
    UNROLLED (way, WAYS)
        lists[way].count = 0;
    for (int row = 0; row < work->rows; row++, a++) {
        const float *c = (const float *)work->c + row * work->pitch;
        row_list *list = lists + (a->outside_window || b->outside_window ? RANGE_CHECKED
                                  : sums_are_exact(plan, work, a, b, *(const floats *)c) ? EXACT
                                                                                         : INEXACT);
        UNROLLED (v, PAIR)
            list->c[list->count][v] = widen_floats(c + v * WIDE_LANES);
        list->offsets[list->count++] = row * RUN;
    }
}

INLINE void store_rows(const smm_plan *plan, const row_list *rows, const smm_tile_work *work) {
    doubles nan = splat_double(float_of((uint32_t)plan->arithmetic.nan));
    for (int i = 0; i < rows->count; i++) {
        half_floats *c = (half_floats *)((float *)work->c + rows->offsets[i] / RUN * work->pitch);
        UNROLLED (v, PAIR) {
            doubles x = rows->c[i][v];
            c[v] = narrow_doubles(SELECT(wide_is_nan(x), nan, x));
        }
    }
}

INLINE int multiply_by(const smm_plan *plan, const smm_tile_work *work, int group) {
    row_list lists[WAYS];
    sort_rows(lists, plan, work);
    add_exactly(&lists[EXACT], work, group);
    if (group == 2)
        add_in_threes(&lists[INEXACT], work);
    else
        add_by_brackets(&lists[INEXACT], &plan->arithmetic, work, group, false);
    add_by_brackets(&lists[RANGE_CHECKED], &plan->arithmetic, work, group, true);
    UNROLLED (way, WAYS)
        store_rows(plan, &lists[way], work);
    return (work->rows - lists[EXACT].count) * (work->end - work->first) / group;
}

static int multiply(const smm_plan *plan, const smm_tile_work *work) {
    return plan->arithmetic.group == 4 ? multiply_by(plan, work, 4) : multiply_by(plan, work, 2);
}

const smm_kernel *cdna1_kernel(const smm_plan *plan) {
    static const smm_kernel kernel = {.rows = TILE_ROWS,
                                      .cols = COLS,
                                      .depth = DEPTH,
                                      .row_step = 1,
                                      .col_step = COLS,
                                      .nanoseconds = 0.4F,
                                      .a_bytes = a_bytes,
                                      .b_bytes = b_bytes,
                                      .pack_a = pack_a,
                                      .pack_b = pack_b,
                                      .multiply = multiply};
    return plan->sparse ? NULL : &kernel;
}
