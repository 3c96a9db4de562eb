/* The library's objects, made or the test fails, and destroyed when the test ends. */
#ifndef SOFTMMA_TEST_OBJECTS_H
#define SOFTMMA_TEST_OBJECTS_H

#include "harness.h"

/* These two fill in the descriptor's size. */
softmma_op *new_op(const softmma_context *context, softmma_op_desc desc);
softmma_tile *new_tile(const softmma_context *context, softmma_tile_desc desc);

softmma_fragment *new_fragment(const softmma_tile *tile, softmma_operand operand);

/* The words of one register image. */
size_t image_words(const softmma_layout *layout);

/* Every instruction of every architecture in turn, then NULL. */
const softmma_instruction *instruction_at(size_t index);
int instruction_count(void);

#endif
