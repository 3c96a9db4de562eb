/* Trials of matrices in memory: a ragged GEMM, or one tile through the fragment API. */
#include "analysis/modifiers.h"
#include "analysis/values.h"
#include "trial.h"

#include <inttypes.h>
#include <softmma/softmma.h>
#include <stdio.h>
#include <string.h>

/* More than a block of the GPU's tiled kernel. */
enum { LONG_SIDE = 150 };

/* A batch of matrices with guard bytes around it and in all its gaps. */
typedef struct padded {
    softmma_matrix view;
    softmma_order order;
    int64_t rows, cols, ld;
    uint8_t *memory;
    size_t bytes;
} padded;

typedef struct problem {
    const trial *trial;
    rng r;
    softmma_tile_desc tile;
    int64_t m, n, k, batch;
    enum { FROM_ZERO, FROM_C, ALPHA_AND_BETA } start;
    padded inputs[OPERANDS], results[SIDES];
} problem;

/* ---- Matrices ---- */

static int element_bytes(const padded *x) {
    return softmma_format_describe(x->view.format)->bytes;
}

static void *address(const padded *x, int64_t batch, int64_t i, int64_t j) {
    const softmma_matrix *v = &x->view;
    int64_t index = batch * v->batch_stride + i * v->row_stride + j * v->col_stride;
    return (char *)v->data + index * element_bytes(x);
}

static uint64_t get(const padded *x, int64_t batch, int64_t i, int64_t j) {
    uint64_t bits = 0;
    memcpy(&bits, address(x, batch, i, j), element_bytes(x));
    return bits;
}

/* Half of all leading dimensions are tight. */
static softmma_status allocate(problem *p, padded *x, softmma_format format, int64_t rows,
                               int64_t cols, bool by_columns) {
    int64_t gap = rng_between(&p->r, 0, 1) ? rng_between(&p->r, 1, 9) : 0;
    *x = (padded){.order = by_columns ? SOFTMMA_COL_MAJOR : SOFTMMA_ROW_MAJOR,
                  .rows = rows,
                  .cols = cols,
                  .ld = (by_columns ? rows : cols) + gap};
    int64_t span = x->ld * (by_columns ? cols : rows) + gap;
    x->bytes = GUARD_BYTES + p->batch * span * softmma_format_describe(format)->bytes + GUARD_BYTES;
    ALLOCATE(p->trial->session, x->memory, x->bytes);
    memset(x->memory, GUARD, x->bytes);
    x->view = softmma_matrix_view(x->memory + GUARD_BYTES, format, x->ld, x->order);
    x->view.batch_stride = span;
    return SOFTMMA_OK;
}

static void fill_row(problem *p, softmma_operand operand, int64_t batch, int64_t i) {
    const padded *x = &p->inputs[operand];
    uint32_t pair = 0;
    for (int64_t j = 0; j < x->cols; j++) {
        if (operand == SOFTMMA_INDEX) pair = j % 2 ? pair >> 2 : draw_index_pair(&p->r);
        uint64_t bits =
            operand == SOFTMMA_INDEX ? pair & 3 : input_draw(&p->r, x->view.format, p->trial->kind);
        if (operand >= SOFTMMA_SCALE_A && x->view.format == SOFTMMA_E4M3)
            bits &= 0x7f; /* no sign */
        memcpy(address(x, batch, i, j), &bits, element_bytes(x));
    }
}

/* An index or a scale lies as the matrix that it belongs to does. */
static softmma_status draw_input(problem *p, softmma_operand operand, softmma_format format,
                                 int64_t rows, int64_t cols) {
    static const int layout_bits[OPERANDS] = {1, 2, 4, 1, 1, 2};
    ATTEMPT(allocate(p, &p->inputs[operand], format, rows, cols,
                     p->trial->layout & layout_bits[operand]));
    for (int64_t row = 0; row < p->batch * rows; row++)
        fill_row(p, operand, row / rows, row % rows);
    return SOFTMMA_OK;
}

