/* Instructions on the vector kernels: register images are read into small matrices, multiplied
 * as one strip of a GEMM is, and written back. It all happens on the stack. */
#include "../fpenv.h"
#include "../parallel.h"
#include "../status.h"
#include "cpu.h"
#include "operands.h"

#include <assert.h>
#include <stdlib.h>

enum {
    MAX_SIDE = 32,     /* an instruction's m or n */
    MAX_VALUES = 2048, /* of A or B, with padding */
    PACKED_BYTES = 54 << 10,
    LANE_RUN = 16,
    SCALES_PER_ROW = SMM_MAX_DEPTH / SMM_SCALE_BLOCK
};

/* Where an operand's elements are read from, as a matrix whose rows run across lanes: A is
 * transposed. Each address is 32 * a word's index, plus the bit. */
typedef struct map {
    uint16_t *addresses; /* [part][line][i] */
    int lines, length;
    bool in_runs; /* each LANE_RUN elements lie in adjacent lanes, each within one register */
} map;

/* A part is a block of the instruction or, with OWN_COPY, the rows that share a copy. */
typedef struct prepared {
    smm_plan plan;
    int parts, rows, cols;
    map maps[SMM_OPERANDS];
    uint16_t addresses[];
} prepared;

static bool is_transposed(softmma_operand operand) {
    return operand == SOFTMMA_A || operand == SOFTMMA_INDEX || operand == SOFTMMA_SCALE_A;
}

static int copies_used(const smm_wave *w) {
    return w->desc.flags & SOFTMMA_OWN_COPY ? w->layouts[SOFTMMA_A].shape.copies : 1;
}

static uint16_t address_of(const smm_wave *w, softmma_operand operand, int part, int line, int i) {
    int copies = copies_used(w), copy = part % copies;
    softmma_element e = {line, i, part / copies};
    if (is_transposed(operand)) e = (softmma_element){i, line, e.block};
    if (is_transposed(operand) || operand == SOFTMMA_D) e.row = e.row * copies + copy;
    int place = smm_wave_source(w, operand, e, operand == SOFTMMA_D ? 0 : copy);
    softmma_location at = smm_location(&w->layouts[operand], place);
    return (uint16_t)((at.reg * w->desc.wave + at.lane) * 32 + at.bit);
}

static void fill_map(map *m, const smm_wave *w, softmma_operand operand, int parts) {
    const softmma_layout *shape = &w->layouts[operand].shape;
    m->lines = is_transposed(operand) ? shape->cols : shape->rows;
    m->length = is_transposed(operand) ? shape->rows : shape->cols;
    if (is_transposed(operand)) m->length /= copies_used(w);
    if (operand == SOFTMMA_D) m->lines /= copies_used(w);
    m->in_runs = m->length % LANE_RUN == 0 && 32 % shape->bits == 0;

    uint16_t *at = m->addresses;
    for (int part = 0; part < parts; part++)
        for (int line = 0; line < m->lines; line++)
            for (int i = 0; i < m->length; i++, at++) {
                *at = address_of(w, operand, part, line, i);
                if (i % LANE_RUN && *at != at[-1] + 32) m->in_runs = false;
            }
}

softmma_status smm_cpu_prepare(softmma_op *op) {
    const smm_wave *w = &op->wave;
    const softmma_instruction *instruction = w->desc.instruction;
    smm_plan plan;
    if (!smm_plan_init(&plan, smm_context_isa(op->context), &w->arithmetic, w->sparse, w->scaled,
                       instruction->n))
        return SOFTMMA_OK;

    size_t starts[SMM_OPERANDS + 1] = {0};
    for (int operand = 0; operand < SMM_OPERANDS; operand++) {
        const softmma_layout *shape = &w->layouts[operand].shape;
        starts[operand + 1] =
            starts[operand] + (size_t)shape->blocks * shape->rows * shape->cols * shape->copies;
    }
    prepared *p = op->state = calloc(1, sizeof *p + starts[SMM_OPERANDS] * sizeof *p->addresses);
    if (!p) return SMM_NO_MEMORY("an op");
    *p = (prepared){plan, instruction->blocks * copies_used(w), instruction->m / copies_used(w),
                    instruction->n};
    for (softmma_operand operand = SOFTMMA_A; smm_is_operand(operand); operand++) {
        p->maps[operand].addresses = p->addresses + starts[operand];
        if (smm_wave_has(w, operand)) fill_map(&p->maps[operand], w, operand, p->parts);
    }
    int depth = w->arithmetic.products;
    assert(smm_whole_lines(plan.kernel->a_bytes(&plan, p->rows, depth)) +
               smm_panel_bytes(&plan, depth) <=
           PACKED_BYTES);
    return SOFTMMA_OK;
}

