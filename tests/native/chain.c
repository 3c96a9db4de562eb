/* Exact f32 and f64 products on libxsmm give the reference's bytes. */
#include "cases.h"

#include <fenv.h>

#ifdef __x86_64__
#include <xmmintrin.h>
enum { FLUSHES_SUBNORMALS = 0x8040 };
#endif

/* Runs under another rounding and flush mode, which must be neither felt nor changed. */
static void run_in_odd_modes(const softmma_gemm_desc *g) {
    fenv_t saved;
    fegetenv(&saved);
    fesetround(FE_UPWARD);
#ifdef __x86_64__
    unsigned modes = _mm_getcsr() | FLUSHES_SUBNORMALS;
    _mm_setcsr(modes);
#endif
    softmma_status status = softmma_gemm(NULL, g);
    bool kept = fegetround() == FE_UPWARD;
#ifdef __x86_64__
    kept &= _mm_getcsr() == modes;
#endif
    fesetenv(&saved);
    OK(status);
    EXPECT(kept, "the caller's floating-point state has changed");
}

/* Returns the kernel's name. */
static const char *check(rng *r, softmma_gemm_desc g, softmma_format format, input_class kind) {
    g.a = store(r, format, g.m, g.k, g.batch, rng_bits(r) % STORAGES, kind).view;
    g.b = store(r, format, g.k, g.n, g.batch, rng_bits(r) % STORAGES, kind).view;
    g.c = store(r, format, g.m, g.n, g.batch, rng_bits(r) % STORAGES, kind).view;
    stored expected = store(r, format, g.m, g.n, g.batch, rng_bits(r) % STORAGES, kind);
    stored actual = copy_stored(&expected);
    bool in_place = rng_bits(r) % 2;

    g.d = expected.view;
    if (in_place) g.c = g.d;
    OK(softmma_gemm(test_context(SOFTMMA_BACKEND_REFERENCE, NULL, 1), &g));
    softmma_gemm_report report = {.size = sizeof report};
    g.report = &report;
    g.d = actual.view;
    if (in_place) g.c = g.d;
    run_in_odd_modes(&g);
    EXPECT(memcmp(expected.memory, actual.memory, actual.bytes) == 0,
           "%s differs on %d x %d x %d of %s %s inputs", report.kernel, (int)g.m, (int)g.n,
           (int)g.k, input_class_name(kind), softmma_format_describe(format)->name);
    return report.kernel;
}

static softmma_gemm_desc exact(const char *arch, int64_t m, int64_t n, int64_t k) {
    return (softmma_gemm_desc){
        .size = sizeof(softmma_gemm_desc), .alpha = 1, .batch = 2, .arch = arch, .m = m, n, k};
}

START_TEST(small_shapes_run_on_libxsmm_and_match) {
    rng r = {_i};
    for (int round = 0; round < 80; round++) {
        int most = round % 4 ? 6 : 36;
        softmma_gemm_desc g = exact("gfx942", rng_between(&r, 1, most), rng_between(&r, 1, most),
                                    rng_between(&r, 1, most));
        if (round % 3 == 1) g.flags = SOFTMMA_ACCUMULATE;
        if (round % 9 == 2) g.alpha = 0.3, g.beta = -1.7;
        const char *kernel = check(&r, g, round / 4 % 2 ? SOFTMMA_F64 : SOFTMMA_F32, _i);
        ck_assert_int_eq(strcmp(kernel, "libxsmm") == 0, expects_libxsmm());
    }
}
END_TEST

/* libxsmm's AVX-512 kernels for these split their sums, for all outputs or for a last column. */
START_TEST(shapes_with_split_accumulators_match) {
    static const int shapes[][3] = {{4, 4, 4}, {4, 16, 16}, {8, 16, 16}, {1, 65, 2}, {3, 33, 200}};
    rng r = {_i};
    for (int i = 0; i < 8 * COUNT(shapes); i++) {
        const int *s = shapes[i / 8];
        check(&r, exact("gfx90a", s[0], s[1], s[2]), _i ? SOFTMMA_F64 : SOFTMMA_F32, INPUT_NORMAL);
    }
}
END_TEST

START_TEST(other_arithmetics_and_forced_kernels_are_declined) {
    rng r = {1};
    ck_assert_str_ne(check(&r, exact("sm_90", 8, 8, 8), SOFTMMA_F64, INPUT_SPECIALS), "libxsmm");
    softmma_gemm_desc permuted = exact("gfx942", 8, 8, 32);
    permuted.k_order = SOFTMMA_K_ROCWMMA_2;
    permuted.tile_m = permuted.tile_k = 16;
    ck_assert_str_ne(check(&r, permuted, SOFTMMA_F32, INPUT_NORMAL), "libxsmm");

    softmma_gemm_desc g = native_cube(8);
    g.arch = "gfx942";
    const softmma_context *forced = test_context(SOFTMMA_BACKEND_CPU, softmma_cpu_kernel(0), 1);
    ck_assert_str_ne(check_native(&r, forced, g, false), "libxsmm");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, small_shapes_run_on_libxsmm_and_match, 0, INPUT_CLASSES);
    tcase_add_loop_test(tests, shapes_with_split_accumulators_match, 0, 2);
    tcase_add_test(tests, other_arithmetics_and_forced_kernels_are_declined);
}