static softmma_status draw_matrices(problem *p) {
    const softmma_instruction *x = p->trial->op.instruction;
    uint32_t has = x->modifiers;
    int64_t stored = has & SOFTMMA_HAS_INDEX ? (p->k + 3) / 4 * 2 : p->k;
    ATTEMPT(draw_input(p, SOFTMMA_A, p->tile.a, p->m, stored));
    ATTEMPT(draw_input(p, SOFTMMA_B, p->tile.b, p->k, p->n));
    ATTEMPT(draw_input(p, SOFTMMA_D, p->tile.accumulator, p->m, p->n));
    if (has & SOFTMMA_HAS_INDEX) ATTEMPT(draw_input(p, SOFTMMA_INDEX, SOFTMMA_U8, p->m, stored));
    if (x->scale) {
        int64_t scales = ceil_div(p->k, x->scale_block);
        ATTEMPT(draw_input(p, SOFTMMA_SCALE_A, x->scale, p->m, scales));
        ATTEMPT(draw_input(p, SOFTMMA_SCALE_B, x->scale, scales, p->n));
    }
    for (int side = 0; side < SIDES; side++)
        ATTEMPT(allocate(p, &p->results[side], p->tile.accumulator, p->m, p->n,
                         p->inputs[SOFTMMA_D].order == SOFTMMA_COL_MAJOR));
    return SOFTMMA_OK;
}

/* ---- Options ---- */

static softmma_status take_if_legal(problem *p, const softmma_tile_desc *wished) {
    softmma_tile *tile;
    softmma_status status =
        softmma_tile_create_from(&tile, p->trial->pair->contexts[TESTED], wished);
    if (status == SOFTMMA_INVALID || status == SOFTMMA_UNSUPPORTED) return SOFTMMA_OK;
    ATTEMPT(status);
    softmma_tile_destroy(tile);
    p->tile = *wished;
    return SOFTMMA_OK;
}

/* Two instructions down and two deep; now and then with a narrow accumulator or a k order. */
static softmma_status draw_tile(problem *p, const trial *t) {
    *p = (problem){t, {t->seed}};
    const softmma_instruction *x = t->op.instruction;
    softmma_op *op;
    ATTEMPT(softmma_op_create(&op, NULL, &t->op));
    p->tile = (softmma_tile_desc){.size = sizeof p->tile,
                                  .arch = x->arch->name,
                                  .m = 2 * x->m,
                                  .n = x->n,
                                  .k = 2 * x->k,
                                  .a = softmma_op_layout(op, SOFTMMA_A)->format,
                                  .b = softmma_op_layout(op, SOFTMMA_B)->format,
                                  .accumulator = x->d,
                                  .instruction = x->name,
                                  .flags = t->op.flags};
    softmma_op_destroy(op);

    softmma_tile_desc wished = p->tile;
    wished.accumulator = wished.a;
    if (rng_between(&p->r, 0, 3) == 0) ATTEMPT(take_if_legal(p, &wished));
    wished = p->tile;
    wished.k_order = (softmma_k_order)rng_between(&p->r, 1, SOFTMMA_K_ROCWMMA_1_6);
    if (rng_between(&p->r, 0, 3) == 0) ATTEMPT(take_if_legal(p, &wished));
    return SOFTMMA_OK;
}

static void draw_ragged_shape(problem *p) {
    const softmma_instruction *x = p->trial->op.instruction;
    int64_t long_one = rng_between(&p->r, 0, 7);
    p->m = rng_between(&p->r, 1, 2 * x->m + 1) + (long_one == 0 ? LONG_SIDE : 0);
    p->n = rng_between(&p->r, 1, 2 * x->n * x->blocks + 1) + (long_one == 1 ? LONG_SIDE : 0);
    p->k = rng_between(&p->r, 1, 3 * x->k);
    p->batch = rng_between(&p->r, 1, 2);
    p->start = rng_between(&p->r, FROM_ZERO, ALPHA_AND_BETA);
}

/* ---- Running ---- */

typedef softmma_status runner(const problem *p, int side);

