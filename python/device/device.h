/* softmma.triton._device, a private copy of the HIP runtime whose memory is PyTorch's.
 * softmma/triton/_device.pyi describes its functions. Python makes one call at a time. */
#ifndef SOFTMMA_DEVICE_H
#define SOFTMMA_DEVICE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "executor/executor.h"

#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- module.c ---- */

/* Returns whether `error` is success. Otherwise it raises, and clears the device's fault. */
bool succeeded(hipError_t error);

/* An "O&" converter, from an integer. */
int to_pointer(PyObject *argument, void *pointer);

/* A file's name need not be UTF-8, and a message may end in part of a character. */
PyObject *text_of(const char *bytes);

/* ---- launch.c ---- */

PyObject *device_launch(PyObject *module, PyObject *arguments);
void prepare_launch(smx_launch *launch);

/* ---- loans.c ---- */

/* The memory that is lent to one launch, in rising order. */
typedef struct loans {
    smx_region *regions;
    size_t count;
} loans;

/* Takes a list of (start, size). If `finds_junk`, what holds PyTorch's junk was never written. */
bool loans_read(loans *lent, PyObject *list, bool finds_junk);
void loans_release(loans *lent);

/* NULL if none has this byte. */
const smx_region *loans_find(const loans *lent, uint64_t address);

/* ---- views.c ---- */

/* Takes a list of storages, each with its views, as Python's _Partial. Appends to `strays` the
 * first write and the first read of each that is outside all its views. */
bool find_strays(PyObject *strays, PyObject *storages, const smx_footprint *footprint,
                 const smx_object *object);

#endif
