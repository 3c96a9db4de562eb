/* Stopping and stepping in paths.hip, and the ways to give commands. */
#include "debugging.h"

#define PATHS " \"$SOURCES/paths.hip\""

/* The numbers of the lines that were shown, and then the values that were printed. */
static void expect_trail(const char *commands, const char *trail) {
    write_text("shown", expect_exit(debug("./a.out", commands), 0, "").out);
    expect_output(
        shell("sed -n 's/^\\([0-9]\\+\\) .*/\\1/p; s/^[^ ]* = /=/p' shown | xargs echo -n"), 0,
        trail);
}

static void expect_stepping(void) {
    expect_trail("start; next 12; quit", "17 18 19 20 18 19 20 18 19 20 18 21 24");
    expect_trail("tbreak 21 thread 67; next 6; print other; quit", "21 22 23 27 28 29 30 =-634");
    expect_trail("break 19 if k == 2 && t == 9; step 2; print sum; finish; next; quit",
                 "19 11 12 =22 19 20");
    expect_trail("break twice block 1 thread 5; c; p x; c; p x; c; p x; c", "11 =5 11 =6 11 =7");
    expect_trail("break 19 thread 1; ignore 1 4; c; p k; p blockIdx.x; quit", "19 =1 =1");
    expect_trail("break 24 thread 3; break 29 thread 3; p tile[124]; quit", "29 =-250");
    expect_trail("break 26; p total; thread 3; p total; quit", "27 =-994 27 =30");
    expect_trail("display k; display t; break 19 thread 2; next 2; quit", "19 =0 =2 20 18 =0 =2");
    expect_trail("break 28; p tile[3]; p tile[64]; p/d tile[64]; quit", "28 =30 =<unwritten> =0");
    expect_trail("break 30; thread 64; frame; p total; thread 0; p other; quit",
                 "30 28 28 =-610 30 =770");

    outcome ran = debug("./a.out", "break 5 thread 4 if 0; break factorial thread 9 if n == 2; bt; "
                                   "frame 2; print n; print rest; frame 0; finish; finish; quit");
    expect_words(ran, "#0  factorial (n=2) at paths.hip:5\n#1  factorial (n=3) at paths.hip:6\n"
                      "#2  factorial (n=4) at paths.hip:6\n#3  paths (out=0x");
    expect_words(expect_words(ran, "n = 4\nrest = <not yet declared>\n"), "It returned 2.\n");
    expect_words(ran, "It returned 6.\n");

    ran = debug("./a.out", "break 6 thread 3; thread 2; print n; thread 100; info threads; quit");
    expect_words(expect_words(ran, "is not active"), "n = <in a call that it skipped>");
    expect_words(ran, "(127, 0, 0), not started\n");
    expect_words(debug("./a.out", "break 30; next; next; next"), "ended, and the program runs on");
}

static const struct {
    const char *place, *words;
} idle[] = {
    {"other.hip:19", "matches no code of the kernels that ran"},
    {"paths.hip:40", "matches no code of the kernels that ran"},
    {"paths.hip:32", "matches no code of the kernels that ran"},
    {"nowhere", "matches no code of the kernels that ran"},
    {"unused", "no thread came there"},
    {"19 block 2", "but not that one. The grid was 2 x 1 x 1, in blocks of 128 x 1 x 1"},
    {"22 thread (4, 0, 0)", "but not that one"},
    {"19 if k == 3", "its condition never held"},
    {"19 if j == 3", "The condition of breakpoint 1 fails: there is no j here"},
    {"19 if k ==", "is wanted at the end"},
    {"19 thread 1,2,3,4", "a block or a thread is X, X,Y or X,Y,Z"},
};

static void expect_ways_of_asking(void) {
    const char *result = "out[124] is 30\n";
    for (int i = 0; i < COUNT(idle); i++)
        expect_words(expect_words(SUCCEEDS("softmma debug -b '%s' ./a.out", idle[i].place), result),
                     idle[i].words);
    expect_words(SUCCEEDS("SOFTMMA_DEBUG='batch; break 27 thread 3' ./a.out"), "total = 30\n");
    expect_words(SUCCEEDS("SOFTMMA_DEBUG='batch; run; print t' ./a.out"), "before the command");
    expect_words(SUCCEEDS("echo 'b 27 thread 3' >x; softmma debug -x x -ex 'p total' ./a.out"),
                 "total = 30\nout[124] is 30\n");
    expect_exit(shell("softmma debug -ex 'quit 5' ./a.out"), 5, "");
    expect_exit(shell("softmma debug -b 19 false"), 1, "never loaded softmma's HIP runtime");
    expect_exit(shell("softmma debug ./missing"), 2, "cannot run");
    expect_output(shell("echo data | softmma debug --batch cat"), 0, "data\n");

    /* An empty line repeats, and the prompt is on the terminal although the output is not. */
    outcome typed = SUCCEEDS("printf 'b 17\\nr\\nn\\n\\np k\\nq\\n' | "
                             "script -qec 'SOFTMMA_DEBUG=1 ./a.out >/dev/null' /dev/null");
    expect_words(expect_words(typed, "(softmma) "), "k = 0");
}

static void expect_stops_at_mistakes(void) {
    outcome ran = debug("./a.out stray", "run; print t; print other; continue");
    expect_words(ran, "Stopped at that mistake, block (0, 0, 0), thread (77, 0, 0), in paths at "
                      "paths.hip:30\n");
    expect_words(expect_exit(ran, 7, "it writes 4 bytes"), "t = 77\nother = -694\n");

    ran = expect_exit(debug("./a.out no barrier", ""), 0, "paths.hip:29");
    expect_words(expect_words(ran, "Stopped at that mistake"), "total = ");
}

START_TEST(a_build_with_g_can_be_followed) {
    BUILD("-g %s" PATHS, _i ? "-O0 --offload-arch=gfx1100" : "--offload-arch=gfx942");
    expect_stepping();
    expect_stops_at_mistakes();
    if (_i == 0) expect_ways_of_asking();
}
END_TEST

START_TEST(optimized_code_has_what_is_left) {
    BUILD("-g -O3" PATHS);
    outcome ran = debug("./a.out", "break 30 thread 70; p t; p rounds; p stray; p tile[0]; "
                                   "p out[0]; p $arg1; p $lane; info registers exec; quit");
    expect_words(expect_words(ran, "t = 70\n"),
                 "rounds = 3\nstray = <optimized out>, stray@entry = 0\n");
    expect_words(expect_words(ran, "rebuild with -g -O0"), "out@entry is what the launch gave it");
    expect_words(ran, "$arg1 = 3\n$lane = 6\nexec  0xffffffffffffffff\n");
}
END_TEST

START_TEST(code_with_no_lines_has_instructions) {
    BUILD("-g0" PATHS);
    outcome ran = debug("./a.out", "break paths block 1 thread 65; next; info locals; print $v0; "
                                   "info registers/d v0; break *+8; c; print $pc; stepi; quit");
    expect_words(expect_words(ran, "use stepi"), "rebuild with -g");
    expect_words(expect_words(ran, "$v0 = 65\n"), "$pc = 8\n");
    expect_words(ran, "lane 56         120         121");
}
END_TEST

void add_tests(TCase *tests) {
    prepare(tests);
    tcase_add_loop_test(tests, a_build_with_g_can_be_followed, 0, 2);
    tcase_add_test(tests, optimized_code_has_what_is_left);
    tcase_add_test(tests, code_with_no_lines_has_instructions);
}
