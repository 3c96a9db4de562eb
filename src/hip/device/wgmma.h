/* The body of the kernels for Hopper's wgmma, in which a block's four waves take one image of D.
 *
 * The images are mma.sync's, with 64 rows in place of 16. Each wave takes 16 of those rows, in the
 * registers in which mma.sync would have them. B must be in shared memory, as two matrices of 8
 * columns by 16 bytes of k, one after the other; and that is just how its image lies. */
#ifndef SMM_WGMMA_H
#define SMM_WGMMA_H

#include "kernels.h"

enum { GROUP_A_REGISTERS = 4, B_WORDS = 2 * WAVE, B_MATRIX_BYTES = 128 };

static __gpu_local uint32_t shared_b[B_WORDS]
    __attribute__((aligned(B_MATRIX_BYTES), loader_uninitialized));

/* Where B is, and the step from one of its matrices to the next along k, in units of 16 bytes.
 * The upper word would hold a step along n and a swizzle. */
GPU_INLINE input descriptor_of_b(void) {
    uint32_t address = (uint32_t)(uintptr_t)shared_b & 0x3ffff;
    return (input){.words = {address / 16 | B_MATRIX_BYTES / 16 << 16}};
}

/* The first half of an image's registers has the lower k, and a register has 8 rows. */
GPU_INLINE input own_rows_of_a(const uint32_t *lane, uint32_t wave, form f) {
    input a = {0};
    GPU_UNROLL
    for (uint32_t r = 0; r < GROUP_A_REGISTERS; r++)
        a.words[r] = lane[(r / 2 * (f.a / 2) + 2 * wave + r % 2) * WAVE];
    return a;
}

GPU_INLINE void share_b(const uint32_t *image) {
    __gpu_sync_threads(); /* every wave has finished with the last one */
    if (GPU_THREAD < B_WORDS) shared_b[GPU_THREAD] = image[GPU_THREAD];
    GPU_ASSEMBLY("fence.proxy.async.shared::cta;" : : : "memory");
    __gpu_sync_threads();
}

GPU_INLINE void group_chain(const smm_launch *l, step *execute, form f) {
    uint32_t image = GPU_BLOCK, wave = GPU_THREAD / WAVE, registers = f.d / SMM_BLOCK_WAVES;
    uint32_t row = image / l->cols, col = row / l->rows * l->cols + image % l->cols;
    uint32_t *own_d = l->d + lane_of(image, f.d) + wave * registers * WAVE;

    uint32_t d[SMM_MAX_D_REGISTERS];
    load(d, registers, own_d, registers);
    input b = descriptor_of_b();
    for (uint32_t k = l->first_step; k < l->end_step; k++) {
        input a = own_rows_of_a(l->a + lane_of(row * l->depth + k, f.a), wave, f);
        share_b(l->b + (uint64_t)(col * l->depth + k) * B_WORDS);
        execute(d, &a, &b, l->variant);
    }
    store(own_d, d, registers);
}

#endif
