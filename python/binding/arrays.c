/* Borrowing arrays, and converting their elements. */
#include "binding.h"

#include "analysis/disguise.h"
#include "analysis/range.h"

void array_release(array *x) {
    PyBuffer_Release(&x->view);
}

static bool has_whole_elements(const array *x) {
    const softmma_format_info *format = softmma_format_describe(x->format);
    if (format && format->bytes != x->view.itemsize) return false;
    for (int axis = 0; axis < x->view.ndim; axis++)
        if (x->view.shape[axis] > 1 && x->view.strides[axis] % x->view.itemsize) return false;
    return true;
}

/* The buffer protocol has no name for ml_dtypes' types, so none is asked for. */
static int borrow(PyObject *argument, array *x, int flags) {
    if (argument == Py_None) return true;
    PyObject *owner;
    if (!PyArg_Parse(argument, "(Oi)", &owner, &x->format)) return false;
    if (PyObject_GetBuffer(owner, &x->view, PyBUF_STRIDES | flags) < 0) return false;
    if (has_whole_elements(x)) return true;
    PyErr_SetString(PyExc_ValueError, "an array's strides are not whole numbers of elements");
    return false;
}

int array_to_read(PyObject *argument, void *x) {
    return borrow(argument, x, 0);
}

int array_to_write(PyObject *argument, void *x) {
    return borrow(argument, x, PyBUF_WRITABLE);
}

int64_t array_stride(const array *x, int axis) {
    return x->view.strides[axis] / x->view.itemsize;
}

softmma_matrix array_matrix(const array *x) {
    int last = x->view.ndim - 1;
    return (softmma_matrix){x->view.buf, x->format, array_stride(x, last - 1),
                            array_stride(x, last), last == 2 ? array_stride(x, 0) : 0};
}

bool array_is_dense(const array *x, const char *name) {
    if (!x->view.obj || PyBuffer_IsContiguous(&x->view, 'C')) return true;
    PyErr_Format(PyExc_ValueError, "%s is not contiguous", name);
    return false;
}

PyObject *core_convert(PyObject *Py_UNUSED(module), PyObject *arguments) {
    ARRAY to = {0}, from = {0};
    unsigned flags;
    if (!PyArg_ParseTuple(arguments, "O&O&I", array_to_write, &to, array_to_read, &from, &flags) ||
        !array_is_dense(&to, "the result") || !array_is_dense(&from, "the input"))
        return NULL;
    if (!to.view.obj || !from.view.obj ||
        to.view.len / to.view.itemsize != from.view.len / from.view.itemsize)
        return PyErr_Format(PyExc_ValueError, "a conversion needs two arrays of one size");

    long_call call;
    long_call_begin(&call);
    softmma_status status = softmma_convert(to.view.buf, to.format, from.view.buf, from.format,
                                            to.view.len / to.view.itemsize, flags, NULL);
    return long_call_end(&call, status) ? Py_NewRef(Py_None) : NULL;
}

typedef int64_t counter(const range *r, const void *elements, softmma_format format, int64_t count);

static PyObject *count_with(counter *count_of, PyObject *arguments) {
    ARRAY x = {0};
    softmma_format format;
    unsigned flags;
    if (!PyArg_ParseTuple(arguments, "O&iI", array_to_read, &x, &format, &flags) ||
        !array_is_dense(&x, "the input"))
        return NULL;
    if (!x.view.obj || !softmma_format_describe(x.format) || !softmma_format_describe(format))
        return PyErr_Format(PyExc_ValueError, "a range needs an array and two formats");

    long_call call;
    long_call_begin(&call);
    range limits = range_of(format, flags);
    int64_t count = count_of(&limits, x.view.buf, x.format, x.view.len / x.view.itemsize);
    return long_call_end(&call, SOFTMMA_OK) ? PyLong_FromLongLong(count) : NULL;
}

PyObject *core_count_beyond(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return count_with(count_beyond, arguments);
}

PyObject *core_count_vanished(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return count_with(count_vanished, arguments);
}

PyObject *core_count_overflowed(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return count_with(count_overflowed, arguments);
}

PyObject *core_look_like_patterns(PyObject *Py_UNUSED(module), PyObject *arguments) {
    Py_buffer view;
    int bytes, is_signed;
    softmma_format wanted;
    if (!PyArg_ParseTuple(arguments, "y*ipi", &view, &bytes, &is_signed, &wanted)) return NULL;
    bool found =
        bytes > 0 && softmma_format_describe(wanted) &&
        look_like_patterns(&(integers){view.buf, view.len / bytes, bytes, is_signed}, wanted);
    PyBuffer_Release(&view);
    return PyBool_FromLong(found);
}

PyObject *core_absurd_scale_code(PyObject *Py_UNUSED(module), PyObject *arguments) {
    Py_buffer view;
    if (!PyArg_ParseTuple(arguments, "y*", &view)) return NULL;
    int code = absurd_scale_code(view.buf, view.len);
    PyBuffer_Release(&view);
    return PyLong_FromLong(code);
}
