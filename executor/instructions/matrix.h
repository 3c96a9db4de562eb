/* A look at a matrix instruction before it runs. */
#ifndef SMX_MATRIX_H
#define SMX_MATRIX_H

#include "step.h"

#include <softmma/op.h>

enum { SMX_WIDEST_OPERAND = 32 }; /* in registers */

typedef uint32_t smx_image[SMX_WIDEST_OPERAND * SMX_MOST_LANES];

typedef struct smx_product {
    softmma_op_desc desc; /* with what MODE and the lanes' copies add */
    const softmma_op *op;
    softmma_images images; /* in the wave's registers, or below */
    smx_image sources[SMX_SOURCES], result;
} smx_product;

bool smx_is_product(const smx_step *step);

/* Works it out, and changes nothing. After a failure, see softmma_last_error(). */
bool smx_preview_product(smx_product *product, const smx_wave *wave, const smx_step *step);

#endif
