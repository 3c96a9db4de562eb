/* Finds accesses that stay within a storage, but miss the elements of the tensors that view it. */
#include "device.h"

/* PyTorch has at most 64 dimensions. */
enum { MOST_AXES = 64 };

/* Runs of `run` bytes, repeated along axes. Each stride is at least the span of the later ones. */
typedef struct view {
    uint64_t start, run, rank;
    struct {
        uint64_t count, stride;
    } axes[MOST_AXES];
} view;

typedef struct search {
    const smx_footprint *footprint;
    uint64_t start, end; /* of the storage */
    const view *views;
    size_t view_count;
    struct stray {
        uint64_t address; /* 0 until one is found */
        smx_witness witness;
    } first[2]; /* read, and write */
} search;

/* How many bytes from this one on are in the same run; 0 if it is in none. */
static uint64_t run_left(const view *v, uint64_t address) {
    if (address < v->start) return 0;
    uint64_t offset = address - v->start;
    for (uint64_t i = 0; i < v->rank; i++) {
        if (offset / v->axes[i].stride >= v->axes[i].count) return 0;
        offset %= v->axes[i].stride;
    }
    return offset < v->run ? v->run - offset : 0;
}

static uint64_t viewed_from(const search *s, uint64_t address) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < s->view_count && !bytes; i++)
        bytes = run_left(&s->views[i], address);
    return bytes;
}

static bool is_near_element(const search *s, uint64_t address, uint64_t alignment) {
    for (uint64_t i = 0; i < alignment; i++)
        if (viewed_from(s, address - address % alignment + i)) return true;
    return false;
}

/* Compilers widen a scalar load, and build a narrow atomic on the word round it. */
static bool is_compilers(const search *s, const struct stray *stray) {
    smx_witness other;
    if (stray->witness.lane < 0)
        return is_near_element(s, stray->address, 16) ||
               is_near_element(s, stray->address - 16, 16);
    return smx_footprint_witness(s->footprint, stray->address, SMX_ATOMIC_WRITE, &other) &&
           is_near_element(s, stray->address, 4);
}

static void examine(void *context, const smx_extent *extent) {
    search *s = context;
    struct stray *first = &s->first[extent->use == SMX_WRITE || extent->use == SMX_ATOMIC_WRITE];
    uint64_t at = extent->start > s->start ? extent->start : s->start;
    while (!first->address && at < extent->end && at < s->end) {
        uint64_t viewed = viewed_from(s, at);
        struct stray stray = {at};
        if (!viewed && smx_footprint_witness(s->footprint, at, extent->use, &stray.witness) &&
            !is_compilers(s, &stray))
            *first = stray;
        at += viewed ? viewed : 1;
    }
}

static bool append(PyObject *strays, const struct stray *stray, bool writes,
                   const smx_object *object) {
    const smx_witness *who = &stray->witness;
    smx_source_line source = smx_object_source(object, who->instruction);
    PyObject *item =
        Py_BuildValue("KNNi(III)ii", (unsigned long long)stray->address, PyBool_FromLong(writes),
                      text_of(source.file ? source.file : ""), source.line, who->block[0],
                      who->block[1], who->block[2], who->wave, who->lane);
    bool appended = item && PyList_Append(strays, item) == 0;
    Py_XDECREF(item);
    return appended;
}

bool find_strays(PyObject *strays, PyObject *storages, const smx_footprint *footprint,
                 const smx_object *object) {
    for (Py_ssize_t i = 0; i < PyList_Size(storages); i++) {
        search s = {footprint};
        Py_ssize_t bytes;
        if (!PyArg_ParseTuple(PyList_GetItem(storages, i), "KKy#", &s.start, &s.end, &s.views,
                              &bytes))
            return false;
        s.view_count = bytes / sizeof *s.views;
        smx_footprint_visit(footprint, examine, &s);
        for (int writes = 0; writes < 2; writes++)
            if (s.first[writes].address && !append(strays, &s.first[writes], writes, object))
                return false;
    }
    return true;
}
