/* How the flat, global, scratch and DS encodings form their addresses. */
#include "access.h"

/* The sum wraps at 32 bits, before `base` is added. */
static void add_up(smx_access *access, const smx_wave *wave, smx_operand vector,
                   unsigned addressing, uint32_t offset, uint64_t base) {
    uint32_t stride = addressing & BY_LANE ? 4 : 0;
    if (vector.place == SMX_VECTOR && !stride) {
        const uint32_t *row = smx_row(wave, vector.index);
        EVERY_LANE (lane, wave->lanes)
            access->at[lane] = base + (uint32_t)(row[lane] + offset);
    } else {
        EVERY_LANE (lane, wave->lanes)
            access->at[lane] = base + (uint32_t)(stride * lane + offset);
    }
}

static void form_global(smx_access *access, const smx_wave *wave,
                        const smx_instruction *instruction, unsigned addressing) {
    smx_operand vector = instruction->src[SMX_ADDRESS];
    uint64_t base =
        smx_scalar_or_zero(wave, instruction->src[SMX_BASE]) + instruction->memory.offset;
    if (vector.dwords < 2) {
        add_up(access, wave, vector, addressing, 0, base);
        return;
    }
    const uint32_t *low = smx_row(wave, vector.index), *high = low + wave->lanes;
    EVERY_LANE (lane, wave->lanes)
        access->at[lane] = base + (low[lane] | (uint64_t)high[lane] << 32);
}

static int locate_in_lds(smx_access *pieces, smx_wave *wave, const smx_instruction *instruction,
                         unsigned addressing) {
    int count = addressing & TWO_PLACES ? 2 : 1;
    uint32_t offset = instruction->memory.offset;
    unsigned unit = pieces->bytes * (addressing & STRIDE_64 ? 64 : 1);
    if (addressing & BY_LANE) offset += wave->s[SMX_M0] & 0xffff;
    wave->has_read_lds |= !pieces->writes;
    for (int i = 0; i < count; i++) {
        smx_begin_access(&pieces[i], smx_exec(wave), pieces->bytes, pieces->writes,
                         pieces->is_atomic);
        add_up(&pieces[i], wave, instruction->src[SMX_ADDRESS], addressing,
               count == 2 ? field(offset, 8 * i, 8) * unit : offset, 0);
        smx_reach_lds(wave, &pieces[i]);
    }
    return count;
}

int smx_locate(smx_access *pieces, smx_wave *wave, const smx_step *step, unsigned bytes,
               bool writes, unsigned addressing) {
    const smx_instruction *instruction = &step->instruction;
    smx_begin_access(pieces, smx_exec(wave), bytes, writes, addressing & ATOMIC);
    if (instruction->memory.coherent && !writes) smx_poll(wave);

    switch (instruction->encoding) {
    case SMX_DS: return locate_in_lds(pieces, wave, instruction, addressing);
    case SMX_GLOBAL:
        form_global(pieces, wave, instruction, addressing);
        smx_reach_global(wave, pieces);
        return 1;
    case SMX_FLAT:
        form_global(pieces, wave, instruction, addressing);
        smx_reach_flat(wave, pieces);
        return 1;
    case SMX_SCRATCH:
        add_up(pieces, wave, instruction->src[SMX_ADDRESS], addressing,
               smx_scalar_or_zero(wave, instruction->src[SMX_BASE]) + instruction->memory.offset,
               0);
        smx_reach_scratch(wave, pieces);
        return 1;
    default: return smx_locate_in_buffer(pieces, wave, step);
    }
}

const char *smx_bind_memory(smx_step *step, unsigned traits) {
    const smx_memory_modifiers *memory = &step->instruction.memory;
    step->usage.kind = SMX_MEMORY;
    step->usage.traits = traits;
    return memory->gds ? "the global data share" : memory->tfe ? "its tfe" : NULL;
}
