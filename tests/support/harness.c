#include "harness.h"

#include <stdlib.h>

typedef struct owned {
    struct owned *next;
    void (*release)(void *);
    void *object;
    max_align_t memory[];
} owned;

static owned *latest;

static owned *own(size_t bytes) {
    owned *item = calloc(1, sizeof *item + bytes);
    EXPECT(item, "out of memory");
    item->next = latest;
    return latest = item;
}

void *test_alloc(size_t bytes) {
    return own(bytes)->memory;
}

void *test_defer(void (*release)(void *), void *object) {
    owned *item = own(0);
    item->release = release;
    return item->object = object;
}

static void release_context(void *context) {
    softmma_context_destroy(context);
}

softmma_context *test_context(softmma_backend backend, const char *kernel, int threads) {
    softmma_context *context;
    softmma_context_desc desc = {sizeof desc, backend, .threads = threads, .kernel = kernel};
    OK(softmma_context_create(&context, &desc));
    return test_defer(release_context, context);
}

const softmma_instruction *test_instruction(const char *arch, const char *name) {
    const softmma_instruction *instruction;
    OK(softmma_instruction_find(arch, name, &instruction));
    return instruction;
}

static void free_owned(void) {
    while (latest) {
        owned *next = latest->next;
        if (latest->release) latest->release(latest->object);
        free(latest);
        latest = next;
    }
}

int main(int argc, char **argv) {
    TCase *tests = tcase_create("tests");
    tcase_add_checked_fixture(tests, NULL, free_owned);
    add_tests(tests);
    Suite *suite = suite_create(argc ? argv[0] : "softmma");
    suite_add_tcase(suite, tests);

    /* In one process, since the library leaves OpenMP's threads after a fork. */
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return !passed;
}
