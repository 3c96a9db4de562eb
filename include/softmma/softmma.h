/* softmma computes on any CPU the bits that a GPU's matrix cores compute.
 *
 * These rules hold for every call, unless its declaration says otherwise.
 *
 * Ownership  A call keeps no pointer to the caller's memory. What a create function makes is the
 *            caller's, until the matching destroy, which takes NULL too. Any other pointer that a
 *            call returns is the library's.
 * Aliasing   Inputs may overlap each other. An output must not overlap anything else.
 * Threads    Calls may run at once, provided that no thread writes what another uses. Contexts,
 *            ops, tiles and packed matrices do not change once made, so threads may share them.
 *            After a fork the child may use them too, but not with the hip backend.
 * Failures   A call never prints or aborts. It returns a status, softmma_last_error() names the
 *            cause, and its outputs are as they were. Any call gives SOFTMMA_INVALID for a NULL
 *            that it needs or a value out of range; each declaration lists its other failures.
 * Modes      No result depends on the caller's rounding or flush modes, which are preserved.
 * Growth     A structure that begins with `size` may grow. Set that field to its sizeof. Setting a
 *            field that this version lacks is SOFTMMA_UNSUPPORTED. */
#ifndef SOFTMMA_H
#define SOFTMMA_H

#include <softmma/arithmetic.h>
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
