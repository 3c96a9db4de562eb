/* Clocks, and the calls that they time. */
#include "bench.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

static double now(bool wall) {
    struct timespec t;
    clock_gettime(wall ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID, &t);
    return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

void time_in_turn(timed *list, int count, int64_t repeats, bool wall) {
    for (int64_t repeat = 0; repeat < repeats; repeat++)
        for (timed *t = list; t < list + count; t++) {
            double start = now(wall);
            t->run(t->argument);
            double seconds = now(wall) - start;
            t->best = repeat ? fmin(t->best, seconds) : seconds;
        }
}

static void run_gemm(const void *argument) {
    const gemm_call *call = argument;
    must(softmma_gemm(call->context, &call->desc));
}

timed checked_gemm(const gemm_call *call) {
    run_gemm(call);
    check_workload(&call->desc);
    return (timed){run_gemm, call};
}

/* Room for A, B and D, kept from one shape to the next. */
static float *values;
static int64_t capacity;

static void run_sgemm(const void *argument) {
    const softmma_gemm_desc *desc = argument;
    int m = (int)desc->m, n = (int)desc->n, k = (int)desc->k;
    float *a = values, *b = a + desc->batch * m * k, *d = b + desc->batch * k * n;
    for (int64_t i = 0; i < desc->batch; i++)
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a + i * m * k, k,
                    b + i * k * n, n, 0, d + i * m * n, n);
}

timed sgemm_like(const softmma_gemm_desc *desc) {
    int64_t needed = desc->batch * ((desc->m + desc->n) * desc->k + desc->m * desc->n);
    if (needed > capacity) {
        free(values);
        values = allocate(needed * sizeof *values);
        capacity = needed;
    }
    for (int64_t i = 0; i < needed; i++)
        values[i] = (float)(i % 1021 - 510) / 293;
    return (timed){run_sgemm, desc};
}
