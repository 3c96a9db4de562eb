/* Vector instructions in which each lane computes its own result from its own sources.
 *
 * Such an operation is a loop and a row of a table. The loop is pure arithmetic on 32 or 64 bits.
 * The row gives the operands' types, from which sources.c and results.c work out everything that
 * the forms of an instruction share: constants, halves, signs, DPP, SDWA, denormals and EXEC. They
 * widen a 16-bit source to a u32, an i32 or an f32, and narrow the result, so one loop serves the
 * 32-bit, the 16-bit and the packed forms. */
#ifndef SMX_LANEWISE_H
#define SMX_LANEWISE_H

#include "../dpp.h"
#include "../rows.h"
#include "../tables.h"

#define smx_bind_lanewise FOR_THIS_ISA(smx_bind_lanewise)
#define smx_read_source FOR_THIS_ISA(smx_read_source)
#define smx_finish_result FOR_THIS_ISA(smx_finish_result)
#define smx_write_result FOR_THIS_ISA(smx_write_result)

/* ---- Loops ---- */

/* An operand of several registers has its rows one after another. A MASK is a row of 0 and 1. */
typedef struct smx_rows {
    const uint32_t *in[4]; /* the last is VCC, for those that read it */
    uint32_t *out, *carry;
    int lanes;
    uint32_t mode; /* on gfx12 it has IEEE and DX10_CLAMP, which are no longer optional there */
    smx_family family;
    uint32_t parameter;
    const smx_alu_modifiers *modifiers;
} smx_rows;

/* `out` may be one of `in`, unless the result is RAW. */
typedef void smx_loop(const smx_rows *rows);

typedef uint32_t u32;
typedef int32_t i32;
typedef uint64_t u64;
typedef int64_t i64;
typedef float f32;
typedef double f64;

static inline u32 get_u32(const u32 *rows, int lane, int lanes) {
    (void)lanes;
    return rows[lane];
}

static inline u64 get_u64(const u32 *rows, int lane, int lanes) {
    return rows[lane] | (u64)rows[lanes + lane] << 32;
}

static inline f32 get_f32(const u32 *rows, int lane, int lanes) {
    return f32_of_bits(get_u32(rows, lane, lanes));
}

static inline f64 get_f64(const u32 *rows, int lane, int lanes) {
    return f64_of_bits(get_u64(rows, lane, lanes));
}

static inline void put_u32(u32 *rows, int lane, int lanes, u32 value) {
    (void)lanes;
    rows[lane] = value;
}

static inline void put_u64(u32 *rows, int lane, int lanes, u64 value) {
    rows[lane] = (u32)value;
    rows[lanes + lane] = value >> 32;
}

static inline void put_f32(u32 *rows, int lane, int lanes, f32 value) {
    put_u32(rows, lane, lanes, bits_of_f32(value));
}

static inline void put_f64(u32 *rows, int lane, int lanes, f64 value) {
    put_u64(rows, lane, lanes, bits_of_f64(value));
}

/* clang-format off */
#define BY_TYPE(verb, type) _Generic((type)0,                                                      \
    u32: verb##_u32, i32: verb##_u32, f32: verb##_f32,                                             \
    u64: verb##_u64, i64: verb##_u64, f64: verb##_f64)
/* clang-format on */
#define GET(type, i) ((type)BY_TYPE(get, type)(rows.in[i], lane, rows.lanes))
#define PUT(type, value) BY_TYPE(put, type)(rows.out, lane, rows.lanes, (type)(value))

