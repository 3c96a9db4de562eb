/* Runs during the build, and writes what softmma-hipcc needs from the instruction table:
 *
 *     generate builtins    <hip/softmma/matrix_builtins.hpp>
 *     generate targets     a line for each target: its name, its wave size and its products */
#include <ctype.h>
#include <softmma/softmma.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One builtin: an instruction at a wave size. */
typedef struct form {
    const softmma_instruction *instruction;
    const softmma_op *op;
    int wave;
} form;

static bool has(const form *f, uint32_t modifiers) {
    return f->instruction->modifiers & modifiers;
}

static bool is_cdna(const form *f) {
    return f->instruction->arch->wave == 64;
}

static const char *element_type(softmma_format format) {
    switch (format) {
    case SOFTMMA_F64: return "double";
    case SOFTMMA_F32:
    case SOFTMMA_XF32: return "float";
    case SOFTMMA_F16: return "_Float16";
    case SOFTMMA_BF16: return "short";
    default: return "int";
    }
}

/* Elements narrower than 16 bits travel packed in integers. */
static void print_type(const form *f, softmma_operand operand) {
    const softmma_layout *layout = softmma_op_layout(f->op, operand);
    const char *element = element_type(layout->format);
    bool packed = layout->bits < 16;
    int count = packed ? layout->registers : layout->registers * 32 / layout->bits;
    if (packed && count == 2 && is_cdna(f) && !has(f, SOFTMMA_HAS_INDEX))
        printf("long");
    else if (count == 1 || layout->slots == 1)
        printf("%s", element);
    else
        printf("softmma::hip::Vector<%s, %d>", element, count);
}

static void print_parameter(const form *f, softmma_operand operand, const char *name) {
    if (has(f, SOFTMMA_HAS_SIGNEDNESS) && operand != SOFTMMA_D) printf("bool signed_%s, ", name);
    print_type(f, operand);
    printf(" %s, ", name);
}

/* Prints up to the parameter after c. */
static void open_function(const form *f, const char *name, const char *suffix) {
    printf("inline ");
    print_type(f, SOFTMMA_D);
    printf(" %s%s(", name, suffix);
    print_parameter(f, SOFTMMA_A, "a");
    print_parameter(f, SOFTMMA_B, "b");
    print_parameter(f, SOFTMMA_D, "c");
}

/* `modifiers` initializes a softmma::hip::Modifiers from `parameters`. */
static void print_function(const form *f, const char *suffix, const char *parameters,
                           const char *modifiers) {
    bool sparse = has(f, SOFTMMA_HAS_INDEX);
    open_function(f, f->instruction->builtin, suffix);
    printf("%s%sSOFTMMA_HIP_SITE) {\n", sparse ? "int index, " : "", parameters);
    if (sparse) puts("    softmma::hip::set_index(index);");
    printf("    softmma::hip::multiply(\"%s\", {%s}, a, b, c, site);\n    return c;\n}\n",
           f->instruction->name, modifiers);
}

/* The unscaled instruction has no builtin: the compiler emits it for scales of constant zero. */
static void print_scaled(const form *f) {
    const char *name = f->instruction->name, *builtin = f->instruction->builtin;
    open_function(f, "softmma_hip_", name);
    puts("int a_format, int b_format, int a_byte, int a_scale, int b_byte, int b_scale, "
         "bool unscaled, SOFTMMA_HIP_SITE) {\n"
         "    auto m = softmma::hip::set_scales(a_format, b_format, a_byte, a_scale, b_byte, "
         "b_scale);\n"
         "    if (unscaled) m.opsel = m.opsel_hi = 0;");
    printf("    softmma::hip::multiply(unscaled ? \"v_mfma%s\" : \"%s\", m, a, b, c, site);\n"
           "    return c;\n}\n",
           name + strlen("v_mfma_scale"), name);
    printf(
        "#define %s(a, b, c, fa, fb, ia, sa, ib, sb) softmma_hip_%s(a, b, c, fa, fb, ia, sa, ib, "
        "sb, __builtin_constant_p((sa) | (sb)) && !((sa) | (sb)))\n",
        builtin, name);
}

static void print_mfma(const form *f) {
    if (has(f, SOFTMMA_HAS_SCALES))
        print_scaled(f);
    else if (has(f, SOFTMMA_HAS_INDEX))
        print_function(f, "", "int cbsz, int abid, ", "0, cbsz, abid");
    else if (f->instruction->d == SOFTMMA_F64) /* it ignores CBSZ and ABID */
        print_function(f, "", "int, int, int blgp, ", "0, 0, 0, blgp");
    else if (!has(f, SOFTMMA_HAS_FORMATS))
        print_function(f, "", "int cbsz, int abid, int blgp, ", "0, cbsz, abid, blgp");
}

