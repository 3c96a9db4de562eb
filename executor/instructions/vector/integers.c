/* Integer arithmetic. */
#include "lanewise.h"

static inline i32 saturate_i32(i64 value) {
    return (i32)CLAMP(value, INT32_MIN, INT32_MAX);
}

static inline u32 saturate_u32(u64 value) {
    return (u32)MIN(value, UINT32_MAX);
}

static inline i32 saturate_i16(i32 value) {
    return CLAMP(value, INT16_MIN, INT16_MAX);
}

static inline u32 u24(u32 value) {
    return value & 0xffffff;
}

static inline i32 i24(u32 value) {
    return (i32)(value << 8) >> 8;
}

#define MEDIAN(a, b, c) MAX(MIN(a, b), MIN(MAX(a, b), c))

/* A sum and its carry, from sources a, b and a carry c. */
#define CARRYING(name, carry_in, sum, carry_out)                                                   \
    LOOP(name, u32 a = GET(u32, 0), b = GET(u32, 1), c = (carry_in); u32 over = (carry_out);       \
         PUT(u32, sum); rows.carry[lane] = over)

static inline u32 carries(u32 a, u32 b, u32 c) {
    return (a + b < a) | (a + b + c < c);
}

static inline u32 borrows(u32 a, u32 b, u32 c) {
    return (a < b) | (a - b < c);
}

/* clang-format off */
LOOP2(add,               u32, u32, u32,      a + b)
LOOP2(subtract,          u32, u32, u32,      a - b)
LOOP2(subtract_from,     u32, u32, u32,      b - a)
LOOP2(multiply,          u32, u32, u32,      a * b)
LOOP3(multiply_add,      u32, u32, u32, u32, a * b + c)
LOOP3(add3,              u32, u32, u32, u32, a + b + c)
LOOP2(high_unsigned,     u32, u32, u32,      (u64)a * b >> 32)
LOOP2(high_signed,       i32, i32, i32,      (i64)a * b >> 32)
LOOP2(multiply_u24,      u32, u32, u32,      u24(a) * u24(b))
LOOP2(multiply_i24,      u32, u32, u32,      (u32)i24(a) * (u32)i24(b))
LOOP2(high_u24,          u32, u32, u32,      (u64)u24(a) * u24(b) >> 32)
LOOP2(high_i24,          i32, u32, u32,      (i64)i24(a) * i24(b) >> 32)
LOOP3(multiply_add_u24,  u32, u32, u32, u32, u24(a) * u24(b) + c)
LOOP3(multiply_add_i24,  u32, u32, u32, u32, (u32)i24(a) * (u32)i24(b) + c)

LOOP2(add_u32_clamp,     u32, u32, u32,      a + MIN(b, ~a))
LOOP2(add_i32_clamp,     i32, i32, i32,      saturate_i32((i64)a + b))
LOOP2(add_u16_clamp,     u32, u32, u32,      MIN(a + b, UINT16_MAX))
LOOP2(add_i16_clamp,     i32, i32, i32,      saturate_i16(a + b))
LOOP2(sub_clamp,         u32, u32, u32,      a - MIN(a, b))
LOOP2(sub_from_clamp,    u32, u32, u32,      b - MIN(a, b))
LOOP2(sub_i32_clamp,     i32, i32, i32,      saturate_i32((i64)a - b))
LOOP2(sub_i16_clamp,     i32, i32, i32,      saturate_i16(a - b))
LOOP2(mul_u24_clamp,     u32, u32, u32,      saturate_u32((u64)u24(a) * u24(b)))
LOOP2(mul_i24_clamp,     i32, u32, u32,      saturate_i32((i64)i24(a) * i24(b)))
LOOP3(mad_u24_clamp,     u32, u32, u32, u32, saturate_u32((u64)u24(a) * u24(b) + c))
LOOP3(mad_i24_clamp,     i32, u32, u32, i32, saturate_i32((i64)i24(a) * i24(b) + c))
LOOP3(mad_u16_clamp,     u32, u32, u32, u32, MIN(a * b + c, UINT16_MAX))
LOOP3(mad_i16_clamp,     i32, i32, i32, i32, saturate_i16(a * b + c))

CARRYING(add_out,            0,           a + b + c, carries(a, b, c))
CARRYING(add_through,        GET(u32, 2), a + b + c, carries(a, b, c))
CARRYING(sub_out,            0,           a - b - c, borrows(a, b, c))
CARRYING(sub_through,        GET(u32, 2), a - b - c, borrows(a, b, c))
CARRYING(sub_from_out,       0,           b - a - c, borrows(b, a, c))
CARRYING(sub_from_through,   GET(u32, 2), b - a - c, borrows(b, a, c))
CARRYING(add_out_clamp,      0,           over ? UINT32_MAX : a + b, carries(a, b, c))
CARRYING(add_through_clamp,  GET(u32, 2), over ? UINT32_MAX : a + b + c, carries(a, b, c))
CARRYING(sub_out_clamp,      0,           over ? 0 : a - b, borrows(a, b, c))
CARRYING(sub_through_clamp,  GET(u32, 2), over ? 0 : a - b - c, borrows(a, b, c))
CARRYING(from_out_clamp,     0,           over ? 0 : b - a, borrows(b, a, c))
CARRYING(from_through_clamp, GET(u32, 2), over ? 0 : b - a - c, borrows(b, a, c))

