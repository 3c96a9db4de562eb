/* `softmma validate` and `softmma capture`, on the fake runtimes. */
#include "shell.h"

#include <stdlib.h>

#define SIMULATED(arch) "SOFTMMA_HIP_RUNTIME=$FAKE_HIP_6 FAKE_HIP_ARCH=" arch " "
#define AS_IF_REAL(arch) "SOFTMMA_HIP_RUNTIME=$FAKE_HIP_5 FAKE_HIP_ARCH=" arch " "
#define HOPPER_F16 "mma.m16n8k16.f32.f16.f16.f32"

static void expect_in(const char *text, const char *words) {
    EXPECT(strstr(text, words), "'%s' is not in:\n%s", words, text);
}

START_TEST(two_cpu_backends_need_no_gpu) {
    outcome ran = SUCCEEDS("softmma validate --backend cpu --arch mi250 --cases 1000 "
                           "--instruction v_mfma_f32_16x16x16f16");
    expect_in(ran.out, "cpu against reference, seed 1\n");
    expect_in(ran.out, " outputs, 0 mismatches\n");
    ck_assert_ptr_null(strstr(ran.out, "NaN"));
    expect_output(shell("ls"), 0, "");
}
END_TEST

/* This instruction has only FP16_OVFL on gfx942, and only the eight values of BLGP on gfx90a. */
START_TEST(assumed_modes_are_not_counted_as_measured) {
    const char *validate = "softmma validate --backend cpu --cases 1 --instruction";
    const char *rows = "--json | sed -nE 's/.*\"(evidence|combinations)\": (.*),/\\2/p' | xargs";
    expect_output(shell("%s v_mfma_f32_16x16x16_f16 --arch gfx942 %s", validate, rows), 0,
                  "measured 1 assumed 1\n");
    expect_output(shell("%s v_mfma_f32_16x16x16f16 --arch gfx90a %s", validate, rows), 0,
                  "measured 8\n");
    expect_in(SUCCEEDS("%s v_wmma_f32_16x16x16_f16 --arch gfx1100 | tr -s ' '", validate).out,
              "\n in assumed modes assumed ");
    expect_in(SUCCEEDS(AS_IF_REAL("gfx942") "softmma capture --cases 1 --instruction "
                                            "v_mfma_f32_16x16x16_f16 | tr -s ' '")
                  .out,
              "f16 measured 105 cases, 0 unlike the model\n in assumed modes assumed 10 cases");
}
END_TEST

START_TEST(bad_requests_are_refused) {
    const char *validate = "softmma validate --backend cpu";
    expect_exit(shell("%s --instruction v_nothing", validate), 2, "v_nothing");
    expect_exit(shell("%s --arch mi300x --instruction v_mfma_f32_16x16x16f16", validate), 2,
                "did you mean v_mfma_f32_16x16x16_f16?");
    expect_exit(shell("%s --against cpu", validate), 2, "only agree with itself");
    expect_exit(shell("%s --device 1", validate), 2, "--device is for the hip backend");
}
END_TEST

START_TEST(the_lack_of_a_gpu_is_status_3) {
    for (int i = 0; i < 2; i++) {
        const char *command = i ? "capture" : "validate";
        expect_exit(shell("SOFTMMA_HIP_RUNTIME=$FAKE_HIP_5 softmma %s", command), 3, "no GPU");
        expect_exit(shell(AS_IF_REAL("gfx90a") "softmma %s --arch gfx942", command), 3,
                    "not gfx942");
    }
    expect_output(shell("ls"), 0, "");
}
END_TEST

