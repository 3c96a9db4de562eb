/* Directed inputs, which tell the constants of an arithmetic apart without knowing any of them. */
#ifndef SOFTMMA_PROBES_H
#define SOFTMMA_PROBES_H

#include "analysis/case.h"
#include "analysis/inputs.h"

/* A capture has this many directed cases for each case of a random class. */
enum { PROBES_PER_CASE = 48 };

/* Both draw all of a case but d, for the formats, scales and number of products of `shape`. Nothing
 * else of it is read. */
void probe_draw(rng *r, const softmma_arithmetic *shape, vector_case *one);
void class_draw(rng *r, const softmma_arithmetic *shape, input_class kind, vector_case *one);

#endif
