/* Everything that a HIP program sees. */
#ifndef SOFTMMA_HIP_RUNTIME_H
#define SOFTMMA_HIP_RUNTIME_H

#include <hip/hip_runtime_api.h>
#include <hip/hip_vector_types.h>
#include <hip/library_types.h>

#endif
