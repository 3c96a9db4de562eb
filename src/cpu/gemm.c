/* GEMM on the vector kernels.
 *
 * A task is one block of the output, which one thread takes through the whole of k. For each
 * stretch of k it packs the block's columns of B; then, strip by strip, it packs rows of A and
 * multiplies them by each panel of B. Memory is bounded by the block, whatever the matrices. */
#include "../parallel.h"
#include "cpu.h"
#include "operands.h"
#include "packed.h"

#include <stdatomic.h>

enum {
    MAX_BLOCK = 1024, /* rows or columns; packing is repeated for each block */
    GOOD_BLOCK = 256, /* worth halving, for balance, while larger than this */
    /* Where few rows use B, packing it is the work. A piece that stays in the cache is cut so that
     * it is read in long lines: narrow if B is stored by columns, and shallow if by rows. */
    FEW_ROWS = 32,
    NARROW_BLOCK = 128,
    SHALLOW_DEPTH = 128,
    SHORTEST_COLUMN = 16, /* that is worth gathering */
    TASKS_PER_THREAD = 4
};

typedef struct product {
    smm_job job;
    smm_plan plan;
    softmma_format held; /* the accumulators' format in the kernel */
    int block_rows, block_cols, depth;
    int64_t row_blocks, col_blocks;
    int64_t whole_blocks; /* the rest go in quarters, so that the threads finish together */
    int pitch;            /* of the accumulators */
    size_t a_at, b_at, c_at, scratch_bytes; /* raw values come first */
    atomic_llong general_steps;
} product;

/* The part of the output in hand, and where its accumulators are. */
typedef struct strip {
    int64_t batch, row, col;
    int rows, cols;
    char *c;
} strip;

static size_t row_bytes(const product *p) {
    return (size_t)p->pitch * smm_bytes(p->held);
}

static void start_chains(const product *p, const strip *s) {
    const smm_job *job = &p->job;
    memset(s->c, 0, smm_round_up(s->rows, p->plan.kernel->row_step) * row_bytes(p));
    for (int i = 0; job->accumulate && i < s->rows; i++) {
        uint16_t narrow[MAX_BLOCK];
        void *row = s->c + i * row_bytes(p);
        bool widens = p->held != job->accumulator;
        smm_job_start(job, s->batch, s->row + i, s->col, s->cols, widens ? narrow : row);
        if (widens) smm_convert(row, p->held, narrow, job->accumulator, s->cols, 0);
    }
}

static void finish_line(const product *p, const smm_job *job, int64_t batch, int64_t i, int64_t j,
                        int count, void *chains) {
    uint16_t narrow[MAX_BLOCK];
    bool narrows = p->held != job->accumulator;
    if (narrows) smm_convert(narrow, job->accumulator, chains, p->held, count, 0);
    smm_job_finish(job, batch, i, j, count, narrows ? narrow : chains);
}

/* Writing a row of a column-major D would touch a cache line for each element. */
static void finish_by_columns(const product *p, const strip *s) {
    smm_job transposed = p->job;
    transposed.c = smm_transposed(transposed.c);
    transposed.d = smm_transposed(transposed.d);
    int bytes = smm_bytes(p->held);
    for (int j = 0; j < s->cols; j++) {
        uint64_t column[MAX_BLOCK];
        smm_copy(column, 1, s->c + (size_t)j * bytes, p->pitch, bytes, s->rows);
        finish_line(p, &transposed, s->batch, s->col + j, s->row, s->rows, column);
    }
}

static void finish_chains(const product *p, const strip *s) {
    if (p->job.d.row_stride == 1 && p->job.d.col_stride != 1 && s->rows >= SHORTEST_COLUMN)
        finish_by_columns(p, s);
    else
        for (int i = 0; i < s->rows; i++)
            finish_line(p, &p->job, s->batch, s->row + i, s->col, s->cols, s->c + i * row_bytes(p));
}

static int multiply_tile(const product *p, smm_tile_work work) {
    const smm_plan *plan = &p->plan;
    if (p->job.accumulator == plan->arithmetic.d) return plan->kernel->multiply(plan, &work);
    int general_steps = 0;
    for (; work.first < work.depth; work.first = work.end) {
        work.end = work.first + plan->arithmetic.products;
        general_steps += plan->kernel->multiply(plan, &work);
        plan->isa->narrow(&work, p->job.accumulator);
    }
    return general_steps;
}

