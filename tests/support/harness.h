/* What every test program shares. Each defines add_tests(), and harness.c runs them. */
#ifndef SOFTMMA_TEST_HARNESS_H
#define SOFTMMA_TEST_HARNESS_H

#include <check.h>
#include <softmma/softmma.h>
#include <stdbool.h>
#include <string.h>

#include "analysis/inputs.h"

void add_tests(TCase *tests);

/* Unlike ck_assert, costs nothing while it holds, so it can stand in a long loop. */
#define EXPECT(condition, ...)                                                                     \
    do {                                                                                           \
        if (!(condition)) ck_abort_msg(__VA_ARGS__);                                               \
    } while (0)

#define OK(call) EXPECT((call) == SOFTMMA_OK, "%s failed: %s", #call, softmma_last_error())

/* The call must fail with `status`, and its message must hold `words`. */
#define FAILS(call, status, words)                                                                 \
    EXPECT((call) == (status) && strstr(softmma_last_error(), words),                              \
           "%s did not fail with %s and '%s'; the last error is: %s", #call, #status, words,       \
           softmma_last_error())

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Zeroed memory, freed when the test ends. */
void *test_alloc(size_t bytes);

/* Returns `object`, and releases it when the test ends. Later objects go first. */
void *test_defer(void (*release)(void *), void *object);

/* A context, destroyed when the test ends. `kernel` may be NULL. */
softmma_context *test_context(softmma_backend backend, const char *kernel, int threads);

const softmma_instruction *test_instruction(const char *arch, const char *name);

#endif
