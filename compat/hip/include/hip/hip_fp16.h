/* __half and __half2. */
#ifndef SOFTMMA_HIP_FP16_H
#define SOFTMMA_HIP_FP16_H

/* NOLINTBEGIN(bugprone-reserved-identifier): HIP's own name */
typedef struct __half_raw {
    unsigned short x;
} __half_raw;
/* NOLINTEND(bugprone-reserved-identifier) */

#ifdef __cplusplus
#include <hip/softmma/narrow_float.hpp>

struct __half : softmma::hip::NarrowFloat<__half> {
    _Float16 data;

    __half() = default;
    constexpr __half(_Float16 value) : data(value) {}
    __half(__half_raw raw) : data(softmma::hip::same_bits<_Float16>(raw)) {}
    template <class T, softmma::hip::When<std::is_arithmetic<T>::value> = 0>
    constexpr __half(T value) : data(static_cast<_Float16>(value)) {}

    constexpr operator float() const { return data; }
    template <class T, softmma::hip::When<std::is_same<T, __half_raw>::value> = 0>
    operator T() const {
        return softmma::hip::same_bits<T>(data);
    }
};

using __half2 = softmma::hip::Pair<__half>;
using half = __half;
using half2 = __half2;

SOFTMMA_HIP_NARROW_FUNCTIONS(__half, __half2, half)

inline __half __float2half_rz(float a) {
    __half nearest = a;
    return __ushort_as_half(__half_as_ushort(nearest) - (fabsf(nearest) > fabsf(a)));
}

#endif
#endif
