/* Writes the source of one module of kernels, from the instruction table. It runs during the
 * build: `generate ARCH PART`. device/kernels.h holds what the kernels have in common. */
#include "device/launch.h"
#include "naming.h"

#include <assert.h>

static bool has(const smm_wave *w, uint32_t modifiers) {
    return w->desc.instruction->modifiers & modifiers;
}

static const smm_row *row_of(const smm_wave *w) {
    return smm_row_of(w->desc.instruction);
}

static const softmma_layout *shape_of(const smm_wave *w, softmma_operand operand) {
    return &w->layouts[operand].shape;
}

/* ---- NVIDIA: inline PTX ---- */

/* In PTX an operand is a list of registers of 32 bits, or of 64 for f64. */
static int ptx_count(const smm_wave *w, softmma_operand operand) {
    if (smm_is_wgmma(w->desc.instruction) && operand != SOFTMMA_B)
        return shape_of(w, operand)->registers / SMM_BLOCK_WAVES;
    return shape_of(w, operand)->registers / (w->arithmetic.d == SOFTMMA_F64 ? 2 : 1);
}

static void print_ptx_list(const char *before, int first, int count) {
    for (int r = 0; r < count; r++)
        printf("%s%%%d", r ? "," : before, first + r);
    putchar('}');
}

static void print_ptx_constraints(const char *constraint, char variable, int count) {
    for (int r = 0; r < count; r++)
        printf("%s\"%s\"(%c.r[%d])", r ? ", " : "", constraint, variable, r);
}

/* The table's "mma.sp.SHAPE.TYPES" leaves out the words that every form has. */
static void print_ptx_mnemonic(const smm_wave *w) {
    const char *shape = strstr(w->desc.instruction->name, ".m"), *types = strchr(shape + 1, '.');
    printf("mma%s.sync.aligned%.*s.row.col%s%s", w->sparse ? ".sp::ordered_metadata" : "",
           (int)(types - shape), shape, w->desc.flags & SOFTMMA_CLAMP ? ".satfinite" : "", types);
}

static void print_ptx(const smm_wave *w) {
    int d = ptx_count(w, SOFTMMA_D), a = ptx_count(w, SOFTMMA_A), b = ptx_count(w, SOFTMMA_B);
    bool wide = w->arithmetic.d == SOFTMMA_F64;
    printf("GPU_ASSEMBLY(\"");
    print_ptx_mnemonic(w);
    print_ptx_list(" {", 0, d);
    print_ptx_list(", {", d, a);
    print_ptx_list(", {", d + a, b);
    print_ptx_list(", {", 0, d);
    if (w->sparse) printf(", %%%d, %u", d + a + b, w->desc.opsel);
    printf(";\" : ");
    print_ptx_constraints(wide ? "+d" : "+r", 'd', d);
    printf(" : ");
    print_ptx_constraints(wide ? "d" : "r", 'a', a);
    printf(", ");
    print_ptx_constraints(wide ? "d" : "r", 'b', b);
    printf("%s)", w->sparse ? ", \"r\"(in_a->index)" : "");
}

/* A is in registers, and B's two words are its descriptor. The arguments after those add C, negate
 * neither input and, where the form has the choice, leave B as it lies. One statement holds the
 * wait too, so that the compiler cannot touch a register while the instruction is in flight. */
static void print_wgmma(const smm_wave *w) {
    const softmma_instruction *x = w->desc.instruction;
    int d = ptx_count(w, SOFTMMA_D), a = ptx_count(w, SOFTMMA_A);
    printf("GPU_ASSEMBLY(\"wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned%s",
           strchr(x->name, '.'));
    print_ptx_list(" {", 0, d);
    print_ptx_list(", {", d, a);
    printf(", %%%d, 1, 1, 1%s; ", d + a, smm_bits(x->a) == 16 ? ", 0" : "");
    printf("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;\" : ");
    print_ptx_constraints("+r", 'd', d);
    printf(" : ");
    print_ptx_constraints("r", 'a', a);
    printf(", \"l\"((uint64_t)b.r[1] << 32 | b.r[0]) : \"memory\")");
}

/* ---- AMD: clang's builtins, and assembly for what they cannot say ---- */

static void print_bit_list(const char *field, uint32_t bits) {
    if (bits) printf(" %s:[%u,%u,%u]", field, bits & 1, bits >> 1 & 1, bits >> 2 & 1);
}

