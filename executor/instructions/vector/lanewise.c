/* Binds and runs lanewise instructions. */
#include "lanewise.h"

#include <fenv.h>

static smx_rows rows_for(const smx_wave *wave, const smx_step *step) {
    uint32_t always = wave->family == SMX_GFX12 ? SMX_IEEE | SMX_DX10_CLAMP : 0;
    return (smx_rows){.lanes = wave->lanes,
                      .mode = wave->mode | always,
                      .family = wave->family,
                      .parameter = step->parameter,
                      .modifiers = &step->instruction.alu};
}

/* A result that is no float rounds as f32 does. */
static void run_loop(const smx_pass *pass, const smx_rows *rows) {
    static const int host_modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    const smx_lanewise *op = pass->operation;
    unsigned rounding = smx_rounding_of(rows->mode, op->result != F16 && op->result != F64);
    bool is_directed = rounding != SMX_NEAREST && !(op->flags & NEAREST);
    smx_loop *loop = op->saturating && rows->modifiers->clamp ? op->saturating : op->loop;

    if (is_directed) fesetround(host_modes[rounding]);
    loop(rows);
    if (is_directed) fesetround(FE_TONEAREST);
}

/* Returns the carries. */
static uint64_t run_pass(smx_pass *pass, uint32_t *result) {
    _Alignas(64) uint32_t space[4][2 * SMX_MOST_LANES], carry[SMX_MOST_LANES];
    smx_rows rows = rows_for(pass->wave, pass->step);
    rows.out = result;
    rows.carry = carry;
    for (int i = 0; i < 3 && pass->step->types[i]; i++)
        rows.in[i] = smx_read_source(pass, i, space[i]);
    if (pass->operation->flags & READS_VCC) {
        row_of_mask(space[3], smx_vcc(pass->wave), rows.lanes);
        rows.in[3] = space[3];
    }
    run_loop(pass, &rows);
    smx_finish_result(pass, result);
    bool carries =
        pass->step->instruction.carry.place == SMX_SCALAR && pass->operation->result != MASK;
    return carries ? mask_of_row(carry, rows.lanes) : 0;
}

static void run_general(smx_wave *wave, const smx_step *step) {
    _Alignas(64) uint32_t result[SMX_WIDEST_RESULT * SMX_MOST_LANES];
    smx_pass pass = {wave, step, step->operation, .written = smx_exec(wave)};
    uint64_t carries = run_pass(&pass, result);
    smx_write_result(&pass, result);
    if (pass.operation->result != MASK)
        smx_set_scalar(wave, step->instruction.carry, carries & pass.written);
}

static void run_packed(smx_wave *wave, const smx_step *step) {
    _Alignas(64) uint32_t result[2 * SMX_MOST_LANES];
    uint32_t *high = result + wave->lanes;
    smx_pass pass = {wave, step, step->operation, .written = smx_exec(wave)};
    run_pass(&pass, result);
    pass.is_high = true;
    run_pass(&pass, high);
    if (is_16_bits(pass.operation->result))
        EVERY_LANE (lane, wave->lanes)
            result[lane] = (result[lane] & 0xffff) | high[lane] << 16;
    smx_write_result(&pass, result);
}

/* Most instructions have whole registers and no modifier. In the usual mode, run_general() would do
 * nothing to their operands, so the loop can work on the registers where they lie. */
static void run_plain(smx_wave *wave, const smx_step *step) {
    if ((wave->mode & (SMX_ROUNDING | SMX_DENORMALS)) != SMX_DENORMALS) {
        run_general(wave, step);
        return;
    }
    _Alignas(64) uint32_t space[3][2 * SMX_MOST_LANES], result[2 * SMX_MOST_LANES];
    _Alignas(64) uint32_t carry[SMX_MOST_LANES];
    const smx_instruction *instruction = &step->instruction;
    smx_rows rows = rows_for(wave, step);
    for (int i = 0; i < 3 && step->types[i]; i++)
        rows.in[i] = smx_fetch_source(wave, step, i, space[i]);

    uint64_t exec = smx_exec(wave);
    uint32_t *dst = smx_row(wave, instruction->dst.index);
    bool carries = instruction->carry.place == SMX_SCALAR;
    rows.out = exec == wave->all_lanes && !carries ? dst : result;
    rows.carry = carry;
    ((const smx_lanewise *)step->operation)->loop(&rows);
    for (int i = 0; rows.out == result && i < instruction->dst.dwords; i++)
        merge_row(dst + i * rows.lanes, result + i * rows.lanes, UINT32_MAX, exec, rows.lanes);
    if (carries) smx_set_scalar(wave, instruction->carry, mask_of_row(carry, rows.lanes) & exec);
}

/* ---- Binding ---- */

static int dwords_of(smx_type type, unsigned flags, const smx_machine *machine) {
    if (type == MASK) return machine->lanes / 32;
    return is_64_bits(type) || (type == F32 && flags & PACKED) ? 2 : 1;
}

static bool fits(smx_operand operand, smx_type type, unsigned flags, const smx_machine *machine) {
    if (operand.place == SMX_ABSENT) return type == NONE;
    if (type == RAW) return operand.place == SMX_VECTOR || operand.dwords <= 2;
    return type != NONE && operand.dwords == dwords_of(type, flags, machine);
}

