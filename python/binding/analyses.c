/* explain, compare and identify. Each returns its report as JSON and as text. */
#include "binding.h"

#include "analysis/compare.h"
#include "analysis/explain.h"
#include "analysis/identify.h"

#include <stdlib.h>

enum { JSON, TEXT, HTML, FORMS };

/* One analysis, run without the GIL, and the streams that take its report. */
typedef struct analysis {
    session session;
    long_call call;
    softmma_gemm_desc product;
    FILE *streams[FORMS];
    text texts[FORMS];
} analysis;

static bool is_matrix(const array *x, const char *name) {
    if (x->view.obj && x->view.ndim == 2 && softmma_format_describe(x->format)) return true;
    PyErr_Format(PyExc_ValueError, "%s must have two dimensions", name);
    return false;
}

/* An array that is None leaves the view empty. */
static bool set_optional(softmma_matrix *view, const array *x, const char *name, int64_t rows,
                         int64_t cols) {
    if (!x->view.obj) return true;
    if (!is_matrix(x, name)) return false;
    *view = array_matrix(x);
    if (x->view.shape[0] == rows && x->view.shape[1] == cols) return true;
    PyErr_Format(PyExc_ValueError, "%s must be %lld x %lld", name, (long long)rows,
                 (long long)cols);
    return false;
}

static bool set_operands(softmma_gemm_desc *product, const array *a, const array *b,
                         const array *c) {
    if (!is_matrix(a, "a") || !is_matrix(b, "b")) return false;
    product->m = a->view.shape[0];
    product->k = a->view.shape[1];
    product->n = b->view.shape[1];
    product->a = array_matrix(a);
    product->b = array_matrix(b);
    if (b->view.shape[0] == product->k)
        return set_optional(&product->c, c, "c", product->m, product->n);
    PyErr_Format(PyExc_ValueError, "a has %zd columns, but b has %zd rows", a->view.shape[1],
                 b->view.shape[0]);
    return false;
}

/* A has only its stored values. */
static bool set_sparse_operands(softmma_gemm_desc *p, const array *a, const array *index,
                                const array *b, const array *c) {
    if (!is_matrix(a, "a") || !is_matrix(b, "b")) return false;
    p->m = a->view.shape[0];
    p->k = b->view.shape[0];
    p->n = b->view.shape[1];
    p->b = array_matrix(b);
    return set_optional(&p->a, a, "the compressed a", p->m, sparse_columns(p->k)) &&
           set_optional(&p->a_index, index, "a's index", p->m, sparse_columns(p->k)) &&
           set_optional(&p->c, c, "c", p->m, p->n);
}

/* A block of 0 is that of the product's arithmetic. */
static bool set_scales(softmma_gemm_desc *p, const array *a_scale, const array *b_scale,
                       int block) {
    softmma_format format = (a_scale->view.obj ? a_scale : b_scale)->format;
    int64_t blocks = ceil_div(p->k, block > 0 ? block : scale_block_of(p, format));
    return set_optional(&p->a_scale, a_scale, "scale_a", p->m, blocks) &&
           set_optional(&p->b_scale, b_scale, "scale_b", blocks, p->n);
}

/* For compare and identify, whose chains start from C. */
static bool set_plain_product(analysis *x, const array *a, const array *b, const array *c,
                              bool were_rounded) {
    if (c->view.obj) x->product.flags = SOFTMMA_ACCUMULATE;
    if (were_rounded) x->session.fixed_format = a->format;
    return set_operands(&x->product, a, b, c);
}

static softmma_status begin(analysis *x) {
    x->session.progress = long_call_poll;
    x->session.progress_user = &x->call;
    long_call_begin(&x->call);
    for (int i = 0; i < FORMS; i++)
        if (!(x->streams[i] = text_open(&x->texts[i])))
            return REFUSE(&x->session, SOFTMMA_NO_MEMORY, "out of memory for the report");
    return SOFTMMA_OK;
}

static PyObject *end(analysis *x, softmma_status status) {
    for (int i = 0; i < FORMS; i++)
        if (x->streams[i] && !text_close(&x->texts[i], x->streams[i]) && status == SOFTMMA_OK)
            status = REFUSE(&x->session, SOFTMMA_NO_MEMORY, "out of memory for the report");
    session_end(&x->session);
    PyObject *report = NULL;
    if (long_call_end(&x->call, SOFTMMA_OK))
        report = status == SOFTMMA_OK
                     ? Py_BuildValue("NNN", text_string(&x->texts[JSON]),
                                     text_string(&x->texts[TEXT]), text_string(&x->texts[HTML]))
                     : PyErr_Format(exception_for(status), "%s", session_error(&x->session));
    for (int i = 0; i < FORMS; i++)
        free(x->texts[i].bytes);
    return report;
}

static softmma_status run_explain(analysis *x, softmma_position at, int64_t steps) {
    explanation e;
    ATTEMPT(begin(x));
    ATTEMPT(explain_output(&x->session, &e, &x->product, (softmma_position){0, at.row, at.col}));
    explanation_write_json(x->streams[JSON], &e);
    return explanation_print(&x->session, x->streams[TEXT], &e, steps);
}

