/* A matrix product as the command line states it: files, and options for its arithmetic. */
#ifndef SOFTMMA_PRODUCT_H
#define SOFTMMA_PRODUCT_H

#include "support/arithmetic_file.h"
#include "support/scale_files.h"

#include <softmma/gemm.h>

enum { NO_PRUNING = -1 };

/* Start from PRODUCT_OPTIONS_INIT. */
typedef struct product_options {
    const char *arch, *arithmetic, *instruction, *accumulator, *output_type, *tensile, *bias;
    operand_options operands;
    optional_real alpha, beta;
    bool clamp, fp16_ovfl, sparse;
    int prune; /* a softmma_prune_mode, or NO_PRUNING */
    scale_options scales;
    int k_order, reduction;
    int64_t tile_m, tile_k, split_k, slice_k, remainder_first;
} product_options;

#define PRODUCT_OPTIONS_INIT {.prune = NO_PRUNING}

// clang-format off
/* --arithmetic is the first. */
#define PRODUCT_OPTIONS(o)                                                                         \
    ARITHMETIC_OPTION("multiply as this file says, in place of --arch", &(o)->arithmetic),         \
    TEXT_OPTION("--arch", "A", "gfx942, mi300x, sm_90, ...; or native, for BLAS", &(o)->arch),     \
    TEXT_OPTION("--instruction", "I", "chain this one instead of the default", &(o)->instruction), \
    BIAS_OPTION(&(o)->bias),                                                                       \
    OPERAND_OPTIONS(&(o)->operands),                                                               \
    RESULT_OPTIONS(&(o)->accumulator, &(o)->output_type),                                          \
    REAL_OPTION("--alpha", "X", "D = alpha A B + beta C; by default 1", &(o)->alpha),              \
    REAL_OPTION("--beta", "X", "by default 1 if there is a C", &(o)->beta),                        \
    FLAG_OPTION("--clamp", "integers saturate instead of wrapping", &(o)->clamp),                  \
    FLAG_OPTION("--fp16-ovfl", "set AMD's MODE.FP16_OVFL", &(o)->fp16_ovfl),                       \
    FLAG_OPTION("--sparse", "A is 2:4 sparse: chain the sparse instruction", &(o)->sparse),        \
    CHOICE_OPTION("--prune", "strip|tile", "make A 2:4 first; implies --sparse", &(o)->prune),     \
    SCALE_OPTIONS(&(o)->scales),                                                                   \
    TENSILE_OPTION(&(o)->tensile),                                                                 \
    CHOICE_OPTION("--k-order", "rising|rocwmma-2|rocwmma-1.7|rocwmma-1.6",                         \
                  "the order in which k is summed", &(o)->k_order),                                \
    INTEGER_OPTION("--tile-m", "N", "sum as a loop over tiles of N rows", &(o)->tile_m, 1, 256),   \
    INTEGER_OPTION("--tile-k", "N", "sum as a loop over tiles N deep", &(o)->tile_k, 1, 256),    \
    INTEGER_OPTION("--split-k", "N", "cut K into N chains, and add them up",                       \
                   &(o)->split_k, 1, INT32_MAX),                                                   \
    INTEGER_OPTION("--slice-k", "N", "cut K every N; --split-k deals the slices in turn",          \
                   &(o)->slice_k, 1, INT32_MAX),                                                   \
    CHOICE_OPTION("--reduction", "in-order|tree|rounded|in-place",                                 \
                  "how the chains are added", &(o)->reduction),                                    \
    INTEGER_OPTION("--remainder-first", "N", "start with what does not fill a tile of N k",        \
                   &(o)->remainder_first, 1, INT32_MAX)
// clang-format on

typedef struct product {
    session session; /* holds the arithmetics */
    arithmetic_set arithmetics;
    array a, b, c, a_index;
    scale_files scales;
    product_shape shape;
    const softmma_instruction *instruction; /* NULL for "native" and for an arithmetic */
    softmma_gemm_desc desc;                 /* complete, except that D has only its format */
} product;

/* Reads A, B and C, whose path may be NULL. Free the product even after a failure. */
exit_status product_read(product *p, const product_options *options, const char *a, const char *b,
                         const char *c);
/* The accumulator's. */
softmma_format chain_format(const product *p);

void product_free(product *p);

#endif
