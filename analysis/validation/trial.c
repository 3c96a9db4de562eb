/* What the kinds of trial have in common. */
#include "trial.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

const char *why_unsupported(const backends *pair, const softmma_instruction *instruction) {
    softmma_op_desc desc = {sizeof desc, instruction};
    for (int side = 0; side < SIDES; side++) {
        softmma_op *op;
        softmma_status status = softmma_op_create(&op, pair->contexts[side], &desc);
        if (status == SOFTMMA_UNSUPPORTED) return softmma_last_error();
        if (status == SOFTMMA_OK) softmma_op_destroy(op);
    }
    return NULL;
}

bool nans_are_alike(const backends *pair, const softmma_instruction *instruction) {
    bool on_gpu = softmma_context_device(pair->contexts[TESTED]) ||
                  softmma_context_device(pair->contexts[TRUSTED]);
    bool has_nans = softmma_format_describe(instruction->d)->kind == SOFTMMA_FLOATING;
    return on_gpu && has_nans && !instruction->nan_bits_known;
}

bool results_agree(const backends *pair, const softmma_instruction *instruction,
                   softmma_format format, const uint64_t results[SIDES]) {
    if (results[TESTED] == results[TRUSTED]) return true;
    return nans_are_alike(pair, instruction) && isnan(softmma_decode(format, results[TESTED])) &&
           isnan(softmma_decode(format, results[TRUSTED]));
}

bool guard_is_whole(const void *memory, size_t bytes) {
    for (size_t i = 0; i < bytes; i++)
        if (((const uint8_t *)memory)[i] != GUARD) return false;
    return true;
}

uint64_t instruction_seed(uint64_t seed, const softmma_instruction *instruction) {
    for (const char *letter = instruction->name; *letter; letter++)
        seed = rng_bits(&(rng){seed + (uint8_t)*letter});
    return seed;
}

bool only_chooses_types(const softmma_op_desc *op) {
    uint32_t has = op->instruction->modifiers;
    if (op->abid || op->neg_hi || op->opsel || op->opsel_hi || op->flags & SOFTMMA_OWN_COPY)
        return false;
    return (!(op->cbsz || op->blgp) || has & SOFTMMA_HAS_FORMATS) &&
           (!op->neg || has & SOFTMMA_HAS_SIGNEDNESS);
}

uint32_t draw_index_pair(rng *r) {
    static const uint8_t pairs[] = {0x4, 0x8, 0xc, 0x9, 0xd, 0xe};
    return pairs[rng_between(r, 0, sizeof pairs - 1)];
}

bool outcome_note(outcome *out, const char *format, ...) {
    if (out->mismatches++) return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out->first.where, sizeof out->first.where, format, arguments);
    va_end(arguments);
    return true;
}

void case_gather(vector_case *one, const softmma_instruction *instruction, operand_reader *read,
                 const void *source) {
    *one = (vector_case){.has_index = instruction->modifiers & SOFTMMA_HAS_INDEX};
    for (int k = 0; k < instruction->k; k++) {
        one->b[k] = read(source, SOFTMMA_B, k);
        if (!one->has_index) one->a[k] = read(source, SOFTMMA_A, k);
    }
    for (int s = 0; one->has_index && s < instruction->k / 2; s++) {
        one->index[s] = read(source, SOFTMMA_INDEX, s);
        one->a[s / 2 * 4 + one->index[s]] = read(source, SOFTMMA_A, s);
    }
    for (int s = 0; s < scales_of(instruction); s++) {
        one->scale_a[s] = read(source, SOFTMMA_SCALE_A, s);
        one->scale_b[s] = read(source, SOFTMMA_SCALE_B, s);
    }
}
