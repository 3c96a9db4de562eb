/* Instructions that move values between lanes, or between a lane and a scalar register. Those of
 * them that LDS carries out touch none of its memory. */
#include "rows.h"
#include "tables.h"

static uint32_t *row_of(const smx_wave *wave, smx_operand operand) {
    return smx_row(wave, operand.index);
}

static uint32_t value_in(const smx_wave *wave, const smx_step *step, int lane) {
    smx_operand source = step->instruction.src[0];
    return source.place == SMX_VECTOR ? row_of(wave, source)[lane] : smx_uniform(wave, step, 0);
}

/* The op_sel of a permlane holds what DPP calls by these names. */
enum { FETCH_INACTIVE = 1, BOUND_CTRL = 2 };

static uint64_t readable_lanes(const smx_wave *wave, const smx_step *step) {
    return step->instruction.alu.op_sel & FETCH_INACTIVE ? wave->all_lanes : smx_exec(wave);
}

/* ---- One lane ---- */

static int chosen_lane(const smx_wave *wave, const smx_step *step) {
    return smx_uniform(wave, step, 1) & (wave->lanes - 1);
}

static void read_lane(smx_wave *wave, const smx_step *step) {
    smx_set_scalar(wave, step->instruction.dst, value_in(wave, step, chosen_lane(wave, step)));
}

static void read_first_lane(smx_wave *wave, const smx_step *step) {
    smx_set_scalar(wave, step->instruction.dst,
                   value_in(wave, step, MAX(lowest_one(smx_exec(wave)), 0)));
}

static void write_lane(smx_wave *wave, const smx_step *step) {
    row_of(wave, step->instruction.dst)[chosen_lane(wave, step)] = smx_uniform(wave, step, 0);
}

/* ---- Swaps ---- */

static void swap_words(uint32_t *a, uint32_t *b) {
    uint32_t kept = *a;
    *a = *b;
    *b = kept;
}

static void swap(smx_wave *wave, const smx_step *step) {
    uint32_t *a = row_of(wave, step->instruction.dst), *b = row_of(wave, step->instruction.src[0]);
    EACH_LANE (lane, smx_exec(wave))
        swap_words(&a[lane], &b[lane]);
}

static void swap_halves(smx_wave *wave, const smx_step *step) {
    uint32_t *a = row_of(wave, step->instruction.dst), *b = row_of(wave, step->instruction.src[0]);
    unsigned op_sel = step->instruction.alu.op_sel, in_a = op_sel & 8 ? 16 : 0,
             in_b = op_sel & 1 ? 16 : 0;
    EACH_LANE (lane, smx_exec(wave)) {
        uint32_t difference = (a[lane] >> in_a ^ b[lane] >> in_b) & 0xffff;
        a[lane] ^= difference << in_a;
        b[lane] ^= difference << in_b;
    }
}

/* The destination's odd groups of lanes change places with the source's even ones. */
static void swap_groups(smx_wave *wave, const smx_step *step, int group) {
    uint32_t *a = row_of(wave, step->instruction.dst), *b = row_of(wave, step->instruction.src[0]);
    uint32_t offered[SMX_MOST_LANES] = {0};
    uint64_t readable = readable_lanes(wave, step);
    EACH_LANE (lane, readable)
        offered[lane] = (lane & group ? a : b)[lane];
    EACH_LANE (lane, smx_exec(wave))
        if (step->instruction.alu.op_sel & BOUND_CTRL || readable >> (lane ^ group) & 1)
            (lane & group ? a : b)[lane] = offered[lane ^ group];
}

static void swap_16(smx_wave *wave, const smx_step *step) {
    swap_groups(wave, step, 16);
}

static void swap_32(smx_wave *wave, const smx_step *step) {
    swap_groups(wave, step, 32);
}

/* ---- Gathers: each lane names the one that it reads ---- */

/* A lane that is not `readable` gives zero. */
static void gather(smx_wave *wave, const smx_step *step, smx_operand source, const uint32_t *from,
                   uint64_t readable, uint64_t written) {
    uint32_t offered[SMX_MOST_LANES] = {0}, result[SMX_MOST_LANES];
    merge_row(offered, row_of(wave, source), UINT32_MAX, readable, wave->lanes);
    for (int lane = 0; lane < wave->lanes; lane++)
        result[lane] = offered[from[lane]];
    merge_row(row_of(wave, step->instruction.dst), result, UINT32_MAX, written, wave->lanes);
}

/* What each WMMA of gfx11 needs eight of: every lane reads its like in the other row. */
static void trade_rows(smx_wave *wave, const smx_instruction *instruction) {
    uint32_t *to = row_of(wave, instruction->dst), *from = row_of(wave, instruction->src[0]);
    for (int first = 0; first < wave->lanes; first += 32) {
        uint32_t low[16];
        memcpy(low, from + first, sizeof low);
        memcpy(to + first, from + first + 16, sizeof low);
        memcpy(to + first + 16, low, sizeof low);
    }
}

static void permute_rows(smx_wave *wave, const smx_step *step, int other_row) {
    const smx_instruction *instruction = &step->instruction;
    bool is_variable = instruction->src[1].place == SMX_VECTOR;
    uint64_t choices =
        is_variable ? 0 : smx_uniform(wave, step, 1) | smx_uniform(wave, step, 2) << 32;
    uint64_t written = smx_exec(wave), readable = readable_lanes(wave, step);
    if (other_row && choices == 0xfedcba9876543210 && written == wave->all_lanes) {
        trade_rows(wave, instruction);
        return;
    }
    uint32_t from[SMX_MOST_LANES];
    for (int lane = 0; lane < wave->lanes; lane++) {
        uint32_t choice =
            is_variable ? row_of(wave, instruction->src[1])[lane] : choices >> 4 * (lane % 16);
        from[lane] = ((lane & -16) ^ other_row) | (choice & 15);
        if (!(instruction->alu.op_sel & BOUND_CTRL || readable >> from[lane] & 1))
            written &= ~(UINT64_C(1) << lane);
    }
    gather(wave, step, instruction->src[0], from, readable, written);
}

