#include "binding.h"

#include "analysis/arithmetic_set.h"

static PyMethodDef functions[] = {
    {"absurd_scale_code", core_absurd_scale_code, METH_VARARGS},
    {"architectures", core_architectures, METH_NOARGS},
    {"assumption", core_assumption, METH_VARARGS},
    {"built_in_arithmetics", core_built_in_arithmetics, METH_VARARGS},
    {"choose_arithmetic", core_choose_arithmetic, METH_VARARGS},
    {"compare", core_compare, METH_VARARGS},
    {"compress", core_compress, METH_VARARGS},
    {"context", core_context, METH_VARARGS},
    {"convert", core_convert, METH_VARARGS},
    {"count_beyond", core_count_beyond, METH_VARARGS},
    {"count_overflowed", core_count_overflowed, METH_VARARGS},
    {"count_vanished", core_count_vanished, METH_VARARGS},
    {"default_instruction", core_default_instruction, METH_VARARGS},
    {"edge_softmax", core_edge_softmax, METH_VARARGS},
    {"explain", core_explain, METH_VARARGS},
    {"find_arch", core_find_arch, METH_VARARGS},
    {"find_format", core_find_format, METH_VARARGS},
    {"find_instruction", core_find_instruction, METH_VARARGS},
    {"find_scaling", core_find_scaling, METH_VARARGS},
    {"gemm", core_gemm, METH_VARARGS},
    {"graph", core_graph, METH_VARARGS},
    {"graph_edges", core_graph_edges, METH_VARARGS},
    {"gsddmm", core_gsddmm, METH_VARARGS},
    {"gspmm", core_gspmm, METH_VARARGS},
    {"identify", core_identify, METH_VARARGS},
    {"layout", core_layout, METH_VARARGS},
    {"look_like_patterns", core_look_like_patterns, METH_VARARGS},
    {"parse_arithmetics", core_parse_arithmetics, METH_VARARGS},
    {"print_arithmetics", core_print_arithmetics, METH_VARARGS},
    {"prune", core_prune, METH_VARARGS},
    {"read_dlpack", core_read_dlpack, METH_O},
    {"relation_mm", core_relation_mm, METH_VARARGS},
    {"scalings", core_scalings, METH_VARARGS},
    {"sole_formats", core_sole_formats, METH_VARARGS},
    {"split_arithmetics", core_split_arithmetics, METH_VARARGS},
    {"tensile_formats", core_tensile_formats, METH_VARARGS},
    {NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "softmma._core", .m_size = -1,
                                 .m_methods = functions};

static bool add_constants(PyObject *module) {
    unsupported_error = PyErr_NewExceptionWithDoc(
        "softmma.UnsupportedError", "The architecture, the backend or this build cannot do it.",
        PyExc_ValueError, NULL);
    return PyModule_AddObjectRef(module, "UnsupportedError", unsupported_error) == 0 &&
           PyModule_AddIntConstant(module, "arithmetic_file_bytes", ARITHMETIC_FILE_BYTES) == 0 &&
           PyModule_AddStringConstant(module, "version", softmma_version()) == 0;
}

PyMODINIT_FUNC PyInit__core(void) {
    PyObject *module = PyModule_Create(&definition);
    if (module && !add_constants(module)) Py_CLEAR(module);
    return module;
}
