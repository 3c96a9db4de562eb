/* Transposes, biases and batch axes. tests/python/test_command_files.py holds them against NumPy.
 */
#include "shell.h"

static outcome multiply(const char *options) {
    return shell("softmma gemm --arch gfx942 %s -o d.npy", options);
}

START_TEST(a_misfit_says_which_transpose_would_fit) {
    write_npy("x.npy", "<f4", "1, 2", VALUES(float, 1, 10));
    write_npy("w.npy", "<f4", "3, 2", VALUES(float, 1, 2, 3, 4, 5, 6));
    write_npy("y.npy", "<f4", "3, 1", VALUES(float, 1, 10, 100));
    expect_exit(multiply("x.npy w.npy"), 2, "would fit with --transpose-b");
    expect_exit(multiply("w.npy y.npy"), 2, "would fit with --transpose-a");
    expect_exit(multiply("w.npy x.npy --transpose-a"), 2, "2 x 3 once transposed");
    expect_exit(multiply("y.npy x.npy --transpose-b"), 2, "would fit without --transpose-b");
    expect_exit(multiply("x.npy w.npy y.npy --transpose-b"), 2, "it would fit if transposed");
    expect_exit(multiply("x.npy w.npy --transpose-b"), 0, "");
    expect_npy("d.npy", "<f4", "1, 3", VALUES(float, 21, 43, 65));
}
END_TEST

/* In a chain from 2^24, each 1 is rounded away; added at the end, their sum is not. */
START_TEST(a_bias_is_added_last_and_a_c_first) {
    write_npy("a.npy", "<f4", "2, 2", VALUES(float, 1, 1, 1, 1));
    write_npy("v.npy", "<f4", "2,", VALUES(float, 0x1p24F, 5));
    write_npy("long.npy", "<f4", "3,", VALUES(float, 1, 2, 3));
    expect_exit(multiply("a.npy a.npy --bias v.npy"), 0, "");
    expect_npy("d.npy", "<f4", "2, 2", VALUES(float, 0x1p24F + 2, 7, 0x1p24F + 2, 7));
    expect_exit(multiply("a.npy a.npy v.npy"), 0, "");
    expect_npy("d.npy", "<f4", "2, 2", VALUES(float, 0x1p24F, 7, 0x1p24F, 7));
    const char *compare = "softmma compare --json --arch gfx942 a.npy a.npy";
    expect_words(SUCCEEDS("%s --bias v.npy", compare), "\"correctly_rounded\": 1,");
    expect_words(SUCCEEDS("%s v.npy", compare), "\"correctly_rounded\": 0.5,");
    expect_exit(multiply("a.npy a.npy --bias long.npy"), 2, "one for each of D's 2 columns");
    expect_exit(multiply("a.npy a.npy a.npy --bias v.npy"), 2, "not both");
    expect_exit(multiply("a.npy a.npy --bias v.npy --beta 2"), 2, "--beta is for a C");
}
END_TEST

static void write_batches(void) {
    write_npy("a.npy", "<f2", "2, 1, 1, 1", VALUES(uint16_t, 0x4000, 0x0200)); /* 2 and 2^-15 */
    write_npy("b.npy", "<f2", "3, 1, 1", VALUES(uint16_t, 0, 0x6400, 0));      /* 1024 */
}

START_TEST(axes_are_broadcast_and_named) {
    write_batches();
    expect_exit(multiply("a.npy b.npy"), 0, "6 of 1 x 1 x 1");
    expect_npy("d.npy", "<f4", "2, 3, 1, 1", VALUES(float, 0, 2048, 0, 0, 0.03125F, 0));
    const char *explain = "softmma explain --arch gfx942 a.npy b.npy";
    expect_words(expect_words(SUCCEEDS("%s --element 0,1,0,0", explain), "D[0,1,0,0] on"),
                 "exact     2048\n");
    expect_words(SUCCEEDS("%s", explain), "D[0,0,0,0] on");
    const char *absent[] = {"0,0", "1,0,0", "2,0,0,0", "0,-1,0,0", "0,0,0,0,0"};
    for (int i = 0; i < COUNT(absent); i++)
        expect_exit(shell("%s --element %s", explain, absent[i]), 2, "2 x 3 x 1 x 1, so it has no");
}
END_TEST