/* A 16-bit source of either kind fits an i32. */
LOOP2(min_signed,        i32, i32, i32,      MIN(a, b))
LOOP2(max_signed,        i32, i32, i32,      MAX(a, b))
LOOP3(min3_signed,       i32, i32, i32, i32, MIN(MIN(a, b), c))
LOOP3(max3_signed,       i32, i32, i32, i32, MAX(MAX(a, b), c))
LOOP3(med3_signed,       i32, i32, i32, i32, MEDIAN(a, b, c))
LOOP3(minmax_signed,     i32, i32, i32, i32, MAX(MIN(a, b), c))
LOOP3(maxmin_signed,     i32, i32, i32, i32, MIN(MAX(a, b), c))
LOOP2(min_unsigned,      u32, u32, u32,      MIN(a, b))
LOOP2(max_unsigned,      u32, u32, u32,      MAX(a, b))
LOOP3(min3_unsigned,     u32, u32, u32, u32, MIN(MIN(a, b), c))
LOOP3(max3_unsigned,     u32, u32, u32, u32, MAX(MAX(a, b), c))
LOOP3(med3_unsigned,     u32, u32, u32, u32, MEDIAN(a, b, c))
LOOP3(minmax_unsigned,   u32, u32, u32, u32, MAX(MIN(a, b), c))
LOOP3(maxmin_unsigned,   u32, u32, u32, u32, MIN(MAX(a, b), c))
/* clang-format on */

/* The carry of these two is bit 64 of the sum. */
LOOP(multiply_add_u64, u64 c = GET(u64, 2), sum = (u64)GET(u32, 0) * GET(u32, 1) + c; PUT(u64, sum);
     rows.carry[lane] = sum < c)
LOOP(multiply_add_i64, u64 product = (i64)GET(i32, 0) * GET(i32, 1), c = GET(u64, 2);
     u64 sum = product + c; PUT(u64, sum); rows.carry[lane] = (product ^ c) >> 63 ^ (sum < c))

