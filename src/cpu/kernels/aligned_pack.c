/* Packing for the aligned kernel: values, codes, and the guards of the fast step. */
#include "aligned.h"

#include <string.h>

typedef struct reader {
    decoder format;
    words least_field;
    uint32_t code_base; /* a code is this less the exponent field */
    bool flushes, scaled;
} reader;

INLINE reader reader_for(const smm_plan *plan, softmma_format format, uint32_t code_base) {
    bool flushes = plan->arithmetic.model->rule == SMM_RULE_RDNA3 && format == SOFTMMA_BF16;
    return (reader){decoder_for(format), splat(least_field(plan, format)), code_base, flushes,
                    plan->scaled};
}

/* The two bases add up to 127 + kept bits, plus the bias of each of two fields. */
enum { B_CODE_BASE = 127 + WINDOW };

INLINE uint32_t a_code_base(const smm_plan *plan) {
    return 127 + kept_bits(plan) + 2 * 127 - B_CODE_BASE;
}

typedef struct inputs {
    floats values;
    words codes;
    ints general; /* infinite, NaN, or outside the window */
} inputs;

INLINE inputs read_inputs(const reader *r, const uint32_t *raw, words scale) {
    floats x = decode(&r->format, raw);
    if (r->flushes) x = SELECT(is_below_normal(&r->format, x), (words)x & F32_SIGN, x);
    words field = max_words(field_of(x), r->least_field);
    ints general = {0};
    if (r->scaled) {
        field += scale - SMM_SCALE_ONE;
        words folded =
            min_words(max_words(scale, splat(127 - FOLDED_SCALE)), splat(127 + FOLDED_SCALE));
        x = (floats)((words)(x * (floats)(folded << 23)) | (words)(scale == 255));
        general = is_special(x);
    }
    ints is_zero = (words)x << 1 == 0;
    return (inputs){x, ((r->code_base - field) | (words)is_zero) & ZERO_CODE,
                    general | (is_outside_window(field) & ~is_zero)};
}

/* ---- Spans, for the shortcut of spans_fit() ---- */

/* No less than |x|, nor than 2 to its exponent. */
INLINE floats size_of(const reader *r, inputs x) {
    words power = (r->code_base - x.codes) << 23 & (words)(x.codes != ZERO_CODE);
    return (floats)max_words((words)magnitude(x.values), power);
}

/* The last place of x's format at x's exponent; huge for zero. */
INLINE words last_place(const reader *r, inputs x) {
    uint32_t fraction_bits = 23 - r->format.shift;
    return SELECT(x.codes == ZERO_CODE, splat(254U << 23),
                  (r->code_base - x.codes - fraction_bits) << 23);
}

/* Of positive floats, whose order is that of their bits. */
INLINE float extreme_of(words x, bool largest) {
    uint32_t extreme = x[0];
    UNROLLED (lane, LANES)
        extreme = (x[lane] > extreme) == largest ? x[lane] : extreme;
    return ((floats)splat(extreme))[0];
}

/* ---- A ---- */

/* A widened instruction's first step takes the products 0, 1, 4, 5, ... and its second the rest. */
INLINE int widened_source(int product) {
    int step = product / RUN % 2, i = product % RUN;
    return product / (2 * RUN) * 2 * RUN + i / 2 * 4 + 2 * step + i % 2;
}

/* Fills in the offsets of the run at `first`, and returns its raw values. */
INLINE const uint32_t *gather_run(const smm_plan *plan, a_notes *notes, const uint32_t *values,
                                  const uint32_t *index, int first, uint32_t reordered[RUN]) {
    int block_mask = gather_block(plan) - 1;
    if (!is_widened(plan)) {
        for (int i = 0; i < RUN; i++)
            notes->offsets[i] =
                (uint16_t)(((i & block_mask & ~1) * 2 + index[first + i]) * sizeof(b_line));
        return values + first;
    }
    for (int i = 0; i < RUN; i++) {
        int s = widened_source(first + i), k = s & block_mask;
        notes->offsets[i] =
            (uint16_t)((index ? (k & ~1) * 2 + index[s] : (uint32_t)k) * sizeof(b_line));
        reordered[i] = values[s];
    }
    return reordered;
}

/* On Hopper 16 products of up to 2^27 units and a c of 2^26 could pass 2^31. They cannot if A's
 * significands total at most 31, that is, its fractions at most 15. */
INLINE bool could_wrap(const a_run *run) {
    uint32_t total = 0;
    UNROLLED (i, RUN) {
        uint32_t bits;
        memcpy(&bits, &run->values[i], sizeof bits);
        total += bits & F32_FRACTION;
    }
    return total > 15U << 23;
}

