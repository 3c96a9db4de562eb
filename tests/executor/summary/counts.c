/* The summary's counts, against those worked out on paper from kernels.S and from the rules in
 * docs/summary.md. */
#include "../instructions/objects.h"
#include "executor/inspect/summary.h"
#include "harness.h"

#include <inttypes.h>
#include <stdio.h>

enum { ABSENT = -1, DYNAMIC_LDS = 32 << 10 };

static const char *const machines[] = {"gfx908.64",  "gfx90a.64",  "gfx942.64",  "gfx950.64",
                                       "gfx1100.32", "gfx1201.32", "gfx1100.64", "gfx1201.64"};

static int32_t data[64];
static smx_object *object;
static smx_program *program;
static smx_summary summary;

static bool find(void *context, uint64_t address, smx_region *region) {
    (void)context;
    *region = (smx_region){{(char *)data, sizeof data}};
    return address - (uintptr_t)data < sizeof data;
}

static void load(const char *machine) {
    char pattern[64];
    snprintf(pattern, sizeof pattern, "kernels.%s.counted", machine);
    glob_t found = test_objects(pattern);
    smx_error error;
    object = test_object(found.gl_pathv[0]);
    program = smx_program_create(object, &error);
    globfree(&found);
}

static void unload(void) {
    smx_summary_clear(&summary);
    smx_program_destroy(program);
    smx_object_destroy(object);
}

/* A block is one wave. */
static void run(const char *name, uint32_t blocks) {
    const smx_kernel *kernel = smx_object_kernel(object, name);
    void *parameters[] = {data, NULL};
    smx_launch launch = {program,
                         kernel,
                         {{blocks * kernel->lanes, 1, 1}, {kernel->lanes, 1, 1}, DYNAMIC_LDS},
                         {.packed = parameters, .packed_bytes = sizeof parameters},
                         .host = {.find = find},
                         .resident_groups = blocks};
    smx_error error;
    EXPECT(smx_summary_run(&summary, &launch, &error), "%s", error.message);
}

static smx_bank_count banks_of(const char *name) {
    smx_summary_clear(&summary);
    run(name, 1);
    EXPECT(summary.bank_count == 1, "%s has %zu counts", name, summary.bank_count);
    return summary.banks[0];
}

/* ---- Lane i is at i times a stride ---- */

/* clang-format off */
static const struct {
    const char *kernel;
    int stride;
    int conflicts[3]; /* in a wave64 with 32 banks; on gfx950; in a wave32 */
} strides[] = {
    {"read_b32",   0,   {0,       0,       0}},      /* one word, broadcast */
    {"read_u8",    1,   {0,       0,       0}},      /* four lanes to a word */
    {"read_b32",   4,   {0,       0,       0}},
    {"read_b32",   8,   {2 * 1,   1,       1}},
    {"read_b32",   128, {2 * 31,  31,      31}},     /* a column of float[][32] */
    {"read_b32",   132, {0,       0,       0}},      /* and of float[][33] */
    {"read_b32",   256, {2 * 31,  63,      31}},
    {"read_b32",   4096, {8,       8,       8}},     /* nine lanes are in LDS */
    {"write_b32",  256, {2 * 31,  2 * 31,  31}},
    {"add_u32",    0,   {0,       0,       0}},
    {"add_u32",    64,  {2 * 15,  2 * 15,  15}},
    {"read2_b32",  4,   {0,       0,       0}},      /* its two addresses are served apart */
    {"read2_b32",  8,   {4 * 1,   4 * 1,   2 * 1}},
    {"read_b64",   8,   {0,       0,       0}},
    {"read_b64",   32,  {4 * 3,   2 * 3,   2 * 3}},
    {"read_b64",   256, {4 * 15,  2 * 31,  2 * 15}},
    {"write_b64",  256, {4 * 15,  4 * 15,  2 * 15}},
    {"read2_b64",  32,  {8 * 3,   8 * 3,   4 * 3}},
    {"read_b96",   16,  {0,       0,       0}},
    {"read_b96",   128, {8 * 7,   8 * 7,   4 * 7}},
    {"read_b128",  16,  {0,       0,       0}},
    {"read_b128",  128, {8 * 7,   4 * 7,   4 * 7}},
    {"read_b128",  256, {8 * 7,   4 * 15,  4 * 7}},
    {"write_b128", 16,  {0,       0,       0}},
    {"write_b128", 64,  {8 * 3,   8 * 3,   4 * 3}},
};
/* clang-format on */

START_TEST(strides_conflict_as_worked_out) {
    load(machines[_i]);
    int column = strstr(machines[_i], "gfx950") ? 1 : strstr(machines[_i], ".32") ? 2 : 0;
    for (int i = 0; i < COUNT(strides); i++) {
        for (int lane = 0; lane < 64; lane++)
            data[lane] = lane * strides[i].stride;
        int found = (int)banks_of(strides[i].kernel).conflicts.count;
        EXPECT(found == strides[i].conflicts[column], "%s: %s with a stride of %d has %d, not %d",
               machines[_i], strides[i].kernel, strides[i].stride, found,
               strides[i].conflicts[column]);
    }
    unload();
}
END_TEST

