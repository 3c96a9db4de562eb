/* softmma compare. Python's tests check its statistics against exact fractions. */
#include "shell.h"

/* The outputs are 1 + 3 * 2^-25 and 2^-15. Hopper cuts the first to 1, which is 3/4 ULP short.
 * gfx90a rounds it up, and flushes the second's subnormal factor. */
static void write_operands(const char *a) {
    write_npy(a, "<f2", "2, 2", VALUES(uint16_t, 0x3c00, 0x0e00, 0x0200, 0));
    write_npy("b.npy", "<f2", "2, 1", VALUES(uint16_t, 0x3c00, 0x0c00));
}

START_TEST(it_measures_each_architecture) {
    write_operands("a.npy");
    expect_output(shell("softmma compare --arch mi250x,h100 a.npy b.npy | tr -s ' ' | tail -n +4"),
                  0,
                  "arch evidence rounded median 99% worst bias inputs outputs overflows\n"
                  "gfx90a measured 50.0% 0.25 8.39e+06 8.39e+06 -256 1 0 0\n"
                  "sm_90 measured 50.0% 0 0.75 0.75 -0.75 0 0 0\n\n"
                  "equal bits gfx90a\n"
                  "sm_90 0.0%\n\n"
                  "The worst element is D[1,0] on gfx90a.\n"
                  " softmma explain --arch gfx90a --type f16 --element 1,0 a.npy b.npy\n");
    outcome ran = SUCCEEDS("softmma compare --json --arch h100 a.npy b.npy");
    expect_words(ran, "\"correctly_rounded\": 0.5,");
    expect_words(ran, "\"max_ulps\": 0.75,");
}
END_TEST

START_TEST(by_default_it_takes_each_arithmetic_once) {
    write_operands("a.npy");
    expect_output(shell("softmma compare a.npy b.npy | awk '$2 ~ /ed$/ { printf \"%%s \", $1 }'"),
                  0, "gfx908 gfx90a gfx942 gfx1100 gfx1201 sm_70 sm_80 sm_90 ");
}
END_TEST

START_TEST(it_counts_overflows) {
    write_npy("a.npy", "<f2", "1, 1", VALUES(uint16_t, 0x6400)); /* 1024 */
    expect_words(SUCCEEDS("softmma compare --json --arch gfx942 --output-type f16 a.npy a.npy"),
                 "\"overflows\": 1,");
    write_npy("b.npy", "<f2", "1, 1", VALUES(uint16_t, 0x3e00)); /* 1.5 */
    const char *command = "softmma compare --json --arch gfx942 --output-type";
    expect_words(SUCCEEDS("%s i8 a.npy b.npy", command), "\"overflows\": 1,");
    expect_words(SUCCEEDS("%s i8 b.npy b.npy", command), "\"overflows\": 0,");
    expect_words(SUCCEEDS("%s fp8 b.npy b.npy", command), "\"d\": \"e4m3_fnuz\"");
}
END_TEST

/* 0.005 is 3 * 2^-9 in OCP's e4m3, but `explain --type e4m3_fnuz` would make it 5 * 2^-10. */
START_TEST(it_gives_no_command_that_would_explain_other_inputs) {
    write_npy("a.npy", "<f4", "1, 1", VALUES(float, 0.005F));
    const char *command = "softmma compare --json --arch sm_90,gfx942 --type e4m3 a.npy a.npy";
    expect_output(shell("%s | grep -o '\"command\": .' | head -n 2", command), 0,
                  "\"command\": \"\n\"command\": n\n");
}
END_TEST

/* 0.005 squared is 9 * 2^-18 in OCP's e4m3, and 25 * 2^-20 in FNUZ. */
START_TEST(each_architecture_rounds_to_its_own_fp8) {
    write_npy("a.npy", "<f4", "1, 1", VALUES(float, 0.005F));
    const char *orders[] = {"gfx1201,gfx942", "gfx942,gfx1201"};
    for (int i = 0; i < 2; i++) {
        SUCCEEDS("softmma compare --json --arch %s --type fp8 a.npy a.npy >report", orders[i]);
        expect_output(shell("grep -c '\"correctly_rounded\": 1,' report"), 0, "2\n");
        expect_words(SUCCEEDS("grep -m 1 -o 'softmma explain --arch gfx942[^\"]*' report | sh"),
                     "2.384185791e-05");
    }
    write_npy("bits.npy", "|u1", "1, 1", VALUES(uint8_t, 0x38));
    expect_exit(shell("softmma compare --arch sm_90,gfx942 --type fp8 --bits bits.npy bits.npy"), 2,
                "--stored");
}
END_TEST

