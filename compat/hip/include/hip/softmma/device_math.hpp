/* The mathematics and bit tricks that HIP adds to <math.h>. All of it is the host's arithmetic:
 * functions that a GPU approximates differ from the GPU's in their last places. */
#ifndef SOFTMMA_HIP_DEVICE_MATH_HPP
#define SOFTMMA_HIP_DEVICE_MATH_HPP

#include <cmath>
#include <limits>
#include <math.h>
#include <stdint.h>
#include <time.h>
#include <type_traits>

/* ---- Floating point ---- */

/* glibc declares most of these names for its own use, so they cannot be functions. */
#define __expf(x) expf(x)
#define __exp10f(x) exp10f(x)
#define __logf(x) logf(x)
#define __log2f(x) log2f(x)
#define __log10f(x) log10f(x)
#define __sinf(x) sinf(x)
#define __cosf(x) cosf(x)
#define __tanf(x) tanf(x)
#define __powf(x, y) powf(x, y)
#define __sincosf(x, sine, cosine) sincosf(x, sine, cosine)

/* Later releases of glibc have these too, with the same signatures. */
extern "C" {
inline float rsqrtf(float x) noexcept {
    return 1 / sqrtf(x);
}
inline double rsqrt(double x) noexcept {
    return 1 / sqrt(x);
}
inline float sinpif(float x) noexcept {
    return float(sin(M_PI * remainder(x, 2)));
}
inline float cospif(float x) noexcept {
    return float(cos(M_PI * remainder(x, 2)));
}
}

/* clang's HIP headers put these in std, and older C++ libraries do not. */
namespace std {
using ::acosf, ::asinf, ::atan2f, ::atanf, ::ceilf, ::cosf, ::coshf, ::expf, ::fabsf, ::floorf,
    ::fmodf, ::frexpf, ::ldexpf, ::log10f, ::logf, ::modff, ::powf, ::sinf, ::sinhf, ::sqrtf,
    ::tanf, ::tanhf;
} // namespace std

inline void sincospif(float x, float *sine, float *cosine) {
    *sine = sinpif(x), *cosine = cospif(x);
}
inline float rhypotf(float x, float y) {
    return 1 / hypotf(x, y);
}
inline float norm3df(float x, float y, float z) {
    return std::hypot(x, y, z);
}
inline float rnorm3df(float x, float y, float z) {
    return 1 / norm3df(x, y, z);
}
inline float rcbrtf(float x) {
    return 1 / cbrtf(x);
}
inline float normcdff(float x) {
    return float(erfc(-x * M_SQRT1_2) / 2);
}
inline double normcdf(double x) {
    return erfc(-x * M_SQRT1_2) / 2;
}
inline float fdividef(float x, float y) {
    return x / y;
}
inline float __fdividef(float x, float y) {
    return x / y;
}
inline float __saturatef(float x) {
    return fminf(fmaxf(x, 0), 1);
}
inline float __frsqrt_rn(float x) {
    return float(rsqrt(double{x}));
}
inline float __fmaf_rn(float x, float y, float z) {
    return fmaf(x, y, z);
}
inline double __fma_rn(double x, double y, double z) {
    return fma(x, y, z);
}

#define SOFTMMA_HIP_ROUNDED_ARITHMETIC(prefix, T)                                                  \
    inline T __##prefix##add_rn(T x, T y) {                                                        \
        return x + y;                                                                              \
    }                                                                                              \
    inline T __##prefix##sub_rn(T x, T y) {                                                        \
        return x - y;                                                                              \
    }                                                                                              \
    inline T __##prefix##mul_rn(T x, T y) {                                                        \
        return x * y;                                                                              \
    }                                                                                              \
    inline T __##prefix##div_rn(T x, T y) {                                                        \
        return x / y;                                                                              \
    }                                                                                              \
    inline T __##prefix##rcp_rn(T x) {                                                             \
        return 1 / x;                                                                              \
    }                                                                                              \
    inline T __##prefix##sqrt_rn(T x) {                                                            \
        return sqrt(x);                                                                            \
    }