static void print_rdna_assembly(const smm_wave *w) {
    printf("GPU_ASSEMBLY(\"%s %%0, %%1, %%2, %s", w->desc.instruction->name,
           w->sparse ? "%3" : "%0");
    if (!w->sparse)
        print_bit_list("op_sel", w->desc.opsel);
    else if (w->desc.opsel)
        printf(" index_key:%u", w->desc.opsel);
    print_bit_list("neg_lo", w->desc.neg);
    print_bit_list("neg_hi", w->desc.neg_hi);
    printf("\" : \"+&v\"(d) : \"v\"(a), \"v\"(b)%s)", w->sparse ? ", \"v\"(in_a->index)" : "");
}

static void print_mfma_arguments(const smm_wave *w) {
    const softmma_op_desc *d = &w->desc;
    if (w->sparse)
        printf("(a, b, d, in_a->index, %u, %u)", d->cbsz, d->abid);
    else if (w->scaled)
        printf("(a, b, d, %u, %u, %d, in_a->scale, %d, in_b->scale)", d->cbsz, d->blgp,
               w->layouts[SOFTMMA_SCALE_A].first_bit / 8,
               w->layouts[SOFTMMA_SCALE_B].first_bit / 8);
    else if (has(w, SOFTMMA_HAS_FORMATS)) /* constant zeros select the unscaled instruction */
        printf("(a, b, d, %u, %u, 0, 0, 0, 0)", d->cbsz, d->blgp);
    else
        printf("(a, b, d, %u, %u, %u)", d->cbsz, d->abid, d->blgp);
}

static void print_wmma_arguments(const smm_wave *w) {
    const softmma_op_desc *d = &w->desc;
    bool halves = has(w, SOFTMMA_HAS_OPSEL_HALF), integers = has(w, SOFTMMA_HAS_SIGNEDNESS);
    printf("%s_w%d%s", halves ? "_tied" : "", d->wave,
           row_of(w)->scheme == SMM_WMMA12 && !w->sparse ? "_gfx12" : "");
    if (integers)
        printf("(%d, a, %d, b, d", !!(d->neg & SOFTMMA_SIGNED_A), !!(d->neg & SOFTMMA_SIGNED_B));
    else
        printf("(a, b, d");
    /* The compiler turns this shift into the index key. */
    if (w->sparse) printf(", in_a->index >> %d", w->layouts[SOFTMMA_INDEX].first_bit);
    if (integers || halves) printf(", %d", d->flags & SOFTMMA_CLAMP || (halves && d->opsel));
    putchar(')');
}

static void print_builtin(const smm_wave *w) {
    const smm_row *row = row_of(w);
    printf("d = (__typeof__(d))__builtin_amdgcn_%s",
           row->builtin ? row->builtin : row->name + strlen("v_"));
    if (row->scheme == SMM_MFMA)
        print_mfma_arguments(w);
    else if (row->scheme == SMM_DOT2)
        printf(row->d == SOFTMMA_F32 ? "(a, b, d, 0)" : "(a, b, d)");
    else
        print_wmma_arguments(w);
}

/* The type that a builtin wants where it is no vector, or NULL. */
static const char *scalar_type(const smm_wave *w, softmma_operand operand) {
    const softmma_layout *shape = shape_of(w, operand);
    if (shape->slots == 1)
        return shape->bits == 64 ? "double" : shape->bits == 32 ? "float" : "_Float16";
    if (shape->bits > 8) return NULL;
    if (shape->registers == 1) return "int32_t";
    return shape->registers == 2 && row_of(w)->scheme == SMM_MFMA && !w->sparse ? "int64_t" : NULL;
}

/* ---- Steps and kernels ---- */

static void print_type(const smm_wave *w, softmma_operand operand, const char *after) {
    if (smm_is_nvidia(row_of(w)->scheme))
        printf("struct { %s r[%d]; }", w->arithmetic.d == SOFTMMA_F64 ? "double" : "uint32_t",
               ptx_count(w, operand));
    else if (scalar_type(w, operand))
        printf("%s", scalar_type(w, operand));
    else
        printf("words%d", shape_of(w, operand)->registers);
    printf("%s", after);
}

