/* rocBLAS's real GEMMs: against plain loops on whole numbers, and otherwise against the reference
 * backend, bit for bit. routines.py has the complex ones. */
#include "arrays.h"

#include <math.h>
#include <rocblas/rocblas.h>
#include <stdlib.h>

#define N rocblas_operation_none
#define T rocblas_operation_transpose

static void destroy_handle(void *handle) {
    rocblas_destroy_handle(handle);
}

static rocblas_handle handle_for(const char *arch) {
    rocblas_handle handle;
    setenv("SOFTMMA_ARCH", arch, 1);
    WORKS(rocblas_create_handle(&handle));
    return test_defer(destroy_handle, handle);
}

static const rocblas_datatype datatypes[] = {
    [SOFTMMA_F16] = rocblas_datatype_f16_r, [SOFTMMA_BF16] = rocblas_datatype_bf16_r,
    [SOFTMMA_F32] = rocblas_datatype_f32_r, [SOFTMMA_F64] = rocblas_datatype_f64_r,
    [SOFTMMA_I8] = rocblas_datatype_i8_r,   [SOFTMMA_I32] = rocblas_datatype_i32_r};

static const struct types {
    softmma_format input, output, compute;
} type_table[] = {
    {SOFTMMA_F16, SOFTMMA_F16, SOFTMMA_F16},  {SOFTMMA_F16, SOFTMMA_F16, SOFTMMA_F32},
    {SOFTMMA_F16, SOFTMMA_F32, SOFTMMA_F32},  {SOFTMMA_BF16, SOFTMMA_BF16, SOFTMMA_F32},
    {SOFTMMA_BF16, SOFTMMA_F32, SOFTMMA_F32}, {SOFTMMA_I8, SOFTMMA_I32, SOFTMMA_I32},
    {SOFTMMA_F32, SOFTMMA_F32, SOFTMMA_F32},  {SOFTMMA_F64, SOFTMMA_F64, SOFTMMA_F64}};

static const char *const archs[] = {"native", "gfx908",  "gfx90a",  "gfx942",
                                    "gfx950", "gfx1100", "gfx1201", "sm_90"};

enum { BATCH = 5 };

/* A batch of column-major matrices, with gaps between columns and between matrices. */
typedef struct operand {
    array memory;
    rocblas_operation op;
    int ld;
    int64_t stride;
} operand;

typedef struct product {
    struct types types;
    int m, n, k;
    double alpha, beta;
    operand a, b, c, d;
} product;

static operand draw_operand(rng *r, softmma_format format, rocblas_operation op, int rows, int cols,
                            bool whole) {
    operand x = {.op = op, .ld = (op == N ? rows : cols) + (int)rng_between(r, 0, 2)};
    x.stride = x.ld * (op == N ? cols : rows) + rng_between(r, 0, 2);
    x.memory = array_drawn(r, format, BATCH * x.stride + 1, whole);
    return x;
}

static product draw_product(rng *r, struct types types, bool whole) {
    product p = {types,
                 (int)rng_between(r, 1, 18),
                 (int)rng_between(r, 1, 7),
                 (int)rng_between(r, !whole, 40),
                 (double)rng_between(r, whole ? 0 : 1, 3),
                 (double)rng_between(r, 0, 2)};
    p.a = draw_operand(r, types.input, N + rng_between(r, 0, 2), p.m, p.k, whole);
    p.b = draw_operand(r, types.input, N + rng_between(r, 0, 2), p.k, p.n, whole);
    p.c = draw_operand(r, types.output, N, p.m, p.n, whole);
    p.d = rng_bits(r) % 2 ? p.c : draw_operand(r, types.output, N, p.m, p.n, whole);
    return p;
}

static int64_t place(const operand *x, int item, int i, int j) {
    return item * x->stride + (x->op == N ? i + j * x->ld : j + i * x->ld);
}

/* Not evenly spaced, though parts of it are. */
static void *list_of(const operand *x) {
    static const int order[BATCH] = {3, 0, 1, 2, 4};
    void **list = test_alloc(BATCH * sizeof *list);
    for (int i = 0; i < BATCH; i++)
        list[i] = array_at(x->memory, order[i] * x->stride);
    return list;
}

enum form { PLAIN, PLAIN_64, LISTED, LISTED_64, STRIDED, STRIDED_64, FORMS };

