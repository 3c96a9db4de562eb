/* Moves, logic, shifts and fields of bits. */
#include "lanewise.h"

static inline u32 low_bits(u32 count) {
    return (1u << (count & 31)) - 1;
}

/* The same as sign_extend(), in 32 bits so that it vectorizes. */
static inline u32 signed_field(i32 value, u32 first, u32 count) {
    u32 bits = value >> (first & 31) & low_bits(count), sign = 1u << (count & 31) >> 1;
    return (bits ^ sign) - sign;
}

static inline u32 funnel(u32 high, u32 low, u32 distance) {
    return low >> distance | high << 1 << (31 - distance);
}

/* Not in the usual form, which compilers turn into an instruction that vectors lack. */
static inline u32 count_ones(u32 x) {
    x -= x >> 1 & 0x55555555;
    x = (x & 0x33333333) + (x >> 2 & 0x33333333);
    x = (x + (x >> 4)) & 0x0f0f0f0f;
    x += x >> 8;
    return (x + (x >> 16)) & 63;
}

/* The lanes before this one, among the 32 from `first`. */
static inline u32 lanes_before(int lane, int first) {
    return lane - first >= 32 ? UINT32_MAX : low_bits(MAX(lane - first, 0));
}

/* 0 to 7 choose a byte, 8 to 11 the sign of a half, 12 is zero and the rest are ones. */
static inline u32 chosen_byte(u32 high, u32 low, u32 choice) {
    u32 byte = (choice & 4 ? high : low) >> 8 * (choice & 3);
    u32 sign = -((choice & 2 ? high : low) >> (16 * (choice & 1) + 15) & 1);
    return (choice < 8 ? byte : choice < 12 ? sign : choice == 12 ? 0 : 0xff) & 0xff;
}

static inline u32 permute_bytes(u32 high, u32 low, u32 choices) {
    u32 result = 0;
    UNROLLED (i, 4)
        result |= chosen_byte(high, low, choices >> 8 * i & 0xff) << 8 * i;
    return result;
}

static inline u32 by_truth_table(u32 a, u32 b, u32 c, u32 table) {
    u32 result = 0;
    UNROLLED (i, 8)
        result |= -(table >> i & 1) & (i & 4 ? a : ~a) & (i & 2 ? b : ~b) & (i & 1 ? c : ~c);
    return result;
}

/* Kernels form their addresses so. Halves stay in their rows, which 64-bit lanes would not. */
LOOP(left_add64, u32 a = GET(u32, 0), distance = GET(u32, 1) & 7, c = GET(u32, 2);
     u32 low = (a << distance) + c, a_high = rows.in[0][rows.lanes + lane];
     u32 high = (a_high << distance | a >> 1 >> (31 - distance)) + rows.in[2][rows.lanes + lane];
     rows.out[lane] = low; rows.out[rows.lanes + lane] = high + (low < c))

/* clang-format off */
LOOP1(move,           u32, u32,           a)
LOOP1(move64,         u64, u64,           a)
LOOP3(choose,         u32, u32, u32, u32, c ? b : a)
LOOP2(pair,           u64, u64, u64,      field(a, 32 * (rows.parameter & 1), 32) | b >> 16 * (rows.parameter & 2) << 32)

LOOP1(invert,         u32, u32,           ~a)
LOOP2(both,           u32, u32, u32,      a & b)
LOOP2(either,         u32, u32, u32,      a | b)
LOOP2(differ,         u32, u32, u32,      a ^ b)
LOOP2(agree,          u32, u32, u32,      ~(a ^ b))
LOOP3(or3,            u32, u32, u32, u32, a | b | c)
LOOP3(xor3,           u32, u32, u32, u32, a ^ b ^ c)
LOOP3(and_or,         u32, u32, u32, u32, (a & b) | c)
LOOP3(xor_add,        u32, u32, u32, u32, (a ^ b) + c)
LOOP3(insert,         u32, u32, u32, u32, (a & b) | (~a & c))
LOOP3(any_logic,      u32, u32, u32, u32, by_truth_table(a, b, c, rows.parameter))

LOOP2(left,           u32, u32, u32,      b << (a & 31))
LOOP2(right,          u32, u32, u32,      b >> (a & 31))
LOOP2(right_signed,   i32, u32, i32,      b >> (a & 31))
LOOP2(left16,         u32, u32, u32,      b << (a & 15))
LOOP2(right16,        i32, u32, i32,      b >> (a & 15))
LOOP2(left64,         u64, u32, u64,      b << (a & 63))
LOOP2(right64,        u64, u32, u64,      b >> (a & 63))
LOOP2(right_signed64, i64, u32, i64,      b >> (a & 63))
LOOP3(left_add,       u32, u32, u32, u32, (a << (b & 31)) + c)
LOOP3(left_or,        u32, u32, u32, u32, a << (b & 31) | c)
LOOP3(add_left,       u32, u32, u32, u32, (a + b) << (c & 31))
LOOP3(align_bits,     u32, u32, u32, u32, funnel(a, b, c & 31))
LOOP3(align_bytes,    u32, u32, u32, u32, funnel(a, b, 8 * (c & 3)))

LOOP2(make_mask,      u32, u32, u32,      low_bits(a) << (b & 31))
LOOP3(unsigned_bits,  u32, u32, u32, u32, a >> (b & 31) & low_bits(c))
LOOP3(signed_bits,    u32, i32, u32, u32, signed_field(a, b, c))
LOOP3(permute,        u32, u32, u32, u32, permute_bytes(a, b, c))
LOOP1(reverse,        u32, u32,           reverse_bits(a))
LOOP2(count,          u32, u32, u32,      count_ones(a) + b)
LOOP2(count_low,      u32, u32, u32,      count_ones(a & lanes_before(lane, 0)) + b)
LOOP2(count_high,     u32, u32, u32,      count_ones(a & lanes_before(lane, 32)) + b)
LOOP1(first_one,      i32, u32,           lowest_one(a))
LOOP1(top_zeros,      i32, u32,           leading_zeros(a, 32))
LOOP1(top_signs,      i32, i32,           leading_signs(a, 32))

