/* Sets of bytes, kept so that a regular pattern costs no more than a run. */
#ifndef SMM_HIP_SPANS_H
#define SMM_HIP_SPANS_H

#include "../../../executor/check/footprint.h"

/* `count` pieces of `width` bytes, each `stride` after the last. */
typedef struct smm_span {
    uint64_t start, width, stride, count;
    smx_witness first; /* of a kernel's, who touched the first byte */
} smm_span;

/* All zeros is an empty set. Once it is sorted, each span ends before the next begins. */
typedef struct smm_spans {
    smm_span *items;
    size_t count, room;
} smm_spans;

/* Planes of rows of bytes. A matrix's columns may be the rows here, and its batch the planes. */
typedef struct smm_box {
    const void *start;
    uint64_t width, rows, pitch, planes;
    int64_t plane_stride;
} smm_box;

static inline smm_box smm_box_of_bytes(const void *start, uint64_t bytes) {
    return (smm_box){start, bytes, .rows = 1, .planes = 1};
}

/* Past this many spans, or if there is no memory, a set leaves out what is added. */
enum { SMM_MOST_SPANS = 1 << 17 };

void smm_spans_add_extent(smm_spans *set, const smx_extent *extent);
void smm_spans_add_box(smm_spans *set, smm_box box);
void smm_spans_clear(smm_spans *set);

/* Leaves out a span that begins before the end of another. */
void smm_spans_sort(smm_spans *set);

/* The rest are for sorted sets. */
typedef struct smm_bounds {
    uint64_t start, end;
} smm_bounds;

/* The least that hold both. All zeros holds nothing. */
smm_bounds smm_spans_widen(smm_bounds bounds, const smm_spans *set);

static inline bool smm_bounds_meet(smm_bounds a, smm_bounds b) {
    return a.start < b.end && b.start < a.end;
}

bool smm_spans_are_same(const smm_spans *a, const smm_spans *b);

/* Visits each span of `b` for each of `a` that shares a byte with it, with the first such byte.
 * Stops and returns true when a visit does. */
typedef bool smm_meeting(void *context, uint64_t address, const smm_span *of_b);
bool smm_spans_meet(const smm_spans *a, const smm_spans *b, smm_meeting *visit, void *context);

#endif
