/* Kernels with mistakes, for gfx942. The argument says which to launch. */
#include "check.hpp"

#include <hip/hip_cooperative_groups.h>

typedef float floats4 __attribute__((vector_size(16)));

__device__ void multiply(int cbsz = 0) {
    __builtin_amdgcn_mfma_f32_16x16x4f32(1, 2, floats4{}, cbsz, 0, 0);
}

__global__ void some_lanes() {
    if (blockIdx.x != 2 || threadIdx.x != 70) multiply();
}

__global__ void any_lanes(int cbsz) {
    multiply(cbsz);
}

__global__ void matrix_or_barrier() {
    if (threadIdx.x < 16) multiply();
    __syncthreads();
}

__global__ void skipped_barrier(unsigned count) {
    if (threadIdx.x < count) __syncthreads();
}

__global__ void two_barriers() {
    if (threadIdx.x % 2) // NOLINT(bugprone-branch-clone)
        __syncthreads();
    else
        __syncthreads();
}

__global__ void __launch_bounds__(128) bounded() {}

__global__ void write_global(int *data) {
    data[threadIdx.x] = 1; // NOLINT(clang-analyzer-core.NullDereference)
}

__global__ void write_static() {
    __shared__ int data[5], neighbour[5];
    data[threadIdx.x] = neighbour[0] = 1;
}

__global__ void write_dynamic() {
    extern __shared__ int data[];
    data[threadIdx.x] = 1;
}

__global__ void skipped_grid_sync() {
    if (blockIdx.x) cooperative_groups::this_grid().sync();
}

/* Wave 0 runs first unless the waves are shuffled, and that hides the missing barrier. */
__global__ void missing_barrier(int *wrong) {
    __shared__ int value;
    if (threadIdx.x == 0) value = 42;
    if (value != 42) atomicAdd(wrong, 1);
}

__global__ void never_cleared(int *wrong) {
    __shared__ float sum;
    float *fresh = reinterpret_cast<float *>(wrong + 1);
    *wrong = isnan(sum) + isnan(*fresh);
}

int main(int, char **argv) {
    std::string name = argv[1];
    int *data;
    HIP_OK(hipMalloc(&data, 5 * sizeof(int)));
    data[0] = 0;
    if (name == "some_lanes") some_lanes<<<4, 128>>>();
    if (name == "short_wave") any_lanes<<<1, 32>>>(0);
    if (name == "modifier") any_lanes<<<1, 64>>>(1);
    if (name == "matrix_or_barrier") matrix_or_barrier<<<1, 64>>>();
    if (name == "skipped_barrier") skipped_barrier<<<1, 128>>>(70);
    if (name == "absent_wave") skipped_barrier<<<9, 128>>>(64);
    if (name == "two_barriers") two_barriers<<<1, 64>>>();
    if (name == "plain_launch") skipped_grid_sync<<<2, 1>>>();
    if (name == "absent_block") (void)hipLaunchCooperativeKernel(skipped_grid_sync, 2, 1, nullptr);
    if (name == "large_grid") (void)hipLaunchCooperativeKernel(bounded, 1025, 1, nullptr);
    if (name == "large_block") bounded<<<1, dim3(32, 33)>>>();
    if (name == "empty_grid") bounded<<<dim3(1, 0), 64>>>();
    if (name == "bounds") bounded<<<9, 256>>>();
    if (name == "large_dynamic") bounded<<<1, 64, 65537>>>();
    if (name == "large_total") write_static<<<1, 1, 65536>>>();
    if (name == "global") write_global<<<1, 6>>>(data);
    if (name == "null") write_global<<<1, 1>>>(nullptr);
    if (name == "static") write_static<<<1, 6>>>();
    if (name == "dynamic") write_dynamic<<<1, 6, 5 * sizeof(int)>>>();
    if (name == "missing_barrier") missing_barrier<<<8, 256>>>(data);
    if (name == "never_cleared") never_cleared<<<1, 1>>>(data);
    if (name == "many_stacks") any_lanes<<<128, 1024>>>(0);
    printf("%s, %d wrong\n", hipGetErrorName(hipGetLastError()), data[0]);
}
