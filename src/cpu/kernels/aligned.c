/* The aligned kernel's steps in turn, each row by the way that it needs. */
#include "aligned.h"
#include "modes.h"

#include <string.h>

/* What is known of a tile's accumulators. */
typedef struct row_marks {
    row_set general; /* the next step must be the general one */
    row_set special; /* holds NaNs or infinities, which a step of finite products leaves alone */
    bool is_large;   /* a finite accumulator has been seen at 2^(kept bits - 1) or more */
} row_marks;

/* The extremes of some accumulators' magnitudes. Zero is not counted among the least. */
typedef struct extremes {
    words largest, least_less_one;
} extremes;

INLINE extremes extremes_of(const aligned_step *s, int first, int rows, bool skips_specials) {
    extremes found = {{0}, ~(words){0}};
    for (int row = first; row < first + rows; row++)
        for (const floats *c = c_row(s, row), *end = c + vectors_for(s->cols); c < end;
             c += FEWEST_VECTORS)
            UNROLLED (v, FEWEST_VECTORS) {
                words size = (words)magnitude(c[v]);
                found.largest = max_words(found.largest,
                                          skips_specials ? size & ~(words)is_special(c[v]) : size);
                found.least_less_one = min_words(found.least_less_one, size - 1);
            }
    return found;
}

INLINE bool has_tiny(extremes x) {
    return ANY(x.least_less_one < (words)splat_float(0x1p-97F) - 1);
}
INLINE bool has_special(extremes x) {
    return ANY(is_special((floats)x.largest));
}

INLINE bool has_large(const aligned_step *s, extremes x) {
    return ANY((floats)x.largest >= power_of_two(kept_bits(s->plan) - 1));
}

static void mark_rows(const aligned_step *s, row_marks *marks, row_set rows) {
    marks->general &= ~rows;
    marks->special &= ~rows;
    for (; rows; rows &= rows - 1) {
        extremes x = extremes_of(s, __builtin_ctzll(rows), 1, false);
        if (has_tiny(x)) marks->general |= rows & -rows;
        if (has_special(x)) {
            marks->special |= rows & -rows;
            x = extremes_of(s, __builtin_ctzll(rows), 1, true);
        }
        marks->is_large |= has_large(s, x);
    }
}

/* Whether a step would leave a row's NaNs as they are, as it does infinities. */
static bool has_own_nans_only(const aligned_step *s, int row) {
    ints foreign = {0};
    for (const floats *c = c_row(s, row), *end = c + vectors_for(s->cols); c < end; c++)
        foreign |= is_nan(*c) & ((words)*c != own_nan(s->plan));
    return s->plan->arithmetic.d == SOFTMMA_F32 && !ANY(foreign);
}

/* A NaN or an infinity that has just come in needs one general step, to take the arithmetic's form.
 */
INLINE row_marks mark_tile(const aligned_step *s, int rows) {
    extremes x = extremes_of(s, 0, rows, false);
    row_marks marks = {.is_large = has_large(s, x)};
    if (has_tiny(x) || has_special(x)) mark_rows(s, &marks, smm_mask(rows));
    for (row_set left = marks.special; left; left &= left - 1)
        if (!has_own_nans_only(s, __builtin_ctzll(left))) marks.general |= left & -left;
    return marks;
}

/* Whether the products of a call, 2^8 of them with significands below 4, total less than
 * 2^(kept bits - 1). While c is below that too, no sum reaches 2^(kept bits), and so no scale falls
 * below 1. General steps and f16 overflows escape the bound, and are watched for. */
INLINE bool products_are_modest(const smm_tile_work *work) {
    _Static_assert(DEPTH <= 1 << 8, "the bound counts on it");
    uint32_t coarsest =
        ((const packed_a *)work->a)->least_code + ((const packed_b *)work->b)->least_code;
    return coarsest >= 127 + 8 + 2 + 1;
}

static void step_runs(aligned_step *s, fast_step *fast, row_set rows) {
    for (; rows; rows = after_first_run(rows))
        fast(s, __builtin_ctzll(rows), first_run_length(rows));
}

/* Sets the NaNs and infinities aside for the step, and skips rows that hold nothing else. */
static void step_around_specials(aligned_step *s, fast_step *fast, row_set rows, row_set special) {
    words aside[TILE_ROWS][VECTORS];
    for (row_set left = special; left; left &= left - 1) {
        int row = __builtin_ctzll(left);
        words *c = (words *)c_row(s, row);
        ints finite = {0};
        for (int v = 0; v < vectors_for(s->cols); v++) {
            ints lanes = is_special((floats)c[v]);
            aside[row][v] = c[v] & (words)lanes;
            c[v] &= ~(words)lanes;
            finite |= ~lanes;
        }
        if (!ANY(finite)) rows &= ~(left & -left);
    }
    step_runs(s, fast, rows);
    for (row_set left = special; left; left &= left - 1) {
        int row = __builtin_ctzll(left);
        words *c = (words *)c_row(s, row);
        for (int v = 0; v < vectors_for(s->cols); v++)
            c[v] = SELECT(aside[row][v] != 0, aside[row][v], c[v]);
    }
}

