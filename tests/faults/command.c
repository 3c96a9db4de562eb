/* The command line without memory, on a full disk, under Ctrl-C and under limits. */
#include "shell.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#define A_AND_B "\"$VECTORS\"/gemm/a.npy \"$VECTORS\"/gemm/b.npy"
#define SAMPLE(name) "\"$SAMPLES\"/" name
#define LAYOUT "layout --arch gfx1201 v_wmma_f32_16x16x16_f16 --operand D"

/* A sanitizer reserves terabytes of addresses, and holds on to freed memory. */
#if SANITIZED
#define CAPPED "ulimit -t 5; "
#else
#define CAPPED "ulimit -t 1; ulimit -v 262144; "
#endif

static long peak_kib_of_replaying(int cases) {
    outcome ran = SUCCEEDS("{ echo 'arch gfx942'; echo 'instruction v_mfma_f32_32x32x2_f32'; "
                           "yes '3f800000 0 | 40400000 0 | 3f800000 | 40800000' | head -n %d; } | "
                           "softmma replay --threads 1 -",
                           cases);
    ck_assert_int_eq(strtol(ran.out, NULL, 10), cases);
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_maxrss;
}

/* It stands first, since the peak is that of all children so far. */
START_TEST(ten_times_the_cases_take_no_more_memory) {
    long before = peak_kib_of_replaying(20000);
    ck_assert_int_lt(peak_kib_of_replaying(200000), before + 1024);
}
END_TEST

START_TEST(false_claims_and_endless_lines_are_refused_within_the_caps) {
    write_npy("a.npy", "<f2", "100000, 100000", VALUES(uint16_t, 1, 2));
    expect_exit(shell(CAPPED "softmma gemm --arch sm_90 a.npy a.npy -o d"), 2, "truncated");
    expect_exit(shell(CAPPED "cat a.npy | softmma gemm --arch sm_90 - a.npy -o d"), 2, "truncated");
    expect_exit(shell(CAPPED "yes | softmma gemm --arch sm_90 - a.npy -o d"), 2, "not a .npy");
    expect_exit(shell(CAPPED "yes | softmma gemm --arch sm_90 -:f16:4x4 a.npy -o d"), 2,
                "more bytes");
    expect_exit(shell(CAPPED "echo >raw; softmma gemm --arch sm_90 raw:f16:99999x99999 a.npy -o d"),
                2, "take");
    expect_exit(shell(CAPPED "yes | tr -d '\\n' | softmma replay -"), 2, "limit of 65536 bytes");
    expect_exit(shell(CAPPED "softmma replay /dev/zero"), 2, "binary");
}
END_TEST

/* The file has a hole of 64 GiB, which could be neither held nor read in that time. */
START_TEST(only_the_named_tensor_is_read) {
    char header[256] = "\xf8\0\0\0\0\0\0\0"
                       "{\"big\": {\"dtype\": \"U8\", \"shape\": [68719476736], \"data_offsets\": "
                       "[0, 68719476736]},"
                       "\"w\": {\"dtype\": \"I8\", \"shape\": [1, 1], \"data_offsets\": "
                       "[68719476736, 68719476737]}}";
    size_t length = 8 + strlen(header + 8);
    memset(header + length, ' ', sizeof header - length);
    write_bytes("model", header, sizeof header);
    SUCCEEDS("truncate -s +64G model && printf '\\7' >>model");
    SUCCEEDS(CAPPED "softmma gemm --threads 1 --arch sm_90 model:w model:w -o d.npy");
    expect_npy("d.npy", "<i4", "1, 1", VALUES(int32_t, 49));
}
END_TEST