/* One part of one execution. */
typedef struct part {
    const prepared *prepared;
    const smm_wave *wave;
    int index;
} part;

static const uint16_t *addresses_of(const part *p, softmma_operand operand) {
    const map *m = &p->prepared->maps[operand];
    return m->addresses + p->index * m->lines * m->length;
}

static inline void read_run(uint32_t *restrict to, const uint32_t *restrict words, int bit,
                            uint32_t mask) {
    for (int i = 0; i < LANE_RUN; i++)
        to[i] = words[i] >> bit & mask;
}

static inline void write_run(uint32_t *restrict words, const uint32_t *restrict from, int bit,
                             uint32_t mask) {
    for (int i = 0; i < LANE_RUN; i++)
        words[i] = (words[i] & ~(mask << bit)) | from[i] << bit;
}

/* Reads an operand's lines into raw rows. */
static void read_lines(const part *p, softmma_operand operand, const uint32_t *image, uint32_t *raw,
                       int pitch) {
    map m = p->prepared->maps[operand];
    softmma_layout shape = p->wave->layouts[operand].shape;
    const uint16_t *at = addresses_of(p, operand);
    for (int line = 0; line < m.lines; line++, at += m.length)
        if (m.in_runs)
            for (int i = 0; i < m.length; i += LANE_RUN)
                read_run(raw + line * pitch + i, image + at[i] / 32, at[i] % 32,
                         (uint32_t)smm_mask(shape.bits));
        else
            for (int i = 0; i < m.length; i++)
                smm_store(raw, line * pitch + i, shape.bits == 64 ? 8 : 4,
                          smm_register_read(&shape, image + at[i] / 32, at[i] % 32));
}

static void write_d(const part *p, uint32_t *image, const uint32_t *raw, int pitch) {
    map m = p->prepared->maps[SOFTMMA_D];
    softmma_layout shape = p->wave->layouts[SOFTMMA_D].shape;
    const uint16_t *at = addresses_of(p, SOFTMMA_D);
    for (int line = 0; line < m.lines; line++, at += m.length)
        if (m.in_runs)
            for (int i = 0; i < m.length; i += LANE_RUN)
                write_run(image + at[i] / 32, raw + line * pitch + i, at[i] % 32,
                          (uint32_t)smm_mask(shape.bits));
        else
            for (int i = 0; i < m.length; i++)
                smm_register_write(&shape, image + at[i] / 32, at[i] % 32,
                                   smm_load(raw, line * pitch + i, shape.bits == 64 ? 8 : 4));
}

/* Reads A, its index or its scales into rows `pitch` apart. */
static void read_rows(const part *p, softmma_operand operand, const uint32_t *image, uint32_t *raw,
                      int pitch) {
    const map *m = &p->prepared->maps[operand];
    int size = p->wave->layouts[operand].shape.bits == 64 ? 8 : 4;
    _Alignas(64) uint32_t lines[MAX_VALUES];
    read_lines(p, operand, image, lines, m->length);
    p->prepared->plan.isa->gather(raw, pitch,
                                  &(smm_lines){(const char *)lines, size, (int64_t)m->length * size,
                                               size, m->length, m->lines});
}

/* x = (x & ~clear) ^ flip, for every `stride`th of `count` raw values. */
static void change_signs(uint32_t *raw, int size, int first, int count, int stride, uint64_t clear,
                         uint64_t flip) {
    for (int i = first; (clear || flip) && i < count; i += stride)
        smm_store(raw, i, size, (smm_load(raw, i, size) & ~clear) ^ flip);
}

static int value_bytes(const part *p) {
    return smm_bytes(smm_held_as(p->wave->arithmetic.d));
}

static void pack_a(const part *p, const softmma_images *images, void *packed) {
    const smm_plan *plan = &p->prepared->plan;
    int rows = p->prepared->rows, depth = plan->arithmetic.products, size = value_bytes(p);
    int pitch = (int)smm_round_up(depth, 16);
    _Alignas(64) uint32_t values[MAX_VALUES], index[MAX_VALUES / 2],
        scales[MAX_SIDE * SCALES_PER_ROW];
    if (depth < pitch) memset(values, 0, (size_t)rows * pitch * size);
    if (depth < pitch && plan->sparse) memset(index, 0, sizeof *index * rows * pitch);
    read_rows(p, SOFTMMA_A, images->a, values, pitch);
    if (plan->sparse) read_rows(p, SOFTMMA_INDEX, images->index, index, pitch);
    if (plan->scaled) read_rows(p, SOFTMMA_SCALE_A, images->scale_a, scales, SCALES_PER_ROW);
    for (int odd = 0; odd < 2; odd++)
        change_signs(values, size, odd, rows * pitch, 2, 0, p->wave->a_flip[odd]);
    plan->kernel->pack_a(plan, packed, &(smm_raw){values, index, scales, pitch}, rows, depth);
}

