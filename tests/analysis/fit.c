/* softmma fit: hidden arithmetics, the GPUs' own vectors, and what it says when nothing fits. */
#include "analysis/fit/fit.h"
#include "analysis/fit/probes.h"
#include "drawn.h"
#include "fit_trial.h"
#include "shell.h"

#include <inttypes.h>

#define HOPPER "$VECTORS/silicon/sm_90.txt"

START_TEST(a_hidden_arithmetic_is_recovered) {
    fit_trial trial = run_fit_trial(_i % FAMILIES, 10 + _i / FAMILIES, 2);
    EXPECT(!trial.misses && !trial.fresh_misses, "%" PRId64 " and %" PRId64 " misses for %s",
           trial.misses, trial.fresh_misses, arithmetic_text(&trial.hidden));
}
END_TEST

START_TEST(the_search_computes_what_the_library_does) {
    rng r = {1};
    for (int drawn = 0; drawn < 400; drawn++) {
        softmma_arithmetic x = drawn % 4 ? draw_arithmetic(&r) : draw_neighbour(&r);
        if (x.rule != SOFTMMA_RULE_ALIGNED) continue;
        session s = {0};
        fit_input input = {0};
        OK(fit_input_begin_shape(&s, &input, &x));
        for (int i = 0; i < 300; i++) {
            vector_case one;
            if (i % 2)
                probe_draw(&r, &x, &one);
            else
                class_draw(&r, &x, i % INPUT_CLASSES, &one);
            softmma_dots dots = vector_case_dots(&one, &one.d);
            OK(softmma_arithmetic_dots(&x, &dots));
            OK(fit_input_add(&s, &input, &one, i));
        }
        OK(fit_kind_prepare(&s, input.kinds));
        for (int i = 0; i < input.cases; i++)
            EXPECT(!fit_cost(&x, &input.kinds->cases[i], &(int64_t){0}), "case %d of %s", i,
                   arithmetic_text(&x));
        session_end(&s);
    }
}
END_TEST

static const struct {
    const char *vectors, *built_in;
} gpus[] = {{"model/gfx90a.txt", "cdna2-4"},   {"model/gfx942.txt", "cdna3-fp8"},
            {"model/gfx1100.txt", "rdna3"},    {"model/gfx1201.txt", "rdna4-fp8"},
            {"silicon/*.txt", "wgmma-fp8"},    {"model/sm_120.txt", "blackwell-nvfp4"},
            {"model/modifiers.txt", "fma-amd"}};

START_TEST(a_gpu_is_recovered_whatever_its_arch_line_says) {
    SUCCEEDS("cat $VECTORS/%s >own.txt && sed 's/^arch .*/arch hidden/' own.txt >hidden.txt",
             gpus[_i].vectors);
    expect_words(SUCCEEDS("softmma fit hidden.txt -o hidden.arith"), gpus[_i].built_in);
    expect_words(SUCCEEDS("softmma replay --arithmetic hidden.arith own.txt"), " 0 failed");
    SUCCEEDS("softmma fit own.txt -o own.arith --threads 1 && cmp own.arith hidden.arith");
    SUCCEEDS("grep -v '^arch ' own.txt | softmma fit - -o - | cmp - hidden.arith");
    SUCCEEDS("sed 's/^arch .*/arch gfx950/' own.txt | softmma fit - -o - | cmp - hidden.arith");
}
END_TEST

START_TEST(what_libraries_use_comes_first) {
    SUCCEEDS("softmma fit $VECTORS/silicon -o card.arith");
    const char *text = read_file("card.arith", NULL);
    const char *exception = strstr(text, "\narithmetic mma.m16n8k32.f32.e4m3.e4m3.f32\n");
    ck_assert_ptr_nonnull(exception);
    ck_assert(strstr(text, "\nproduct-bits      13") < exception);
    ck_assert_ptr_null(strstr(text, "\narithmetic wgmma"));
}
END_TEST

/* Cases of v_mfma_f32_16x16x32_fp8_fp8, by an arithmetic that no GPU has. */
static void write_unknown(const char *path, softmma_format format) {
    softmma_arithmetic x = {.size = sizeof x,
                            .rule = SOFTMMA_RULE_ALIGNED,
                            .a = format,
                            .b = format,
                            .d = SOFTMMA_F32,
                            .group = 8,
                            .products = 32,
                            .product_bits = 11,
                            .product_rounding = SOFTMMA_ROUND_FLOOR,
                            .c_rounding = SOFTMMA_ROUND_FLOOR};
    FILE *file = open_file(path, "w");
    fputs("instruction v_mfma_f32_16x16x32_fp8_fp8\n", file);
    rng r = {2};
    for (int i = 0; i < 500; i++) {
        vector_case one;
        class_draw(&r, &x, i % 2 ? INPUT_NORMAL : INPUT_WIDE, &one);
        softmma_dots dots = vector_case_dots(&one, &one.d);
        OK(softmma_arithmetic_dots(&x, &dots));
        for (int k = 0; k < 64; k++)
            fprintf(file, "%" PRIx64 " %s", (k < 32 ? one.a : one.b)[k % 32],
                    k % 32 == 31 ? "| " : "");
        fprintf(file, "%" PRIx64 " | %" PRIx64 "\n", one.c, one.d);
    }
    fclose(file);
}

