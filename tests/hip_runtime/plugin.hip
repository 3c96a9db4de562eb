/* Built as a module, as a shared library, and as one of two objects that share device code. */
#include <hip/hip_runtime.h>

__device__ int state;
__managed__ int calls = 7;

#ifndef __clang_analyzer__ /* which is not given -fgpu-allow-device-init */
/* Volatile, so that the compiler leaves it to the runtime. */
__attribute__((constructor)) static __device__ void at_start() {
    volatile int first = 21;
    state = first;
}

__attribute__((destructor)) static __device__ void at_end() {
    printf("ended at %d\n", state);
}
#endif

extern "C" __global__ void twice() {
    state *= 2;
    calls++;
}

extern "C" int run_twice() {
    int value;
    twice<<<1, 1>>>();
    return hipMemcpyFromSymbol(&value, HIP_SYMBOL(state), sizeof value) ? -1 : value;
}

__device__ int state_value() {
    return state;
}
