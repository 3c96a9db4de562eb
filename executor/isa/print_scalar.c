/* The scalar ALU's instructions as text. Most of it is what their immediates stand for. */
#include "printer.h"

/* ---- Hardware registers ---- */

enum { NAMED_HWREGS = 33 };

static const char *const cdna_hwregs[NAMED_HWREGS] = {
    [1] = "MODE",
    "STATUS",
    "TRAPSTS",
    "HW_ID",
    "GPR_ALLOC",
    "LDS_ALLOC",
    "IB_STS",
    [15] = "SH_MEM_BASES",
    "TBA_LO",
    "TBA_HI",
    "TMA_LO",
    "TMA_HI",
    /* Since gfx942. */
    [20] = "XCC_ID",
    "SQ_PERF_SNAPSHOT_DATA",
    "SQ_PERF_SNAPSHOT_DATA1",
    "SQ_PERF_SNAPSHOT_PC_LO",
    "SQ_PERF_SNAPSHOT_PC_HI",
};

static const char *const gfx11_hwregs[NAMED_HWREGS] = {
    [1] = "MODE",
    "STATUS",
    "TRAPSTS",
    [5] = "GPR_ALLOC",
    "LDS_ALLOC",
    "IB_STS",
    [15] = "SH_MEM_BASES",
    [18] = "PERF_SNAPSHOT_PC_LO",
    "PERF_SNAPSHOT_PC_HI",
    "FLAT_SCR_LO",
    "FLAT_SCR_HI",
    [23] = "HW_ID1",
    "HW_ID2",
    [27] = "PERF_SNAPSHOT_DATA",
    [29] = "SHADER_CYCLES",
};

static const char *const gfx12_hwregs[NAMED_HWREGS] = {
    [1] = "WAVE_MODE",
    "WAVE_STATUS",
    [4] = "WAVE_STATE_PRIV",
    "WAVE_GPR_ALLOC",
    "WAVE_LDS_ALLOC",
    "IB_STS",
    [10] = "PERF_SNAPSHOT_DATA",
    "PERF_SNAPSHOT_PC_LO",
    "PERF_SNAPSHOT_PC_HI",
    [15] = "PERF_SNAPSHOT_DATA1",
    "PERF_SNAPSHOT_DATA2",
    "WAVE_EXCP_FLAG_PRIV",
    "WAVE_EXCP_FLAG_USER",
    "WAVE_TRAP_CTRL",
    "WAVE_SCRATCH_BASE_LO",
    "WAVE_SCRATCH_BASE_HI",
    [23] = "WAVE_HW_ID1",
    "WAVE_HW_ID2",
    [26] = "WAVE_SCHED_MODE",
    [29] = "SHADER_CYCLES_LO",
    "SHADER_CYCLES_HI",
    "WAVE_DVGPR_ALLOC_LO",
    "WAVE_DVGPR_ALLOC_HI",
};

static const char *hwreg_name(smx_family family, unsigned id) {
    if (id >= (family < SMX_GFX942 ? 20 : NAMED_HWREGS)) return NULL;
    return (family == SMX_GFX12   ? gfx12_hwregs
            : family == SMX_GFX11 ? gfx11_hwregs
                                  : cdna_hwregs)[id];
}

static void put_hwreg(smx_printer *p, unsigned bits) {
    unsigned id = bits & 63, offset = bits >> 6 & 31, size = (bits >> 11) + 1;
    const char *name = hwreg_name(p->family, id);
    if (name)
        smx_put(p, "hwreg(HW_REG_%s", name);
    else
        smx_put(p, "hwreg(%u", id);
    if (offset || size != 32) smx_put(p, ", %u, %u", offset, size);
    smx_put(p, ")");
}

/* ---- Messages ---- */

static const char *rdna_message(smx_family family, unsigned id) {
    static const char *const returning[] = {"RTN_GET_DOORBELL",  "RTN_GET_DDID",     "RTN_GET_TMA",
                                            "RTN_GET_REALTIME",  "RTN_SAVE_WAVE",    "RTN_GET_TBA",
                                            "RTN_GET_TBA_TO_PC", "RTN_GET_SE_AID_ID"};
    bool gfx12 = family == SMX_GFX12;
    switch (id) {
    case 1: return "INTERRUPT";
    case 2: return "HS_TESSFACTOR";
    case 3: return "DEALLOC_VGPRS";
    case 5: return gfx12 ? NULL : "STALL_WAVE_GEN";
    case 6: return gfx12 ? NULL : "HALT_WAVES";
    case 9: return "GS_ALLOC_REQ";
    default: return id - 128 < SMX_COUNT(returning) - !gfx12 ? returning[id - 128] : NULL;
    }
}

