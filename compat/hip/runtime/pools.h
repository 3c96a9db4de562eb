/* Memory that is allocated and freed in the order of a stream or a graph. */
#ifndef SMM_HIP_POOLS_H
#define SMM_HIP_POOLS_H

#include "work.h"

/* Gives the allocation its address. The caller holds it, and lets it go once the work is kept or
 * has run. A NULL pool is that of the graphs. */
hipError_t smm_work_of_allocation(smm_work *work, size_t bytes, hipMemPool_t pool);

hipError_t smm_work_of_free(smm_work *work, void *pointer);

hipError_t smm_pool_check_properties(const hipMemPoolProps *properties);

#endif