static int64_t multiply_strip(const product *p, const strip *s, const void *a, const char *panels,
                              int depth) {
    int width = p->plan.kernel->cols;
    size_t panel_bytes = smm_panel_bytes(&p->plan, depth);
    int64_t general_steps = 0;
    for (int col = 0; col < s->cols; col += width, panels += panel_bytes)
        general_steps += multiply_tile(
            p, (smm_tile_work){s->c + (size_t)col * smm_bytes(p->held), p->pitch, s->rows,
                               smm_min(width, s->cols - col), a, panels, depth, 0, depth});
    return general_steps;
}

/* Narrows a range to its first or second half, cut at a multiple of `step`. */
static void take_half(int64_t *start, int *count, int step, bool second) {
    int half = smm_min(*count, (int)smm_round_up(smm_ceil_div(*count, 2), step));
    if (second) *start += half;
    *count = second ? *count - half : half;
}

/* A task's part of the output, which may be empty. */
static strip block_of(const product *p, int64_t task) {
    int64_t quarters = task - p->whole_blocks;
    int64_t index = quarters < 0 ? task : p->whole_blocks + quarters / 4;
    strip block = {index / p->col_blocks / p->row_blocks,
                   index / p->col_blocks % p->row_blocks * p->block_rows,
                   index % p->col_blocks * p->block_cols};
    block.rows = (int)smm_min64(p->block_rows, p->job.m - block.row);
    block.cols = (int)smm_min64(p->block_cols, p->job.n - block.col);
    if (quarters >= 0) {
        take_half(&block.row, &block.rows, p->plan.kernel->row_step, quarters & 2);
        take_half(&block.col, &block.cols, p->plan.kernel->cols, quarters & 1);
    }
    return block;
}

static void run_block(const void *argument, int64_t task, const smm_worker *worker) {
    product *p = (product *)argument;
    const smm_job *job = &p->job;
    char *scratch = worker->scratch;
    strip block = block_of(p, task);
    int64_t batch = block.batch, row = block.row, col = block.col, general_steps = 0;
    int64_t length = smm_chain_length(job);
    int rows = block.rows, cols = block.cols, strip_rows = p->plan.kernel->rows;
    if (rows == 0 || cols == 0) return;

    for (int64_t first = 0; first < length; first += p->depth) {
        if (first && !smm_worker_continues(worker, (double)first / (double)length)) return;
        int depth = (int)smm_min64(p->depth, length - first);
        const void *panels = scratch + p->b_at;
        if (job->packed_b)
            panels = smm_packed_panels(job->packed_b, first, col);
        else
            smm_pack_b(&p->plan, job, &(smm_block){batch, col, cols, first, depth},
                       scratch + p->b_at, worker->scratch);

        for (int i = 0; i < rows; i += strip_rows) {
            /* With one stretch of k, each strip is finished before the next begins. */
            strip s = {batch, row + i,
                       col,   smm_min(strip_rows, rows - i),
                       cols,  scratch + p->c_at + (length > p->depth ? i * row_bytes(p) : 0)};
            smm_pack_a(&p->plan, job, &(smm_block){batch, s.row, s.rows, first, depth},
                       scratch + p->a_at, worker->scratch);
            if (first == 0) start_chains(p, &s);
            general_steps += multiply_strip(p, &s, scratch + p->a_at, panels, depth);
            if (first + depth == length) finish_chains(p, &s);
        }
    }
    if (general_steps) p->general_steps += general_steps;
}

/* The rules treat a and b alike, so D's transpose may be computed instead. That pays if it
 * fills more lanes, or fills about as many and writes D in order. */
static void transpose_if_better(product *p) {
    smm_job *job = &p->job;
    if (job->sparse || job->packed_b || job->arithmetic.payloads == SOFTMMA_PAYLOADS_ALL) return;
    int step = p->plan.kernel->col_step;
    double as_is = (double)job->m * (double)smm_round_up(job->n, step);
    double transposed = (double)job->n * (double)smm_round_up(job->m, step);
    bool by_columns = job->d.row_stride == 1 && job->d.col_stride != 1;
    if (transposed > as_is * (by_columns ? 1.2 : 0.8)) return;

    smm_job_transpose(job);
    smm_plan_job(&p->plan, job);
}

