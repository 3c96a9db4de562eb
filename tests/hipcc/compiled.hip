/* Results that come of what the GPU's compiler emits, and of a wave's lockstep. None may depend on
 * -g. Each kernel is one wave, and in[i] is i, which the compiler cannot know. */
#include "check.hpp"

typedef int ints8 __attribute__((ext_vector_type(8)));
typedef float floats4 __attribute__((ext_vector_type(4)));

/* (1 + 2^-12)^2 - (1 + 2^-11) is 2^-24, which rounding the product would lose. */
__global__ void product_is_fused(const int *in) {
    float a = __int_as_float(0x3f800800 + in[0]), c = __int_as_float(int(0xbf801000) + in[0]);
    CHECK(a * a + c == 0x1p-24f);
}

__global__ void product_is_rounded_on_request(const int *in) {
#pragma clang fp contract(off)
    float a = __int_as_float(0x3f800800 + in[0]), c = __int_as_float(int(0xbf801000) + in[0]);
    CHECK(a * a + c == 0);
}

__global__ void assembly_runs(const int *in) {
    int t = threadIdx.x, copy = 0, sum;
    asm volatile("" : "=v"(copy) : "0"(in[t] + 7));
    asm volatile("v_add3_u32 %0, %1, %1, 3" : "=v"(sum) : "v"(copy));
    CHECK(copy == t + 7 && sum == 2 * t + 17);
}

__global__ void builtins_are_the_targets(const int *) {
#if __has_builtin(__builtin_amdgcn_mfma_f32_16x16x16f16)
    CHECK(warpSize == 64);
#else
    CHECK(warpSize == 32);
#endif
}

/* The whole wave stores before any lane loads. Only the compiler needs holding back. */
__global__ void lanes_keep_in_step(const int *in) {
    __shared__ int cells[WAVE];
    int t = threadIdx.x;
    cells[t] = in[t] + 100;
    asm volatile("" ::: "memory");
    __builtin_amdgcn_sched_barrier(0);
    CHECK(cells[WAVE - 1 - t] == WAVE + 99 - t);
    __syncwarp();
    cells[t] = in[t];
    __syncwarp();
    CHECK(cells[t ^ 1] == (t ^ 1));
}

__global__ void reduction_through_a_volatile_pointer(const int *in) {
    __shared__ int cells[2 * WAVE];
    int t = threadIdx.x;
    cells[t] = in[t], cells[t + WAVE] = 0;
    __syncthreads();
    volatile int *own = cells + t;
    for (int distance = WAVE / 2; distance; distance /= 2)
        *own = *own + own[distance];
    CHECK(t || *own == WAVE * (WAVE - 1) / 2);
}

__device__ uint64_t vote(bool yes) {
    return __ballot(yes);
}

/* Each arm of ?: has only its own lanes. */
__global__ void conditional_is_a_branch(const int *in) {
    constexpr uint64_t all = UINT64_MAX >> (64 - WAVE), odd = all / 3 * 2;
    int t = threadIdx.x;
    CHECK((t & 1 ? vote(in[t] >= 0) : all & ~vote(in[t] < 99)) == odd);
}

__global__ void shuffles_after_shared_memory(const int *in) {
    int sum = in[threadIdx.x];
    __shared__ int sums[WAVE];
    for (int distance = 1; distance < WAVE; distance *= 2)
        sum += __shfl_xor(sum, distance);
    sums[threadIdx.x] = sum;
    __syncthreads();
    CHECK(sums[in[3]] == WAVE * (WAVE - 1) / 2);
}

/* A load past a descriptor's size gives 0, and is no fault. */
__global__ void buffer_has_a_tail(const int *in) {
    constexpr int raw_dwords = WAVE == 64 ? 0x00020000 : 0x31004000;
    auto buffer = __builtin_amdgcn_make_buffer_rsrc(const_cast<int *>(in), 0, 20 * 4, raw_dwords);
    unsigned t = threadIdx.x;
    CHECK(__builtin_amdgcn_raw_buffer_load_b32(buffer, 4 * t, 0, 0) == (t < 20 ? t : 0));
}

#ifdef __gfx950__
__device__ __forceinline__ floats4 step(ints8 a, ints8 b, int scale_a = 0, int scale_b = 0) {
    return __builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(a, b, floats4{}, 0, 0, 0, scale_a, 0,
                                                            scale_b);
}
#endif

/* Scales that are the constant 0 choose the instruction that has none, and not 2^-127. */
__global__ void zero_scales_are_absent(const int *) {
#ifdef __gfx950__
    ints8 ones = 0x38383838;
    CHECK(step(ones, ones)[0] == 128);
#endif
}

/* ---- Two waves ---- */

/* The hardware counts the waves that wait, and does not ask where. */
__global__ void any_barrier_meets_another(const int *in) {
    __shared__ int cells[WAVE];
    int lane = threadIdx.x % WAVE;
    if (__builtin_amdgcn_readfirstlane(threadIdx.x)) {
        cells[lane] = in[lane];
        __syncthreads();
    } else {
        __syncthreads();
        CHECK(cells[lane] == lane);
    }
}

__global__ void barrier_between_fences(const int *) {
    __shared__ unsigned cells[2 * WAVE];
    cells[threadIdx.x] = threadIdx.x;
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
#ifdef __GFX12__
    __builtin_amdgcn_s_barrier_signal(-1);
    __builtin_amdgcn_s_barrier_wait(-1);
#else
    __builtin_amdgcn_s_barrier();
#endif
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
    CHECK(cells[threadIdx.x ^ WAVE] == (threadIdx.x ^ WAVE));
}

/* ---- The host ---- */

__global__ void produce(int *value) {
    *value = 42;
}

void copy_follows_a_waited_stream() {
    int *value, copy = 0;
    hipStream_t stream;
    HIP_OK(hipMalloc(&value, sizeof *value));
    HIP_OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    produce<<<1, 1, 0, stream>>>(value);
    HIP_OK(hipStreamSynchronize(stream));
    HIP_OK(hipMemcpy(&copy, value, sizeof copy, hipMemcpyDeviceToHost));
    CHECK(copy == 42);
}

int main() {
    Buffer<int> in(WAVE);
    for (int i = 0; i < WAVE; i++)
        in[i] = i;
    for (auto kernel :
         {product_is_fused, product_is_rounded_on_request, assembly_runs, builtins_are_the_targets,
          lanes_keep_in_step, reduction_through_a_volatile_pointer, conditional_is_a_branch,
          shuffles_after_shared_memory, buffer_has_a_tail, zero_scales_are_absent})
        kernel<<<1, WAVE>>>(in);
    for (auto kernel : {any_barrier_meets_another, barrier_between_fences})
        kernel<<<1, 2 * WAVE>>>(in);
    finish();
    copy_follows_a_waited_stream();
}
