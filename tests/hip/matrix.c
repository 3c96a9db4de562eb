/* The test matrix: the tuned CPU kernels against the reference. */
#include "agree.h"

/* The other architectures have the same rows of the table as one of these. */
static const char *const archs[] = {"gfx908",  "gfx90a",  "gfx942", "gfx950",
                                    "gfx1100", "gfx1201", "sm_89",  "sm_90"};

/* gfx950 keeps nearly all of gfx942's instructions. */
static bool is_repeated(const softmma_instruction *x) {
    const softmma_instruction *older;
    return strcmp(x->arch->name, "gfx950") == 0 &&
           softmma_instruction_find("gfx942", x->name, &older) == SOFTMMA_OK;
}

START_TEST(the_cpu_agrees_with_the_reference) {
    const softmma_arch *arch;
    OK(softmma_arch_find(archs[_i], &arch));
    matrix_plan plan = quick_plan(SOFTMMA_BACKEND_CPU);
    for (size_t i = 0; i < arch->instruction_count; i++)
        if (!is_repeated(arch->instructions[i])) expect_agreement(&plan, arch->instructions[i]);
}
END_TEST

/* Counted from the ISA guides. */
START_TEST(every_combination_of_modifiers_runs) {
    static const struct {
        const char *arch, *name;
        int combinations;
    } counts[] = {
        {"gfx908", "v_mfma_f32_4x4x4f16", (1 + 2 + 4 + 8 + 16) * 8}, /* CBSZ and ABID; BLGP */
        {"gfx942", "v_mfma_f64_16x16x4_f64", 8},                     /* three negations */
        {"gfx1201", "v_wmma_f32_16x16x16_f16", 2 * 8 * 8},           /* waves; NEG; NEG_HI */
        {"gfx1201", "v_swmmac_i32_16x16x32_iu8", (2 + 4) * 4 * 2},   /* keys; signs; CLAMP */
        {"sm_90", "mma.sp.m16n8k16.f32.f16.f16.f32", 4},             /* selectors */
    };
    for (int i = 0; i < COUNT(counts); i++) {
        matrix_row row;
        matrix_plan plan = {.cases = 1, .quick = true};
        ck_assert(!matrix_run(&(session){0}, &plan,
                              test_instruction(counts[i].arch, counts[i].name), &row));
        ck_assert_int_eq(row.combinations, counts[i].combinations);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_cpu_agrees_with_the_reference, 0, COUNT(archs));
    tcase_add_test(tests, every_combination_of_modifiers_runs);
}
