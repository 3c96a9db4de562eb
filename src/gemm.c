/* GEMM's front end: checks a descriptor, and hands jobs to the backend. */
#include "choose.h"
#include "cpu/native.h"
#include "cpu/packed.h"
#include "fpenv.h"
#include "split_k.h"
#include "status.h"

#include <stdlib.h>
#include <strings.h>

static bool is_native(const softmma_gemm_desc *desc) {
    return desc->arch && strcasecmp(desc->arch, "native") == 0;
}

static softmma_status read_desc(softmma_gemm_desc *desc, const softmma_gemm_desc *given) {
    SMM_TRY(SMM_READ(softmma_gemm_desc, desc, given, instruction));
    if (desc->packed_b) smm_packed_describe(desc->packed_b, desc);
    return SOFTMMA_OK;
}

static softmma_status choose(softmma_op_desc *op, const softmma_gemm_desc *desc) {
    if (desc->flags & ~(SOFTMMA_ACCUMULATE | SOFTMMA_CLAMP | SOFTMMA_FP16_OVFL))
        return SMM_INVALID("the flags 0x%x are not all a GEMM's", desc->flags);
    if (smm_min(desc->tile_m, desc->tile_k) < 0 ||
        smm_max(desc->tile_m, desc->tile_k) > SMM_MAX_TILE)
        return SMM_INVALID("tile_m and tile_k are from 0 to %d", SMM_MAX_TILE);
    smm_wish wish = {.arch = desc->arch,
                     .instruction = desc->instruction,
                     .a = desc->a.format,
                     .b = desc->b.format,
                     .accumulator = desc->accumulator,
                     .m = desc->tile_m,
                     .n = desc->tile_m,
                     .k = desc->tile_k,
                     .sparse = desc->a_index.format || desc->a_index.data,
                     .scaled = desc->a_scale.format || desc->a_scale.data || desc->b_scale.format ||
                               desc->b_scale.data,
                     .k_order = desc->k_order,
                     .pads = desc->k_order == SOFTMMA_K_ROCWMMA_2 && desc->tile_k,
                     .flags = desc->flags & ~SOFTMMA_ACCUMULATE};
    return smm_choose(op, &wish);
}

static softmma_status plan(smm_job *job, smm_wave *wave, const softmma_context *context,
                           const softmma_gemm_desc *desc) {
    softmma_op_desc op;
    SMM_TRY(choose(&op, desc));
    SMM_TRY(smm_resolve_wave(wave, context, &op));
    SMM_TRY(smm_check_k_order(wave, desc->k_order));
    *job = (smm_job){.context = context,
                     .wave = wave,
                     .arithmetic = wave->arithmetic,
                     .accumulator = desc->accumulator ? desc->accumulator : wave->arithmetic.d,
                     .permuted = desc->k_order != SOFTMMA_K_RISING,
                     .tile_k = desc->tile_k ? desc->tile_k : op.instruction->k,
                     .m = desc->m,
                     .n = desc->n,
                     .k = desc->k,
                     .batch = desc->batch,
                     .a = desc->a,
                     .b = desc->b,
                     .c = desc->c,
                     .d = desc->d,
                     .a_index = desc->a_index,
                     .a_scale = desc->a_scale,
                     .b_scale = desc->b_scale,
                     .packed_b = desc->packed_b,
                     .progress = desc->progress,
                     .progress_user = desc->progress_user};
    job->span = smm_k_order_span(op.instruction, desc->k_order, job->tile_k);
    job->depth = smm_job_depth(job, job->k);
    if (job->permuted) smm_k_order_map(wave, desc->k_order, job->tile_k, 0, job->k_map);
    return smm_split_plan(job, desc);
}

static softmma_status encode_scalar(const smm_job *job, const char *name, double value,
                                    uint64_t *bits) {
    int64_t changed;
    *bits = 0;
    SMM_TRY(softmma_convert(bits, job->accumulator, &value, SOFTMMA_F64, 1, 0, &changed));
    if (changed && !smm_is_floating(job->accumulator))
        return SMM_INVALID("%s is %g, but an integer product needs a whole number of 32 bits", name,
                           value);
    return SOFTMMA_OK;
}

static softmma_status set_scalars(smm_job *job, const softmma_gemm_desc *desc) {
    SMM_TRY(encode_scalar(job, "alpha", desc->alpha, &job->alpha));
    SMM_TRY(encode_scalar(job, "beta", desc->beta, &job->beta));
    uint64_t one = softmma_encode(job->accumulator, 1, 0);
    if (smm_is_zero(smm_decode(job->accumulator, job->beta))) job->beta = 0;

    job->accumulate = desc->flags & SOFTMMA_ACCUMULATE;
    if (job->accumulate && (job->alpha != one || (job->beta && job->beta != one)))
        return SMM_INVALID("SOFTMMA_ACCUMULATE leaves no place for alpha or beta");
    job->adds_c = job->beta && !job->accumulate;
    job->scales_result = job->alpha != one || job->adds_c;
    return SOFTMMA_OK;
}

