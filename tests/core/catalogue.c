/* Architectures and instructions: finding them, and what they say of themselves. */
#include "support/legal.h"
#include "support/objects.h"

#include <stdio.h>

static const softmma_arch *find(const char *name) {
    const softmma_arch *arch;
    OK(softmma_arch_find(name, &arch));
    return arch;
}

START_TEST(products_and_targets_name_their_architecture) {
    static const char *const names[][2] = {
        {"MI100", "gfx908"},   {"mi250x", "gfx90a"},       {"gfx90a:sramecc+:xnack-", "gfx90a"},
        {"MI300X", "gfx942"},  {"GFX942", "gfx942"},       {"mi355x", "gfx950"},
        {"W7900", "gfx1100"},  {"RX 7900 XTX", "gfx1100"}, {"rx-9070-xt", "gfx1201"},
        {"8060S", "gfx1151"},  {"A100", "sm_80"},          {"L40S", "sm_89"},
        {"sm90", "sm_90"},     {"sm_90a", "sm_90"},        {"H200", "sm_90"},
        {"b200", "sm_100"},    {"V100", "sm_70"},          {"T4", "sm_75"},
        {"RTX 3090", "sm_86"}, {"sm_120a", "sm_120"}};
    for (int i = 0; i < COUNT(names); i++)
        ck_assert_str_eq(find(names[i][0])->name, names[i][1]);
}
END_TEST

START_TEST(an_unknown_name_is_refused_with_its_cause) {
    const softmma_arch *arch;
    const softmma_instruction *instruction;
    static const char *const unknown[] = {"", "gfx94", "gfx9420", "mi3", "gfx1030", ":", "native"};
    for (int i = 0; i < COUNT(unknown); i++)
        FAILS(softmma_arch_find(unknown[i], &arch), SOFTMMA_INVALID, "one of: gfx908");
    FAILS(softmma_arch_find("gfx1250", &arch), SOFTMMA_UNSUPPORTED, "not known");
    FAILS(softmma_arch_find(NULL, &arch), SOFTMMA_INVALID, "no architecture");
    FAILS(softmma_instruction_find("mi355x", "v_mfma_f32_16x16x8_xf32", &instruction),
          SOFTMMA_INVALID, "gfx950 has no instruction");
    FAILS(softmma_instruction_find("gfx90a", "v_mfma_f32_16x16x16_f16", &instruction),
          SOFTMMA_INVALID, "did you mean v_mfma_f32_16x16x16f16?");
    FAILS(softmma_instruction_find("h100", "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32",
                                   &instruction),
          SOFTMMA_INVALID, "did you mean mma.m16n8k8.f32.f16.f16.f32?");
}
END_TEST

START_TEST(a_row_agrees_with_its_mnemonic) {
    const softmma_instruction *x = instruction_at(_i);
    ck_assert_ptr_eq(test_instruction(x->arch->name, x->name), x);
    ck_assert_int_eq(!!(x->modifiers & SOFTMMA_HAS_INDEX), is_sparse(x));
    if (is_named(x, "dot2")) return;

    char part[64];
    (void)snprintf(part, sizeof part, x->builtin ? "_%dx%dx%d" : ".m%dn%dk%d.", x->m, x->n, x->k);
    if (is_named(x, "tcgen05")) (void)snprintf(part, sizeof part, ".k%d.", x->k);
    EXPECT(is_named(x, part), "%s is not %s", x->name, part);
    const char *d =
        x->d == SOFTMMA_I32 && !x->builtin ? "s32" : softmma_format_describe(x->d)->name;
    ck_assert_ptr_nonnull(strstr(x->name, d));
}
END_TEST

/* The inputs' names end an AMD mnemonic, and stand between D's and C's in NVIDIA's. */
START_TEST(a_row_has_the_inputs_that_its_mnemonic_names) {
    const softmma_instruction *x = instruction_at(_i);
    char a[16] = "", b[16] = "";
    if (!x->builtin && is_named(x, "f4")) {
        (void)snprintf(a, sizeof a, "%s", is_named(x, "f8f6f4") ? "fp8" : "fp4");
    } else if (!x->builtin) {
        (void)sscanf(strchr(strchr(x->name, 'k'), '.'), ".%*[^.].%15[^.].%15[^.]", a, b);
    } else if (is_named(x, "xf32") || is_named(x, "f8f6f4")) {
        (void)snprintf(a, sizeof a, "%s", is_named(x, "xf32") ? "xf32" : "fp8");
    } else {
        const char *types = strrchr(x->name, is_named(x, "dot2") ? '_' : 'x') + 1;
        types += strspn(types, "0123456789_");
        if (x->blocks > 1 && strncmp(types, "b_", 2) == 0) types += 2;
        (void)sscanf(types + (strncmp(types, "iu", 2) == 0), "%15[^_]_%15[bfp8]", a, b);
    }
    softmma_format formats[2];
    OK(softmma_format_find(a, x->arch->name, &formats[0]));
    OK(softmma_format_find(*b ? b : a, x->arch->name, &formats[1]));
    EXPECT(x->a == formats[0] && x->b == formats[1], "%s does not take %s %s", x->name, a, b);
}
END_TEST

static softmma_evidence cdna_evidence(const softmma_instruction *x) {
    if (x->d == SOFTMMA_I32) return SOFTMMA_PUBLISHED;
    if (is_on(x, "gfx950") || is_sparse(x)) return SOFTMMA_ASSUMED;
    bool is_fma = x->a == x->d;
    return is_fma || is_on(x, "gfx908") ? SOFTMMA_PUBLISHED : SOFTMMA_MEASURED;
}

