/* HIP programs, compiled and run as a user does. $SOURCES is this folder. */
#include "shell.h"

#include <stdlib.h>

#define HIPCC "softmma-hipcc -Wall -Wextra -Werror "
#define BUILD(...) SUCCEEDS(HIPCC "-o program " __VA_ARGS__)

enum { SKIPPED = 77 };

/* The targets of one program must have one size of wave, which its host code takes as constant. */
static const char *const families[] = {"gfx90a,gfx942,gfx950", "gfx1100,gfx1201"};
static const char *const programs[] = {"language.hip", "lanes.hip", "compiled.hip",
                                       "compiled.hip -g"};

START_TEST(programs_pass_on_each_target) {
    const char *targets = families[_i % COUNT(families)];
    BUILD("--offload-arch=%s \"$SOURCES\"/%s", targets, programs[_i / COUNT(families)]);
    SUCCEEDS("for arch in $(echo %s | tr , ' '); do echo $arch >&2; export SOFTMMA_ARCH=$arch; "
             "./program && SOFTMMA_HIP_SEED=1 ./program || exit; done",
             targets);
}
END_TEST

START_TEST(the_device_is_the_first_target_unless_another_is_named) {
    expect_exit(shell(HIPCC "--offload-arch='gfx1030;MI300X:xnack-' --offload-arch gfx1201 "
                            "--amdgpu-target=gfx90a \"$SOURCES/device.hip\""),
                0, "leaving out gfx1030");
    expect_output(shell("./a.out"), 0, "gfx942 gfx942 64\n");
    expect_output(shell("SOFTMMA_ARCH=mi250 ./a.out"), 0, "gfx90a gfx90a 64\n");
    expect_output(shell("SOFTMMA_ARCH=gfx1201 ./a.out"), 0, "gfx1201 gfx1201 32\n");
    expect_exit(shell("SOFTMMA_ARCH=gfx1100 ./a.out"), 1, "gfx1100");
}
END_TEST

START_TEST(rdna_can_have_waves_of_64) {
    SUCCEEDS("SOFTMMA_ARCH=gfx1100 " HIPCC "-mwavefrontsize64 \"$SOURCES/device.hip\"");
    expect_output(shell("./a.out"), 0, "gfx1100 gfx1100 64\n");
}
END_TEST

START_TEST(variables_append_flags_to_compiling_and_to_linking) {
    write_text("main.c",
               "#include <stdio.h>\n#include <sys/cdefs.h>\n#define QUOTED(x) __STRING(x)\n"
               "int start(void) { return puts(QUOTED(WORDS)) < 0; }\n");
    SUCCEEDS("export HIPCC_COMPILE_FLAGS_APPEND=\"-D 'WORDS=two words'\" "
             "HIPCC_LINK_FLAGS_APPEND=-Wl,--defsym=main=start; " HIPCC "-c main.c && " HIPCC
             "main.o");
    expect_output(shell("./a.out"), 0, "two words\n");
}
END_TEST

/* With the flags of a build that takes softmma's prefix for /opt/rocm. */
START_TEST(sources_of_each_kind_find_our_libraries) {
    write_text("a kernel.cu", "#include <hip_fp16.h>\n"
                              "#include <hip/hip_runtime.h>\n"
                              "__global__ void kernel(int *x) { *x = 7; }\n"
                              "void launch(int *x) { kernel<<<1, 1>>>(x); }\n");
    write_text("plain.c", "#include <hip/hip_runtime_api.h>\n#include <softmma/softmma.h>\n"
                          "double one(void) { return softmma_decode(SOFTMMA_F16, 0x3c00); }\n");
    write_text("main.cpp",
               "#include <hipblas/hipblas.h>\n"
               "#include <hipsparselt/hipsparselt.h>\n#include <rocblas/rocblas.h>\n"
               "extern \"C\" double one();\nvoid launch(int *x);\n"
               "int main(int argc, char **) {\n"
               "    int *x; rocblas_handle handle;\n"
               "    if (rocblas_create_handle(&handle) || hipMallocManaged(&x, 4)) return 2;\n"
               "    launch(x);\n"
               "    if (hipDeviceSynchronize() || hipblasDestroy(handle)) return 3;\n"
               "    printf(\"%d %g %g\", *x, one(), double(__bf16(259.0f * argc)));\n"
               "}\n");
    write_text("flags", "-std=c++11 --rocm-path=/nowhere -fno-gpu-sanitize");
    SUCCEEDS(HIPCC "@flags -c plain.c");
    BUILD("@flags -I\"$SOURCES/../../compat/hip/include\" "
          "-I\"$SOURCES/../../compat/hip/include/hip\" -x cu 'a kernel.cu' plain.o main.cpp "
          "-lrocblas -lhipblas");
    expect_output(shell("./program"), 0, "7 1 260");
}
END_TEST

/* `comment` marks the line of faults.hip that the report must name. */
static const struct {
    const char *name, *kernel, *lane, *comment;
} faults[] = {
    {"global", "kernel write_global(int*), ", "lane 5", "past the end"},
    {"null", "kernel write_global(int*), ", "lane 0", "past the end"},
    {"shared", "write_shared", "lane 1", "past LDS"},
    {"tile", "store_tile", "lane ", "too large"},
};

static const struct {
    const char *name, *result, *cause;
} refusals[] = {
    {"large_block", "hipErrorInvalidConfiguration, 0 wrong\n", "a block of 32 x 33"},
    {"empty_grid", "hipErrorInvalidConfiguration, 0 wrong\n", "a grid of 0 blocks along y"},
    {"large_grid", "hipErrorCooperativeLaunchTooLarge, 0 wrong\n", "blocks at once"},
    {"bounds", "hipErrorLaunchFailure, 0 wrong\n", "__launch_bounds__ limit of 128"},
    {"large_dynamic", "hipErrorInvalidValue, 0 wrong\n", "limit of 65536"},
    {"large_total", "hipErrorInvalidValue, 0 wrong\n", "20 static and 65536 dynamic bytes"},
};

