/* The inputs of probes, and how two runs of them differ. */
#ifndef SOFTMMA_PROBES_CASES_H
#define SOFTMMA_PROBES_CASES_H

#include "list.h"

/* Cases of one probe, as its kernel takes them. */
typedef struct probe_cases {
    const probe *probe;
    int count; /* a multiple of PROBE_BLOCK when they run */
    uint32_t *words;
} probe_cases;

static inline uint32_t *probe_case(const probe_cases *cases, int i) {
    return cases->words + (size_t)i * probe_case_words(cases->probe);
}

/* The result's registers, which end the case. */
static inline uint32_t *probe_result(const probe_cases *cases, int i) {
    return probe_case(cases, i + 1) - probe_operand_words(cases->probe->result);
}

/* The bits of MODE that a kernel sets: rounding, denormals and FP16_OVFL. */
enum { PROBE_MODE_BITS = 0x008000ff };

/* A probe's first cases are directed: they pair every two special values. */
int probe_directed_count(const probe *p);

/* Fills in the cases from number `first` on. Each depends only on its number and the seed. */
void probe_cases_draw(const probe_cases *cases, int64_t first, uint64_t seed);

/* In units of the last place, the most by which elements of two results differ. An integer, or a
 * NaN, that differs at all counts as 0. */
uint64_t probe_distance(const probe *p, const uint32_t *result, const uint32_t *other);

/* Whether the card's result is the executor's, or as near as FROM_BOUNDS allows. */
bool probe_agrees(const probe *p, const uint32_t *result, const uint32_t *other);

#endif
