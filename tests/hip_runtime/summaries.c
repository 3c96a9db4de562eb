/* When SOFTMMA_HIP_SUMMARY prints, and what. tests/executor/summary checks the counts. */
#include "shell.h"

#include <stdlib.h>

enum { SKIPPED = 77 };

#define RUN "SOFTMMA_HIP_SUMMARY=1 ./a.out module.co ./plugin.so "
#define SUMMARY(kernel) "softmma-hip: summary of kernel " kernel " on gfx942\n"

START_TEST(each_kernel_is_summed_up_once) {
    write_text("plugin.hip", "#include <hip/hip_runtime.h>\n__device__ int state;\n"
                             "extern \"C\" __global__ void twice() { state *= 2; }\n"
                             "extern \"C\" int run_twice() { twice<<<1, 1>>>(); return 0; }\n");
    SUCCEEDS("softmma-hipcc --genco plugin.hip -o module.co && "
             "softmma-hipcc -fPIC -shared plugin.hip -o plugin.so && "
             "softmma-hipcc -Wall -Wextra -Werror \"$SOURCES/summaries.hip\"");
    expect_output(shell("SOFTMMA_HIP_SUMMARY=0 ./a.out module.co ./plugin.so 2>&1"), 0,
                  "unloaded\nclosed\nending\n");
    expect_output(shell(RUN "2>&1 | grep -v '^ '"), 0,
                  SUMMARY("twice") "unloaded\n" SUMMARY("twice") "closed\nending\n" /* */
                  SUMMARY("columns") SUMMARY("twice"));

    /* Strides of 32 and 2 give each half of the wave 31 conflicts and 1. */
    outcome ran = SUCCEEDS(RUN "2>&1 | sed 's|at .*/|at |'");
    expect_words(ran, SUMMARY("columns") "  2 launches, 2 blocks in all, waves of 64 lanes\n");
    expect_words(ran, "  LDS: 8192 bytes a block, and up to 100 dynamic\n");
    expect_words(ran, "  LDS bank conflicts: 64\n"
                      "     conflicts      accesses  ways\n"
                      "            64             2    32  ds_write_b32 at summaries.hip:12\n"
                      "             0             2     1  ds_read_b32 at summaries.hip:14\n");

    ran = expect_exit(shell(RUN "fault"), 134, "(hipErrorIllegalAddress)\n" SUMMARY("columns"));
    expect_exit(ran, 134, "3 blocks in all, waves of 64 lanes\n  the last launch failed");
}
END_TEST

void add_tests(TCase *tests) {
    if (system("softmma-hipcc -dumpmachine >/dev/null")) exit(SKIPPED); /* NOLINT(*-processor) */
    use_scratch_folder(tests);
    tcase_add_test(tests, each_kernel_is_summed_up_once);
}
