/* Conversions among integers and floats of 16 bits or more. */
#include "../halves.h"
#include "lanewise.h"

#include <tgmath.h>

/* To an integer: toward zero, saturating, and a NaN gives zero. */
#define TO_I32(x) ((x) >= 0x1p31f ? INT32_MAX : (x) > -0x1p31f ? (i32)(x) : (x) < 0 ? INT32_MIN : 0)
#define TO_U32(x) ((x) >= 0x1p32f ? UINT32_MAX : (x) > 0 ? (u32)(x) : 0)

static inline i32 to_range(f32 x, i32 least, i32 most) {
    return x >= most ? most : x > least ? (i32)x : x <= least ? least : 0;
}

/* Here a NaN saturates too, by its sign. */
static inline i32 floor_to_i32(f32 x, bool adds_half) {
    f32 whole = floor(x);
    whole += adds_half && x - whole >= 0.5f;
    return x != x ? (i32)(INT32_MAX + (bits_of_f32(x) >> 31)) : TO_I32(whole);
}

/* [-1, 1] or [0, 1] becomes a whole 16-bit range. */
static inline i32 to_norm(f32 x, bool is_signed) {
    i32 most = is_signed ? INT16_MAX : UINT16_MAX;
    return to_range((f32)rint((f64)x * most), is_signed ? -most : 0, most);
}

static inline u32 halves(u32 low, u32 high) {
    return (low & 0xffff) | high << 16;
}

static inline u32 bytes(u32 low, u32 high) {
    return (low & 0xff) | (high & 0xff) << 8;
}

static inline u32 to_f16(f32 x, unsigned rounding, uint32_t mode) {
    return f16_under_mode(f16_of_f32(x, rounding), x, mode);
}

static inline f32 quieted(f32 x, uint32_t mode) {
    return f32_of_bits(bits_of_f32(x) | (x != x && mode & SMX_IEEE ? 0x400000 : 0));
}

static inline u32 with_byte(u32 word, u32 number, f32 x) {
    unsigned shift = 8 * (number & 3);
    return (word & ~(0xffu << shift)) | (u32)to_range(rint(x), 0, UINT8_MAX) << shift;
}

static inline i32 to_u8(i32 x) {
    return CLAMP(x, 0, UINT8_MAX);
}

static inline i32 to_i8(i32 x) {
    return CLAMP(x, INT8_MIN, INT8_MAX);
}

static inline i32 to_i16(i32 x) {
    return CLAMP(x, INT16_MIN, INT16_MAX);
}

/* clang-format off */
LOOP1(same,           u32, u32,           a)
LOOP1(same_float,     f32, f32,           quieted(a, rows.mode))
LOOP1(high_half,      f32, u32,           quieted(f32_of_f16(a >> 16), rows.mode))
LOOP1(f32_of_f64,     f32, f64,           a)
LOOP1(f64_of_f32,     f64, f32,           a)
LOOP1(f32_of_i32,     f32, i32,           a)
LOOP1(f32_of_u32,     f32, u32,           a)
LOOP1(f64_of_i32,     f64, i32,           a)
LOOP1(f64_of_u32,     f64, u32,           a)
LOOP1(f32_of_byte0,   f32, i32,           a & 0xff)
LOOP1(f32_of_byte1,   f32, i32,           a >> 8 & 0xff)
LOOP1(f32_of_byte2,   f32, i32,           a >> 16 & 0xff)
LOOP1(f32_of_byte3,   f32, i32,           a >> 24 & 0xff)
LOOP1(sixteenths,     f32, u32,           (f32)sign_extend(a, 4) / 16)

LOOP1(i32_of_f32,     i32, f32,           TO_I32(a))
LOOP1(u32_of_f32,     u32, f32,           TO_U32(a))
LOOP1(i32_of_f64,     i32, f64,           TO_I32(a))
LOOP1(u32_of_f64,     u32, f64,           TO_U32(a))
LOOP1(i16_of_float,   i32, f32,           to_range(a, INT16_MIN, INT16_MAX))
LOOP1(u16_of_float,   i32, f32,           to_range(a, 0, UINT16_MAX))
LOOP1(i32_below,      i32, f32,           floor_to_i32(a, false))
LOOP1(i32_near,       i32, f32,           floor_to_i32(a, true))
LOOP1(signed_norm,    i32, f32,           to_norm(a, true))
LOOP1(unsigned_norm,  i32, f32,           to_norm(a, false))

LOOP2(two_f16,        u32, f32, f32,      halves(to_f16(a, SMX_NEAREST, rows.mode), to_f16(b, SMX_NEAREST, rows.mode)))
LOOP2(two_f16_inward, u32, f32, f32,      halves(to_f16(a, SMX_TOWARD_ZERO, rows.mode), to_f16(b, SMX_TOWARD_ZERO, rows.mode)))
LOOP2(two_f16_as_is,  u32, f32, f32,      halves(f16_of_f32(a, SMX_NEAREST), f16_of_f32(b, SMX_NEAREST)))
LOOP2(two_bf16,       u32, f32, f32,      halves(bf16_of_f32(a), bf16_of_f32(b)))
LOOP2(two_signed,     u32, f32, f32,      halves(to_norm(a, true), to_norm(b, true)))
LOOP2(two_unsigned,   u32, f32, f32,      halves(to_norm(a, false), to_norm(b, false)))
LOOP2(two_i16_of_f32, u32, f32, f32,      halves(to_range(a, INT16_MIN, INT16_MAX), to_range(b, INT16_MIN, INT16_MAX)))
LOOP2(two_u16_of_f32, u32, f32, f32,      halves(to_range(a, 0, UINT16_MAX), to_range(b, 0, UINT16_MAX)))
LOOP2(two_i16,        u32, i32, i32,      halves(to_i16(a), to_i16(b)))
LOOP2(two_u16,        u32, u32, u32,      halves(MIN(a, UINT16_MAX), MIN(b, UINT16_MAX)))
LOOP1(two_u8,         u32, i32,           bytes(to_u8((int16_t)a), to_u8(a >> 16)))
LOOP3(two_i8_shifted, u32, i32, i32, u32, bytes(to_i8(a >> (c & 31)), to_i8(b >> (c & 31))))
LOOP3(two_u8_shifted, u32, i32, i32, u32, bytes(to_u8(a >> (c & 31)), to_u8(b >> (c & 31))))
LOOP3(one_u8,         u32, f32, u32, u32, with_byte(c, b, a))

