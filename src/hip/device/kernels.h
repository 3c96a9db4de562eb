/* The bodies of the kernels. The generated source defines WAVE, includes this, and then gives
 * each instruction a `step` and a kernel that inlines one of these around it. */
#ifndef SMM_KERNELS_H
#define SMM_KERNELS_H

#include "gpu.h"
#include "launch.h"
#include "narrow.h"

/* A lane's share of A or of B, and of what goes with it. */
typedef struct input {
    uint32_t words[SMM_MAX_INPUT_REGISTERS];
    uint32_t index, scale;
} input;

/* Executes the instruction once, with the modifiers that `variant` stands for. */
typedef void step(uint32_t *d, const input *a, const input *b, uint32_t variant);

/* A step opens and closes with these, and has `a`, `b` and `d` in between. */
#define OPERANDS(A, B, D)                                                                          \
    A a;                                                                                           \
    B b;                                                                                           \
    D d;                                                                                           \
    __builtin_memcpy(&a, in_a->words, sizeof a);                                                   \
    __builtin_memcpy(&b, in_b->words, sizeof b);                                                   \
    __builtin_memcpy(&d, in_d, sizeof d)
#define RESULT __builtin_memcpy(in_d, &d, sizeof d)

/* What a kernel knows of its instruction when it is compiled. */
typedef struct form {
    uint32_t a, b, d; /* registers of a lane */
    uint32_t sparse, scaled;
} form;

/* Where this lane's first register is, in an array of images. */
GPU_INLINE uint64_t lane_of(uint32_t image, uint32_t registers) {
    return (uint64_t)image * registers * WAVE + GPU_THREAD % WAVE;
}

GPU_INLINE void load(uint32_t *words, uint32_t room, const uint32_t *from, uint32_t registers) {
    GPU_UNROLL
    for (uint32_t r = 0; r < room; r++)
        words[r] = r < registers ? from[r * WAVE] : 0;
}

GPU_INLINE void store(uint32_t *to, const uint32_t *words, uint32_t registers) {
    GPU_UNROLL
    for (uint32_t r = 0; r < registers; r++)
        to[r * WAVE] = words[r];
}

/* The image of D that this wave takes, where each takes one. */
GPU_INLINE uint32_t own_image(void) {
    return GPU_BLOCK * SMM_BLOCK_WAVES + GPU_THREAD / WAVE;
}

/* Serves any instruction and any modifiers. */
GPU_INLINE void chain(const smm_launch *l, step *execute, form f) {
    uint32_t image = own_image();
    if (image >= l->batch * l->rows * l->cols) return;
    uint32_t row = image / l->cols, col = row / l->rows * l->cols + image % l->cols;

    uint32_t d[SMM_MAX_D_REGISTERS];
    load(d, f.d, l->d + lane_of(image, f.d), f.d);
    for (uint32_t k = l->first_step; k < l->end_step; k++) {
        uint32_t of_a = row * l->depth + k, of_b = col * l->depth + k;
        input a, b;
        load(a.words, SMM_MAX_INPUT_REGISTERS, l->a + lane_of(of_a, f.a), f.a);
        load(b.words, SMM_MAX_INPUT_REGISTERS, l->b + lane_of(of_b, f.b), f.b);
        a.index = f.sparse ? l->index[lane_of(of_a, 1)] : 0;
        a.scale = f.scaled ? l->scale_a[lane_of(of_a, 1)] : 0;
        b.scale = f.scaled ? l->scale_b[lane_of(of_b, 1)] : 0;
        execute(d, &a, &b, l->variant);
    }
    store(l->d + lane_of(image, f.d), d, f.d);
}

/* A wave's tile, in images. Past an edge of D it repeats the last image and stores nothing. */
typedef struct tile {
    uint32_t batch, row, col;
} tile;

enum { TILE_ROWS = SMM_WAVE_TILE / 16, MAX_TILE_COLS = SMM_WAVE_TILE / 8, MAX_TILE_REGISTERS = 8 };

GPU_INLINE tile own_tile(const smm_launch *l, uint32_t cols) {
    uint32_t across = (l->cols + 2 * cols - 1) / (2 * cols);
    uint32_t down = (l->rows + 2 * TILE_ROWS - 1) / (2 * TILE_ROWS);
    uint32_t block = GPU_BLOCK, wave = GPU_THREAD / WAVE;
    tile t = {block / across / down, (block / across % down * 2 + wave / 2) * TILE_ROWS,
              (block % across * 2 + wave % 2) * cols};
    return t;
}

GPU_INLINE uint32_t row_of(const smm_launch *l, tile t, uint32_t i) {
    return t.batch * l->rows + (t.row + i < l->rows ? t.row + i : l->rows - 1);
}

GPU_INLINE uint32_t col_of(const smm_launch *l, tile t, uint32_t j) {
    return t.col + j < l->cols ? t.col + j : l->cols - 1;
}

GPU_INLINE uint32_t *d_of(const smm_launch *l, tile t, uint32_t i, uint32_t j, form f) {
    return l->d + lane_of(row_of(l, t, i) * l->cols + col_of(l, t, j), f.d);
}

/* The same for a dense 16-row instruction without modifiers, but each image that a wave loads
 * serves a whole row or column of its tile. Images are read in order, so the caches do the rest. */
GPU_INLINE void tiled(const smm_launch *l, step *execute, form f, uint32_t cols) {
    tile t = own_tile(l, cols);
    if (t.row >= l->rows || t.col >= l->cols) return;

    uint32_t d[TILE_ROWS * MAX_TILE_COLS][MAX_TILE_REGISTERS];
    GPU_UNROLL
    for (uint32_t at = 0; at < TILE_ROWS * cols; at++)
        load(d[at], f.d, d_of(l, t, at / cols, at % cols, f), f.d);

    for (uint32_t k = l->first_step; k < l->end_step; k++) {
        input a[TILE_ROWS], b[MAX_TILE_COLS];
        GPU_UNROLL
        for (uint32_t i = 0; i < TILE_ROWS; i++)
            load(a[i].words, f.a, l->a + lane_of(row_of(l, t, i) * l->depth + k, f.a), f.a);
        GPU_UNROLL
        for (uint32_t j = 0; j < cols; j++) {
            uint32_t col = t.batch * l->cols + col_of(l, t, j);
            load(b[j].words, f.b, l->b + lane_of(col * l->depth + k, f.b), f.b);
        }
        GPU_UNROLL
        for (uint32_t at = 0; at < TILE_ROWS * cols; at++)
            execute(d[at], &a[at / cols], &b[at % cols], 0);
    }

    GPU_UNROLL
    for (uint32_t at = 0; at < TILE_ROWS * cols; at++)
        if (t.row + at / cols < l->rows && t.col + at % cols < l->cols)
            store(d_of(l, t, at / cols, at % cols, f), d[at], f.d);
}

/* Runs between the steps of a chain whose accumulator is narrower than the instruction's. */
GPU_INLINE void narrow(const smm_launch *l, uint32_t rounded(uint32_t)) {
    uint32_t image = own_image();
    if (image >= l->batch * l->rows * l->cols) return;
    uint32_t *d = l->d + lane_of(image, l->d_registers);
    for (uint32_t r = 0; r < l->d_registers; r++)
        d[r * WAVE] = rounded(d[r * WAVE]);
}

GPU_KERNEL void narrow_f16(smm_launch l) {
    narrow(&l, smm_narrow_to_f16);
}

GPU_KERNEL void narrow_bf16(smm_launch l) {
    narrow(&l, smm_narrow_to_bf16);
}

#endif
