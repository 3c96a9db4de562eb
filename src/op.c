/* Making ops and executing them on register images. */
#include "op.h"

#include "status.h"

#include <stdlib.h>

const char *smm_operand_name(softmma_operand operand) {
    static const char *const names[SMM_OPERANDS] = {"A",     "B",         "D",
                                                    "index", "A's scale", "B's scale"};
    return smm_is_operand(operand) ? names[operand] : "such operand";
}

softmma_status smm_resolve_wave(smm_wave *wave, const softmma_context *context,
                                const softmma_op_desc *desc) {
    const char *name = desc->instruction->name, *arch = desc->instruction->arch->name;
    const char *fault = smm_wave_init(wave, desc);
    if (fault) return SMM_INVALID("%s on %s: %s", name, arch, fault);
    if (wave->assumed && context->flags & SOFTMMA_STRICT)
        return SMM_UNSUPPORTED("%s on %s: these results are assumed, which strict mode refuses",
                               name, arch);
    return SOFTMMA_OK;
}

softmma_status softmma_op_create(softmma_op **op, const softmma_context *context,
                                 const softmma_op_desc *desc) {
    SMM_REQUIRE(op);
    softmma_op_desc d;
    SMM_TRY(SMM_READ(softmma_op_desc, &d, desc, wave));
    if (!d.instruction) return SMM_INVALID("no instruction is given");

    softmma_op *made = calloc(1, sizeof *made);
    if (!made) return SMM_NO_MEMORY("an op");
    made->context = smm_context_or_default(context);
    softmma_status status = smm_resolve_wave(&made->wave, made->context, &d);
    const smm_backend *backend = made->context->backend;
    if (status == SOFTMMA_OK && backend->prepare) status = backend->prepare(made);
    if (status == SOFTMMA_OK)
        *op = made;
    else
        free(made);
    return status;
}

int softmma_op_desc_next(softmma_op_desc *desc) {
    return desc && desc->size >= sizeof *desc && desc->instruction && smm_next_modifiers(desc);
}

void softmma_op_destroy(softmma_op *op) {
    if (op && op->context->backend->release) op->context->backend->release(op);
    free(op);
}

softmma_evidence softmma_op_evidence(const softmma_op *op) {
    return op ? smm_wave_evidence(&op->wave) : 0;
}

softmma_status smm_check_images(const smm_wave *wave, const softmma_images *images) {
    if (!wave->sparse && wave->layouts[SOFTMMA_A].shape.copies == 1) return SOFTMMA_OK;
    for (long long i = 0; i < images->count; i++) {
        softmma_images one = smm_images_at(wave, images, i);
        smm_fault fault = smm_wave_check(wave, &one);
        int row = fault.element.row, col = fault.element.col;
        if (fault.kind == SMM_COPIES_DIFFER)
            return SMM_INVALID("the lanes' copies of %s[%d][%d] differ in image %lld; set "
                               "SOFTMMA_OWN_COPY if that is meant",
                               smm_operand_name(fault.operand), row, col, i);
        if (fault.kind == SMM_INDICES_FALL)
            return SMM_INVALID("the indices of row %d's stored values %d and %d do not rise, in "
                               "image %lld",
                               row, col, col + 1, i);
    }
    return SOFTMMA_OK;
}

static softmma_status check_pointers(const smm_wave *wave, const softmma_images *images) {
    const uint32_t *inputs[SMM_OPERANDS] = {images->a,     images->b,       images->c,
                                            images->index, images->scale_a, images->scale_b};
    size_t word_bytes = images->count * sizeof(uint32_t);
    uintptr_t d = (uintptr_t)images->d;
    uintptr_t d_end = d + smm_image_words(&wave->layouts[SOFTMMA_D]) * word_bytes;
    if (!d || d % sizeof(uint32_t)) return SMM_INVALID("the image of D is NULL or misaligned");

    for (softmma_operand operand = SOFTMMA_A; smm_is_operand(operand); operand++) {
        if (!smm_wave_has(wave, operand)) continue;
        const char *name = operand == SOFTMMA_D ? "C" : smm_operand_name(operand);
        uintptr_t start = (uintptr_t)inputs[operand];
        uintptr_t end = start + smm_image_words(&wave->layouts[operand]) * word_bytes;
        if (!start || start % sizeof(uint32_t))
            return SMM_INVALID("the image of %s is NULL or misaligned", name);
        if (start < d_end && d < end && !(operand == SOFTMMA_D && start == d))
            return SMM_INVALID("the images of D and %s overlap", name);
    }
    return SOFTMMA_OK;
}

softmma_status softmma_op_execute(const softmma_op *op, const softmma_images *images) {
    SMM_REQUIRE(op);
    softmma_images in;
    SMM_TRY(SMM_READ(softmma_images, &in, images, index));
    if (in.count < 0 || in.count > SMM_MAX_EXTENT)
        return SMM_INVALID("%lld images is not from 0 to 2^40", (long long)in.count);
    if (in.count == 0) return SOFTMMA_OK;
    SMM_TRY(check_pointers(&op->wave, &in));
    SMM_TRY(smm_check_images(&op->wave, &in));
    return op->context->backend->execute(op, &in);
}
