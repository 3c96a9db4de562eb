#include "binding.h"

static PyMethodDef functions[] = {
    {"architectures", core_architectures, METH_NOARGS},
    {"compare", core_compare, METH_VARARGS},
    {"context", core_context, METH_VARARGS},
    {"convert", core_convert, METH_VARARGS},
    {"count_beyond", core_count_beyond, METH_VARARGS},
    {"default_instruction", core_default_instruction, METH_VARARGS},
    {"edge_softmax", core_edge_softmax, METH_VARARGS},
    {"explain", core_explain, METH_VARARGS},
    {"find_arch", core_find_arch, METH_VARARGS},
    {"find_format", core_find_format, METH_VARARGS},
    {"find_instruction", core_find_instruction, METH_VARARGS},
    {"gemm", core_gemm, METH_VARARGS},
    {"graph", core_graph, METH_VARARGS},
    {"graph_edges", core_graph_edges, METH_VARARGS},
    {"gsddmm", core_gsddmm, METH_VARARGS},
    {"gspmm", core_gspmm, METH_VARARGS},
    {"identify", core_identify, METH_VARARGS},
    {"layout", core_layout, METH_VARARGS},
    {"read_dlpack", core_read_dlpack, METH_O},
    {"relation_mm", core_relation_mm, METH_VARARGS},
    {NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "softmma._core", .m_size = -1,
                                 .m_methods = functions};

static bool add_constants(PyObject *module) {
    unsupported_error = PyErr_NewExceptionWithDoc(
        "softmma.UnsupportedError", "The architecture, the backend or this build cannot do it.",
        PyExc_ValueError, NULL);
    return PyModule_AddObjectRef(module, "UnsupportedError", unsupported_error) == 0 &&
           PyModule_AddStringConstant(module, "version", softmma_version()) == 0;
}

PyMODINIT_FUNC PyInit__core(void) {
    PyObject *module = PyModule_Create(&definition);
    if (module && !add_constants(module)) Py_CLEAR(module);
    return module;
}