/* Blocks of even size, a multiple of `step`, and about `count` of them. */
static int block_size(int64_t extent, int64_t count, int step) {
    return (int)smm_round_up(smm_ceil_div(extent, count), step);
}

static bool is_mostly_packing(const smm_job *job) {
    return job->m <= FEW_ROWS && !job->packed_b;
}

static void divide_output(product *p, int threads) {
    const smm_job *job = &p->job;
    const smm_kernel *kernel = p->plan.kernel;
    int64_t down = smm_ceil_div(job->m, MAX_BLOCK);
    int64_t across = smm_ceil_div(
        job->n, is_mostly_packing(job) && job->b.row_stride == 1 ? NARROW_BLOCK : MAX_BLOCK);
    for (;;) {
        p->block_rows = block_size(job->m, down, kernel->row_step);
        p->block_cols = block_size(job->n, across, kernel->cols);
        p->row_blocks = smm_ceil_div(job->m, p->block_rows);
        p->col_blocks = smm_ceil_div(job->n, p->block_cols);
        int64_t tasks = job->batch * p->row_blocks * p->col_blocks;
        bool large = smm_max(p->block_rows, p->block_cols) > GOOD_BLOCK;
        if (threads == 1 || tasks >= threads * (large ? TASKS_PER_THREAD : 1)) return;
        if (p->block_cols >= p->block_rows && p->block_cols > kernel->cols)
            across *= 2;
        else if (p->block_rows > 8)
            down *= 2;
        else
            return;
    }
}

static void lay_out_scratch(product *p) {
    const smm_plan *plan = &p->plan;
    int64_t length = smm_chain_length(&p->job);
    int strip_rows = smm_min(p->block_rows, plan->kernel->rows);
    p->depth = (int)smm_min64(plan->kernel->depth, length);
    if (is_mostly_packing(&p->job) && p->job.b.row_stride != 1)
        p->depth = smm_min(p->depth, SHALLOW_DEPTH);
    p->pitch = p->block_cols + 16;
    p->a_at = smm_raw_bytes(plan, strip_rows, p->block_cols, p->depth);
    p->b_at = p->a_at + smm_whole_lines(plan->kernel->a_bytes(plan, strip_rows, p->depth));
    p->c_at = p->b_at + p->block_cols / plan->kernel->cols * smm_panel_bytes(plan, p->depth);
    p->scratch_bytes = p->c_at + (length > p->depth ? p->block_rows : strip_rows) * row_bytes(p);
}

/* False if the job is left to the reference. */
static bool plan_work(smm_work *work, product *p, const smm_job *job) {
    *p = (product){.job = *job, .held = smm_held_as(job->accumulator)};
    if (job->k == 0 || !smm_plan_job(&p->plan, job)) return false;
    transpose_if_better(p);

    /* Reading an input or writing an output costs about as much as one vector of products. */
    double elements = (double)job->batch * ((double)(job->m + job->n) * (double)job->k +
                                            (double)job->m * (double)job->n);
    double nanoseconds = smm_job_products(job) / 8 * p->plan.kernel->nanoseconds + elements * 0.2;
    int threads = smm_threads_for(job->context, nanoseconds);
    divide_output(p, threads);
    lay_out_scratch(p);

    int64_t blocks = job->batch * p->row_blocks * p->col_blocks;
    bool quarters = threads > 1 && smm_min(p->block_rows, p->block_cols) > GOOD_BLOCK;
    p->whole_blocks = quarters ? blocks - smm_min64(threads, blocks) : blocks;
    int64_t tasks = p->whole_blocks + 4 * (blocks - p->whole_blocks);
    *work = (smm_work){.run = run_block,
                       .argument = p,
                       .tasks = tasks,
                       .threads = threads,
                       .scratch_bytes = p->scratch_bytes};
    return true;
}

size_t smm_cpu_workspace(const smm_job *job) {
    product p;
    smm_work work;
    return plan_work(&work, &p, job) ? smm_work_bytes(&work) : smm_reference_backend.workspace(job);
}

softmma_status smm_cpu_gemm(const smm_job *job) {
    product p;
    smm_work work;
    if (!plan_work(&work, &p, job)) return smm_reference_backend.gemm(job);
    softmma_status status = smm_parallel_job(job, work);
    job->report->kernel = p.plan.isa->name;
    job->report->general_steps += p.general_steps;
    return status;
}
