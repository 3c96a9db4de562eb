#include "objects.h"

static void release_op(void *op) {
    softmma_op_destroy(op);
}

static void release_tile(void *tile) {
    softmma_tile_destroy(tile);
}

static void release_fragment(void *fragment) {
    softmma_fragment_destroy(fragment);
}

softmma_op *new_op(const softmma_context *context, softmma_op_desc desc) {
    softmma_op *op;
    desc.size = sizeof desc;
    OK(softmma_op_create(&op, context, &desc));
    return test_defer(release_op, op);
}

softmma_tile *new_tile(const softmma_context *context, softmma_tile_desc desc) {
    softmma_tile *tile;
    desc.size = sizeof desc;
    OK(softmma_tile_create_from(&tile, context, &desc));
    return test_defer(release_tile, tile);
}

softmma_fragment *new_fragment(const softmma_tile *tile, softmma_operand operand) {
    softmma_fragment *fragment;
    OK(softmma_fragment_create(&fragment, tile, operand));
    return test_defer(release_fragment, fragment);
}

size_t image_words(const softmma_layout *layout) {
    return (size_t)layout->registers * layout->wave;
}

const softmma_instruction *instruction_at(size_t index) {
    const softmma_arch *arch;
    for (size_t i = 0; (arch = softmma_arch_at(i)); i++) {
        if (index < arch->instruction_count) return arch->instructions[index];
        index -= arch->instruction_count;
    }
    return NULL;
}

int instruction_count(void) {
    int count = 0;
    while (instruction_at(count))
        count++;
    return count;
}
