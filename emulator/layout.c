/* A scheme deals out the bits of each coordinate, lowest first, to slots and to lanes. */
#include "layout.h"

#include <limits.h>

typedef struct axis {
    uint16_t *terms;
    int dealt, extent; /* values of the coordinate that have a term, and that need one */
} axis;

typedef struct dealer {
    axis i, j, k; /* the operand has two of these; the third has an extent of 1 */
    axis block, copy;
    axis *outer;      /* i, or j for B */
    int slots, lanes; /* in use so far */
    int bits;         /* of a value of A or B, or of D */
    int wave;
    bool sparse;
} dealer;

enum { REST = INT_MAX };

static int remaining(const axis *x) {
    return x->extent / x->dealt;
}

/* Gives the axis's next bits, enough for `count` values, the weights *used * weight and up. */
static void deal(axis *x, int count, int *used, int weight) {
    for (count = smm_min(count, remaining(x)); count > 1; count /= 2) {
        for (int v = 0; v < x->dealt; v++)
            x->terms[x->dealt + v] = (uint16_t)(x->terms[v] + *used * weight);
        x->dealt *= 2;
        *used *= 2;
    }
}

static void to_slots(dealer *d, axis *x, int count) {
    deal(x, count, &d->slots, SMM_MAX_LANES);
}

static void to_lanes(dealer *d, axis *x, int count) {
    deal(x, smm_min(count, d->wave / d->lanes), &d->lanes, 1);
}

/* ---- CDNA ---- */

/* A lane holds a run of adjacent k, at most four registers long; a longer share is two runs. */
static void mfma_input(dealer *d) {
    int share = d->outer->extent * d->k.extent * d->block.extent / d->wave;
    to_slots(d, &d->k, d->bits >= 8 ? smm_min(share, 128 / d->bits) : share);
    to_lanes(d, d->outer, REST);
    to_lanes(d, &d->block, REST);
    to_lanes(d, &d->k, REST);
    to_slots(d, &d->k, REST);
}

static void mfma_output(dealer *d) {
    if (d->bits < 64) to_slots(d, &d->i, 4);
    to_lanes(d, &d->j, REST);
    if (d->j.extent == 4) to_lanes(d, &d->block, REST);
    to_lanes(d, &d->i, REST);
    to_slots(d, &d->i, REST);
    to_slots(d, &d->block, REST);
}

/* ---- RDNA3: every group of 16 lanes holds all of A and B ---- */

static void wmma11_input(dealer *d) {
    to_slots(d, &d->k, REST);
    to_lanes(d, d->outer, REST);
    d->copy.extent = d->wave / 16;
    to_lanes(d, &d->copy, REST);
}

static void wmma11_output(dealer *d) {
    to_lanes(d, &d->j, REST);
    to_lanes(d, &d->i, REST);
    to_slots(d, &d->i, REST);
}

/* ---- RDNA4: wave64 is wave32 with the upper half of each lane's slots moved 32 lanes up ---- */

static void wmma12(dealer *d, axis *across, axis *along, int run) {
    to_slots(d, along, smm_min(run, along->extent / 2));
    to_lanes(d, across, REST);
    to_lanes(d, along, 2);
    to_slots(d, along, REST);
    if (d->wave == 32 || d->slots * d->bits <= 32) return;

    d->slots /= 2;
    int moved = smm_place_at(0, d->slots);
    for (int v = 0; v < along->extent; v++)
        if (along->terms[v] & moved) along->terms[v] += smm_place_at(32, 0) - moved;
}

static void wmma12_input(dealer *d) {
    bool twice_as_long = d->sparse && d->outer == &d->j;
    wmma12(d, d->outer, &d->k, (twice_as_long ? 128 : 64) / d->bits);
}

static void wmma12_output(dealer *d) {
    wmma12(d, &d->j, &d->i, 8);
}

static void dot2(dealer *d) {
    to_slots(d, &d->k, REST);
    to_lanes(d, &d->block, REST);
}

/* ---- NVIDIA: four adjacent lanes share a row of A or a column of B ---- */

static void mma_sync(dealer *d, axis *across, axis *along, int run) {
    to_slots(d, along, run);
    to_lanes(d, along, 4);
    to_lanes(d, across, 8);
    to_slots(d, across, REST);
    to_slots(d, along, REST);
}

