/* Vectors, in the compiler's portable notation, and the few primitives that it cannot express
 * or compiles badly. This is the one file that knows instruction sets apart. */
#ifndef SMM_VECTOR_H
#define SMM_VECTOR_H

#include <stdbool.h>
#include <stdint.h>

#if defined __AVX512BW__
#include <immintrin.h>
#define VECTOR_BYTES 64
#define X86(name) _mm512_##name
typedef __m512i x86_integers;
#elif defined __AVX2__
#include <immintrin.h>
#define VECTOR_BYTES 32
#define X86(name) _mm256_##name
typedef __m256i x86_integers;
#elif defined __x86_64__
#include <emmintrin.h>
#define VECTOR_BYTES 16
#define X86(name) _mm_##name
typedef __m128i x86_integers;
#else
#include <arm_neon.h>
#define VECTOR_BYTES 16
#endif

/* A name of this instruction set's own. */
#define PER_ISA(name) PASTE(name, SMM_ISA)
#define PASTE(name, isa) PASTE_NOW(name, isa)
#define PASTE_NOW(name, isa) name##_##isa

/* Kernels are specialised by inlining, with constants for arguments. */
#define INLINE static inline __attribute__((always_inline))
// NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is declared here
#define UNROLLED(i, count) _Pragma("GCC unroll 16") for (int i = 0; (i) < (count); (i)++)

enum { LANES = VECTOR_BYTES / 4, WIDE_LANES = VECTOR_BYTES / 8 };

/* They may stand at any address, and the build lets them alias anything. Casts between them keep
 * the bits. */
#define VECTOR_OF(bytes) __attribute__((vector_size(bytes), aligned(1)))
typedef float floats VECTOR_OF(VECTOR_BYTES);
typedef int32_t ints VECTOR_OF(VECTOR_BYTES);
typedef uint32_t words VECTOR_OF(VECTOR_BYTES);
typedef int16_t halves VECTOR_OF(VECTOR_BYTES);
typedef uint8_t bytes VECTOR_OF(VECTOR_BYTES);
typedef double doubles VECTOR_OF(VECTOR_BYTES);
typedef uint64_t longs VECTOR_OF(VECTOR_BYTES);
typedef float half_floats VECTOR_OF(VECTOR_BYTES / 2);
typedef int32_t half_ints VECTOR_OF(VECTOR_BYTES / 2);

#define F32_SIGN 0x80000000U
#define F32_EXPONENT 0x7f800000U
#define F32_FRACTION 0x007fffffU
#define F64_SIGN 0x8000000000000000U
#define F64_EXPONENT 0x7ff0000000000000U

INLINE words splat(uint32_t x) {
    return (words){0} + x;
}
#ifdef __x86_64__
INLINE floats splat_float(float x) {
    return X86(set1_ps)(x);
}
INLINE doubles splat_double(double x) {
    return X86(set1_pd)(x);
}
#else
INLINE floats splat_float(float x) {
    return vdupq_n_f32(x);
}
INLINE doubles splat_double(double x) {
    return vdupq_n_f64(x);
}
#endif

/* A mask is all ones or all zeros in each lane, as comparisons give it. */
#define SELECT(mask, yes, no)                                                                      \
    ((__typeof__(no))(((words)(mask) & (words)(yes)) | (~(words)(mask) & (words)(no))))

INLINE ints truncate_to_int(floats x) {
    return __builtin_convertvector(x, ints);
}
INLINE floats to_float(ints x) {
    return __builtin_convertvector(x, floats);
}
INLINE half_floats narrow_doubles(doubles x) {
    return __builtin_convertvector(x, half_floats);
}
INLINE floats magnitude(floats x) {
    return (floats)((words)x & ~F32_SIGN);
}
INLINE doubles wide_magnitude(doubles x) {
    return (doubles)((longs)x & ~F64_SIGN);
}
INLINE ints is_nan(floats x) {
    return (ints)magnitude(x) > (int32_t)F32_EXPONENT;
}
INLINE ints is_special(floats x) {
    return (ints)((words)x & F32_EXPONENT) == (int32_t)F32_EXPONENT;
}
INLINE longs wide_is_nan(doubles x) {
    return ~(longs)(wide_magnitude(x) >= 0);
}

/* Holds a value in a register here, so the compiler cannot regroup a sum into one that spills.
 * Pin a loop's sum in place: gcc copies a pinned temporary at every turn. */
