/* The aligned kernel's steps in turn, each row by the way that it needs. */
#include "aligned.h"

#include <string.h>

/* What is known of a tile's accumulators. */
typedef struct row_marks {
    row_set general; /* the next step must be the general one */
    row_set special; /* holds NaNs or infinities, which a step of finite products leaves alone */
} row_marks;

INLINE int vectors_of(const aligned_step *s) {
    return s->cols > COLS / 2 ? VECTORS : VECTORS / 2;
}

/* A NaN that has just come in still needs a general step, to take the model's form. */
static void mark_rows(const aligned_step *s, row_marks *marks, row_set rows, bool fresh) {
    marks->general &= ~rows;
    marks->special &= ~rows;
    for (; rows; rows &= rows - 1) {
        const floats *c = c_row(s, __builtin_ctzll(rows));
        ints tiny = {0}, special = {0};
        for (int v = 0; v < vectors_of(s); v++) {
            tiny |= (words)magnitude(c[v]) - 1 < (words)splat_float(0x1p-97F) - 1;
            special |= is_special(c[v]);
        }
        if (!ANY(tiny | special)) continue;
        if (ANY(special)) marks->special |= rows & -rows;
        if (ANY(tiny) || fresh) marks->general |= rows & -rows;
    }
}

static void step_runs(const aligned_step *s, fast_step *fast, row_set rows) {
    while (rows) {
        row_set after = rows & (rows + (rows & -rows));
        fast(s, __builtin_ctzll(rows), __builtin_popcountll(rows ^ after));
        rows = after;
    }
}

/* Sets the NaNs and infinities aside for the step, and skips rows that hold nothing else. */
static void step_around_specials(const aligned_step *s, fast_step *fast, row_set rows,
                                 row_set special) {
    words aside[TILE_ROWS][VECTORS];
    for (row_set left = special; left; left &= left - 1) {
        int row = __builtin_ctzll(left);
        words *c = (words *)c_row(s, row);
        ints finite = {0};
        for (int v = 0; v < vectors_of(s); v++) {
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
        for (int v = 0; v < vectors_of(s); v++)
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
    s->b = b->lines + line;
    const b_notes *notes = s->b_notes = b->notes + line / SMM_SLAB;

    if (uses_spans(s->plan)) {
        int from = line % SMM_SLAB / RUN, to = from + s->plan->sparse;
        s->b_span = __builtin_fmaxf(notes->largest[from], notes->largest[to]) /
                    __builtin_fminf(notes->finest[from], notes->finest[to]);
    }
    uint64_t general_lines = notes->general_lines;
    if (s->b_lines > SMM_SLAB) general_lines |= notes[1].general_lines;
    if (general_lines >> line % SMM_SLAB & smm_mask(s->b_lines)) return UINT64_MAX;
    return a->general_rows[first >> __builtin_ctz(group)];
}

static int take_steps(const smm_plan *plan, const smm_tile_work *work, fast_step *fast) {
    int group = group_of(plan), block = gather_block(plan), general_steps = 0;
    aligned_step s = {plan, work->c, work->pitch, work->cols, .b_lines = block << plan->sparse};
    row_set all = smm_mask(work->rows);
    row_marks marks = {0};
    mark_rows(&s, &marks, all, true);

    for (int first = work->first; first < work->end; first += group) {
        row_set general = (aim(&s, work, first, group, block) | marks.general) & all;
        if (marks.special & ~general)
            step_around_specials(&s, fast, all & ~general, marks.special & ~general);
        else
            step_runs(&s, fast, all & ~general);
        if (general) {
            aligned_general(&s, general);
            mark_rows(&s, &marks, general, false);
            general_steps += __builtin_popcountll(general);
        }
    }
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
            UNROLLED (v, VECTORS) {
                floats *c = (floats *)((float *)work->c + row * work->pitch) + v,
                       sum = *c + sums[row][v];
                *c = SELECT(is_nan(sum), splat(~F32_SIGN), sum);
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
    return sizeof(packed_b) + sizeof(b_line) * whole_slabs(depth << plan->sparse);
}

const smm_kernel *aligned_kernel(const smm_plan *plan) {
    static const smm_kernel kernel = {TILE_ROWS,      COLS,           DEPTH,   1,
                                      COLS / 2,       0.6F,           a_bytes, b_bytes,
                                      aligned_pack_a, aligned_pack_b, multiply};
    return aligned_fast(plan) ? &kernel : NULL;
}
