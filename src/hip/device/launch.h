/* What the host and the kernels agree on.
 *
 * The kernels know nothing of matrices. The host packs register images, and a kernel takes each
 * image of D through a chain of one instruction:
 *
 *     for k from first_step to end_step:
 *         d[batch][row][col] = instruction(a[batch][row][k], b[batch][col][k], d[batch][row][col])
 *
 * The index and A's scale are laid out as A is, and B's scale as B is. */
#ifndef SMM_LAUNCH_H
#define SMM_LAUNCH_H

#include <stdint.h>

enum {
    SMM_BLOCK_WAVES = 4, /* in a block of threads; the tiled kernel sets them two by two */
    SMM_WAVE_TILE = 64   /* rows and columns of outputs that a wave of the tiled kernel holds */
};

/* Of a lane, in any instruction. */
enum { SMM_MAX_INPUT_REGISTERS = 16, SMM_MAX_D_REGISTERS = 32 };

/* The one argument of every kernel. Its numbers count images, of which there are under 2^31. */
typedef struct smm_launch {
    const uint32_t *a, *b, *index, *scale_a, *scale_b;
    uint32_t *d;
    uint32_t batch, rows, cols, depth;
    uint32_t first_step, end_step;
    uint32_t variant; /* which modifiers the instruction gets: see smm_variant */
    uint32_t fp16_ovfl;
    uint32_t a_registers, b_registers, d_registers; /* of a lane */
} smm_launch;

#endif
