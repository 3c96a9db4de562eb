#include <hip/hip_runtime.h>

__global__ void scale(double *values, double factor);
