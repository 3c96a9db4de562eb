/* What explain, compare and identify share: one call's settings, memory and threads.
 *
 * This folder is written over the public API and serves both the command line and Python, so it
 * writes only to the streams that it is given. */
#ifndef SOFTMMA_SESSION_H
#define SOFTMMA_SESSION_H

#include "batches.h"

#include <softmma/softmma.h>
#include <stdbool.h>

typedef struct session {
    const softmma_context *context;
    int threads;                /* 0 takes OpenMP's number */
    softmma_progress *progress; /* or NULL */
    void *progress_user;

    /* The arguments that name the inputs in a command to paste, ending with NULL. If there are
     * none, commands are written as Python calls. */
    const char *const *operands;
    softmma_format fixed_format; /* if the inputs have the product's values only in this one */
    axes batch;                  /* the inputs' batch axes, by which positions are named */
    bool skips_splits;           /* identify tries plain chains alone, for a quick diagnosis */

    struct allocation *allocations;
    char error[1024];
} session;

/* Frees everything that the session's calls returned. */
void session_end(session *s);

/* Frees what has been allocated since `mark` was the session's `allocations`. */
void session_release(session *s, const struct allocation *mark);

/* Why the session's call failed. */
const char *session_error(const session *s);

void session_set_error(session *s, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define REFUSE(s, status, ...) (session_set_error(s, __VA_ARGS__), (status))

/* Returns from the calling function if `call`, which gives a softmma_status, fails. */
#define ATTEMPT(call)                                                                              \
    do {                                                                                           \
        softmma_status attempted_ = (call);                                                        \
        if (attempted_ != SOFTMMA_OK) return attempted_;                                           \
    } while (0)

/* Zeroed memory that lasts until the session ends, or NULL. */
void *session_allocate(session *s, int64_t count, size_t size);

/* Points `pointer` at `count` such elements, or returns from the calling function. */
#define ALLOCATE(s, pointer, count)                                                                \
    do {                                                                                           \
        if (!((pointer) = session_allocate(s, count, sizeof *(pointer))))                          \
            return SOFTMMA_NO_MEMORY;                                                              \
    } while (0)

/* Reports the fraction done, and fails if the caller wants to stop. */
softmma_status session_poll(session *s, double done);

/* softmma_gemm that can be stopped, while the fraction done stays at `done`. */
softmma_status session_gemm(session *s, softmma_gemm_desc desc, double done);

/* Calls `task` for each index below `count`, on the session's threads. */
typedef void session_task(void *argument, int64_t index);
void session_parallel(const session *s, session_task *task, void *argument, int64_t count);

static inline int64_t least(int64_t x, int64_t y) {
    return x < y ? x : y;
}
static inline int64_t ceil_div(int64_t x, int64_t y) {
    return (x + y - 1) / y;
}

#endif
