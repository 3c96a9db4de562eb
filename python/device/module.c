/* Choosing the GPU, and loading kernels. */
#include "device.h"

#include "embedder.h"
#include "module.h"

static PyObject *device_error;
static char last_cause[sizeof(smx_error)];

static void keep_cause(const char *cause) {
    snprintf(last_cause, sizeof last_cause, "%s", cause);
}

static smm_embedder embedder = {.complain = keep_cause, .prepare = prepare_launch};

PyObject *text_of(const char *bytes) {
    return PyUnicode_DecodeFSDefault(bytes);
}

bool succeeded(hipError_t error) {
    if (!error) return true;
    PyObject *details = Py_BuildValue("sN", hipGetErrorName(error),
                                      text_of(*last_cause ? last_cause : hipGetErrorString(error)));
    if (details) PyErr_SetObject(device_error, details);
    Py_XDECREF(details);
    *last_cause = '\0';
    (void)hipDeviceReset();
    return false;
}

int to_pointer(PyObject *argument, void *pointer) {
    *(void **)pointer = PyLong_AsVoidPtr(argument);
    return !PyErr_Occurred();
}

static PyObject *describe_device(void) {
    hipDeviceProp_t p;
    if (!succeeded(hipGetDeviceProperties(&p, 0))) return NULL;
    p.gcnArchName[strcspn(p.gcnArchName, ":")] = '\0';
    return Py_BuildValue("ssiinniiiiiiii", p.gcnArchName, p.name, p.major, p.minor,
                         p.totalGlobalMem, p.sharedMemPerBlock, p.l2CacheSize, p.regsPerBlock,
                         p.multiProcessorCount, p.maxThreadsPerMultiProcessor, p.warpSize,
                         p.clockRate, p.memoryClockRate, p.memoryBusWidth);
}

static PyObject *device_select(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *name;
    if (!PyArg_ParseTuple(arguments, "s", &name)) return NULL;
    const softmma_arch *arch;
    if (softmma_arch_find(name, &arch) != SOFTMMA_OK)
        return PyErr_Format(PyExc_ValueError, "%s", softmma_last_error());
    smx_target target;
    smx_error error;
    if (!smx_target_of(arch, &target, &error) && !succeeded(smm_hip_relay(&error))) return NULL;
    embedder.arch = arch;
    smm_hip_embedder = &embedder;
    return describe_device();
}

static PyObject *device_load(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *image, *name;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(arguments, "y#s", &image, &size, &name)) return NULL;
    SMM_HIP_LOCK();
    hipModule_t module;
    if (!succeeded(smm_module_load(&module, image, size))) return NULL;
    hipFunction_t function;
    hipFuncAttributes attributes;
    if (succeeded(hipModuleGetFunction(&function, module, name)) &&
        succeeded(hipFuncGetAttributes(&attributes, function)))
        return Py_BuildValue("Nnini", PyLong_FromVoidPtr(function),
                             function->kernel->parameter_count, attributes.numRegs,
                             attributes.localSizeBytes, attributes.maxThreadsPerBlock);
    smm_module_unload(module);
    return NULL;
}

static PyObject *device_unload(PyObject *Py_UNUSED(module), PyObject *argument) {
    hipFunction_t function;
    if (!to_pointer(argument, (void *)&function) || !succeeded(hipModuleUnload(function->module)))
        return NULL;
    Py_RETURN_NONE;
}

static PyMethodDef functions[] = {
    {"launch", device_launch, METH_VARARGS},
    {"load", device_load, METH_VARARGS},
    {"select", device_select, METH_VARARGS},
    {"unload", device_unload, METH_O},
    {NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "softmma.triton._device",
                                 .m_size = -1, .m_methods = functions};

PyMODINIT_FUNC PyInit__device(void) {
    device_error = PyErr_NewException("softmma.triton._device.Error", NULL, NULL);
    PyObject *module = device_error ? PyModule_Create(&definition) : NULL;
    if (module && PyModule_AddObjectRef(module, "Error", device_error)) Py_CLEAR(module);
    return module;
}