static softmma_status check_side_input(const smm_region *x, softmma_format format,
                                       const smm_region *d) {
    if (!x->view->format && !x->view->data) return SOFTMMA_OK;
    if (x->view->format != format)
        return SMM_INVALID("%s must be %s, not %s", x->name, smm_format_name(format),
                           smm_format_name(x->view->format));
    SMM_TRY(smm_check_input(x));
    return smm_check_apart(d, x);
}

static softmma_status check_sizes(const softmma_gemm_desc *desc) {
    const char *names[] = {"m", "n", "k", "batch"};
    int64_t sizes[] = {desc->m, desc->n, desc->k, desc->batch};
    for (int i = 0; i < 4; i++)
        if (sizes[i] < 0 || sizes[i] > SMM_MAX_EXTENT)
            return SMM_INVALID("%s is %lld, which is not from 0 to 2^40", names[i],
                               (long long)sizes[i]);
    return SOFTMMA_OK;
}

/* A product with no outputs reads nothing, so its pointers go unchecked. */
static softmma_status check_matrices(const softmma_gemm_desc *desc, int64_t a_cols, bool reads_c) {
    int64_t m = desc->m, n = desc->n, batch = m && n ? desc->batch : 0;
    int64_t scales = smm_ceil_div(desc->k, SMM_SCALE_BLOCK);
    int64_t b_batch = desc->packed_b ? 0 : batch;
    smm_region a = {"A", &desc->a, m, a_cols, batch}, b = {"B", &desc->b, desc->k, n, b_batch};
    smm_region c = {"C", &desc->c, m, n, batch}, d = {"D", &desc->d, m, n, batch};
    SMM_TRY(smm_check_input(&a));
    SMM_TRY(smm_check_input(&b));
    SMM_TRY(smm_check_output(&d));
    SMM_TRY(smm_check_apart(&d, &a));
    SMM_TRY(smm_check_apart(&d, &b));
    if (reads_c) {
        SMM_TRY(smm_check_input(&c));
        SMM_TRY(smm_check_apart_or_same(&d, &c));
    }
    SMM_TRY(check_side_input(&(smm_region){"a_index", &desc->a_index, m, a_cols, batch}, SOFTMMA_U8,
                             &d));
    SMM_TRY(check_side_input(&(smm_region){"a_scale", &desc->a_scale, m, scales, batch},
                             SOFTMMA_E8M0, &d));
    return check_side_input(&(smm_region){"b_scale", &desc->b_scale, scales, n, b_batch},
                            SOFTMMA_E8M0, &d);
}

static softmma_status check_indices(const smm_job *job) {
    const softmma_matrix *index = &job->a_index;
    if (!index->format)
        return SMM_INVALID("%s is sparse and needs a_index", job->wave->desc.instruction->name);
    int64_t cols = smm_job_a_cols(job), step = index->col_stride;
    for (int64_t batch = 0; cols && batch < (index->batch_stride ? job->batch : 1); batch++)
        for (int64_t i = 0; i < job->m; i++) {
            const uint8_t *row = smm_address(index, batch, i, 0);
            for (int64_t s = 0; s < cols; s += 2)
                if (row[s * step] >= row[(s + 1) * step] || row[(s + 1) * step] > 3)
                    return SMM_INVALID("a_index has %d and %d at row %lld, column %lld; each pair "
                                       "must rise within 0 to 3",
                                       row[s * step], row[(s + 1) * step], (long long)i,
                                       (long long)s);
        }
    return SOFTMMA_OK;
}

static void take_every(softmma_matrix *x, int64_t first_row, int64_t period) {
    if (x->data) x->data = smm_address(x, 0, first_row, 0);
    if (__builtin_mul_overflow(x->row_stride, period, &x->row_stride)) x->row_stride = 0;
}

typedef struct share {
    const smm_job *whole;
    int index, count;
} share;

static int report_share(void *user, double done) {
    const share *s = user;
    return s->whole->progress(s->whole->progress_user, (s->index + done) / s->count);
}

/* Under rocWMMA on gfx11 each half-wave has its own k order. */
static bool has_half_waves(const smm_job *job) {
    return job->wave->desc.flags & SOFTMMA_OWN_COPY;
}

