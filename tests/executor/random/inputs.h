/* Values that random programs start from. */
#ifndef INPUTS_H
#define INPUTS_H

#include "launch.h"

void draw_inputs(inputs *in, uint64_t seed);

#endif
