/* Loads that transpose: a group of lanes reads a tile by rows, and receives it by columns. */
#include "access.h"

typedef struct transpose {
    const char *names;
    unsigned bytes;   /* that a lane reads */
    unsigned bits;    /* of an element */
    unsigned columns; /* of a tile, which is also the lanes in a group */
    bool by_fours; /* four lanes read the left halves of four rows, and the next four the right */
} transpose;

/* clang-format off */
static const transpose transposes[] = {
    {"ds_read_b64_tr_b16",  8,  16, 16},
    {"ds_read_b64_tr_b8",   8,  8,  16},
    {"ds_read_b64_tr_b4",   8,  4,  16},
    {"ds_read_b96_tr_b6",   12, 6,  16},
    {"global_load_tr_b128", 16, 16, 8},
    {"global_load_tr_b64",  8,  8,  16, true},
};
/* clang-format on */

static uint32_t element_at(const uint8_t *bytes, unsigned first_bit, unsigned bits) {
    const uint8_t *at = bytes + first_bit / 8;
    return field(at[0] | (first_bit % 8 + bits > 8 ? at[1] << 8 : 0), first_bit % 8, bits);
}

/* The lane of a group that reads a piece of its tile. Pieces are numbered along the rows. */
static unsigned reader_of(const transpose *t, unsigned piece) {
    unsigned row = piece / 2, half = piece % 2;
    return t->by_fours ? row / 4 * 8 + half * 4 + row % 4 : piece;
}

/* In RDNA's wave64 only the lower lanes read, and the upper ones take the later half of each
 * column. */
static void load_transposed(smx_wave *wave, const smx_step *step) {
    const transpose *t = step->operation;
    smx_operand dst = step->instruction.dst;
    int lanes = wave->lanes, readers = lanes * 4 * dst.dwords / t->bytes;
    unsigned read = 8 * t->bytes / t->bits, received = 32 * dst.dwords / t->bits;
    uint64_t exec = smx_scalar_pair(wave, SMX_EXEC);
    if (smx_exec(wave) == 0) return;
    if (smx_exec(wave) != wave->all_lanes)
        smx_fault(wave, SMX_WHOLE_WAVE, SMX_UNSUPPORTED, "%s needs every lane to be active",
                  step->instruction.name);

    smx_access access;
    smx_set_scalar(wave, smx_mask_register(lanes, SMX_EXEC), ones(readers));
    smx_locate(&access, wave, step, t->bytes, false, 0);
    smx_set_scalar(wave, smx_mask_register(lanes, SMX_EXEC), exec);
    smx_point_rest_at_zeros(&access, lanes);

    for (int lane = 0; lane < lanes; lane++) {
        unsigned group = lane % readers / t->columns, first_row = lane / readers * received;
        uint32_t words[5] = {0};
        for (unsigned i = 0; i < received; i++) {
            unsigned place = (first_row + i) * t->columns + lane % t->columns, bit = i * t->bits;
            unsigned reader = group * t->columns + reader_of(t, place / read);
            const uint8_t *source = smx_host_address(&access, reader);
            uint64_t placed = (uint64_t)element_at(source, place % read * t->bits, t->bits)
                              << bit % 32;
            words[bit / 32] |= (uint32_t)placed;
            words[bit / 32 + 1] |= placed >> 32;
        }
        for (int i = 0; i < dst.dwords; i++)
            smx_row(wave, dst.index + i)[lane] = words[i];
    }
}

static const char *bind(smx_step *step, const smx_machine *machine) {
    (void)machine;
    step->run = load_transposed;
    return smx_bind_memory(step, 0);
}

const smx_table smx_transposes = SMX_TABLE(transposes, bind);
