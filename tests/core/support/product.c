#include "product.h"

#include "objects.h"

enum { MAX_K = 128, MAX_SCALES = 8 };

softmma_op_desc draw_formats(rng *r, const softmma_instruction *instruction) {
    softmma_op_desc op = {sizeof op, instruction};
    uint32_t has = instruction->modifiers;
    if (has & SOFTMMA_HAS_FORMATS) {
        op.cbsz = rng_between(r, 0, 4);
        op.blgp = rng_between(r, 0, 4);
    }
    if (has & SOFTMMA_HAS_SIGNEDNESS) op.neg = rng_between(r, 0, 3);
    if (has & SOFTMMA_HAS_CLAMP && rng_between(r, 0, 1)) op.flags = SOFTMMA_CLAMP;
    if (has & SOFTMMA_HAS_FP16_OVFL && rng_between(r, 0, 1)) op.flags = SOFTMMA_FP16_OVFL;
    return op;
}

bool can_narrow(const softmma_instruction *instruction) {
    return strncmp(instruction->arch->family, "CDNA", 4) == 0 &&
           (instruction->a == SOFTMMA_F16 || instruction->a == SOFTMMA_BF16);
}

static grid draw_grid(rng *r, const product_plan *plan, softmma_format format, int64_t rows,
                      int64_t cols) {
    int style = plan->styles ? (int)rng_between(r, 0, plan->styles - 1) : 0;
    return grid_new(format, rows, cols, plan->batch, style);
}

static grid draw_input(rng *r, const product_plan *plan, softmma_format format, int64_t rows,
                       int64_t cols) {
    grid x = draw_grid(r, plan, format, rows, cols);
    grid_fill(&x, r, plan->kind);
    return x;
}

/* Those of E4M3 have no sign. */
static grid draw_scales(rng *r, const product_plan *plan, int64_t rows, int64_t cols) {
    grid x = draw_input(r, plan, plan->op.instruction->scale, rows, cols);
    for (int64_t i = 0; x.view.format == SOFTMMA_E4M3 && i < x.batch * rows * cols; i++)
        *(uint8_t *)grid_address(&x, i / cols / rows, i / cols % rows, i % cols) &= 0x7f;
    return x;
}

product product_new(rng *r, product_plan plan) {
    const softmma_instruction *instruction = plan.op.instruction;
    const softmma_op *op = new_op(NULL, plan.op);
    bool sparse = instruction->modifiers & SOFTMMA_HAS_INDEX;
    int64_t a_cols = sparse ? (plan.k + 3) / 4 * 2 : plan.k;
    softmma_format accumulator = plan.accumulator ? plan.accumulator : instruction->d;

    product p = {.op = plan.op};
    p.a = draw_input(r, &plan, softmma_op_layout(op, SOFTMMA_A)->format, plan.m, a_cols);
    p.b = draw_input(r, &plan, softmma_op_layout(op, SOFTMMA_B)->format, plan.k, plan.n);
    p.c = draw_input(r, &plan, plan.c ? plan.c : accumulator, plan.m, plan.n);
    p.d = draw_grid(r, &plan, plan.d ? plan.d : accumulator, plan.m, plan.n);
    if (sparse) {
        p.index = draw_grid(r, &plan, SOFTMMA_U8, plan.m, a_cols);
        grid_fill_indices(&p.index, r);
    }
    if (instruction->modifiers & SOFTMMA_HAS_SCALES) {
        int64_t blocks = (plan.k + instruction->scale_block - 1) / instruction->scale_block;
        p.scale_a = draw_scales(r, &plan, plan.m, blocks);
        p.scale_b = draw_scales(r, &plan, blocks, plan.n);
    }
    p.desc = (softmma_gemm_desc){.size = sizeof p.desc,
                                 .alpha = 1,
                                 .batch = plan.batch,
                                 .arch = instruction->arch->name,
                                 .m = plan.m,
                                 .n = plan.n,
                                 .k = plan.k,
                                 .a = p.a.view,
                                 .b = p.b.view,
                                 .c = p.c.view,
                                 .d = p.d.view,
                                 .instruction = instruction->name,
                                 .accumulator = accumulator,
                                 .flags = plan.op.flags,
                                 .a_index = p.index.view,
                                 .a_scale = p.scale_a.view,
                                 .b_scale = p.scale_b.view};
    return p;
}