static void print_case(const softmma_op_desc *desc) {
    smm_wave w;
    smm_wave_init(&w, desc);
    printf("    case 0x%08x: ", smm_variant(desc));
    if (smm_is_wgmma(desc->instruction))
        print_wgmma(&w);
    else if (row_of(&w)->scheme == SMM_MMA_SYNC)
        print_ptx(&w);
    else if (smm_needs_assembly(desc))
        print_rdna_assembly(&w);
    else
        print_builtin(&w);
    puts("; break;");
}

static void print_step(const smm_wave *w, const char *name) {
    printf("\nGPU_INLINE void %s(uint32_t *in_d, const input *in_a, const input *in_b, "
           "uint32_t variant) {\n    OPERANDS(",
           name);
    print_type(w, SOFTMMA_A, ", ");
    print_type(w, SOFTMMA_B, ", ");
    print_type(w, SOFTMMA_D, ");\n    switch (variant) {\n");
    softmma_op_desc desc = w->desc;
    do /* Of the flags, only CLAMP is in the encoding. */
        if (!(desc.flags & ~SOFTMMA_CLAMP)) print_case(&desc);
    while (smm_next_modifiers(&desc));
    puts("    default: __builtin_unreachable();\n    }\n    RESULT;\n}");
}

static void open_kernel(const smm_wave *w, const char *role) {
    char name[SMM_KERNEL_NAME_BYTES];
    smm_kernel_name(name, role, w->desc.instruction);
    printf("\nGPU_KERNEL void %s(smm_launch l) {\n", name);
    if (has(w, SOFTMMA_HAS_FP16_OVFL)) puts("    GPU_SET_FP16_OVFL(l.fp16_ovfl);");
    if (has(w, SOFTMMA_HAS_FORMATS))
        printf("    form f = {l.a_registers, l.b_registers");
    else
        printf("    form f = {%d, %d", shape_of(w, SOFTMMA_A)->registers,
               shape_of(w, SOFTMMA_B)->registers);
    printf(", %d, %d, %d};\n", shape_of(w, SOFTMMA_D)->registers, w->sparse, w->scaled);
}

static void print_kernels(const smm_wave *w) {
    char step[SMM_KERNEL_NAME_BYTES];
    smm_kernel_name(step, "step", w->desc.instruction);
    assert(smm_max(shape_of(w, SOFTMMA_A)->registers, shape_of(w, SOFTMMA_B)->registers) <=
               SMM_MAX_INPUT_REGISTERS &&
           shape_of(w, SOFTMMA_D)->registers <= SMM_MAX_D_REGISTERS);
    print_step(w, step);
    open_kernel(w, "chain");
    printf("    %s(&l, %s, f);\n}\n", smm_is_wgmma(w->desc.instruction) ? "group_chain" : "chain",
           step);
    if (!smm_has_tiled_kernel(w)) return;
    open_kernel(w, "tiled");
    printf("    tiled(&l, %s, f, %d);\n}\n", step, SMM_WAVE_TILE / w->desc.instruction->n);
}

static void print_module(const smm_arch *arch, smm_part part) {
    int lanes = part == SMM_PART_W64 ? 64 : 32;
    printf("/* Generated from the instruction table, for %s. */\n", arch->name);
    printf("#define WAVE %d\n#include \"kernels.h\"\n", lanes);
    if (arch->target == SMM_SM90) puts("#include \"wgmma.h\"");
    for (const smm_row *row = arch->rows; row->name; row++) {
        if (!(row->targets & arch->target)) continue;
        smm_instruction instruction = smm_instruction_of(arch, row);
        instruction.info.arch = &(softmma_arch){.wave = arch->wave};
        smm_wave wave;
        softmma_op_desc desc = {0, &instruction.info, lanes};
        if (smm_has_kernel(desc.instruction) && smm_part_of(&desc) == part &&
            !smm_wave_init(&wave, &desc))
            print_kernels(&wave);
    }
}

int main(int argc, char **argv) {
    static const char *const parts[SMM_PARTS] = {
        [SMM_PART_W32] = "w32", [SMM_PART_W64] = "w64", [SMM_PART_PTX87] = "ptx87"};
    for (int i = 0; argc == 3 && i < SMM_ARCH_COUNT; i++)
        for (smm_part part = 0; part < SMM_PARTS; part++)
            if (strcmp(argv[1], smm_archs[i].name) == 0 && strcmp(argv[2], parts[part]) == 0) {
                print_module(&smm_archs[i], part);
                return fflush(stdout) != 0;
            }
    (void)fputs("usage: generate ARCH PART\n", stderr);
    return 2;
}
