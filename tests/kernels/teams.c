/* GEMM beside the caller's own threads. The progress callback runs inside GEMM's team, so it can
 * ask OpenMP about that. */
#include "problem.h"

#include <fenv.h>
#include <omp.h>
#include <pthread.h>

enum { THREADS = 4 };

typedef struct call {
    softmma_gemm_desc desc;
    softmma_status status;
    int team_size, level;
    struct call *meanwhile; /* made from another thread while this one is under way */
} call;

static void *make_call(void *argument) {
    call *c = argument;
    omp_set_num_threads(THREADS);
    c->status = softmma_gemm(NULL, &c->desc);
    return NULL;
}

static int look_around(void *user, double done) {
    (void)done;
    call *c = user;
    c->team_size = omp_get_num_threads();
    c->level = omp_get_active_level();
    pthread_t thread;
    if (c->meanwhile && pthread_create(&thread, NULL, make_call, c->meanwhile) == 0)
        pthread_join(thread, NULL);
    c->meanwhile = NULL;
    return 0;
}

static const void *expected;

static void prepare(call *calls, int count) {
    arithmetic x = arithmetic_of("gfx942", "v_mfma_f32_16x16x16_f16");
    softmma_gemm_desc desc = make_problem(&(rng){1}, &x, 128, 256, 128);
    expected = run_problem(test_context(SOFTMMA_BACKEND_CPU, NULL, 1), desc, NULL);
    for (call *c = calls; c < calls + count; c++) {
        *c = (call){desc, SOFTMMA_INVALID};
        c->desc.d.data = guarded_d(&desc);
        c->desc.progress = look_around;
        c->desc.progress_user = c;
    }
}

static void expect_result(const call *c) {
    OK(c->status);
    expect_same(&c->desc, expected, c->desc.d.data, "beside other threads");
}

START_TEST(inside_a_parallel_region_no_threads_are_added) {
    call calls[THREADS];
    prepare(calls, THREADS);
    omp_set_max_active_levels(2);
#pragma omp parallel for num_threads(THREADS)
    for (int i = 0; i < THREADS; i++)
        make_call(&calls[i]);
    for (int i = 0; i < THREADS; i++) {
        expect_result(&calls[i]);
        ck_assert_int_eq(calls[i].level, 1);
    }
}

START_TEST(a_call_gets_the_threads_that_others_leave) {
    call calls[3];
    prepare(calls, 3);
    calls[0].meanwhile = &calls[1];
    make_call(&calls[0]);
    make_call(&calls[2]);
    for (int i = 0; i < 3; i++) {
        expect_result(&calls[i]);
        ck_assert_int_eq(calls[i].team_size, i == 1 ? 1 : THREADS);
    }
}

START_TEST(the_modes_of_openmps_threads_are_ignored_and_kept) {
    call c;
    prepare(&c, 1);
    int kept = 0;
    /* LLVM's OpenMP gives a team the modes that this thread has outside it. */
    fesetround(FE_DOWNWARD);
#pragma omp parallel num_threads(THREADS)
    fesetround(FE_DOWNWARD);
    make_call(&c);
#pragma omp parallel num_threads(THREADS) reduction(+ : kept)
    {
        kept = fegetround() == FE_DOWNWARD;
        fesetround(FE_TONEAREST);
    }
    fesetround(FE_TONEAREST);
    expect_result(&c);
    ck_assert_int_eq(kept, THREADS);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, inside_a_parallel_region_no_threads_are_added);
    tcase_add_test(tests, a_call_gets_the_threads_that_others_leave);
    tcase_add_test(tests, the_modes_of_openmps_threads_are_ignored_and_kept);
}
