/* hipcc supplies these with no header. */
static_assert(sizeof(::size_t) == sizeof(::uint64_t) && sizeof(sqrtf(abs(1))) == 4, "");

#include <hip/hip_runtime.h>

__global__ void scale(double *values, double factor);