INLINE float span_of(const reader *r, const inputs x[RUN / LANES]) {
    _Alignas(64) float sizes[RUN];
    words finest = splat(UINT32_MAX);
    UNROLLED (v, RUN / LANES) {
        ((floats *)sizes)[v] = size_of(r, x[v]);
        finest = min_words(finest, last_place(r, x[v]));
    }
    float largest = 0;
    UNROLLED (i, 4) {
        float sum = (sizes[i] + sizes[i + 4]) + (sizes[i + 8] + sizes[i + 12]);
        largest = sum > largest ? sum : largest;
    }
    return largest / extreme_of(finest, false);
}

static void mark_general(const smm_plan *plan, packed_a *a, int row, int first,
                         const ints *general) {
    for (int i = 0; i < RUN; i++)
        if (general[i / LANES][i % LANES])
            a->general_rows[(first + i) / group_of(plan)] |= (row_set)1 << row;
}

void aligned_pack_a(const smm_plan *plan, void *packed, const smm_raw *raw, int rows, int depth) {
    reader r = reader_for(plan, plan->arithmetic.a, a_code_base(plan));
    bool may_wrap = kept_bits(plan) == 25 && group_of(plan) == RUN;
    bool gathering = gathers(plan), spans = uses_spans(plan);
    packed_a *a = packed;
    a_notes *all_notes = notes_of(a, rows, depth);
    memset(a->general_rows, 0, whole_slabs(depth) / group_of(plan) * sizeof(row_set));

    for (int row = 0; row < rows; row++) {
        const uint32_t *values = raw->values + row * raw->pitch;
        const uint32_t *index = plan->sparse ? raw->index + row * raw->pitch : NULL;
        for (int first = 0; first < depth; first += RUN) {
            a_run *run = a->runs + first / RUN * rows + row;
            a_notes *notes = all_notes + first / RUN * rows + row;
            uint32_t reordered[RUN], scale = SMM_SCALE_ONE;
            const uint32_t *from = gathering
                                       ? gather_run(plan, notes, values, index, first, reordered)
                                       : values + first;
            if (r.scaled) {
                scale = raw->scales[(row * SMM_MAX_DEPTH + first) / SMM_SCALE_BLOCK];
                notes->scale = (int32_t)scale - SMM_SCALE_ONE;
            }

            inputs x[RUN / LANES];
            ints general[RUN / LANES], any = {0};
            UNROLLED (v, RUN / LANES) {
                x[v] = read_inputs(&r, from + v * LANES, splat(scale));
                ((floats *)run->values)[v] = x[v].values;
                ((words *)run->codes)[v] = x[v].codes * 0x01010101;
                any |= general[v] = x[v].general;
            }
            if (ANY(any)) mark_general(plan, a, row, first, general);
            if (may_wrap && could_wrap(run)) a->general_rows[first / RUN] |= (row_set)1 << row;
            if (spans) notes->span = span_of(&r, x);
        }
    }
}

/* ---- B ---- */

INLINE void pack_run(const reader *r, b_line *lines, b_notes *notes, const smm_raw *raw, int run,
                     const words scales[VECTORS], bool spans) {
    words largest = {0}, finest = splat(UINT32_MAX);
    const uint32_t *values = raw->values;
    for (int k = run * RUN, pitch = raw->pitch; k < (run + 1) * RUN; k++) {
        words codes = {0};
        ints general = {0};
        UNROLLED (v, VECTORS) {
            inputs x = read_inputs(r, values + k * pitch + v * LANES, scales[v]);
            lines[k].values[v] = x.values;
            codes |= x.codes << 8 * v;
            general |= x.general;
            if (spans) {
                largest = max_words(largest, (words)size_of(r, x));
                finest = min_words(finest, last_place(r, x));
            }
        }
        lines[k].codes = (bytes)codes;
        if (ANY(general)) notes->general_lines |= 1U << k;
    }
    if (spans) {
        notes->largest[run] = extreme_of(largest, true);
        notes->finest[run] = extreme_of(finest, false);
    }
}

void aligned_pack_b(const smm_plan *plan, void *packed, const smm_raw *raw, int first) {
    reader r = reader_for(plan, plan->arithmetic.b, B_CODE_BASE);
    packed_b *b = packed;
    b_notes *notes = &b->notes[first / SMM_SLAB];
    notes->general_lines = 0;

    words scales[VECTORS] = {0};
    if (r.scaled) {
        memcpy(scales, raw->scales, sizeof scales);
        for (int j = 0; j < COLS; j++)
            notes->scales[j] = (int8_t)(raw->scales[j] - SMM_SCALE_ONE);
    }
    for (int run = 0; run < SMM_SLAB / RUN; run++)
        if (uses_spans(plan))
            pack_run(&r, b->lines + first, notes, raw, run, scales, true);
        else
            pack_run(&r, b->lines + first, notes, raw, run, scales, false);
}
