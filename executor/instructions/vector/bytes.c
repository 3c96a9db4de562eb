/* Integers that are packed several to a register: dot products, sums of distances, averages. */
#include "lanewise.h"

static inline i32 element(u32 word, int number, int bits, bool is_signed) {
    i32 sign = is_signed << (bits - 1);
    return (i32)((word >> bits * number & ((1u << bits) - 1)) ^ sign) - sign;
}

/* Bits 0 and 1 of `signs` make a and b signed. */
static inline i32 dot(u32 a, u32 b, int bits, unsigned signs) {
    i32 sum = 0;
    UNROLLED (i, 32 / bits)
        sum += element(a, i, bits, signs & 1) * element(b, i, bits, signs & 2);
    return sum;
}

/* Bits 0 and 1 of `halves` choose those of a and b for one product; bits 2 and 3, for the other. */
static inline i64 dot2(u32 a, u32 b, bool is_signed, unsigned halves) {
    i64 sum = 0;
    UNROLLED (i, 2)
        sum += (i64)element(a, halves >> 2 * i & 1, 16, is_signed) *
               element(b, halves >> 2 * i >> 1 & 1, 16, is_signed);
    return sum;
}

static inline u32 distance(u32 a, u32 b) {
    return MAX(a, b) - MIN(a, b);
}

/* Where it is masked, a zero in `reference` matches anything. */
static inline u32 distances(u32 a, u32 reference, int bits, bool is_masked) {
    u32 sum = 0;
    UNROLLED (i, 32 / bits) {
        u32 wanted = element(reference, i, bits, false);
        sum += is_masked && !wanted ? 0 : distance(element(a, i, bits, false), wanted);
    }
    return sum;
}

/* These add c, and heed clamp themselves. */
static inline u32 plus_signed(i64 sum, i32 c, const smx_rows *rows) {
    return rows->modifiers->clamp ? (u32)CLAMP(sum + c, INT32_MIN, INT32_MAX) : (u32)(sum + c);
}

static inline u32 plus_unsigned(u64 sum, u32 c, u32 most, const smx_rows *rows) {
    return rows->modifiers->clamp ? (u32)MIN(sum + c, most) : (u32)(sum + c) & most;
}

/* Four sums, of a window of four bytes that slides over `a`. */
static inline u64 sliding(u64 a, u32 b, u64 c, bool is_masked, const smx_rows *rows) {
    u64 sums = 0;
    for (int i = 0; i < 4; i++)
        sums |= (u64)plus_unsigned(distances(a >> 8 * i, b, 8, is_masked), field(c, 16 * i, 16),
                                   UINT16_MAX, rows)
                << 16 * i;
    return sums;
}

static void sliding_words(const smx_rows *rows) {
    for (int i = 0, n = rows->lanes; i < 4; i++)
        for (int lane = 0; lane < n; lane++)
            rows->out[i * n + lane] = plus_unsigned(
                distances(get_u64(rows->in[0], lane, n) >> 8 * i, rows->in[1][lane], 8, true),
                rows->in[2][i * n + lane], UINT32_MAX, rows);
}

/* The low bit of each byte of c rounds that byte up. */
static inline u32 average(u32 a, u32 b, u32 c) {
    return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & c & 0x01010101);
}

/* clang-format off */
LOOP3(dot4_signed,     u32, u32, u32, u32, dot(a, b, 8, 3) + c)
LOOP3(dot4_unsigned,   u32, u32, u32, u32, dot(a, b, 8, 0) + c)
LOOP3(dot4_mixed,      u32, u32, u32, u32, dot(a, b, 8, rows.parameter) + c)
LOOP3(dot4_i_clamp,    u32, u32, u32, i32, plus_signed(dot(a, b, 8, 3), c, given))
LOOP3(dot4_u_clamp,    u32, u32, u32, u32, plus_unsigned(dot(a, b, 8, 0), c, UINT32_MAX, given))
LOOP3(dot4_iu_clamp,   u32, u32, u32, i32, plus_signed(dot(a, b, 8, rows.parameter), c, given))
LOOP3(dot8_signed,     u32, u32, u32, i32, plus_signed(dot(a, b, 4, 3), c, given))
LOOP3(dot8_unsigned,   u32, u32, u32, u32, plus_unsigned(dot(a, b, 4, 0), c, UINT32_MAX, given))
LOOP3(dot8_mixed,      u32, u32, u32, i32, plus_signed(dot(a, b, 4, rows.parameter), c, given))
LOOP3(dot2_signed,     u32, u32, u32, i32, plus_signed(dot2(a, b, true, rows.parameter), c, given))
LOOP3(dot2_unsigned,   u32, u32, u32, u32, plus_unsigned(dot2(a, b, false, rows.parameter), c, UINT32_MAX, given))

