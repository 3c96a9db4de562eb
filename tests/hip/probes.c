/* `validate`, `capture` and `replay` of an AMD card's other floating instructions. The card is the
 * executor behind a fake runtime, in which differences are planted. */
#include "shell.h"

#define CARD(arch) "SOFTMMA_HIP_RUNTIME=$FAKE_HIP_5 FAKE_HIP_ARCH=" arch " "
#define FAULTY(arch) CARD(arch) "FAKE_HIP_FAULT=transcendentals "
#define SQUEEZED " >out; status=$?; tr -s ' ' <out; exit $status"

static void expect_in(const char *text, const char *words) {
    EXPECT(strstr(text, words), "'%s' is not in:\n%s", words, text);
}

/* CI's simulation runs the other code objects. */
START_TEST(every_probe_of_a_generic_code_object_runs) {
    outcome ran = SUCCEEDS(CARD("%s") "softmma validate --quick --cases 1 --against cpu" SQUEEZED,
                           _i ? "gfx1151" : "gfx1200");
    expect_in(ran.out, "against the executor evidence outputs differ most ulps\nv_exp_f16 ");
    expect_in(ran.out, "\nv_exp_f32 assumed 128 ok\n");
    expect_in(ran.out, "\nv_ldexp_f64 published 896 ok\n");
    expect_in(ran.out, " outputs, 0 mismatches\n");
}
END_TEST

START_TEST(a_last_bit_is_caught_saved_and_replayed) {
    const char *validate = "softmma validate --cases 1000 --instruction V_EXP_F32";
    outcome ran = expect_exit(shell(FAULTY("gfx942") "%s" SQUEEZED, validate), 1, "");
    expect_in(ran.out, "\nv_exp_f32 assumed 1088 10 1\n");
    expect_in(ran.out, "\n1088 outputs, 10 mismatches\n");

    const char *text = read_file("softmma-mismatches/gfx942-v_exp_f32-seed1.probe", NULL);
    expect_in(text, "# Results of Fake 0 (gfx942, HIP 5.2.21153).");
    expect_in(text, "\narch gfx942\nprobe v_exp_f32\n");
    expect_in(text, " # the executor gives ");
    expect_in(expect_exit(shell("softmma replay softmma-mismatches"), 1, "").out,
              "\n0 passed, 10 failed\n");

    ran = expect_exit(shell(FAULTY("gfx942") "%s -o again --json | xargs", validate), 0, "");
    expect_in(ran.out,
              "probe: v_exp_f32, evidence: assumed, outputs: 1088, mismatches: 10, ulps: 1, "
              "file: again/gfx942-v_exp_f32-seed1.probe");
    SUCCEEDS("diff -r softmma-mismatches again");
}
END_TEST

START_TEST(f64_may_be_as_coarse_as_amd_states) {
    outcome ran = SUCCEEDS(FAULTY("gfx90a") "softmma validate --instruction v_rcp_f64" SQUEEZED);
    expect_in(ran.out, "\nv_rcp_f64 ~ assumed 50112 ok 268"); /* nearly 2^28 */
}
END_TEST

START_TEST(a_mnemonic_stands_for_all_its_forms) {
    const char *validate = CARD("gfx1201") "softmma validate --cases 1 --instruction";
    expect_output(shell("%s v_div_scale_f32 | grep -o '^v_[^ ]*' | xargs", validate), 0,
                  "v_div_scale_f32.denominator v_div_scale_f32.numerator v_div_scale_f32.vcc\n");
    expect_in(SUCCEEDS("%s v_exp_f32" SQUEEZED, validate).out, "\nv_exp_f32 measured 128 ok\n");
    expect_exit(shell("%s v_div_scale", validate), 2, "v_div_scale");
    expect_exit(shell("%s v_cvt_scalef32_f32_fp8", validate), 2, "v_cvt_scalef32_f32_fp8");
    expect_exit(shell("%s v_exp_f32 --arch gfx942", validate), 2, "v_exp_f32");
}
END_TEST

