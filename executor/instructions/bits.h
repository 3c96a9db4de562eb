/* Arithmetic on bits that the scalar and the vector unit share. */
#ifndef SMX_BITS_H
#define SMX_BITS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, least, most) MIN(MAX(value, least), most)

/* How two values compare. A relation is the set of outcomes for which it holds. */
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };
#define OUTCOME(a, b) ((a) < (b) ? LESS : (a) == (b) ? EQUAL : (a) > (b) ? GREATER : UNORDERED)

static inline uint64_t ones(unsigned count) {
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static inline uint64_t field(uint64_t bits, unsigned first, unsigned count) {
    return bits >> first & ones(count);
}

static inline int64_t sign_extend(uint64_t bits, unsigned count) {
    return count ? (int64_t)(bits << (64 - count)) >> (64 - count) : 0;
}

/* For loops that must vectorize: a compiler may make ?: a branch round what is costly. */
static inline uint32_t blend(bool condition, uint32_t yes, uint32_t no) {
    return no ^ ((no ^ yes) & -(uint32_t)condition);
}

static inline uint32_t reverse_bits(uint32_t x) {
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
    return __builtin_bswap32(x);
}

/* These three give -1 if there is no such bit. */
static inline int lowest_one(uint64_t bits) {
    return bits ? __builtin_ctzll(bits) : -1;
}

static inline int leading_zeros(uint64_t bits, int width) {
    return bits ? __builtin_clzll(bits) - (64 - width) : -1;
}

static inline int leading_signs(int64_t value, int width) {
    return leading_zeros(value < 0 ? ~value : value, width);
}

static inline uint32_t bits_of_f32(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline uint64_t bits_of_f64(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float f32_of_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline double f64_of_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