START_TEST(mistakes_fail_the_launch) {
    BUILD("\"$SOURCES/faults.hip\"");
    for (int i = 0; i < COUNT(faults); i++) {
        outcome ran = shell("./program %s", faults[i].name);
        outcome line = SUCCEEDS("printf faults.hip:; sed -n '/%s/=' \"$SOURCES/faults.hip\" | "
                                "tr -d '\\n'",
                                faults[i].comment);
        const char *said[] = {faults[i].kernel, "block (0, 0, 0)", faults[i].lane, line.out};
        for (int j = 0; j < COUNT(said); j++)
            expect_exit(ran, 0, said[j]);
        expect_output(ran, 0, "hipErrorIllegalAddress, 0 wrong\n");
    }
    for (int i = 0; i < COUNT(refusals); i++) {
        outcome ran = shell("./program %s", refusals[i].name);
        expect_output(expect_exit(ran, 0, refusals[i].cause), 0, refusals[i].result);
    }

    expect_output(shell("./program missing_barrier"), 0, "hipSuccess, 0 wrong\n");
    outcome seeded = SUCCEEDS("SOFTMMA_HIP_SEED=1 OMP_NUM_THREADS=1 ./program missing_barrier");
    ck_assert(!strstr(seeded.out, " 0 wrong"));
    expect_output(shell("SOFTMMA_HIP_SEED=1 OMP_NUM_THREADS=3 ./program missing_barrier"), 0,
                  seeded.out);
    expect_output(shell("SOFTMMA_HIP_SEED=1 ./program never_cleared"), 0, "hipSuccess, 2 wrong\n");
}
END_TEST

static const struct {
    const char *arguments, *source, *words;
} slips[] = {
    {"--offload-arch=gfx1030", "", "unknown target 'gfx1030'; the targets are gfx908,"},
    {"absent.hip", "", "absent.hip"},
    {"-o", "", "-o needs a value"},
    {"@absent", "", "absent"},
    {"", "#include <hip/hip_runtime.h>\n__global__ void k() {}\nvoid f() { k<<<1,\n1>>>(); oops; }",
     "slip.hip:4:"},
    {"", "#include <hip/hip_runtime.h>\nvoid f();\n__global__ void k() { f(); }",
     "call to __host__ function from __global__ function"},
    {"--offload-arch=gfx1100",
     "#include <hip/hip_runtime.h>\n"
     "__global__ void k(double *x) { *x = __builtin_amdgcn_mfma_f64_4x4x4f64(1, 2, 3, 0, 0, 0); }",
     "needs target feature"},
    {"--offload-arch=gfx1100 -mwavefrontsize64", "#include <rocwmma/rocwmma.hpp>",
     "needs waves of 32 lanes"},
    {"--offload-arch=gfx1100",
     "#include <rocwmma/rocwmma.hpp>\nusing namespace rocwmma;\n"
     "template <class Use> __device__ fragment<Use, 16, 16, 16, float> x;\n"
     "__global__ void f() { mma_sync(x<accumulator>, x<matrix_a>, x<matrix_b>, x<accumulator>); }",
     "no matrix instruction for these types"},
};

START_TEST(assumed_arithmetic_is_named_once_or_refused) {
    write_text(
        "zero.hip",
        "#include <hip/hip_runtime.h>\n"
        "typedef float four __attribute__((vector_size(16)));\n__device__ four d;\n"
        "__global__ void zero() { d = __builtin_amdgcn_mfma_f32_16x16x4f32(0, 0, four{}, 0, 0, "
        "0); }\n"
        "int main() { zero<<<8, 64>>>(); zero<<<8, 64>>>(); return !!hipDeviceSynchronize(); }\n");
    BUILD("--offload-arch=gfx950 zero.hip");
    expect_output(shell("./program 2>&1"), 0,
                  "HIP (softmma): warning: the arithmetic of v_mfma_f32_16x16x4_f32 on gfx950 is "
                  "assumed, so the low bits are a guess; the rule is gfx942's\n");
    expect_exit(shell("SOFTMMA_STRICT=1 ./program"), 1, "SOFTMMA_STRICT refuses it");
}
END_TEST

START_TEST(slips_are_named) {
    write_text("slip.hip", slips[_i].source);
    expect_exit(shell("softmma-hipcc slip.hip %s", slips[_i].arguments), 1, slips[_i].words);
    SUCCEEDS("test ! -e a.out");
}
END_TEST

void add_tests(TCase *tests) {
    /* The driver says what it lacks, and how to get it. */
    if (system("softmma-hipcc -dumpmachine >/dev/null")) exit(SKIPPED); /* NOLINT(*-processor) */
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, programs_pass_on_each_target, 0, COUNT(programs) * COUNT(families));
    tcase_add_test(tests, the_device_is_the_first_target_unless_another_is_named);
    tcase_add_test(tests, rdna_can_have_waves_of_64);
    tcase_add_test(tests, variables_append_flags_to_compiling_and_to_linking);
    tcase_add_test(tests, sources_of_each_kind_find_our_libraries);
    tcase_add_test(tests, mistakes_fail_the_launch);
    tcase_add_test(tests, assumed_arithmetic_is_named_once_or_refused);
    tcase_add_loop_test(tests, slips_are_named, 0, COUNT(slips));
}
