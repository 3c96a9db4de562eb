/* Matrix instructions on random bits, with the modifiers that move or change their operands. Each
 * prints the first output of lane 19, as the kernel got it. */
#include <hip/hip_runtime.h>

template <class T, int N> using Vector = T __attribute__((ext_vector_type(N)));

/* Every byte is small enough to be finite in any format. */
template <class T, int N>
__device__ Vector<T, N> noise(unsigned seed, unsigned lane = threadIdx.x) {
    unsigned char bytes[sizeof(Vector<T, N>)];
    unsigned state = seed * 64 + lane;
    for (unsigned char &byte : bytes)
        state = (state ^ state >> 13) * 1664525 + 1013904223, byte = 0x38 | (state >> 24 & 0x87);
    return __builtin_bit_cast(Vector<T, N>, bytes);
}

template <class T> __device__ void keep(unsigned long long *&out, T value) {
    __builtin_memcpy(out + threadIdx.x, &value, sizeof value);
    out += 64;
}

#define RUN(name, ...) keep(out, __builtin_amdgcn_##name(__VA_ARGS__)[0])

__global__ void products([[maybe_unused]] unsigned long long *out) {
    [[maybe_unused]] int indices = threadIdx.x & 1 ? 0x4e9d8c49 : 0x9dc84ee4;
#ifdef __GFX9__
    RUN(mfma_f32_16x16x16f16, noise<_Float16, 4>(1), noise<_Float16, 4>(2), noise<float, 4>(3), 0,
        0, 0);
    RUN(mfma_f32_4x4x4f16, noise<_Float16, 4>(1), noise<_Float16, 4>(2), noise<float, 4>(3), 2, 1,
        3);
    RUN(mfma_f32_32x32x2f32, noise<float, 1>(1)[0], noise<float, 1>(2)[0], Vector<float, 16>(1), 0,
        0, 0);
    RUN(mfma_f64_16x16x4f64, noise<double, 1>(1)[0], noise<double, 1>(2)[0], Vector<double, 4>(0),
        0, 0, 0);
#endif
#ifdef __gfx950__
    RUN(smfmac_f32_16x16x32_f16, noise<_Float16, 4>(1), noise<_Float16, 8>(2), noise<float, 4>(3),
        indices, 0, 2);
    RUN(mfma_scale_f32_16x16x128_f8f6f4, noise<int, 8>(1), noise<int, 8>(2), noise<float, 4>(3), 2,
        1, 1, 0x7d00 + (threadIdx.x % 5 << 8), 0, 0x7e + threadIdx.x % 3);
#endif
#ifdef __GFX11__
    RUN(wmma_f32_16x16x16_f16_w32, noise<_Float16, 16>(1, threadIdx.x % 16),
        noise<_Float16, 16>(2, threadIdx.x % 16), noise<float, 8>(3));
    RUN(wmma_i32_16x16x16_iu8_w32, true, noise<int, 4>(1, threadIdx.x % 16), false,
        noise<int, 4>(2, threadIdx.x % 16), noise<int, 8>(3), true);
    RUN(wmma_f32_16x16x16_f16_w32, noise<_Float16, 16>(4), noise<_Float16, 16>(5),
        noise<float, 8>(3));
#endif
#ifdef __GFX12__
    RUN(wmma_f32_16x16x16_fp8_bf8_w32_gfx12, noise<int, 2>(1), noise<int, 2>(2),
        noise<float, 8>(3));
    RUN(swmmac_f32_16x16x32_f16_w32, noise<_Float16, 8>(1), noise<_Float16, 16>(2),
        noise<float, 8>(3), indices);
#endif
}

/* A[i][k] is 16 i + k and B is twice the identity, by the layouts in AMD's guides. */
__global__ void known([[maybe_unused]] float *out) {
    int across = threadIdx.x % 16;
#ifdef __GFX9__
    constexpr int share = 4;
#elif defined(__GFX11__)
    constexpr int share = 16;
#else
    constexpr int share = 8;
#endif
    Vector<_Float16, share> a, b;
    for (int slot = 0; slot < share; slot++) {
        int k = share == 16 ? slot : threadIdx.x / 16 * 4 + slot % 4 + slot / 4 * 8;
        a[slot] = 16 * across + k, b[slot] = k == across ? 2 : 0;
    }
#ifdef __GFX9__
    out[threadIdx.x] = __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, Vector<float, 4>(1), 0, 0, 0)[0];
#elif defined(__GFX11__)
    out[threadIdx.x] = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, Vector<float, 8>(1))[0];
#elif defined(__GFX12__)
    out[threadIdx.x] =
        __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, Vector<float, 8>(1))[0];
#endif
}

int main() {
    unsigned long long *out;
    hipDeviceProp_t device;
    if (hipGetDeviceProperties(&device, 0) || hipMallocManaged(&out, 4096) ||
        hipMemset(out, 0, 4096))
        return 1;
    products<<<1, device.warpSize>>>(out);
    if (hipDeviceSynchronize()) return 1;
    for (int i = 19; out[i]; i += 64)
        printf("got %08llx\n", out[i]);
    known<<<1, device.warpSize>>>((float *)out);
    return hipDeviceSynchronize();
}
