/* Calls, branches, loops and mistakes to step through. paths.c knows its lines' numbers. */
#include <hip/hip_runtime.h>

__device__ int factorial(int n) {
    if (n < 2) return 1;
    int rest = factorial(n - 1);
    return n * rest;
}

__device__ __forceinline__ int twice(int x) {
    int sum = x + x;
    return sum;
}

__global__ void paths(int *out, const int rounds, int stray) {
    __shared__ int tile[128];
    int t = threadIdx.x, total = 0;
    for (int k = 0; k < rounds; k++) {
        total += twice(t + k);
    }
    if (t % 2) {
        total += factorial(t % 5);
    } else {
        total -= 1000;
    }

    tile[t] = total;
    if (stray >= 0) __syncthreads();
    int other = tile[127 - t];
    out[blockIdx.x * 128 + t + (t == 77 ? stray : 0)] = other;
}

__global__ void unused(int *out) {
    *out = 1;
}

int main(int argc, char **) {
    int *out;
    if (hipMallocManaged(&out, 256 * sizeof *out)) return 1;
    paths<<<2, 128>>>(out, 3, argc == 2 ? 1 << 20 : argc == 3 ? -1 : 0);
    if (hipDeviceSynchronize()) return 7;
    printf("out[124] is %d\n", out[124]);
}