static void print_wmma(const form *f) {
    bool gfx12 = strcmp(f->instruction->arch->family, "RDNA4") == 0 && !has(f, SOFTMMA_HAS_INDEX);
    char tied[32];
    snprintf(tied, sizeof tied, "_tied_w%d%s", f->wave, gfx12 ? "_gfx12" : "");
    const char *suffix = tied + strlen("_tied");
    if (has(f, SOFTMMA_HAS_SIGNEDNESS)) {
        print_function(f, suffix, "bool clamp, ",
                       "clamp * SOFTMMA_CLAMP, 0, 0, 0, "
                       "signed_a * SOFTMMA_SIGNED_A + signed_b * SOFTMMA_SIGNED_B");
    } else if (has(f, SOFTMMA_HAS_OPSEL_HALF)) {
        print_function(f, suffix, "bool upper, ", "0, 0, 0, 0, 0, upper * 4");
        print_function(f, tied, "bool upper, ", "0, 0, 0, 0, 0, upper * 4");
    } else {
        print_function(f, suffix, "", "");
    }
}

static void print_dot2(const form *f) {
    const softmma_instruction *instruction = f->instruction;
    const char *input = element_type(instruction->a), *output = element_type(instruction->d);
    bool clamps = instruction->d == SOFTMMA_F32;
    printf("inline %s %s(softmma::hip::Vector<%s, 2> a, softmma::hip::Vector<%s, 2> b, %s c%s) {\n"
           "    c = softmma::hip::dot2(\"%s\", a, b, c);\n    return %s;\n}\n",
           output, instruction->builtin, input, input, output, clamps ? ", bool clamp" : "",
           instruction->name, clamps ? "softmma::hip::clamped(c, clamp)" : "c");
}

static void print_builtin(const softmma_instruction *instruction, int wave) {
    bool dot2 = instruction->m == 1;
    if (!dot2 && !(instruction->waves & wave)) return;
    softmma_op *op;
    softmma_op_desc desc = {sizeof desc, instruction, dot2 ? 0 : wave};
    if (softmma_op_create(&op, NULL, &desc) != SOFTMMA_OK) {
        fprintf(stderr, "generate: %s\n", softmma_last_error());
        exit(1);
    }
    form f = {instruction, op, wave};
    (dot2 ? print_dot2 : is_cdna(&f) ? print_mfma : print_wmma)(&f);
    softmma_op_destroy(op);
}

static void print_format(softmma_format format) {
    printf(", SOFTMMA_");
    for (const char *letter = softmma_format_describe(format)->name; *letter; letter++)
        putchar(toupper(*letter));
}

/* The instructions that rocWMMA's headers choose from. */
static void print_dense_table(const softmma_arch *arch) {
    puts("namespace softmma::hip {\ninline constexpr Instruction dense_instructions[] = {");
    for (size_t i = 0; i < arch->instruction_count; i++) {
        const softmma_instruction *instruction = arch->instructions[i];
        if (instruction->blocks > 1 ||
            instruction->modifiers & (SOFTMMA_HAS_INDEX | SOFTMMA_HAS_FORMATS))
            continue;
        printf("    {\"%s\", %d, %d", instruction->name, instruction->m, instruction->k);
        print_format(instruction->a);
        print_format(instruction->b);
        print_format(instruction->d);
        puts("},");
    }
    puts("};\n}");
}

static void print_builtins(const softmma_arch *arch) {
    for (int wave = arch->wave; wave <= 64; wave *= 2) {
        printf("\n#if defined(__%s__) && __AMDGCN_WAVEFRONT_SIZE__ == %d\n", arch->name, wave);
        for (size_t i = 0; i < arch->instruction_count; i++)
            print_builtin(arch->instructions[i], wave);
        print_dense_table(arch);
        puts("#endif");
    }
}

int main(int argc, char **argv) {
    bool builtins = argc == 2 && strcmp(argv[1], "builtins") == 0;
    if (builtins)
        puts("/* clang's matrix builtins, generated from softmma's instruction table. */\n"
             "#pragma once\n#include <hip/softmma/matrix.hpp>");
    const softmma_arch *arch;
    for (size_t i = 0; (arch = softmma_arch_at(i)); i++) {
        if (strncmp(arch->name, "gfx", 3) != 0) continue;
        if (builtins)
            print_builtins(arch);
        else
            printf("%s %d %s\n", arch->name, arch->wave, arch->products);
    }
    return fflush(stdout) != 0;
}
