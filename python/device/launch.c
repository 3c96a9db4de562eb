/* One launch, with the GIL released. The executor's threads take it to call back. */
#include "device.h"

#include "module.h"

#include <pthread.h>

/* A matrix instruction, in a mode that has this evidence. */
typedef struct use {
    const softmma_instruction *instruction;
    softmma_evidence evidence;
} use;

/* Past these, the judge is asked again. */
enum { REMEMBERED_USES = 16 };

typedef struct launch_state {
    PyObject *request; /* Python's _Request */
    PyObject *judge;   /* Python's _Judge, or None */
    int is_checked;
    const smx_object *object;
    smx_host runtime; /* as the runtime had it, for the memory behind printf */
    loans arguments;

    pthread_mutex_t lock; /* of the next four */
    bool has_sought;
    loans pointed_to;
    use admitted[REMEMBERED_USES];
    int admitted_count;

    PyObject *type, *value, *traceback; /* of the first exception in a callback */
} launch_state;

static launch_state current = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Ends a callback. Its thread may be one that Python forgets, so an exception is set aside. */
static void leave(PyGILState_STATE gil) {
    if (!current.type) PyErr_Fetch(&current.type, &current.value, &current.traceback);
    PyErr_Clear();
    PyGILState_Release(gil);
}

/* ---- Memory ---- */

static bool borrow(loans *lent, const char *method) {
    PyObject *list = PyObject_CallMethod(current.request, method, NULL);
    bool borrowed = list && loans_read(lent, list, current.is_checked);
    Py_XDECREF(list);
    return borrowed;
}

/* Few kernels follow a pointer that they have loaded, and seeking its tensor is slow. */
static const smx_region *find_pointed_to(uint64_t address) {
    pthread_mutex_lock(&current.lock);
    if (!current.has_sought) {
        current.has_sought = true;
        PyGILState_STATE gil = PyGILState_Ensure();
        borrow(&current.pointed_to, "pointed_to");
        leave(gil);
    }
    pthread_mutex_unlock(&current.lock);
    return loans_find(&current.pointed_to, address);
}

static bool find(void *context, uint64_t address, smx_region *region) {
    const smx_region *found = loans_find(&current.arguments, address);
    if (!found && current.runtime.find(context, address, region)) return true;
    if (!found) found = find_pointed_to(address);
    if (found) *region = *found;
    return found;
}

/* ---- Matrix instructions ---- */

static bool was_admitted(use u) {
    for (const use *old = current.admitted; old < current.admitted + current.admitted_count; old++)
        if (old->instruction == u.instruction && old->evidence == u.evidence) return true;
    return false;
}

static bool ask_judge(use u) {
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *answer = PyObject_CallFunction(current.judge, "sO", u.instruction->name,
                                             u.evidence == SOFTMMA_ASSUMED ? Py_True : Py_False);
    bool is_admitted = answer;
    Py_XDECREF(answer);
    leave(gil);
    if (is_admitted && current.admitted_count < REMEMBERED_USES)
        current.admitted[current.admitted_count++] = u;
    return is_admitted;
}

/* A thread asks whenever it turns to another instruction, which is too often to take the GIL. */
static bool admits(void *Py_UNUSED(context), const softmma_instruction *instruction,
                   softmma_evidence evidence) {
    use u = {instruction, evidence};
    pthread_mutex_lock(&current.lock);
    bool is_admitted = was_admitted(u) || ask_judge(u);
    pthread_mutex_unlock(&current.lock);
    return is_admitted;
}

/* ---- Mistakes ---- */

static void report(void *Py_UNUSED(context), const char *message) {
    PyGILState_STATE gil = PyGILState_Ensure();
    Py_XDECREF(PyObject_CallMethod(current.request, "report", "N", text_of(message)));
    leave(gil);
}

static void review(void *Py_UNUSED(context), const smx_footprint *footprint) {
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *storages = PyObject_CallMethod(current.request, "partly_viewed", NULL);
    PyObject *strays = storages ? PyList_New(0) : NULL;
    if (strays && find_strays(strays, storages, footprint, current.object))
        Py_XDECREF(PyObject_CallMethod(current.request, "report_strays", "O", strays));
    Py_XDECREF(strays);
    Py_XDECREF(storages);
    leave(gil);
}

void prepare_launch(smx_launch *launch) {
    smx_host *host = &launch->host;
    current.runtime = *host;
    launch->is_tritons = true;
    host->find = find;
    host->identify = NULL;
    if (current.judge != Py_None) host->admits = admits;
    host->report = current.is_checked ? report : NULL;
    host->review = current.is_checked ? review : NULL;
}

/* ---- The call ---- */

typedef struct call {
    hipFunction_t function;
    dim3 grid;
    unsigned threads, shared_bytes;
    int is_cooperative;
    char *words; /* eight bytes for each parameter */
    Py_ssize_t word_bytes;
} call;

enum { WORD = 8 };

/* The caller frees them. */
static void **point_to_parameters(const call *c) {
    const smx_kernel *kernel = c->function->kernel;
    bool fits = (size_t)c->word_bytes == WORD * kernel->parameter_count;
    for (size_t i = 0; i < kernel->parameter_count; i++)
        fits &= kernel->arguments[i].size <= WORD;
    if (!fits) {
        PyErr_Format(PyExc_TypeError, "kernel %s has other parameters than its signature says",
                     kernel->name);
        return NULL;
    }
    void **each = (void **)calloc(kernel->parameter_count + 1, sizeof *each);
    if (!each) PyErr_NoMemory();
    for (size_t i = 0; each && i < kernel->parameter_count; i++)
        each[i] = c->words + WORD * i;
    return each;
}

static hipError_t run(const call *c, void **each) {
    dim3 grid = c->grid;
    if (c->is_cooperative)
        return hipModuleLaunchCooperativeKernel(c->function, grid.x, grid.y, grid.z, c->threads, 1,
                                                1, c->shared_bytes, NULL, each);
    return hipModuleLaunchKernel(c->function, grid.x, grid.y, grid.z, c->threads, 1, 1,
                                 c->shared_bytes, NULL, each, NULL);
}

static void run_without_gil(const call *c, void **each) {
    PyThreadState *thread = PyEval_SaveThread();
    hipError_t error = run(c, each);
    (void)fflush(stdout); /* what the kernel printed */
    PyEval_RestoreThread(thread);
    succeeded(error);
    if (current.type) PyErr_Restore(current.type, current.value, current.traceback);
}

PyObject *device_launch(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call c;
    current.judge = Py_None;
    if (!PyArg_ParseTuple(arguments, "O&(III)IIpy#pO|O", to_pointer, &c.function, &c.grid.x,
                          &c.grid.y, &c.grid.z, &c.threads, &c.shared_bytes, &c.is_cooperative,
                          &c.words, &c.word_bytes, &current.is_checked, &current.request,
                          &current.judge))
        return NULL;
    current.object = c.function->module->object;
    current.has_sought = false;
    current.admitted_count = 0;
    current.type = current.value = current.traceback = NULL;

    void **each = point_to_parameters(&c);
    if (each && borrow(&current.arguments, "storages")) run_without_gil(&c, each);
    free((void *)each);
    loans_release(&current.arguments);
    loans_release(&current.pointed_to);
    if (PyErr_Occurred()) return NULL;
    Py_RETURN_NONE;
}
