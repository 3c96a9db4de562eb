#include "spans.h"

#include <stdlib.h>

static uint64_t end_of(const smm_span *span) {
    return span->start + (span->count - 1) * span->stride + span->width;
}

/* Takes in one more piece, if it comes where the pattern would put it. */
static bool extend(smm_span *span, const smm_span *next) {
    if (next->count != 1 || next->width != span->width || next->start < end_of(span) ||
        next->first.instruction != span->first.instruction)
        return false;
    if (span->count == 1) span->stride = next->start - span->start;
    if (next->start != span->start + span->count * span->stride) return false;
    span->count++;
    return true;
}

static bool add(smm_spans *set, smm_span span) {
    if (set->count && extend(&set->items[set->count - 1], &span)) return true;
    if (set->count == set->room) {
        size_t room = set->room ? 2 * set->room : 1;
        smm_span *items = room <= SMM_MOST_SPANS ? realloc(set->items, room * sizeof span) : NULL;
        if (!items) return false;
        set->items = items;
        set->room = room;
    }
    set->items[set->count++] = span;
    return true;
}

void smm_spans_add_extent(smm_spans *set, const smx_extent *extent) {
    uint64_t width = extent->end - extent->start;
    add(set, (smm_span){extent->start, width, width, 1, extent->first});
}

void smm_spans_add_box(smm_spans *set, smm_box box) {
    if (!box.start || !box.width || !box.rows) return;
    smm_span plane = {(uintptr_t)box.start, box.width, box.pitch, box.rows};
    if (box.rows == 1 || box.pitch <= box.width) {
        plane.width = plane.stride = end_of(&plane) - plane.start;
        plane.count = 1;
    }
    if (!box.plane_stride && box.planes) box.planes = 1;
    for (uint64_t z = 0; z < box.planes && add(set, plane); z++)
        plane.start += box.plane_stride;
}

void smm_spans_clear(smm_spans *set) {
    free(set->items);
    *set = (smm_spans){0};
}

static int compare(const void *left, const void *right) {
    const smm_span *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

void smm_spans_sort(smm_spans *set) {
    if (set->count < 2) return;
    qsort(set->items, set->count, sizeof *set->items, compare);
    size_t kept = 1;
    for (size_t i = 1; i < set->count; i++)
        if (set->items[i].start >= end_of(&set->items[kept - 1]))
            set->items[kept++] = set->items[i];
    set->count = kept;
}

smm_bounds smm_spans_widen(smm_bounds bounds, const smm_spans *set) {
    if (!set->count) return bounds;
    uint64_t start = set->items[0].start, end = end_of(&set->items[set->count - 1]);
    if (!bounds.end || start < bounds.start) bounds.start = start;
    if (end > bounds.end) bounds.end = end;
    return bounds;
}

bool smm_spans_are_same(const smm_spans *a, const smm_spans *b) {
    if (a->count != b->count) return false;
    for (size_t i = 0; i < a->count; i++) {
        const smm_span *x = &a->items[i], *y = &b->items[i];
        if (x->start != y->start || x->width != y->width || x->stride != y->stride ||
            x->count != y->count)
            return false;
    }
    return true;
}

/* ---- Meeting ---- */

/* The span's first byte at or after `address`, which is before its end. */
static uint64_t byte_from(const smm_span *span, uint64_t address) {
    if (address <= span->start) return span->start;
    uint64_t within = (address - span->start) % span->stride;
    return within < span->width ? address : address - within + span->stride;
}

/* Each span in turn leaps to its next byte, until both stay. */
static bool find_shared(uint64_t *address, const smm_span *a, const smm_span *b) {
    uint64_t at = a->start > b->start ? a->start : b->start;
    uint64_t end = end_of(a) < end_of(b) ? end_of(a) : end_of(b);
    if (a->stride == b->stride && at + a->stride < end) end = at + a->stride; /* then it repeats */
    while (at < end) {
        *address = byte_from(a, at);
        if (*address >= end) break;
        at = byte_from(b, *address);
        if (at == *address) return true;
    }
    return false;
}

/* The first span that ends after `address`; or the end of the set. */
static const smm_span *first_past(const smm_span *from, const smm_span *end, uint64_t address) {
    while (from < end) {
        const smm_span *middle = from + (end - from) / 2;
        if (end_of(middle) > address)
            end = middle;
        else
            from = middle + 1;
    }
    return from;
}

bool smm_spans_meet(const smm_spans *a, const smm_spans *b, smm_meeting *visit, void *context) {
    if (!a->count || !b->count) return false;
    const smm_span *x = a->items, *x_end = x + a->count, *y = b->items, *y_end = y + b->count;
    while (x < x_end && y < y_end) {
        uint64_t address;
        if (find_shared(&address, x, y) && visit(context, address, y)) return true;
        if (end_of(x) < end_of(y))
            x = first_past(x + 1, x_end, y->start);
        else
            y = first_past(y + 1, y_end, x->start);
    }
    return false;
}
