/* Every built-in arithmetic, with its evidence. docs/numerics/ says the same in words. */
#include "arithmetics.h"

#define CUT SOFTMMA_ROUND_CUT
#define EVEN SOFTMMA_ROUND_EVEN
#define FLOOR SOFTMMA_ROUND_FLOOR
#define NANS_KNOWN .nan_bits_known = true

// clang-format off

/* ---- Integers ----
 * Measured on gfx1100 (with CLAMP), gfx1201 and sm_90. AMD documents gfx942's wrapping; gfx908's
 * and gfx90a's is assumed, and so is the step under FP16_OVFL on CDNA. */
#define INTEGER .rule = SOFTMMA_RULE_INTEGER
const smm_named smm_integer_2  = {{.name = "integer-2",  INTEGER, .group = 2}};
const smm_named smm_integer_4  = {{.name = "integer-4",  INTEGER, .group = 4}};
const smm_named smm_integer_8  = {{.name = "integer-8",  INTEGER, .group = 8}};
const smm_named smm_integer_16 = {{.name = "integer-16", INTEGER, .group = 16}};
const smm_named smm_integer_64 = {{.name = "integer-64", INTEGER, .group = 64}};

/* ---- f32 and f64 ----
 * Measured on sm_90, NaNs included. For AMD two published models agree on the order and the fusing;
 * the NaN is a choice. */
#define FMA .rule = SOFTMMA_RULE_FMA, .group = 1
const smm_named smm_fma_amd     = {{.name = "fma-amd", FMA, .nan = 0xffc00000}};
const smm_named smm_fma_amd_f64 = {{.name = "fma-amd", FMA, .nan = 0xfff8000000000000}};
const smm_named smm_fma_nvidia  = {{.name = "fma-nvidia", FMA, .nan = 0xfff8000000000000,
                                    .payloads = SOFTMMA_PAYLOADS_ALL}, NANS_KNOWN};

/* ---- CDNA1 (gfx908): exact sums ----
 * Two published models agree; we hold no capture. The NaN is a choice. */
#define CDNA1 .rule = SOFTMMA_RULE_EXACT, .rounding = EVEN, .nan = 0xffc00000
const smm_named smm_cdna1_2 = {{.name = "cdna1-2", CDNA1, .group = 2}};
const smm_named smm_cdna1_4 = {{.name = "cdna1-4", CDNA1, .group = 4}};

/* ---- CDNA2 (gfx90a): a tree of f32 operations, with no subnormals ----
 * The tree, the rounding and the flushing are measured. The signs of zeros follow published models,
 * and the NaN is a choice. */
#define CDNA2 .rule = SOFTMMA_RULE_TREE, .rounding = EVEN, .nan = 0xffc00000, \
    .subnormal_inputs = SOFTMMA_SUBNORMALS_PLUS_ZERO, .subnormal_c = SOFTMMA_SUBNORMALS_PLUS_ZERO, \
    .flush_results = true
const smm_named smm_cdna2_2 = {{.name = "cdna2-2", CDNA2, .group = 2}};
const smm_named smm_cdna2_4 = {{.name = "cdna2-4", CDNA2, .group = 4}};

/* ---- CDNA3 (gfx942): products are cut, and then everything is floored, with no sticky bit ----
 * Measured for gfx942's dense instructions. Its sparse ones, and gfx950's of the same types, are
 * assumed to do the same. */
#define CDNA3 .rule = SOFTMMA_RULE_ALIGNED, .c_joins = SOFTMMA_JOIN_SUM, .products_overflow = true, \
    .product_rounding = CUT, .part_bits = 24, .part_rounding = FLOOR, \
    .c_bits = 32, .c_rounding = FLOOR, .least_unit = -126 - 32, \
    .sum_bits = 31, .sum_rounding = FLOOR, .rounding = EVEN, .nan = 0xffc00000