START_TEST(a_capture_keeps_every_case) {
    outcome ran = SUCCEEDS(FAULTY("gfx950") "softmma capture --instruction v_exp_f32");
    expect_in(ran.out,
              "\n2112 cases in 1 probe files in softmma-capture; 21 unlike the executor\n");
    expect_in(expect_exit(shell("softmma replay softmma-capture"), 1, "").out,
              "\n2091 passed, 21 failed\n");

    SUCCEEDS(CARD("gfx950") "softmma capture --instruction v_cvt_scalef32_sr_pk32_fp6_f32 -o wide");
    expect_output(shell("softmma replay wide"), 0, "2880 passed, 0 failed\n");
    expect_output(shell(CARD("gfx950") "softmma replay --backend hip wide"), 0,
                  "2880 passed, 0 failed\n");
    expect_exit(shell(CARD("gfx942") "softmma replay --backend hip wide"), 3,
                "the GPU is not gfx950");
    expect_exit(shell("softmma fit wide"), 2, "no cases");

    SUCCEEDS("sed -i '1s/Fake/Other/' softmma-capture/*");
    expect_exit(shell(CARD("gfx950") "softmma capture --instruction v_exp_f32"), 2,
                "another device");
}
END_TEST

START_TEST(a_failure_keeps_the_rows_before_it) {
    outcome ran = expect_exit(
        shell(CARD("gfx1100") "FAKE_HIP_FAULT=v_log_f16 softmma validate --quick --cases 1"), 3,
        "stopped at the probe v_log_f16, after 2 of");
    expect_in(ran.out, "\nv_exp_f32 ");
    ck_assert_ptr_null(strstr(ran.out, "mismatches"));
}
END_TEST

#define HEADER "arch gfx1100\\nprobe v_rcp_f32\\n"

START_TEST(files_may_be_written_by_hand) {
    expect_output(
        shell("printf '" HEADER "f0 3fc00000 0 | 3f2aaaaa # 1.5\\r\\n\\n0 0 0|7F800000\\n"
              "probe v_sin_f32\\nf0 1 0 | 6\\n0 1 0 | 0' >a.probe; softmma replay a.probe"),
        0, "4 passed, 0 failed\n");
}
END_TEST

START_TEST(bad_files_are_refused_by_line) {
    static const char *const cases[][2] = {
        {"f0 0 0 | 0", "a.probe:1: a case must follow"},
        {"probe v_rcp_f32", "a.probe:1: a probe line must follow"},
        {"arch gfx9000", "a.probe:1: "},
        {"arch gfx1100\\nprobe v_div_scale_f32",
         "a.probe:2: gfx1100 has no probe 'v_div_scale_f32'"},
        {HEADER "f0 0 | 0",
         "a.probe:3: a case of v_rcp_f32 is 3 hexadecimal words, a bar, and 1 more"},
        {HEADER "f0 0 0 0", "a.probe:3: a case of"},
        {HEADER "f0 0 0 | 0 0", "a.probe:3: a case of"},
        {HEADER "f0 123456789 0 | 0", "a.probe:3: a case of"},
        {HEADER "1f0 0 0 | 0", "a.probe:3: MODE may have"},
        {HEADER "%03000d", "a.probe:3: this is not a line of text"},
    };
    for (int i = 0; i < COUNT(cases); i++)
        expect_exit(shell("printf '%s' >a.probe; softmma replay a.probe", cases[i][0]), 2,
                    cases[i][1]);
    expect_exit(shell("echo arch sm_90 >a.probe; softmma replay a.probe"), 3, "only AMD's");
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, every_probe_of_a_generic_code_object_runs, 0, 2);
    tcase_add_test(tests, a_last_bit_is_caught_saved_and_replayed);
    tcase_add_test(tests, f64_may_be_as_coarse_as_amd_states);
    tcase_add_test(tests, a_mnemonic_stands_for_all_its_forms);
    tcase_add_test(tests, a_capture_keeps_every_case);
    tcase_add_test(tests, a_failure_keeps_the_rows_before_it);
    tcase_add_test(tests, files_may_be_written_by_hand);
    tcase_add_test(tests, bad_files_are_refused_by_line);
}
