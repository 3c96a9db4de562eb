/* Directed inputs, which tell the constants of an arithmetic apart without knowing any of them. */
#ifndef SOFTMMA_PROBES_H
#define SOFTMMA_PROBES_H

#include "analysis/case.h"
#include "analysis/inputs.h"

/* How many go with `cases` of each random class. Integers, f32 and f64 have few constants, and
 * get few. */
int64_t probes_for(const softmma_arithmetic *shape, int64_t cases);

/* Both draw all of a case but d, for the formats, scales and number of products of `shape`. Nothing
 * else of it is read. */
void probe_draw(rng *r, const softmma_arithmetic *shape, vector_case *one);
void class_draw(rng *r, const softmma_arithmetic *shape, input_class kind, vector_case *one);

#endif
