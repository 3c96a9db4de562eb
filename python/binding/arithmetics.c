/* Sets of arithmetics, which Python sees only as text, and what depends on a product's target. */
#include "binding.h"

#include "analysis/built_in.h"
#include "analysis/scales.h"

#include <stdlib.h>
#include <string.h>

static const char ARITHMETICS[] = "softmma_arithmetics";

typedef struct owned_set {
    arithmetic_set set;
    session session;
} owned_set;

/* Raises the exception for the session's failure, and ends the session. */
static bool ended_well(session *s, softmma_status status) {
    if (status != SOFTMMA_OK) PyErr_Format(exception_for(status), "%s", session_error(s));
    session_end(s);
    return status == SOFTMMA_OK;
}

static void destroy_set(PyObject *capsule) {
    owned_set *owned = PyCapsule_GetPointer(capsule, ARITHMETICS);
    session_end(&owned->session);
    free(owned);
}

static softmma_status parse(owned_set *owned, const char *source, const char *bytes,
                            size_t length) {
    char *kept;
    ALLOCATE(&owned->session, kept, (int64_t)strlen(source) + 1);
    memcpy(kept, source, strlen(source) + 1);
    return arithmetic_set_parse(&owned->session, &owned->set, kept, bytes, length);
}

PyObject *core_parse_arithmetics(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *bytes, *source;
    Py_ssize_t length;
    int is_file;
    if (!PyArg_ParseTuple(arguments, "y#sp", &bytes, &length, &source, &is_file)) return NULL;
    owned_set *owned = calloc(1, sizeof *owned);
    if (!owned) return PyErr_NoMemory();
    softmma_status status = parse(owned, source, bytes, (size_t)length);
    owned->set.is_file = is_file;
    PyObject *capsule =
        status == SOFTMMA_OK ? PyCapsule_New(owned, ARITHMETICS, destroy_set) : NULL;
    if (capsule) return capsule;
    ended_well(&owned->session, status);
    free(owned);
    return NULL;
}

int to_set(PyObject *argument, void *set) {
    return (*(const arithmetic_set **)set = PyCapsule_GetPointer(argument, ARITHMETICS)) != NULL;
}

int to_target(PyObject *argument, void *where) {
    target *x = where;
    *x = (target){0};
    if (PyCapsule_CheckExact(argument)) return to_set(argument, (void *)&x->set);
    return PyArg_Parse(argument, "z", &x->arch);
}

/* ---- As text ---- */

static FILE *open_text(text *t) {
    FILE *file = text_open(t);
    if (!file) PyErr_NoMemory();
    return file;
}

static PyObject *close_text(text *t, FILE *file, session *s, softmma_status status) {
    if (!text_close(t, file) && status == SOFTMMA_OK)
        status = REFUSE(s, SOFTMMA_NO_MEMORY, "out of memory for an arithmetic's text");
    PyObject *string = ended_well(s, status) ? text_string(t) : NULL;
    free(t->bytes);
    return string;
}

static PyObject *text_of(const arithmetic_set *set) {
    text t = {0};
    session s = {0};
    FILE *file = open_text(&t);
    return file ? close_text(&t, file, &s, arithmetic_set_write(&s, file, set)) : NULL;
}

PyObject *core_print_arithmetics(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const arithmetic_set *set;
    return PyArg_ParseTuple(arguments, "O&", to_set, &set) ? text_of(set) : NULL;
}

PyObject *core_split_arithmetics(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const arithmetic_set *set;
    if (!PyArg_ParseTuple(arguments, "O&", to_set, &set)) return NULL;
    PyObject *texts = PyList_New(0);
    for (size_t i = 0; texts && i < set->count; i++)
        list_append(&texts, text_of(&(arithmetic_set){.at = &set->at[i], .count = 1}));
    return texts;
}

PyObject *core_built_in_arithmetics(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *arch;
    built_in_request wanted;
    if (!PyArg_ParseTuple(arguments, "sziiii", &arch, &wanted.instruction, &wanted.a, &wanted.b,
                          &wanted.accumulator, &wanted.scale) ||
        !succeeded(softmma_arch_find(arch, &wanted.arch)))
        return NULL;
    text t = {0};
    session s = {0};
    FILE *file = open_text(&t);
    return file ? close_text(&t, file, &s, built_in_write(&s, file, &wanted)) : NULL;
}

/* ---- Choices ---- */

PyObject *core_find_format(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *name;
    target where;
    softmma_format format;
    session s = {0};
    if (!PyArg_ParseTuple(arguments, "sO&", &name, to_target, &where) ||
        !ended_well(&s, target_find_format(&s, where, name, &format)))
        return NULL;
    return Py_BuildValue("(si)", name_of(format), format);
}

PyObject *core_sole_formats(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const arithmetic_set *set;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "O&z", to_set, &set, &name)) return NULL;
    softmma_format a = arithmetic_set_sole_format(set, name, SOFTMMA_A);
    softmma_format b = arithmetic_set_sole_format(set, name, SOFTMMA_B);
    return Py_BuildValue("(zz)", a ? name_of(a) : NULL, b ? name_of(b) : NULL);
}

PyObject *core_choose_arithmetic(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const arithmetic_set *set;
    softmma_gemm_desc p = SOFTMMA_GEMM_DESC_INIT;
    int block, sparse = false;
    session s = {0};
    if (!PyArg_ParseTuple(arguments, "O&ziii(ii)|p", to_set, &set, &p.instruction, &p.a.format,
                          &p.b.format, &p.accumulator, &p.a_scale.format, &block, &sparse))
        return NULL;
    if (sparse) p.a_index.format = SOFTMMA_U8;
    softmma_status status = choose_for_product(&s, &p, set, block);
    softmma_arithmetic x = status == SOFTMMA_OK ? *p.arithmetic : (softmma_arithmetic){0};
    if (!ended_well(&s, status)) return NULL;
    return Py_BuildValue("(y#ss)", (const char *)&x, (Py_ssize_t)sizeof x, x.name, name_of(x.d));
}

PyObject *core_scalings(PyObject *Py_UNUSED(module), PyObject *arguments) {
    target where;
    const char *name;
    softmma_format a;
    if (!PyArg_ParseTuple(arguments, "O&zi", to_target, &where, &name, &a)) return NULL;
    return PyLong_FromUnsignedLong(scalings_of(where, name, a));
}

PyObject *core_find_scaling(PyObject *Py_UNUSED(module), PyObject *arguments) {
    scalings offered;
    given_scales given = {.option = "scale_type"};
    scaling found;
    session s = {0};
    if (!PyArg_ParseTuple(arguments, "IiiLL", &offered, &given.stated, &given.held, &given.k,
                          &given.blocks) ||
        !ended_well(&s, find_scaling(&s, &found, offered, &given)))
        return NULL;
    return Py_BuildValue("(si)", name_of(found.format), found.block);
}
