#include "inputs.h"

/* SplitMix64. */
static uint64_t draw(uint64_t *state) {
    uint64_t x = *state += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

static uint64_t below(uint64_t *state, uint64_t limit) {
    return draw(state) % limit;
}

static uint64_t ones(uint64_t count) {
    return count ? UINT64_MAX >> (64 - count) : 0;
}

/* Uniform bits seldom are equal, carry far, or lie at a limit. */
static uint64_t draw_integer(uint64_t *state, int bits) {
    const uint64_t flip = below(state, 3) ? 0 : UINT64_MAX;
    switch (below(state, 8)) {
    case 0: return below(state, 3) ^ flip;
    case 1: return (ones(bits - 1) - 1 + below(state, 4)) ^ flip;
    case 2: return (ones(below(state, bits)) + below(state, 3)) ^ flip;
    case 3:
    case 4: return (draw(state) & ones(1 + below(state, bits))) ^ flip;
    default: return draw(state);
    }
}

static uint64_t draw_exponent(uint64_t *state, int bits) {
    const uint64_t top = ones(bits), bias = top / 2;
    switch (below(state, 16)) {
    case 0:
    case 1: return 0;
    case 2: return top;
    case 3: return 1 + below(state, 3);
    case 4: return top - 1 - below(state, 3);
    case 5:
    case 6:
    case 7: return below(state, top);
    case 8:
    case 9: /* the integers' range */ return (bias + below(state, 66)) % top;
    case 10: /* f16's range, and just past it */ return (bias + top - 27 + below(state, 45)) % top;
    default: return bias - 2 + below(state, 6);
    }
}

/* Short fractions make ties, and exact results. */
static uint64_t draw_fraction(uint64_t *state, int bits) {
    switch (below(state, 8)) {
    case 0:
    case 1: return 0;
    case 2: return draw_integer(state, bits);
    case 3:
    case 4: return draw(state) << below(state, bits);
    default: return draw(state);
    }
}

static uint64_t draw_float(uint64_t *state, int exponent_bits, int fraction_bits) {
    uint64_t x = below(state, 2);
    x = x << exponent_bits | draw_exponent(state, exponent_bits);
    return x << fraction_bits | (draw_fraction(state, fraction_bits) & ones(fraction_bits));
}

/* LLVM 22 widens a bf16 by a shift, and then takes it that no NaN is signalling. */
static uint16_t quiet_bf16(uint16_t x) {
    return (x & 0x7fff) > 0x7f80 ? x | 0x40 : x;
}

void draw_inputs(inputs *in, uint64_t seed) {
    for (int i = 0; i < POOL; i++) {
        in->u8[i] = (uint8_t)draw_integer(&seed, 8);
        in->u16[i] = (uint16_t)draw_integer(&seed, 16);
        in->u32[i] = (uint32_t)draw_integer(&seed, 32);
        in->u64[i] = draw_integer(&seed, 64);
        in->u128[i][0] = draw_integer(&seed, 64);
        in->u128[i][1] = draw_integer(&seed, 64);
        in->f16[i] = (uint16_t)draw_float(&seed, 5, 10);
        in->bf16[i] = quiet_bf16((uint16_t)draw_float(&seed, 8, 7));
        in->f32[i] = (uint32_t)draw_float(&seed, 8, 23);
        in->f64[i] = draw_float(&seed, 11, 52);
    }
}
