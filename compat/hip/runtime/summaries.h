/* SOFTMMA_HIP_SUMMARY: what each kernel has done, on standard error. */
#ifndef SMM_HIP_SUMMARIES_H
#define SMM_HIP_SUMMARIES_H

#include "module.h"

/* smx_run(), for a launch of this function. */
bool smm_summaries_run(hipFunction_t function, const smx_launch *launch, smx_error *error);

/* Prints and forgets those of a module's kernels, or with NULL of all. The rest come at exit. */
void smm_summaries_print(hipModule_t module);

#endif