#ifdef __x86_64__
#define PIN(x) __asm__ volatile("" : "+v"(x))
#else
#define PIN(x) __asm__ volatile("" : "+w"(x))
#endif

INLINE floats pinned(floats x) {
    PIN(x);
    return x;
}

/* With 16 registers, keeping what was read through a pointer can push a sum out of its own. */
#if defined __x86_64__ && VECTOR_BYTES < 64
#define READ_AFRESH(pointer) __asm__ volatile("" : "+r"(pointer))
#else
#define READ_AFRESH(pointer) (void)(pointer)
#endif

INLINE uint32_t largest_lane(words x) {
    uint32_t largest = 0;
    for (int lane = 0; lane < LANES; lane++)
        largest = x[lane] > largest ? x[lane] : largest;
    return largest;
}

INLINE uint32_t least_lane(words x) {
    return ~largest_lane(~x);
}
INLINE float float_of(uint32_t bits) {
    return ((floats)splat(bits))[0];
}

/* ---- Every instruction set has these ---- */

#ifdef __x86_64__
#define X86_INTEGER(name, x, y) X86(name)((x86_integers)(x), (x86_integers)(y))
INLINE bytes min_bytes(bytes x, bytes y) {
    return (bytes)X86_INTEGER(min_epu8, x, y);
}
INLINE bytes saturating_add(bytes x, bytes y) {
    return (bytes)X86_INTEGER(adds_epu8, x, y);
}
INLINE halves max_halves(halves x, halves y) {
    return (halves)X86_INTEGER(max_epi16, x, y);
}
INLINE doubles max_doubles(doubles x, doubles y) {
    return X86(max_pd)(x, y);
}
/* y if x is a quiet NaN. */
INLINE floats max_number(floats x, floats y) {
    return X86(max_ps)(x, y);
}
#else
INLINE bytes min_bytes(bytes x, bytes y) {
    return vminq_u8(x, y);
}
INLINE bytes saturating_add(bytes x, bytes y) {
    return vqaddq_u8(x, y);
}
INLINE halves max_halves(halves x, halves y) {
    return vmaxq_s16(x, y);
}
INLINE doubles max_doubles(doubles x, doubles y) {
    return vmaxq_f64(x, y);
}
INLINE floats max_number(floats x, floats y) {
    return vmaxnmq_f32(x, y);
}
#endif

INLINE int least_byte(bytes x) {
    x = min_bytes(x, (bytes)((words)x << 16));
    return (int)(least_lane((words)min_bytes(x, (bytes)((words)x << 8))) >> 24);
}

/* sum + x0 * y0 + x1 * y1, for the signed halves of each word, modulo 2^32. */
INLINE words add_pair_products(words sum, words x, words y) {
#ifdef __x86_64__
    return sum + (words)X86_INTEGER(madd_epi16, x, y);
#else
    int16x8_t p = (int16x8_t)x, q = (int16x8_t)y;
    return sum +
           (words)vpaddq_s32(vmull_s16(vget_low_s16(p), vget_low_s16(q)), vmull_high_s16(p, q));
#endif
}

/* Whether any lane of a mask is set. */
#define ANY(mask) any_lane((words)(mask))
INLINE bool any_lane(words mask) {
#if defined __AVX512BW__
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined __x86_64__
    return X86(movemask_ps)((floats)mask);
#else
    return vmaxvq_u32(mask);
#endif
}

/* Whether any of the chosen bits is set. */
INLINE bool any_bit(words x, words chosen) {
#if defined __AVX512BW__
    return _mm512_test_epi32_mask((__m512i)x, (__m512i)chosen);
#elif defined __AVX2__
    return !_mm256_testz_si256((__m256i)x, (__m256i)chosen);
#else
    return ANY((x & chosen) != 0);
#endif
}

INLINE doubles widen_floats(const float *x) {
#if defined __AVX2__
    return X86(cvtps_pd)(*(const half_floats *)x);
#else
    return __builtin_convertvector(*(const half_floats *)x, doubles);
#endif
}

INLINE doubles widen_ints(const int32_t *x) {
#if defined __AVX512BW__
    return _mm512_cvtepi32_pd(_mm256_loadu_si256((const __m256i *)x));
#elif defined __AVX2__
    return _mm256_cvtepi32_pd(_mm_loadu_si128((const __m128i *)x));
#else
    return __builtin_convertvector(*(const half_ints *)x, doubles);
#endif
}