START_TEST(it_counts_the_inputs_that_a_format_loses) {
    write_npy("a.npy", "<f4", "1, 2", VALUES(float, 288, -0.0F));
    write_npy("bytes.npy", "|V1", "1, 2", VALUES(uint8_t, 0x79, 0x80)); /* the same in e4m3 */
    write_npy("b.npy", "<f4", "2, 1", VALUES(float, 1, 1));
    const char *inputs[] = {"--type fp8 a.npy", "--type e4m3 a.npy", "--type e4m3 bytes.npy",
                            "--type fp8 --stored-a e4m3 bytes.npy"};
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++) {
        outcome ran = SUCCEEDS("softmma compare --json --arch gfx942 %s b.npy", inputs[i]);
        expect_words(ran, "\"correctly_rounded\": 0,");
        expect_words(ran, "\"overflows\": 1,");
        expect_words(ran, "\"overflowed_inputs\": 1,");
        expect_words(ran, "\"unsigned_zeros\": 1,");
    }
    outcome ran = SUCCEEDS("softmma compare --arch gfx942 --type fp8 --saturate a.npy b.npy");
    expect_words(ran, "100.0%");
    expect_words(ran, "On gfx942, 1 inputs are beyond their format's range, and saturate.");
    expect_exit(shell("softmma compare --type fp9 a.npy b.npy"), 2, "fp9");
    expect_exit(shell("softmma compare --output-type fp9 a.npy b.npy"), 2, "fp9");
}
END_TEST

START_TEST(a_file_name_stays_text_in_the_command_and_on_the_page) {
    write_operands("-<b>it's $x&.npy");
    SUCCEEDS("softmma compare --html page.html --arch gfx90a,sm_90 -- -* b.npy >report");
    expect_words(SUCCEEDS("tail -n 1 report | sh"), "D[1,0] on gfx90a");
    const char *page = read_file("page.html", NULL);
    ck_assert(strstr(page, "-&#60;b&#62;it") && !strstr(page, "<b>"));
}
END_TEST

START_TEST(the_page_has_its_plots_and_needs_nothing_else) {
    write_operands("a.npy");
    SUCCEEDS("softmma compare --html - --arch gfx90a,sm_90 a.npy b.npy >page.html");
    expect_output(shell("grep -c 'Histogram of errors' page.html"), 0, "2\n");
    expect_output(shell("grep -c 'Map of errors' page.html"), 0, "2\n");
    expect_output(shell("grep -E 'src=|href=|url\\(|<script' page.html"), 1, "");
}
END_TEST

START_TEST(bad_requests_are_refused_and_leave_the_page) {
    write_operands("a.npy");
    write_npy("empty.npy", "<f2", "0, 2", "", 0);
    write_text("page.html", "old");
    expect_exit(shell("softmma compare --html page.html b.npy b.npy"), 2, "shapes do not fit");
    ck_assert_str_eq(read_file("page.html", NULL), "old");
    expect_exit(shell("softmma compare empty.npy b.npy"), 2, "empty");
    expect_exit(shell("softmma compare --arch gfx942,mi300x a.npy b.npy"), 2, "named twice");
    expect_exit(shell("softmma compare --arch gfx942, a.npy b.npy"), 2, "architecture");
    expect_exit(shell("softmma compare --arch gfx1100 --type f64 a.npy b.npy"), 3, "gfx1100");
    expect_exit(shell("softmma compare --arch gfx950 --strict a.npy b.npy"), 3, "strict");
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folder(tests);
    tcase_add_test(tests, it_measures_each_architecture);
    tcase_add_test(tests, by_default_it_takes_each_arithmetic_once);
    tcase_add_test(tests, it_counts_overflows);
    tcase_add_test(tests, it_gives_no_command_that_would_explain_other_inputs);
    tcase_add_test(tests, each_architecture_rounds_to_its_own_fp8);
    tcase_add_test(tests, it_counts_the_inputs_that_a_format_loses);
    tcase_add_test(tests, a_file_name_stays_text_in_the_command_and_on_the_page);
    tcase_add_test(tests, the_page_has_its_plots_and_needs_nothing_else);
    tcase_add_test(tests, bad_requests_are_refused_and_leave_the_page);
}
