/* A piece of work on a stream. Calls submit one, captures and graphs keep one in each node, and all
 * of them end in smm_work_run. */
#ifndef SMM_HIP_WORK_H
#define SMM_HIP_WORK_H

#include "allocations.h"
#include "executor/load/arguments.h"
#include "order.h"

typedef struct smm_kernel_work {
    hipFunction_t function;
    const void *given_as; /* the host's stub, or the function again */
    smx_shape shape;
    smx_parameters parameters;
    bool cooperative;
    int priority;
    struct smm_kept_parameters *kept; /* in a graph, what `parameters` point to */
} smm_kernel_work;

typedef struct smm_work {
    hipGraphNodeType type;
    union {
        smm_kernel_work kernel;
        hipMemcpy3DParms copy;
        hipMemsetParams fill;
        hipHostNodeParams host;
        hipGraph_t graph;
        hipEvent_t event;           /* to record, or to wait for */
        smm_allocation *allocation; /* to begin, or to end */
    };
    smm_site site; /* of the call that submitted it */
} smm_work;

/* Checks the work, and then runs it; or if the stream is being captured, adds it to that graph. */
hipError_t smm_work_submit(const smm_work *work, hipStream_t stream);

/* The same for the calls that have no stream and wait, which no capture allows. */
hipError_t smm_work_submit_and_wait(const smm_work *work);

hipError_t smm_work_check(const smm_work *work);

hipError_t smm_work_run(const smm_work *work, smm_turn *turn);

/* Makes a copy that owns all that the caller may change or destroy, until it is discarded. */
hipError_t smm_work_keep(smm_work *kept, const smm_work *work);
void smm_work_discard(smm_work *kept);

#endif
