#include <hip/hip_runtime.h>

extern "C" __global__ void add(char amount, double *values) {
    values[threadIdx.x] += amount;
}
