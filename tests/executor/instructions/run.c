/* Runs the cases in kernels/ for each target, on each of the host's instruction sets, with the
 * checks and without. Their expected values are worked out from AMD's ISA guides. */
#include "harness.h"
#include "objects.h"

#include <stdio.h>

enum { MOST_THREADS = 256, MOST_ENTRIES = 256, DATA_BYTES = 4096, GROUPS = 40 };

typedef struct logged {
    uint32_t found, wanted, line, counts;
} logged;

static struct {
    _Alignas(64) char data[DATA_BYTES];
    char gap[DATA_BYTES];
    logged log[MOST_ENTRIES * MOST_THREADS];
} memory;

static glob_t objects;

static bool find(void *context, uint64_t address, smx_region *region) {
    (void)context;
    const smx_range ranges[] = {{memory.data, sizeof memory.data},
                                {memory.gap + 2050, 4}, /* half of each of two words */
                                {(char *)memory.log, sizeof memory.log}};
    for (int i = 0; i < COUNT(ranges); i++)
        if (address - (uintptr_t)ranges[i].start < ranges[i].size) {
            *region = (smx_region){ranges[i]};
            return true;
        }
    return false;
}

/* A case has one wave, in a line, unless its name says otherwise. */
static smx_shape shape_of(const smx_kernel *kernel) {
    uint32_t threads = strstr(kernel->name, "_waves") ? MOST_THREADS : kernel->lanes;
    uint32_t groups = strstr(kernel->name, "_groups") ? GROUPS : 1;
    if (strstr(kernel->name, "_box"))
        return (smx_shape){{4, 2, threads / 8 * groups}, {4, 2, threads / 8}};
    uint32_t more_lds = strstr(kernel->name, "_odd_lds") ? 2 : 0;
    return (smx_shape){{threads * groups, 1, 1}, {threads, 1, 1}, more_lds};
}

static struct {
    int count;
    char text[8 * sizeof(smx_error)];
} said;

static void hear(void *context, const char *message) {
    (void)context;
    size_t used = strlen(said.text);
    snprintf(said.text + used, sizeof said.text - used, "%s\n", message);
    said.count++;
}

static const char *words_of(const smx_object *object, const smx_kernel *kernel, const char *kind) {
    char symbol[256];
    snprintf(symbol, sizeof symbol, "%s.%s", kernel->name, kind);
    return smx_object_variable(object, symbol).start;
}

static void run_case(const char *path, const smx_object *object, smx_program *program,
                     const smx_kernel *kernel, bool has_checks) {
    const char *failure = words_of(object, kernel, "failure");
    const char *report = words_of(object, kernel, "report");
    if ((failure || report) && !has_checks) return;

    void *parameters[] = {memory.data, memory.log};
    smx_launch launch = {program,
                         kernel,
                         shape_of(kernel),
                         {.packed = parameters, .packed_bytes = sizeof parameters},
                         .host = {.find = find, .report = has_checks ? hear : NULL},
                         .resident_groups = GROUPS};
    smx_error error = {0};
    memset(&memory, 0, sizeof memory);
    memset(&said, 0, sizeof said);
    bool has_ended = smx_run(&launch, &error);
    if (!has_ended) hear(NULL, error.message);

    EXPECT(failure ? !has_ended && strstr(said.text, failure) : has_ended, "%s: %s %s: %s", path,
           kernel->name, has_ended ? "should have failed" : "failed", said.text);
    EXPECT(!report || (said.count == (*report != 0) && strstr(said.text, report)),
           "%s: %s should report \"%s\", not: %s", path, kernel->name, report, said.text);

    int checked = 0;
    for (const logged *l = memory.log; l < memory.log + COUNT(memory.log); l++) {
        checked += l->counts;
        EXPECT(l->found == l->wanted, "%s, line %u: thread %td has %#x, not %#x", path, l->line,
               (l - memory.log) % MOST_THREADS, l->found, l->wanted);
    }
    EXPECT(checked || failure || report, "%s: %s expects nothing", path, kernel->name);
}

START_TEST(each_case_holds) {
    const char *path = objects.gl_pathv[_i];
    smx_object *object = test_object(path);
    EXPECT(smx_object_kernel_at(object, 0), "%s has no case", path);
    for (size_t k = 0; k == 0 || softmma_cpu_kernel(k); k++) {
        smx_error error;
        smx_program *program = smx_program_create(object, &error);
        smx_program_use_kernel(program, softmma_cpu_kernel(k));
        for (size_t i = 0; smx_object_kernel_at(object, i); i++)
            for (int has_checks = 0; has_checks < 2; has_checks++)
                run_case(path, object, program, smx_object_kernel_at(object, i), has_checks);
        smx_program_destroy(program);
    }
    smx_object_destroy(object);
}
END_TEST

void add_tests(TCase *tests) {
    objects = test_objects("*.cases");
    tcase_add_loop_test(tests, each_case_holds, 0, (int)objects.gl_pathc);
}
