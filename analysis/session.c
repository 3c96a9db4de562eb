#include "session.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef _OPENMP
#include <omp.h>
#else
static int omp_get_max_threads(void) {
    return 1;
}
#endif

enum { MAX_THREADS = 32 };

typedef struct allocation {
    struct allocation *next;
    max_align_t memory[];
} allocation;

void session_release(session *s, const allocation *mark) {
    while (s->allocations != mark) {
        allocation *first = s->allocations;
        s->allocations = first->next;
        free(first);
    }
}

void session_end(session *s) {
    session_release(s, NULL);
}

const char *session_error(const session *s) {
    return s->error[0] ? s->error : softmma_last_error();
}

void session_set_error(session *s, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(s->error, sizeof s->error, format, values);
    va_end(values);
}

void *session_allocate(session *s, int64_t count, size_t size) {
    ptrdiff_t bytes;
    bool fits = !__builtin_mul_overflow(count, size, &bytes);
    allocation *block = fits ? calloc(1, sizeof *block + bytes) : NULL;
    if (!block) return REFUSE(s, NULL, "out of memory for the analysis");
    block->next = s->allocations;
    s->allocations = block;
    return block->memory;
}

softmma_status session_poll(session *s, double done) {
    bool stop = s->progress && s->progress(s->progress_user, done);
    return stop ? REFUSE(s, SOFTMMA_CANCELLED, "cancelled") : SOFTMMA_OK;
}

typedef struct standstill {
    session *s;
    double done;
} standstill;

static int poll_in_place(void *user, double done) {
    (void)done;
    const standstill *at = user;
    return session_poll(at->s, at->done) != SOFTMMA_OK;
}

softmma_status session_gemm(session *s, softmma_gemm_desc desc, double done) {
    desc.progress = poll_in_place;
    desc.progress_user = &(standstill){s, done};
    return softmma_gemm(s->context, &desc);
}

typedef struct team {
    session_task *task;
    void *argument;
    int64_t count;
    atomic_llong next;
} team;

static void *work(void *argument) {
    team *t = argument;
    for (int64_t index; (index = t->next++) < t->count;)
        t->task(t->argument, index);
    return NULL;
}

/* These are not OpenMP's threads, because Python programs fork and those do not survive it. */
void session_parallel(const session *s, session_task *task, void *argument, int64_t count) {
    int64_t wanted = s->threads ? s->threads : omp_get_max_threads();
    team t = {task, argument, count};
    pthread_t helpers[MAX_THREADS];
    int started = 0;
    while (started + 1 < least(least(wanted, count), MAX_THREADS) &&
           pthread_create(&helpers[started], NULL, work, &t) == 0)
        started++;
    work(&t);
    while (started)
        pthread_join(helpers[--started], NULL);
}
