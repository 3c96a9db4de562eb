/* Seeded arithmetics, from the whole range that the library accepts. */
#ifndef SOFTMMA_TEST_DRAWN_H
#define SOFTMMA_TEST_DRAWN_H

#include "harness.h"

/* Every constant is drawn on its own. */
softmma_arithmetic draw_arithmetic(rng *r);

/* A built-in arithmetic with a few constants drawn anew: the edge of what tuned kernels take. */
softmma_arithmetic draw_neighbour(rng *r);

/* Its file on one line and without comments, for messages. It lasts until the next call. */
const char *arithmetic_text(const softmma_arithmetic *x);

#endif