#define ITEM(x) array_at(p->x.memory, item * p->x.stride), datatypes[p->x.memory.format], p->x.ld
#define LIST(x) list_of(&p->x), datatypes[p->x.memory.format], p->x.ld
#define STRIDE(x) p->x.memory.data, datatypes[p->x.memory.format], p->x.ld, p->x.stride
#define GEMM_EX(function, PASS, ...)                                                               \
    WORKS(function(handle, p->a.op, p->b.op, p->m, p->n, p->k, alpha, PASS(a), PASS(b), beta,      \
                   PASS(c), PASS(d), __VA_ARGS__, rocblas_gemm_algo_standard, 0, 0))

static void multiply(rocblas_handle handle, const product *p, enum form form) {
    void *alpha = ARRAY(p->types.compute, p->alpha).data;
    void *beta = ARRAY(p->types.compute, p->beta).data;
    rocblas_datatype compute = datatypes[p->types.compute];
    for (int item = 0; item < BATCH; item++) {
        if (form == PLAIN) GEMM_EX((rocblas_gemm_ex), ITEM, compute);
        if (form == PLAIN_64) GEMM_EX(rocblas_gemm_ex_64, ITEM, compute);
    }
    if (form == LISTED) GEMM_EX(rocblas_gemm_batched_ex, LIST, BATCH, compute);
    if (form == LISTED_64) GEMM_EX(rocblas_gemm_batched_ex_64, LIST, BATCH, compute);
    if (form == STRIDED) GEMM_EX((rocblas_gemm_strided_batched_ex), STRIDE, BATCH, compute);
    if (form == STRIDED_64) GEMM_EX(rocblas_gemm_strided_batched_ex_64, STRIDE, BATCH, compute);
}

static array by_plain_loops(const product *p) {
    array d = array_copy(p->d.memory);
    for (int item = 0; item < BATCH; item++)
        for (int i = 0; i < p->m; i++)
            for (int j = 0; j < p->n; j++) {
                double sum = 0, c = array_get(p->c.memory, place(&p->c, item, i, j));
                for (int k = 0; k < p->k; k++)
                    sum += array_get(p->a.memory, place(&p->a, item, i, k)) *
                           array_get(p->b.memory, place(&p->b, item, k, j));
                array_set(d, place(&p->d, item, i, j), p->alpha * sum + p->beta * c);
            }
    return d;
}

static softmma_matrix view_of(const operand *x, array memory) {
    return (softmma_matrix){memory.data, memory.format, place(x, 0, 1, 0), place(x, 0, 0, 1),
                            x->stride};
}

static array by_reference(const product *p, const char *arch, softmma_format input) {
    array d = array_copy(p->d.memory);
    softmma_gemm_desc g = SOFTMMA_GEMM_DESC_INIT;
    g.arch = arch, g.accumulator = p->types.compute;
    g.batch = BATCH, g.m = p->m, g.n = p->n, g.k = p->k;
    g.alpha = p->alpha, g.beta = p->beta;
    g.a = view_of(&p->a, p->a.memory), g.b = view_of(&p->b, p->b.memory);
    g.c = view_of(&p->c, p->c.memory), g.d = view_of(&p->d, d);
    g.a.format = g.b.format = input;

    /* Without an instruction for f32 or f64, a GPU chains FMAs, as gfx90a's instructions do. */
    const softmma_instruction *instruction;
    if (softmma_gemm_instruction(&g, &instruction) != SOFTMMA_OK) g.arch = "gfx90a";
    OK(softmma_gemm(test_context(SOFTMMA_BACKEND_REFERENCE, NULL, 1), &g));
    return d;
}

START_TEST(every_type_and_form_gives_the_mathematical_result) {
    rng r = {_i};
    rocblas_handle handle = handle_for(archs[_i]);
    for (int round = 0; round < COUNT(type_table) * FORMS; round++) {
        product p = draw_product(&r, type_table[round / FORMS], true);
        /* RDNA's f32 sums are inexact even on small whole numbers. */
        double slack = strncmp(archs[_i], "gfx1", 4) == 0 ? 1e-3 : 0;
        array expected = by_plain_loops(&p);
        multiply(handle, &p, round % FORMS);
        for (int64_t i = 0; i < expected.count; i++)
            EXPECT(fabs(array_get(p.d.memory, i) - array_get(expected, i)) <= slack,
                   "round %d gives %g for %g", round, array_get(p.d.memory, i),
                   array_get(expected, i));
    }
}
END_TEST

