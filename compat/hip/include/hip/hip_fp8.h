/* HIP's four 8-bit floating types. libsoftmma does their conversions. */
#ifndef SOFTMMA_HIP_FP8_H
#define SOFTMMA_HIP_FP8_H

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include <softmma/format.h>

/* The host's code is compiled with the device's, and it may use all four. */
#define HIP_FP8_TYPE_OCP 1
#define HIP_FP8_TYPE_FNUZ 1

typedef unsigned char __hip_fp8_storage_t;
typedef unsigned short __hip_fp8x2_storage_t;
typedef unsigned __hip_fp8x4_storage_t;

enum __hip_fp8_interpretation_t {
    __HIP_E4M3 = 0,
    __HIP_E5M2 = 1,
    __HIP_E4M3_FNUZ = 2,
    __HIP_E5M2_FNUZ = 3
};

enum __hip_saturation_t { __HIP_NOSAT = 0, __HIP_SATFINITE = 1 };

#ifdef __cplusplus

namespace softmma {
namespace hip {

inline softmma_format format_of(__hip_fp8_interpretation_t kind) {
    const softmma_format formats[] = {SOFTMMA_E4M3, SOFTMMA_E5M2, SOFTMMA_E4M3_FNUZ,
                                      SOFTMMA_E5M2_FNUZ};
    return formats[kind];
}

} // namespace hip
} // namespace softmma

/* As in HIP, only finite values saturate. */
inline __hip_fp8_storage_t __hip_cvt_double_to_fp8(double value, __hip_saturation_t saturation,
                                                   __hip_fp8_interpretation_t kind) {
    uint32_t flags = saturation == __HIP_SATFINITE && isfinite(value) ? SOFTMMA_SATURATE : 0;
    return __hip_fp8_storage_t(softmma_encode(softmma::hip::format_of(kind), value, flags));
}

inline __hip_fp8_storage_t __hip_cvt_float_to_fp8(float value, __hip_saturation_t saturation,
                                                  __hip_fp8_interpretation_t kind) {
    return __hip_cvt_double_to_fp8(value, saturation, kind);
}

inline __hip_fp8x2_storage_t __hip_cvt_float2_to_fp8x2(float2 values, __hip_saturation_t saturation,
                                                       __hip_fp8_interpretation_t kind) {
    return __hip_fp8x2_storage_t(__hip_cvt_float_to_fp8(values.y, saturation, kind) << 8 |
                                 __hip_cvt_float_to_fp8(values.x, saturation, kind));
}

inline __hip_fp8_storage_t __hip_cvt_halfraw_to_fp8(__half_raw value, __hip_saturation_t saturation,
                                                    __hip_fp8_interpretation_t kind) {
    return __hip_cvt_float_to_fp8(__half(value), saturation, kind);
}

inline __half_raw __hip_cvt_fp8_to_halfraw(__hip_fp8_storage_t bits,
                                           __hip_fp8_interpretation_t kind) {
    return __half(softmma_decode(softmma::hip::format_of(kind), bits));
}

#define SOFTMMA_HIP_FP8(name, kind)                                                                \
    struct name {                                                                                  \
        __hip_fp8_storage_t __x;                                                                   \
        static constexpr __hip_saturation_t __default_saturation = __HIP_SATFINITE;                \
        static constexpr __hip_fp8_interpretation_t __default_interpret = kind;                    \
                                                                                                   \
        name() = default;                                                                          \
        template <class T, softmma::hip::When<std::is_convertible<T, double>::value> = 0>          \
        name(T value) : __x(__hip_cvt_double_to_fp8(double(value), __HIP_SATFINITE, kind)) {}      \
        operator float() const {                                                                   \
            return float(softmma_decode(softmma::hip::format_of(kind), __x));                      \
        }                                                                                          \
        explicit operator __half() const { return float(*this); }                                  \
        explicit operator __hip_bfloat16() const { return float(*this); }                          \
    }
SOFTMMA_HIP_FP8(__hip_fp8_e4m3, __HIP_E4M3);
SOFTMMA_HIP_FP8(__hip_fp8_e5m2, __HIP_E5M2);
SOFTMMA_HIP_FP8(__hip_fp8_e4m3_fnuz, __HIP_E4M3_FNUZ);
SOFTMMA_HIP_FP8(__hip_fp8_e5m2_fnuz, __HIP_E5M2_FNUZ);
#undef SOFTMMA_HIP_FP8

namespace softmma {
namespace hip {

/* Two or four of Fp8 in one word, the first in its lowest byte. */
template <class Fp8, class Word> struct PackedFp8 {
    using Floats = HIP_vector_type<float, sizeof(Word)>;

    Word __x;

    PackedFp8() = default;
    PackedFp8(Floats values) : __x(0) {
        for (unsigned i = 0; i < sizeof(Word); i++)
            __x |= Word{Fp8(float{values.data[i]}).__x} << 8 * i;
    }
    operator Floats() const {
        Floats values;
        for (unsigned i = 0; i < sizeof(Word); i++)
            values.data[i] = same_bits<Fp8>(uint8_t(__x >> 8 * i));
        return values;
    }
};

} // namespace hip
} // namespace softmma

#define SOFTMMA_HIP_PACKED_FP8(kind)                                                               \
    using __hip_fp8x2_##kind = softmma::hip::PackedFp8<__hip_fp8_##kind, __hip_fp8x2_storage_t>;   \
    using __hip_fp8x4_##kind = softmma::hip::PackedFp8<__hip_fp8_##kind, __hip_fp8x4_storage_t>
SOFTMMA_HIP_PACKED_FP8(e4m3);
SOFTMMA_HIP_PACKED_FP8(e5m2);
SOFTMMA_HIP_PACKED_FP8(e4m3_fnuz);
SOFTMMA_HIP_PACKED_FP8(e5m2_fnuz);
#undef SOFTMMA_HIP_PACKED_FP8

#endif
#endif
