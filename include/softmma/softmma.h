/* softmma computes on any CPU the bits that a GPU's matrix cores compute.
 *
 * Rules that hold for every call:
 *  - It checks its arguments before it writes, never prints or aborts, and reports failure
 *    as a status. softmma_last_error() then names the cause.
 *  - It keeps no pointer to the caller's memory unless its declaration says so.
 *  - It may run on several threads at once, provided that no thread writes what another
 *    uses. Contexts, ops, tiles and packed matrices do not change once made.
 *  - Its result does not depend on the caller's rounding or flush modes, which it preserves.
 *  - A structure that begins with `size` may grow. Set that field to its sizeof. */
#ifndef SOFTMMA_H
#define SOFTMMA_H

#include <softmma/context.h>
#include <softmma/format.h>
#include <softmma/fragment.h>
#include <softmma/gemm.h>
#include <softmma/graph.h>
#include <softmma/instruction.h>
#include <softmma/matrix.h>
#include <softmma/op.h>
#include <softmma/sparse.h>
#include <softmma/status.h>
#include <softmma/trace.h>

#endif
