/* An op's layouts, as the API shows them. */
#include "op.h"
#include "outputs.h"
#include "status.h"

#include <inttypes.h>
#include <string.h>

softmma_status smm_check_bits(const softmma_layout *shape, softmma_operand operand, uint64_t bits) {
    if (bits & ~smm_mask(shape->bits))
        return SMM_INVALID("0x%" PRIx64 " does not fit the %d bits of an element of %s", bits,
                           shape->bits, smm_operand_name(operand));
    return SOFTMMA_OK;
}

softmma_status smm_check_element(const softmma_layout *shape, softmma_element e) {
    if (e.row < 0 || e.row >= shape->rows || e.col < 0 || e.col >= shape->cols)
        return SMM_INVALID("element [%d][%d] is outside %d x %d", e.row, e.col, shape->rows,
                           shape->cols);
    if (e.block < 0 || e.block >= shape->blocks)
        return SMM_INVALID("block %d is not from 0 to %d", e.block, shape->blocks - 1);
    return SOFTMMA_OK;
}

softmma_status smm_check_slot(const softmma_layout *shape, int lane, int slot) {
    if (lane < 0 || lane >= shape->wave)
        return SMM_INVALID("lane %d is not from 0 to %d", lane, shape->wave - 1);
    if (slot < 0 || slot >= shape->slots)
        return SMM_INVALID("slot %d is not from 0 to %d", slot, shape->slots - 1);
    return SOFTMMA_OK;
}

static softmma_status find_layout(const softmma_op *op, softmma_operand operand,
                                  const smm_layout **layout) {
    SMM_REQUIRE(op);
    if (!smm_wave_has(&op->wave, operand))
        return SMM_INVALID("%s has no %s", op->wave.desc.instruction->name,
                           smm_operand_name(operand));
    *layout = &op->wave.layouts[operand];
    return SOFTMMA_OK;
}

softmma_status smm_check_has_layout(const softmma_instruction *instruction) {
    if (instruction->has_layout) return SOFTMMA_OK;
    return SMM_UNSUPPORTED("the register layout of %s is not modelled", instruction->name);
}

/* The same, where the hardware's own is asked for. */
static softmma_status find_true_layout(const softmma_op *op, softmma_operand operand,
                                       const smm_layout **layout) {
    SMM_TRY(find_layout(op, operand, layout));
    return smm_check_has_layout(op->wave.desc.instruction);
}

const softmma_layout *softmma_op_layout(const softmma_op *op, softmma_operand operand) {
    return op && smm_wave_has(&op->wave, operand) ? &op->wave.layouts[operand].shape : NULL;
}

softmma_status softmma_op_locate(const softmma_op *op, softmma_operand operand,
                                 softmma_element element, int32_t copy,
                                 softmma_location *location) {
    const smm_layout *layout;
    SMM_TRY(find_true_layout(op, operand, &layout));
    SMM_TRY(smm_check_element(&layout->shape, element));
    if (copy < 0 || copy >= layout->shape.copies)
        return SMM_INVALID("copy %d is not from 0 to %d", copy, layout->shape.copies - 1);
    SMM_REQUIRE(location);
    *location = smm_location(layout, smm_place(layout, element, copy));
    return SOFTMMA_OK;
}

softmma_status softmma_op_source(const softmma_op *op, softmma_operand operand,
                                 softmma_element element, softmma_location *location) {
    const smm_layout *layout;
    SMM_TRY(find_true_layout(op, operand, &layout));
    SMM_TRY(smm_check_element(&layout->shape, element));
    SMM_REQUIRE(location);
    *location = smm_location(layout, smm_wave_source(&op->wave, operand, element, 0));
    return SOFTMMA_OK;
}

softmma_status softmma_op_element_at(const softmma_op *op, softmma_operand operand, int32_t lane,
                                     int32_t slot, softmma_element *element) {
    const smm_layout *layout;
    SMM_TRY(find_true_layout(op, operand, &layout));
    SMM_TRY(smm_check_slot(&layout->shape, lane, slot));
    SMM_REQUIRE(element);
    int copy;
    if (!smm_element_at(layout, smm_place_at(lane, slot), element, &copy))
        *element = (softmma_element){-1, -1, -1};
    return SOFTMMA_OK;
}

softmma_status softmma_op_pack(const softmma_op *op, softmma_operand operand, uint32_t *image,
                               const uint64_t *values) {
    const smm_layout *layout;
    SMM_TRY(find_layout(op, operand, &layout));
    SMM_REQUIRE(image);
    SMM_REQUIRE(values);
    const softmma_layout *shape = &layout->shape;
    for (int i = 0; i < shape->blocks * shape->rows * shape->cols; i++)
        SMM_TRY(smm_check_bits(shape, operand, values[i]));

    smm_announce_output(image);
    memset(image, 0, smm_image_words(layout) * sizeof *image);
    for (softmma_element e = {0}; e.block < shape->blocks; e.block++)
        for (e.row = 0; e.row < shape->rows; e.row++)
            for (e.col = 0; e.col < shape->cols; e.col++)
                smm_image_set(layout, image, e, *values++);
    return SOFTMMA_OK;
}

softmma_status softmma_op_unpack(const softmma_op *op, softmma_operand operand, uint64_t *values,
                                 const uint32_t *image) {
    const smm_layout *layout;
    SMM_TRY(find_layout(op, operand, &layout));
    SMM_REQUIRE(values);
    SMM_REQUIRE(image);
    smm_announce_output(values);
    for (softmma_element e = {0}; e.block < layout->shape.blocks; e.block++)
        for (e.row = 0; e.row < layout->shape.rows; e.row++)
            for (e.col = 0; e.col < layout->shape.cols; e.col++)
                *values++ = smm_image_read(layout, image, smm_place(layout, e, 0));
    return SOFTMMA_OK;
}
