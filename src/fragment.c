/* Fragments: making them, and work on their elements. */
#include "status.h"
#include "tile.h"

#include <stdlib.h>

size_t softmma_fragment_size(const softmma_tile *tile, softmma_operand operand) {
    if (!softmma_tile_layout(tile, operand)) return 0;
    size_t words = smm_fragment_words(&tile->operands[operand]) * (operand == SOFTMMA_D ? 2 : 1);
    return sizeof(softmma_fragment) + words * sizeof(uint32_t);
}

static softmma_status check_operand(const softmma_tile *tile, softmma_operand operand) {
    SMM_REQUIRE(tile);
    if (softmma_tile_layout(tile, operand)) return SOFTMMA_OK;
    return SMM_INVALID("a tile of %s has no %s", softmma_tile_instruction(tile)->name,
                       smm_operand_name(operand));
}

static softmma_fragment *place(void *storage, const softmma_tile *tile, softmma_operand operand) {
    softmma_fragment *fragment = memset(storage, 0, softmma_fragment_size(tile, operand));
    fragment->tile = tile;
    fragment->operand = operand;
    return fragment;
}

softmma_status softmma_fragment_init(softmma_fragment **fragment, const softmma_tile *tile,
                                     softmma_operand operand, void *storage, size_t size) {
    SMM_REQUIRE(fragment);
    SMM_TRY(check_operand(tile, operand));
    if (!storage || (uintptr_t)storage % _Alignof(softmma_fragment))
        return SMM_INVALID("the fragment's storage is NULL or not aligned as a pointer is");
    size_t needed = softmma_fragment_size(tile, operand);
    if (size < needed) return SMM_INVALID("the fragment needs %zu bytes, not %zu", needed, size);
    *fragment = place(storage, tile, operand);
    return SOFTMMA_OK;
}

softmma_status softmma_fragment_create(softmma_fragment **fragment, const softmma_tile *tile,
                                       softmma_operand operand) {
    SMM_REQUIRE(fragment);
    SMM_TRY(check_operand(tile, operand));
    void *storage = malloc(softmma_fragment_size(tile, operand));
    if (!storage) return SMM_NO_MEMORY("a fragment");
    *fragment = place(storage, tile, operand);
    return SOFTMMA_OK;
}

void softmma_fragment_destroy(softmma_fragment *fragment) {
    free(fragment);
}

uint32_t *softmma_fragment_registers(softmma_fragment *fragment) {
    return fragment ? fragment->words : NULL;
}

static uint64_t get(const softmma_fragment *fragment, int row, int col) {
    const smm_tile_operand *x = smm_operand_of(fragment);
    return smm_fragment_read(fragment, x->addresses[row * x->shape.cols + col]);
}

static void set(softmma_fragment *fragment, int row, int col, uint64_t bits) {
    const smm_tile_operand *x = smm_operand_of(fragment);
    for (int copy = 0; copy < x->shape.copies; copy++)
        smm_fragment_write(fragment,
                           x->addresses[(copy * x->shape.rows + row) * x->shape.cols + col], bits);
}

softmma_status softmma_fragment_get(const softmma_fragment *fragment, int32_t row, int32_t col,
                                    uint64_t *bits) {
    SMM_REQUIRE(fragment);
    SMM_REQUIRE(bits);
    SMM_TRY(smm_check_element(&smm_operand_of(fragment)->shape, (softmma_element){row, col, 0}));
    *bits = get(fragment, row, col);
    return SOFTMMA_OK;
}

softmma_status softmma_fragment_set(softmma_fragment *fragment, int32_t row, int32_t col,
                                    uint64_t bits) {
    SMM_REQUIRE(fragment);
    const softmma_layout *shape = &smm_operand_of(fragment)->shape;
    SMM_TRY(smm_check_element(shape, (softmma_element){row, col, 0}));
    SMM_TRY(smm_check_bits(shape, fragment->operand, bits));
    set(fragment, row, col, bits);
    return SOFTMMA_OK;
}

