/* HIP programs, compiled and run as a user does. $SOURCES is this folder. */
#include "shell.h"

#define BUILD(...) SUCCEEDS("softmma-hipcc -Wall -Wextra -Werror -o program " __VA_ARGS__)

enum { ABORTED = 128 + 6, CRASHED = 128 + 11 };

START_TEST(the_language_is_hips) {
    BUILD("--offload-arch=gfx1100 -O1 \"$SOURCES/language.hip\"");
    SUCCEEDS("./program");
    expect_exit(shell("SOFTMMA_ARCH=gfx1201 ./program"), 1,
                "compiled for gfx1100, but the device is gfx1201");
}
END_TEST

START_TEST(lanes_meet_as_on_a_gpu) {
    BUILD("--offload-arch=%s \"$SOURCES/lanes.hip\"", _i ? "gfx1201" : "gfx950");
    SUCCEEDS("./program && SOFTMMA_HIP_SEED=1 ./program");
}
END_TEST

static const struct {
    const char *name, *place, *cause;
} faults[] = {
    {"some_lanes", "kernel some_lanes, block (2, 0, 0), thread (64, 0, 0), wave 1, lane 0:",
     "faults.hip:9 is reached by only some lanes: lane 6 of wave 1 ended the kernel"},
    {"short_wave", "kernel any_lanes", "needs all 64 lanes"},
    {"modifier", "kernel any_lanes", "takes no CBSZ"},
    {"matrix_or_barrier", "lane 0:", "lane 16 of wave 0 waits at the barrier"},
    {"skipped_barrier", "lane 0:", "cannot complete: lane 6 of wave 1 ended the kernel"},
    {"two_barriers", "lane 0:", "cannot complete: lane 1 of wave 0 waits at the barrier"},
    {"plain_launch", "block (1, 0, 0)", "needs a launch by hipLaunchCooperativeKernel"},
    {"absent_block", "block (1, 0, 0)", "the grid's sync cannot complete"},
    {"large_total", "kernel write_static", "needs 65556 bytes of shared memory"},
};

static const struct {
    const char *name, *result, *cause;
} refusals[] = {
    {"large_block", "hipErrorInvalidConfiguration, 0 wrong\n",
     "kernel bounded: a block of 32 x 33"},
    {"empty_grid", "hipErrorInvalidConfiguration, 0 wrong\n", "a grid of 0 blocks along y"},
    {"large_grid", "hipErrorCooperativeLaunchTooLarge, 0 wrong\n", "at most 1024 blocks"},
    {"bounds", "hipErrorLaunchFailure, 0 wrong\n", "__launch_bounds__ limit of 128"},
    {"large_dynamic", "hipErrorInvalidValue, 0 wrong\n", "past gfx942's limit of 65536"},
};

START_TEST(what_a_gpu_hides_is_reported) {
    BUILD("-g \"$SOURCES/faults.hip\"");
    for (int i = 0; i < COUNT(faults); i++) {
        outcome ran = shell("ulimit -c 0; ./program %s; exit $?", faults[i].name);
        expect_exit(expect_exit(ran, ABORTED, faults[i].place), ABORTED, faults[i].cause);
    }
    for (int i = 0; i < COUNT(refusals); i++) {
        outcome ran = shell("./program %s", refusals[i].name);
        expect_output(expect_exit(ran, 0, refusals[i].cause), 0, refusals[i].result);
    }
    expect_exit(shell("ulimit -c 0; ./program null; exit $?"), CRASHED, "kernel write_global");
    SUCCEEDS("SOFTMMA_HIP_LAX_BARRIERS=1 ./program skipped_barrier");
    expect_exit(shell("./program absent_wave"), 0, "warning: wave 1 ended the kernel without");

    expect_output(shell("./program missing_barrier"), 0, "hipSuccess, 0 wrong\n");
    outcome seeded = SUCCEEDS("SOFTMMA_HIP_SEED=1 OMP_NUM_THREADS=1 ./program missing_barrier");
    ck_assert(!strstr(seeded.out, " 0 wrong"));
    expect_output(shell("SOFTMMA_HIP_SEED=1 OMP_NUM_THREADS=3 ./program missing_barrier"), 0,
                  seeded.out);
    expect_output(shell("SOFTMMA_HIP_SEED=1 ./program never_cleared"), 0, "hipSuccess, 2 wrong\n");

    /* A guard for each of these threads' stacks would take twice the mappings that Linux allows. */
    expect_output(shell("OMP_NUM_THREADS=64 ./program many_stacks"), 0, "hipSuccess, 0 wrong\n");
}
END_TEST

