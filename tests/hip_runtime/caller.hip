/* Calls device code in plugin.hip, and so needs -fgpu-rdc. */
#include <hip/hip_runtime.h>

extern "C" int run_twice();
__device__ int state_value();

__global__ void show() {
    printf("%d\n", state_value());
}

int main() {
    int value = run_twice();
    show<<<1, 1>>>();
    return hipDeviceSynchronize() || value != 42;
}