/* Points a step at the products from `first`. Returns the rows whose inputs are not ordinary. */
INLINE row_set aim(aligned_step *s, const smm_tile_work *work, int first, int group, int block) {
    const packed_a *a = work->a;
    const packed_b *b = work->b;
    int line = (first & -block) << s->plan->sparse;
    s->a = a->runs + first / RUN * work->rows;
    s->notes = notes_of(a, work->rows, work->depth) + first / RUN * work->rows;
    s->position = first % RUN;
    const b_line *slab = slab_of(s->plan, b, line);
    s->b = slab + line % SMM_SLAB;
    s->integers = integers_of(slab, line);
    const b_notes *notes = s->b_notes = b->notes + line / SMM_SLAB;

    uint64_t general_lines = notes->general_lines;
    if (s->b_lines > SMM_SLAB) general_lines |= notes[1].general_lines;
    if (general_lines >> line % SMM_SLAB & smm_mask(s->b_lines)) return UINT64_MAX;
    return a->general_rows[first >> __builtin_ctz(group)];
}

/* Asks for the next step's lines of B, and for a share of the next tile's accumulators. */
INLINE void look_ahead(const aligned_step *s, int first, int group) {
    const char *next = (const char *)(s->b + s->b_lines);
    for (size_t at = 0; at < s->b_lines * sizeof *s->b; at += 64)
        __builtin_prefetch(next + at);
    for (int row = first * TILE_ROWS / DEPTH; row < (first + group) * TILE_ROWS / DEPTH; row++)
        for (size_t at = 0; at < COLS; at += 16)
            __builtin_prefetch((const float *)c_row(s, row) + COLS + at, 1, 2);
}

static int take_steps(const smm_plan *plan, const smm_tile_work *work, fast_step *fast) {
    int group = plan->arithmetic.group, block = gather_block(plan), general_steps = 0;
    aligned_step s = {.plan = plan,
                      .c = work->c,
                      .pitch = work->pitch,
                      .rows = work->rows,
                      .cols = work->cols,
                      .b_lines = block << plan->sparse};
    row_set all = smm_mask(work->rows);
    row_marks marks = mark_tile(&s, work->rows);
    bool truncates =
        plan->arithmetic.d == SOFTMMA_F32 && plan->arithmetic.rounding == SOFTMMA_ROUND_CUT;
    if (truncates) set_mode(TOWARD_ZERO);

    s.is_modest = products_are_modest(work);
    for (int first = work->first; first < work->end; first += group) {
        s.is_modest &= !marks.is_large;
        row_set general = (aim(&s, work, first, group, block) | marks.general) & all;
        if (work->depth > RUN) look_ahead(&s, first, group);
        if (marks.special & ~general)
            step_around_specials(&s, fast, all & ~general, marks.special & ~general);
        else
            step_runs(&s, fast, all & ~general);
        if (general) {
            if (truncates) set_mode(TO_NEAREST);
            aligned_general(&s, general);
            if (truncates) set_mode(TOWARD_ZERO);
            mark_rows(&s, &marks, general);
            general_steps += __builtin_popcountll(general);
        }
    }
    if (truncates) set_mode(TO_NEAREST);
    return general_steps;
}

/* Each instruction sums from +0, and is then added to c as any f32 is. */
static int take_widened_steps(const smm_plan *plan, const smm_tile_work *work, fast_step *fast) {
    _Alignas(64) floats sums[TILE_ROWS][VECTORS];
    smm_tile_work one = *work;
    one.c = sums;
    one.pitch = COLS;
    int general_steps = 0;
    for (; one.first < work->end; one.first = one.end) {
        one.end = one.first + 2 * RUN;
        memset(sums, 0, work->rows * sizeof *sums);
        general_steps += take_steps(plan, &one, fast);
        for (int row = 0; row < work->rows; row++)
            for (int v = 0; v < vectors_for(work->cols); v++) {
                floats *c = (floats *)((float *)work->c + row * work->pitch) + v,
                       sum = *c + sums[row][v];
                *c = SELECT(is_nan(sum), own_nan(plan), sum);
            }
    }
    return general_steps;
}

static int multiply(const smm_plan *plan, const smm_tile_work *work) {
    return (is_widened(plan) ? take_widened_steps : take_steps)(plan, work, aligned_fast(plan));
}

static size_t a_bytes(const smm_plan *plan, int rows, int depth) {
    (void)plan;
    return sizeof(packed_a) + (sizeof(a_run) + sizeof(a_notes)) * rows * whole_slabs(depth) / RUN;
}

static size_t b_bytes(const smm_plan *plan, int depth) {
    return sizeof(packed_b) + slab_bytes(plan) * whole_slabs(depth << plan->sparse) / SMM_SLAB;
}

const smm_kernel *aligned_kernel(const smm_plan *plan) {
    static const smm_kernel kernel = {.rows = TILE_ROWS,
                                      .cols = COLS,
                                      .depth = DEPTH,
                                      .row_step = 1,
                                      .col_step = COLS / 2,
                                      .nanoseconds = 0.6F,
                                      .a_bytes = a_bytes,
                                      .b_bytes = b_bytes,
                                      .pack_a = aligned_pack_a,
                                      .pack_b = aligned_pack_b,
                                      .multiply = multiply,
                                      .narrowest = FEWEST_VECTORS * LANES};
    return aligned_fast(plan) ? &kernel : NULL;
}
