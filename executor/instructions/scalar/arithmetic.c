/* The scalar unit's integer arithmetic. Its floats are rows of the vector unit's tables. */
#include "../bits.h"
#include "../tables.h"

/* Sources are widened to 64 bits, so one function serves both widths. */
#define SCALAR(name, expression)                                                                   \
    static uint64_t name(uint64_t a, uint64_t b, bool scc, int width) {                            \
        (void)a, (void)b, (void)scc, (void)width;                                                  \
        return expression;                                                                         \
    }

static uint64_t extract(int64_t value, uint64_t control, int width, bool is_signed) {
    unsigned first = control & (width - 1), count = MIN(field(control, 16, 7), 64);
    return is_signed ? (uint64_t)sign_extend(value >> first, count) : field(value, first, count);
}

/* Gives `spread` bits for each `gathered` bits, all set if any of those is. */
static uint64_t regroup(uint64_t bits, int gathered, int spread) {
    uint64_t result = 0;
    for (int i = 0; i < 64 / MAX(gathered, spread); i++)
        if (field(bits, i * gathered, gathered)) result |= ones(spread) << i * spread;
    return result;
}

static uint32_t magnitude(uint32_t value) {
    return value >> 31 ? -value : value;
}

/* clang-format off */
SCALAR(move,          a)
SCALAR(choose,        scc ? a : b)
SCALAR(add,           a + b)
SCALAR(add_carry,     a + b + scc)
SCALAR(subtract,      a - b)
SCALAR(borrow,        a - b - scc)
SCALAR(multiply,      a * b)
SCALAR(multiply_high, a * b >> 32)
SCALAR(least,         MIN((int64_t)a, (int64_t)b))
SCALAR(greatest,      MAX((int64_t)a, (int64_t)b))
SCALAR(absolute,      magnitude(a))
SCALAR(distance,      magnitude(a - b))
SCALAR(add_twice,     (a << 1) + b)
SCALAR(add_4_times,   (a << 2) + b)
SCALAR(add_8_times,   (a << 3) + b)
SCALAR(add_16_times,  (a << 4) + b)

SCALAR(invert,        ~a)
SCALAR(both,          a & b)
SCALAR(either,        a | b)
SCALAR(differ,        a ^ b)
SCALAR(not_both,      ~(a & b))
SCALAR(neither,       ~(a | b))
SCALAR(agree,         ~(a ^ b))
SCALAR(and_not0,      ~a & b)
SCALAR(and_not1,      a & ~b)
SCALAR(or_not0,       ~a | b)
SCALAR(or_not1,       a | ~b)

SCALAR(shift_left,    a << (b & (width - 1)))
SCALAR(shift_right,   a >> (b & (width - 1)))
SCALAR(shift_signed,  (int64_t)a >> (b & (width - 1)))
SCALAR(mask32,        ones(a & 31) << (b & 31))
SCALAR(mask64,        ones(a & 63) << (b & 63))
SCALAR(unsigned_bits, extract(a, b, width, false))
SCALAR(signed_bits,   extract(a, b, width, true))
SCALAR(extend_byte,   sign_extend(a, 8))
SCALAR(extend_word,   sign_extend(a, 16))
SCALAR(reverse,       ((uint64_t)reverse_bits(a) << 32 | reverse_bits(a >> 32)) >> (64 - width))
SCALAR(count_zeros,   width - __builtin_popcountll(a))
SCALAR(count_ones,    __builtin_popcountll(a))
SCALAR(first_zero,    lowest_one(~a & ones(width)))
SCALAR(first_one,     lowest_one(a))
SCALAR(top_zeros,     leading_zeros(a, width))
SCALAR(top_signs,     leading_signs(a, width))
SCALAR(clear_bit,     a & ~(UINT64_C(1) << (b & (width - 1))))
SCALAR(set_bit,       a | UINT64_C(1) << (b & (width - 1)))
SCALAR(whole_quads,   regroup(a, 4, 4))
SCALAR(quad_mask,     regroup(a, 4, 1))
SCALAR(double_bits,   regroup(a, 1, 2))
SCALAR(low_low,       (a & 0xffff) | b << 16)
SCALAR(low_high,      (a & 0xffff) | (b & 0xffff0000))
SCALAR(high_low,      a >> 16 | b << 16)
SCALAR(high_high,     a >> 16 | (b & 0xffff0000))

