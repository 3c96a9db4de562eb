/* Element types and tags. */
#ifndef SOFTMMA_ROCWMMA_TYPES_HPP
#define SOFTMMA_ROCWMMA_TYPES_HPP

#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>
#include <ostream>
#include <rocwmma/internal/config.hpp>

namespace rocwmma {

using ::int16_t, ::int32_t, ::int64_t, ::int8_t, ::size_t;
using ::uint16_t, ::uint32_t, ::uint64_t, ::uint8_t;
using index_t = int32_t;

using float16_t = _Float16;
using float32_t = float;
using float64_t = double;
using hfloat16_t = __half;
using bfloat16_t = hip_bfloat16;
using float8_t = __hip_fp8_e4m3;
using bfloat8_t = __hip_fp8_e5m2;
using float8_fnuz_t = __hip_fp8_e4m3_fnuz;
using bfloat8_fnuz_t = __hip_fp8_e5m2_fnuz;

/* A float without its low 13 bits. */
struct xfloat32_t {
    float data;

    xfloat32_t() = default;
    explicit xfloat32_t(float value) : data(__uint_as_float(__float_as_uint(value) >> 13 << 13)) {}
    constexpr operator float() const { return data; }
    xfloat32_t operator-() const { return xfloat32_t(-data); }
};

struct row_major {};
struct col_major {};
struct matrix_a {};
struct matrix_b {};
struct accumulator {};

enum layout_t : uint32_t { mem_row_major, mem_col_major };

template <class To, class From> To convert(const From &value) {
    return static_cast<To>(value);
}

namespace detail {

template <class T> inline constexpr softmma_format format_of = SOFTMMA_NO_FORMAT;
template <> inline constexpr softmma_format format_of<float64_t> = SOFTMMA_F64;
template <> inline constexpr softmma_format format_of<float32_t> = SOFTMMA_F32;
template <> inline constexpr softmma_format format_of<xfloat32_t> = SOFTMMA_XF32;
template <> inline constexpr softmma_format format_of<float16_t> = SOFTMMA_F16;
template <> inline constexpr softmma_format format_of<hfloat16_t> = SOFTMMA_F16;
template <> inline constexpr softmma_format format_of<bfloat16_t> = SOFTMMA_BF16;
template <> inline constexpr softmma_format format_of<float8_t> = SOFTMMA_E4M3;
template <> inline constexpr softmma_format format_of<bfloat8_t> = SOFTMMA_E5M2;
template <> inline constexpr softmma_format format_of<float8_fnuz_t> = SOFTMMA_E4M3_FNUZ;
template <> inline constexpr softmma_format format_of<bfloat8_fnuz_t> = SOFTMMA_E5M2_FNUZ;
template <> inline constexpr softmma_format format_of<int32_t> = SOFTMMA_I32;
template <> inline constexpr softmma_format format_of<int8_t> = SOFTMMA_I8;

} // namespace detail
} // namespace rocwmma

/* From C++23 the standard library prints it. */
#ifndef __STDCPP_FLOAT16_T__
namespace std {
inline ostream &operator<<(ostream &out, _Float16 value) {
    return out << float(value);
}
} // namespace std
#endif

#endif
