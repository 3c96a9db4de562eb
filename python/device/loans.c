/* Tensors' storages, as memory that a kernel may reach. */
#include "device.h"

/* ---- What was never written ----
 *
 * On request, PyTorch fills each new allocation with this word, which is a NaN. Whatever writes to
 * the memory, by any route, destroys it, so no record has to be kept between launches. */

static const uint32_t JUNK = 0x7fedbeef;

/* The last word may be cut short. */
static bool holds_junk(smx_range range, size_t at) {
    size_t left = range.size - at;
    if (left < sizeof JUNK) return left && memcmp(range.start + at, &JUNK, left) == 0;
    return memcmp(range.start + at, &JUNK, sizeof JUNK) == 0;
}

/* Random data holds the word now and then, so it counts only beside another or at either end. One
 * that is cut short is likelier still, and must follow a whole one. */
static bool is_unwritten(smx_range range, size_t at) {
    if (!holds_junk(range, at)) return false;
    if (at && holds_junk(range, at - sizeof JUNK)) return true;
    size_t next = at + sizeof JUNK;
    return next <= range.size && (!at || next == range.size || holds_junk(range, next));
}

static bool note_unwritten(smx_region *region) {
    smx_range range = region->range;
    if ((uintptr_t)range.start % 64) return true; /* so it is not from PyTorch's allocator */
    uint64_t *bits = NULL;
    for (size_t at = 0; at < range.size; at += sizeof JUNK) {
        if (!is_unwritten(range, at)) continue;
        if (!bits) {
            size_t bytes = (range.size + 63) / 64 * sizeof *bits;
            if (!(bits = malloc(bytes))) return PyErr_NoMemory();
            memset(bits, 0xff, bytes);
        }
        bits[at / 64] &= ~(UINT64_C(0xf) << at % 64);
    }
    region->written = (_Atomic uint64_t *)bits;
    region->is_written_exact = true;
    return true;
}

/* ---- The list ---- */

bool loans_read(loans *lent, PyObject *list, bool finds_junk) {
    Py_ssize_t count = PyList_Size(list);
    if (count < 0) return false;
    if (!(lent->regions = calloc(count + 1, sizeof *lent->regions))) return PyErr_NoMemory();
    for (; lent->count < (size_t)count; lent->count++) {
        smx_region *region = &lent->regions[lent->count];
        if (!PyArg_ParseTuple(PyList_GetItem(list, (Py_ssize_t)lent->count), "O&n", to_pointer,
                              &region->range.start, &region->range.size) ||
            (finds_junk && !note_unwritten(region)))
            return false;
    }
    return true;
}

void loans_release(loans *lent) {
    for (size_t i = 0; i < lent->count; i++)
        free((void *)lent->regions[i].written);
    free(lent->regions);
    *lent = (loans){0};
}

static int compare(const void *key, const void *region) {
    uint64_t address = *(const uint64_t *)key;
    smx_range range = ((const smx_region *)region)->range;
    if (address < (uintptr_t)range.start) return -1;
    return address - (uintptr_t)range.start >= range.size;
}

const smx_region *loans_find(const loans *lent, uint64_t address) {
    if (!lent->count) return NULL;
    return bsearch(&address, lent->regions, lent->count, sizeof *lent->regions, compare);
}