const smm_named smm_cdna3      = {{.name = "cdna3", CDNA3, .group = 8, .product_bits = 24}, NANS_KNOWN};
const smm_named smm_cdna3_xf32 = {{.name = "cdna3-xf32", CDNA3, .group = 4, .product_bits = 24}, NANS_KNOWN};
const smm_named smm_cdna3_fp8  = {{.name = "cdna3-fp8", CDNA3, .group = 16, .product_bits = 24,
                                   .parts = 2, .interleaved = true, .c_dropped = 2}, NANS_KNOWN};

/* ---- CDNA4 (gfx950): f8f6f4 ----
 * The best fit to three reports from cards. It gives the size of the error, not the last bit. */
const smm_named smm_cdna4_f8f6f4 = {{.name = "cdna4-f8f6f4", CDNA3, .group = 32, .product_bits = 13,
                                     .parts = 4, .c_dropped = 2}};

/* ---- RDNA ----
 * A bf16 result is the upper half of the f32 one. The NaNs are measured on gfx1100 and gfx1201,
 * except f16's, which their source reports measuring, and bf16's invalid NaN and -0, which follow
 * one published model. */
#define RDNA .rule = SOFTMMA_RULE_ALIGNED, .product_bits = 24, .c_bits = 26, .payloads = SOFTMMA_PAYLOADS_C
#define RDNA_TO_F32 .least_unit = -126 - 26, .rounding = EVEN, .unsigned_zero = true, .factor_nan = 0xffc00a3d
#define RDNA_TO_F16 .least_unit = -14 - 26, .rounding = EVEN, .unsigned_zero = true, .factor_nan = 0xfe3d, .nan = 0xfe00
#define RDNA_TO_BF16 .least_unit = -126 - 26, .sum_bits = 23, .sum_rounding = EVEN, .rounding = CUT, \
    .factor_nan = 0xfffd, .nan = 0xffc0

/* RDNA3 (gfx11): each step is a DOT2. Subnormals of f32 and bf16 are flushed, and f16's kept.
 * Measured on gfx1100, and for f32 results on gfx1151. The least unit follows one published model. */
#define RDNA3 .name = "rdna3", RDNA, .group = 2, .c_joins = SOFTMMA_JOIN_PRODUCTS, \
    .product_rounding = SOFTMMA_ROUND_COMPLEMENT, .c_rounding = CUT
#define FLUSHES_C .subnormal_c = SOFTMMA_SUBNORMALS_ZERO, .flush_results = true
#define FLUSHES_ALL .subnormal_inputs = SOFTMMA_SUBNORMALS_ZERO, FLUSHES_C
const smm_named smm_rdna3         = {{RDNA3, RDNA_TO_F32, FLUSHES_C, .nan = 0xffc00000}, NANS_KNOWN};
const smm_named smm_rdna3_bf16    = {{RDNA3, RDNA_TO_F32, FLUSHES_ALL, .nan = 0xffc00000}, NANS_KNOWN};
const smm_named smm_rdna3_to_f16  = {{RDNA3, RDNA_TO_F16}, NANS_KNOWN};
const smm_named smm_rdna3_to_bf16 = {{RDNA3, RDNA_TO_BF16, FLUSHES_ALL, .unsigned_zero = true}, NANS_KNOWN};

/* RDNA4 (gfx12): two halves, and everything is floored. DOT2 is one half. Measured on gfx1201. */
#define RDNA4 RDNA, .c_joins = SOFTMMA_JOIN_PARTS, .parts = 2, .c_dropped = 1, \
    .product_rounding = FLOOR, .part_rounding = FLOOR, .c_rounding = FLOOR
const smm_named smm_rdna4         = {{.name = "rdna4", RDNA4, .group = 4, RDNA_TO_F32, .nan = 0xffc00000}, NANS_KNOWN};
const smm_named smm_rdna4_to_f16  = {{.name = "rdna4", RDNA4, .group = 4, RDNA_TO_F16}, NANS_KNOWN};
const smm_named smm_rdna4_to_bf16 = {{.name = "rdna4", RDNA4, .group = 4, RDNA_TO_BF16}, NANS_KNOWN};
const smm_named smm_rdna4_fp8     = {{.name = "rdna4-fp8", RDNA4, .group = 8, RDNA_TO_F32, .nan = 0xffc00a3d}, NANS_KNOWN};

