/* softmma_gemm over any number of broadcast batch axes, without copying an operand. */
#include "binding.h"

#include "analysis/scales.h"

enum { A, B, C, D, A_SCALE, B_SCALE, A_INDEX, OPERANDS };

static const char *const names[OPERANDS] = {"a",       "b",       "c",        "out",
                                            "scale_a", "scale_b", "a's index"};

typedef struct axis {
    int64_t count;
    int64_t strides[OPERANDS]; /* in elements; 0 for an operand that is broadcast */
} axis;

/* D's axes, from its columns outward, so that all operands line up as NumPy's do. */
typedef struct plan {
    axis axes[PyBUF_MAX_NDIM + 1];
    int rank;
} plan;

enum { COLUMNS, ROWS, BATCH };

static int64_t extent(const array *x, int axis) {
    return axis < x->view.ndim ? x->view.shape[x->view.ndim - 1 - axis] : 1;
}

/* Only C may be broadcast within a matrix. */
static bool fit_operand(plan *p, int operand, const array *x, int64_t rows, int64_t cols) {
    if (!x->view.obj) return true;
    for (int i = 0; i < p->rank || i < x->view.ndim; i++) {
        int64_t wanted = i == COLUMNS  ? cols
                         : i == ROWS   ? rows
                         : i < p->rank ? p->axes[i].count
                                       : 1;
        int64_t given = extent(x, i);
        if (given != wanted && !(given == 1 && (i >= BATCH || operand == C))) {
            PyErr_Format(PyExc_ValueError, "axis %d of %s has length %lld, but %lld is needed",
                         -1 - i, names[operand], (long long)given, (long long)wanted);
            return false;
        }
        if (given != 1) p->axes[i].strides[operand] = array_stride(x, x->view.ndim - 1 - i);
    }
    return true;
}

static bool continues(const axis *inner, const axis *outer) {
    for (int i = 0; i < OPERANDS; i++)
        if (outer->strides[i] != inner->strides[i] * inner->count) return false;
    return true;
}

/* The library takes one batch axis, so that one absorbs as many others as it can. */
static void merge_batch_axes(plan *p) {
    axis *batch = &p->axes[BATCH];
    for (axis *outer = batch + 1; outer < p->axes + p->rank; outer++) {
        if (batch->count == 1)
            *batch = *outer;
        else if (continues(batch, outer))
            batch->count *= outer->count;
        else
            continue;
        outer->count = 1;
    }
}

static bool make_plan(plan *p, softmma_gemm_desc *desc, const array *const x[OPERANDS]) {
    p->rank = x[D]->view.ndim > BATCH ? x[D]->view.ndim : BATCH + 1;
    for (int i = 0; i < p->rank; i++)
        p->axes[i] = (axis){.count = extent(x[D], i)};
    int64_t m = desc->m = extent(x[D], ROWS), n = desc->n = extent(x[D], COLUMNS);
    int64_t k = desc->k = extent(x[B], ROWS);
    int64_t stored = x[A_INDEX]->view.obj ? sparse_columns(k) : k;
    softmma_format scale = x[x[A_SCALE]->view.obj ? A_SCALE : B_SCALE]->format;
    int64_t scales = ceil_div(k, scale_block_of(desc, scale));

    const int64_t rows[OPERANDS] = {m, k, m, m, m, scales, m};
    const int64_t cols[OPERANDS] = {stored, n, n, n, scales, n, stored};
    for (int i = 0; i < OPERANDS; i++)
        if (!fit_operand(p, i, x[i], rows[i], cols[i])) return false;
    merge_batch_axes(p);
    desc->batch = p->axes[BATCH].count;
    return true;
}

/* An operand's part in one call. `call` counts through the axes that were not merged. */
static softmma_matrix matrix_for(const plan *p, int operand, const array *x, int64_t call) {
    if (!x->view.obj) return (softmma_matrix){0};
    int64_t offset = 0;
    for (int i = BATCH + 1; i < p->rank; call /= p->axes[i++].count)
        offset += call % p->axes[i].count * p->axes[i].strides[operand];
    return (softmma_matrix){(char *)x->view.buf + offset * x->view.itemsize, x->format,
                            p->axes[ROWS].strides[operand], p->axes[COLUMNS].strides[operand],
                            p->axes[BATCH].strides[operand]};
}

static softmma_status run(const softmma_context *context, softmma_gemm_desc *desc, const plan *p,
                          const array *const x[OPERANDS]) {
    softmma_matrix *const matrices[OPERANDS] = {
        &desc->a, &desc->b, &desc->c, &desc->d, &desc->a_scale, &desc->b_scale, &desc->a_index};
    int64_t calls = 1;
    for (int i = BATCH + 1; i < p->rank; i++)
        calls *= p->axes[i].count;
    softmma_status status = SOFTMMA_OK;
    for (int64_t call = 0; call < calls && status == SOFTMMA_OK; call++) {
        for (int i = 0; i < OPERANDS; i++)
            *matrices[i] = matrix_for(p, i, x[i], call);
        status = long_call_poll(desc->progress_user, 0) ? SOFTMMA_CANCELLED
                                                        : softmma_gemm(context, desc);
    }
    return status;
}

int to_method(PyObject *argument, void *desc) {
    softmma_gemm_desc *p = desc;
    target where;
    const char *chosen;
    Py_ssize_t bytes;
    if (!PyArg_ParseTuple(argument, "(O&y#ziI)(dd)(iii)(LLii)z", to_target, &where, &chosen, &bytes,
                          &p->instruction, &p->accumulator, &p->flags, &p->alpha, &p->beta,
                          &p->k_order, &p->tile_m, &p->tile_k, &p->split_k, &p->slice_k,
                          &p->reduction, &p->remainder_first, &p->tensile))
        return false;
    p->arch = where.arch;
    if (!where.set) return true;
    if (bytes != sizeof *p->arithmetic) return PyErr_BadArgument();
    p->arithmetic = (const softmma_arithmetic *)chosen;
    p->instruction = NULL;
    return true;
}

PyObject *core_gemm(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const softmma_context *context;
    softmma_gemm_desc desc = SOFTMMA_GEMM_DESC_INIT;
    ARRAY a = {0}, b = {0}, c = {0}, d = {0}, a_scale = {0}, b_scale = {0}, a_index = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&(O&O&O&)(O&O&)O&|O&", to_context, &context, to_method,
                          &desc, array_to_read, &a, array_to_read, &b, array_to_read, &c,
                          array_to_read, &a_scale, array_to_read, &b_scale, array_to_write, &d,
                          array_to_read, &a_index))
        return NULL;
    const array *const operands[OPERANDS] = {&a, &b, &c, &d, &a_scale, &b_scale, &a_index};
    plan p;
    if (!make_plan(&p, &desc, operands)) return NULL;

    long_call call;
    softmma_gemm_report report = {.size = sizeof report};
    desc.report = &report;
    desc.progress = long_call_poll;
    desc.progress_user = &call;
    long_call_begin(&call);
    if (!long_call_end(&call, run(context, &desc, &p, operands))) return NULL;

    bool assumed = report.instruction && report.evidence == SOFTMMA_ASSUMED;
    return Py_BuildValue("z", assumed ? report.instruction->name : NULL);
}
