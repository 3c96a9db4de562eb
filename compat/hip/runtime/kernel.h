/* A kernel's launch, as work. */
#ifndef SMM_HIP_KERNEL_H
#define SMM_HIP_KERNEL_H

#include "module.h"
#include "work.h"

/* What every form of launch comes down to. */
typedef struct smm_launch_request {
    const void *kernel; /* its stub on the host, or a function */
    dim3 grid, block;
    size_t shared_bytes;
    void **arguments, **extra; /* one or the other */
    bool grid_counts_threads;  /* and not blocks */
    bool cooperative;
} smm_launch_request;

/* The work points to the caller's arguments until it is kept. */
hipError_t smm_work_of_launch(smm_work *work, const smm_launch_request *request);

hipError_t smm_kernel_set_attribute(smm_kernel_work *work, hipLaunchAttributeID attribute,
                                    const hipLaunchAttributeValue *value);

hipError_t smm_kernel_check(const smm_kernel_work *work);

/* `turn` is NULL for a kernel that is on no stream, and is waited for. */
hipError_t smm_kernel_run(const smm_kernel_work *work, smm_turn *turn);

/* Makes the work own its arguments, until it is discarded. */
hipError_t smm_kernel_keep(smm_kernel_work *work);
void smm_kernel_discard(smm_kernel_work *work);

/* For work that is kept, into whose arguments the answer points. */
hipKernelNodeParams smm_kernel_describe(const smm_kernel_work *work);

/* functions.c: the LDS that the function leaves for a launch to ask for, and how many workgroups
 * the whole card holds at once. */
int smm_function_spare_lds(hipFunction_t function);
uint32_t smm_function_resident_groups(hipFunction_t function, int threads, size_t dynamic_lds);

#endif