static const smx_lanewise operations[] = {
    {"?_cvt_f32_f16",                            same_float,     F32,    {F16}},
    {"s_cvt_hi_f32_f16",                         high_half,      F32,    {U32}},
    {"?_cvt_f16_f32",                            same,           F16,    {F32}},
    {"v_cvt_f32_bf16",                           same,           F32,    {BF16},          OWN_DENORMALS},
    {"v_cvt_f32_f64",                            f32_of_f64,     F32,    {F64}},
    {"v_cvt_f64_f32",                            f64_of_f32,     F64,    {F32}},
    {"v_cvt_i32_i16",                            same,           I32,    {I16}},
    {"v_cvt_u32_u16",                            same,           U32,    {U16}},

    {"?_cvt_f32_i32",                            f32_of_i32,     F32,    {I32}},
    {"?_cvt_f32_u32",                            f32_of_u32,     F32,    {U32}},
    {"v_cvt_f16_i16",                            f32_of_i32,     F16,    {I16}},
    {"v_cvt_f16_u16",                            f32_of_i32,     F16,    {U16}},
    {"v_cvt_f64_i32",                            f64_of_i32,     F64,    {I32}},
    {"v_cvt_f64_u32",                            f64_of_u32,     F64,    {U32}},
    {"v_cvt_f32_ubyte0",                         f32_of_byte0,   F32,    {U32}},
    {"v_cvt_f32_ubyte1",                         f32_of_byte1,   F32,    {U32}},
    {"v_cvt_f32_ubyte2",                         f32_of_byte2,   F32,    {U32}},
    {"v_cvt_f32_ubyte3",                         f32_of_byte3,   F32,    {U32}},
    {"v_cvt_off_f32_i4",                         sixteenths,     F32,    {U32}},

    {"?_cvt_i32_f32",                            i32_of_f32,     I32,    {F32}},
    {"?_cvt_u32_f32",                            u32_of_f32,     U32,    {F32}},
    {"v_cvt_i32_f64",                            i32_of_f64,     I32,    {F64}},
    {"v_cvt_u32_f64",                            u32_of_f64,     U32,    {F64}},
    {"v_cvt_i16_f16",                            i16_of_float,   I16,    {F16}},
    {"v_cvt_u16_f16",                            u16_of_float,   U16,    {F16}},
    {"v_cvt_flr_i32_f32 v_cvt_floor_i32_f32",    i32_below,      I32,    {F32},           NEAREST},
    {"v_cvt_rpi_i32_f32 v_cvt_nearest_i32_f32",  i32_near,       I32,    {F32},           NEAREST},
    {"v_cvt_norm_i16_f16",                       signed_norm,    I16,    {F16},           NEAREST},
    {"v_cvt_norm_u16_f16",                       unsigned_norm,  U16,    {F16},           NEAREST},

    {"v_pack_b32_f16",                           two_f16_as_is,  F16X2,  {F16, F16}},
    {"v_cvt_pk_f16_f32",                         two_f16,        F16X2,  {F32, F32}},
    {"v_cvt_pkrtz_f16_f32 ?_cvt_pk_rtz_f16_f32", two_f16_inward, F16X2,  {F32, F32}},
    {"v_cvt_pk_bf16_f32",                        two_bf16,       BF16X2, {F32, F32}},
    {"v_cvt_pk*norm_i16_f32",                    two_signed,     U32,    {F32, F32},      NEAREST},
    {"v_cvt_pk*norm_u16_f32",                    two_unsigned,   U32,    {F32, F32},      NEAREST},
    {"v_cvt_pk*norm_i16_f16",                    two_signed,     U32,    {F16, F16},      NEAREST},
    {"v_cvt_pk*norm_u16_f16",                    two_unsigned,   U32,    {F16, F16},      NEAREST},
    {"v_cvt_pk_i16_f32",                         two_i16_of_f32, U32,    {F32, F32}},
    {"v_cvt_pk_u16_f32",                         two_u16_of_f32, U32,    {F32, F32}},
    {"v_cvt_pk_i16_i32",                         two_i16,        U32,    {I32, I32}},
    {"v_cvt_pk_u16_u32",                         two_u16,        U32,    {U32, U32}},
    {"v_sat_pk_u8_i16",                          two_u8,         U16,    {U32}},
    {"v_ashr_pk_i8_i32",                         two_i8_shifted, U16,    {I32, I32, U32}, KEEPS_HALF},
    {"v_ashr_pk_u8_i32",                         two_u8_shifted, U16,    {I32, I32, U32}, KEEPS_HALF},
    {"v_cvt_pk_u8_f32",                          one_u8,         U32,    {F32, U32, U32}},
    {"v_cvt_pkaccum_u8_f32",                     one_u8,         U32,    {F32, U32, U32}, ACCUMULATES},
};
/* clang-format on */

LANEWISE_TABLE(smx_conversions, operations);
