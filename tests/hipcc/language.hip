/* The forms of launches and of shared memory, and HIP's own types. */
#include "check.hpp"

#include <hip/hip_bf16.h>
#include <hip/hip_complex.h>
#include <hip/hip_ext.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>
#include <hip/hip_math_constants.h>
#if HIP_VERSION_MAJOR >= 7
#include <hip/hip_ext_ocp.h>
#endif
#include <thread>
#include <vector>

int device_wave() noexcept {
    return device().warpSize;
}

/* A static initializer must already find the device that the program was compiled for. */
const int wave_at_start = device_wave();

/* ---- Launches ---- */

__global__ void add(int *sum, int value = 1) {
    atomicAdd(sum, value);
}
__attribute__((amdgpu_flat_work_group_size(1, 64))) __global__ void
add_unless(int *sum, const int *veto, int2 values) {
    if (!veto) atomicAdd(sum, values.x + values.y);
}
__global__ void overloaded(int *sum, int) {
    *sum += 1;
}
__global__ void overloaded(int *sum, float) {
    *sum += 100;
}

namespace outer::inner {
template <int A, int B, class T> static __global__ void __launch_bounds__(64, 2) scaled(T *sum) {
    atomicAdd(sum, A * B);
}
} // namespace outer::inner

#define LAUNCH_TWICE(kernel, ...)                                                                  \
    for (int turn = 0; turn < 2; turn++)                                                           \
    kernel<<<1, 1>>>(__VA_ARGS__)

#define ADDS(amount, ...)                                                                          \
    do {                                                                                           \
        *sum = 0;                                                                                  \
        __VA_ARGS__;                                                                               \
        finish();                                                                                  \
        EXPECT(*sum == (amount), "it is %d", *sum);                                                \
    } while (0)