LOOP3(sad_bytes,       u32, u32, u32, u32, plus_unsigned(distances(a, b, 8, false), c, UINT32_MAX, given))
LOOP3(sad_bytes_high,  u32, u32, u32, u32, plus_unsigned(distances(a, b, 8, false) << 16, c, UINT32_MAX, given))
LOOP3(sad_masked,      u32, u32, u32, u32, plus_unsigned(distances(a, b, 8, true), c, UINT32_MAX, given))
LOOP3(sad_halves,      u32, u32, u32, u32, plus_unsigned(distances(a, b, 16, false), c, UINT32_MAX, given))
LOOP3(sad_word,        u32, u32, u32, u32, plus_unsigned(distance(a, b), c, UINT32_MAX, given))
LOOP3(sliding_plain,   u64, u64, u32, u64, sliding(a, b, c, false, given))
LOOP3(sliding_masked,  u64, u64, u32, u64, sliding(a, b, c, true, given))
LOOP3(lerp,            u32, u32, u32, u32, average(a, b, c))

static const smx_lanewise operations[] = {
    {"v_dot4_i32_i8",     dot4_signed,    I32, {U32, U32, I32}, 0,           dot4_i_clamp},
    {"v_dot4c_i32_i8",    dot4_signed,    I32, {U32, U32, I32}, ACCUMULATES, dot4_i_clamp},
    {"v_dot4_u32_u8",     dot4_unsigned,  U32, {U32, U32, U32}, 0,           dot4_u_clamp},
    {"v_dot4_i32_iu8",    dot4_mixed,     I32, {U32, U32, I32}, 0,           dot4_iu_clamp},
    {"v_dot8_i32_i4",     dot8_signed,    I32, {U32, U32, I32}, 0,           dot8_signed},
    {"v_dot8c_i32_i4",    dot8_signed,    I32, {U32, U32, I32}, ACCUMULATES, dot8_signed},
    {"v_dot8_u32_u4",     dot8_unsigned,  U32, {U32, U32, U32}, 0,           dot8_unsigned},
    {"v_dot8_i32_iu4",    dot8_mixed,     I32, {U32, U32, I32}, 0,           dot8_mixed},
    {"v_dot2_i32_i16",    dot2_signed,    I32, {U32, U32, I32}, 0,           dot2_signed},
    {"v_dot2c_i32_i16",   dot2_signed,    I32, {U32, U32, I32}, ACCUMULATES, dot2_signed},
    {"v_dot2_u32_u16",    dot2_unsigned,  U32, {U32, U32, U32}, 0,           dot2_unsigned},
    {"v_sad_u8",          sad_bytes,      U32, {U32, U32, U32}, 0,           sad_bytes},
    {"v_sad_hi_u8",       sad_bytes_high, U32, {U32, U32, U32}, 0,           sad_bytes_high},
    {"v_msad_u8",         sad_masked,     U32, {U32, U32, U32}, 0,           sad_masked},
    {"v_sad_u16",         sad_halves,     U32, {U32, U32, U32}, 0,           sad_halves},
    {"v_sad_u32",         sad_word,       U32, {U32, U32, U32}, 0,           sad_word},
    {"v_qsad_pk_u16_u8",  sliding_plain,  U64, {U64, U32, U64}, 0,           sliding_plain},
    {"v_mqsad_pk_u16_u8", sliding_masked, U64, {U64, U32, U64}, 0,           sliding_masked},
    {"v_mqsad_u32_u8",    sliding_words,  RAW, {U64, U32, RAW}, 0,           sliding_words},
    {"v_lerp_u8",         lerp,           U32, {U32, U32, U32}},
};
/* clang-format on */

/* In the mixed dot products, neg says which sources are signed. Those of pairs choose halves. */
static const char *bind(smx_step *step, const smx_machine *machine) {
    smx_instruction *instruction = &step->instruction;
    smx_alu_modifiers *alu = &instruction->alu;
    if (strstr(instruction->name, "_iu")) {
        step->parameter = alu->neg & 3;
        alu->neg &= ~3;
    } else if (strstr(instruction->name, "dot2")) {
        unsigned second = instruction->encoding == SMX_VOP3P ? alu->op_sel_hi & 3 : 3;
        step->parameter = second << 2 | (alu->op_sel & 3);
        alu->op_sel &= ~3;
    }
    return smx_bind_lanewise(step, machine);
}

const smx_table FOR_THIS_ISA(smx_bytes) = SMX_TABLE(operations, bind);