static const smx_lanewise operations[] = {
    {"v_mov_b32 v_accvgpr_*",    move,           U32, {U32},            SIGNS},
    {"v_mov_b16",                move,           U16, {U16},            SIGNS},
    {"v_mov_b64",                move64,         U64, {U64}},
    {"v_pk_mov_b32",             pair,           U64, {U64, U64}},
    {"v_cndmask_b32",            choose,         U32, {U32, U32, MASK}, SIGNS},
    {"v_cndmask_b16",            choose,         U16, {U16, U16, MASK}, SIGNS},

    {"v_not_b32",                invert,         U32, {U32}},
    {"v_not_b16",                invert,         U16, {U16}},
    {"v_and_b32",                both,           U32, {U32, U32}},
    {"v_and_b16",                both,           U16, {U16, U16}},
    {"v_or_b32",                 either,         U32, {U32, U32}},
    {"v_or_b16",                 either,         U16, {U16, U16}},
    {"v_xor_b32",                differ,         U32, {U32, U32}},
    {"v_xor_b16",                differ,         U16, {U16, U16}},
    {"v_xnor_b32",               agree,          U32, {U32, U32}},
    {"v_or3_b32",                or3,            U32, {U32, U32, U32}},
    {"v_xor3_b32",               xor3,           U32, {U32, U32, U32}},
    {"v_and_or_b32",             and_or,         U32, {U32, U32, U32}},
    {"v_xad_u32",                xor_add,        U32, {U32, U32, U32}},
    {"v_bfi_b32",                insert,         U32, {U32, U32, U32}},
    {"v_bitop3_b32",             any_logic,      U32, {U32, U32, U32}},
    {"v_bitop3_b16",             any_logic,      U16, {U16, U16, U16},  KEEPS_HALF},

    {"v_lshlrev_b32",            left,           U32, {U32, U32}},
    {"v_lshrrev_b32",            right,          U32, {U32, U32}},
    {"v_ashrrev_i32",            right_signed,   I32, {U32, I32}},
    {"v_lshlrev_b16",            left16,         U16, {U16, U16}},
    {"v_lshrrev_b16",            right16,        U16, {U16, U16}},
    {"v_ashrrev_i16",            right16,        I16, {U16, I16}},
    {"v_pk_lshlrev_b16",         left16,         U16, {U16, U16},       PACKED},
    {"v_pk_lshrrev_b16",         right16,        U16, {U16, U16},       PACKED},
    {"v_pk_ashrrev_i16",         right16,        I16, {U16, I16},       PACKED},
    {"v_lshlrev_b64",            left64,         U64, {U32, U64}},
    {"v_lshrrev_b64",            right64,        U64, {U32, U64}},
    {"v_ashrrev_i64",            right_signed64, I64, {U32, I64}},
    {"v_lshl_add_u32",           left_add,       U32, {U32, U32, U32}},
    {"v_lshl_add_u64",           left_add64,     U64, {U64, U32, U64}},
    {"v_lshl_or_b32",            left_or,        U32, {U32, U32, U32}},
    {"v_add_lshl_u32",           add_left,       U32, {U32, U32, U32}},
    {"v_alignbit_b32",           align_bits,     U32, {U32, U32, U16}},
    {"v_alignbyte_b32",          align_bytes,    U32, {U32, U32, U16}},

    {"v_bfm_b32",                make_mask,      U32, {U32, U32}},
    {"v_bfe_u32",                unsigned_bits,  U32, {U32, U32, U32}},
    {"v_bfe_i32",                signed_bits,    I32, {I32, U32, U32}},
    {"v_perm_b32",               permute,        U32, {U32, U32, U32}},
    {"v_bfrev_b32",              reverse,        U32, {U32}},
    {"v_bcnt_u32_b32",           count,          U32, {U32, U32}},
    {"v_mbcnt_lo_u32_b32",       count_low,      U32, {U32, U32}},
    {"v_mbcnt_hi_u32_b32",       count_high,     U32, {U32, U32}},
    {"v_ffbl_b32 v_ctz_i32_b32", first_one,      I32, {U32}},
    {"v_ffbh_u32 v_clz_i32_u32", top_zeros,      I32, {U32}},
    {"v_ffbh_i32 v_cls_i32",     top_signs,      I32, {I32}},
};
/* clang-format on */

/* Two operations keep a parameter in the fields of modifiers. */
static const char *bind(smx_step *step, const smx_machine *machine) {
    const smx_lanewise *op = step->operation;
    smx_alu_modifiers *alu = &step->instruction.alu;
    if (op->loop == any_logic) {
        step->parameter = alu->omod << 6 | alu->abs << 3 | alu->neg;
        alu->omod = alu->abs = alu->neg = 0;
    } else if (op->loop == pair) {
        step->parameter = alu->op_sel;
        alu->op_sel = 0;
    }
    const char *refusal = smx_bind_lanewise(step, machine);
    for (int i = 0; op->loop == pair && i < 2; i++)
        smx_bind_source(step, i, U32); /* its constants are those of 32 bits */
    return refusal;
}

const smx_table FOR_THIS_ISA(smx_logic) = SMX_TABLE(operations, bind);
