/* The kernel for the aligned rule's families: CDNA3, CDNA4, RDNA3, RDNA4 and NVIDIA.
 * A step of a row goes one of two ways:
 *
 *   aligned_fast.c     in f32 and int32, if packing found its inputs ordinary
 *   aligned_general.c  in f64, whatever they are
 *
 * aligned_pack.c makes the packed forms below, and aligned.c chooses the way.
 *
 * Beside its value each input has a one-byte code, which falls by one as its exponent rises and
 * is 255 for zero. The saturating sum of A's code and B's is the f32 exponent field of the scale
 * that would put their product on the adder's grid. So one addition and one minimum of bytes
 * find the scale for four vectors of columns at once. */
#ifndef SMM_ALIGNED_H
#define SMM_ALIGNED_H

#include "decode.h"
#include "kernels.h"

enum {
    TILE_ROWS = 64, /* a bit for each in a row_set */
    VECTORS = 4,
    COLS = VECTORS * LANES,
    RUN = 16, /* products of a row that are packed together */
    DEPTH = 256,
    ZERO_CODE = 255,
    FOLDED_SCALE = 100 /* values hold at most this much of a block scale's exponent */
};

typedef uint64_t row_set;

INLINE row_set after_first_run(row_set rows) {
    return rows & (rows + (rows & -rows));
}
INLINE int first_run_length(row_set rows) {
    return __builtin_popcountll(rows ^ after_first_run(rows));
}

typedef struct a_run {
    float values[RUN];
    uint32_t codes[RUN]; /* in each of the four bytes */
} a_run;

/* What only some arithmetics need, apart so that the others do not carry it through the cache. */
typedef struct a_notes {
    union {
        uint16_t offsets[RUN]; /* if products gather B: bytes from the gather block's first line */
        uint32_t pairs[RUN / 2]; /* see b_integers */
    };
    uint32_t base;
    int32_t scale; /* the block scale's exponent */
} a_notes;

typedef struct packed_a {
    uint32_t least_code;             /* of the ordinary inputs */
    row_set general_rows[DEPTH / 2]; /* for each step */
    _Alignas(64) a_run runs[];       /* [product / RUN][row], and then a_notes likewise */
} packed_a;

/* One k. Byte q of a lane's codes belongs to that lane of values[q]. */
typedef struct b_line {
    floats values[VECTORS];
    bytes codes;
} b_line;

/* For CDNA's 8-bit shortcut, a run is also held as pairs of 16-bit integers. They count the last
 * place of the run's finest input, whose code is the base; 255 says that they do not fit. A's
 * base is less by the bits that the grid keeps below a product's last place. */
typedef struct b_integers {
    words pairs[RUN / 2][VECTORS];
    bytes bases;
} b_integers;

typedef struct b_notes {
    uint32_t general_lines; /* a bit for each k */
    int8_t scales[COLS];
} b_notes;

typedef struct packed_b {
    uint32_t least_code;
    b_notes notes[2 * DEPTH / SMM_SLAB]; /* for each slab */
    _Alignas(64) char slabs[];           /* each has its lines, and then any b_integers */
} packed_b;

/* A step of some rows. */
typedef struct aligned_step {
    const smm_plan *plan;
    float *c;
    int pitch, rows, cols;
    const a_run *a;       /* of row 0; a step of two runs finds its second `rows` further on */
    const a_notes *notes; /* likewise */
    int position;         /* of the step's first product, in those runs */
    const b_line *b;      /* the first product's, or the gather block's first */
    int b_lines;          /* that the step may read */
    const b_notes *b_notes;
    const b_integers *integers;
    bool is_modest; /* no term or sum is large enough for its scale to fall below 1 */
} aligned_step;

INLINE bool is_widened(const smm_plan *plan) {
    return plan->family == SMM_FAMILY_WIDENED;
}

