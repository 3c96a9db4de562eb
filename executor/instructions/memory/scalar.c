/* The scalar unit's loads and stores. */
#include "access.h"

uint64_t smx_scalar_address(const smx_wave *wave, const smx_step *step, uint64_t *allowed) {
    const smx_instruction *instruction = &step->instruction;
    smx_operand base = instruction->src[SMX_BASE];
    uint64_t start = smx_scalar_or_zero(wave, base);
    uint64_t offset =
        instruction->memory.offset + smx_scalar_or_zero(wave, instruction->src[SMX_SOFFSET]);
    *allowed = UINT64_MAX;
    if (base.dwords < 4) return start + offset;

    uint64_t size = wave->s[base.index + 2] * MAX(field(start, 48, 14), 1);
    *allowed = size - MIN(offset, size);
    return field(start, 0, 48) + offset;
}

typedef struct operation {
    const char *names;
    unsigned bytes; /* 0 for all of its data's registers */
    bool is_signed, is_store;
} operation;

/* Compilers widen a scalar load where alignment keeps it on its page, so only its first byte must
 * be in an allocation. The rest reads as zero. */
static void load(smx_wave *wave, const smx_step *step) {
    const operation *op = step->operation;
    smx_operand dst = step->instruction.dst;
    unsigned unit = op->bytes ? op->bytes : 4, bytes = op->bytes ? op->bytes : 4 * dst.dwords;
    uint64_t allowed, address = smx_scalar_address(wave, step, &allowed) & -(uint64_t)unit;
    uint32_t *to = wave->s + dst.index;
    if (step->instruction.memory.coherent) smx_poll(wave);
    if (dst.place != SMX_SCALAR) return;

    size_t present = MIN(bytes, allowed / unit * unit);
    if (present) {
        smx_access access;
        smx_begin_access(&access, 1, present, false, false);
        access.at[0] = address;
        present = smx_reach_scalar(wave, &access);
        memcpy(to, smx_host_address(&access, 0), present);
    }
    if (present < 4u * dst.dwords) memset((char *)to + present, 0, 4 * dst.dwords - present);
    if (op->is_signed) *to = sign_extend(*to, 8 * bytes);
}

static void store(smx_wave *wave, const smx_step *step) {
    smx_operand data = step->instruction.src[SMX_DATA];
    uint64_t allowed, address = smx_scalar_address(wave, step, &allowed) & -UINT64_C(4);
    unsigned bytes = 4 * MIN(data.dwords, allowed / 4);
    if (!bytes) return;
    smx_access access = {{address}, 1, bytes, .writes = true};
    smx_reach_scalar(wave, &access);
    memcpy(smx_host_address(&access, 0), wave->s + data.index, bytes);
}

/* clang-format off */
static const operation operations[] = {
    {"s_load_dword* s_buffer_load_dword* s_load_b* s_buffer_load_b*"},
    {"s_load_u8 s_buffer_load_u8",           1},
    {"s_load_i8 s_buffer_load_i8",           1, true},
    {"s_load_u16 s_buffer_load_u16",         2},
    {"s_load_i16 s_buffer_load_i16",         2, true},
    {"s_store_dword* s_buffer_store_dword*", .is_store = true},
};
/* clang-format on */

static const char *bind(smx_step *step, const smx_machine *machine) {
    (void)machine;
    bool is_store = ((const operation *)step->operation)->is_store;
    step->run = is_store ? store : load;
    return smx_bind_memory(step, is_store ? SMX_STORES : 0);
}

const smx_table smx_scalar_memory = SMX_TABLE(operations, bind);
