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
    return (reader){.format = decoder_for(format),
                    .least_field = splat(least_field(plan, format)),
                    .code_base = code_base,
                    .flushes = plan->arithmetic.subnormal_inputs,
                    .scaled = plan->arithmetic.scale};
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
        field += scale - SOFTMMA_SCALE_ONE;
        words folded =
            min_words(max_words(scale, splat(127 - FOLDED_SCALE)), splat(127 + FOLDED_SCALE));
        x = (floats)((words)(x * (floats)(folded << 23)) | (words)(scale == 255));
        general = is_special(x);
    }
    ints is_zero = (words)x << 1 == 0;
    general |= is_outside_window(field) & ~is_zero;
    return (inputs){x, ((r->code_base - field) | (words)(is_zero | general)) & ZERO_CODE, general};
}

/* ---- Runs as 16-bit integers ---- */

/* The least and the greatest code among nonzero inputs. The greatest is held plus one, modulo 256,
 * so that zeros drop out of it. */
typedef struct code_range {
    words least, past_greatest;
} code_range;

#define EMPTY_RANGE ((code_range){splat(ZERO_CODE), splat(0)})

INLINE code_range including(code_range range, words codes) {
    return (code_range){min_words(range.least, codes),
                        max_words(range.past_greatest, (codes + 1) & 255)};
}

INLINE uint32_t fraction_bits(const reader *r) {
    return 23 - r->format.shift;
}

/* A run of zeros takes the coarsest code of the window, which suits any grid. */
INLINE words base_of(const reader *r, code_range range) {
    words base = max_words(range.past_greatest, splat(r->code_base - B_CODE_BASE + 1)) - 1;
    ints too_wide = (ints)(base - range.least) > (int32_t)(14 - fraction_bits(r));
    return base | ((words)too_wide & 255);
}