/* ---- NVIDIA: c is one more term, and everything is cut ----
 * The largest exponent counts as at least `floor`. Measured on sm_90 for all classes of input, and
 * on sm_70, sm_80, sm_86, sm_89 and sm_100's mma.sync for ordinary magnitudes. The other floors, and
 * Blackwell's own arithmetics, follow a published model. */
#define NVIDIA(products, bits, floor) .rule = SOFTMMA_RULE_ALIGNED, .group = (products), \
    .product_bits = (bits), .least_unit = (floor) - (bits), .unsigned_zero = true
#define TO_F32 .rounding = CUT, .nan = 0x7fffffff
#define TO_F16 .rounding = EVEN, .nan = 0x7fff
#define SHORT_RESULT .sum_bits = 13, .sum_rounding = CUT
const smm_named smm_volta          = {{.name = "volta",       NVIDIA(4, 23, -131),  TO_F32}};
const smm_named smm_volta_to_f16   = {{.name = "volta",       NVIDIA(4, 23, -19),   TO_F16}};
const smm_named smm_ampere         = {{.name = "ampere",      NVIDIA(8, 24, -132),  TO_F32}};
const smm_named smm_ampere_to_f16  = {{.name = "ampere",      NVIDIA(8, 24, -20),   TO_F16}};
const smm_named smm_ampere_tf32    = {{.name = "ampere-tf32", NVIDIA(4, 24, -132),  TO_F32}};
const smm_named smm_ada_fp8        = {{.name = "ada-fp8",     NVIDIA(16, 13, -132), TO_F32, SHORT_RESULT}};
const smm_named smm_ada_fp8_to_f16 = {{.name = "ada-fp8",     NVIDIA(16, 13, -20),  TO_F16}};
const smm_named smm_hopper         = {{.name = "hopper",      NVIDIA(16, 25, -133), TO_F32}, NANS_KNOWN};
const smm_named smm_hopper_to_f16  = {{.name = "hopper",      NVIDIA(16, 25, -21),  TO_F16}, NANS_KNOWN};
const smm_named smm_hopper_tf32    = {{.name = "hopper-tf32", NVIDIA(8, 25, -133),  TO_F32}, NANS_KNOWN};

const smm_named smm_wgmma_fp8        = {{.name = "wgmma-fp8", NVIDIA(32, 13, -133), TO_F32, SHORT_RESULT}, NANS_KNOWN};
const smm_named smm_wgmma_fp8_to_f16 = {{.name = "wgmma-fp8", NVIDIA(32, 13, -21),  TO_F16}, NANS_KNOWN};

/* sm_90 and sm_100 have no fp8 mma.sync in silicon. Their compiler (CUDA 13.0) widens the operands
 * to f16, takes two steps from +0, and adds c with an ordinary addition. */
#define WIDENED .exponents = SOFTMMA_EXPONENTS_F16, .deal = 2, .c_last = true
const smm_named smm_hopper_fp8        = {{.name = "hopper-fp8", NVIDIA(16, 25, -133), TO_F32, WIDENED}, NANS_KNOWN};
const smm_named smm_hopper_fp8_to_f16 = {{.name = "hopper-fp8", NVIDIA(16, 25, -21),  TO_F16, WIDENED}, NANS_KNOWN};

const smm_named smm_blackwell_fp8        = {{.name = "blackwell-fp8", NVIDIA(32, 25, -133), TO_F32}};
const smm_named smm_blackwell_fp8_to_f16 = {{.name = "blackwell-fp8", NVIDIA(32, 25, -21),  TO_F16}};

/* Each 16 products are added exactly, and aligned by their scales alone. */
#define FP4 NVIDIA(64, 35, -139), TO_F32, .c_joins = SOFTMMA_JOIN_PARTS, .parts = 4, \
    .exponents = SOFTMMA_EXPONENTS_SCALES
const smm_named smm_blackwell_mxfp4 = {{.name = "blackwell-mxfp4", FP4}};
const smm_named smm_blackwell_nvfp4 = {{.name = "blackwell-nvfp4", FP4, .scale = SOFTMMA_E4M3, .scale_block = 16}};
// clang-format on