/* gfx90a flushes the subnormal, which shows in one product of the six. */
START_TEST(compare_measures_the_whole_batch) {
    write_batches();
    outcome ran = SUCCEEDS("softmma compare --arch gfx90a --html page a.npy b.npy | tee report");
    expect_words(expect_words(ran, "83.3%"), "The worst element is D[1,1,0,0]");
    expect_words(SUCCEEDS("tail -n 1 report | sh"), "exact     0.03125\n");
    SUCCEEDS("grep -F 'D[1,1,0,0]' page");
}
END_TEST

/* ---- identify, on three products of 16 x 16 x 64 ---- */

enum { INPUTS = 16 * 64, OUTPUTS = 16 * 16 };

static void write_random(const char *path, const char *shape, int matrices, int seed) {
    uint16_t values[3 * INPUTS];
    input_fill(&(rng){seed}, values, 3 * INPUTS, SOFTMMA_F16, INPUT_NORMAL);
    write_npy(path, "<f2", shape, values, matrices * INPUTS * sizeof *values);
}

static float *multiply_on(const char *arch, bool shares_b) {
    size_t size;
    write_random("a.npy", "3, 16, 64", 3, 1);
    write_random("b.npy", shares_b ? "16, 64" : "3, 16, 64", shares_b ? 1 : 3, 2);
    SUCCEEDS("softmma gemm --arch %s --transpose-b a.npy b.npy -o d.npy", arch);
    char *file = read_file("d.npy", &size);
    return (float *)(file + size) - 3 * OUTPUTS;
}

static outcome identify(const float *d, int status, const char *words) {
    write_npy("d.npy", "<f4", "3, 16, 16", d, 3 * OUTPUTS * sizeof *d);
    outcome ran = shell("softmma identify --arch h100 --transpose-b a.npy b.npy d.npy");
    return expect_words(expect_exit(ran, status, ""), words);
}

START_TEST(a_match_is_of_every_matrix) {
    float *d = multiply_on("h100", _i);
    write_text("report", identify(d, 0, _i ? "one product of 48 rows" : "the others match").out);
    SUCCEEDS("grep -m 1 'softmma gemm' report | sh && tail -c 3072 d.npy >d && tail -c 3072 "
             "again.npy | cmp - d");
    for (int place = 0; place < 3; place++) {
        float right = d[place * OUTPUTS + 5];
        d[place * OUTPUTS + 5] = nextafterf(right, 0);
        identify(d, 1, "No exact match");
        d[place * OUTPUTS + 5] = right;
    }
    write_npy("d.npy", "<f4", "16, 16", d, OUTPUTS * sizeof *d);
    expect_exit(shell("softmma identify --transpose-b a.npy b.npy d.npy"), 2,
                "d.npy holds 1 matrix");
}
END_TEST

START_TEST(d_may_be_flattened) {
    float *d = multiply_on("h100", _i);
    write_npy("d.npy", "<f4", "48, 16", d, 3 * OUTPUTS * sizeof *d);
    expect_words(SUCCEEDS("softmma identify --arch h100 --transpose-b a.npy b.npy d.npy"),
                 "Exact match");
}
END_TEST

START_TEST(a_bug_is_found_in_any_matrix) {
    float *d = multiply_on("gfx942", false); /* so that the others do not match either */
    for (int i = 0; i < OUTPUTS; i++)
        d[2 * OUTPUTS + i] *= 2;
    expect_words(identify(d, 1, "times 2"), "this is about D[2].");
}
END_TEST

START_TEST(matrices_of_different_kernels_are_no_match) {
    float *d = multiply_on("h100", false);
    memcpy(d, multiply_on("h100 --split-k 2", false), OUTPUTS * sizeof *d);
    identify(d, 1, "no one candidate gives them all");
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folder(tests);
    tcase_add_test(tests, a_misfit_says_which_transpose_would_fit);
    tcase_add_test(tests, a_bias_is_added_last_and_a_c_first);
    tcase_add_test(tests, axes_are_broadcast_and_named);
    tcase_add_test(tests, compare_measures_the_whole_batch);
    tcase_add_loop_test(tests, a_match_is_of_every_matrix, 0, 2);
    tcase_add_loop_test(tests, d_may_be_flattened, 0, 2);
    tcase_add_test(tests, a_bug_is_found_in_any_matrix);
    tcase_add_test(tests, matrices_of_different_kernels_are_no_match);
}