softmma_status softmma_fragment_get_lane(const softmma_fragment *fragment, int32_t lane,
                                         int32_t slot, uint64_t *bits) {
    SMM_REQUIRE(fragment);
    SMM_REQUIRE(bits);
    const smm_tile_operand *x = smm_operand_of(fragment);
    SMM_TRY(smm_check_slot(&x->shape, lane, slot));
    *bits = smm_fragment_read(fragment, smm_slot_address(x, lane, slot));
    return SOFTMMA_OK;
}

softmma_status softmma_fragment_set_lane(softmma_fragment *fragment, int32_t lane, int32_t slot,
                                         uint64_t bits) {
    SMM_REQUIRE(fragment);
    const smm_tile_operand *x = smm_operand_of(fragment);
    SMM_TRY(smm_check_slot(&x->shape, lane, slot));
    SMM_TRY(smm_check_bits(&x->shape, fragment->operand, bits));
    smm_fragment_write(fragment, smm_slot_address(x, lane, slot), bits);
    return SOFTMMA_OK;
}

static int stored_elements(const softmma_layout *shape) {
    return shape->copies * shape->rows * shape->cols;
}

softmma_status softmma_fragment_fill(softmma_fragment *fragment, double value) {
    SMM_REQUIRE(fragment);
    const smm_tile_operand *x = smm_operand_of(fragment);
    uint64_t bits = softmma_encode(x->shape.format, value, 0);
    SMM_TRY(smm_check_bits(&x->shape, fragment->operand, bits));
    memset(fragment->words, 0, smm_fragment_words(x) * sizeof(uint32_t));
    for (int i = 0; bits && i < stored_elements(&x->shape); i++)
        smm_fragment_write(fragment, x->addresses[i], bits);
    return SOFTMMA_OK;
}

softmma_status softmma_fragment_scale(softmma_fragment *fragment, double factor) {
    SMM_REQUIRE(fragment);
    if (fragment->operand == SOFTMMA_INDEX) return SMM_INVALID("indices cannot be scaled");
    const smm_tile_operand *x = smm_operand_of(fragment);
    smm_number by = smm_from_double(factor);
    for (int i = 0; i < stored_elements(&x->shape); i++) {
        smm_number value =
            smm_decode(x->shape.format, smm_fragment_read(fragment, x->addresses[i]));
        smm_fragment_write(fragment, x->addresses[i],
                           smm_encode(x->shape.format, smm_multiply(value, by), 0));
    }
    return SOFTMMA_OK;
}

static softmma_status copy(softmma_fragment *to, const softmma_fragment *from, bool transposed,
                           uint32_t flags) {
    SMM_REQUIRE(to);
    SMM_REQUIRE(from);
    const softmma_layout *target = &smm_operand_of(to)->shape,
                         *source = &smm_operand_of(from)->shape;
    int rows = transposed ? source->cols : source->rows;
    int cols = transposed ? source->rows : source->cols;
    if (target->rows != rows || target->cols != cols)
        return SMM_INVALID("a fragment of %d x %d cannot take %d x %d elements", target->rows,
                           target->cols, rows, cols);
    if (to->operand == SOFTMMA_INDEX && from->operand != SOFTMMA_INDEX)
        return SMM_INVALID("only indices can be copied into an index fragment");

    bool untouched = target->format == source->format && !flags, swaps = transposed && to == from;
    for (int i = 0; i < rows; i++)
        for (int j = swaps ? i : 0; j < cols; j++) {
            uint64_t bits = transposed ? get(from, j, i) : get(from, i, j);
            if (swaps) set(to, j, i, get(from, i, j));
            set(to, i, j,
                untouched ? bits : smm_recode(target->format, source->format, bits, flags));
        }
    return SOFTMMA_OK;
}

softmma_status softmma_fragment_convert(softmma_fragment *to, const softmma_fragment *from,
                                        uint32_t flags) {
    SMM_TRY(smm_check_convert_flags(flags));
    return copy(to, from, false, flags);
}

softmma_status softmma_fragment_transpose(softmma_fragment *to, const softmma_fragment *from) {
    return copy(to, from, true, 0);
}
