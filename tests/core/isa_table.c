/* The catalogue against the table of AMD's matrix instruction calculator, whose path CI gives in
 * ISA_TABLE. Its columns are arch, instruction, m, n, k, blocks, a, b, d, cycles and modifiers. */
#include "support/legal.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 121 };

/* The calculator calls xf32 FP32, and names fp8 and bf8 alike in either encoding. */
static const char *const type_names[] = {
    [SOFTMMA_F64] = "FP64",  [SOFTMMA_F32] = "FP32",      [SOFTMMA_XF32] = "FP32",
    [SOFTMMA_F16] = "FP16",  [SOFTMMA_BF16] = "BF16",     [SOFTMMA_E4M3] = "FP8",
    [SOFTMMA_E5M2] = "BF8",  [SOFTMMA_E4M3_FNUZ] = "FP8", [SOFTMMA_E5M2_FNUZ] = "BF8",
    [SOFTMMA_I32] = "int32", [SOFTMMA_I8] = "int8",       [SOFTMMA_U8] = "IU8",
    [SOFTMMA_U4] = "IU4"};

static void expect_modifiers(const softmma_instruction *x, const char *listed) {
    const struct {
        const char *name;
        uint32_t bits;
    } modifiers[] = {{"CBSZ and ABID", SOFTMMA_HAS_CBSZ_ABID},
                     {"BLGP", SOFTMMA_HAS_BLGP | SOFTMMA_HAS_BLGP_NEGATION},
                     {"NEG", SOFTMMA_HAS_NEG_AB | SOFTMMA_HAS_SIGNEDNESS},
                     {"OPSEL[2]", SOFTMMA_HAS_OPSEL_HALF},
                     {is_on(x, "gfx12") ? "OPSEL" : "Sparse A", SOFTMMA_HAS_INDEX}};
    for (int i = 0; i < COUNT(modifiers); i++)
        EXPECT(!strstr(listed, modifiers[i].name) == !(x->modifiers & modifiers[i].bits),
               "%s on %s differs in %s", x->name, x->arch->name, modifiers[i].name);
}

static void expect_row(const char *line) {
    char arch[16], name[64], start[200];
    ck_assert_int_eq(sscanf(line, "%15[^,],%63[^,]", arch, name), 2);
    const softmma_instruction *x = test_instruction(arch, name);
    int length =
        snprintf(start, sizeof start, "%s,%s,%d,%d,%d,%d,%s,%s,%s,", arch, name, x->m, x->n, x->k,
                 x->blocks, type_names[x->a], type_names[x->b], type_names[x->d]);
    EXPECT(strncmp(line, start, length) == 0, "%s is not %s", start, line);
    expect_modifiers(x, line + length);
}

START_TEST(every_row_is_in_the_catalogue) {
    const char *path = getenv("ISA_TABLE");
    FILE *table = path ? fopen(path, "r") : NULL;
    EXPECT(table, "ISA_TABLE names no file");
    char line[256];
    int lines = 0;
    while (fgets(line, sizeof line, table))
        if (lines++) expect_row(line);
    (void)fclose(table);
    ck_assert_int_eq(lines - 1, ROWS);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_row_is_in_the_catalogue);
}
