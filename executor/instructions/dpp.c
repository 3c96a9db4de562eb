#include "dpp.h"

#include "bits.h"

enum { ROW = 16, NO_LANE = SMX_MOST_LANES, UNKNOWN = -1 };

enum control {
    QUAD_PERM_END = 0x100,
    ROW_SHL = 0x100,
    ROW_SHR = 0x110,
    ROW_ROR = 0x120,
    WAVE_SHL = 0x130,
    WAVE_ROL = 0x134,
    WAVE_SHR = 0x138,
    WAVE_ROR = 0x13c,
    ROW_MIRROR = 0x140,
    ROW_HALF_MIRROR = 0x141,
    ROW_BCAST15 = 0x142,
    ROW_BCAST31 = 0x143,
    ROW_SHARE = 0x150, /* CDNA's row_newbcast */
    ROW_XMASK = 0x160,
    CONTROLS = 0x170
};

static int source_lane(unsigned control, int lane) {
    int row = lane & -ROW, column = lane % ROW, amount = control % ROW;
    if (control < QUAD_PERM_END) return (lane & -4) | field(control, 2 * (lane % 4), 2);
    switch (control & -ROW) {
    case ROW_SHL: return column + amount < ROW ? lane + amount : NO_LANE;
    case ROW_SHR: return column >= amount ? lane - amount : NO_LANE;
    case ROW_ROR: return row + (column + ROW - amount) % ROW;
    case ROW_SHARE: return row + amount;
    case ROW_XMASK: return lane ^ amount;
    default: break;
    }
    switch (control) {
    case WAVE_SHL: return lane < 63 ? lane + 1 : NO_LANE;
    case WAVE_ROL: return (lane + 1) % 64;
    case WAVE_SHR: return lane > 0 ? lane - 1 : NO_LANE;
    case WAVE_ROR: return (lane + 63) % 64;
    case ROW_MIRROR: return lane ^ 15;
    case ROW_HALF_MIRROR: return lane ^ 7;
    case ROW_BCAST15: return row ? row - 1 : NO_LANE;
    case ROW_BCAST31: return lane >= 32 ? 31 : NO_LANE;
    default: return UNKNOWN;
    }
}

static bool exists(unsigned control, smx_family family) {
    if (control >= CONTROLS || source_lane(control, 0) == UNKNOWN) return false;
    bool crosses_rows =
        (control & -ROW) == WAVE_SHL || control == ROW_BCAST15 || control == ROW_BCAST31;
    return smx_is_rdna(family) ? !crosses_rows : control < ROW_XMASK;
}

const char *smx_bind_dpp(smx_step *step, const smx_machine *machine) {
    static uint8_t maps[CONTROLS][SMX_MOST_LANES];
    static bool is_mapped[CONTROLS];
    unsigned control = step->instruction.alu.dpp.control;
    if (step->instruction.alu.extension != SMX_DPP16) return NULL;
    if (!exists(control, machine->family)) return "its DPP control";

    for (int lane = 0; !is_mapped[control] && lane < SMX_MOST_LANES; lane++)
        maps[control][lane] = source_lane(control, lane);
    is_mapped[control] = true;
    step->lane_map = maps[control];
    return NULL;
}

/* The lanes that row_mask and bank_mask leave on. A bank is four lanes of each row. */
static uint64_t enabled_lanes(const smx_dpp *dpp) {
    uint64_t banks = 0, lanes = 0;
    for (int i = 0; i < 4; i++)
        banks |= field(dpp->bank_mask, i, 1) * 0xf << 4 * i;
    for (int i = 0; i < 4; i++)
        lanes |= field(dpp->row_mask, i, 1) * banks << ROW * i;
    return lanes;
}

/* A lane that is missing or inactive gives zero. Unless bound_ctrl is set, its reader then keeps
 * its old result. */
uint64_t smx_permute_source(uint32_t *to, const uint32_t *from, const smx_wave *wave,
                            const smx_step *step) {
    const smx_dpp *dpp = &step->instruction.alu.dpp;
    const uint8_t *map = step->lane_map;
    bool is_dpp8 = step->instruction.alu.extension == SMX_DPP8;
    uint64_t exec = smx_exec(wave), readable = dpp->fetch_inactive ? wave->all_lanes : exec,
             served = 0;
    int lanes = wave->lanes;

    uint8_t eights[SMX_MOST_LANES];
    if (is_dpp8) {
        for (int lane = 0; lane < lanes; lane++)
            eights[lane] = (lane & -8) | field(dpp->control, 3 * (lane % 8), 3);
        map = eights;
    }
    for (int i = 0; i < step->instruction.src[0].dwords; i++) {
        uint32_t offered[NO_LANE + 1];
        memcpy(offered, from + i * lanes, lanes * sizeof *from);
        offered[NO_LANE] = 0;
        EACH_LANE (lane, wave->all_lanes & ~readable)
            offered[lane] = 0;
        for (int lane = 0; lane < lanes; lane++)
            to[i * lanes + lane] = offered[map[lane]];
    }
    if (is_dpp8) return exec;
    if (dpp->bound_ctrl) return exec & enabled_lanes(dpp);
    for (int lane = 0; lane < lanes; lane++)
        served |= (map[lane] != NO_LANE ? readable >> map[lane] & 1 : 0) << lane;
    return exec & enabled_lanes(dpp) & served;
}