static void mma_sync_input(dealer *d) {
    mma_sync(d, d->outer, &d->k, 32 / d->bits);
}
static void mma_sync_output(dealer *d) {
    mma_sync(d, &d->i, &d->j, 2);
}

/* One register holds 16 indices. The selector picks among the four lanes where they need fewer. */
static void mma_sp_index(dealer *d) {
    to_slots(d, &d->k, 128 / d->bits);
    d->lanes = 4;
    to_lanes(d, &d->i, 8);
    d->lanes = 1;
    if (d->bits == 16)
        to_slots(d, &d->i, REST);
    else
        to_lanes(d, &d->i, REST);
    to_lanes(d, &d->k, REST);
}

static const struct {
    void (*input)(dealer *), (*output)(dealer *), (*index)(dealer *);
    bool word_per_output; /* a 16-bit D takes a whole register */
} schemes[] = {
    [SMM_MFMA] = {mfma_input, mfma_output, mfma_input},
    [SMM_WMMA11] = {wmma11_input, wmma11_output, .word_per_output = true},
    [SMM_WMMA12] = {wmma12_input, wmma12_output, wmma12_input},
    [SMM_DOT2] = {dot2, dot2, .word_per_output = true},
    [SMM_MMA_SYNC] = {mma_sync_input, mma_sync_output, mma_sp_index},
    [SMM_OPAQUE] = {mma_sync_input, mma_sync_output},
};

/* The extent of an input along k. */
static int depth_of(const smm_row *row, softmma_operand operand) {
    int scale_block = row->arithmetic->constants.scale_block;
    if (operand == SOFTMMA_SCALE_A || operand == SOFTMMA_SCALE_B)
        return row->k / (scale_block ? scale_block : SOFTMMA_SCALE_BLOCK);
    return operand != SOFTMMA_B && row->modifiers & SOFTMMA_HAS_INDEX ? row->k / 2 : row->k;
}

void smm_layout_init(smm_layout *layout, const smm_row *row, int wave, softmma_operand operand,
                     softmma_format format) {
    *layout = (smm_layout){0};
    bool is_d = operand == SOFTMMA_D, is_index = operand == SOFTMMA_INDEX;
    bool is_b = operand == SOFTMMA_B || operand == SOFTMMA_SCALE_B;
    axis rows = {layout->row, 1, is_b ? depth_of(row, operand) : row->m};
    axis cols = {layout->col, 1, is_b || is_d ? row->n : depth_of(row, operand)};
    axis none = {NULL, 1, 1};
    dealer d = {.i = is_b ? none : rows,
                .j = is_b || is_d ? cols : none,
                .k = is_d   ? none
                     : is_b ? rows
                            : cols,
                .block = {layout->block, 1, row->blocks},
                .copy = {layout->copy, 1, 1},
                .slots = 1,
                .lanes = 1,
                .bits = smm_bits(format),
                .wave = wave,
                .sparse = row->modifiers & SOFTMMA_HAS_INDEX};
    d.outer = is_b ? &d.j : &d.i;
    (is_d       ? schemes[row->scheme].output
     : is_index ? schemes[row->scheme].index
                : schemes[row->scheme].input)(&d);

    int bits = is_index ? 2 : d.bits;
    layout->pitch = is_d && schemes[row->scheme].word_per_output ? 32 : bits;
    layout->shape = (softmma_layout){.format = is_index ? SOFTMMA_U8 : format,
                                     .rows = rows.extent,
                                     .cols = cols.extent,
                                     .blocks = row->blocks,
                                     .wave = wave,
                                     .registers = (d.slots * layout->pitch + 31) / 32,
                                     .slots = d.slots,
                                     .bits = bits,
                                     .copies = d.copy.extent};
}

static int coordinate_at(const uint16_t *terms, int extent, int place) {
    int coordinate = 0;
    for (int bit = 1; bit < extent; bit *= 2)
        if (place & terms[bit]) coordinate |= bit;
    return coordinate;
}

bool smm_element_at(const smm_layout *layout, int place, softmma_element *element, int *copy) {
    const softmma_layout *shape = &layout->shape;
    *element = (softmma_element){coordinate_at(layout->row, shape->rows, place),
                                 coordinate_at(layout->col, shape->cols, place),
                                 coordinate_at(layout->block, shape->blocks, place)};
    *copy = coordinate_at(layout->copy, shape->copies, place);
    return smm_place(layout, *element, *copy) == place;
}
