/* The inputs of a comparison, as one architecture gets them. */
#ifndef SOFTMMA_COMPARE_INPUTS_H
#define SOFTMMA_COMPARE_INPUTS_H

#include "arithmetic_set.h"

/* What conversions did to A, B and C. */
typedef struct input_losses {
    int64_t rounded;      /* changed by their type */
    int64_t recoded;      /* changed on the way to the architecture's own fp8 */
    int64_t out_of_range; /* of either, and of C: those that were not rounded but lost */
    int64_t vanished;     /* those that became zero, if they were a real part of their matrix */
    int64_t zero_signs;   /* negative zeros that FNUZ lacks */
} input_losses;

/* How A or B reaches an architecture. */
typedef struct input_route {
    softmma_format type; /* what it is rounded to; its own format if it is not rounded */
    softmma_format own;  /* that format, in the architecture's encoding */
    bool is_adopted;     /* the type is an arithmetic's, not the user's, so it must not round */
} input_route;

/* For SOFTMMA_A or SOFTMMA_B. `type` is a format's name or NULL. */
softmma_status route_input(session *s, input_route *route, softmma_operand operand,
                           softmma_format given, const char *type, target where);

typedef struct brought_input {
    softmma_matrix multiplied; /* in the route's last format */
    /* What the exact product takes: the values in their type, but those that it could not hold
     * as they were given, unless the flags ask to saturate them. */
    softmma_matrix meant;
} brought_input;

/* Adds to `losses`. */
softmma_status bring_input(session *s, brought_input *x, softmma_matrix given, int64_t batch,
                           int64_t rows, int64_t cols, input_route route, uint32_t flags,
                           input_losses *losses);

/* The values of the product's C, if it has one, that the accumulator cannot hold. */
int64_t count_c_beyond(const softmma_gemm_desc *product, softmma_format accumulator);

#endif