/* The rows go to the two in runs. */
static int half_wave_run(const softmma_gemm_desc *desc) {
    return smm_k_order_interleave(desc->k_order, desc->tile_m);
}

static void map_k_for_row(smm_job *job, const softmma_gemm_desc *desc, int64_t row) {
    int copy = smm_wave_copy(job->wave, (int)(row / half_wave_run(desc) % 2));
    smm_k_order_map(job->wave, desc->k_order, job->tile_k, copy, job->k_map);
}

/* Each row of the repeating pattern, with its repeats, is a job of its own. */
static softmma_status run_by_half_waves(const smm_job *job, const softmma_gemm_desc *desc) {
    for (share s = {job, 0, 2 * half_wave_run(desc)}; s.index < s.count && s.index < job->m;
         s.index++) {
        smm_job rows = *job;
        rows.m = smm_ceil_div(job->m - s.index, s.count);
        take_every(&rows.a, s.index, s.count);
        take_every(&rows.c, s.index, s.count);
        take_every(&rows.d, s.index, s.count);
        map_k_for_row(&rows, desc, s.index);
        if (job->progress) rows.progress = report_share;
        rows.progress_user = &s;
        SMM_TRY(smm_split_gemm(&rows));
    }
    return SOFTMMA_OK;
}

/* The backend gets such a job in parts, and a late one may fail. So D is written only at the end.
 */
static softmma_status run_in_parts(const smm_job *job, const softmma_gemm_desc *desc) {
    int bytes = smm_bytes(job->d.format);
    smm_job aside = *job;
    aside.d = (softmma_matrix){malloc(job->batch * job->m * job->n * bytes), job->d.format, job->n,
                               1, job->m * job->n};
    if (!aside.d.data) return SMM_NO_MEMORY("a copy of D");
    softmma_status status =
        has_half_waves(job) ? run_by_half_waves(&aside, desc) : smm_split_gemm(&aside);
    for (int64_t batch = 0; status == SOFTMMA_OK && batch < job->batch; batch++)
        for (int64_t i = 0; i < job->m; i++)
            smm_copy(smm_address(&job->d, batch, i, 0), job->d.col_stride,
                     smm_address(&aside.d, batch, i, 0), 1, bytes, job->n);
    free(aside.d.data);
    return status;
}

static bool is_empty(const smm_job *job) {
    return !job->m || !job->n || !job->batch;
}

/* Plans a job and checks everything that it will touch. */
static softmma_status prepare(smm_job *job, smm_wave *wave, const softmma_context *context,
                              const softmma_gemm_desc *desc, softmma_gemm_report *report) {
    SMM_TRY(plan(job, wave, context, desc));
    SMM_TRY(set_scalars(job, desc));
    job->report = report;
    report->instruction = wave->desc.instruction;
    report->evidence = smm_wave_evidence(wave);
    report->kernel = context->backend->name;

    bool reads_c = job->accumulate || job->adds_c;
    if (!reads_c) job->c = (softmma_matrix){0};
    SMM_TRY(check_matrices(desc, smm_job_a_cols(job), reads_c));
    if (desc->packed_b) SMM_TRY(smm_packed_check(desc->packed_b, job));
    return wave->sparse && !is_empty(job) ? check_indices(job) : SOFTMMA_OK;
}

static softmma_status run_exact(const softmma_context *context, const softmma_gemm_desc *desc,
                                softmma_gemm_report *report) {
    smm_wave wave;
    smm_job job;
    SMM_TRY(prepare(&job, &wave, context, desc, report));
    if (is_empty(&job)) return SOFTMMA_OK;
    if (has_half_waves(&job) || job.split.chains) return run_in_parts(&job, desc);
    return context->backend->gemm(&job);
}

static softmma_status run_native(const softmma_context *context, const softmma_gemm_desc *desc,
                                 softmma_gemm_report *report) {
    if (smm_split_is_asked(desc) || desc->split_k < 0 || desc->reduction)
        return SMM_UNSUPPORTED("the native architecture splits no K");
    SMM_TRY(smm_native_check_options(context, desc));
    bool reads_c = desc->flags & SOFTMMA_ACCUMULATE || !smm_is_zero(smm_from_double(desc->beta));
    SMM_TRY(check_matrices(desc, desc->k, reads_c));
    return smm_native_gemm(context, desc, report);
}