SCALAR(equal,         a == b)
SCALAR(unequal,       a != b)
SCALAR(less,          (int64_t)a < (int64_t)b)
SCALAR(at_most,       (int64_t)a <= (int64_t)b)
SCALAR(greater,       (int64_t)a > (int64_t)b)
SCALAR(at_least,      (int64_t)a >= (int64_t)b)
SCALAR(is_bit_clear,  ~a >> (b & (width - 1)) & 1)
SCALAR(is_bit_set,    a >> (b & (width - 1)) & 1)
/* clang-format on */

/* What SCC becomes. */
typedef enum condition { KEPT, NONZERO, CARRY, OVERFLOW, IS_A, IS_NOT_B } condition;

enum {
    SIGNED = 1,
    FROM_DST = 2,    /* a is the destination, and b the source */
    OR_DST = 4,      /* b is the destination */
    SAVES_EXEC = 8,  /* b is EXEC, which takes the result; the destination gets what it was */
    WRITES_EXEC = 16 /* the same, but the destination gets the result too */
};

typedef struct operation {
    const char *names;
    uint64_t (*function)(uint64_t a, uint64_t b, bool scc, int width);
    condition scc;
    unsigned flags;
} operation;

/* clang-format off */
static const operation operations[] = {
    {"s_mov_b32 s_mov_b64",                     move},
    {"s_movk_i32",                              move,          KEPT,     SIGNED},
    {"s_cmov_b32 s_cmov_b64",                   choose,        KEPT,     OR_DST},
    {"s_cmovk_i32",                             choose,        KEPT,     OR_DST | SIGNED},
    {"s_cselect_b*",                            choose},

    {"s_add_u32 s_add_co_u32",                  add,           CARRY},
    {"s_add_i32 s_add_co_i32",                  add,           OVERFLOW, SIGNED},
    {"s_addk_i32 s_addk_co_i32",                add,           OVERFLOW, SIGNED | OR_DST},
    {"s_addc_u32 s_add_co_ci_u32",              add_carry,     CARRY},
    {"s_add_nc_u64",                            add},
    {"s_sub_u32 s_sub_co_u32",                  subtract,      CARRY},
    {"s_sub_i32 s_sub_co_i32",                  subtract,      OVERFLOW, SIGNED},
    {"s_subb_u32 s_sub_co_ci_u32",              borrow,        CARRY},
    {"s_sub_nc_u64",                            subtract},
    {"s_mul_i32 s_mul_u64",                     multiply},
    {"s_mulk_i32",                              multiply,      KEPT,     SIGNED | OR_DST},
    {"s_mul_hi_u32",                            multiply_high},
    {"s_mul_hi_i32",                            multiply_high, KEPT,     SIGNED},
    {"s_min_u32",                               least,         IS_NOT_B},
    {"s_min_i32",                               least,         IS_NOT_B, SIGNED},
    {"s_max_u32",                               greatest,      IS_A},
    {"s_max_i32",                               greatest,      IS_A,     SIGNED},
    {"s_abs_i32",                               absolute,      NONZERO},
    {"s_absdiff_i32",                           distance,      NONZERO},
    {"s_lshl1_add_u32",                         add_twice,     CARRY},
    {"s_lshl2_add_u32",                         add_4_times,   CARRY},
    {"s_lshl3_add_u32",                         add_8_times,   CARRY},
    {"s_lshl4_add_u32",                         add_16_times,  CARRY},

    {"s_not_b*",                                invert,        NONZERO},
    {"s_and_b*",                                both,          NONZERO},
    {"s_or_b*",                                 either,        NONZERO},
    {"s_xor_b*",                                differ,        NONZERO},
    {"s_nand_b*",                               not_both,      NONZERO},
    {"s_nor_b*",                                neither,       NONZERO},
    {"s_xnor_b*",                               agree,         NONZERO},
    {"s_andn2_b* s_and_not1_b*",                and_not1,      NONZERO},
    {"s_orn2_b* s_or_not1_b*",                  or_not1,       NONZERO},
    {"s_and_saveexec_*",                        both,          NONZERO,  SAVES_EXEC},
    {"s_or_saveexec_*",                         either,        NONZERO,  SAVES_EXEC},
    {"s_xor_saveexec_*",                        differ,        NONZERO,  SAVES_EXEC},
    {"s_nand_saveexec_*",                       not_both,      NONZERO,  SAVES_EXEC},
    {"s_nor_saveexec_*",                        neither,       NONZERO,  SAVES_EXEC},
    {"s_xnor_saveexec_*",                       agree,         NONZERO,  SAVES_EXEC},
    {"s_andn1_saveexec_* s_and_not0_saveexec_*", and_not0,     NONZERO,  SAVES_EXEC},
    {"s_andn2_saveexec_* s_and_not1_saveexec_*", and_not1,     NONZERO,  SAVES_EXEC},
    {"s_orn1_saveexec_* s_or_not0_saveexec_*",  or_not0,       NONZERO,  SAVES_EXEC},
    {"s_orn2_saveexec_* s_or_not1_saveexec_*",  or_not1,       NONZERO,  SAVES_EXEC},
    {"s_andn1_wrexec_* s_and_not0_wrexec_*",    and_not0,      NONZERO,  WRITES_EXEC},
    {"s_andn2_wrexec_* s_and_not1_wrexec_*",    and_not1,      NONZERO,  WRITES_EXEC},

    {"s_lshl_b*",                               shift_left,    NONZERO},
    {"s_lshr_b*",                               shift_right,   NONZERO},
    {"s_ashr_i*",                               shift_signed,  NONZERO,  SIGNED},
    {"s_bfm_b32",                               mask32},
    {"s_bfm_b64",                               mask64},
    {"s_bfe_u*",                                unsigned_bits, NONZERO},
    {"s_bfe_i*",                                signed_bits,   NONZERO,  SIGNED},
    {"s_sext_i32_i8",                           extend_byte},
    {"s_sext_i32_i16",                          extend_word},
    {"s_brev_b*",                               reverse},
    {"s_bcnt0_*",                               count_zeros,   NONZERO},
    {"s_bcnt1_*",                               count_ones,    NONZERO},
    {"s_ff0_*",                                 first_zero},
    {"s_ff1_* s_ctz_*",                         first_one},
    {"s_flbit_i32_b* s_clz_*",                  top_zeros},
    {"s_flbit_i32 s_flbit_i32_i64 s_cls_*",     top_signs,     KEPT,     SIGNED},
    {"s_bitset0_*",                             clear_bit,     KEPT,     FROM_DST},
    {"s_bitset1_*",                             set_bit,       KEPT,     FROM_DST},
    {"s_wqm_*",                                 whole_quads,   NONZERO},
    {"s_quadmask_*",                            quad_mask,     NONZERO},
    {"s_bitreplicate_b64_b32",                  double_bits},
    {"s_pack_ll_b32_b16",                       low_low},
    {"s_pack_lh_b32_b16",                       low_high},
    {"s_pack_hl_b32_b16",                       high_low},
    {"s_pack_hh_b32_b16",                       high_high},

    {"s_cmp*_eq_u*",                            equal,         NONZERO},
    {"s_cmp*_lg_u*",                            unequal,       NONZERO},
    {"s_cmp*_lt_u32",                           less,          NONZERO},
    {"s_cmp*_le_u32",                           at_most,       NONZERO},
    {"s_cmp*_gt_u32",                           greater,       NONZERO},
    {"s_cmp*_ge_u32",                           at_least,      NONZERO},
    {"s_cmp*_eq_i32",                           equal,         NONZERO,  SIGNED},
    {"s_cmp*_lg_i32",                           unequal,       NONZERO,  SIGNED},
    {"s_cmp*_lt_i32",                           less,          NONZERO,  SIGNED},
    {"s_cmp*_le_i32",                           at_most,       NONZERO,  SIGNED},
    {"s_cmp*_gt_i32",                           greater,       NONZERO,  SIGNED},
    {"s_cmp*_ge_i32",                           at_least,      NONZERO,  SIGNED},
    {"s_bitcmp0_*",                             is_bit_clear,  NONZERO},
    {"s_bitcmp1_*",                             is_bit_set,    NONZERO},
};
/* clang-format on */