START_TEST(a_card_that_may_bear_another_name_is_refused) {
    const char *variable = _i ? "HSA_OVERRIDE_GFX_VERSION_2" : "HSA_OVERRIDE_GFX_VERSION";
    const char *options = "--cases 1 --instruction v_wmma_f32_16x16x16_f16";
    expect_exit(shell(AS_IF_REAL("gfx1100") "%s=11.0.0 softmma capture %s", variable, options), 3,
                variable);
    expect_exit(shell(AS_IF_REAL("gfx1100") "%s=11.0.0 softmma validate %s", variable, options), 3,
                variable);
    expect_output(shell("ls"), 0, "");
    SUCCEEDS(AS_IF_REAL("gfx1100") "%s= softmma capture %s", variable, options);
    SUCCEEDS("%s=11.0.0 softmma validate --backend cpu --arch gfx1100 --quick %s", variable,
             options);
}
END_TEST

START_TEST(a_simulation_is_never_taken_for_a_gpu) {
    /* A real GPU elsewhere on this machine may be found instead. */
    outcome found = shell("ln -s $FAKE_HIP_6 libamdhip64.so.7 && FAKE_HIP_ARCH=gfx908 "
                          "LD_LIBRARY_PATH=. softmma validate --quick --cases 1");
    ck_assert_ptr_null(strstr(found.out, "Fake"));

    const char *validate = "softmma validate --instruction v_wmma_f32_16x16x16_f16 --cases 1";
    outcome ran = expect_exit(shell(SIMULATED("gfx1201") "%s", validate), 0, "simulation");
    expect_in(ran.out, "hip on a simulation on the CPU of Fake 0 (gfx1201, HIP 6.3.42134)");
    ck_assert_ptr_null(strstr(ran.out, "Skipped"));
    expect_in(ran.out, " 0 mismatches, in a simulation\n");
    expect_in(SUCCEEDS(SIMULATED("gfx1201") "%s --json", validate).out, "\"simulated\": true");
    expect_exit(shell(SIMULATED("gfx1201") "softmma capture"), 3, "needs a real GPU");
}
END_TEST

/* Of the first case in a file. */
static int nonzero_values_of_a(const char *text) {
    const char *at = strstr(text, " | ");
    while (at[-1] != '\n')
        at--;
    int count = 0;
    for (char *end; at[1] != '|'; at = end)
        count += strtol(at, &end, 16) != 0;
    return count;
}

START_TEST(a_one_bit_error_is_caught_shrunk_and_replayed) {
    const char *faulty = AS_IF_REAL("sm_90") "FAKE_HIP_FAULT=arithmetic";
    const char *validate = "softmma validate --cases 1000 --instruction " HOPPER_F16;
    outcome ran = expect_exit(shell("%s %s", faulty, validate), 1, "");
    expect_in(ran.out, "softmma-mismatches");

    const char *text = read_file("softmma-mismatches/sm_90-" HOPPER_F16 "-seed1.txt", NULL);
    expect_in(text, "# Results of Fake 0 (sm_90, HIP 5.2.21153).");
    expect_in(text, "origin silicon");
    ck_assert_int_le(nonzero_values_of_a(text), 4);
    expect_in(expect_exit(shell("softmma replay softmma-mismatches"), 1, "").out, "\n0 passed");
    SUCCEEDS("%s softmma replay --backend hip softmma-mismatches", faulty);

    expect_exit(shell("%s %s --threads 1 -o again --json", faulty, validate), 1, "");
    SUCCEEDS("diff -r softmma-mismatches again");
    expect_exit(shell("%s %s -o absent/folder", faulty, validate), 2, "absent/folder");
}
END_TEST

START_TEST(a_fault_outside_the_arithmetic_is_called_so) {
    const char *validate =
        "softmma validate --cases 1 --quick --instruction v_mfma_f32_16x16x16f16";
    const char *path = "softmma-mismatches/gfx908-v_mfma_f32_16x16x16f16-seed1.txt";
    outcome ran =
        expect_exit(shell(AS_IF_REAL("gfx908") "FAKE_HIP_FAULT=lanes %s", validate), 1, "");
    expect_in(ran.out, "any NaN was taken to match");
    expect_in(read_file(path, NULL), "register images with blgp=1");
    expect_in(read_file(path, NULL), "outside the arithmetic");

    expect_exit(shell(SIMULATED("gfx908") "FAKE_HIP_FAULT=tiles %s", validate), 1, "");
    expect_in(read_file(path, NULL), "a GEMM of");
    expect_in(read_file(path, NULL), "Results of a simulation");
}
END_TEST

