/* Matrices that reach past 2^31 elements. They are mapped, so only what is written takes memory.
 * With ALL_ELEMENTS set, it also visits every element of such matrices, which takes 5 GiB. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for MAP_ANONYMOUS */
#include "routes.h"

#include <stdlib.h>
#include <sys/mman.h>

typedef struct mapping {
    void *start;
    size_t bytes;
} mapping;

static void unmap(void *object) {
    const mapping *m = object;
    munmap(m->start, m->bytes);
}

static void *map_zeros(size_t bytes) {
    mapping *m = test_alloc(sizeof *m);
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    *m = (mapping){mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0), bytes};
    EXPECT(m->start != MAP_FAILED, "cannot map %zu bytes", bytes);
    test_defer(unmap, m);
    return m->start;
}

/* A copy whose last row is over 2^32 elements after its first. */
static grid spread(const grid *x) {
    grid wide = *x;
    if (!x->rows || !x->cols) return wide;
    wide.view.row_stride = (INT64_C(1) << 32) / (x->rows > 1 ? x->rows - 1 : 1) + 1;
    size_t elements = (x->rows - 1) * wide.view.row_stride + x->cols;
    wide.view.data = map_zeros(elements * softmma_format_describe(x->view.format)->bytes);
    for (int64_t i = 0; i < x->rows; i++)
        for (int64_t j = 0; j < x->cols; j++)
            grid_set(&wide, 0, i, j, grid_get(x, 0, i, j));
    return wide;
}

START_TEST(rows_may_lie_over_2_to_the_32_elements_apart) {
    route r = route_new(_i, 0, 0);
    product *p = &r.product;
    p->desc.a = spread(&p->a).view;
    p->desc.b = spread(&p->b).view;
    p->desc.a_index = spread(&p->index).view;
    grid blank = route_new_d(&r), d = spread(&blank);
    OK(route_run(&r, &d));
    for (int64_t i = 0; i < d.rows; i++)
        for (int64_t j = 0; j < d.cols; j++)
            EXPECT(grid_get(&d, 0, i, j) == grid_get(&r.expected, 0, i, j), "%s differs", r.name);
}
END_TEST

/* ---- Every element ---- */

enum { SIDE = 46400 }; /* its square is just over 2^31 */

static const int64_t ELEMENTS = (int64_t)SIDE * SIDE;

static softmma_matrix view_of(const void *data, softmma_format format, int64_t ld) {
    return softmma_matrix_view(data, format, ld, SOFTMMA_ROW_MAJOR);
}

static softmma_gemm_desc product_on(const char *arch, int64_t m, int64_t n, int64_t k) {
    softmma_gemm_desc desc = SOFTMMA_GEMM_DESC_INIT;
    desc.arch = arch;
    desc.m = m;
    desc.n = n;
    desc.k = k;
    return desc;
}

static uint16_t half_of(int64_t whole) {
    return (uint16_t)softmma_encode(SOFTMMA_F16, (double)whole, 0);
}

/* A diagonal matrix, as A or as B, and a vector of twos. */
START_TEST(an_input_has_over_2_to_the_31_elements) {
    bool as_a = _i % 2;
    uint16_t *diagonal = map_zeros(2 * ELEMENTS), *twos = map_zeros(SIDE * sizeof *twos);
    float *d = map_zeros(SIDE * sizeof *d);
    for (int64_t i = 0; i < SIDE; i++) {
        diagonal[i * SIDE + i] = half_of(i % 2039);
        twos[i] = half_of(2);
    }
    softmma_gemm_desc desc =
        product_on(_i / 2 ? "native" : "gfx90a", as_a ? SIDE : 1, as_a ? 1 : SIDE, SIDE);
    desc.a = view_of(as_a ? diagonal : twos, SOFTMMA_F16, desc.k);
    desc.b = view_of(as_a ? twos : diagonal, SOFTMMA_F16, desc.n);
    desc.d = view_of(d, SOFTMMA_F32, desc.n);
    OK(softmma_gemm(NULL, &desc));
    for (int i = 0; i < SIDE; i++)
        EXPECT(d[i] == (float)(2 * (i % 2039)), "output %d is %g", i, d[i]);
}
END_TEST

START_TEST(d_has_over_2_to_the_31_elements) {
    uint16_t *x = map_zeros(SIDE * sizeof *x), *d = map_zeros(2 * ELEMENTS), products[41 * 41];
    for (int i = 0; i < SIDE; i++)
        x[i] = half_of(1 + i % 40);
    for (int i = 0; i < COUNT(products); i++)
        products[i] = half_of(i);
    softmma_gemm_desc desc = product_on("gfx90a", SIDE, SIDE, 1);
    desc.a = view_of(x, SOFTMMA_F16, 1);
    desc.b = view_of(x, SOFTMMA_F16, SIDE);
    desc.d = view_of(d, SOFTMMA_F16, SIDE);
    OK(softmma_gemm(NULL, &desc));
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            EXPECT(*d++ == products[(1 + i % 40) * (1 + j % 40)], "D[%d][%d] is wrong", i, j);
}
END_TEST

START_TEST(k_is_over_2_to_the_31) {
    int8_t *x = map_zeros(ELEMENTS);
    int32_t d = 0;
    x[0] = 3;
    x[ELEMENTS - 1] = -4;
    softmma_gemm_desc desc = product_on("sm_90", 1, 1, ELEMENTS);
    desc.a = view_of(x, SOFTMMA_I8, ELEMENTS);
    desc.b = view_of(x, SOFTMMA_I8, 1);
    desc.d = view_of(&d, SOFTMMA_I32, 1);
    OK(softmma_gemm(NULL, &desc));
    ck_assert_int_eq(d, 25);
}
END_TEST

START_TEST(over_2_to_the_31_elements_are_checked_and_converted) {
    int8_t *x = map_zeros(ELEMENTS);
    memset(x + ELEMENTS - 3, -1, 3);
    int64_t violations, changed;
    OK(softmma_sparse_check(&(softmma_matrix){x, SOFTMMA_I8, SIDE, 1}, SIDE, SIDE, 1, &violations));
    OK(softmma_convert(x, SOFTMMA_U8, x, SOFTMMA_I8, ELEMENTS, 0, &changed));
    ck_assert(violations == 1 && changed == 3 && x[ELEMENTS - 1] == 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, rows_may_lie_over_2_to_the_32_elements_apart, 0, ROUTES);
    if (!getenv("ALL_ELEMENTS")) return;
    tcase_add_loop_test(tests, an_input_has_over_2_to_the_31_elements, 0, 4);
    tcase_add_test(tests, d_has_over_2_to_the_31_elements);
    tcase_add_test(tests, k_is_over_2_to_the_31);
    tcase_add_test(tests, over_2_to_the_31_elements_are_checked_and_converted);
}