static void put_rdna_message(smx_printer *p, unsigned bits) {
    const char *name = rdna_message(p->family, bits & 255);
    if (name)
        smx_put(p, "sendmsg(MSG_%s)", name);
    else
        smx_put(p, bits < 256 ? "sendmsg(%u, 0, 0)" : "%u", bits);
}

static void put_cdna_message(smx_printer *p, unsigned bits) {
    enum { GS = 2, GS_DONE = 3, SYSTEM = 15 };
    static const char *const names[16] = {
        [1] = "INTERRUPT", "GS",          "GS_DONE",         "SAVEWAVE",
        "STALL_WAVE_GEN",  "HALT_WAVES",  "ORDERED_PS_DONE", "EARLY_PRIM_DEALLOC",
        "GS_ALLOC_REQ",    "GET_DOORBELL"};
    static const char *const geometry[8] = {[1] = "CUT", "EMIT", "EMIT_CUT"};
    static const char *const system[8] = {[1] = "ECC_ERR_INTERRUPT", "REG_RD", [4] = "TTRACE_PC"};
    unsigned id = bits & 15, operation = bits >> 4 & 7, stream = bits >> 8 & 3;
    if ((id == GS || id == GS_DONE) && geometry[operation])
        smx_put(p, "sendmsg(MSG_%s, GS_OP_%s, %u)", names[id], geometry[operation], stream);
    else if (id == SYSTEM && system[operation] && !stream)
        smx_put(p, "sendmsg(MSG_SYSMSG, SYSMSG_OP_%s)", system[operation]);
    else if (names[id] && id != GS && !operation && !stream)
        smx_put(p, "sendmsg(MSG_%s%s)", names[id], id == GS_DONE ? ", GS_OP_NOP" : "");
    else if (bits == (id | operation << 4 | stream << 8))
        smx_put(p, "sendmsg(%u, %u, %u)", id, operation, stream);
    else
        smx_put(p, "%u", bits);
}

/* ---- Waits ---- */

typedef struct counter {
    const char *name;
    unsigned value, most;
} counter;

/* Those that are waited for, or all if none is. */
static void put_counters(smx_printer *p, const counter *counters, size_t count) {
    bool waits = false;
    for (size_t i = 0; i < count; i++)
        waits |= counters[i].value != counters[i].most;
    const char *space = "";
    for (size_t i = 0; i < count; i++) {
        if (waits && counters[i].value == counters[i].most) continue;
        smx_put(p, "%s%s(%u)", space, counters[i].name, counters[i].value);
        space = " ";
    }
}

static void put_waitcnt(smx_printer *p, unsigned bits) {
    const counter cdna[] = {{"vmcnt", (bits & 15) | bits >> 14 << 4, 63},
                            {"expcnt", bits >> 4 & 7, 7},
                            {"lgkmcnt", bits >> 8 & 15, 15}};
    const counter rdna[] = {
        {"vmcnt", bits >> 10, 63}, {"expcnt", bits & 7, 7}, {"lgkmcnt", bits >> 4 & 63, 63}};
    put_counters(p, smx_is_rdna(p->family) ? rdna : cdna, 3);
}

static void put_dependencies(smx_printer *p, unsigned bits) {
    const counter counters[] = {
        {"depctr_hold_cnt", bits >> 7 & 1, 1}, {"depctr_sa_sdst", bits & 1, 1},
        {"depctr_va_vdst", bits >> 12, 15},    {"depctr_va_sdst", bits >> 9 & 7, 7},
        {"depctr_va_ssrc", bits >> 8 & 1, 1},  {"depctr_va_vcc", bits >> 1 & 1, 1},
        {"depctr_vm_vsrc", bits >> 2 & 7, 7}};
    if (bits & 0x60)
        smx_put(p, "0x%x", bits);
    else
        put_counters(p, counters, SMX_COUNT(counters));
}