static uint64_t source(const smx_wave *wave, const smx_step *step, int i) {
    uint64_t value = smx_uniform(wave, step, i);
    return step->types[i] == I32 ? (uint64_t)(int32_t)value : value;
}

static uint64_t evaluate(smx_wave *wave, const smx_step *step) {
    const operation *op = step->operation;
    const smx_instruction *instruction = &step->instruction;
    uint64_t a = source(wave, step, 0), b = source(wave, step, 1);
    uint64_t result = op->function(a, b, wave->scc, 32 * instruction->src[0].dwords);
    switch (op->scc) {
    case KEPT: break;
    case NONZERO: wave->scc = instruction->dst.dwords > 1 ? result : (uint32_t)result; break;
    case CARRY: wave->scc = result >> 32; break;
    case OVERFLOW: wave->scc = (int64_t)result != (int32_t)result; break;
    case IS_A: wave->scc = result == a; break;
    case IS_NOT_B: wave->scc = result != b; break;
    }
    return result;
}

static void compute(smx_wave *wave, const smx_step *step) {
    smx_set_scalar(wave, step->instruction.dst, evaluate(wave, step));
}

static void compute_exec(smx_wave *wave, const smx_step *step) {
    const operation *op = step->operation;
    uint64_t before = smx_uniform(wave, step, 1), after = evaluate(wave, step);
    smx_set_scalar(wave, step->instruction.src[1], after);
    smx_set_scalar(wave, step->instruction.dst, op->flags & SAVES_EXEC ? before : after);
}