static softmma_gemm_desc as_gemm(const problem *p, int side) {
    return (softmma_gemm_desc){.size = sizeof(softmma_gemm_desc),
                               .alpha = p->start == ALPHA_AND_BETA ? -3 : 1,
                               .beta = p->start == ALPHA_AND_BETA ? 5 : 0,
                               .batch = p->batch,
                               .arch = p->tile.arch,
                               .m = p->m,
                               .n = p->n,
                               .k = p->k,
                               .a = p->inputs[SOFTMMA_A].view,
                               .b = p->inputs[SOFTMMA_B].view,
                               .c = p->inputs[SOFTMMA_D].view,
                               .d = p->results[side].view,
                               .instruction = p->tile.instruction,
                               .accumulator = p->tile.accumulator,
                               .flags =
                                   p->tile.flags | (p->start == FROM_C ? SOFTMMA_ACCUMULATE : 0),
                               .k_order = p->tile.k_order,
                               .tile_k = p->tile.k_order ? p->tile.k : 0,
                               .a_index = p->inputs[SOFTMMA_INDEX].view,
                               .a_scale = p->inputs[SOFTMMA_SCALE_A].view,
                               .b_scale = p->inputs[SOFTMMA_SCALE_B].view};
}

static softmma_status run_gemm(const problem *p, int side) {
    softmma_gemm_desc desc = as_gemm(p, side);
    return softmma_gemm(p->trial->pair->contexts[side], &desc);
}

static softmma_status multiply_fragments(softmma_fragment *const f[OPERANDS]) {
    softmma_fragment *a = f[SOFTMMA_A], *b = f[SOFTMMA_B], *sum = f[SOFTMMA_D];
    if (f[SOFTMMA_INDEX]) return softmma_mma_sparse(sum, a, f[SOFTMMA_INDEX], b, sum);
    if (!f[SOFTMMA_SCALE_A]) return softmma_mma(sum, a, b, sum);
    return softmma_mma_scaled(sum, a, f[SOFTMMA_SCALE_A], b, f[SOFTMMA_SCALE_B], sum);
}

/* Leaves `fragments` for the caller to destroy. */
static softmma_status run_tile(const problem *p, const softmma_tile *tile,
                               softmma_fragment *fragments[OPERANDS], const padded *result) {
    for (softmma_operand operand = SOFTMMA_A; (int)operand < OPERANDS; operand++) {
        const padded *x = &p->inputs[operand];
        if (!x->memory) continue;
        ATTEMPT(softmma_fragment_create(&fragments[operand], tile, operand));
        ATTEMPT(softmma_fragment_load(fragments[operand], x->view.data, x->ld, x->order));
    }
    ATTEMPT(multiply_fragments(fragments));
    return softmma_fragment_store(result->view.data, fragments[SOFTMMA_D], result->ld,
                                  result->order);
}

static softmma_status run_fragments(const problem *p, int side) {
    softmma_tile *tile;
    ATTEMPT(softmma_tile_create_from(&tile, p->trial->pair->contexts[side], &p->tile));
    softmma_fragment *fragments[OPERANDS] = {0};
    softmma_status status = run_tile(p, tile, fragments, &p->results[side]);
    for (int x = 0; x < OPERANDS; x++)
        softmma_fragment_destroy(fragments[x]);
    softmma_tile_destroy(tile);
    return status;
}

/* ---- Comparing ---- */

/* One instruction of an output's chain. */
typedef struct link {
    const problem *problem;
    int64_t batch, i, j, first_k;
} link;

static uint64_t read_link(const void *source, softmma_operand operand, int k) {
    const link *at = source;
    const softmma_instruction *instruction = at->problem->trial->op.instruction;
    const padded *x = &at->problem->inputs[operand];
    bool is_scale = operand == SOFTMMA_SCALE_A || operand == SOFTMMA_SCALE_B;
    bool of_b = operand == SOFTMMA_B || operand == SOFTMMA_SCALE_B;
    bool halved = !of_b && at->problem->inputs[SOFTMMA_INDEX].memory;
    int64_t position = at->first_k / (is_scale ? instruction->scale_block : 1 + halved) + k;
    if (position < (of_b ? x->rows : x->cols))
        return of_b ? get(x, at->batch, position, at->j) : get(x, at->batch, at->i, position);
    if (operand == SOFTMMA_INDEX) return k % 2;
    return is_scale ? scale_one_of(instruction) : 0;
}