/* Whether a product finds its line of B by an offset. */
INLINE bool gathers(const smm_plan *plan) {
    return plan->sparse || is_widened(plan);
}

/* The products over which offsets count from one line of B. A widened instruction is packed as its
 * two steps in turn. */
INLINE int gather_block(const smm_plan *plan) {
    return is_widened(plan) ? 2 * RUN : plan->arithmetic.group;
}

/* The binades from a format's last place to its largest exponent. */
INLINE int span_of(softmma_format format) {
    const softmma_format_info *info = &smm_formats[format].info;
    return (1 << info->exponent_bits) - 2 + info->fraction_bits;
}

/* Whether CDNA4's parts can lose anything. If not, a step is one sum on the shared grid. */
INLINE bool has_lossy_parts(const smm_plan *plan) {
    const softmma_arithmetic *x = &plan->arithmetic;
    return plan->family == SMM_FAMILY_CDNA4 && span_of(x->a) + span_of(x->b) > x->product_bits;
}

/* The bits below a product's exponent that its code stands for. */
INLINE int kept_bits(const smm_plan *plan) {
    return has_lossy_parts(plan) ? plan->arithmetic.product_bits : plan->arithmetic.part_bits;
}

INLINE bool has_integers(const smm_plan *plan) {
    bool is_cdna = plan->family == SMM_FAMILY_CDNA3 || plan->family == SMM_FAMILY_CDNA4;
    return is_cdna && plan->arithmetic.parts > 1 && !plan->sparse && !has_lossy_parts(plan);
}

INLINE size_t slab_bytes(const smm_plan *plan) {
    return SMM_SLAB * sizeof(b_line) +
           (has_integers(plan) ? SMM_SLAB / RUN * sizeof(b_integers) : 0);
}

INLINE b_line *slab_of(const smm_plan *plan, const packed_b *b, int k) {
    return (b_line *)(b->slabs + k / SMM_SLAB * slab_bytes(plan));
}

INLINE b_integers *integers_of(const b_line *slab, int k) {
    return (b_integers *)(slab + SMM_SLAB) + k % SMM_SLAB / RUN;
}

/* The f32 exponent field below which an input's exponent does not go, before any scale. */
INLINE uint32_t least_field(const smm_plan *plan, softmma_format format) {
    return 128 - smm_formats[is_widened(plan) ? SOFTMMA_F16 : format].info.bias;
}

INLINE a_notes *notes_of(const packed_a *a, int rows, int depth) {
    return (a_notes *)(a->runs + whole_slabs(depth) / RUN * rows);
}

/* A narrow tile uses half of its vectors, or just one where that holds a whole instruction. */
enum { FEWEST_VECTORS = LANES >= 16 ? 1 : VECTORS / 2 };

INLINE int vectors_for(int cols) {
    if (cols <= LANES) return FEWEST_VECTORS;
    return cols > COLS / 2 ? VECTORS : VECTORS / 2;
}

INLINE floats *c_row(const aligned_step *s, int row) {
    return (floats *)(s->c + row * s->pitch);
}

#define aligned_pack_a PER_ISA(smm_aligned_pack_a)
#define aligned_pack_b PER_ISA(smm_aligned_pack_b)
#define aligned_fast PER_ISA(smm_aligned_fast)
#define aligned_general PER_ISA(smm_aligned_general)

void aligned_pack_a(const smm_plan *plan, void *packed, const smm_raw *raw, int rows, int depth);
void aligned_pack_b(const smm_plan *plan, void *packed, const smm_raw *raw, int first);

/* The fast step for `rows` rows from `row`; NULL if the arithmetic has none. For an f32 result
 * on NVIDIA, the caller sets rounding toward zero. An f16 overflow ends `is_modest`. */
typedef void fast_step(aligned_step *step, int row, int rows);
fast_step *aligned_fast(const smm_plan *plan);

void aligned_general(const aligned_step *step, row_set rows);

#endif