/* ---- Two lanes in one bank, which is how the phases were measured on the cards ---- */

/* Each letter is the phase of four lanes. */
static const struct {
    const char *machine, *kernel, *phases, *source;
} measured[] = {
    {"gfx90a.64", "read_b32", "aaaaaaaabbbbbbbb", "Profiler"},
    {"gfx90a.64", "write_b128", "aabbccddeeffgghh", "Composable Kernel"},
    {"gfx942.64", "read_b64", "aaaabbbbccccdddd", "Empirical"},
    {"gfx942.64", "read_b128", "abcdbadcefghfehg", "Empirical"},
    {"gfx950.64", "read_b32", "aaaaaaaaaaaaaaaa", "rocRoller"},
    {"gfx950.64", "read_b64", "aaaaaaaabbbbbbbb", "HipKittens"},
    {"gfx950.64", "read_b96", "abcdbadcefghfehg", "HipKittens"},
    {"gfx950.64", "read_b128", "abbabaabcddcdccd", "HipKittens"},
    {"gfx950.64", "write_b64", "aaaabbbbccccdddd", "HipKittens"},
    {"gfx1100.32", "read_b128", "abcdbadc", "Empirical"},
    {"gfx1201.32", "read_b128", "aabbccdd", "Empirical"},
    {"gfx1201.64", "read_b128", "aabbccddeeffgghh", NULL},
};

START_TEST(lanes_conflict_within_their_phase_alone) {
    const char *phases = measured[_i].phases, *wanted = measured[_i].source;
    int lanes = 4 * (int)strlen(phases);
    load(measured[_i].machine);
    for (int first = 0; first < lanes; first++)
        for (int second = 0; second < first; second++) {
            memset(data, ABSENT, sizeof data);
            data[first] = 0, data[second] = 256;
            smx_conflicts found = banks_of(measured[_i].kernel).conflicts;
            bool together = phases[first / 4] == phases[second / 4];
            EXPECT(found.count == together && found.ways == 1 + together,
                   "lanes %d and %d have %" PRIu64 " conflicts", first, second, found.count);
        }
    const char *source = summary.banks->rule.source;
    ck_assert(wanted ? source && strstr(source, wanted) : !source);
    unload();
}
END_TEST

/* ---- Classes ---- */

START_TEST(instructions_count_once_in_their_class) {
    enum { WAVES = 2 + 5 };
    const uint64_t each[SMX_CLASS_COUNT] = {
        [SMX_MATRIX_CLASS] = 3,         [SMX_VECTOR_CLASS] = 3,
        [SMX_SCALAR_CLASS] = 2 + 3 * 2, [SMX_LDS_CLASS] = 3 + 1,
        [SMX_VECTOR_MEMORY_CLASS] = 1,  [SMX_SCALAR_MEMORY_CLASS] = 2,
        [SMX_BRANCH_CLASS] = 3,         [SMX_BARRIER_CLASS] = strstr(machines[_i], "gfx12") ? 2 : 1,
        [SMX_WAIT_CLASS] = 2,           [SMX_OTHER_CLASS] = 2,
    };
    load(machines[_i]);
    run("classes", 2);
    run("classes", 5);
    for (int class = 0; class < SMX_CLASS_COUNT; class++)
        EXPECT(summary.executed[class] == WAVES * each[class], "%s has %" PRIu64 " of class %s",
               machines[_i], summary.executed[class], smx_class_name(class));
    ck_assert(summary.launches == 2 && summary.blocks == WAVES && summary.matrix_count == 1);
    ck_assert_uint_eq(summary.matrices->executed, 3 * WAVES);
    ck_assert_int_eq(summary.matrices->evidence, summary.matrices->instruction->evidence);
    unload();
}
END_TEST

/* In order, the first block guesses the count at once, and each other needs a second try. */
START_TEST(contention_counts_as_on_one_thread) {
    enum { BLOCKS = 20000 };
    load("gfx942.64");
    data[0] = 0;
    run("contention", BLOCKS);
    ck_assert_int_eq(data[0], BLOCKS);
    ck_assert_uint_eq(summary.executed[SMX_VECTOR_MEMORY_CLASS], 2 * BLOCKS - 1);
    unload();
}
END_TEST

START_TEST(a_wave_counts_once_at_the_barrier_of_a_grid) {
    load("gfx90a.64");
    run("meeting", 2);
    ck_assert_uint_eq(summary.executed[SMX_BARRIER_CLASS], 2);
    unload();
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, strides_conflict_as_worked_out, 0, COUNT(machines));
    tcase_add_loop_test(tests, lanes_conflict_within_their_phase_alone, 0, COUNT(measured));
    tcase_add_loop_test(tests, instructions_count_once_in_their_class, 0, COUNT(machines));
    tcase_add_test(tests, contention_counts_as_on_one_thread);
    tcase_add_test(tests, a_wave_counts_once_at_the_barrier_of_a_grid);
}
