/* std::numeric_limits for the narrow floating types. */
#ifndef SOFTMMA_ROCWMMA_TYPE_TRAITS_HPP
#define SOFTMMA_ROCWMMA_TYPE_TRAITS_HPP

#include <limits>
#include <rocwmma/internal/types.hpp>

namespace rocwmma {

using std::numeric_limits;

namespace detail {

/* The arguments after `Bias` are bit patterns. A type without an infinity has its NaN there. */
template <class T, class Bits, int Fraction, int Bias, Bits Max, Bits Infinity, Bits NaN>
struct NarrowLimits {
    static constexpr bool is_specialized = true, is_signed = true, is_integer = false;
    static constexpr bool has_infinity = Infinity != NaN, has_quiet_NaN = true;
    static constexpr int digits = Fraction + 1, radix = 2;

    ROCWMMA_HOST_DEVICE static T min() { return from_bits(1 << stored_fraction); }
    ROCWMMA_HOST_DEVICE static T max() { return from_bits(Max); }
    ROCWMMA_HOST_DEVICE static T lowest() { return from_bits(Max | 1U << (8 * sizeof(T) - 1)); }
    ROCWMMA_HOST_DEVICE static T epsilon() {
        return from_bits((Bias - Fraction) << stored_fraction);
    }
    ROCWMMA_HOST_DEVICE static T infinity() { return from_bits(Infinity); }
    ROCWMMA_HOST_DEVICE static T quiet_NaN() { return from_bits(NaN); }
    ROCWMMA_HOST_DEVICE static T signaling_NaN() { return quiet_NaN(); }

  private:
    static constexpr int stored_fraction = sizeof(T) == 4 ? 23 : Fraction;
    ROCWMMA_HOST_DEVICE static T from_bits(Bits bits) { return __builtin_bit_cast(T, bits); }
};

} // namespace detail
} // namespace rocwmma

#define SOFTMMA_ROCWMMA_LIMITS(T, ...)                                                             \
    template <>                                                                                    \
    struct std::numeric_limits<rocwmma::T>                                                         \
        : rocwmma::detail::NarrowLimits<rocwmma::T, __VA_ARGS__> {}
#ifndef __STDCPP_FLOAT16_T__
SOFTMMA_ROCWMMA_LIMITS(float16_t, uint16_t, 10, 15, 0x7bff, 0x7c00, 0x7e00);
#endif
SOFTMMA_ROCWMMA_LIMITS(hfloat16_t, uint16_t, 10, 15, 0x7bff, 0x7c00, 0x7e00);
SOFTMMA_ROCWMMA_LIMITS(bfloat16_t, uint16_t, 7, 127, 0x7f7f, 0x7f80, 0x7fc0);
SOFTMMA_ROCWMMA_LIMITS(xfloat32_t, uint32_t, 10, 127, 0x7f7fe000, 0x7f800000, 0x7fc00000);
SOFTMMA_ROCWMMA_LIMITS(float8_t, uint8_t, 3, 7, 0x7e, 0x7f, 0x7f);
SOFTMMA_ROCWMMA_LIMITS(bfloat8_t, uint8_t, 2, 15, 0x7b, 0x7c, 0x7e);
SOFTMMA_ROCWMMA_LIMITS(float8_fnuz_t, uint8_t, 3, 8, 0x7f, 0x80, 0x80);
SOFTMMA_ROCWMMA_LIMITS(bfloat8_fnuz_t, uint8_t, 2, 16, 0x7f, 0x80, 0x80);
#undef SOFTMMA_ROCWMMA_LIMITS

#endif