START_TEST(a_failure_keeps_the_rows_before_it) {
    const char *faulty = AS_IF_REAL("sm_90") "FAKE_HIP_FAULT=" HOPPER_F16;
    outcome ran = expect_exit(shell("%s softmma validate --quick --cases 1", faulty), 3,
                              "stopped at " HOPPER_F16 " of sm_90, after 1 of");
    expect_in(ran.out, "mma.m16n8k8.f32.f16.f16.f32");
    ck_assert_ptr_null(strstr(ran.out, "mismatches"));
}
END_TEST

START_TEST(what_has_no_kernel_is_skipped_and_never_passes) {
    const char *validate = "softmma validate --quick --cases 1";
    outcome ran = SUCCEEDS(AS_IF_REAL("sm_120") "%s | tr -s ' '", validate);
    expect_in(ran.out, "\nmma.m16n8k64.f32.nvf4 skipped: the hip backend has no kernel for ");
    expect_in(ran.out, "\nmma.m16n8k32.f32.e4m3.e4m3.f32 * published ");
    expect_in(ran.out, "\nSkipped 5 of 34 instructions");
    expect_in(SUCCEEDS(AS_IF_REAL("sm_120") "%s --json | grep -A6 mxf8f6f4 | xargs", validate).out,
              "combinations: 0, skipped: 25, outputs: 0");

    expect_exit(shell(AS_IF_REAL("sm_70") "%s", validate), 3, "no kernel for mma.m8n8k4");
    expect_exit(shell(AS_IF_REAL("sm_100") "%s --instruction tcgen05.k64.f32.mxf4", validate), 3,
                "no kernel for tcgen05.k64.f32.mxf4");
    expect_exit(shell(AS_IF_REAL("sm_70") "softmma gemm --backend hip --arch v100 "
                                          "$VECTORS/gemm/a.npy $VECTORS/gemm/b.npy -o d.npy"),
                3, "no kernel for mma.m8n8k4.f32.f16.f16.f32 on sm_70");
    ran = expect_exit(shell(AS_IF_REAL("sm_70") "softmma capture"), 3, "nothing could be captured");
    expect_in(ran.out, "skipped: the hip backend has no kernel for mma.m8n8k4");
    expect_output(shell("ls"), 0, "");
}
END_TEST

START_TEST(another_cards_capture_is_not_replaced) {
    const char *capture = AS_IF_REAL("sm_90") "softmma capture --cases 1 --instruction " HOPPER_F16;
    SUCCEEDS("%s && %s && sed -i '1s/Fake/Other/' softmma-capture/*", capture, capture);
    expect_exit(shell("%s", capture), 2, "another device");
    SUCCEEDS("grep -q Other softmma-capture/*");
}
END_TEST

START_TEST(a_fault_in_wgmma_is_found_and_captured) {
    const char *faulty = AS_IF_REAL("sm_90") "FAKE_HIP_FAULT=arithmetic";
    const char *options = "--cases 2 --instruction wgmma.m64n8k32.f32.e4m3.e5m2";
    expect_exit(shell("%s softmma validate --quick %s", faulty, options), 1, "");
    expect_in(expect_exit(shell("softmma replay softmma-mismatches"), 1, "").out, "\n0 passed");
    SUCCEEDS("%s softmma capture %s", faulty, options);
    expect_exit(shell("softmma replay softmma-capture"), 1, "");
    SUCCEEDS("%s softmma replay --backend hip softmma-capture softmma-mismatches", faulty);
}
END_TEST