// clang-format off
void test_launches() {
    Buffer<int> buffer(1);
    int *sum = buffer, calls = 0, seven = 7;
    void *arguments[] = {&sum, &seven};
    void (*table[])(int *, int) = {add};
    ADDS(2 * 3 * 4 * 5 * 6, add<<<dim3(2, 3), dim3(4, 5, 6)>>>(buffer));
    ADDS(8, add<<<16 >> 2, std::vector<std::vector<int>>(2).size(), 0, 0>>>(sum, ++calls));
    ADDS(3, add_unless <<< 1, 1 >>> (sum, NULL, {1, 2}));
    ADDS(101, overloaded<<<1, 1>>>(sum, 1); overloaded<<<1, 1>>>(sum, 1.0f));
    ADDS(12, ::outer::inner::scaled<2, (4 > 3) + 2><<<1, 2>>>(sum));
    ADDS(6, hipLaunchKernelGGL(HIP_KERNEL_NAME(outer::inner::scaled<2, 3>), 1, 1, 0, 0, sum));
    ADDS(6, hipExtLaunchKernelGGL(outer::inner::scaled<2, 3, int>, 1, 1, 0, 0, 0, 0, 0, sum));
    ADDS(14, HIP_OK(hipLaunchKernel((const void *)add, 1, 2, arguments)));
    ADDS(5, if (calls) table[0]<<<1, 1>>>(sum, 5); else (*table[0])<<<1, 1>>>(sum, 0));
    ADDS(4, LAUNCH_TWICE(add, sum, 2));
    ADDS(5, *sum = 1, add<<<1, 4>>>(sum, *sum));
    CHECK(calls == 1 && strlen("a<<<b, c>>>(d)") == 14 && strlen(R"(")__shared__)") == 12);

    int line = __LINE__;
    add<<<1, // a launch over several lines must keep them
          1>>>(sum,
               0);
    CHECK(!strcmp(R"x(and so must
a raw string)x", "and so must\na raw string"));
    CHECK(__builtin_LINE() == line + 6);
    finish();
}
// clang-format on

void test_threads() {
    Buffer<int> sum(1);
    std::vector<std::thread> threads;
    threads.reserve(4);
    for (int i = 0; i < 4; i++)
        threads.emplace_back([&] { add<<<2, 1024>>>(sum); });
    for (std::thread &thread : threads)
        thread.join();
    finish();
    CHECK(sum[0] == 4 * 2 * 1024);
}

/* ---- Shared and constant memory ---- */

__constant__ int factors[2];
__device__ int total;
__shared__ int at_namespace_scope[4];
extern __shared__ __align__(16) char raw[];

template <class T, int Count> struct Storage {
    T values[Count];
};

template <class T> __global__ void share() {
    static __shared__ Storage<T, (3 > 2) + 3> one, two[2];
    __shared__ union {
        int whole;
        short halves[2];
    } both;
    alignas(512) __shared__ T aligned;
    T *dynamic = reinterpret_cast<T *>(raw);
    HIP_DYNAMIC_SHARED(char, bytes)
    int t = threadIdx.x;
    one.values[t] = two[1].values[t] = at_namespace_scope[t] = dynamic[t] = t + blockIdx.x;
    both.whole = 0;
    __syncthreads();
    auto mirror = [](int i) { return one.values[3 - i]; };
    CHECK(mirror(t) + two[1].values[t] == T(3 + 2 * blockIdx.x) && sizeof two == 8 * sizeof(T));
    CHECK(at_namespace_scope[3 - t] == dynamic[3 - t] && both.halves[1] == 0);
    CHECK(uintptr_t(&aligned) % 512 == 0 && reinterpret_cast<T *>(bytes)[t] == dynamic[t]);
    atomicAdd(&total, factors[1]);
}

void test_memory() {
    int seven = 7, found;
    HIP_OK(hipMemcpyToSymbol(HIP_SYMBOL(factors), &seven, sizeof seven, sizeof(int)));
    share<int><<<3, 4, 4 * sizeof(int)>>>();
    share<double><<<3, 4, 4 * sizeof(double)>>>();
    finish();
    HIP_OK(hipMemcpyFromSymbol(&found, total, sizeof found));
    CHECK(found == 7 * 24);
    int two[2] = {};
    CHECK(hipMemcpyToSymbol(total, two, sizeof two) == hipErrorInvalidValue);
    CHECK(hipGetLastError() == hipErrorInvalidValue);
}

/* ---- Types and functions ---- */

__noinline__ __device__ int twice(int x) {
    return 2 * x;
}

__global__ void copy_unaligned(float *values) {
    *reinterpret_cast<float4 *>(values + 5) = *reinterpret_cast<float4 *>(values + 1) * 2;
}

__global__ void types(const float *values, unsigned *counter) {
    CHECK(sizeof(float3) == 12 && alignof(float4) == 16 && alignof(half2) == 4);
    CHECK(2 * make_int3(1, 2, 3) + 1 == make_int3(3, 5, 7) && (-float2{1, 2}).y == -2);
    CHECK(hipCmulf(make_hipFloatComplex(1, 2), make_hipFloatComplex(3, 4)) == make_float2(-5, 10));

    /* Each operation rounds, and a tie goes to even. */
    half large = 2048, one = 1;
    _Float16 native = 2048, unit = values[4] / 4;
    CHECK(large + one + one == large && native + unit + unit == native && float(large) + 1 == 2049);
    CHECK(__half_as_ushort(-one) == 0xbc00 && float(__hfma(large, one, 3)) == 2052);
    CHECK(__high2float(__hmul2(make_half2(1, 2), __float2half2_rn(3))) == 6);
    CHECK(__bfloat16_as_ushort(__float2bfloat16(257)) == 0x4380 &&
          float(__hip_bfloat16(259)) == 260);
    CHECK(__hisnan(__float2bfloat16(__uint_as_float(0x7f800001))));
#if HIP_FP8_TYPE_OCP /* a kernel has the kinds that its target has */
    CHECK(__hip_fp8_e4m3(1000).__x == 0x7e && __hip_fp8_e5m2(1e9f).__x == 0x7b);
    __hip_fp8x4_e4m3 four = make_float4(1, -2, 0, 448);
    CHECK(four.__x == 0x7e00c038 && float4(four).y == -2);
#endif
#if HIP_FP8_TYPE_FNUZ
    CHECK(float(__hip_fp8_e4m3_fnuz(250 * values[4])) == 240 &&
          __hip_fp8_e5m2_fnuz(-values[0]).__x == 0);
#endif
#if HIP_VERSION_MAJOR >= 7
    CHECK(__amd_extract_fp4(0x5a, 1) == 5);
#endif
    CHECK(float(__float2half_rz(-2051)) == -2050 && float(__float2half_rz(1e9)) == 65504);
    CHECK(__hgt2(half2(1, 3), half2(2, 2)) == half2(0, 1) && __half2short_rn(2.5) == 2);

    CHECK(__bitextract_u32(0xabcd, 4, 8) == 0xbc &&
          __bitinsert_u64(~0ULL, 0x15, 60, 4) >> 56 == 0x5f);
    CHECK(__funnelshift_l(1U << 31, 1, 33) == 3 && __umul64hi(~0ULL, 4) == 3 &&
          __sad(-2, 3, 1) == 6);
    CHECK(__hiloint2double(0x3ff00000, 0) == 1 && std::expf(0) == 1 && twice(2) == 4);
    CHECK(min(1, 2.5) == 1 && max(1u, size_t(2)) == 2 && max(NAN, 1.0f) == 1);
    CHECK(__float2int_rn(2.5f) == 2 && __float2int_rz(1e20f) == INT32_MAX && !__float2uint_rd(NAN));
    CHECK(__brev(1) == 1U << 31 && __clz(0) == 32 && __ffs(8) == 4 && __mul24(0xffffff, 3) == -3);
    CHECK(__byte_perm(0x33221100, 0x77665544, 0x0475) == 0x00447755);
    CHECK(__builtin_amdgcn_perm(0x77665544, 0x33228100, 0x0d0c0805) == 0xff00ff55);
    CHECK(__builtin_amdgcn_ubfe(0xabcd, 36, 8) == 0xbc && !__builtin_amdgcn_sbfe(~0U, 4, 0));
    CHECK(int(__builtin_amdgcn_sbfe(0x7e0, 4, 4)) == -2 && __builtin_amdgcn_sbfe(0x7e0, 8, 4) == 7);
    CHECK(int(__builtin_amdgcn_sbfe(0x80000000, 28, 8)) == -8);
    CHECK(__builtin_amdgcn_alignbit(0x11223344, 0x55667788, 8) == 0x44556677);
#ifdef __GFX9__
    uint64_t before = clock64(), wall = __builtin_amdgcn_s_memrealtime(); /* two clocks */
    CHECK(__builtin_amdgcn_s_memtime() >= before && __builtin_amdgcn_s_memrealtime() >= wall);
#endif

    CHECK(__float_as_uint(HIP_NAN_F) == 0x7fffffff && __float_as_uint(HIP_INF_F) == 0x7f800000);
    CHECK(HIP_SQRT_2_OVER_PI_F == 0.797884561F && HIP_L2E_F == 1.442695041F);
    CHECK(float(HIPRT_ONE_BF16) == 1 && float(HIPRT_MAX_NORMAL_BF16) == 0x1.fep127 &&
          __hisinf(HIPRT_INF_BF16));

    *counter = 2;
    CHECK(atomicInc(counter, 2) == 2 && atomicDec(counter, 9) == 0 && *counter == 9);
    CHECK(atomicCAS(counter, 1, 5) == 9 && atomicCAS(counter, 9, 5) == 9 && *counter == 5);
}

void test_types() {
    Buffer<float> values(9);
    Buffer<unsigned> counter(1);
    values[4] = 4;
    copy_unaligned<<<1, 1>>>(values);
    types<<<1, 1>>>(values, counter);
    finish();
    CHECK(values[8] == 8);
}

int main() {
    CHECK(wave_at_start == WAVE);
    test_launches();
    test_threads();
    test_memory();
    test_types();
}
