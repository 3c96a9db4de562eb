/* Comparisons. One loop for each type serves all relations. */
#include "lanewise.h"

/* The bit for a float's class in v_cmp_class's mask: two kinds of NaN, then from -infinity up to
 * +infinity. `top` is its upper 32 bits, with the last set if any below is. */
static inline u32 class_of(u32 top, int exponent_bits) {
    u32 magnitude = top & INT32_MAX, least_normal = 1u << (31 - exponent_bits);
    u32 infinity = 0x80000000 - least_normal;
    u32 rank = (magnitude != 0) + (magnitude >= least_normal) + (magnitude == infinity);
    return magnitude > infinity ? magnitude >= infinity + least_normal / 2
           : top >> 31          ? 5 - rank
                                : 6 + rank;
}

#define COMPARISON(type)                                                                           \
    LOOP2(compare_##type, u32, type, type, (OUTCOME(a, b) & rows.parameter) != 0)

COMPARISON(u32)
COMPARISON(i32)
COMPARISON(u64)
COMPARISON(i64)
COMPARISON(f32)
COMPARISON(f64)

/* An f16 arrives as an f32, in which its denormals are normal. */
static inline u32 class_of_f16(u32 wide) {
    u32 magnitude = wide & INT32_MAX;
    return class_of(magnitude && magnitude < bits_of_f32(0x1p-14f) ? (wide ^ magnitude) | 1 : wide,
                    8);
}

/* clang-format off */
LOOP2(classify_f16, u32, u32, u32, b >> class_of_f16(a) & 1)
LOOP2(classify_f32, u32, u32, u32, b >> class_of(a, 8) & 1)
LOOP2(classify_f64, u32, u64, u32, b >> class_of(a >> 32 | ((u32)a != 0), 11) & 1)

static const smx_lanewise operations[] = {
    {"v_cmp*_class_f16", classify_f16, MASK, {F16, U16}, OWN_DENORMALS},
    {"v_cmp*_class_f32", classify_f32, MASK, {F32, U32}, OWN_DENORMALS},
    {"v_cmp*_class_f64", classify_f64, MASK, {F64, U32}, OWN_DENORMALS},
    {"?_cmp*_f16",       compare_f32,  MASK, {F16, F16}},
    {"?_cmp*_f32",       compare_f32,  MASK, {F32, F32}},
    {"v_cmp*_f64",       compare_f64,  MASK, {F64, F64}},
    {"v_cmp*_u16",       compare_i32,  MASK, {U16, U16}},
    {"v_cmp*_i16",       compare_i32,  MASK, {I16, I16}},
    {"v_cmp*_u32",       compare_u32,  MASK, {U32, U32}},
    {"v_cmp*_i32",       compare_i32,  MASK, {I32, I32}},
    {"v_cmp*_u64",       compare_u64,  MASK, {U64, U64}},
    {"v_cmp*_i64",       compare_i64,  MASK, {I64, I64}},
};

static const struct {
    const char *name;
    unsigned outcomes;
} relations[] = {
    {"_f_",  0},                      {"_t_",   ~0u}, {"_tru_", ~0u},
    {"_lt_", LESS},                   {"_nlt_", ~LESS},
    {"_eq_", EQUAL},                  {"_neq_", ~EQUAL}, {"_ne_", ~EQUAL},
    {"_le_", LESS | EQUAL},           {"_nle_", ~(LESS | EQUAL)},
    {"_gt_", GREATER},                {"_ngt_", ~GREATER},
    {"_lg_", LESS | GREATER},         {"_nlg_", ~(LESS | GREATER)},
    {"_ge_", GREATER | EQUAL},        {"_nge_", ~(GREATER | EQUAL)},
    {"_o_",  LESS | EQUAL | GREATER}, {"_u_",   UNORDERED},
};
/* clang-format on */

/* v_cmpx's mask goes to EXEC too, as if that were its carry. */
static const char *bind(smx_step *step, const smx_machine *machine) {
    smx_instruction *instruction = &step->instruction;
    for (size_t i = 0; i < sizeof relations / sizeof *relations; i++)
        if (strstr(instruction->name, relations[i].name)) step->parameter = relations[i].outcomes;
    if (strstr(instruction->name, "cmpx"))
        instruction->carry = smx_mask_register(machine->lanes, SMX_EXEC);
    return smx_bind_lanewise(step, machine);
}

const smx_table FOR_THIS_ISA(smx_comparisons) = SMX_TABLE(operations, bind);
