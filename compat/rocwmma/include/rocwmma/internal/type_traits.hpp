/* std::numeric_limits for the narrow floating types. */
#ifndef SOFTMMA_ROCWMMA_TYPE_TRAITS_HPP
#define SOFTMMA_ROCWMMA_TYPE_TRAITS_HPP

#include <limits>
#include <rocwmma/internal/types.hpp>

namespace rocwmma {

using std::numeric_limits;

namespace detail {

template <class T, uint32_t Fraction> struct NarrowLimits {
    static constexpr bool is_specialized = true, is_signed = true, is_integer = false;
    static constexpr bool has_quiet_NaN = true;
    static constexpr int digits = Fraction + 1, radix = 2;

    static T min() { return from_bits(format_of<T> == SOFTMMA_XF32 ? 1 << 23 : 1 << Fraction); }
    static T max() { return rounded(HUGE_VAL, SOFTMMA_SATURATE); }
    static T lowest() { return rounded(-HUGE_VAL, SOFTMMA_SATURATE); }
    static T epsilon() { return rounded(1.0 / (1 << Fraction)); }
    static T infinity() { return rounded(HUGE_VAL); }
    static T quiet_NaN() { return rounded(NAN); }
    static T signaling_NaN() { return quiet_NaN(); }

  private:
    static T from_bits(uint64_t bits) { return softmma::hip::same_bits<T>(bits); }
    static T rounded(double value, uint32_t flags = 0) {
        return from_bits(softmma_encode(format_of<T>, value, flags));
    }
};

} // namespace detail
} // namespace rocwmma

#define SOFTMMA_ROCWMMA_LIMITS(T, fraction)                                                        \
    template <>                                                                                    \
    struct std::numeric_limits<rocwmma::T> : rocwmma::detail::NarrowLimits<rocwmma::T, fraction> { \
    }
#ifndef __STDCPP_FLOAT16_T__
SOFTMMA_ROCWMMA_LIMITS(float16_t, 10);
#endif
SOFTMMA_ROCWMMA_LIMITS(hfloat16_t, 10);
SOFTMMA_ROCWMMA_LIMITS(bfloat16_t, 7);
SOFTMMA_ROCWMMA_LIMITS(xfloat32_t, 10);
SOFTMMA_ROCWMMA_LIMITS(float8_t, 3);
SOFTMMA_ROCWMMA_LIMITS(bfloat8_t, 2);
SOFTMMA_ROCWMMA_LIMITS(float8_fnuz_t, 3);
SOFTMMA_ROCWMMA_LIMITS(bfloat8_fnuz_t, 2);
#undef SOFTMMA_ROCWMMA_LIMITS

#endif