static unsigned traits_of(const operation *op) {
    bool reads_scc = op->function == choose || op->function == add_carry || op->function == borrow;
    bool compares = strstr(op->names, "s_cmp"), is_extreme = op->scc == IS_A || op->scc == IS_NOT_B;
    return (reads_scc ? SMX_READS_SCC : 0) | (op->scc != KEPT ? SMX_WRITES_SCC : 0) |
           (op->flags & (SAVES_EXEC | WRITES_EXEC) ? SMX_WRITES_EXEC : 0) |
           (compares ? SMX_COMPARES : 0) | (is_extreme ? SMX_COMPUTES : 0);
}

/* Puts every operand that is read among the sources. */
static const char *bind(smx_step *step, const smx_machine *machine) {
    (void)machine;
    const operation *op = step->operation;
    smx_instruction *instruction = &step->instruction;
    smx_operand *src = instruction->src;
    bool is_signed = op->flags & SIGNED, on_exec = op->flags & (SAVES_EXEC | WRITES_EXEC);

    if (instruction->encoding == SMX_SOPK) {
        src[src[0].place != SMX_ABSENT] = (smx_operand){SMX_LITERAL, 1};
        instruction->literal = is_signed ? (int16_t)instruction->immediate : instruction->immediate;
    }
    if (op->flags & FROM_DST) src[1] = src[0], src[0] = instruction->dst;
    if (op->flags & OR_DST) src[1] = instruction->dst;
    if (on_exec) src[1] = (smx_operand){SMX_SCALAR, src[0].dwords, SMX_EXEC};

    for (int i = 0; i < 2; i++)
        smx_bind_source(step, i,
                        src[i].dwords > 1 ? (is_signed ? I64 : U64)
                        : is_signed       ? I32
                                          : U32);
    step->run = on_exec ? compute_exec : compute;
    step->usage.kind = SMX_OWN_LANE;
    step->usage.traits = traits_of(op);
    return NULL;
}

const smx_table smx_scalar_arithmetic = SMX_TABLE(operations, bind);