/* Gives the forms that leave something unsaid the fields of those that say it. */
static void regularize(smx_instruction *instruction, const smx_lanewise *op, smx_family family) {
    smx_alu_modifiers *alu = &instruction->alu;
    if (op->flags & ACCUMULATES) {
        instruction->src[2] = instruction->dst;
        if (is_16_bits(op->result)) alu->op_sel = (alu->op_sel & ~4) | (alu->op_sel & 8) >> 1;
    }
    if (op->flags & TO_HIGH) alu->op_sel |= 8;
    if (!(op->flags & PACKED)) return;

    /* An inline constant stands in both halves of a pair of f32, and in RDNA's v_pk_fmac_f16. */
    bool is_fmac = instruction->encoding != SMX_VOP3P;
    bool repeats = op->result == F32 || (is_fmac && smx_is_rdna(family));
    if (is_fmac) alu->op_sel_hi = 7;
    for (int i = 0; repeats && i < 3; i++)
        if (instruction->src[i].place == SMX_INLINE)
            alu->op_sel &= ~(1 << i), alu->op_sel_hi &= ~(1 << i);
}

static const char *check_modifiers(const smx_step *step) {
    const smx_lanewise *op = step->operation;
    const smx_alu_modifiers *alu = &step->instruction.alu;
    if (op->flags & OWN_MODIFIERS) return NULL;

    for (int i = 0; i < 3 && step->types[i]; i++) {
        smx_type type = step->types[i];
        if ((alu->neg | alu->abs) >> i & 1 && !is_float(type) && type != BF16 &&
            !(op->flags & SIGNS))
            return "neg or abs of its integer";
        if (alu->op_sel >> i & 1 && !is_16_bits(type) && !(op->flags & (PACKED | MIXED)))
            return "op_sel of its whole register";
    }
    if (alu->op_sel & 8 && !is_16_bits(op->result)) return "op_sel of its whole result";

    /* Where a float becomes an integer or a mask, these two only choose exceptions. */
    bool is_heeded = is_float(op->result) ||
                     (is_float(op->sources[0]) && op->result != F16X2 && op->result != BF16X2);
    if (alu->omod && !is_heeded) return "its omod";
    bool can_clamp = is_heeded || op->result == F16X2 || op->saturating;
    return alu->clamp && !can_clamp ? "its clamp" : NULL;
}

static bool is_plain(const smx_step *step) {
    const smx_lanewise *op = step->operation;
    const smx_instruction *instruction = &step->instruction;
    const smx_alu_modifiers *alu = &instruction->alu;
    for (int i = 0; i < 3; i++)
        if (is_16_bits(step->types[i])) return false;
    return instruction->dst.place == SMX_VECTOR &&
           (instruction->carry.place == SMX_ABSENT || op->result == U32) &&
           !is_16_bits(op->result) && op->result != RAW && !(op->flags & (READS_VCC | FLUSHES)) &&
           !(alu->neg | alu->abs | alu->omod | alu->clamp) && alu->extension == SMX_PLAIN;
}

static unsigned traits_of(const smx_step *step) {
    const smx_lanewise *op = step->operation;
    const smx_instruction *instruction = &step->instruction;
    const smx_alu_modifiers *alu = &instruction->alu;
    bool is_part = (is_16_bits(op->result) && !(op->flags & PACKED)) ||
                   (alu->extension == SMX_SDWA && alu->sdwa.dst_sel != SMX_DWORD);
    bool computes = is_float(step->types[0]) || is_float(op->result) ||
                    strstr(instruction->name, "_min") || strstr(instruction->name, "_max") ||
                    strstr(instruction->name, "_med") || strstr(instruction->name, "_dot");
    return (is_part ? SMX_MERGES : 0) | (computes ? SMX_COMPUTES : 0) |
           (op->result == MASK ? SMX_COMPARES : 0) | (op->flags & READS_VCC ? SMX_READS_VCC : 0) |
           (instruction->encoding == SMX_SOPC ? SMX_WRITES_SCC : 0);
}

const char *smx_bind_lanewise(smx_step *step, const smx_machine *machine) {
    const smx_lanewise *op = step->operation;
    smx_instruction *instruction = &step->instruction;
    regularize(instruction, op, machine->family);

    for (int i = 0; i < 3; i++) {
        bool is_mixed_in = op->flags & MIXED && instruction->alu.op_sel_hi >> i & 1;
        if (!fits(instruction->src[i], op->sources[i], op->flags, machine)) return "its sources";
        smx_bind_source(step, i, is_mixed_in ? F16 : op->sources[i]);
    }
    if (op->result != MASK && !fits(instruction->dst, op->result, op->flags, machine))
        return "its destination";

    step->run = op->flags & PACKED ? run_packed : is_plain(step) ? run_plain : run_general;
    if (is_16_bits(op->result) && !(op->flags & PACKED) && instruction->alu.extension != SMX_SDWA)
        step->usage.data_bits = instruction->alu.op_sel & 8 ? 0xffff0000 : 0xffff;
    const char *refusal = check_modifiers(step);
    return refusal ? refusal : smx_bind_lanes(step, machine, traits_of(step));
}