/* Multiplying by this gives the integers. */
INLINE floats integer_scale(const reader *r, words base) {
    return (floats)((254 + fraction_bits(r) + base - r->code_base) << 23);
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

INLINE void pack_a_integers(const smm_plan *plan, const reader *r, a_notes *notes,
                            const inputs x[RUN / LANES]) {
    code_range range = EMPTY_RANGE;
    UNROLLED (v, RUN / LANES)
        range = including(range, x[v].codes);
    words base = base_of(
        r, (code_range){splat(least_lane(range.least)), splat(largest_lane(range.past_greatest))});

    typedef int16_t integers VECTOR_OF(VECTOR_BYTES / 2);
    UNROLLED (v, RUN / LANES)
        ((integers *)notes->pairs)[v] = __builtin_convertvector(
            truncate_to_int(x[v].values * integer_scale(r, base)), integers);
    uint32_t spare = 24 - fraction_bits(r) - smm_formats[plan->arithmetic.b].info.fraction_bits;
    notes->base = (base[0] == 255 ? 255 : base[0] - spare) * 0x01010101;
}

static void mark_general(const smm_plan *plan, packed_a *a, int row, int first,
                         const ints *general) {
    for (int i = 0; i < RUN; i++)
        if (general[i / LANES][i % LANES])
            a->general_rows[(first + i) / plan->arithmetic.group] |= (row_set)1 << row;
}

void aligned_pack_a(const smm_plan *plan, void *packed, const smm_raw *raw, int rows, int depth) {
    reader r = reader_for(plan, plan->arithmetic.a, a_code_base(plan));
    bool may_wrap = kept_bits(plan) == 25 && plan->arithmetic.group == RUN;
    bool gathering = gathers(plan), integers = has_integers(plan);
    packed_a *a = packed;
    a_notes *all_notes = notes_of(a, rows, depth);
    memset(a->general_rows, 0, whole_slabs(depth) / plan->arithmetic.group * sizeof(row_set));

    words least_code = splat(ZERO_CODE);
    for (int row = 0; row < rows; row++) {
        const uint32_t *values = raw->values + row * raw->pitch;
        const uint32_t *index = plan->sparse ? raw->index + row * raw->pitch : NULL;
        for (int first = 0; first < depth; first += RUN) {
            a_run *run = a->runs + first / RUN * rows + row;
            a_notes *notes = all_notes + first / RUN * rows + row;
            uint32_t reordered[RUN], scale = SOFTMMA_SCALE_ONE;
            const uint32_t *from = gathering
                                       ? gather_run(plan, notes, values, index, first, reordered)
                                       : values + first;
            if (r.scaled) {
                scale = raw->scales[row * SMM_ROW_SCALES + first / SOFTMMA_SCALE_BLOCK];
                notes->scale = (int32_t)scale - SOFTMMA_SCALE_ONE;
            }

            inputs x[RUN / LANES];
            ints general[RUN / LANES], any = {0};
            UNROLLED (v, RUN / LANES) {
                x[v] = read_inputs(&r, from + v * LANES, splat(scale));
                ((floats *)run->values)[v] = x[v].values;
                ((words *)run->codes)[v] = x[v].codes * 0x01010101;
                any |= general[v] = x[v].general;
                least_code = min_words(least_code, x[v].codes);
            }
            if (ANY(any)) mark_general(plan, a, row, first, general);
            if (may_wrap && could_wrap(run)) a->general_rows[first / RUN] |= (row_set)1 << row;
            if (integers) pack_a_integers(plan, &r, notes, x);
        }
    }
    a->least_code = least_lane(least_code);
}

/* ---- B ---- */

/* Returns the least code in each column. */
INLINE bytes pack_run(const reader *r, b_line *lines, b_notes *notes, const smm_raw *raw, int first,
                      const words scales[VECTORS], int vectors) {
    bytes least = ~(bytes){0};
    const uint32_t *values = raw->values;
    for (int k = first, pitch = raw->pitch; k < first + RUN; k++) {
        words codes = splat((uint32_t)(UINT64_MAX << 8 * vectors));
        ints general = {0};
        UNROLLED (v, vectors) {
            inputs x = read_inputs(r, values + k * pitch + v * LANES, scales[v]);
            lines[k].values[v] = x.values;
            codes |= x.codes << 8 * v;
            general |= x.general;
        }
        lines[k].codes = (bytes)codes;
        least = min_bytes(least, (bytes)codes);
        if (ANY(general)) notes->general_lines |= 1U << k;
    }
    return least;
}

static void pack_b_integers(const reader *r, b_integers *to, const b_line lines[RUN], int vectors) {
    words bases = {0};
    for (int v = 0; v < vectors; v++) {
        code_range range = EMPTY_RANGE;
        for (int k = 0; k < RUN; k++)
            range = including(range, (words)lines[k].codes >> 8 * v & 255);
        words base = base_of(r, range);
        bases |= base << 8 * v;

        floats scale = integer_scale(r, base);
        for (int k = 0; k < RUN; k += 2)
            to->pairs[k / 2][v] = ((words)truncate_to_int(lines[k].values[v] * scale) & 0xffff) |
                                  (words)truncate_to_int(lines[k + 1].values[v] * scale) << 16;
    }
    to->bases = (bytes)bases;
}

void aligned_pack_b(const smm_plan *plan, void *packed, const smm_raw *raw, int first) {
    reader r = reader_for(plan, plan->arithmetic.b, B_CODE_BASE);
    packed_b *b = packed;
    b_line *slab = slab_of(plan, b, first);
    b_notes *notes = &b->notes[first / SMM_SLAB];
    notes->general_lines = 0;

    words scales[VECTORS] = {0};
    if (r.scaled) {
        memcpy(scales, raw->scales, sizeof scales);
        for (int j = 0; j < COLS; j++)
            notes->scales[j] = (int8_t)(raw->scales[j] - SOFTMMA_SCALE_ONE);
    }
    int vectors = vectors_for(raw->cols);
    bytes least = (bytes){0} + (uint8_t)(first ? b->least_code : ZERO_CODE);
    for (int k = 0; k < raw->lines; k += RUN) {
        if (vectors == VECTORS)
            least = min_bytes(least, pack_run(&r, slab, notes, raw, k, scales, VECTORS));
        else if (FEWEST_VECTORS == 1 && vectors == 1)
            least = min_bytes(least, pack_run(&r, slab, notes, raw, k, scales, 1));
        else
            least = min_bytes(least, pack_run(&r, slab, notes, raw, k, scales, VECTORS / 2));
        if (has_integers(plan)) pack_b_integers(&r, integers_of(slab, k), slab + k, vectors);
    }
    b->least_code = least_byte(least);
}