static void write_filled(const char *path, const char *shape, int count, float value) {
    float *values = test_alloc(count * sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = value;
    write_npy(path, "<f4", shape, values, count * sizeof *values);
}

START_TEST(threads_that_cannot_be_had_are_done_without) {
    static const char *const limits[] = {"export OMP_STACKSIZE=1000000G",
                                         "export GOMP_STACKSIZE=1000000G", "ulimit -v 150000",
                                         "ulimit -s 1000000; ulimit -v 500000"};
    const char *start = limits[_i];
    SUCCEEDS("%s; softmma gemm --threads 64 --backend reference --arch sm_90 " A_AND_B " -o out",
             start);
    expect_output(shell("cmp out \"$VECTORS\"/gemm/d.npy && ls -A"), 0, "out\n");
    SUCCEEDS("%s; OMP_NUM_THREADS=64 softmma compare " A_AND_B, start);
    SUCCEEDS("%s; softmma replay --threads 64 --backend reference \"$VECTORS\"/silicon", start);
    SUCCEEDS("%s; softmma validate --threads 64 --backend cpu --arch sm_90 --cases 1 "
             "--instruction mma.m16n8k16.f32.f16.f16.f32",
             start);
}
END_TEST

/* OpenBLAS maps 128 MiB for each thread, so these fall on both sides of each mapping. */
START_TEST(native_ends_under_any_limit_on_memory) {
    enum { BATCH = 16, SIDE = 128, OUTPUTS = BATCH * SIDE * SIDE };
    write_filled("x", "16, 128, 128", OUTPUTS, 1);
    write_filled("expected", "16, 128, 128", OUTPUTS, SIDE);
    for (int mib = 50; mib <= 1500; mib += 50)
        SUCCEEDS(
            "ulimit -t 10; ulimit -%c %d; softmma gemm --arch native --threads %d x x -o out && "
            "tail -c %zu out >got && tail -c %zu expected | cmp - got",
            "vd"[_i % 2], mib * 1024, _i < 2 ? 1 : 4, OUTPUTS * sizeof(float),
            OUTPUTS * sizeof(float));
}
END_TEST

/* Each writes the file "out". */
static const char *const writers[] = {
    "gemm --arch sm_90 " A_AND_B " -o out",
    "gemm --arch gfx942 --type bf16 --prune tile --output-type bf16 " A_AND_B " -o out",
    "gemm --arch sm_90 - \"$VECTORS\"/gemm/b.npy \"$VECTORS\"/gemm/d.npy -o out",
    LAYOUT " --svg out",
#if HAS_TENSOR_FILES
    "gemm --arch sm_90 --type f16 --transpose-b --bias " SAMPLE(
        "model.safetensors:"
        "bias") " " SAMPLE("compressed.npz:long") " " SAMPLE("model.safetensors.index.json:"
                                                             "fp4") " -o out",
#endif
};

static const char *const readers[] = {"replay \"$VECTORS\"/model/modifiers.txt", "list --json",
                                      LAYOUT " --csv"};

static outcome run_with(const char *setting, int value, const char *command) {
    write_text("out", "old");
    return shell("cat \"$VECTORS\"/gemm/a.npy | %s%d softmma-faulty %s", setting, value, command);
}

static void expect_only_the_old_file(void) {
    expect_output(shell("ls -A && cat out"), 0, "out\nold");
}

START_TEST(a_command_survives_each_allocation) {
    const char *command = _i < COUNT(writers) ? writers[_i] : readers[_i - COUNT(writers)];
    for (int doomed = 0;; doomed++) {
        outcome ran = run_with("DOOMED=", doomed, command);
        if (strstr(ran.err, "all granted")) {
            expect_exit(ran, 0, ", 0 held");
            return;
        }
        expect_exit(expect_exit(ran, 3, "out of memory"), 3, "refused, 0 held");
        expect_only_the_old_file();
    }
}
END_TEST

START_TEST(a_full_disk_leaves_the_old_file) {
    expect_exit(run_with("AT_SYNC=", 0, writers[_i]), 2, "cannot write out: No space left");
    expect_only_the_old_file();
    expect_exit(shell("ulimit -f 1; softmma %s <\"$VECTORS\"/gemm/a.npy", writers[_i]), 2,
                "cannot write out: File too large");
    expect_only_the_old_file();
}
END_TEST

START_TEST(a_full_standard_output_is_an_error) {
    expect_exit(shell("softmma %s >/dev/full", readers[_i]), 2, "cannot write standard output");
}
END_TEST

START_TEST(ctrl_c_during_output_leaves_the_old_file) {
    signal(SIGINT, SIG_DFL); /* a background job inherits it ignored */
    expect_exit(run_with("AT_SYNC=", SIGINT, writers[_i]), 128 + SIGINT, "");
    expect_only_the_old_file();
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folder(tests);
    if (!SANITIZED) tcase_add_test(tests, ten_times_the_cases_take_no_more_memory);
    if (!SANITIZED) tcase_add_loop_test(tests, threads_that_cannot_be_had_are_done_without, 0, 4);
    if (!SANITIZED) tcase_add_loop_test(tests, native_ends_under_any_limit_on_memory, 0, 4);
    if (HAS_TENSOR_FILES) tcase_add_test(tests, only_the_named_tensor_is_read);
    tcase_add_test(tests, false_claims_and_endless_lines_are_refused_within_the_caps);
    tcase_add_loop_test(tests, a_command_survives_each_allocation, 0,
                        COUNT(writers) + COUNT(readers));
    tcase_add_loop_test(tests, a_full_disk_leaves_the_old_file, 0, COUNT(writers));
    tcase_add_loop_test(tests, a_full_standard_output_is_an_error, 0, COUNT(readers));
    tcase_add_loop_test(tests, ctrl_c_during_output_leaves_the_old_file, 0, COUNT(writers));
}
