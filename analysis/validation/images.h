/* Register images drawn for a trial, and both backends' results for them. */
#ifndef SOFTMMA_IMAGES_H
#define SOFTMMA_IMAGES_H

#include "trial.h"

typedef struct image_batch {
    const trial *trial;
    softmma_op *ops[SIDES];
    uint32_t *inputs[OPERANDS];
    uint32_t *guarded[SIDES];  /* the results, with GUARD_BYTES before and after */
    uint64_t *unpacked[SIDES]; /* the same by output, if the instruction has no layout */
} image_batch;

/* Free the batch even after a failure. Its images last until the trial's session ends. */
softmma_status image_batch_run(image_batch *batch, const trial *t);
void image_batch_free(image_batch *batch);

/* Of one image of D. A batch's outputs are numbered by image, block, row and column. */
int outputs_per_image(const softmma_instruction *instruction);

bool image_output_agrees(const image_batch *batch, int64_t output);

/* The values that the instruction read for an output, and the tested backend's result. */
void image_output_case(const image_batch *batch, int64_t output, vector_case *one);

#endif
