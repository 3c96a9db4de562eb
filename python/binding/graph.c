/* The graph operators. */
#include "binding.h"

/* ---- Ids ---- */

static int64_t count_of(const array *x) {
    return x->view.obj ? x->view.len / x->view.itemsize : 0;
}

/* The library cannot know where an array of ids ends. None passes. */
static bool holds_ids(const array *x, const char *name, int64_t count, int id_bits) {
    if (!x->view.obj || (count_of(x) == count && x->view.itemsize * 8 == id_bits))
        return array_is_dense(x, name);
    PyErr_Format(PyExc_ValueError, "%s has %lld entries of %d bits, but needs %lld of %d", name,
                 (long long)count_of(x), (int)x->view.itemsize * 8, (long long)count, id_bits);
    return false;
}

/* ---- Graphs ---- */

typedef struct graph {
    softmma_graph *handle;
    int64_t edges;
    int id_bits;
} graph;

static const char GRAPH[] = "softmma_graph";

static int to_graph(PyObject *argument, void *x) {
    return (*(graph **)x = PyCapsule_GetPointer(argument, GRAPH)) != NULL;
}

static void free_graph(graph *g) {
    softmma_graph_destroy(g->handle);
    PyMem_Free(g);
}

static void destroy_capsule(PyObject *capsule) {
    free_graph(PyCapsule_GetPointer(capsule, GRAPH));
}

/* This keeps the GIL, lest another thread change an id between its check and its use. */
PyObject *core_graph(PyObject *Py_UNUSED(module), PyObject *arguments) {
    softmma_graph_desc desc = {.size = sizeof desc};
    ARRAY offsets = {0}, sources = {0}, edges = {0}, destinations = {0};
    if (!PyArg_ParseTuple(arguments, "LLiO&O&O&O&", &desc.sources, &desc.destinations,
                          &desc.id_bits, array_to_read, &offsets, array_to_read, &sources,
                          array_to_read, &edges, array_to_read, &destinations))
        return NULL;
    desc.edges = count_of(&sources);
    if (offsets.view.obj) desc.destinations = count_of(&offsets) - 1;
    if (!holds_ids(&offsets, "offsets", desc.destinations + 1, desc.id_bits) ||
        !holds_ids(&sources, "source_ids", desc.edges, desc.id_bits) ||
        !holds_ids(&edges, "edge_ids", desc.edges, desc.id_bits) ||
        !holds_ids(&destinations, "destination_ids", desc.edges, desc.id_bits))
        return NULL;
    desc.offsets = offsets.view.buf;
    desc.source_ids = sources.view.buf;
    desc.edge_ids = edges.view.buf;
    desc.destination_ids = destinations.view.buf;

    graph *g = PyMem_Malloc(sizeof *g);
    if (!g) return PyErr_NoMemory();
    *g = (graph){NULL, desc.edges, desc.id_bits};
    bool made = succeeded(softmma_graph_create(&g->handle, &desc));
    PyObject *capsule = made ? PyCapsule_New(g, GRAPH, destroy_capsule) : NULL;
    if (!capsule) free_graph(g);
    return capsule;
}

PyObject *core_graph_edges(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const graph *g;
    ARRAY sources = {0}, destinations = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&O&", to_graph, &g, array_to_write, &sources,
                          array_to_write, &destinations) ||
        !holds_ids(&sources, "source_ids", g->edges, g->id_bits) ||
        !holds_ids(&destinations, "destination_ids", g->edges, g->id_bits) ||
        !succeeded(softmma_graph_edges(g->handle, sources.view.buf, destinations.view.buf)))
        return NULL;
    Py_RETURN_NONE;
}

/* ---- Operators on features ---- */

static bool to_features(softmma_features *features, const array *x, const char *name) {
    _Static_assert(sizeof(Py_ssize_t) == sizeof(int64_t), "a buffer's shape is passed on as it is");
    *features =
        (softmma_features){x->view.buf, x->format, x->view.ndim, (const int64_t *)x->view.shape};
    return array_is_dense(x, name);
}

