/* Floating dot products. Each is one step of a matrix instruction's arithmetic, so the library
 * computes them. MODE's rounding and denormals have no effect. */
#include "lanewise.h"

typedef struct dot {
    const char *names;
    softmma_format a, b, d;
    const char *same; /* the catalogue's instruction with these formats, which RDNA has; or NULL */
} dot;

static int products_of(const dot *row) {
    return row->a == SOFTMMA_F16 || row->a == SOFTMMA_BF16 ? 2 : 4;
}

/* A dot product on one architecture, with FP16_OVFL clear and set. They are never freed. */
typedef struct prepared {
    const dot *row;
    const softmma_arch *arch;
    const softmma_instruction *own; /* the architecture's entry in the catalogue, or NULL */
    softmma_op *ops[2];             /* NULL if the catalogue has nothing of its shape */
    softmma_arithmetic arithmetic;
} prepared;

/* ---- Running ---- */

/* VOP3P chooses and negates each half of a pair. Elsewhere, neg and abs apply to both. */
static const u32 *arrange(const smx_instruction *instruction, int i, const u32 *row, u32 *space,
                          int lanes) {
    const smx_alu_modifiers *alu = &instruction->alu;
    u32 neg = alu->neg >> i & 1, abs = alu->abs >> i & 1;
    bool is_packed = instruction->encoding == SMX_VOP3P;
    int low = is_packed ? 16 * (alu->op_sel >> i & 1) : 0;
    int high = is_packed ? 16 * (alu->op_sel_hi >> i & 1) : 16;
    u32 cleared = is_packed ? 0 : abs * 0x80008000;
    u32 flipped = neg << 15 | (is_packed ? abs : neg) << 31;
    EVERY_LANE (lane, lanes)
        space[lane] =
            (((row[lane] >> low & 0xffff) | row[lane] >> high << 16) & ~cleared) ^ flipped;
    return space;
}

static softmma_status multiply_singly(const prepared *p, const u32 *const in[3], u32 *result,
                                      int lanes) {
    u64 factors[2][4 * SMX_MOST_LANES], sums[SMX_MOST_LANES];
    int products = products_of(p->row), bits = 32 / products;
    for (int lane = 0; lane < lanes; lane++) {
        for (int k = 0; k < products; k++)
            for (int i = 0; i < 2; i++)
                factors[i][lane * products + k] = field(in[i][lane], k * bits, bits);
        sums[lane] = in[2][lane];
    }
    softmma_dots dots = {sizeof dots, lanes, factors[0], factors[1], sums, sums};
    softmma_status status = softmma_arithmetic_dots(&p->arithmetic, &dots);
    for (int lane = 0; lane < lanes; lane++)
        result[lane] = (u32)sums[lane];
    return status;
}

/* What the stages of lanewise.h are told. They see to the sum, and arrange() to the factors. */
static const smx_lanewise factors = {.flags = OWN_DENORMALS | OWN_MODIFIERS};
static const smx_lanewise wide_sum = {.result = F32, .flags = OWN_DENORMALS};
static const smx_lanewise narrow_sum = {.result = U16};

static void run(smx_wave *wave, const smx_step *step) {
    _Alignas(64) u32 space[3][2 * SMX_MOST_LANES], result[SMX_MOST_LANES];
    const prepared *p = step->detail;
    smx_pass pass = {wave, step, &factors, .written = smx_exec(wave)};
    int lanes = wave->lanes;

    const u32 *in[3];
    for (int i = 0; i < 2; i++) {
        in[i] = smx_read_source(&pass, i, space[i]);
        if (products_of(p->row) == 2)
            in[i] = arrange(&step->instruction, i, in[i], space[i], lanes);
    }
    pass.operation = p->row->d == SOFTMMA_F32 ? &wide_sum : &narrow_sum;
    in[2] = smx_read_source(&pass, 2, space[2]);

    const softmma_op *op = p->ops[wave->mode & SMX_FP16_OVFL && p->ops[1]];
    if (p->own) smx_ask_host(wave, p->own, op);
    softmma_images images = {sizeof images, lanes / 32, in[0], in[1], in[2], result};
    if ((op ? softmma_op_execute(op, &images) : multiply_singly(p, in, result, lanes)) !=
        SOFTMMA_OK)
        smx_fault(wave, SMX_WHOLE_WAVE, SMX_UNSUPPORTED, "%s cannot run: %s",
                  step->instruction.name, softmma_last_error());
    smx_finish_result(&pass, result);
    smx_write_result(&pass, result);
}

/* ---- Binding ---- */

/* One part of a step of the architecture's first instruction with these formats. On CDNA that is
 * assumed. */