START_TEST(an_unknown_arithmetic_is_told_in_words) {
    write_unknown("card.txt", _i ? SOFTMMA_E4M3 : SOFTMMA_E4M3_FNUZ);
    outcome ran = SUCCEEDS("softmma fit card.txt -o card.arith");
    expect_words(ran, _i ? "e4m3 by e4m3 (500)" : "e4m3_fnuz by e4m3_fnuz (500)");
    expect_words(ran, "A step adds 8 products");
    expect_words(ran, "floored to 11 bits");
    expect_words(ran, "equals no built-in");
    expect_words(ran, "subnormal-c       kept, zero or plus-zero; taken as kept");
    expect_output(shell("softmma replay --arithmetic card.arith card.txt"), 0,
                  "500 passed, 0 failed\n");
    expect_words(SUCCEEDS("softmma fit card.txt --json"), "\"product-bits\": \"11\"");
}
END_TEST

/* 1 * 1 is not 2, and the shorter of two such cases is shown. */
#define WRONG "3c00 0000 0000 0000 0000 0000 0000 0000 | 3c00 0000 0000 0000 0000 0000 0000 0000 | "

START_TEST(the_nearest_does_not_pass_for_a_fit) {
    write_text("wrong.txt", "instruction mma.m16n8k8.f32.f16.f16.f32\n" WRONG
                            "3f800000 | 41000000\n" WRONG "00000000 | 40000000\n");
    write_text("card.arith", "# kept\n");
    outcome ran = expect_exit(shell("softmma fit " HOPPER " wrong.txt -o card.arith"), 1, "");
    expect_words(ran, "is the nearest, and misses 2 of");
    expect_words(ran, "wrong.txt:3, for which it gives 3f800000:\n"
                      "instruction mma.m16n8k8.f32.f16.f16.f32\n" WRONG "00000000 | 40000000\n");
    ck_assert_str_eq(read_file("card.arith", NULL), "# kept\n");

    ran = expect_exit(shell("softmma fit " HOPPER " wrong.txt -o card.arith --nearest --json"), 1,
                      "");
    expect_words(ran, "\"fits\": false");
    expect_words(ran, "\"line\": 3");
    ck_assert_ptr_nonnull(strstr(read_file("card.arith", NULL), "# NOT A FIT"));
    SUCCEEDS("softmma replay --arithmetic card.arith " HOPPER);
}
END_TEST

START_TEST(bad_input_is_refused_and_loses_nothing) {
    expect_exit(shell("softmma fit missing.txt -o out"), 2, "missing.txt");
    expect_exit(shell("softmma fit - -o out </dev/null"), 2, "no cases");
    expect_exit(shell("echo 'instruction v_none\n0 | 0 | 0 | 0' | softmma fit - -o out"), 2,
                ":1: no architecture has an instruction 'v_none'");
    expect_exit(
        shell("ones=$(yes 1 | head -16 | xargs); echo \"instruction v_smfmac_f32_32x32x16_f16\n"
              "$ones | $ones | 0 | 0\" | softmma fit - -o out"),
        2, ":2: A is not 2:4 sparse");
    expect_output(shell("ls"), 0, "");
    expect_exit(shell("cp " HOPPER " a.txt && softmma fit " HOPPER " -o a.txt"), 2, "vector file");
    SUCCEEDS("cmp a.txt " HOPPER);
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, a_hidden_arithmetic_is_recovered, 0, 3 * FAMILIES);
    tcase_add_test(tests, the_search_computes_what_the_library_does);
    tcase_add_loop_test(tests, a_gpu_is_recovered_whatever_its_arch_line_says, 0, COUNT(gpus));
    tcase_add_test(tests, what_libraries_use_comes_first);
    tcase_add_loop_test(tests, an_unknown_arithmetic_is_told_in_words, 0, 2);
    tcase_add_test(tests, the_nearest_does_not_pass_for_a_fit);
    tcase_add_test(tests, bad_input_is_refused_and_loses_nothing);
}