START_TEST(a_capture_replays) {
    outcome ran = SUCCEEDS(AS_IF_REAL("gfx1201") "softmma capture --cases 2");
    ck_assert(strstr(ran.out, "published") < strstr(ran.out, "measured"));
    expect_in(ran.out, "in 25 files in softmma-capture; 0 unlike the model\n");
    const char *text = read_file("softmma-capture/gfx1201-v_wmma_i32_16x16x16_iu8-seed1.txt", NULL);
    expect_in(text, "# Results of Fake 0 (gfx1201, HIP 5.2.21153).");
    expect_in(text, "modifiers signed_a signed_b clamp\norigin silicon\n");
    SUCCEEDS("softmma replay softmma-capture");

    SUCCEEDS(AS_IF_REAL("gfx950") "softmma capture --cases 1 -o scaled "
                                  "--instruction v_mfma_scale_f32_16x16x128_f8f6f4");
    expect_output(shell("softmma replay scaled"), 0, "687 passed, 0 failed\n");
}
END_TEST

START_TEST(a_capture_asks_the_open_questions) {
    SUCCEEDS(AS_IF_REAL("gfx908") "softmma capture --cases 1 && " AS_IF_REAL(
        "gfx90a") "softmma capture --cases 1");
    expect_output(
        shell("cat softmma-capture/* | grep -A1 '?$' | sed -n 's/.*| //p' | sed 's/.fc.*/nan/'"), 0,
        "7f7fffff\nnan\n80000000\n");
}
END_TEST

START_TEST(a_capture_seeks_what_the_model_gets_wrong) {
    const char *faulty = AS_IF_REAL("sm_90") "FAKE_HIP_FAULT=arithmetic";
    outcome ran = SUCCEEDS("%s softmma capture --cases 4 --instruction " HOPPER_F16, faulty);
    long surprises = strtol(strrchr(ran.out, ';') + 1, NULL, 10);
    ck_assert_int_ge(surprises, 8);
    ran = expect_exit(shell("softmma replay softmma-capture"), 1, "");
    ck_assert_int_eq(strtol(strrchr(ran.out, ',') + 1, NULL, 10), surprises);
}
END_TEST

START_TEST(a_capture_gives_the_arithmetic_of_a_card_unlike_the_model) {
    const char *faulty = AS_IF_REAL("sm_90") "FAKE_HIP_FAULT=arithmetic";
    SUCCEEDS("%s softmma capture --cases 11 --instruction " HOPPER_F16, faulty);
    SUCCEEDS("%s softmma capture --cases 8 --seed 2 -o again --instruction " HOPPER_F16, faulty);
    SUCCEEDS("softmma fit softmma-capture -o card.arith");
    expect_exit(shell("softmma replay again"), 1, "");
    SUCCEEDS("softmma replay --arithmetic card.arith again");
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folder(tests);
    tcase_add_test(tests, two_cpu_backends_need_no_gpu);
    tcase_add_test(tests, assumed_modes_are_not_counted_as_measured);
    tcase_add_test(tests, bad_requests_are_refused);
    tcase_add_test(tests, the_lack_of_a_gpu_is_status_3);
    tcase_add_loop_test(tests, a_card_that_may_bear_another_name_is_refused, 0, 2);
    tcase_add_test(tests, a_simulation_is_never_taken_for_a_gpu);
    tcase_add_test(tests, a_one_bit_error_is_caught_shrunk_and_replayed);
    tcase_add_test(tests, a_fault_outside_the_arithmetic_is_called_so);
    tcase_add_test(tests, a_failure_keeps_the_rows_before_it);
    tcase_add_test(tests, what_has_no_kernel_is_skipped_and_never_passes);
    tcase_add_test(tests, a_fault_in_wgmma_is_found_and_captured);
    tcase_add_test(tests, another_cards_capture_is_not_replaced);
    tcase_add_test(tests, a_capture_replays);
    tcase_add_test(tests, a_capture_asks_the_open_questions);
    tcase_add_test(tests, a_capture_seeks_what_the_model_gets_wrong);
    tcase_add_test(tests, a_capture_gives_the_arithmetic_of_a_card_unlike_the_model);
}