static softmma_evidence rdna_evidence(const softmma_instruction *x) {
    if (is_on(x, "gfx1151") && is_named(x, "wmma_f32")) return SOFTMMA_MEASURED;
    if (!is_on(x, "gfx1100") && !is_on(x, "gfx1201")) return SOFTMMA_ASSUMED;
    bool captured = is_named(x, "i32") || is_named(x, "f32_16x16x32_f16") || is_named(x, "bf8_fp8");
    return !is_sparse(x) || captured ? SOFTMMA_MEASURED : SOFTMMA_PUBLISHED;
}

static softmma_evidence nvidia_evidence(const softmma_instruction *x) {
    if (is_on(x, "sm_75") || is_on(x, "sm_120") || is_named(x, "tcgen05")) return SOFTMMA_PUBLISHED;
    bool captured = x->a == x->b && x->d != SOFTMMA_I32 && x->d != SOFTMMA_F64;
    return is_on(x, "sm_90") || captured ? SOFTMMA_MEASURED : SOFTMMA_PUBLISHED;
}

START_TEST(evidence_is_no_higher_than_the_captures_allow) {
    const softmma_instruction *x = instruction_at(_i);
    softmma_evidence expected = is_on(x, "gfx9") ? cdna_evidence(x)
                                : is_on(x, "sm") ? nvidia_evidence(x)
                                                 : rdna_evidence(x);
    EXPECT(x->evidence == expected, "%s on %s is %s, not %s", x->name, x->arch->name,
           softmma_evidence_name(x->evidence), softmma_evidence_name(expected));
    ck_assert(!x->nan_bits_known || (x->evidence == SOFTMMA_MEASURED && !is_on(x, "gfx90a")));
}
END_TEST

START_TEST(a_family_shares_its_instructions) {
    static const char *const aliases[][2] = {{"gfx1101", "gfx1100"}, {"gfx1102", "gfx1100"},
                                             {"gfx1103", "gfx1100"}, {"gfx1150", "gfx1100"},
                                             {"gfx1151", "gfx1100"}, {"gfx1152", "gfx1100"},
                                             {"gfx1153", "gfx1100"}, {"gfx1200", "gfx1201"}};
    for (int i = 0; i < COUNT(aliases); i++) {
        const softmma_arch *alias = find(aliases[i][0]), *original = find(aliases[i][1]);
        ck_assert_uint_eq(alias->instruction_count, original->instruction_count);
        for (size_t j = 0; j < alias->instruction_count; j++) {
            ck_assert_str_eq(alias->instructions[j]->name, original->instructions[j]->name);
            ck_assert_str_eq(alias->instructions[j]->arithmetic,
                             original->instructions[j]->arithmetic);
        }
    }
}
END_TEST

/* The RDNA counts include three DOT2s. */
START_TEST(no_instruction_is_missing) {
    static const struct {
        const char *arch;
        size_t count;
    } counts[] = {{"gfx908", 20}, {"gfx90a", 27}, {"gfx942", 46},
                  {"gfx950", 68}, {"gfx1100", 9}, {"gfx1201", 25}};
    for (int i = 0; i < COUNT(counts); i++)
        ck_assert_uint_ge(find(counts[i].arch)->instruction_count, counts[i].count);
}
END_TEST

/* The name of a model ends with its step where it has several. */
static const char *cdna_arithmetic(const softmma_instruction *x) {
    bool old_bf16 = x->a == SOFTMMA_BF16 && !is_named(x, "_1k");
    if (x->d == SOFTMMA_I32) return "integer-64";
    if (x->a == x->d) return "fma-amd";
    if (is_on(x, "gfx908")) return old_bf16 ? "cdna1-2" : "cdna1-4";
    if (is_on(x, "gfx90a")) return old_bf16 ? "cdna2-2" : "cdna2-4";
    if (x->a == SOFTMMA_XF32) return "cdna3-xf32";
    if (is_named(x, "f8f6f4")) return "cdna4-f8f6f4";
    return softmma_format_describe(x->a)->bits == 8 ? "cdna3-fp8" : "cdna3";
}

START_TEST(on_cdna_the_shape_does_not_change_the_arithmetic) {
    const softmma_instruction *x;
    for (size_t i = 0; (x = instruction_at(i)); i++)
        if (is_on(x, "gfx9")) ck_assert_str_eq(x->arithmetic, cdna_arithmetic(x));
}
END_TEST

START_TEST(an_assumed_arithmetic_says_whose_it_is) {
    const softmma_instruction *x = instruction_at(_i);
    const char *expected = x->evidence != SOFTMMA_ASSUMED || is_named(x, "f8f6f4") ? "none"
                           : is_on(x, "gfx9")                                      ? "gfx942"
                           : is_on(x, "gfx11")                                     ? "gfx1100"
                                                                                   : "gfx1201";
    ck_assert_str_eq(x->borrowed_from ? x->borrowed_from->name : "none", expected);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_assumed_arithmetic_says_whose_it_is, 0, instruction_count());
    tcase_add_test(tests, products_and_targets_name_their_architecture);
    tcase_add_test(tests, an_unknown_name_is_refused_with_its_cause);
    tcase_add_loop_test(tests, a_row_agrees_with_its_mnemonic, 0, instruction_count());
    tcase_add_loop_test(tests, a_row_has_the_inputs_that_its_mnemonic_names, 0,
                        instruction_count());
    tcase_add_loop_test(tests, evidence_is_no_higher_than_the_captures_allow, 0,
                        instruction_count());
    tcase_add_test(tests, a_family_shares_its_instructions);
    tcase_add_test(tests, no_instruction_is_missing);
    tcase_add_test(tests, on_cdna_the_shape_does_not_change_the_arithmetic);
}
