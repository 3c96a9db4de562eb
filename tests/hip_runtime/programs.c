/* HIP programs, compiled with AMD's headers and run as a user does. $SOURCES is this folder. */
#include "shell.h"

#include <stdlib.h>

enum { SKIPPED = 77 };

#define HIPCC(...) SUCCEEDS("softmma-hipcc -Wall -Wextra -Werror " __VA_ARGS__)
#define PLUGIN " -fgpu-allow-device-init \"$SOURCES/plugin.hip\""

static void expect_printing(void) {
    expect_output(shell("./program samples"), 0, SUCCEEDS("./program host_samples").out);
    expect_output(shell("./program threads | sort -n"), 0, SUCCEEDS("seq 0 499").out);
}

static void expect_fault(const char *part, const char *error, const char *words) {
    outcome ran = expect_output(expect_exit(shell("./program %s", part), 0, words), 0, error);
    ck_assert_msg(!strstr(strstr(ran.err, "softmma-hip: ") + 1, "softmma-hip: "), "%s", ran.err);
}

/* gfx90a's grids meet in hardware, and gfx1201's in memory. */
START_TEST(kernels_have_what_they_ask_for) {
    const char *arch = _i ? "gfx1201" : "gfx90a";
    HIPCC("--offload-arch=%s \"$SOURCES/kernels.hip\" -o program %s", arch,
          _i ? "--offload-compress" : "");
    expect_words(shell("./program arch"), _i ? arch : "gfx90a:sramecc+:xnack-");
    SUCCEEDS("./program launches && ./program variables");
    SUCCEEDS("./program cooperation && SOFTMMA_HIP_SEED=1 ./program cooperation");
    SUCCEEDS("./program heap && SOFTMMA_HIP_SEED=1 ./program heap");
    expect_printing();
    expect_fault("assert", "hipErrorLaunchFailure\n", "n == 2' failed");
    expect_fault("stray", "hipErrorIllegalAddress\n", "kernels.hip:");
    expect_exit(shell("SOFTMMA_ARCH=gfx942 ./program variables"), 1, "hipErrorNoBinaryForGpu");
    if (_i) return;

    HIPCC("--offload-arch=gfx90a --genco -o module.co" PLUGIN);
    expect_output(shell("./program modules module.co"), 0, "ended at 43\n");
    HIPCC("--offload-arch=gfx90a -fPIC -shared -o plugin.so" PLUGIN);
    expect_output(shell("./program plugin ./plugin.so"), 0, "ended at 84\nended at 84\n");
}
END_TEST

START_TEST(buffered_printf_prints_the_same) {
    HIPCC("-mprintf-kind=buffered \"$SOURCES/kernels.hip\" -o program");
    expect_printing();
}
END_TEST

START_TEST(device_code_links_across_files) {
    HIPCC("--offload-arch=gfx1100 -fgpu-rdc \"$SOURCES/caller.hip\" -o program" PLUGIN);
    expect_output(shell("./program"), 0, "42\nended at 42\n");
}
END_TEST

/* hipSPARSELt has a way to say which architecture the drop-in libraries take. */
START_TEST(the_device_is_one_that_the_code_is_for) {
    write_text("arch.hip", "#include <hip/hip_runtime.h>\n"
                           "#include <hipsparselt/hipsparselt.h>\n"
                           "__device__ int needs_device_code;\n"
                           "extern \"C\" void softmma_hip_set_default_arch(const char *);\n"
                           "int main(int, char **arguments) {\n"
                           "    softmma_hip_set_default_arch(arguments[1]);\n"
                           "    hipDeviceProp_t device;\n"
                           "    char *name;\n"
                           "    if (hipGetDeviceProperties(&device, 0)) return 1;\n"
                           "    if (hipsparseLtGetArchName(&name)) return 1;\n"
                           "    printf(\"%s %s\\n\", device.gcnArchName, name);\n"
                           "}\n");
    HIPCC("--offload-arch=gfx950,gfx90a,gfx1201 arch.hip -lhipsparselt -o program");
    expect_output(shell("./program gfx950"), 0, "gfx950:sramecc+:xnack- gfx950\n");
    expect_output(shell("./program gfx942"), 0, "gfx90a:sramecc+:xnack- gfx90a\n");
    expect_output(shell("SOFTMMA_ARCH=gfx1201 ./program gfx950"), 0, "gfx1201 gfx1201\n");
}
END_TEST

void add_tests(TCase *tests) {
    /* The driver says what it lacks, and how to get it. */
    if (system("softmma-hipcc -dumpmachine >/dev/null")) exit(SKIPPED); /* NOLINT(*-processor) */
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, kernels_have_what_they_ask_for, 0, 2);
    tcase_add_test(tests, buffered_printf_prints_the_same);
    tcase_add_test(tests, device_code_links_across_files);
    tcase_add_test(tests, the_device_is_one_that_the_code_is_for);
}
