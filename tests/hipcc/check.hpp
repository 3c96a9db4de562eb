/* What the HIP test programs share. Each exits with 1 at its first failure. */
#ifndef SOFTMMA_TEST_CHECK_HPP
#define SOFTMMA_TEST_CHECK_HPP

#include <cstring>
#include <hip/hip_runtime.h>
#include <softmma/softmma.h>

#define EXPECT(condition, ...)                                                                     \
    do {                                                                                           \
        if (condition) break;                                                                      \
        fprintf(stderr, "%s:%d: %s: ", __FILE__, __LINE__, #condition);                            \
        fprintf(stderr, __VA_ARGS__);                                                              \
        fputc('\n', stderr);                                                                       \
        exit(1);                                                                                   \
    } while (0)

#define OK(call) EXPECT((call) == SOFTMMA_OK, "%s", softmma_last_error())
#define HIP_OK(call)                                                                               \
    do {                                                                                           \
        hipError_t error = call;                                                                   \
        EXPECT(error == hipSuccess, "%s gives %s", #call, hipGetErrorName(error));                 \
    } while (0)

/* softmma-hipcc gives the host's pass the target's too. From HIP 7, warpSize is no constant. */
constexpr int WAVE = __AMDGCN_WAVEFRONT_SIZE;

static __device__ int2 first_failure; /* a line, and a thread */

static __device__ inline void check_line(bool holds, int line) {
    if (!holds && !atomicCAS(&first_failure.x, 0, line)) first_failure.y = threadIdx.x;
}

static __host__ inline void check_line(bool holds, int line) {
    EXPECT(holds, "the check on line %d fails", line);
}

/* For the host and for kernels. A kernel's failure is reported by the next finish(). */
#define CHECK(...) check_line(__VA_ARGS__, __LINE__)

static inline void finish() {
    int2 failure;
    HIP_OK(hipGetLastError());
    HIP_OK(hipDeviceSynchronize());
    HIP_OK(hipMemcpyFromSymbol(&failure, HIP_SYMBOL(first_failure), sizeof failure));
    EXPECT(!failure.x, "the check on line %d fails in thread %d", failure.x, failure.y);
}

inline const hipDeviceProp_t &device() {
    static hipDeviceProp_t properties;
    HIP_OK(hipGetDeviceProperties(&properties, 0));
    return properties;
}

/* A zeroed array that the host and kernels both use. */
template <class T> struct Buffer {
    T *data;
    size_t count;

    explicit Buffer(size_t count) : count(count) {
        HIP_OK(hipMallocManaged(&data, count * sizeof(T)));
        HIP_OK(hipMemset(data, 0, count * sizeof(T)));
        HIP_OK(hipDeviceSynchronize());
    }
    Buffer(const Buffer &) = delete;
    ~Buffer() { HIP_OK(hipFree(data)); }

    operator T *() const { return data; }
    bool operator==(const Buffer &other) const {
        return !memcmp(data, other.data, count * sizeof(T));
    }
};

/* Exponents vary widely, so that a sum in another order has other bits. */
template <class T> void randomize(Buffer<T> &buffer, softmma_format format) {
    static unsigned short state[3] = {1, 2, 3};
    bool floating = softmma_format_describe(format)->kind == SOFTMMA_FLOATING;
    for (size_t i = 0; i < buffer.count; i++) {
        double value = ldexp(erand48(state) - 0.5, floating ? int(nrand48(state) % 9) - 4 : 7);
        uint64_t bits = softmma_encode(format, value, 0);
        memcpy(static_cast<void *>(&buffer.data[i]), &bits, sizeof(T));
    }
}

#endif
