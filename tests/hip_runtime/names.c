/* The library under each of its names. $RELEASE loads it by one, and $LIBRARIES is its folder. */
#include "shell.h"

/* HIP 6 forgets an error at the next call that succeeds. What is lacking is named only once. */
START_TEST(the_name_decides_the_release) {
    outcome ran = shell("LD_LIBRARY_PATH=\"$LIBRARIES\" \"$RELEASE\" libamdhip64.so.%d", _i);
    expect_output(ran, 0, _i == 6 ? "604 801 801 0\n" : "702 801 801 801\n");
    ck_assert_str_eq(ran.err,
                     "softmma-hip: hipProfilerStart is not implemented (hipErrorNotSupported)\n");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_name_decides_the_release, 6, 8);
}
