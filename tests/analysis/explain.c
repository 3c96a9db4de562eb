/* softmma explain, on sums that can be worked out on paper and on cases from silicon. */
#include "shell.h"

/* 1 + 3 * 2^-26 - 1. */
static void write_cancelling_sum(void) {
    write_npy("a.npy", "<f2", "1, 3", VALUES(uint16_t, 0x3c00, 0x0e00, 0xbc00));
    write_npy("b.npy", "<f2", "3, 1", VALUES(uint16_t, 0x3c00, 0x0800, 0x3c00));
}

/* Hopper keeps 25 bits below the largest term, so the small one loses a third of itself. */
START_TEST(it_shows_the_bits_that_are_lost) {
    write_cancelling_sum();
    expect_output(shell("softmma explain --arch sm_90 a.npy b.npy | tr -s ' '"), 0,
                  "D[0,0] on sm_90, mma.m16n8k16.f32.f16.f16.f32 (measured)\n"
                  "Each row has a term, its value, its bits kept|lost, and the error.\n\n"
                  "step 1 of 1, from c = 0: error -1.5e-08\n"
                  " cut toward zero at 2^-25:\n"
                  " c 0\n"
                  " k=0 1 * 1 1 10000000000000000000000000|\n"
                  " k=1 0.00036621 * 0.00012207 4.47034836e-08 1|1 -1.5e-08\n"
                  " k=2 -1 * 1 -1 10000000000000000000000000|\n"
                  " rounded toward zero in f32:\n"
                  " sum 2.98023224e-08 100000000000000000000000|\n\n"
                  "exact 4.4703483581542969e-08\n"
                  "rounded 4.470348358e-08 0x33400000 the nearest f32\n"
                  "result 2.980232239e-08 0x33000000 error -1.5e-08, or -4194304.00 ULP\n");
}
END_TEST

START_TEST(json_has_the_same_story) {
    write_cancelling_sum();
    outcome ran = SUCCEEDS("softmma explain --json --arch sm_90 a.npy b.npy");
    expect_words(ran, "\"result_bits\": \"0x33000000\"");
    expect_words(ran, "\"exact\": 4.4703483581542969e-08");
    expect_words(ran, "\"lost_bits\": \"1\"");
}
END_TEST

START_TEST(it_shows_flushes_and_special_values) {
    write_npy("a.npy", "<f2", "2, 1", VALUES(uint16_t, 0x0200, 0x7c00)); /* 2^-15, infinity */
    write_npy("b.npy", "<f2", "1, 2", VALUES(uint16_t, 0x6400, 0));      /* 1024, 0 */
    outcome ran = SUCCEEDS("softmma explain --arch gfx90a a.npy b.npy");
    expect_words(ran, "a at k=0 is read as +0");
    expect_words(ran, "exact     0.03125\n");
    expect_words(SUCCEEDS("softmma explain --arch sm_90 --element 1,1 a.npy b.npy"),
                 "exact     nan\n");
}
END_TEST

START_TEST(a_long_sum_shows_its_worst_steps_and_ends_with_cublas_bits) {
    size_t size;
    SUCCEEDS("cp \"$VECTORS\"/cublas/split/*.npy .");
    const char *d = read_file("d.npy", &size);
    uint32_t last;
    memcpy(&last, d + size - sizeof last, sizeof last);
    const char *command = "softmma explain --arch sm_90 --slice-k 1408 --element 3,3 a.npy b.npy";
    SUCCEEDS("%s | grep '^result .* 0x%08x '", command, last);
    expect_output(shell("%s --steps 3 | grep -c '^step'", command), 0, "3\n");
    expect_output(shell("%s --steps 0 | grep -c '^step'", command), 0, "256\n");
}
END_TEST

START_TEST(it_explains_cases_of_every_vector_file) {
    SUCCEEDS("for f in \"$VECTORS\"/*/*.txt; do "
             "  for line in $(grep -n '^[^#].*|' \"$f\" | cut -d: -f1 | sed -n '1p;$p'); do "
             "    softmma explain \"$f:$line\" | grep -q '^expected .* the same$' || exit; "
             "  done; "
             "done");
}
END_TEST

START_TEST(a_case_that_differs_has_status_1) {
    write_text("v.txt", "arch gfx942\ninstruction v_mfma_f32_32x32x2_f32\norigin model\n"
                        "40000000 0 | 40400000 0 | 0 | 40c00000\n"
                        "40000000 0 | 40400000 0 | 0 | 40c00001\n");
    expect_words(SUCCEEDS("softmma explain v.txt"), "the same");
    expect_words(expect_exit(shell("softmma explain v.txt:5"), 1, ""), "0x40c00001  DIFFERENT");
    expect_exit(shell("softmma explain v.txt:2"), 2, "v.txt:2: this line is not a case");
}
END_TEST

START_TEST(an_option_can_lower_the_evidence) {
    write_cancelling_sum();
    outcome ran = shell("softmma explain --arch gfx942 --fp16-ovfl a.npy b.npy");
    expect_words(expect_exit(ran, 0, "is assumed with these options"), "(assumed)");
    expect_exit(shell("softmma explain --arch gfx942 --fp16-ovfl --strict a.npy b.npy"), 3,
                "strict");
}
END_TEST

START_TEST(bad_requests_are_refused) {
    write_cancelling_sum();
    expect_exit(shell("softmma explain a.npy"), 2, "needs both A.npy and B.npy");
    expect_exit(shell("softmma explain --split-k 2 $VECTORS/model/gfx942.txt"), 2, "takes only");
    expect_exit(shell("softmma explain a.npy b.npy"), 2, "--arch");
    expect_exit(shell("softmma explain --arch sm_90 --element 0,1 a.npy b.npy"), 2, "no element");
    expect_exit(shell("softmma explain --arch sm_90 --element 0 a.npy b.npy"), 2, "such as 3,5");
    expect_exit(shell("softmma explain --arch native a.npy b.npy"), 3, "no steps");
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folder(tests);
    tcase_add_test(tests, it_shows_the_bits_that_are_lost);
    tcase_add_test(tests, json_has_the_same_story);
    tcase_add_test(tests, it_shows_flushes_and_special_values);
    tcase_add_test(tests, a_long_sum_shows_its_worst_steps_and_ends_with_cublas_bits);
    tcase_add_test(tests, it_explains_cases_of_every_vector_file);
    tcase_add_test(tests, a_case_that_differs_has_status_1);
    tcase_add_test(tests, an_option_can_lower_the_evidence);
    tcase_add_test(tests, bad_requests_are_refused);
}
