/* Kernels that libxsmm generates at run time, one for each shape of small product. */
#ifndef SMM_JIT_H
#define SMM_JIT_H

#include "emulator/format.h"

/* libxsmm's offsets have 32 bits, and these keep them far from overflowing. */
enum { SMM_JIT_MAX_EXTENT = 256, SMM_JIT_MAX_LD = 8192 };

enum smm_jit_flags {
    SMM_JIT_F64 = 1,          /* else f32 */
    SMM_JIT_TRANSPOSED_A = 2, /* A is column-major */
    SMM_JIT_ADDS = 4,         /* D += A B, and not D = A B */
    SMM_JIT_CHAIN = 8         /* each output must be one chain of FMAs over rising k */
};

/* Of row-major arrays. */
typedef struct smm_jit_shape {
    int32_t m, n, k, lda, ldb, ldd;
    uint32_t flags;
} smm_jit_shape;

/* B comes first, since libxsmm is column-major. */
typedef void smm_jit_kernel(const void *b, const void *a, void *d);

/* NULL if the CPU lacks AVX2, executable memory is denied or the cache is full. Kernels last as
 * long as the process. */
smm_jit_kernel *smm_jit_find(const smm_jit_shape *shape);

/* Whether a kernel's outputs are what SMM_JIT_CHAIN asks for, but for the bits of a NaN. */
bool smm_jit_is_chain(smm_jit_kernel *kernel, const smm_jit_shape *shape);

#endif