START_TEST(every_type_and_form_gives_the_architectures_bits) {
    rng r = {_i};
    rocblas_handle handle = handle_for(archs[_i]);
    for (int round = 0; round < COUNT(type_table) * FORMS; round++) {
        product p = draw_product(&r, type_table[round / FORMS], false);
        array expected = by_reference(&p, archs[_i], p.types.input);
        multiply(handle, &p, round % FORMS);
        expect_same_arrays(p.d.memory, expected);
    }
}
END_TEST

START_TEST(xf32_mode_holds_only_where_there_is_an_instruction) {
    rng r = {1};
    const char *arch = _i ? "gfx942" : "gfx90a";
    rocblas_handle handle = handle_for(arch);
    rocblas_math_mode mode;
    WORKS(rocblas_set_math_mode(handle, rocblas_xf32_xdl_math_op));
    WORKS(rocblas_get_math_mode(handle, &mode));
    ck_assert_int_eq(mode, _i ? rocblas_xf32_xdl_math_op : rocblas_default_math);

    product p = draw_product(&r, (struct types){SOFTMMA_F32, SOFTMMA_F32, SOFTMMA_F32}, false);
    array expected = by_reference(&p, arch, _i ? SOFTMMA_XF32 : SOFTMMA_F32);
    multiply(handle, &p, STRIDED);
    expect_same_arrays(p.d.memory, expected);
}
END_TEST

/* x times 1, from f16 to f32. */
static float passed_through(const char *arch, double x, uint32_t flags) {
    float one = 1, zero = 0, d = NAN;
    WORKS(rocblas_gemm_ex(handle_for(arch), N, T, 1, 1, 1, &one, ARRAY(SOFTMMA_F16, x).data,
                          rocblas_datatype_f16_r, 1, ARRAY(SOFTMMA_F16, 1).data,
                          rocblas_datatype_f16_r, 1, &zero, NULL, rocblas_datatype_f32_r, 1, &d,
                          rocblas_datatype_f32_r, 1, rocblas_datatype_f32_r,
                          rocblas_gemm_algo_standard, 0, flags));
    return d;
}

START_TEST(alt_impl_multiplies_f16_as_bf16_on_gfx90a) {
    enum {
        ALT = rocblas_gemm_flags_fp16_alt_impl,
        RNZ = ALT | rocblas_gemm_flags_fp16_alt_impl_rnz
    };
    ck_assert(passed_through("gfx90a", 0x1p-20, 0) == 0);
    ck_assert(passed_through("gfx90a", 0x1p-20, ALT) == 0x1p-20);
    ck_assert(passed_through("gfx90a", 0x1.03cp0, ALT) == 0x1.02p0);
    ck_assert(passed_through("gfx90a", 0x1.03cp0, RNZ) == 0x1.04p0);
    ck_assert(passed_through("gfx90a", -0x1.03p0, RNZ) == -0x1.02p0); /* a tie */
    ck_assert(passed_through("gfx90a", INFINITY, RNZ) == INFINITY);
    ck_assert(isnan(passed_through("gfx90a", NAN, ALT)));
    ck_assert(passed_through("gfx942", 0x1.03cp0, ALT) == 0x1.03cp0);
}
END_TEST

START_TEST(an_empty_sum_still_scales_c) {
    float one = 1, zero = 0, two = 2, c = 3, nan = NAN;
    rocblas_handle handle = handle_for(archs[_i]);
    WORKS(rocblas_sgemm(handle, N, N, 1, 1, 0, &one, NULL, 1, NULL, 1, &two, &c, 1));
    ck_assert(c == 6);
    WORKS(rocblas_sgemm(handle, T, N, 1, 1, 0, NULL, NULL, 0, NULL, 0, &two, &c, 1));
    ck_assert(c == 12);
    WORKS(rocblas_sgemm(handle, N, N, 1, 1, 1, &zero, &nan, 1, NULL, 1, &two, &c, 1));
    ck_assert(c == 24);
}
END_TEST