/* Walks the chain in rising k, to the first instruction on which the backends differ. */
static softmma_status find_case(link at, mismatch *m) {
    const problem *p = at.problem;
    const softmma_instruction *instruction = p->trial->op.instruction;
    bool from_c = p->start == FROM_C && p->tile.accumulator == instruction->d;
    m->op = p->trial->op;
    m->trusted_d = from_c ? get(&p->inputs[SOFTMMA_D], at.batch, at.i, at.j) : 0;
    for (; at.first_k < p->k && !m->has_case; at.first_k += instruction->k) {
        case_gather(&m->one, instruction, read_link, &at);
        m->one.c = m->trusted_d;
        ATTEMPT(mismatch_rerun(p->trial->pair, m, &m->has_case));
    }
    return SOFTMMA_OK;
}

static void describe(char text[WHERE_BYTES], const problem *p, const char *what) {
    static const char *const starts[] = {"from 0", "from C", "alpha -3, beta 5"};
    char modifiers[MODIFIERS_TEXT_BYTES];
    snprintf(text, WHERE_BYTES,
             "%s of %" PRId64 " x %" PRId64 " x %" PRId64 " (%s, %s accumulator, k order %d, "
             "layout %d%s%s)",
             what, p->m, p->n, p->k, starts[p->start], name_of(p->tile.accumulator),
             p->tile.k_order, p->trial->layout,
             *modifiers_format(modifiers, &p->trial->op) ? ", " : "", modifiers);
}

/* Turns each output back into guard bytes as it goes, so that at the end there are no others. */
static softmma_status compare(const problem *p, const char *what, outcome *out) {
    char product[WHERE_BYTES];
    describe(product, p, what);
    out->outputs += p->batch * p->m * p->n;
    for (int64_t output = 0; output < p->batch * p->m * p->n; output++) {
        link at = {p, output / p->n / p->m, output / p->n % p->m, output % p->n};
        uint64_t results[SIDES];
        for (int side = 0; side < SIDES; side++) {
            const padded *d = &p->results[side];
            results[side] = get(d, at.batch, at.i, at.j);
            memset(address(d, at.batch, at.i, at.j), GUARD, element_bytes(d));
        }
        if (!results_agree(p->trial->pair, p->trial->op.instruction, p->tile.accumulator,
                           results) &&
            outcome_note(out,
                         "%s, at row %" PRId64 ", column %" PRId64 ": %" PRIx64 " for %" PRIx64,
                         product, at.i, at.j, results[TESTED], results[TRUSTED]))
            ATTEMPT(find_case(at, &out->first));
    }
    for (int side = 0; side < SIDES; side++)
        if (!guard_is_whole(p->results[side].memory, p->results[side].bytes))
            outcome_note(out, "%s, in the guard bytes around D", product);
    return SOFTMMA_OK;
}

static softmma_status solve(problem *p, runner *run, const char *what, outcome *out) {
    ATTEMPT(draw_matrices(p));
    ATTEMPT(evidence_for(p->trial->session, as_gemm(p, TRUSTED), &out->evidence));
    for (int side = 0; side < SIDES; side++)
        ATTEMPT(run(p, side));
    return compare(p, what, out);
}

softmma_status try_gemm(const trial *t, outcome *out) {
    problem p;
    ATTEMPT(draw_tile(&p, t));
    draw_ragged_shape(&p);
    return solve(&p, run_gemm, "a GEMM", out);
}

softmma_status try_fragments(const trial *t, outcome *out) {
    problem p;
    ATTEMPT(draw_tile(&p, t));
    p.m = p.tile.m;
    p.n = p.tile.n;
    p.k = p.tile.k;
    p.batch = 1;
    p.start = FROM_C;
    return solve(&p, run_fragments, "fragments", out);
}