/* clang-format off */
static const smx_lanewise operations[] = {
    {"v_add_u32 v_add_nc_u32",                add,              U32, {U32, U32},       0, add_u32_clamp},
    {"v_add_i32 v_add_nc_i32",                add,              I32, {I32, I32},       0, add_i32_clamp},
    {"v_add_u16 v_add_nc_u16",                add,              U16, {U16, U16},       0, add_u16_clamp},
    {"v_add_i16 v_add_nc_i16",                add,              I16, {I16, I16},       KEEPS_HALF, add_i16_clamp},
    {"v_pk_add_u16",                          add,              U16, {U16, U16},       PACKED, add_u16_clamp},
    {"v_pk_add_i16",                          add,              I16, {I16, I16},       PACKED, add_i16_clamp},
    {"v_add3_u32",                            add3,             U32, {U32, U32, U32}},
    {"v_sub_u32 v_sub_nc_u32",                subtract,         U32, {U32, U32},       0, sub_clamp},
    {"v_sub_i32 v_sub_nc_i32",                subtract,         I32, {I32, I32},       0, sub_i32_clamp},
    {"v_sub_u16 v_sub_nc_u16",                subtract,         U16, {U16, U16},       0, sub_clamp},
    {"v_sub_i16 v_sub_nc_i16",                subtract,         I16, {I16, I16},       KEEPS_HALF, sub_i16_clamp},
    {"v_pk_sub_u16",                          subtract,         U16, {U16, U16},       PACKED, sub_clamp},
    {"v_pk_sub_i16",                          subtract,         I16, {I16, I16},       PACKED, sub_i16_clamp},
    {"v_subrev_u32 v_subrev_nc_u32",          subtract_from,    U32, {U32, U32},       0, sub_from_clamp},
    {"v_subrev_u16",                          subtract_from,    U16, {U16, U16},       0, sub_from_clamp},

    {"v_add_co_u32",                          add_out,          U32, {U32, U32},       0, add_out_clamp},
    {"v_addc_co_u32 v_add_co_ci_u32",         add_through,      U32, {U32, U32, MASK}, 0, add_through_clamp},
    {"v_sub_co_u32",                          sub_out,          U32, {U32, U32},       0, sub_out_clamp},
    {"v_subb_co_u32 v_sub_co_ci_u32",         sub_through,      U32, {U32, U32, MASK}, 0, sub_through_clamp},
    {"v_subrev_co_u32",                       sub_from_out,     U32, {U32, U32},       0, from_out_clamp},
    {"v_subbrev_co_u32 v_subrev_co_ci_u32",   sub_from_through, U32, {U32, U32, MASK}, 0, from_through_clamp},

    {"v_mul_lo_u32",                          multiply,         U32, {U32, U32}},
    {"v_mul_lo_u16",                          multiply,         U16, {U16, U16}},
    {"v_pk_mul_lo_u16",                       multiply,         U16, {U16, U16},       PACKED},
    {"v_mul_hi_u32",                          high_unsigned,    U32, {U32, U32}},
    {"v_mul_hi_i32",                          high_signed,      I32, {I32, I32}},
    {"v_mul_u32_u24",                         multiply_u24,     U32, {U32, U32},       0, mul_u24_clamp},
    {"v_mul_i32_i24",                         multiply_i24,     I32, {I32, I32},       0, mul_i24_clamp},
    {"v_mul_hi_u32_u24",                      high_u24,         U32, {U32, U32}},
    {"v_mul_hi_i32_i24",                      high_i24,         I32, {I32, I32}},
    {"v_mad_u32_u24",                         multiply_add_u24, U32, {U32, U32, U32},  0, mad_u24_clamp},
    {"v_mad_i32_i24",                         multiply_add_i24, I32, {I32, I32, I32},  0, mad_i24_clamp},
    {"v_mad_u32_u16",                         multiply_add,     U32, {U16, U16, U32},  0, mad_u24_clamp},
    {"v_mad_i32_i16",                         multiply_add,     I32, {I16, I16, I32},  0, mad_i24_clamp},
    {"v_mad_u16",                             multiply_add,     U16, {U16, U16, U16},  KEEPS_HALF, mad_u16_clamp},
    {"v_mad_i16",                             multiply_add,     I16, {I16, I16, I16},  KEEPS_HALF, mad_i16_clamp},
    {"v_mad_legacy_u16",                      multiply_add,     U16, {U16, U16, U16},  0, mad_u16_clamp},
    {"v_mad_legacy_i16",                      multiply_add,     I16, {I16, I16, I16},  0, mad_i16_clamp},
    {"v_pk_mad_u16",                          multiply_add,     U16, {U16, U16, U16},  PACKED, mad_u16_clamp},
    {"v_pk_mad_i16",                          multiply_add,     I16, {I16, I16, I16},  PACKED, mad_i16_clamp},
    {"v_mad_u64_u32 v_mad_co_u64_u32",        multiply_add_u64, U64, {U32, U32, U64}},
    {"v_mad_i64_i32 v_mad_co_i64_i32",        multiply_add_i64, I64, {I32, I32, I64}},

    {"v_min_u32",    min_unsigned,    U32, {U32, U32}},
    {"v_min_i32",    min_signed,      I32, {I32, I32}},
    {"v_min_u16",    min_signed,      U16, {U16, U16}},
    {"v_min_i16",    min_signed,      I16, {I16, I16}},
    {"v_pk_min_u16", min_signed,      U16, {U16, U16},      PACKED},
    {"v_pk_min_i16", min_signed,      I16, {I16, I16},      PACKED},
    {"v_max_u32",    max_unsigned,    U32, {U32, U32}},
    {"v_max_i32",    max_signed,      I32, {I32, I32}},
    {"v_max_u16",    max_signed,      U16, {U16, U16}},
    {"v_max_i16",    max_signed,      I16, {I16, I16}},
    {"v_pk_max_u16", max_signed,      U16, {U16, U16},      PACKED},
    {"v_pk_max_i16", max_signed,      I16, {I16, I16},      PACKED},
    {"v_min3_u32",   min3_unsigned,   U32, {U32, U32, U32}},
    {"v_min3_i32",   min3_signed,     I32, {I32, I32, I32}},
    {"v_min3_u16",   min3_signed,     U16, {U16, U16, U16}, KEEPS_HALF},
    {"v_min3_i16",   min3_signed,     I16, {I16, I16, I16}, KEEPS_HALF},
    {"v_max3_u32",   max3_unsigned,   U32, {U32, U32, U32}},
    {"v_max3_i32",   max3_signed,     I32, {I32, I32, I32}},
    {"v_max3_u16",   max3_signed,     U16, {U16, U16, U16}, KEEPS_HALF},
    {"v_max3_i16",   max3_signed,     I16, {I16, I16, I16}, KEEPS_HALF},
    {"v_med3_u32",   med3_unsigned,   U32, {U32, U32, U32}},
    {"v_med3_i32",   med3_signed,     I32, {I32, I32, I32}},
    {"v_med3_u16",   med3_signed,     U16, {U16, U16, U16}, KEEPS_HALF},
    {"v_med3_i16",   med3_signed,     I16, {I16, I16, I16}, KEEPS_HALF},
    {"v_minmax_u32", minmax_unsigned, U32, {U32, U32, U32}},
    {"v_minmax_i32", minmax_signed,   I32, {I32, I32, I32}},
    {"v_maxmin_u32", maxmin_unsigned, U32, {U32, U32, U32}},
    {"v_maxmin_i32", maxmin_signed,   I32, {I32, I32, I32}},
};
/* clang-format on */

LANEWISE_TABLE(smx_integers, operations);