static void within_rows(smx_wave *wave, const smx_step *step) {
    permute_rows(wave, step, 0);
}

static void across_rows(smx_wave *wave, const smx_step *step) {
    permute_rows(wave, step, 16);
}

static void across_halves(smx_wave *wave, const smx_step *step) {
    if (wave->lanes == 32) return;
    uint32_t from[SMX_MOST_LANES];
    for (int lane = 0; lane < wave->lanes; lane++)
        from[lane] = lane ^ 32;
    gather(wave, step, step->instruction.src[0], from, wave->all_lanes, smx_exec(wave));
}

static int swizzled(unsigned pattern, unsigned lane) {
    enum { QUAD = 0x8000, ROTATE = 0xc000, FOURIER = 0xe000 };
    unsigned mask = pattern & 31, second = pattern >> 5 & 31, own = lane & 31, half = lane & 32;
    if (pattern >= FOURIER)
        return half | reverse_bits(own) >> 27 >> __builtin_popcount(mask) | (own & mask);
    if (pattern >= ROTATE)
        return half | (own & mask) | ((pattern & 0x400 ? own - second : own + second) & ~mask & 31);
    if (pattern >= QUAD) return (lane & -4) | field(pattern, 2 * (lane % 4), 2);
    return half | (((own & mask) | second) ^ (pattern >> 10 & 31));
}

static void swizzle(smx_wave *wave, const smx_step *step) {
    uint32_t from[SMX_MOST_LANES];
    for (int lane = 0; lane < wave->lanes; lane++)
        from[lane] = swizzled(step->instruction.memory.offset, lane);
    gather(wave, step, step->instruction.src[SMX_ADDRESS], from, smx_exec(wave), smx_exec(wave));
}

/* On gfx11 each half of a wave64 keeps to itself. */
static void addressed_lanes(uint32_t *lanes, const smx_wave *wave, const smx_step *step) {
    const uint32_t *address = row_of(wave, step->instruction.src[SMX_ADDRESS]);
    uint32_t reach = wave->family == SMX_GFX11 ? 31 : wave->lanes - 1;
    uint32_t offset = step->instruction.memory.offset;
    EVERY_LANE (lane, wave->lanes)
        lanes[lane] = (lane & ~reach) | ((address[lane] + offset) / 4 & reach);
}

static void pull_from(smx_wave *wave, const smx_step *step, uint64_t readable) {
    uint32_t from[SMX_MOST_LANES];
    addressed_lanes(from, wave, step);
    gather(wave, step, step->instruction.src[SMX_DATA], from, readable, smx_exec(wave));
}

static void pull(smx_wave *wave, const smx_step *step) {
    pull_from(wave, step, smx_exec(wave));
}

static void pull_from_any(smx_wave *wave, const smx_step *step) {
    pull_from(wave, step, wave->all_lanes);
}

/* Of lanes that name the same one, the last wins. */
static void push(smx_wave *wave, const smx_step *step) {
    uint32_t to[SMX_MOST_LANES], result[SMX_MOST_LANES] = {0};
    addressed_lanes(to, wave, step);
    EACH_LANE (lane, smx_exec(wave))
        result[to[lane]] = row_of(wave, step->instruction.src[SMX_DATA])[lane];
    merge_row(row_of(wave, step->instruction.dst), result, UINT32_MAX, smx_exec(wave), wave->lanes);
}

/* clang-format off */
static const smx_plain_operation operations[] = {
    {"v_readlane_b32",                           read_lane},
    {"v_readfirstlane_b32",                      read_first_lane},
    {"v_writelane_b32",                          write_lane},
    {"v_swap_b32",                               swap},
    {"v_swap_b16",                               swap_halves},
    {"v_permlane16_swap_b32",                    swap_16},
    {"v_permlane32_swap_b32",                    swap_32},
    {"v_permlane16_b32 v_permlane16_var_b32",    within_rows},
    {"v_permlanex16_b32 v_permlanex16_var_b32",  across_rows},
    {"v_permlane64_b32",                         across_halves},
    {"ds_swizzle_b32",                           swizzle},
    {"ds_bpermute_b32",                          pull},
    {"ds_bpermute_fi_b32",                       pull_from_any},
    {"ds_permute_b32",                           push},
};
/* clang-format on */

static const char *bind(smx_step *step, const smx_machine *machine) {
    const smx_alu_modifiers *alu = &step->instruction.alu;
    if (alu->extension != SMX_PLAIN || alu->neg | alu->abs | alu->omod | alu->clamp)
        return "its modifiers";
    smx_handler *run = ((const smx_plain_operation *)step->operation)->run;
    bool swaps = run == swap || run == swap_halves || run == swap_16 || run == swap_32;
    step->usage.kind = SMX_ANY_LANE;
    step->usage.traits = SMX_MERGES | (swaps ? SMX_READS_DST | SMX_WRITES_SRC : 0);
    return smx_bind_plain(step, machine);
}

const smx_table smx_exchanges = SMX_TABLE(operations, bind);
