/* Output files survive failures and signals, and JSON is well formed. */
#include "support/output.h"
#include "analysis/json.h"
#include "shell.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define PRODUCT "softmma gemm --arch sm_90 \"$VECTORS\"/gemm/a.npy \"$VECTORS\"/gemm/b.npy"

#define DRAWING "softmma layout --arch gfx1201 v_wmma_f32_16x16x16_f16 --operand D"

static void expect_only_the_old_file(void) {
    expect_output(shell("ls -A && cat d.npy"), 0, "d.npy\nold");
}

START_TEST(a_failure_leaves_the_old_file) {
    write_text("d.npy", "old");
    expect_exit(shell(PRODUCT " --clamp -o d.npy"), 2, "CLAMP");
    expect_only_the_old_file();
    expect_exit(shell("ulimit -f 1; " PRODUCT " -o d.npy"), 2, "cannot write d.npy: File too");
    expect_only_the_old_file();
}
END_TEST

START_TEST(a_signal_leaves_the_old_file) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    write_text("d.npy", "old");
    pid_t child = fork();
    if (child == 0) {
        signal(signals[_i], SIG_DFL);
        output first, second;
        if (output_open(&first, "d.npy", FILE_NPY) || output_open(&second, "e.npy", FILE_NPY))
            _Exit(1);
        fputs("new", first.file);
        fflush(first.file);
        raise(signals[_i]);
        _Exit(0);
    }
    int status;
    waitpid(child, &status, 0);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == signals[_i]);
    expect_only_the_old_file();
}
END_TEST

START_TEST(unwritable_places_are_named) {
    expect_exit(shell(PRODUCT " -o /dev/full"), 2, "No space left");
    expect_exit(shell("softmma list >/dev/full"), 2, "cannot write standard output");
    expect_exit(shell(PRODUCT " -o absent/d.npy"), 2, "cannot write absent/d.npy");
    expect_exit(shell(PRODUCT " -o ."), 2, "Is a directory");
    expect_exit(shell(PRODUCT " -o ''"), 2, "empty");
}
END_TEST

START_TEST(links_and_permissions_are_kept) {
    SUCCEEDS("echo old >d.npy && chmod 604 d.npy && ln -s d.npy link && " PRODUCT " -o link");
    SUCCEEDS("test -L link && cmp d.npy \"$VECTORS\"/gemm/d.npy");
    SUCCEEDS("umask 027 && " PRODUCT " -o new.npy");
    expect_output(shell("stat -c %%a d.npy new.npy"), 0, "604\n640\n");
}
END_TEST

static void copy_operands(void) {
    SUCCEEDS("cp \"$VECTORS\"/gemm/[ab].npy . && cp \"$VECTORS\"/gemm/d.npy c.npy && chmod u+w *");
}

static void expect_operands_whole(void) {
    SUCCEEDS("g=\"$VECTORS\"/gemm; cmp a.npy \"$g\"/a.npy && cmp b.npy \"$g\"/b.npy && cmp c.npy "
             "\"$g\"/d.npy");
}

START_TEST(an_output_is_never_an_input) {
    static const char *const endings[] = {"a.npy b.npy -o a.npy",
                                          "a.npy b.npy c.npy -o ./c.npy",
                                          "a.npy b.npy -o hard",
                                          "a.npy b.npy -o soft",
                                          "a.npy soft -o b.npy",
                                          "- b.npy -o a.npy <a.npy",
                                          "/dev/stdin b.npy -o a.npy <a.npy",
                                          "a.npy b.npy -o /dev/stdin <a.npy",
                                          "a.npy b.npy -o /proc/self/fd/5 5>>b.npy",
                                          "a.npy b.npy -o - >>a.npy",
                                          "a.npy b.npy -o /dev/stdout 1<>b.npy"};
    copy_operands();
    SUCCEEDS("ln a.npy hard && ln -s b.npy soft");
    for (int i = 0; i < COUNT(endings); i++)
        expect_exit(shell("softmma gemm --arch sm_90 %s", endings[i]), 2, "same file as the input");
    expect_exit(shell("cat a.npy | softmma gemm --arch sm_90 - b.npy -o /dev/stdin"), 2,
                "same file");
    expect_exit(shell("softmma compare a.npy b.npy --html /dev/fd/3 3>>a.npy"), 2, "same file");
    expect_exit(shell("softmma identify a.npy b.npy c.npy >>c.npy"), 2, "same file");
    expect_operands_whole();
}
END_TEST

START_TEST(an_output_spares_files_of_other_kinds) {
    copy_operands();
    expect_exit(shell("softmma compare --html a.npy b.npy c.npy"), 2, "a.npy is a .npy file");
    expect_exit(shell(DRAWING " --svg a.npy"), 2, "a.npy is a .npy file");
    expect_operands_whole();
    write_text("cases", "# Mine\n\narch gfx942\n");
    write_bytes("weights", "\x10\0\0\0", 4);
    expect_exit(shell(PRODUCT " -o cases"), 2, "cases is a vector file");
    expect_exit(shell(DRAWING " --svg weights"), 2, "weights is a binary file");
    for (int again = 0; again < 2; again++)
        SUCCEEDS(DRAWING " --svg drawing && softmma compare --arch h100 --html page a.npy b.npy");
    expect_exit(shell(DRAWING " --svg page"), 2, "page is an HTML page");
    expect_exit(shell(PRODUCT " -o drawing"), 2, "drawing is an SVG drawing");
}
END_TEST