SOFTMMA_HIP_ROUNDED_ARITHMETIC(f, float)
SOFTMMA_HIP_ROUNDED_ARITHMETIC(d, double)
#undef SOFTMMA_HIP_ROUNDED_ARITHMETIC

/* These are overloads, not templates, so that they outrank std::min and std::max. */
#define SOFTMMA_HIP_MIN_MAX(T)                                                                     \
    inline T min(T a, T b) {                                                                       \
        return b < a ? b : a;                                                                      \
    }                                                                                              \
    inline T max(T a, T b) {                                                                       \
        return a < b ? b : a;                                                                      \
    }
SOFTMMA_HIP_MIN_MAX(int)
SOFTMMA_HIP_MIN_MAX(unsigned)
SOFTMMA_HIP_MIN_MAX(long)
SOFTMMA_HIP_MIN_MAX(unsigned long)
SOFTMMA_HIP_MIN_MAX(long long)
SOFTMMA_HIP_MIN_MAX(unsigned long long)
#undef SOFTMMA_HIP_MIN_MAX
inline float min(float a, float b) {
    return fminf(a, b);
}
inline float max(float a, float b) {
    return fmaxf(a, b);
}
inline double min(double a, double b) {
    return fmin(a, b);
}
inline double max(double a, double b) {
    return fmax(a, b);
}

namespace softmma::hip {

template <class A, class B>
using Mixed = std::enable_if_t<!std::is_same_v<A, B> && std::is_convertible_v<A, double> &&
                                   std::is_convertible_v<B, double>,
                               decltype(A() + B())>;

/* A GPU's conversions saturate, and make 0 of a NaN. */
template <class Integer> Integer saturated(double x) {
    using limits = std::numeric_limits<Integer>;
    if (x >= double(limits::max())) return limits::max();
    return x > double(limits::min()) ? Integer(x) : isnan(x) ? 0 : limits::min();
}

} // namespace softmma::hip

template <class A, class B, class T = softmma::hip::Mixed<A, B>> T min(A a, B b) {
    return min(T(a), T(b));
}

template <class A, class B, class T = softmma::hip::Mixed<A, B>> T max(A a, B b) {
    return max(T(a), T(b));
}

/* ---- Conversions ---- */

#define SOFTMMA_HIP_CONVERSIONS(real, integer, Integer)                                            \
    inline Integer __##real##2##integer##_rn(real x) {                                             \
        return softmma::hip::saturated<Integer>(nearbyint(x));                                     \
    }                                                                                              \
    inline Integer __##real##2##integer##_rz(real x) {                                             \
        return softmma::hip::saturated<Integer>(x);                                                \
    }                                                                                              \
    inline Integer __##real##2##integer##_rd(real x) {                                             \
        return softmma::hip::saturated<Integer>(floor(x));                                         \
    }                                                                                              \
    inline Integer __##real##2##integer##_ru(real x) {                                             \
        return softmma::hip::saturated<Integer>(ceil(x));                                          \
    }                                                                                              \
    inline real __##integer##2##real##_rn(Integer x) {                                             \
        return static_cast<real>(x);                                                               \
    }
SOFTMMA_HIP_CONVERSIONS(float, int, int)
SOFTMMA_HIP_CONVERSIONS(float, uint, unsigned)
SOFTMMA_HIP_CONVERSIONS(float, ll, long long)
SOFTMMA_HIP_CONVERSIONS(float, ull, unsigned long long)
SOFTMMA_HIP_CONVERSIONS(double, int, int)
SOFTMMA_HIP_CONVERSIONS(double, uint, unsigned)
SOFTMMA_HIP_CONVERSIONS(double, ll, long long)
SOFTMMA_HIP_CONVERSIONS(double, ull, unsigned long long)
#undef SOFTMMA_HIP_CONVERSIONS

