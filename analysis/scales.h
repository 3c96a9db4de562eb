/* Block scales: which kind a product's are, and the values that they give its factors. */
#ifndef SOFTMMA_SCALES_H
#define SOFTMMA_SCALES_H

#include "arithmetic_set.h"

/* MX is E8M0 for each 32 k, and NVFP4 is E4M3 for each 16. All zero is none. */
typedef struct scaling {
    softmma_format format;
    int block;
} scaling;

/* A set of them. Sets are joined by |. */
typedef unsigned scalings;

/* Those that the target, or its instruction or arithmetic of this name, has for an A of format `a`.
 * A target that is all zero is every architecture, and no format is any. */
scalings scalings_of(target where, const char *name, softmma_format a);

/* What is known of the scales that a user gave. */
typedef struct given_scales {
    softmma_format stated; /* by an option, if any */
    softmma_format held;   /* by their array; none for bytes, which do not say what they are */
    int64_t k, blocks;
    const char *option; /* that would state it, for messages */
} given_scales;

/* The shape tells the kinds apart. It does not say what bytes are, so it is refused that they be
 * anything but MX's codes, unless nothing else is offered. If no kind has their shape, `found` is
 * the likeliest, and the caller's check of the shape will fail. */
softmma_status find_scaling(session *s, scaling *found, scalings offered,
                            const given_scales *given);

/* None, if it has no scales. */
static inline softmma_format scale_format_of(const softmma_gemm_desc *product) {
    return product->a_scale.format ? product->a_scale.format : product->b_scale.format;
}

/* The k that share a scale of this format, in the product's arithmetic or on any GPU. */
int scale_block_of(const softmma_gemm_desc *product, softmma_format scale);

/* Replaces the product's A and B with their scaled values, in f64, which holds them exactly. */
softmma_status apply_scales(session *s, softmma_gemm_desc *product, int block);

#endif
