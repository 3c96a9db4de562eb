/* From an instruction's operand to the rows that its loop takes. Each stage gives new rows in
 * `space`, or else the ones that it was given. */
#include "../halves.h"
#include "lanewise.h"

static const uint32_t *extract(uint32_t *space, const uint32_t *row, smx_part part, bool is_signed,
                               int lanes) {
    unsigned up = 32 - part.first - part.count, down = 32 - part.count;
    uint32_t kept = is_signed ? UINT32_MAX : UINT32_MAX >> down;
    EVERY_LANE (lane, lanes)
        space[lane] = (uint32_t)((int32_t)(row[lane] << up) >> down) & kept;
    return space;
}

static const uint32_t *select_part(const smx_pass *pass, int i, const uint32_t *rows,
                                   uint32_t *space) {
    const smx_alu_modifiers *alu = &pass->step->instruction.alu;
    smx_type type = pass->step->types[i];
    unsigned flags = pass->operation->flags;
    int lanes = pass->wave->lanes;
    bool is_high = (pass->is_high ? alu->op_sel_hi : alu->op_sel) >> i & 1;

    if (alu->extension == SMX_SDWA && i < 2 && alu->sdwa.src_sel[i] != SMX_DWORD)
        rows =
            extract(space, rows, sdwa_part(alu->sdwa.src_sel[i]), alu->sdwa.sext >> i & 1, lanes);
    if (is_16_bits(type))
        return extract(space, rows, (smx_part){16 * is_high, 16}, type == I16, lanes);
    return flags & PACKED && is_high ? rows + lanes : rows;
}

static const uint32_t *set_sign(const smx_pass *pass, int i, const uint32_t *rows,
                                uint32_t *space) {
    const smx_alu_modifiers *alu = &pass->step->instruction.alu;
    smx_type type = pass->step->types[i];
    unsigned flags = pass->operation->flags;
    bool negate = (pass->is_high ? alu->abs : alu->neg) >> i & 1;
    bool absolute = !(flags & PACKED) && alu->abs >> i & 1;
    if (!(negate || absolute) || flags & OWN_MODIFIERS) return rows;

    int lanes = pass->wave->lanes, top = is_64_bits(type) ? lanes : 0;
    uint32_t sign = is_16_bits(type) ? 0x8000 : 0x80000000;
    uint32_t cleared = absolute ? sign : 0, flipped = negate ? sign : 0;
    if (top) memmove(space, rows, lanes * sizeof *rows);
    EVERY_LANE (lane, lanes)
        space[top + lane] = (rows[top + lane] & ~cleared) ^ flipped;
    return space;
}

static const uint32_t *widen(const smx_pass *pass, int i, const uint32_t *rows, uint32_t *space) {
    smx_type type = pass->step->types[i];
    int lanes = pass->wave->lanes;
    bool is_kept = i == 0 && pass->operation->flags & KEEPS_FIRST;
    if (!is_kept && !(denormals_kept(pass, type) & SMX_DENORMAL_INPUTS)) {
        flush_rows(space, rows, type, lanes);
        rows = space;
    }
    if (type != F16 && type != BF16) return rows;
    if (type == BF16) {
        EVERY_LANE (lane, lanes)
            space[lane] = bits_of_f32(f32_of_bf16(rows[lane]));
        return space;
    }
    EVERY_LANE (lane, lanes)
        space[lane] = bits_of_f32(f32_of_f16(rows[lane]));
    return space;
}

const uint32_t *smx_read_source(smx_pass *pass, int i, uint32_t *space) {
    const uint32_t *rows = smx_fetch_source(pass->wave, pass->step, i, space);
    if (i == 0 && pass->step->instruction.alu.extension >= SMX_DPP16) {
        pass->written = smx_permute_source(space, rows, pass->wave, pass->step);
        rows = space;
    }
    rows = select_part(pass, i, rows, space);
    rows = set_sign(pass, i, rows, space);
    return widen(pass, i, rows, space);
}