/* The upper halves of x's and y's doubles, in turn. */
INLINE words upper_words(doubles x, doubles y) {
#if defined __AVX512BW__
    return (words)_mm512_mask_shuffle_epi32((__m512i)y, 0x5555, (__m512i)x, _MM_PERM_DDBB);
#elif defined __AVX2__
    return (words)_mm256_blend_ps(_mm256_movehdup_ps((floats)x), (floats)y, 0xaa);
#else
    return (words)((longs)x >> 32 | ((longs)y & 0xffffffff00000000));
#endif
}

/* Two vectors of doubles, rounded into one of floats. */
INLINE floats narrow_pair(const doubles pair[2]) {
    half_floats x = narrow_doubles(pair[0]), y = narrow_doubles(pair[1]);
#if defined __AVX512BW__
    return _mm512_insertf32x8(_mm512_castps256_ps512(x), y, 1);
#elif defined __AVX2__
    return _mm256_set_m128(y, x);
#else
    return (floats){x[0], x[1], y[0], y[1]};
#endif
}

/* LANES unsigned bytes or halves, each into a word. */
#if defined __AVX512BW__
INLINE words widen_bytes(const void *x) {
    return (words)_mm512_cvtepu8_epi32(_mm_loadu_si128(x));
}
INLINE words widen_halves(const void *x) {
    return (words)_mm512_cvtepu16_epi32(_mm256_loadu_si256(x));
}
#elif defined __AVX2__
INLINE words widen_bytes(const void *x) {
    return (words)_mm256_cvtepu8_epi32(_mm_loadu_si64(x));
}
INLINE words widen_halves(const void *x) {
    return (words)_mm256_cvtepu16_epi32(_mm_loadu_si128(x));
}
#else
typedef uint8_t quarter_bytes VECTOR_OF(LANES);
typedef uint16_t half_halves VECTOR_OF(2 * LANES);
INLINE words widen_bytes(const void *x) {
    return __builtin_convertvector(*(const quarter_bytes *)x, words);
}
INLINE words widen_halves(const void *x) {
    return __builtin_convertvector(*(const half_halves *)x, words);
}
#endif

/* The low half of each word, as f16. */
#if defined __AVX512BW__
#define CONVERTS_F16
INLINE floats from_f16(words x) {
    return _mm512_cvtph_ps(_mm512_cvtepi32_epi16((__m512i)x));
}
#elif defined __AVX2__
#define CONVERTS_F16
INLINE floats from_f16(words x) {
    __m256i all = (__m256i)x;
    return _mm256_cvtph_ps(
        _mm_packus_epi32(_mm256_castsi256_si128(all), _mm256_extracti128_si256(all, 1)));
}
#elif defined __aarch64__
#define CONVERTS_F16
INLINE floats from_f16(words x) {
    return vcvt_f32_f16(vreinterpret_f16_u16(vmovn_u32(x)));
}
#endif

/* ---- SSE2 makes these from simpler ones ----
 *
 * Shifts take any count from 0 up. Floors are of values below 2^31, or for doubles 2^51.
 * Rounding a double to a whole number keeps its sign, in any mode.
 * `fused` rounds once. `add_exact` is for exact products, where fusing changes nothing. */

