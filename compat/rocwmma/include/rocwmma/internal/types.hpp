/* Element types and tags. */
#ifndef SOFTMMA_ROCWMMA_TYPES_HPP
#define SOFTMMA_ROCWMMA_TYPES_HPP

#include <hip/hip_runtime.h>

#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>
#include <ostream>
#include <rocwmma/internal/config.hpp>
#include <type_traits>

/* AMD's headers give these names outside their namespace. */
using hip_fp8_e4m3 = __hip_fp8_e4m3;
using hip_fp8_e5m2 = __hip_fp8_e5m2;
using hip_fp8_e4m3_fnuz = __hip_fp8_e4m3_fnuz;
using hip_fp8_e5m2_fnuz = __hip_fp8_e5m2_fnuz;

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
    constexpr explicit xfloat32_t(float value)
        : data(__builtin_bit_cast(float, __builtin_bit_cast(uint32_t, value) >> 13 << 13)) {}
    constexpr operator float() const { return data; }
    constexpr xfloat32_t operator-() const { return xfloat32_t(-data); }
};

struct row_major {};
struct col_major {};
struct matrix_a {};
struct matrix_b {};
struct accumulator {};

enum layout_t : uint32_t { mem_row_major, mem_col_major };

template <class To, class From> ROCWMMA_HOST_DEVICE To convert(const From &value) {
    return static_cast<To>(value);
}

namespace detail {

template <class T, class... Types> constexpr bool is_one_of = (std::is_same_v<T, Types> || ...);

template <class T>
constexpr bool is_element =
    std::is_integral_v<T> ||
    is_one_of<T, float64_t, float32_t, xfloat32_t, float16_t, hfloat16_t, bfloat16_t, float8_t,
              bfloat8_t, float8_fnuz_t, bfloat8_fnuz_t>;

/* Copies bits, in as few instructions as the hardware has. */
template <uint32_t Count, class T> SOFTMMA_DEVICE void copy(T *to, const T *from) {
    __builtin_memcpy(static_cast<void *>(to), from, Count * sizeof(T));
}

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
