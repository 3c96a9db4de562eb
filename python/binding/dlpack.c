/* Reading DLPack capsules, since NumPy's own reader refuses bf16 and fp8. */
#include "binding.h"

/* DLPack's DLTensor, which also begins an unversioned capsule. */
typedef struct dl_tensor {
    char *data;
    int32_t device_type, device_id;
    int32_t rank;
    uint8_t code, bits;
    uint16_t lanes;
    const int64_t *shape, *strides;
    uint64_t byte_offset;
} dl_tensor;

/* DLPack's DLManagedTensorVersioned, for major version 1. */
typedef struct dl_versioned {
    uint32_t major, minor;
    void *manager;
    void (*deleter)(struct dl_versioned *);
    uint64_t flags;
    dl_tensor tensor;
} dl_versioned;

enum { DL_CPU = 1, DL_CUDA_HOST = 3, DL_ROCM_HOST = 11 };
enum { DL_READ_ONLY = 1 };

static PyObject *tuple_or_none(const int64_t *values, int count) {
    if (!values && count) return Py_NewRef(Py_None);
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *value = PyLong_FromLongLong(values[i]);
        if (!value || PyTuple_SetItem(tuple, i, value) < 0) Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *describe(const dl_tensor *x, bool read_only) {
    if (x->device_type != DL_CPU && x->device_type != DL_CUDA_HOST &&
        x->device_type != DL_ROCM_HOST)
        return PyErr_Format(PyExc_ValueError, "a tensor is on a device; copy it to the CPU first");
    return Py_BuildValue("(KN(iii)NN)", (unsigned long long)(uintptr_t)x->data + x->byte_offset,
                         PyBool_FromLong(read_only), x->code, x->bits, x->lanes,
                         tuple_or_none(x->shape, x->rank), tuple_or_none(x->strides, x->rank));
}

/* The capsule is left unconsumed, so the memory lasts just as long as it does. */
PyObject *core_read_dlpack(PyObject *Py_UNUSED(module), PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, "dltensor"))
        return describe(PyCapsule_GetPointer(capsule, "dltensor"), false);
    const dl_versioned *x = PyCapsule_GetPointer(capsule, "dltensor_versioned");
    if (!x) return NULL;
    if (x->major != 1) return PyErr_Format(PyExc_BufferError, "DLPack %u is too new", x->major);
    return describe(&x->tensor, x->flags & DL_READ_ONLY);
}
