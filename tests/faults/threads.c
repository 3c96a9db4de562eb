/* Threads share contexts, ops, tiles, packed matrices and inputs. CI also runs this under
 * ThreadSanitizer. */
#include "routes.h"
#include "support/objects.h"

#include <pthread.h>

enum { THREADS = 4, ROUNDS = 3, SIDE = 32 };

typedef struct caller {
    pthread_t thread;
    const void *shared;
    softmma_status (*call)(const void *shared, const grid *d);
    grid d;
    softmma_status status;
} caller;

static pthread_barrier_t start;

static void *call_repeatedly(void *argument) {
    caller *c = argument;
    pthread_barrier_wait(&start);
    for (int i = 0; i < ROUNDS && c->status == SOFTMMA_OK; i++)
        c->status = c->call(c->shared, &c->d);
    return NULL;
}

/* Each thread has its own D, which must end as `expected`. */
static void race(softmma_status (*call)(const void *, const grid *), const void *shared,
                 const grid *expected) {
    caller callers[THREADS];
    pthread_barrier_init(&start, NULL, THREADS);
    for (caller *c = callers; c < callers + THREADS; c++) {
        *c = (caller){.shared = shared, .call = call};
        c->d = grid_new(expected->view.format, expected->rows, expected->cols, 1, 0);
        ck_assert_int_eq(pthread_create(&c->thread, NULL, call_repeatedly, c), 0);
    }
    for (caller *c = callers; c < callers + THREADS; c++)
        pthread_join(c->thread, NULL);
    pthread_barrier_destroy(&start);
    for (caller *c = callers; c < callers + THREADS; c++) {
        ck_assert_int_eq(c->status, SOFTMMA_OK);
        grid_expect(&c->d, expected, "a thread's result");
    }
}

/* 2 * 3, and a failure whose message is this thread's. */
static softmma_status multiply_scalars(const void *shared, const grid *d) {
    (void)shared;
    if (softmma_gemm(NULL, NULL) != SOFTMMA_INVALID) return SOFTMMA_INVALID;
    softmma_gemm_desc desc = SOFTMMA_GEMM_DESC_INIT;
    desc.arch = "mi300x";
    desc.m = desc.n = desc.k = 1;
    desc.a = softmma_matrix_view(&(uint16_t){0x4000}, SOFTMMA_F16, 1, SOFTMMA_ROW_MAJOR);
    desc.b = softmma_matrix_view(&(uint16_t){0x4200}, SOFTMMA_F16, 1, SOFTMMA_ROW_MAJOR);
    desc.d = d->view;
    return softmma_gemm(NULL, &desc);
}

/* It stands first, so that the threads meet whatever the library sets up at its first use. */
START_TEST(the_first_calls_may_come_at_once) {
    grid six = grid_new(SOFTMMA_F32, 1, 1, 1, 0);
    grid_set(&six, 0, 0, 0, 0x40c00000);
    race(multiply_scalars, NULL, &six);
}
END_TEST

static softmma_status follow_route(const void *shared, const grid *d) {
    return route_run(shared, d);
}

START_TEST(threads_share_a_product) {
    route r = route_new(_i, 0, 0);
    race(follow_route, &r, &r.expected);
}
END_TEST

typedef struct factors {
    const softmma_tile *tile;
    softmma_fragment *a, *b;
} factors;

static softmma_status multiply_fragments(const void *shared, const grid *d) {
    const factors *f = shared;
    softmma_fragment *sum;
    softmma_status status = softmma_fragment_create(&sum, f->tile, SOFTMMA_D);
    if (status != SOFTMMA_OK) return status;
    status = softmma_mma(sum, f->a, f->b, sum);
    if (status == SOFTMMA_OK)
        status = softmma_fragment_store(d->view.data, sum, SIDE, SOFTMMA_ROW_MAJOR);
    softmma_fragment_destroy(sum);
    return status;
}

START_TEST(threads_share_a_tile_and_its_input_fragments) {
    product p = product_plain("gfx942", "v_mfma_f32_16x16x16_f16", SIDE, SIDE, SIDE);
    softmma_tile_desc desc = {0, "gfx942", SIDE, SIDE, SIDE, SOFTMMA_F16, SOFTMMA_F16};
    const softmma_tile *tile = new_tile(test_context(_i, NULL, 2), desc);
    factors f = {tile, new_fragment(tile, SOFTMMA_A), new_fragment(tile, SOFTMMA_B)};
    OK(softmma_fragment_load(f.a, p.a.view.data, SIDE, SOFTMMA_ROW_MAJOR));
    OK(softmma_fragment_load(f.b, p.b.view.data, SIDE, SOFTMMA_ROW_MAJOR));
    OK(softmma_gemm(NULL, &p.desc));
    race(multiply_fragments, &f, &p.d);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_first_calls_may_come_at_once);
    tcase_add_loop_test(tests, threads_share_a_product, 0, ROUTES);
    tcase_add_loop_test(tests, threads_share_a_tile_and_its_input_fragments, SOFTMMA_BACKEND_CPU,
                        SOFTMMA_BACKEND_REFERENCE + 1);
}