/* Defines a loop. Its statements see `rows` and `lane`. */
#define LOOP(name, ...)                                                                            \
    static inline void name(const smx_rows *given) {                                               \
        const smx_rows rows = *given;                                                              \
        EVERY_LANE (lane, rows.lanes) {                                                            \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    }

/* The usual kinds: the result's type, the types of sources a, b and c, and an expression. */
#define LOOP1(name, D, A, expression) LOOP(name, A a = GET(A, 0); PUT(D, expression))
#define LOOP2(name, D, A, B, expression)                                                           \
    LOOP(name, A a = GET(A, 0); B b = GET(B, 1); PUT(D, expression))
#define LOOP3(name, D, A, B, C, expression)                                                        \
    LOOP(name, A a = GET(A, 0); B b = GET(B, 1); C c = GET(C, 2); PUT(D, expression))

/* ---- Tables ---- */

enum smx_lanewise_flags {
    PACKED = 1 << 0,      /* it runs twice, on the halves that op_sel and op_sel_hi choose */
    MIXED = 1 << 1,       /* op_sel_hi makes a source an f16 */
    TO_HIGH = 1 << 2,     /* its result goes to the upper half */
    KEEPS_HALF = 1 << 3,  /* on CDNA too, a 16-bit result leaves the other half as it was */
    ACCUMULATES = 1 << 4, /* the destination is the third source */
    READS_VCC = 1 << 5,
    SIGNS = 1 << 6,         /* neg and abs apply, although the sources are plain bits */
    OWN_MODIFIERS = 1 << 7, /* neg, abs, op_sel, omod and clamp are the loop's business */
    OWN_DENORMALS = 1 << 8, /* so is flushing */
    FLUSHES = 1 << 9,       /* it flushes denormals whatever MODE says */
    KEEPS_INPUTS = 1 << 10, /* it takes denormal sources whatever MODE says */
    KEEPS_FIRST = 1 << 11,  /* likewise, for its first source alone */
    SELECTS = 1 << 12,      /* its result is a source's value, and is not flushed */
    NEAREST = 1 << 13       /* it rounds to nearest whatever MODE says */
};

typedef struct smx_lanewise {
    const char *names;
    smx_loop *loop;
    smx_type result, sources[3];
    unsigned flags;
    smx_loop *saturating; /* an integer operation's loop under clamp */
} smx_lanewise;

/* For a table of smx_lanewise. A scalar instruction may be among a row's names. */
smx_binder smx_bind_lanewise;

/* How any binder of a lanewise instruction ends. `traits` are smx_traits. */
static inline const char *smx_bind_lanes(smx_step *step, const smx_machine *machine,
                                         unsigned traits) {
    bool is_across = step->instruction.alu.extension >= SMX_DPP16;
    step->usage.kind = is_across ? SMX_ANY_LANE : SMX_OWN_LANE;
    step->usage.traits = traits | (is_across ? SMX_MERGES : 0);
    return smx_bind_dpp(step, machine);
}

/* Defines a table that tables.c lists. */
#define LANEWISE_TABLE(name, rows)                                                                 \
    const smx_table FOR_THIS_ISA(name) = SMX_TABLE(rows, smx_bind_lanewise)

/* ---- The stages of an instruction ---- */

enum { SMX_WIDEST_RESULT = 32 }; /* in registers */

/* One run of a loop. A packed instruction has two. */
typedef struct smx_pass {
    smx_wave *wave;
    const smx_step *step;
    const smx_lanewise *operation;
    bool is_high;     /* it is a packed instruction's second */
    uint64_t written; /* the lanes that take the result: EXEC, less those that DPP leaves out */
} smx_pass;

/* Returns the rows of src[i], with no modifier applied. They are in the wave's registers or in
 * `space`, which has room for two. */
static inline const uint32_t *smx_fetch_source(const smx_wave *wave, const smx_step *step, int i,
                                               uint32_t *space) {
    smx_operand operand = step->instruction.src[i];
    if (operand.place == SMX_VECTOR) return smx_row(wave, operand.index);

    uint64_t value = smx_uniform(wave, step, i);
    if (step->types[i] == MASK) {
        row_of_mask(space, value, wave->lanes);
        return space;
    }
    fill_row(space, (uint32_t)value, wave->lanes);
    if (operand.dwords > 1) fill_row(space + wave->lanes, value >> 32, wave->lanes);
    return space;
}

/* The same, as the loop takes them. */
const uint32_t *smx_read_source(smx_pass *pass, int i, uint32_t *space);

/* Makes what the loop gave into the destination's bits, in place; and writes those. */
void smx_finish_result(const smx_pass *pass, uint32_t *result);
void smx_write_result(const smx_pass *pass, uint32_t *result);

static inline bool is_16_bits(smx_type type) {
    return type == U16 || type == I16 || type == F16 || type == BF16;
}

static inline bool is_64_bits(smx_type type) {
    return type == U64 || type == I64 || type == F64;
}

static inline bool is_float(smx_type type) {
    return type == F16 || type == F32 || type == F64;
}

/* Which of smx_denormals a pass keeps in operands of this type. */
static inline unsigned denormals_kept(const smx_pass *pass, smx_type type) {
    unsigned flags = pass->operation->flags, all = SMX_DENORMAL_INPUTS | SMX_DENORMAL_RESULTS;
    if (!is_float(type) || flags & OWN_DENORMALS) return all;
    unsigned by_mode = flags & FLUSHES ? 0 : smx_denormals_of(pass->wave->mode, type == F32);
    return by_mode | (flags & KEEPS_INPUTS ? SMX_DENORMAL_INPUTS : 0) |
           (flags & SELECTS ? SMX_DENORMAL_RESULTS : 0);
}

/* The bits of a register that an SDWA selection means. */
typedef struct smx_part {
    unsigned first, count;
} smx_part;

static inline smx_part sdwa_part(unsigned select) {
    if (select == SMX_DWORD) return (smx_part){0, 32};
    return select < SMX_WORD_0 ? (smx_part){8 * select, 8} : (smx_part){16 * (select & 1), 16};
}

#endif
