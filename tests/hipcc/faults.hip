/* Kernels with mistakes, for gfx942. The argument says which to launch. */
#include "check.hpp"

#include <rocwmma/rocwmma.hpp>
#include <string>

__global__ void __launch_bounds__(128) bounded() {}

__global__ void write_global(int *data) {
    data[threadIdx.x] = 1; /* past the end */ // NOLINT(clang-analyzer-core.NullDereference)
}

__global__ void write_shared(int *out) {
    extern __shared__ int data[];
    data[threadIdx.x * 1000] = 1; /* past LDS */
    __syncthreads();
    *out = data[0] - 1;
}

__global__ void both_kinds_of_shared(int *out) {
    __shared__ int data[5];
    data[threadIdx.x] = 1;
    __syncthreads();
    *out = data[*out];
}

__global__ void store_tile(float *data) {
    rocwmma::fragment<rocwmma::accumulator, 16, 16, 16, float> tile;
    rocwmma::fill_fragment(tile, 1);
    rocwmma::store_matrix_sync(data, tile, 16, rocwmma::mem_row_major); /* too large */
}

/* Wave 0 runs first unless the waves are shuffled, and that hides the missing barrier. */
__global__ void missing_barrier(int *wrong) {
    __shared__ volatile int value;
    if (threadIdx.x == 0) value = 0;
    __syncthreads();
    if (threadIdx.x == 0) value = 42;
    if (value != 42) atomicAdd(wrong, 1);
}

__global__ void never_cleared(int *wrong) {
    __shared__ volatile float sum;
    float *fresh = reinterpret_cast<float *>(wrong + 1);
    *wrong = isnan(sum) + isnan(*fresh);
}

int main(int, char **argv) {
    std::string name = argv[1];
    int *data, wrong = 0;
    HIP_OK(hipMalloc(&data, 5 * sizeof(int)));
    HIP_OK(hipMemset(data, 0, sizeof(int)));
    if (name == "large_grid") (void)hipLaunchCooperativeKernel(bounded, 1 << 20, 1, nullptr, 0, 0);
    if (name == "large_block") bounded<<<1, dim3(32, 33)>>>();
    if (name == "empty_grid") bounded<<<dim3(1, 0), 64>>>();
    if (name == "bounds") bounded<<<9, 256>>>();
    if (name == "large_dynamic") bounded<<<1, 64, 65537>>>();
    if (name == "large_total") both_kinds_of_shared<<<1, 1, 65536>>>(data);
    if (name == "global") write_global<<<1, 6>>>(data);
    if (name == "null") write_global<<<1, 1>>>(nullptr);
    if (name == "shared") write_shared<<<1, 2, 5 * sizeof(int)>>>(data);
    if (name == "tile") store_tile<<<1, 64>>>(reinterpret_cast<float *>(data));
    if (name == "missing_barrier") missing_barrier<<<8, 256>>>(data);
    if (name == "never_cleared") never_cleared<<<1, 1>>>(data);
    hipError_t error = hipGetLastError();
    if (!error) error = hipMemcpy(&wrong, data, sizeof wrong, hipMemcpyDeviceToHost);
    printf("%s, %d wrong\n", hipGetErrorName(error), wrong);
}