PyObject *core_gspmm(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const softmma_context *context;
    const graph *g;
    long_call call;
    softmma_gspmm_desc desc = {sizeof desc, .progress = long_call_poll, .progress_user = &call};
    ARRAY lhs = {0}, rhs = {0}, out = {0}, arg_source = {0}, arg_edge = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&iiO&O&O&O&O&", to_context, &context, to_graph, &g,
                          &desc.op, &desc.reducer, array_to_read, &lhs, array_to_read, &rhs,
                          array_to_write, &out, array_to_write, &arg_source, array_to_write,
                          &arg_edge) ||
        !to_features(&desc.lhs, &lhs, "lhs") || !to_features(&desc.rhs, &rhs, "rhs") ||
        !to_features(&desc.out, &out, "out") ||
        !holds_ids(&arg_source, "arg_source", count_of(&out), g->id_bits) ||
        !holds_ids(&arg_edge, "arg_edge", count_of(&out), g->id_bits))
        return NULL;
    desc.graph = g->handle;
    desc.arg_source = arg_source.view.buf;
    desc.arg_edge = arg_edge.view.buf;
    long_call_begin(&call);
    return long_call_end(&call, softmma_gspmm(context, &desc)) ? Py_NewRef(Py_None) : NULL;
}

PyObject *core_gsddmm(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const softmma_context *context;
    const graph *g;
    long_call call;
    softmma_gsddmm_desc desc = {sizeof desc, .progress = long_call_poll, .progress_user = &call};
    ARRAY lhs = {0}, rhs = {0}, out = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&iiiO&O&O&", to_context, &context, to_graph, &g, &desc.op,
                          &desc.lhs_target, &desc.rhs_target, array_to_read, &lhs, array_to_read,
                          &rhs, array_to_write, &out) ||
        !to_features(&desc.lhs, &lhs, "lhs") || !to_features(&desc.rhs, &rhs, "rhs") ||
        !to_features(&desc.out, &out, "out"))
        return NULL;
    desc.graph = g->handle;
    long_call_begin(&call);
    return long_call_end(&call, softmma_gsddmm(context, &desc)) ? Py_NewRef(Py_None) : NULL;
}

PyObject *core_edge_softmax(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const softmma_context *context;
    const graph *g;
    long_call call;
    softmma_edge_softmax_desc desc = {sizeof desc, .progress = long_call_poll,
                                      .progress_user = &call};
    ARRAY logits = {0}, out = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&", to_context, &context, to_graph, &g, array_to_read,
                          &logits, array_to_write, &out) ||
        !to_features(&desc.logits, &logits, "logits") || !to_features(&desc.out, &out, "out"))
        return NULL;
    desc.graph = g->handle;
    long_call_begin(&call);
    return long_call_end(&call, softmma_edge_softmax(context, &desc)) ? Py_NewRef(Py_None) : NULL;
}

/* ---- Products by relation ---- */

static bool set_matrices(softmma_relation_mm_desc *desc, const array *a, const array *b,
                         const array *d) {
    const Py_ssize_t *mk = a->view.shape, *rkn = b->view.shape, *mn = d->view.shape;
    if (a->view.ndim != 2 || b->view.ndim != 3 || d->view.ndim != 2 || mk[1] != rkn[1] ||
        mn[0] != mk[0] || mn[1] != rkn[2]) {
        PyErr_SetString(PyExc_ValueError, "a must be m x k, and b must be relations x k x n");
        return false;
    }
    desc->m = mk[0];
    desc->k = mk[1];
    desc->n = mn[1];
    desc->relations = rkn[0];
    desc->a = array_matrix(a);
    desc->b = array_matrix(b);
    desc->d = array_matrix(d);
    return true;
}

PyObject *core_relation_mm(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const softmma_context *context;
    long_call call;
    softmma_relation_mm_desc desc = {sizeof desc, .progress = long_call_poll,
                                     .progress_user = &call};
    ARRAY a = {0}, b = {0}, d = {0}, ids = {0};
    int gathers;
    if (!PyArg_ParseTuple(arguments, "O&sO&O&O&O&p", to_context, &context, &desc.arch,
                          array_to_read, &a, array_to_read, &b, array_to_write, &d, array_to_read,
                          &ids, &gathers) ||
        !set_matrices(&desc, &a, &b, &d))
        return NULL;
    desc.id_bits = (int32_t)ids.view.itemsize * 8;
    desc.lengths = desc.relation_ids = ids.view.buf;
    if (!holds_ids(&ids, gathers ? "relation_ids" : "lengths", gathers ? desc.m : desc.relations,
                   desc.id_bits))
        return NULL;
    long_call_begin(&call);
    softmma_status status = (gathers ? softmma_gather_mm : softmma_segment_mm)(context, &desc);
    return long_call_end(&call, status) ? Py_NewRef(Py_None) : NULL;
}