#if defined __AVX2__
INLINE words min_words(words x, words y) {
    return (words)X86_INTEGER(min_epu32, x, y);
}
INLINE words max_words(words x, words y) {
    return (words)X86_INTEGER(max_epu32, x, y);
}
INLINE words absolute(ints x) {
    return (words)X86(abs_epi32)((x86_integers)x);
}
INLINE ints shift_floor(ints x, words n) {
    return (ints)X86_INTEGER(srav_epi32, x, n);
}
INLINE words shift_right(words x, words n) {
    return (words)X86_INTEGER(srlv_epi32, x, n);
}
INLINE floats fused(floats x, floats y, floats z) {
    return X86(fmadd_ps)(x, y, z);
}
INLINE doubles wide_fused(doubles x, doubles y, doubles z) {
    return X86(fmadd_pd)(x, y, z);
}
#if defined __AVX512BW__
INLINE ints floor_to_int(floats x) {
    return (ints)_mm512_cvt_roundps_epi32(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
}
INLINE doubles wide_floor(doubles x) {
    return _mm512_roundscale_pd(x, _MM_FROUND_TO_NEG_INF);
}
INLINE doubles wide_truncate(doubles x) {
    return _mm512_roundscale_pd(x, _MM_FROUND_TO_ZERO);
}
INLINE doubles wide_nearest(doubles x) {
    return _mm512_roundscale_pd(x, _MM_FROUND_TO_NEAREST_INT);
}
#else
INLINE ints floor_to_int(floats x) {
    return truncate_to_int(_mm256_floor_ps(x));
}
INLINE doubles wide_floor(doubles x) {
    return _mm256_floor_pd(x);
}
INLINE doubles wide_truncate(doubles x) {
    return _mm256_round_pd(x, _MM_FROUND_TO_ZERO);
}
INLINE doubles wide_nearest(doubles x) {
    return _mm256_round_pd(x, _MM_FROUND_TO_NEAREST_INT);
}
#endif

#elif defined __aarch64__
INLINE words min_words(words x, words y) {
    return vminq_u32(x, y);
}
INLINE words max_words(words x, words y) {
    return vmaxq_u32(x, y);
}
INLINE words absolute(ints x) {
    return (words)vabsq_s32(x);
}
INLINE ints shift_floor(ints x, words n) {
    return vshlq_s32(x, -(ints)min_words(n, splat(32)));
}
INLINE words shift_right(words x, words n) {
    return vshlq_u32(x, -(ints)min_words(n, splat(32)));
}
INLINE floats fused(floats x, floats y, floats z) {
    return vfmaq_f32(z, x, y);
}
INLINE doubles wide_fused(doubles x, doubles y, doubles z) {
    return vfmaq_f64(z, x, y);
}
INLINE ints floor_to_int(floats x) {
    return vcvtmq_s32_f32(x);
}
INLINE doubles wide_floor(doubles x) {
    return vrndmq_f64(x);
}
INLINE doubles wide_truncate(doubles x) {
    return vrndq_f64(x);
}
INLINE doubles wide_nearest(doubles x) {
    return vrndnq_f64(x);
}

#else
INLINE words min_words(words x, words y) {
    return SELECT(x < y, x, y);
}
INLINE words max_words(words x, words y) {
    return SELECT(x < y, y, x);
}
INLINE words absolute(ints x) {
    return (words)(x ^ x >> 31) - (words)(x >> 31);
}
INLINE ints shift_floor(ints x, words n) {
    return x >> (((ints)n | ((ints)n > 31)) & 31);
}
INLINE words shift_right(words x, words n) {
    return x >> (n & 31) & (words)((ints)n < 32);
}
INLINE floats fused(floats x, floats y, floats z) {
    UNROLLED (i, LANES)
        z[i] = __builtin_fmaf(x[i], y[i], z[i]);
    return z;
}
INLINE doubles wide_fused(doubles x, doubles y, doubles z) {
    return (doubles){__builtin_fma(x[0], y[0], z[0]), __builtin_fma(x[1], y[1], z[1])};
}
INLINE ints floor_to_int(floats x) {
    ints truncated = truncate_to_int(x);
    return truncated + (to_float(truncated) > x);
}
INLINE doubles signed_as(doubles x, doubles size) {
    return (doubles)((longs)wide_magnitude(size) | ((longs)x & F64_SIGN));
}
INLINE doubles wide_floor(doubles x) {
    doubles near = (x + 0x1.8p52) - 0x1.8p52;
    return signed_as(x, SELECT(near > x, near - 1, near));
}
INLINE doubles wide_truncate(doubles x) {
    return signed_as(x, wide_floor(wide_magnitude(x)));
}
INLINE doubles wide_nearest(doubles x) {
    doubles size = wide_magnitude(x), below = wide_floor(size), rest = size - below;
    longs odd = (longs)(below + 0x1p52) << 63;
    longs up = (longs)(rest > 0.5) | ((longs)(rest == 0.5) & (longs)(odd != 0));
    return signed_as(x, SELECT(up, below + 1, below));
}
#define NO_FUSED_INSTRUCTION
#endif

/* z - x * y */
INLINE doubles wide_subtract_exact(doubles x, doubles y, doubles z) {
#if defined __AVX2__
    return X86(fnmadd_pd)(x, y, z);
#else
    return z - x * y;
#endif
}

#ifdef NO_FUSED_INSTRUCTION
INLINE floats add_exact(floats x, floats y, floats z) {
    return x * y + z;
}
INLINE doubles wide_add_exact(doubles x, doubles y, doubles z) {
    return x * y + z;
}
#else
INLINE floats add_exact(floats x, floats y, floats z) {
    return fused(x, y, z);
}
INLINE doubles wide_add_exact(doubles x, doubles y, doubles z) {
    return wide_fused(x, y, z);
}
#endif

#endif
