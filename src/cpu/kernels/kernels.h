/* What the files of one instruction set offer each other. */
#ifndef SMM_KERNELS_H
#define SMM_KERNELS_H

#include "../kernel.h"
#include "vector.h"

/* VNNI changes the integer kernel alone, so that variant shares the rest with plain AVX-512. */
#ifdef __AVX512VNNI__
#define VARIANT avx512vnni
#else
#define VARIANT SMM_ISA
#endif

#define aligned_kernel PER_ISA(smm_aligned_kernel)
#define cdna1_kernel PER_ISA(smm_cdna1_kernel)
#define cdna2_kernel PER_ISA(smm_cdna2_kernel)
#define fma_kernel PER_ISA(smm_fma_kernel)
#define general_kernel PER_ISA(smm_general_kernel)
#define integer_kernel PER_ISA(smm_integer_kernel)
#define gather PER_ISA(smm_gather)

/* Each is for the families of its name, and is NULL for a shape of step that it lacks. */
const smm_kernel *aligned_kernel(const smm_plan *plan);
const smm_kernel *cdna1_kernel(const smm_plan *plan);
const smm_kernel *cdna2_kernel(const smm_plan *plan);
const smm_kernel *fma_kernel(const smm_plan *plan);
const smm_kernel *general_kernel(const smm_plan *plan);
const smm_kernel *integer_kernel(const smm_plan *plan);
const smm_kernel *smm_vnni_kernel(const smm_plan *plan);

void gather(uint32_t *raw, int pitch, const smm_lines *from);

/* Kernels that keep accumulators in registers take this many rows of this many vectors. */
enum { REGISTER_ROWS = 6, REGISTER_VECTORS = 2 };

INLINE void prefetch_vectors(const void *first, int count) {
    for (int at = 0; at < count * VECTOR_BYTES; at += 64)
        __builtin_prefetch((const char *)first + at);
}

INLINE int whole_slabs(int depth) {
    return (depth + SMM_SLAB - 1) / SMM_SLAB * SMM_SLAB;
}

/* The pitch of packed rows of A, in elements. The extra keeps them in different cache sets. */
INLINE int row_pitch(int depth) {
    return whole_slabs(depth) + 16;
}

/* x rounded to the nearest value of f16, ties to even, if that had no largest value. A zero
 * result is +0. Adding a number whose last place is f16's does the rounding. */
INLINE floats round_to_f16(floats x) {
    words power = max_words((words)x & F32_EXPONENT, (words)splat_float(0x1p-14F));
    floats shifter = (floats)(power + (13 << 23) + (1 << 22));
    return (x + shifter) - shifter;
}

#define F16_LARGEST 65504.0F

/* The bits of the NaN of an arithmetic whose results are f32. */
INLINE words own_nan(const smm_plan *plan) {
    return splat((uint32_t)plan->arithmetic.nan);
}

#endif
