/* Pruning and compressing batches of matrices. */
#include "binding.h"

/* Raises ValueError unless it is a batch of as many matrices and rows as `dense`. */
static bool fits(const array *x, const array *dense, int64_t cols) {
    const Py_ssize_t *shape = x->view.shape, *wanted = dense->view.shape;
    if (x->view.ndim == 3 && shape[0] == wanted[0] && shape[1] == wanted[1] && shape[2] == cols)
        return true;
    PyErr_SetString(PyExc_ValueError, "a result does not fit the dense matrices");
    return false;
}

static bool is_batch(const array *x) {
    if (x->view.ndim == 3) return true;
    PyErr_SetString(PyExc_ValueError, "the dense matrices must have three dimensions");
    return false;
}

PyObject *core_prune(PyObject *Py_UNUSED(module), PyObject *arguments) {
    ARRAY pruned = {0}, dense = {0};
    softmma_prune_mode mode;
    if (!PyArg_ParseTuple(arguments, "O&O&i", array_to_write, &pruned, array_to_read, &dense,
                          &mode) ||
        !is_batch(&dense) || !fits(&pruned, &dense, dense.view.shape[2]))
        return NULL;

    const Py_ssize_t *shape = dense.view.shape;
    softmma_matrix to = array_matrix(&pruned), from = array_matrix(&dense);
    long_call call;
    long_call_begin(&call);
    softmma_status status = softmma_sparse_prune(&to, &from, shape[1], shape[2], shape[0], mode);
    return long_call_end(&call, status) ? Py_NewRef(Py_None) : NULL;
}

PyObject *core_compress(PyObject *Py_UNUSED(module), PyObject *arguments) {
    ARRAY values = {0}, index = {0}, dense = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&O&", array_to_write, &values, array_to_write, &index,
                          array_to_read, &dense) ||
        !is_batch(&dense))
        return NULL;
    const Py_ssize_t *shape = dense.view.shape;
    int64_t stored = sparse_columns(shape[2]);
    if (!fits(&values, &dense, stored) || !fits(&index, &dense, stored)) return NULL;

    softmma_matrix to = array_matrix(&values), places = array_matrix(&index);
    softmma_matrix from = array_matrix(&dense);
    long_call call;
    long_call_begin(&call);
    softmma_status status =
        softmma_sparse_compress(&to, &places, &from, shape[1], shape[2], shape[0]);
    return long_call_end(&call, status) ? Py_NewRef(Py_None) : NULL;
}