static void put_delay(smx_printer *p, unsigned bits) {
    static const char *const causes[16] = {[1] = "VALU_DEP_1", "VALU_DEP_2",        "VALU_DEP_3",
                                           "VALU_DEP_4",       "TRANS32_DEP_1",     "TRANS32_DEP_2",
                                           "TRANS32_DEP_3",    "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1",
                                           "SALU_CYCLE_2",     "SALU_CYCLE_3"};
    static const char *const skips[8] = {[1] = "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"};
    const struct {
        const char *field, *kind;
        const char *const *names;
        unsigned value;
    } parts[] = {{"instid0", "instid", causes, bits & 15},
                 {"instskip", "instskip", skips, bits >> 4 & 7},
                 {"instid1", "instid", causes, bits >> 7 & 15}};
    const char *bar = "";
    for (size_t i = 0; i < SMX_COUNT(parts); i++) {
        if (!parts[i].value) continue;
        const char *name = parts[i].names[parts[i].value];
        if (name)
            smx_put(p, "%s%s(%s)", bar, parts[i].field, name);
        else
            smx_put(p, "%s%s(/* invalid %s value */)", bar, parts[i].field, parts[i].kind);
        bar = " | ";
    }
    if (!*bar) smx_put(p, "0");
}

/* ---- The rest ---- */

static void put_index_mode(smx_printer *p, unsigned bits) {
    static const char *const operands[] = {"SRC0", "SRC1", "SRC2", "DST"};
    if (bits > 15) {
        smx_put(p, "0x%x", bits);
        return;
    }
    smx_put(p, "gpr_idx(");
    for (unsigned i = 0; i < 4; i++)
        if (bits >> i & 1) smx_put(p, "%s%s", operands[i], bits >> (i + 1) ? "," : "");
    smx_put(p, ")");
}

static void put_version(smx_printer *p, unsigned bits) {
    static const char *const versions[] = {
        [0] = "GFX7", [4] = "GFX10", [6] = "GFX11", [9] = "GFX12"};
    static const char *const flags[] = {"W64", "W32", "MDP"};
    unsigned version = bits & 255, set = bits >> 13;
    if (bits & 0x1f00) {
        smx_put(p, "0x%x", bits);
        return;
    }
    for (int i = 1; i < __builtin_popcount(set); i++)
        smx_put(p, "(");
    if (version < SMX_COUNT(versions) && versions[version])
        smx_put(p, "UC_VERSION_%s", versions[version]);
    else
        smx_put(p, "%u", version);
    for (unsigned i = 0; i < 3; i++)
        if (set >> i & 1) smx_put(p, "|UC_VERSION_%s_BIT%s", flags[i], set >> (i + 1) ? ")" : "");
}

static void put_immediate(smx_printer *p) {
    unsigned bits = p->instruction->immediate;
    if (!p->form->immediate || (p->form->immediate == SMX_OPTIONAL && !bits)) return;
    smx_put_separator(p);
    switch (p->form->immediate) {
    case SMX_HEX: smx_put(p, "0x%x", bits); break;
    case SMX_NUMBER: smx_put_number(p, bits); break;
    case SMX_HWREG: put_hwreg(p, bits); break;
    case SMX_MESSAGE:
        (smx_is_rdna(p->family) ? put_rdna_message : put_cdna_message)(p, bits);
        break;
    case SMX_INDEX_MODE: put_index_mode(p, bits); break;
    case SMX_DEPENDENCIES: put_dependencies(p, bits); break;
    case SMX_COUNTERS: put_waitcnt(p, bits); break;
    case SMX_DELAY: put_delay(p, bits); break;
    case SMX_VERSION: put_version(p, bits); break;
    default: smx_put(p, "%u", bits);
    }
}

void smx_print_scalar(smx_printer *p) {
    const smx_instruction *instruction = p->instruction;
    bool sets_hwreg = p->form->immediate == SMX_HWREG && !instruction->dst.place;
    smx_put(p, "%s", instruction->name);
    smx_put_operand(p, instruction->dst, p->form->dst);
    if (sets_hwreg) put_immediate(p);
    if (sets_hwreg && instruction->src[0].place == SMX_LITERAL) {
        smx_put_separator(p);
        smx_put_number(p, instruction->literal);
        return;
    }
    for (int i = 0; i < 3; i++)
        smx_put_operand(p, instruction->src[i], p->form->src[i]);
    if (!sets_hwreg) put_immediate(p);
}
