#include "scale.hpp"

__global__ void scale(double *values, double factor) {
    values[threadIdx.x] *= factor;
}
