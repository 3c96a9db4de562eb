/* What a host compiler sees of HIP. Kernels need softmma-hipcc, which uses AMD's own headers. */
#ifndef SOFTMMA_HIP_RUNTIME_H
#define SOFTMMA_HIP_RUNTIME_H

#include <hip/hip_runtime_api.h>
#include <hip/hip_vector_types.h>
#include <hip/library_types.h>

/* Programs count on getting these from here, whatever their compiler. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#endif