product product_plain(const char *arch, const char *name, int m, int n, int k) {
    softmma_op_desc op = {.instruction = test_instruction(arch, name)};
    return product_new(&(rng){1}, (product_plan){op, m, n, k, 1, INPUT_NORMAL});
}

static uint64_t get_or(const grid *x, int64_t batch, int64_t i, int64_t j, uint64_t padding) {
    return i < x->rows && j < x->cols ? grid_get(x, batch, i, j) : padding;
}

static uint64_t recode(softmma_format to, softmma_format from, uint64_t bits) {
    if (to == from) return bits;
    uint64_t result = 0;
    OK(softmma_convert(&result, to, &bits, from, 1, 0, NULL));
    return result;
}

static void ignore(void *user, const softmma_event *event) {
    (void)user, (void)event;
}

/* A trace runs the reference model on one output, where softmma_op_dots would run a wave. */
static uint64_t run_instruction(const product *p, const softmma_op *op, int64_t batch, int64_t i,
                                int64_t j, int64_t first, uint64_t c) {
    int depth = p->op.instruction->k;
    bool sparse = p->index.memory;
    uint64_t a[MAX_K] = {0}, b[MAX_K], index[MAX_K / 2], d;
    uint64_t scale_a[MAX_SCALES], scale_b[MAX_SCALES];
    for (int k = 0; k < depth; k++) {
        if (!sparse) a[k] = get_or(&p->a, batch, i, first + k, 0);
        b[k] = get_or(&p->b, batch, first + k, j, 0);
    }
    for (int s = 0; sparse && s < depth / 2; s++) {
        index[s] = get_or(&p->index, batch, i, first / 2 + s, s % 2);
        a[s / 2 * 4 + index[s]] = get_or(&p->a, batch, i, first / 2 + s, 0);
    }
    int block = p->op.instruction->scale_block;
    uint64_t one = softmma_encode(p->op.instruction->scale, 1, 0);
    for (int s = 0; block && s < depth / block; s++) {
        scale_a[s] = get_or(&p->scale_a, batch, i, first / block + s, one);
        scale_b[s] = get_or(&p->scale_b, batch, first / block + s, j, one);
    }
    softmma_dots dots = {sizeof dots, 1, a, b, &c, &d, index, scale_a, scale_b};
    OK(softmma_op_trace(op, &dots, ignore, NULL));
    return d;
}

static uint64_t run_chain(const product *p, const softmma_op *op, int64_t batch, int64_t i,
                          int64_t j, uint64_t start) {
    softmma_format wide = p->op.instruction->d, narrow = p->desc.accumulator;
    uint64_t c = start;
    for (int64_t first = 0; first < p->desc.k; first += p->op.instruction->k) {
        uint64_t d = run_instruction(p, op, batch, i, j, first, recode(wide, narrow, c));
        c = recode(narrow, wide, d);
    }
    return c;
}

grid product_chains(const product *p) {
    const softmma_op *op = new_op(NULL, p->op);
    softmma_format format = p->desc.accumulator;
    grid chains = grid_new(format, p->desc.m, p->desc.n, p->desc.batch, 0);
    for (int64_t batch = 0; batch < chains.batch; batch++)
        for (int64_t i = 0; i < chains.rows; i++)
            for (int64_t j = 0; j < chains.cols; j++) {
                uint64_t start = 0;
                if (p->desc.flags & SOFTMMA_ACCUMULATE)
                    start = recode(format, p->c.view.format, grid_get(&p->c, batch, i, j));
                grid_set(&chains, batch, i, j, run_chain(p, op, batch, i, j, start));
            }
    return chains;
}
