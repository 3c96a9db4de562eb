/* One instruction set's kernels, by arithmetic. */
#include "kernels.h"

static const smm_kernel *tuned_kernel(const smm_plan *plan) {
    switch (plan->family) {
    case SMM_NO_FAMILY: return NULL;
#ifdef __AVX512VNNI__
    case SMM_FAMILY_INTEGER: return smm_vnni_kernel(plan);
#else
    case SMM_FAMILY_INTEGER: return integer_kernel(plan);
#endif
    case SMM_FAMILY_FMA: return fma_kernel(plan);
    case SMM_FAMILY_CDNA1: return cdna1_kernel(plan);
    case SMM_FAMILY_CDNA2: return cdna2_kernel(plan);
    default: return aligned_kernel(plan);
    }
}

static const smm_kernel *kernel_for(const smm_plan *plan) {
    const smm_kernel *tuned = tuned_kernel(plan);
    return tuned ? tuned : general_kernel(plan);
}

/* Only CDNA's accumulators are narrowed. Its one NaN has no low bits, and stays as it is. */
INLINE floats narrowed(floats x, softmma_format format) {
    words bits = (words)x;
    if (format == SOFTMMA_BF16) return (floats)((bits + 0x7fff + (bits >> 16 & 1)) & 0xffff0000);
    words rounded = SELECT(magnitude(x) < 65520, round_to_f16(magnitude(x)), splat(F32_EXPONENT));
    return SELECT(is_nan(x), x, (floats)(rounded | (bits & F32_SIGN)));
}

static void narrow(const smm_tile_work *work, softmma_format format) {
    for (int i = 0; i < work->rows; i++) {
        floats *row = (floats *)((float *)work->c + i * work->pitch);
        for (int v = 0; v * LANES < work->cols; v++)
            row[v] = narrowed(row[v], format);
    }
}

#define QUOTE(name) QUOTE_NOW(name)
#define QUOTE_NOW(name) #name

#if VECTOR_BYTES == 64
extern const smm_isa smm_isa_avx2;
#define NARROWER (&smm_isa_avx2)
#else
#define NARROWER NULL
#endif

const smm_isa PASTE(smm_isa, VARIANT) = {QUOTE(VARIANT), kernel_for, gather, narrow, NARROWER};
