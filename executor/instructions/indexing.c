/* Registers whose numbers M0 supplies: how a kernel indexes an array that it keeps in registers. */
#include "bits.h"
#include "tables.h"

static void displace(const smx_wave *wave, smx_operand *operand, uint32_t distance) {
    if (operand->place != SMX_SCALAR && operand->place != SMX_VECTOR) return;
    /* Compilers index past an array's end only where the program does. */
    unsigned limit = operand->place == SMX_SCALAR      ? SMX_SCALAR_REGISTERS
                     : operand->index < SMX_FIRST_AGPR ? SMX_FIRST_AGPR
                                                       : SMX_VECTOR_REGISTERS;
    if ((uint64_t)operand->index + distance + operand->dwords > limit)
        smx_fault(wave, SMX_WHOLE_WAVE, SMX_BAD_ACCESS,
                  "%s indexes %u registers on, past the last one", wave->step->instruction.name,
                  distance);
    operand->index += distance;
}

/* ---- CDNA's mode, which displaces the operands of any vector instruction ---- */

static void set_index(smx_wave *wave, const smx_step *step) {
    wave->s[SMX_M0] = (wave->s[SMX_M0] & ~0xffu) | (smx_uniform(wave, step, 0) & 0xff);
}

static void choose_operands(smx_wave *wave, const smx_step *step) {
    wave->s[SMX_M0] = (wave->s[SMX_M0] & ~0xf000u) | (step->instruction.immediate & 0xf) << 12;
}

static void start_indexing(smx_wave *wave, const smx_step *step) {
    set_index(wave, step);
    choose_operands(wave, step);
    wave->mode |= SMX_GPR_INDEXING;
}

static void stop_indexing(smx_wave *wave, const smx_step *step) {
    (void)step;
    wave->mode &= ~SMX_GPR_INDEXING;
}

static void displace_by_mode(smx_instruction *instruction, const smx_wave *wave) {
    smx_operand *operands[] = {&instruction->src[0], &instruction->src[1], &instruction->src[2],
                               &instruction->dst};
    for (int i = 0; i < 4; i++)
        if (field(wave->s[SMX_M0], 12 + i, 1) && operands[i]->place == SMX_VECTOR)
            displace(wave, operands[i], wave->s[SMX_M0] & 0xff);
}

/* clang-format off */
static const smx_plain_operation modes[] = {
    {"s_set_gpr_idx_on",   start_indexing},
    {"s_set_gpr_idx_off",  stop_indexing},
    {"s_set_gpr_idx_idx",  set_index},
    {"s_set_gpr_idx_mode", choose_operands},
};
/* clang-format on */

static const char *bind_mode(smx_step *step, const smx_machine *machine) {
    const char *refusal = smx_bind_plain(step, machine);
    if (step->run != stop_indexing) step->instruction.dst = (smx_operand){SMX_SCALAR, 1, SMX_M0};
    return refusal;
}

const smx_table smx_indexing_modes = SMX_TABLE(modes, bind_mode);

/* ---- Relative moves, which are plain ones with displaced operands ---- */

typedef struct relative_move {
    const char *names, *plain_name;
    struct {
        uint8_t first, count;
    } source, destination; /* the bits of M0 that displace each */
} relative_move;

/* clang-format off */
static const relative_move moves[] = {
    {"s_movrels_b*",     "s_mov_b32",  {0, 32}, {0,  0}},
    {"s_movreld_b*",     "s_mov_b32",  {0, 0},  {0,  32}},
    {"s_movrelsd_2_b32", "s_mov_b32",  {0, 10}, {16, 10}},
    {"v_movrels_b32",    "v_mov_b32",  {0, 32}, {0,  0}},
    {"v_movreld_b32",    "v_mov_b32",  {0, 0},  {0,  32}},
    {"v_movrelsd_b32",   "v_mov_b32",  {0, 32}, {0,  32}},
    {"v_movrelsd_2_b32", "v_mov_b32",  {0, 10}, {16, 10}},
    {"v_swaprel_b32",    "v_swap_b32", {0, 10}, {16, 10}},
};
/* clang-format on */

static void displace_move(smx_step *step, const smx_wave *wave) {
    const relative_move *move = step->detail;
    uint32_t m0 = wave->s[SMX_M0];
    displace(wave, &step->instruction.src[0], field(m0, move->source.first, move->source.count));
    displace(wave, &step->instruction.dst,
             field(m0, move->destination.first, move->destination.count));
    step->run = step->inner;
}

static const char *bind_move(smx_step *step, const smx_machine *machine) {
    const relative_move *move = step->operation;
    const char *refusal = smx_bind_as(step, move->plain_name, machine);
    step->inner = step->run;
    step->run = smx_run_displaced;
    step->usage.traits |= SMX_RELATIVE;
    step->detail = move;
    return refusal;
}

const smx_table smx_relative_moves = SMX_TABLE(moves, bind_move);

/* ---- Both ---- */

bool smx_displace(smx_step *moved, const smx_wave *wave, const smx_step *step) {
    smx_encoding encoding = step->instruction.encoding;
    if (encoding >= SMX_VOP1 && wave->mode & SMX_VSKIP) return false;
    *moved = *step;
    if (encoding >= SMX_VOP1 && encoding <= SMX_VOPD && wave->mode & SMX_GPR_INDEXING)
        displace_by_mode(&moved->instruction, wave);
    if (step->usage.traits & SMX_RELATIVE) displace_move(moved, wave);
    return true;
}

void smx_run_displaced(smx_wave *wave, const smx_step *step) {
    smx_step moved;
    if (smx_displace(&moved, wave, step)) moved.run(wave, &moved);
}
