#include "usage.h"

#include "../instructions/vector/lanewise.h"

static const smx_span scc = {SMX_SCC_REGISTER, 1, -1, UINT32_MAX};

static smx_span span_of(smx_operand operand, int lanes) {
    if (operand.place == SMX_SPECIAL && operand.index == SMX_SCC) return scc;
    if (operand.place == SMX_SPECIAL && operand.index == SMX_VCCZ)
        operand = smx_mask_register(lanes, SMX_VCC);
    if (operand.place != SMX_SCALAR && operand.place != SMX_VECTOR) return (smx_span){0};
    unsigned first = operand.index + (operand.place == SMX_SCALAR ? SMX_FIRST_SCALAR : 0);
    return (smx_span){first, operand.dwords, -1, UINT32_MAX};
}

/* An instruction that uses half of a register, or one of a pair, cares nothing for the rest. */
static void narrow_source(smx_span *span, const smx_step *step, int i) {
    const smx_alu_modifiers *alu = &step->instruction.alu;
    bool low = alu->op_sel >> i & 1, high = alu->op_sel_hi >> i & 1;
    bool is_packed =
        strstr(step->instruction.name, "_pk_") && step->instruction.encoding != SMX_VOP3;
    if (alu->extension == SMX_SDWA && i < 2 && alu->sdwa.src_sel[i] != SMX_DWORD) {
        smx_part part = sdwa_part(alu->sdwa.src_sel[i]);
        span->bits = ones(part.count) << part.first;
    } else if (is_16_bits(step->types[i]) && (!is_packed || low == high)) {
        span->bits = 0xffffu << 16 * low;
    } else if (is_packed && span->count == 2 && step->types[i] == F32 && low == high) {
        span->first += low, span->count = 1;
    }
}

static smx_span *add(smx_span *end, smx_span span, smx_register_set *touched) {
    EACH_REGISTER (r, &span)
        smx_set_put(touched, r, true);
    *end = span;
    return end + (span.count != 0);
}

static void list_reads(smx_step *step, int lanes, smx_register_set *touched) {
    const smx_instruction *instruction = &step->instruction;
    smx_usage *usage = &step->usage;
    smx_span *end = usage->reads;
    for (int i = 0; i < SMX_SOURCES; i++) {
        smx_span span = span_of(instruction->src[i], lanes);
        span.source = (int8_t)i;
        if (usage->kind == SMX_OWN_LANE && i < 3) narrow_source(&span, step, i);
        if (usage->kind == SMX_MEMORY && i == SMX_DATA && usage->data_bits)
            span.bits = usage->data_bits;
        end = add(end, span, touched);
    }
    if (usage->traits & SMX_READS_SCC) end = add(end, scc, touched);
    if (usage->traits & SMX_READS_DST) end = add(end, span_of(instruction->dst, lanes), touched);
    if (usage->traits & SMX_READS_VCC)
        end = add(end, span_of(smx_mask_register(lanes, SMX_VCC), lanes), touched);
    if (instruction->memory.lds)
        end = add(end, span_of((smx_operand){SMX_SCALAR, 1, SMX_M0}, lanes), touched);
    *end = (smx_span){0};
}

static void list_writes(smx_step *step, int lanes, smx_register_set *touched) {
    const smx_instruction *instruction = &step->instruction;
    smx_usage *usage = &step->usage;
    smx_span dst = span_of(instruction->dst, lanes);
    if (usage->data_bits) dst.bits = usage->data_bits;
    smx_span *end = add(usage->writes, dst, touched);
    smx_operand second = usage->traits & SMX_WRITES_SRC    ? instruction->src[0]
                         : usage->traits & SMX_WRITES_EXEC ? instruction->src[1]
                                                           : instruction->carry;
    end = add(end, span_of(second, lanes), touched);
    if (usage->traits & SMX_WRITES_SCC) end = add(end, scc, touched);
    *end = (smx_span){0};
}

void smx_find_usage(smx_step *step, int lanes) {
    enum { EVENTS = SMX_SIGNALS | SMX_AWAITS | SMX_WAITS };
    smx_usage *usage = &step->usage;
    smx_encoding encoding = step->instruction.encoding;
    smx_register_set touched = {0};
    list_reads(step, lanes, &touched);
    list_writes(step, lanes, &touched);
    usage->word_count = 0;
    for (int i = 0; i < SMX_ALL_REGISTERS / 64; i++) {
        if (!touched.words[i]) continue;
        usage->words[usage->word_count] = i;
        usage->touched[usage->word_count++] = touched.words[i];
    }
    usage->is_eventful = usage->traits & EVENTS || encoding == SMX_SMEM || encoding >= SMX_DS;
}
