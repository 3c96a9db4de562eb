/* What the HIP test programs share. Each exits with 1 at its first failure. */
#ifndef SOFTMMA_TEST_CHECK_HPP
#define SOFTMMA_TEST_CHECK_HPP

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

#define CHECK(condition) EXPECT(condition, "is false")
#define OK(call) EXPECT((call) == SOFTMMA_OK, "%s", softmma_last_error())
#define HIP_OK(call) EXPECT((call) == hipSuccess, "%s", hipGetErrorName(hipGetLastError()))

/* A zeroed array that the host and kernels both use. */
template <class T> struct Buffer {
    T *data;
    size_t count;

    explicit Buffer(size_t count) : count(count) {
        HIP_OK(hipMallocManaged(&data, count * sizeof(T)));
        HIP_OK(hipMemset(data, 0, count * sizeof(T)));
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