/* 16-bit accumulators, each in a word, to f32 or back. */
static void convert_words(uint32_t *c, int count, softmma_format format, bool widens) {
    uint16_t halves[MAX_SIDE * SMM_MAX_COLS];
    for (int i = 0; widens && i < count; i++)
        halves[i] = (uint16_t)c[i];
    if (widens)
        smm_convert(c, SOFTMMA_F32, halves, format, count, 0);
    else
        smm_convert(halves, format, c, SOFTMMA_F32, count, 0);
    for (int i = 0; !widens && i < count; i++)
        c[i] = halves[i];
}

static void execute_part(const part *p, const softmma_images *images) {
    const smm_plan *plan = &p->prepared->plan;
    const smm_kernel *kernel = plan->kernel;
    int rows = p->prepared->rows, cols = p->prepared->cols, depth = plan->arithmetic.products;
    int size = value_bytes(p), words = size / 4, lines = depth << plan->sparse;
    int pitch = (int)smm_round_up(cols, kernel->cols);
    _Alignas(64) char a[PACKED_BYTES];
    char *b = a + smm_whole_lines(kernel->a_bytes(plan, rows, depth));
    pack_a(p, images, a);

    _Alignas(64) uint32_t raw_b[2 * MAX_VALUES], scales[SMM_MAX_K / SMM_SCALE_BLOCK * SMM_MAX_COLS];
    _Alignas(64) uint32_t c[MAX_SIDE * SMM_MAX_COLS];
    memset(raw_b, 0, smm_round_up(lines, SMM_SLAB) * pitch * size);
    read_lines(p, SOFTMMA_B, images->b, raw_b, pitch);
    if (plan->scaled) {
        memset(scales, 0, sizeof scales);
        read_lines(p, SOFTMMA_SCALE_B, images->scale_b, scales, pitch);
    }
    if (cols % kernel->cols) memset(c, 0, (size_t)rows * pitch * size);
    read_lines(p, SOFTMMA_D, images->c, c, pitch);
    change_signs(c, size, 0, rows * pitch, 1, p->wave->c_clear, p->wave->c_flip);
    bool is_16_bit = smm_bytes(plan->arithmetic.d) == 2;
    if (is_16_bit) convert_words(c, rows * pitch, plan->arithmetic.d, true);

    for (int col = 0; col < cols; col += kernel->cols) {
        for (int k = 0; k < lines; k += SMM_SLAB)
            kernel->pack_b(plan, b,
                           &(smm_raw){raw_b + (k * pitch + col) * words, NULL,
                                      scales + k / SMM_SLAB * pitch + col, pitch,
                                      smm_min(SMM_SLAB, lines - k)},
                           k);
        kernel->multiply(plan, &(smm_tile_work){c + col * words, pitch, rows,
                                                smm_min(kernel->cols, cols - col), a, b, depth, 0,
                                                depth});
    }
    if (is_16_bit) convert_words(c, rows * pitch, plan->arithmetic.d, false);
    write_d(p, images->d, c, pitch);
}

static void execute_one(const softmma_op *op, const softmma_images *images) {
    const smm_layout *d = &op->wave.layouts[SOFTMMA_D];
    if (images->d != images->c)
        memcpy(images->d, images->c, smm_image_words(d) * sizeof *images->d);
    for (part p = {op->state, &op->wave, 0}; p.index < p.prepared->parts; p.index++)
        execute_part(&p, images);
}

typedef struct batch {
    const softmma_op *op;
    const softmma_images *images;
} batch;

static void run_task(const void *argument, int64_t task, const smm_worker *worker) {
    (void)worker;
    const batch *b = argument;
    softmma_images one = smm_images_at(&b->op->wave, b->images, task);
    execute_one(b->op, &one);
}

softmma_status smm_cpu_execute(const softmma_op *op, const softmma_images *images) {
    if (!op->state) return smm_reference_backend.execute(op, images);
    if (images->count == 1) {
        smm_fpenv saved = smm_fpenv_enter();
        execute_one(op, images);
        smm_fpenv_leave(saved);
        return SOFTMMA_OK;
    }
    double nanoseconds = (double)images->count * smm_wave_products(&op->wave) / 4;
    return smm_parallel(&(smm_work){run_task, &(batch){op, images}, images->count,
                                    smm_threads_for(op->context, nanoseconds)});
}