START_TEST(two_outputs_are_never_one_file) {
    copy_operands();
    const char *compare = "softmma compare --arch h100 a.npy b.npy";
    expect_exit(shell("%s --html page >page", compare), 2, "same file as standard output");
    expect_exit(shell("%s --html /dev/stdout --json", compare), 2, "where --json goes");
    expect_exit(shell(DRAWING " --svg - --csv"), 2, "where the text goes");
    SUCCEEDS("%s --html - >one && %s --html /dev/stdout | cmp - one", compare, compare);
    SUCCEEDS("%s --html /dev/null --json >/dev/null", compare);
    SUCCEEDS("cp \"$VECTORS\"/model/modifiers.txt . && echo earlier >log.txt && softmma replay . "
             ">>log.txt");
}
END_TEST

START_TEST(an_open_file_is_appended_to) {
    static const char *const endings[] = {"/dev/stdout >>log", "/dev/stderr 2>>log",
                                          "/dev/fd/7 7>>log",  "/proc/self/fd/1 >>log",
                                          "link >>log",        "/proc/$$/fd/8 8>&-"};
    SUCCEEDS("ln -s /dev/stdout link && echo old | cat - \"$VECTORS\"/gemm/d.npy >expected");
    for (int i = 0; i < COUNT(endings); i++)
        SUCCEEDS("echo old >log; exec 8>>log; (" PRODUCT " --quiet -o %s) && cmp log expected",
                 endings[i]);
    SUCCEEDS("{ echo old; " PRODUCT " -o /dev/stdout; } >log && cmp log expected");
}
END_TEST

START_TEST(a_dangling_link_is_written_through) {
    SUCCEEDS("mkdir x y && ln -s x/second first && ln -s ../y/d.npy x/second && " PRODUCT
             " -o first");
    SUCCEEDS("test -L first && test -L x/second && cmp y/d.npy \"$VECTORS\"/gemm/d.npy");
    expect_exit(shell("ln -s circle circle && " PRODUCT " -o circle"), 2, "Too many levels");
    expect_exit(shell("ln -s absent/d.npy far && " PRODUCT " -o far"), 2, "cannot write far");
}
END_TEST

START_TEST(json_is_utf8_whatever_the_name) {
    json out = {open_file("out.json", "w")};
    /* Latin-1, three good characters, an overlong one, a surrogate, one too large and one cut. */
    json_string(&out, NULL,
                "\xe9.\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80.\xc0\xaf.\xed\xa0\x80.\xf4\x90\x80\x80."
                "\xe2\x82");
    fclose(out.file);
    expect_output(shell("sed 's/.ufffd/x/g' out.json"), 0,
                  "\"x.\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80.xx.xxx.xxxx.xx\"");

    copy_operands();
    SUCCEEDS("mv a.npy caf\xe9.npy && softmma compare --json --arch h100 --html page caf\xe9.npy "
             "b.npy >out.json");
    SUCCEEDS("iconv -f utf-8 out.json page >/dev/null");
    SUCCEEDS("eval \"$(softmma compare --arch h100 caf\xe9.npy b.npy | grep 'softmma explain')\"");
}
END_TEST

START_TEST(json_escapes_and_nests) {
    json out = {open_file("out.json", "w")};
    json_begin_object(&out, NULL);
    json_string(&out, "path", "a\"b\\c\n");
    json_begin_array(&out, "none");
    json_end_array(&out);
    json_begin_array(&out, "some");
    json_number(&out, NULL, NAN);
    json_number(&out, NULL, 0.5);
    json_bits(&out, NULL, 0x3c, 4);
    json_end_array(&out);
    json_end_object(&out);
    fclose(out.file);
    ck_assert_str_eq(read_file("out.json", NULL),
                     "{\n  \"path\": \"a\\\"b\\\\c\\u000a\",\n  \"none\": [],\n"
                     "  \"some\": [\n    null,\n    0.5,\n    \"0x003c\"\n  ]\n}\n");
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folder(tests);
    tcase_add_test(tests, a_failure_leaves_the_old_file);
    tcase_add_loop_test(tests, a_signal_leaves_the_old_file, 0, 3);
    tcase_add_test(tests, unwritable_places_are_named);
    tcase_add_test(tests, links_and_permissions_are_kept);
    tcase_add_test(tests, an_output_is_never_an_input);
    tcase_add_test(tests, an_output_spares_files_of_other_kinds);
    tcase_add_test(tests, two_outputs_are_never_one_file);
    tcase_add_test(tests, an_open_file_is_appended_to);
    tcase_add_test(tests, a_dangling_link_is_written_through);
    tcase_add_test(tests, json_is_utf8_whatever_the_name);
    tcase_add_test(tests, json_escapes_and_nests);
}
