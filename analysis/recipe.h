/* How a product is computed, written out for people and programs to run it again. */
#ifndef SOFTMMA_RECIPE_H
#define SOFTMMA_RECIPE_H

#include "arithmetic_set.h"
#include "json.h"

/* The command or Python call that computes `product`, or explains its output at `element` if
 * that is not NULL. It is NULL if the session's inputs cannot be had in the product's format. */
softmma_status recipe_command(session *s, const char **command, const softmma_gemm_desc *product,
                              const softmma_position *element);

/* The same for a product whose arithmetic is the one that `set` gives it by default. */
softmma_status recipe_arithmetic_command(session *s, const char **command,
                                         const softmma_gemm_desc *product,
                                         const arithmetic_set *set,
                                         const softmma_position *element);

/* The same for a whole product whose operands are the session's, converted with these flags. */
softmma_status recipe_rounding_command(session *s, const char **command,
                                       const softmma_gemm_desc *product, uint32_t rounding);

/* The options, as members of the open object. They have the names of softmma.matmul's. */
void recipe_write_json(json *out, const softmma_gemm_desc *product, uint32_t rounding);

const char *k_order_name(softmma_k_order order);

#endif
