/* Architectures, instructions and layouts, as plain Python values. */
#include "binding.h"

#include "analysis/assumption.h"

void list_append(PyObject **list, PyObject *item) {
    if (!item || PyList_Append(*list, item) < 0) Py_CLEAR(*list);
    Py_XDECREF(item);
}

static const char *name_of(softmma_format format) {
    return softmma_format_describe(format)->name;
}

/* The fields of softmma.Instruction. */
static PyObject *describe_instruction(const softmma_instruction *x) {
    return Py_BuildValue(
        "(ssiiiisssssNNzziN)", x->arch->name, x->name, x->m, x->n, x->k, x->blocks, name_of(x->a),
        name_of(x->b), name_of(x->d), softmma_evidence_name(x->evidence), x->arithmetic,
        PyBool_FromLong(x->modifiers & SOFTMMA_HAS_INDEX),
        PyBool_FromLong(x->modifiers & SOFTMMA_HAS_SCALES),
        x->borrowed_from ? x->borrowed_from->name : NULL, x->scale ? name_of(x->scale) : NULL,
        x->scale_block, PyBool_FromLong(x->has_layout));
}

static PyObject *describe_arch(const softmma_arch *arch) {
    PyObject *instructions = PyList_New(0);
    for (size_t i = 0; instructions && i < arch->instruction_count; i++)
        list_append(&instructions, describe_instruction(arch->instructions[i]));
    return Py_BuildValue("(sssiN)", arch->name, arch->family, arch->products, arch->wave,
                         instructions);
}

PyObject *core_architectures(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    PyObject *archs = PyList_New(0);
    for (size_t i = 0; archs && softmma_arch_at(i); i++)
        list_append(&archs, describe_arch(softmma_arch_at(i)));
    return archs;
}

PyObject *core_find_arch(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *name;
    const softmma_arch *arch;
    if (!PyArg_ParseTuple(arguments, "s", &name) || !succeeded(softmma_arch_find(name, &arch)))
        return NULL;
    return describe_arch(arch);
}

static const softmma_instruction *find_instruction(PyObject *arguments) {
    const char *arch, *name;
    const softmma_instruction *found;
    if (!PyArg_ParseTuple(arguments, "ss", &arch, &name) ||
        !succeeded(softmma_instruction_find(arch, name, &found)))
        return NULL;
    return found;
}

PyObject *core_find_instruction(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const softmma_instruction *found = find_instruction(arguments);
    return found ? describe_instruction(found) : NULL;
}

PyObject *core_assumption(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const softmma_instruction *found = find_instruction(arguments);
    return found ? PyUnicode_FromString(assumption_of(found, "; ").words) : NULL;
}

PyObject *core_default_instruction(PyObject *Py_UNUSED(module), PyObject *arguments) {
    softmma_gemm_desc desc = SOFTMMA_GEMM_DESC_INIT;
    const softmma_instruction *found;
    int sparse = false;
    if (!PyArg_ParseTuple(arguments, "siii(iii)|p", &desc.arch, &desc.a.format, &desc.b.format,
                          &desc.accumulator, &desc.k_order, &desc.tile_m, &desc.tile_k, &sparse))
        return NULL;
    if (sparse) desc.a_index.format = SOFTMMA_U8;
    if (!succeeded(softmma_gemm_instruction(&desc, &found))) return NULL;
    if (!found) return PyErr_Format(unsupported_error, "native has no instructions");
    return describe_instruction(found);
}

PyObject *core_tensile_formats(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *name;
    softmma_format accumulator, output;
    if (!PyArg_ParseTuple(arguments, "s", &name) ||
        !succeeded(softmma_tensile_formats(name, &accumulator, &output)))
        return NULL;
    return Py_BuildValue("zz", accumulator ? name_of(accumulator) : NULL,
                         output ? name_of(output) : NULL);
}

/* The lane, register and bit of each copy of each element, in one flat run. */
static PyObject *locate_all(const softmma_op *op, softmma_operand operand) {
    const softmma_layout *layout = softmma_op_layout(op, operand);
    int count = layout->blocks * layout->rows * layout->cols * layout->copies;
    PyObject *places = PyList_New(0);
    for (int i = 0; places && i < count; i++) {
        int copy = i % layout->copies, index = i / layout->copies;
        softmma_element element = {.row = index / layout->cols % layout->rows,
                                   .col = index % layout->cols,
                                   .block = index / layout->cols / layout->rows};
        softmma_location at;
        bool found = succeeded(softmma_op_locate(op, operand, element, copy, &at));
        list_append(&places, found ? Py_BuildValue("(iii)", at.lane, at.reg, at.bit) : NULL);
    }
    return places;
}

PyObject *core_layout(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *arch, *name;
    softmma_operand operand;
    softmma_op_desc desc = {.size = sizeof desc};
    softmma_op *op;
    if (!PyArg_ParseTuple(arguments, "ssii", &arch, &name, &operand, &desc.wave) ||
        !succeeded(softmma_instruction_find(arch, name, &desc.instruction)) ||
        !succeeded(softmma_op_create(&op, NULL, &desc)))
        return NULL;

    const softmma_layout *x = softmma_op_layout(op, operand);
    PyObject *result =
        x ? Py_BuildValue("(siii(iiii)N)", name_of(x->format), x->bits, x->wave, x->registers,
                          x->blocks, x->rows, x->cols, x->copies, locate_all(op, operand))
          : PyErr_Format(PyExc_ValueError, "%s has no such operand", name);
    softmma_op_destroy(op);
    return result;
}
