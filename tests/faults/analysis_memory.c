/* The commands that give a verdict, without memory. Each must say so, or else give the verdict that
 * it gives with the memory. Some make hundreds of allocations, so ever fewer of the later ones are
 * tried unless ALL_ALLOCATIONS is set. */
#include "shell.h"

#include <stdlib.h>

#define ONE_CASE "--cases 1 --instruction mma.m16n8k8.f32.f16.f16.f32"

static const char *const commands[] = {
    "explain --arch sm_90 a.npy b.npy",
    "explain \"$VECTORS\"/model/modifiers.txt",
    "compare --arch sm_90,gfx942 --html report a.npy b.npy",
    "identify --arch gfx908 --threads 1 a.npy b.npy split.npy",
    "identify --arch sm_90 --threads 1 a.npy b.npy split.npy",
    "compare --arch sm_90 --transpose-b batch.npy batch.npy",
    "identify --arch gfx908 --threads 1 --transpose-b batch.npy batch.npy squares.npy",
    ("validate --quick --threads 1 --backend cpu --arch sm_90 " ONE_CASE)};

static const char *const gpu_commands[] = {"validate --quick --threads 1 " ONE_CASE,
                                           "capture " ONE_CASE};

/* With fewer outputs an f32 chain matches too, and the process keeps the kernel made for that. */
static void write_inputs(void) {
    enum { ELEMENTS = 8 * 16 };
    uint16_t values[2][ELEMENTS];
    input_fill(&(rng){1}, values, 2 * ELEMENTS, SOFTMMA_F16, INPUT_NORMAL);
    write_npy("a.npy", "<f2", "8, 16", values[0], sizeof values[0]);
    write_npy("b.npy", "<f2", "16, 8", values[1], sizeof values[1]);
    write_npy("batch.npy", "<f2", "2, 8, 16", values, sizeof values);
    SUCCEEDS("softmma gemm --arch gfx908 --transpose-b batch.npy batch.npy -o squares.npy");
    SUCCEEDS("softmma gemm --arch gfx908 --slice-k 8 a.npy b.npy -o split.npy");
}

static void expect_no_other_verdict(const char *command) {
    outcome granted = shell("softmma %s", command);
    ck_assert_int_le(granted.status, 1);
    int refusals = 0;
    for (int doomed = 0;; doomed += getenv("ALL_ALLOCATIONS") ? 1 : 1 + doomed / 12) {
        outcome ran = shell("DOOMED=%d softmma-faulty %s", doomed, command);
        expect_exit(ran, ran.status, ", 0 held");
        if (ran.status == 3)
            expect_exit(ran, 3, "out of memory"), refusals++;
        else
            expect_output(ran, granted.status, granted.out);
        if (strstr(ran.err, "all granted")) break;
    }
    ck_assert_int_gt(refusals, 0);
}

START_TEST(a_verdict_survives_each_allocation) {
    write_inputs();
    expect_no_other_verdict(commands[_i]);
}
END_TEST

/* Meson names a fake GPU with a fault, so that there is a mismatch to save. */
START_TEST(a_gpus_verdict_survives_each_allocation) {
    expect_no_other_verdict(gpu_commands[_i]);
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, a_verdict_survives_each_allocation, 0, COUNT(commands));
    if (getenv("FAKE_HIP_FAULT"))
        tcase_add_loop_test(tests, a_gpus_verdict_survives_each_allocation, 0, COUNT(gpu_commands));
}