static const struct {
    const char *arguments, *source, *words;
} slips[] = {
    {"--offload-arch=gfx1030", "", "unknown target 'gfx1030'; the targets are gfx908,"},
    {"absent.hip", "", "absent.hip"},
    {"-o", "", "-o needs a value"},
    {"", "\nvoid f() { k<<<1, 1>>(); }", "slip.hip:2: expected >>>"},
    {"", "void f() {\n\n  extern __shared__ int x; }", "slip.hip:3: extern __shared__"},
    {"", "#include <hip/hip_runtime.h>\n__global__ void k() {}\nvoid f() { k<<<1,\n1>>>(); oops; }",
     "slip.hip:4:"},
    {"",
     "#include <hip/hip_runtime.h>\n"
     "__global__ void k(int x) { asm(\"v_mov_b32 %0, 1\" : \"=v\"(x)); }",
     "assembly cannot run on the CPU"},
    {"--offload-arch=gfx1100",
     "float f() { return __builtin_amdgcn_mfma_f64_4x4x4f64(1, 2, 3, 0, 0, 0); }",
     "has no such builtin"},
    {"--offload-arch=gfx1100",
     "#include <rocwmma/rocwmma.hpp>\nusing namespace rocwmma;\n"
     "template <class Use> fragment<Use, 16, 16, 16, float> x;\n"
     "void f() { mma_sync(x<accumulator>, x<matrix_a>, x<matrix_b>, x<accumulator>); }",
     "no matrix instruction for these types"},
};

START_TEST(assumed_arithmetic_is_named_once_or_refused) {
    write_text(
        "zero.hip",
        "#include <hip/hip_runtime.h>\n"
        "typedef float four __attribute__((vector_size(16)));\n"
        "__global__ void zero() { (void)__builtin_amdgcn_mfma_f32_16x16x4f32(0, 0, four{}, 0, 0, "
        "0); }\n"
        "int main() { zero<<<8, 64>>>(); zero<<<8, 64>>>(); return hipDeviceSynchronize(); }\n");
    BUILD("--offload-arch=gfx950 zero.hip");
    expect_output(shell("./program 2>&1"), 0,
                  "HIP (softmma): warning: the arithmetic of v_mfma_f32_16x16x4_f32 on gfx950 is "
                  "assumed, so the low bits are a guess; the rule is gfx942's\n");
    expect_exit(shell("SOFTMMA_STRICT=1 ./program"), ABORTED, "SOFTMMA_STRICT refuses it");
}
END_TEST

START_TEST(slips_are_named) {
    write_text("slip.hip", slips[_i].source);
    expect_exit(shell("softmma-hipcc slip.hip %s", slips[_i].arguments), 1, slips[_i].words);
    SUCCEEDS("test ! -e a.out");
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folder(tests);
    tcase_add_test(tests, the_language_is_hips);
    tcase_add_loop_test(tests, lanes_meet_as_on_a_gpu, 0, 2);
    tcase_add_test(tests, what_a_gpu_hides_is_reported);
    tcase_add_test(tests, assumed_arithmetic_is_named_once_or_refused);
    tcase_add_loop_test(tests, slips_are_named, 0, COUNT(slips));
}