inline float __double2float_rn(double x) {
    return static_cast<float>(x);
}
inline int __float_as_int(float x) {
    return __builtin_bit_cast(int, x);
}
inline unsigned __float_as_uint(float x) {
    return __builtin_bit_cast(unsigned, x);
}
inline float __int_as_float(int x) {
    return __builtin_bit_cast(float, x);
}
inline float __uint_as_float(unsigned x) {
    return __builtin_bit_cast(float, x);
}
inline long long __double_as_longlong(double x) {
    return __builtin_bit_cast(long long, x);
}
inline double __longlong_as_double(long long x) {
    return __builtin_bit_cast(double, x);
}

inline int __double2hiint(double x) {
    return int(__double_as_longlong(x) >> 32);
}
inline int __double2loint(double x) {
    return int(__double_as_longlong(x));
}
inline double __hiloint2double(int high, int low) {
    return __builtin_bit_cast(double, uint64_t(high) << 32 | unsigned(low));
}

/* ---- Integers ---- */

#define SOFTMMA_HIP_BIT_FIELDS(bits)                                                               \
    inline uint##bits##_t __bitextract_u##bits(uint##bits##_t from, unsigned at, unsigned width) { \
        return from >> at % (bits) & ((uint64_t{1} << width % (bits)) - 1);                        \
    }                                                                                              \
    inline uint##bits##_t __bitinsert_u##bits(uint##bits##_t into, uint##bits##_t field,           \
                                              unsigned at, unsigned width) {                       \
        return into ^ __bitextract_u##bits(into >> at % (bits) ^ field, 0, width) << at % (bits);  \
    }
SOFTMMA_HIP_BIT_FIELDS(32)
SOFTMMA_HIP_BIT_FIELDS(64)
#undef SOFTMMA_HIP_BIT_FIELDS

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return unsigned((uint64_t{high} << 32 | low) << shift % 32 >> 32);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return unsigned((uint64_t{high} << 32 | low) >> shift % 32);
}
inline unsigned __sad(int x, int y, unsigned sum) {
    return sum + unsigned(max(x, y)) - unsigned(min(x, y));
}
inline unsigned __usad(unsigned x, unsigned y, unsigned sum) {
    return sum + max(x, y) - min(x, y);
}
inline long long __mul64hi(long long x, long long y) {
    return static_cast<long long>(__int128_t{x} * y >> 64);
}
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
    return static_cast<unsigned long long>(__uint128_t{x} * y >> 64);
}

inline unsigned __popc(unsigned x) {
    return __builtin_popcount(x);
}
inline unsigned __popcll(unsigned long long x) {
    return __builtin_popcountll(x);
}
inline int __clz(int x) {
    return x ? __builtin_clz(x) : 32;
}
inline int __clzll(long long x) {
    return x ? __builtin_clzll(x) : 64;
}
inline unsigned __ffs(unsigned x) {
    return __builtin_ffs(x);
}
inline unsigned __ffsll(unsigned long long x) {
    return __builtin_ffsll(x);
}
inline int __mulhi(int x, int y) {
    return int(int64_t{x} * y >> 32);
}
inline unsigned __umulhi(unsigned x, unsigned y) {
    return unsigned(uint64_t{x} * y >> 32);
}
inline unsigned __umul24(unsigned x, unsigned y) {
    return (x & 0xffffff) * (y & 0xffffff);
}

inline int __mul24(int x, int y) {
    return int(int64_t{int(unsigned(x) << 8) >> 8} * (int(unsigned(y) << 8) >> 8));
}

inline unsigned long long __brevll(unsigned long long x) {
    unsigned long long reversed = 0;
    for (int bit = 0; bit < 64; bit++)
        reversed = reversed << 1 | (x >> bit & 1);
    return reversed;
}

inline unsigned __brev(unsigned x) {
    return unsigned(__brevll(x) >> 32);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= ((uint64_t{high} << 32 | low) >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

/* ---- The rest ---- */

template <class T> T __ldg(const T *address) {
    return *address;
}

/* In nanoseconds, which are the ticks of the nominal clock that the device reports. */
inline long long clock64() {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

inline long long wall_clock64() {
    return clock64();
}

#ifdef __GFX9__
#define __builtin_amdgcn_s_memtime() static_cast<uint64_t>(clock64())
#define __builtin_amdgcn_s_memrealtime() static_cast<uint64_t>(wall_clock64())
#endif

#endif