softmma_status softmma_gemm(const softmma_context *context, const softmma_gemm_desc *given) {
    softmma_gemm_desc desc;
    SMM_TRY(read_desc(&desc, given));
    SMM_TRY(check_sizes(&desc));
    softmma_gemm_report report = {.size = sizeof report};
    if (desc.report && desc.report->size < sizeof report)
        return SMM_INVALID("the report's size field must be sizeof(softmma_gemm_report)");

    context = smm_context_or_default(context);
    smm_fpenv callers = smm_fpenv_enter(); /* even an estimate of the work would raise a flag */
    softmma_status status = (is_native(&desc) ? run_native : run_exact)(context, &desc, &report);
    smm_fpenv_leave(callers);
    SMM_TRY(status);
    if (desc.report) {
        report.size = desc.report->size;
        *desc.report = report;
    }
    return SOFTMMA_OK;
}

/* Leaves a descriptor with the one output at `at`, which it writes to `result`. */
static softmma_status narrow_to_output(softmma_gemm_desc *desc, softmma_position at,
                                       uint64_t *result) {
    if (at.batch < 0 || at.batch >= desc->batch || at.row < 0 || at.row >= desc->m || at.col < 0 ||
        at.col >= desc->n)
        return SMM_INVALID("the product has no row %lld, column %lld in batch %lld",
                           (long long)at.row, (long long)at.col, (long long)at.batch);
    const struct {
        softmma_matrix *view;
        int64_t row, col;
    } inputs[] = {{&desc->a, at.row, 0}, {&desc->a_index, at.row, 0}, {&desc->a_scale, at.row, 0},
                  {&desc->b, 0, at.col}, {&desc->b_scale, 0, at.col}, {&desc->c, at.row, at.col}};
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++) {
        softmma_matrix *x = inputs[i].view;
        if (!x->data || !smm_format_exists(x->format)) continue;
        int64_t row = inputs[i].row, col = inputs[i].col;
        SMM_TRY(smm_check_input(&(smm_region){"an input", x, row + 1, col + 1, at.batch + 1}));
        x->data = smm_address(x, at.batch, row, col);
    }
    desc->m = desc->n = desc->batch = 1;
    desc->d = (softmma_matrix){result, desc->d.format, 1, 1};
    desc->progress = NULL;
    return SOFTMMA_OK;
}

softmma_status softmma_gemm_trace(const softmma_gemm_desc *given, softmma_position at,
                                  uint64_t *result, softmma_observer *observer, void *user) {
    static const softmma_context reference = {&smm_reference_backend, .threads = 1};
    SMM_REQUIRE(result);
    softmma_gemm_desc desc;
    SMM_TRY(read_desc(&desc, given));
    SMM_TRY(check_sizes(&desc));
    if (is_native(&desc) || desc.packed_b || desc.k > INT32_MAX)
        return SMM_UNSUPPORTED("a trace needs a GPU's arithmetic, an unpacked B and k below 2^31");
    uint64_t bits = 0;
    SMM_TRY(narrow_to_output(&desc, at, &bits));

    smm_wave wave;
    smm_job job;
    softmma_gemm_report report = {.size = sizeof report};
    SMM_TRY(prepare(&job, &wave, &reference, &desc, &report));
    if (job.permuted) map_k_for_row(&job, &desc, at.row);
    const smm_trace trace = {observer, user};
    if (observer) job.trace = &trace;
    SMM_TRY(smm_split_gemm(&job));
    *result = bits;
    return SOFTMMA_OK;
}

softmma_status softmma_gemm_instruction(const softmma_gemm_desc *given,
                                        const softmma_instruction **instruction) {
    SMM_REQUIRE(instruction);
    softmma_gemm_desc desc;
    SMM_TRY(read_desc(&desc, given));
    softmma_op_desc op = {0};
    if (!is_native(&desc)) SMM_TRY(choose(&op, &desc));
    *instruction = op.instruction;
    return SOFTMMA_OK;
}

softmma_status softmma_packed_create(softmma_packed **packed, const softmma_context *context,
                                     const softmma_gemm_desc *given) {
    SMM_REQUIRE(packed);
    softmma_gemm_desc desc;
    SMM_TRY(SMM_READ(softmma_gemm_desc, &desc, given, instruction));
    if (is_native(&desc)) return SMM_UNSUPPORTED("the native architecture packs nothing");
    desc.m = 0;
    desc.batch = 1;
    desc.packed_b = NULL;
    SMM_TRY(check_sizes(&desc));
    smm_wave wave;
    smm_job job;
    SMM_TRY(plan(&job, &wave, smm_context_or_default(context), &desc));

    smm_region scales = {"b_scale", &desc.b_scale, smm_ceil_div(desc.k, SMM_SCALE_BLOCK), desc.n,
                         1};
    SMM_TRY(smm_check_input(&(smm_region){"B", &desc.b, desc.k, desc.n, 1}));
    SMM_TRY(check_side_input(&scales, SOFTMMA_E8M0, &(smm_region){0}));
    return smm_packed_create(packed, &job);
}
