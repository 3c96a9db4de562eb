/* Making ops and executing them on register images. */
#include "op.h"

#include "arithmetic/check.h"
#include "status.h"

#include <stdlib.h>

const char *smm_operand_name(softmma_operand operand) {
    static const char *const names[SMM_OPERANDS] = {"A",     "B",         "D",
                                                    "index", "A's scale", "B's scale"};
    return smm_is_operand(operand) ? names[operand] : "such operand";
}

/* The two encodings of an 8-bit format fill the same registers. */
static bool stands_for(softmma_format given, softmma_format own) {
    const softmma_format_info *x = &smm_formats[given].info, *y = &smm_formats[own].info;
    return given == own || (x->bits == 8 && y->bits == 8 && x->exponent_bits &&
                            x->exponent_bits == y->exponent_bits);
}

static softmma_status replace_arithmetic(smm_wave *wave, const softmma_arithmetic *given) {
    const softmma_arithmetic *own = &wave->arithmetic;
    const char *name = wave->desc.instruction->name;
    softmma_arithmetic x;
    SMM_TRY(smm_arithmetic_read(&x, given));
    if (!stands_for(x.a, own->a) || !stands_for(x.b, own->b) || x.d != own->d)
        return SMM_INVALID("%s multiplies %s and %s into %s, but the arithmetic %s and %s into %s",
                           name, smm_format_name(own->a), smm_format_name(own->b),
                           smm_format_name(own->d), smm_format_name(x.a), smm_format_name(x.b),
                           smm_format_name(x.d));
    if (x.scale != own->scale || x.scale_block != own->scale_block)
        return SMM_INVALID("%s and the arithmetic differ in their scales", name);
    SMM_TRY(smm_arithmetic_saturate(&x, wave->desc.flags));
    smm_arithmetic_set_products(&x, own->products);
    wave->arithmetic = x;
    wave->layouts[SOFTMMA_A].shape.format = x.a;
    wave->layouts[SOFTMMA_B].shape.format = x.b;
    wave->desc.arithmetic = NULL;
    wave->evidence = 0;
    return SOFTMMA_OK;
}

softmma_status smm_resolve_wave(smm_wave *wave, const softmma_context *context,
                                const softmma_op_desc *desc) {
    const char *name = desc->instruction->name, *arch = desc->instruction->arch->name;
    const char *fault = smm_wave_init(wave, desc);
    if (fault) return SMM_INVALID("%s on %s: %s", name, arch, fault);
    if (desc->arithmetic) {
        SMM_TRY(smm_check_own_arithmetic(context));
        return replace_arithmetic(wave, desc->arithmetic);
    }
    if (wave->evidence == SOFTMMA_ASSUMED && context->flags & SOFTMMA_STRICT)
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
    size_t known = offsetof(softmma_op_desc, arithmetic);
    if (!desc || desc->size < known || !desc->instruction) return 0;
    softmma_op_desc next = {0};
    bool exists = smm_next_modifiers(memcpy(&next, desc, known));
    memcpy(desc, &next, known);
    return exists;
}

void softmma_op_destroy(softmma_op *op) {
    if (op && op->context->backend->release) op->context->backend->release(op);
    free(op);
}

softmma_evidence softmma_op_evidence(const softmma_op *op) {
    return op ? op->wave.evidence : 0;
}

softmma_status softmma_op_arithmetic(const softmma_op *op, softmma_arithmetic *arithmetic) {
    SMM_REQUIRE(op);
    SMM_TRY(smm_arithmetic_has_room(arithmetic));
    smm_arithmetic_write(arithmetic, &op->wave.arithmetic);
    return SOFTMMA_OK;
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