static bool find_arithmetic(prepared *p) {
    for (size_t i = 0; i < p->arch->instruction_count; i++) {
        const softmma_instruction *x = p->arch->instructions[i];
        if (x->a != p->row->a || x->b != p->row->b || x->d != p->row->d) continue;
        softmma_op *op;
        if (softmma_op_create(&op, NULL, &(softmma_op_desc){sizeof(softmma_op_desc), x})) break;
        p->arithmetic.size = sizeof p->arithmetic;
        softmma_status status = softmma_op_arithmetic(op, &p->arithmetic);
        softmma_op_destroy(op);
        p->arithmetic.products = p->arithmetic.group = products_of(p->row);
        p->arithmetic.parts = 0;
        return status == SOFTMMA_OK;
    }
    return false;
}

/* CDNA's arithmetic runs in the registers' layout of RDNA's instruction. */
static bool create_ops(prepared *p, bool is_rdna) {
    softmma_op_desc desc = {sizeof desc, .wave = 32, .arithmetic = is_rdna ? NULL : &p->arithmetic};
    if (softmma_instruction_find(is_rdna ? p->arch->name : "gfx1201", p->row->same,
                                 &desc.instruction) ||
        softmma_op_create(&p->ops[0], NULL, &desc))
        return false;
    p->own = is_rdna ? desc.instruction : NULL;
    desc.flags = SOFTMMA_FP16_OVFL;
    return p->row->d != SOFTMMA_F16 || softmma_op_create(&p->ops[1], NULL, &desc) == SOFTMMA_OK;
}

static const prepared *prepare(const dot *row, const smx_machine *machine) {
    enum { MOST = 128 }; /* more than there are rows times architectures */
    static prepared all[MOST];
    prepared *p = all;
    for (; p < all + MOST && p->row; p++)
        if (p->row == row && p->arch == machine->arch) return p;
    prepared made = {row, machine->arch};
    if (p == all + MOST || !find_arithmetic(&made) ||
        (row->same && !create_ops(&made, smx_is_rdna(machine->family))))
        return NULL;
    *p = made;
    return p;
}

static void bind_sources(smx_step *step, const dot *row, smx_family family) {
    for (int i = 0; i < 2; i++) {
        smx_bind_source(step, i,
                        row->a == SOFTMMA_F16    ? F16X2
                        : row->a == SOFTMMA_BF16 ? BF16X2
                                                 : U32);
        /* There an inline bf16 stands in both halves. */
        if (row->a == SOFTMMA_BF16 && smx_is_rdna(family) &&
            step->instruction.src[i].place == SMX_INLINE)
            step->constants[i] = (step->constants[i] & 0xffff) * 0x10001;
    }
    smx_bind_source(step, 2, row->d == SOFTMMA_F16 ? F16 : row->d == SOFTMMA_BF16 ? BF16 : F32);
    if (row->d != SOFTMMA_F32) step->types[2] = U16; /* so that it is not widened */
}

static const char *bind(smx_step *step, const smx_machine *machine) {
    const dot *row = step->operation;
    smx_instruction *instruction = &step->instruction;
    const smx_alu_modifiers *alu = &instruction->alu;
    if (instruction->src[2].place == SMX_ABSENT) instruction->src[2] = instruction->dst;
    if (products_of(row) == 4 && (alu->neg | alu->abs | alu->op_sel) & 3)
        return "a modifier of its factors";
    if (row->d != SOFTMMA_F32 && (alu->omod || alu->clamp)) return "its omod or clamp";
    if (instruction->encoding != SMX_VOP3P && alu->op_sel & 3) return "op_sel of its factors";
    if (!(step->detail = prepare(row, machine))) return "this instruction";
    bind_sources(step, row, machine->family);
    step->run = run;
    return smx_bind_lanes(step, machine, SMX_COMPUTES | (row->d == SOFTMMA_F32 ? 0 : SMX_MERGES));
}

/* clang-format off */
static const dot dots[] = {
    {"v_dot2*_f32_f16",    SOFTMMA_F16,  SOFTMMA_F16,  SOFTMMA_F32, "v_dot2_f32_f16"},
    {"v_dot2*_f32_bf16",   SOFTMMA_BF16, SOFTMMA_BF16, SOFTMMA_F32, "v_dot2_f32_bf16"},
    {"v_dot2_f16_f16",     SOFTMMA_F16,  SOFTMMA_F16,  SOFTMMA_F16, "v_dot2_f16_f16"},
    {"v_dot2_bf16_bf16",   SOFTMMA_BF16, SOFTMMA_BF16, SOFTMMA_BF16},
    {"v_dot4_f32_fp8_fp8", SOFTMMA_E4M3, SOFTMMA_E4M3, SOFTMMA_F32},
    {"v_dot4_f32_fp8_bf8", SOFTMMA_E4M3, SOFTMMA_E5M2, SOFTMMA_F32},
    {"v_dot4_f32_bf8_fp8", SOFTMMA_E5M2, SOFTMMA_E4M3, SOFTMMA_F32},
    {"v_dot4_f32_bf8_bf8", SOFTMMA_E5M2, SOFTMMA_E5M2, SOFTMMA_F32},
};
/* clang-format on */

const smx_table FOR_THIS_ISA(smx_dots) = SMX_TABLE(dots, bind);