PyObject *core_explain(PyObject *Py_UNUSED(module), PyObject *arguments) {
    analysis x = {.product = SOFTMMA_GEMM_DESC_INIT};
    softmma_gemm_desc *p = &x.product;
    ARRAY a = {0}, b = {0}, c = {0}, a_scale = {0}, b_scale = {0}, a_index = {0};
    softmma_position at = {0};
    long long steps;
    if (!PyArg_ParseTuple(arguments, "O&O&(O&O&O&)(O&O&)i(LL)L|O&", to_context, &x.session.context,
                          to_method, p, array_to_read, &a, array_to_read, &b, array_to_read, &c,
                          array_to_read, &a_scale, array_to_read, &b_scale, &p->d.format, &at.row,
                          &at.col, &steps, array_to_read, &a_index))
        return NULL;
    bool fit = a_index.view.obj ? set_sparse_operands(p, &a, &a_index, &b, &c)
                                : set_operands(p, &a, &b, &c);
    if (!fit || !set_scales(p, &a_scale, &b_scale, 0)) return NULL;
    return end(&x, run_explain(&x, at, steps));
}

static softmma_status run_compare(analysis *x, const comparison_request *wanted) {
    comparison c;
    ATTEMPT(begin(x));
    ATTEMPT(compare_archs(&x->session, &c, wanted));
    comparison_write_json(x->streams[JSON], &c);
    comparison_print(x->streams[TEXT], &c);
    comparison_write_html(x->streams[HTML], &c);
    return SOFTMMA_OK;
}

/* Each of these two counts one past the limit, for compare_archs to refuse. */
static bool read_archs(const softmma_arch **archs, int *count, PyObject *names) {
    *count = (int)least(PyTuple_Size(names), COMPARE_MAX_ARCHS + 1);
    for (int i = 0; i < least(*count, COMPARE_MAX_ARCHS); i++) {
        const char *name;
        if (!PyArg_Parse(PyTuple_GetItem(names, i), "s", &name) ||
            !succeeded(softmma_arch_find(name, &archs[i])))
            return false;
    }
    return true;
}

static bool read_sets(arithmetic_set *sets, int *count, PyObject *pairs) {
    *count = (int)least(PyTuple_Size(pairs), COMPARE_MAX_ARCHS + 1);
    for (int i = 0; i < least(*count, COMPARE_MAX_ARCHS); i++) {
        const arithmetic_set *set;
        const char *expression;
        if (!PyArg_ParseTuple(PyTuple_GetItem(pairs, i), "O&s", to_set, &set, &expression))
            return false;
        sets[i] = *set;
        sets[i].expression = expression;
    }
    return true;
}

PyObject *core_compare(PyObject *Py_UNUSED(module), PyObject *arguments) {
    analysis x = {.product = SOFTMMA_GEMM_DESC_INIT};
    ARRAY a = {0}, b = {0}, c = {0}, a_scale = {0}, b_scale = {0};
    PyObject *names, *pairs;
    const softmma_arch *archs[COMPARE_MAX_ARCHS];
    arithmetic_set sets[COMPARE_MAX_ARCHS];
    comparison_request wanted = {.archs = archs, .sets = sets};
    if (!PyArg_ParseTuple(arguments, "O&i(O&O&O&)(O&O&)i(zzz)IiO!O!", to_context,
                          &x.session.context, &x.session.threads, array_to_read, &a, array_to_read,
                          &b, array_to_read, &c, array_to_read, &a_scale, array_to_read, &b_scale,
                          &wanted.scale_block, &wanted.type_a, &wanted.type_b, &wanted.output_type,
                          &wanted.conversion, &x.product.accumulator, &PyTuple_Type, &names,
                          &PyTuple_Type, &pairs) ||
        !set_plain_product(&x, &a, &b, &c, false) ||
        !set_scales(&x.product, &a_scale, &b_scale, wanted.scale_block) ||
        !read_archs(archs, &wanted.arch_count, names) || !read_sets(sets, &wanted.set_count, pairs))
        return NULL;
    wanted.product = x.product;
    return end(&x, run_compare(&x, &wanted));
}

static softmma_status run_identify(analysis *x, const array *d, const softmma_arch *only) {
    identification found;
    ATTEMPT(begin(x));
    x->product.d = array_matrix(d);
    ATTEMPT(identify_output(&x->session, &found, &x->product, d->view.shape[0], d->view.shape[1],
                            only));
    identification_write_json(x->streams[JSON], &found);
    identification_print(x->streams[TEXT], &found);
    return SOFTMMA_OK;
}

PyObject *core_identify(PyObject *Py_UNUSED(module), PyObject *arguments) {
    analysis x = {.product = SOFTMMA_GEMM_DESC_INIT};
    ARRAY a = {0}, b = {0}, c = {0}, d = {0};
    const char *name;
    int were_rounded, skips_splits = false;
    const softmma_arch *only = NULL;
    if (!PyArg_ParseTuple(arguments, "O&i(O&O&O&)pO&z|p", to_context, &x.session.context,
                          &x.session.threads, array_to_read, &a, array_to_read, &b, array_to_read,
                          &c, &were_rounded, array_to_read, &d, &name, &skips_splits) ||
        !set_plain_product(&x, &a, &b, &c, were_rounded) || !is_matrix(&d, "d") ||
        (name && !succeeded(softmma_arch_find(name, &only))))
        return NULL;
    x.session.skips_splits = skips_splits;
    return end(&x, run_identify(&x, &d, only));
}
