/* __hip_bfloat16 and its pair. hip_bfloat16.h has HIP's older type. */
#ifndef SOFTMMA_HIP_BF16_H
#define SOFTMMA_HIP_BF16_H

typedef struct __hip_bfloat16_raw {
    unsigned short x;
} __hip_bfloat16_raw;

#ifdef __cplusplus
#include <hip/softmma/narrow_float.hpp>

struct __hip_bfloat16 : softmma::hip::NarrowFloat<__hip_bfloat16> {
    uint16_t data;

    __hip_bfloat16() = default;
    constexpr __hip_bfloat16(__hip_bfloat16_raw raw) : data(raw.x) {}
    template <class T, softmma::hip::When<std::is_arithmetic<T>::value> = 0>
    __hip_bfloat16(T value) : data(softmma::hip::to_bfloat16(static_cast<float>(value))) {}

    operator float() const { return softmma::hip::from_bfloat16(data); }
    template <class T, softmma::hip::When<std::is_same<T, __hip_bfloat16_raw>::value> = 0>
    operator T() const {
        return {data};
    }
};

using __hip_bfloat162 = softmma::hip::Pair<__hip_bfloat16>;

SOFTMMA_HIP_NARROW_FUNCTIONS(__hip_bfloat16, __hip_bfloat162, bfloat16)

#define HIPRT_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define HIPRT_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define HIPRT_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define HIPRT_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define HIPRT_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define HIPRT_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define HIPRT_NAN_BF16 __ushort_as_bfloat16(0x7fff)

#endif
#endif
