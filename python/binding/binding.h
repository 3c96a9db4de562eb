/* softmma._core, the package's way into the C API. softmma/_core.pyi describes its functions.
 * They leave defaults and conveniences to Python, but keep every access within its array. */
#ifndef SOFTMMA_BINDING_H
#define SOFTMMA_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <softmma/softmma.h>
#include <stdbool.h>
#include <stdio.h>

/* ---- analyses.c ---- */

PyObject *core_explain(PyObject *module, PyObject *arguments);
PyObject *core_compare(PyObject *module, PyObject *arguments);
PyObject *core_identify(PyObject *module, PyObject *arguments);

/* ---- arithmetics.c ---- */

/* "O&" converters: to a pointer to the arithmetic_set that core_parse_arithmetics returned; and to
 * a target, from that, an architecture's name or None. */
int to_set(PyObject *argument, void *set);
int to_target(PyObject *argument, void *where);

PyObject *core_parse_arithmetics(PyObject *module, PyObject *arguments);
PyObject *core_print_arithmetics(PyObject *module, PyObject *arguments);
PyObject *core_split_arithmetics(PyObject *module, PyObject *arguments);
PyObject *core_built_in_arithmetics(PyObject *module, PyObject *arguments);
PyObject *core_find_format(PyObject *module, PyObject *arguments);
PyObject *core_sole_formats(PyObject *module, PyObject *arguments);
PyObject *core_choose_arithmetic(PyObject *module, PyObject *arguments);
PyObject *core_scalings(PyObject *module, PyObject *arguments);
PyObject *core_find_scaling(PyObject *module, PyObject *arguments);

/* ---- arrays.c ---- */

/* An array's memory, borrowed until the variable goes out of scope. `view.obj` is NULL if the
 * argument was None. */
typedef struct array {
    Py_buffer view;
    softmma_format format;
} array;

#define ARRAY __attribute__((cleanup(array_release))) array
void array_release(array *x);

/* "O&" converters, from None or a pair of a NumPy array and its format's number. */
int array_to_read(PyObject *argument, void *x);
int array_to_write(PyObject *argument, void *x);

/* A stride in elements. */
int64_t array_stride(const array *x, int axis);

/* Of an array of two dimensions, or of three for a batch. */
softmma_matrix array_matrix(const array *x);

/* Raises ValueError unless the array is None or in C order with no gaps. */
bool array_is_dense(const array *x, const char *name);

PyObject *core_convert(PyObject *module, PyObject *arguments);
PyObject *core_count_beyond(PyObject *module, PyObject *arguments);
PyObject *core_count_vanished(PyObject *module, PyObject *arguments);
PyObject *core_count_overflowed(PyObject *module, PyObject *arguments);
PyObject *core_look_like_patterns(PyObject *module, PyObject *arguments);
PyObject *core_absurd_scale_code(PyObject *module, PyObject *arguments);

/* ---- calls.c ---- */

extern PyObject *unsupported_error;

PyObject *exception_for(softmma_status status);

/* Raises the exception for a failure. */
bool succeeded(softmma_status status);

/* A library call that runs without the GIL. */
typedef struct long_call {
    PyThreadState *thread;
    double last_poll;
} long_call;

void long_call_begin(long_call *call);

/* A softmma_progress that runs Python's signal handlers, and stops if one raises. */
int long_call_poll(void *call, double done);

/* Takes the GIL back, and is succeeded(status). */
bool long_call_end(long_call *call, softmma_status status);

/* An "O&" converter, from what core_context returns. */
int to_context(PyObject *argument, void *context);

PyObject *core_context(PyObject *module, PyObject *arguments);

/* ---- catalogue.c ---- */

/* Takes over `item`. If it is NULL or cannot be added, *list is dropped and becomes NULL. */
void list_append(PyObject **list, PyObject *item);

PyObject *core_architectures(PyObject *module, PyObject *unused);
PyObject *core_find_arch(PyObject *module, PyObject *arguments);
PyObject *core_assumption(PyObject *module, PyObject *arguments);
PyObject *core_find_instruction(PyObject *module, PyObject *arguments);
PyObject *core_default_instruction(PyObject *module, PyObject *arguments);
PyObject *core_tensile_formats(PyObject *module, PyObject *arguments);
PyObject *core_layout(PyObject *module, PyObject *arguments);

/* ---- dlpack.c ---- */

PyObject *core_read_dlpack(PyObject *module, PyObject *capsule);

/* ---- gemm.c ---- */

/* An "O&" converter, from what _options.method returns. It fills part of a softmma_gemm_desc. */
int to_method(PyObject *argument, void *desc);

PyObject *core_gemm(PyObject *module, PyObject *arguments);

/* ---- graph.c ---- */

PyObject *core_graph(PyObject *module, PyObject *arguments);
PyObject *core_graph_edges(PyObject *module, PyObject *arguments);
PyObject *core_gspmm(PyObject *module, PyObject *arguments);
PyObject *core_gsddmm(PyObject *module, PyObject *arguments);
PyObject *core_edge_softmax(PyObject *module, PyObject *arguments);
PyObject *core_relation_mm(PyObject *module, PyObject *arguments);

/* ---- sparse.c ---- */

/* Those of a compressed A, and of its index. */
static inline int64_t sparse_columns(int64_t k) {
    return (k + 3) / 4 * 2;
}

PyObject *core_prune(PyObject *module, PyObject *arguments);
PyObject *core_compress(PyObject *module, PyObject *arguments);

/* ---- text.c ---- */

/* Start from all zero, and free `bytes`. */
typedef struct text {
    char *bytes;
    size_t length;
    bool lost_some;
} text;

/* These two need no GIL, and fail only for want of memory. */
FILE *text_open(text *t);
bool text_close(text *t, FILE *file);

PyObject *text_string(const text *t);

#endif
