/* The caller's rounding modes and threads change no result. */
#include "support/objects.h"
#include "support/product.h"

#include <fenv.h>
#include <pthread.h>

#ifdef __x86_64__
#include <xmmintrin.h>

enum { FLUSH_MODES = 0x8040 };

static void flush_subnormals(bool on) {
    _mm_setcsr((_mm_getcsr() & ~FLUSH_MODES) | (on ? FLUSH_MODES : 0));
}

static bool flushes_subnormals(void) {
    return (_mm_getcsr() & FLUSH_MODES) == FLUSH_MODES;
}
#else
static void flush_subnormals(bool on) {
    (void)on;
}

static bool flushes_subnormals(void) {
    return true;
}
#endif

static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};

static void enter(int mode) {
    fesetround(mode);
    flush_subnormals(true);
}

static void leave(int mode) {
    bool preserved = fegetround() == mode && flushes_subnormals();
    fesetenv(FE_DFL_ENV);
    flush_subnormals(false);
    EXPECT(preserved, "the library changed the caller's modes");
}

static product draw_product(const char *arch, const char *name, input_class kind) {
    softmma_op_desc op = {.instruction = test_instruction(arch, name)};
    return product_new(&(rng){kind}, (product_plan){op, 17, 33, 40, 1, kind});
}

START_TEST(gemm_ignores_and_preserves_the_modes) {
    static const char *const cases[][2] = {{"gfx942", "v_mfma_f32_16x16x16_bf16"},
                                           {"gfx90a", "v_mfma_f64_16x16x4f64"},
                                           {"gfx1201", "v_wmma_f16_16x16x16_f16"}};
    for (int i = 0; i < 2 * COUNT(cases); i++) {
        product p =
            draw_product(cases[i / 2][0], cases[i / 2][1], i % 2 ? INPUT_SUBNORMAL : INPUT_NORMAL);
        p.desc.alpha = 0.3;
        p.desc.beta = -1.1;
        OK(softmma_gemm(NULL, &p.desc));
        for (softmma_backend b = SOFTMMA_BACKEND_CPU; b <= SOFTMMA_BACKEND_REFERENCE; b++) {
            grid d = grid_new(p.d.view.format, p.d.rows, p.d.cols, 1, 0);
            p.desc.d = d.view;
            enter(modes[_i]);
            softmma_status status = softmma_gemm(test_context(b, NULL, 2), &p.desc);
            leave(modes[_i]);
            OK(status);
            grid_expect(&d, &p.d, cases[i / 2][1]);
        }
    }
}
END_TEST

/* Uses each part of the API that rounds. The product's A, B and C are its inputs. */
static grid round_in_every_way(const product *p) {
    softmma_tile_desc desc = {0, "gfx942", 16, 16, 4, SOFTMMA_F32, SOFTMMA_F32, SOFTMMA_F32};
    const softmma_tile *tile = new_tile(NULL, desc);
    softmma_fragment *a = new_fragment(tile, SOFTMMA_A), *b = new_fragment(tile, SOFTMMA_B);
    softmma_fragment *d = new_fragment(tile, SOFTMMA_D);
    grid result = grid_new(SOFTMMA_F32, 33, 16, 1, 0);
    OK(softmma_fragment_load(a, p->a.view.data, 40, SOFTMMA_ROW_MAJOR));
    OK(softmma_fragment_load(b, p->b.view.data, 33, SOFTMMA_ROW_MAJOR));
    OK(softmma_fragment_fill(d, 1e-41));
    OK(softmma_mma(d, a, b, d));
    OK(softmma_fragment_scale(d, 0.3));
    OK(softmma_fragment_store(result.view.data, d, 16, SOFTMMA_ROW_MAJOR));

    softmma_matrix pruned = {grid_address(&result, 0, 16, 0), SOFTMMA_F32, 16, 1};
    OK(softmma_sparse_prune(&pruned, &p->c.view, 16, 16, 1, SOFTMMA_PRUNE_TILE));
    OK(softmma_convert(grid_address(&result, 0, 32, 0), SOFTMMA_BF16, p->c.view.data, SOFTMMA_F32,
                       32, 0, NULL));
    return result;
}

START_TEST(the_other_calls_ignore_and_preserve_the_modes) {
    product p = draw_product("gfx942", "v_mfma_f32_16x16x4_f32", INPUT_SUBNORMAL);
    grid expected = round_in_every_way(&p);
    enter(modes[_i]);
    grid got = round_in_every_way(&p);
    leave(modes[_i]);
    grid_expect(&got, &expected, "under other modes");
}
END_TEST

typedef struct caller {
    pthread_t thread;
    product product;
    bool succeeded;
} caller;

static void *multiply(void *argument) {
    caller *c = argument;
    c->succeeded = *softmma_last_error() == 0;
    for (int i = 0; i < 20; i++)
        c->succeeded &= softmma_gemm(NULL, &c->product.desc) == SOFTMMA_OK;
    c->succeeded &= softmma_gemm(NULL, NULL) == SOFTMMA_INVALID;
    return NULL;
}

START_TEST(threads_run_at_once_and_keep_their_own_errors) {
    caller callers[4];
    FAILS(softmma_format_find("mine", NULL, &(softmma_format){0}), SOFTMMA_INVALID, "mine");
    for (int i = 0; i < COUNT(callers); i++) {
        callers[i].product = draw_product("gfx942", "v_mfma_f32_16x16x16_f16", i);
        ck_assert_int_eq(pthread_create(&callers[i].thread, NULL, multiply, &callers[i]), 0);
    }
    for (int i = 0; i < COUNT(callers); i++)
        pthread_join(callers[i].thread, NULL);
    ck_assert_ptr_nonnull(strstr(softmma_last_error(), "mine"));
    for (int i = 0; i < COUNT(callers); i++) {
        ck_assert(callers[i].succeeded);
        grid expected = product_chains(&callers[i].product);
        grid_expect(&callers[i].product.d, &expected, "a thread's product");
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, gemm_ignores_and_preserves_the_modes, 0, COUNT(modes));
    tcase_add_loop_test(tests, the_other_calls_ignore_and_preserve_the_modes, 0, COUNT(modes));
    tcase_add_test(tests, threads_run_at_once_and_keep_their_own_errors);
}
