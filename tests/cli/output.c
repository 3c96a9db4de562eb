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
        if (output_open(&first, "d.npy") || output_open(&second, "e.npy")) _Exit(1);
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
    tcase_add_test(tests, json_escapes_and_nests);
}
