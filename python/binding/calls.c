/* What surrounds a call into the library: its context, the GIL, signals and exceptions. */
#include "binding.h"

#include <time.h>

PyObject *unsupported_error;

PyObject *exception_for(softmma_status status) {
    switch (status) {
    case SOFTMMA_INVALID: return PyExc_ValueError;
    case SOFTMMA_UNSUPPORTED: return unsupported_error;
    case SOFTMMA_NO_MEMORY: return PyExc_MemoryError;
    default: return PyExc_RuntimeError;
    }
}

/* The message goes through "%s" because it may end in part of a character. If a signal handler
 * cancelled the call, its exception stands. */
bool succeeded(softmma_status status) {
    if (status != SOFTMMA_OK && !PyErr_Occurred())
        PyErr_Format(exception_for(status), "%s", softmma_last_error());
    return status == SOFTMMA_OK;
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void long_call_begin(long_call *call) {
    *call = (long_call){PyEval_SaveThread(), seconds_now()};
}

/* Waiting for the GIL takes 5 ms while another thread runs Python, so polls are far apart. */
static const double POLL_SECONDS = 0.1;

int long_call_poll(void *user, double Py_UNUSED(done)) {
    long_call *call = user;
    if (seconds_now() - call->last_poll < POLL_SECONDS) return 0;
    PyEval_RestoreThread(call->thread);
    int raised = PyErr_CheckSignals();
    long_call_begin(call);
    return raised;
}

bool long_call_end(long_call *call, softmma_status status) {
    PyEval_RestoreThread(call->thread);
    return succeeded(status) && !PyErr_Occurred();
}

static const char CONTEXT[] = "softmma_context";

int to_context(PyObject *argument, void *context) {
    return (*(softmma_context **)context = PyCapsule_GetPointer(argument, CONTEXT)) != NULL;
}

static void destroy_context(PyObject *capsule) {
    softmma_context_destroy(PyCapsule_GetPointer(capsule, CONTEXT));
}

PyObject *core_context(PyObject *Py_UNUSED(module), PyObject *arguments) {
    softmma_context_desc desc = {.size = sizeof desc};
    const char *backend;
    int strict;
    if (!PyArg_ParseTuple(arguments, "sip", &backend, &desc.threads, &strict)) return NULL;
    desc.flags = strict ? SOFTMMA_STRICT : 0;

    softmma_context *context;
    if (!succeeded(softmma_backend_find(backend, &desc.backend)) ||
        !succeeded(softmma_context_create(&context, &desc)))
        return NULL;
    PyObject *capsule = PyCapsule_New(context, CONTEXT, destroy_context);
    if (!capsule) softmma_context_destroy(context);
    return capsule;
}