START_TEST(beta_zero_ignores_a_nan_in_c) {
    double alpha = 2, zero = 0, a = 3, b = 5, c = NAN;
    rocblas_handle handle = handle_for(archs[_i]);
    WORKS(rocblas_dgemm(handle, N, N, 1, 1, 1, &alpha, &a, 1, &b, 1, &zero, &c, 1));
    ck_assert(c == 30);
    c = NAN;
    WORKS(rocblas_dgemm(handle, N, N, 1, 1, 0, &alpha, NULL, 1, NULL, 1, &zero, &c, 1));
    ck_assert(c == 0);
}
END_TEST

START_TEST(hgemm_accumulates_in_f16) {
    /* 2048 + 1 rounds back to 2048 after each of the three instructions. */
    array a = array_of_zeros(SOFTMMA_F16, 48), b = array_of_zeros(SOFTMMA_F16, 48);
    for (int k = 0; k < 48; k += 16)
        array_set(a, k, k ? 1 : 2048), array_set(b, k, 1);
    array scalars = ARRAY(SOFTMMA_F16, 1, 0), c = ARRAY(SOFTMMA_F16, 7);
    WORKS(rocblas_hgemm(handle_for("gfx942"), N, N, 1, 1, 48, array_at(scalars, 0), array_at(a, 0),
                        1, array_at(b, 0), 48, array_at(scalars, 1), array_at(c, 0), 1));
    ck_assert(array_get(c, 0) == 2048);
}
END_TEST

/* As in LU and Cholesky factorisations, all three are blocks of one matrix. */
START_TEST(blocks_of_one_matrix_are_not_overlaps) {
    enum { SIZE = 9 };
    rocblas_handle handle = handle_for(_i % 2 ? "native" : "gfx942");
    rocblas_operation op_b = _i / 2 ? T : N;
    rng r = {1};
    for (int k = 1; k < SIZE; k++) {
        array matrix = array_drawn(&r, SOFTMMA_F64, SIZE * SIZE, true);
        double *x = array_at(matrix, 0), *was = array_at(array_copy(matrix), 0);
        double minus_one = -1, one = 1;
        WORKS(rocblas_dgemm(handle, N, op_b, SIZE - k, SIZE - k, k, &minus_one, x + k, SIZE,
                            op_b == N ? x + k * SIZE : x + k, SIZE, &one, x + k + k * SIZE, SIZE));
        for (int i = 0; i < SIZE; i++)
            for (int j = 0; j < SIZE; j++) {
                double expected = was[i + j * SIZE];
                for (int s = 0; i >= k && j >= k && s < k; s++)
                    expected -= was[i + s * SIZE] * was[op_b == N ? s + j * SIZE : j + s * SIZE];
                EXPECT(x[i + j * SIZE] == expected, "k = %d is wrong at %d, %d", k, i, j);
            }
    }
}
END_TEST

/* As attention's heads do, the matrices of the batch lie side by side in each column. */
START_TEST(a_batch_may_interleave_and_share_its_inputs) {
    float one = 1, zero = 0, a[] = {1, 2, 3, 4, 5, 6}, b[] = {1, 10}, c[12] = {0};
    WORKS(rocblas_sgemm_strided_batched(handle_for(archs[_i]), N, N, 2, 2, 1, &one, a, 2, 2, b, 1,
                                        0, &zero, c, 6, 2, 3));
    expect_same_arrays((array){(char *)c, SOFTMMA_F32, COUNT(c), sizeof *c},
                       ARRAY(SOFTMMA_F32, 1, 2, 3, 4, 5, 6, 10, 20, 30, 40, 50, 60));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_type_and_form_gives_the_mathematical_result, 0, COUNT(archs));
    tcase_add_loop_test(tests, every_type_and_form_gives_the_architectures_bits, 1, COUNT(archs));
    tcase_add_loop_test(tests, xf32_mode_holds_only_where_there_is_an_instruction, 0, 2);
    tcase_add_test(tests, alt_impl_multiplies_f16_as_bf16_on_gfx90a);
    tcase_add_loop_test(tests, an_empty_sum_still_scales_c, 0, COUNT(archs));
    tcase_add_loop_test(tests, beta_zero_ignores_a_nan_in_c, 0, COUNT(archs));
    tcase_add_test(tests, hgemm_accumulates_in_f16);
    tcase_add_loop_test(tests, blocks_of_one_matrix_are_not_overlaps, 0, 4);
    tcase_add_loop_test(tests, a_batch_may_interleave_and_share_its_inputs, 0, 2);
}
