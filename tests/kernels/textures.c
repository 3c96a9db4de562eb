/* Every kernel against the reference, on inputs whose values act together. Values drawn one by
 * one, as in classes.c, seldom fill an adder, cancel fully or sit all at a guard's edge. */
#include "problem.h"

#include <math.h>

static rng r;

#define ONE_OF(...) one_of((const int[]){__VA_ARGS__}, COUNT(((const int[]){__VA_ARGS__})))

static int one_of(const int *choices, int count) {
    return choices[rng_between(&r, 0, count - 1)];
}

static int between(int least, int most) {
    return (int)rng_between(&r, least, most);
}

enum { ANY_BITS, NO_BITS, ONE_BIT, ALL_BITS, NEARLY_ALL_BITS, FRACTIONS };
enum { POSITIVE, NEGATIVE, BY_TURNS, ANY_SIGN, SIGNS };

/* What a stretch of values has in common. */
typedef struct texture {
    int exponent, spread; /* exponents lie from `exponent` down by `spread` */
    int fraction, sign;
    int zeros, specials; /* in each 64 */
} texture;

static texture texture_at(int exponent) {
    return (texture){exponent,
                     ONE_OF(0, 0, 0, 1, 3, 8, 13, 26),
                     between(0, FRACTIONS - 1),
                     between(0, SIGNS - 1),
                     ONE_OF(0, 0, 0, 0, 8, 32, 56, 62, 64),
                     between(0, 31) == 0};
}

/* Near the ends of the format, of the window, or of the products that f32 can hold. */
static int factor_exponent(softmma_format format) {
    const softmma_format_info *info = softmma_format_describe(format);
    int most = info->bias + 1, least = 1 - info->bias - info->fraction_bits;
    int exponent = ONE_OF(0, 0, 7, -7, 35, -35, 63, -63, -73, most, least + 2, 1 - info->bias);
    exponent += between(-2, 2);
    return exponent > most ? most : exponent < least ? least : exponent;
}

static double significand(texture t, int bits) {
    switch (t.fraction) {
    case ANY_BITS: return 1 + ldexp((double)(rng_bits(&r) >> (64 - bits)), -bits);
    case NO_BITS: return 1;
    case ONE_BIT: return 1 + ldexp(1, -between(1, bits));
    case ALL_BITS: return 2 - ldexp(1, -bits);
    default: return 2 - ldexp(between(1, 2), -bits);
    }
}

/* An integer takes the significand in its top bits. */
static uint64_t draw(texture t, softmma_format format, int64_t turn) {
    const softmma_format_info *info = softmma_format_describe(format);
    bool negative = t.sign == ANY_SIGN ? between(0, 1) : t.sign == BY_TURNS ? turn % 2 : t.sign;
    double sign = negative ? -1 : 1;
    if (between(0, 63) < t.zeros) return softmma_encode(format, sign * 0.0, 0);
    if (info->kind != SOFTMMA_FLOATING) {
        int bits = info->bits - (info->kind == SOFTMMA_SIGNED);
        return softmma_encode(format, sign * ldexp(significand(t, bits - 1), bits - 1), 0);
    }
    if (between(0, 63) < t.specials)
        return softmma_encode(format, between(0, 3) ? sign * INFINITY : NAN, 0);
    double size = ldexp(significand(t, info->fraction_bits), t.exponent - between(0, t.spread));
    return softmma_encode(format, sign * size, SOFTMMA_SATURATE);
}

static void put(const softmma_matrix *x, int64_t i, int64_t j, uint64_t bits) {
    int size = softmma_format_describe(x->format)->bytes;
    memcpy((char *)x->data + (i * x->row_stride + j) * size, &bits, size);
}

/* A row changes its texture now and then, so that one kind of step follows another. */
static void weave_a(const softmma_matrix *a, int64_t rows, int exponent) {
    for (int64_t i = 0; i < rows; i++) {
        texture t = texture_at(exponent);
        for (int64_t k = 0, stretch = ONE_OF(2, 4, 16, 32, 256); k < a->row_stride; k++) {
            if (k && k % stretch == 0)
                t = texture_at(between(0, 7) ? exponent : factor_exponent(a->format));
            put(a, i, k, draw(t, a->format, k));
        }
    }
}

/* One column outside the window would take all the others off the fast path, so half the time
 * none is spread. */
static void weave_b(const softmma_matrix *b, int64_t rows, int exponent) {
    bool is_level = between(0, 1);
    for (int64_t j = 0; j < b->row_stride; j++) {
        texture t = texture_at(exponent);
        if (is_level) t.spread = t.specials = 0;
        for (int64_t k = 0; k < rows; k++)
            put(b, k, j, draw(t, b->format, k / 2));
    }
}

/* Where c joins the products' grid, leaves it, or is at a limit of its own. */
static void weave_c(const softmma_matrix *c, int64_t rows, int of_products) {
    for (int64_t i = 0; i < rows; i++) {
        int near = of_products + ONE_OF(-50, -25, -13, 0, 4, 6, 13, 24, 27, 30, 33, 50);
        int exponent = between(0, 3) ? near : ONE_OF(-147, -126, -96, -14, 15, 24, 127);
        for (int64_t j = 0; j < c->row_stride; j++) {
            texture t = texture_at(exponent + between(-1, 1));
            t.spread = 0;
            t.specials *= 4;
            put(c, i, j, draw(t, c->format, j));
        }
    }
}

/* Returns their exponent, give or take one. */
static int fill_scales(const softmma_matrix *scales, int64_t rows) {
    if (scales->format != SOFTMMA_E8M0) return 0;
    int exponent = ONE_OF(0, 0, 21, 28, 35, 50, 63, 100, 126) * ONE_OF(-1, 1);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < scales->row_stride; j++)
            put(scales, i, j, SOFTMMA_SCALE_ONE + exponent + between(-1, 1));
    return exponent;
}

/* Starts each chain from minus the sum of its first products. */
static void cancel_with_c(const softmma_gemm_desc *desc) {
    softmma_gemm_desc head = *desc;
    head.flags &= ~SOFTMMA_ACCUMULATE;
    head.k = rng_between(&r, 1, desc->k);
    head.alpha = -1;
    head.d = desc->c;
    OK(softmma_gemm(test_context(SOFTMMA_BACKEND_CPU, NULL, 1), &head));
}

static void check_textures(const arithmetic *x, int64_t m, int64_t n, int64_t k) {
    softmma_gemm_desc desc = make_problem(&r, x, m, n, k);
    int a = factor_exponent(x->a), b = factor_exponent(x->b);
    int scales = fill_scales(&desc.a_scale, m) + fill_scales(&desc.b_scale, (k + 31) / 32);
    weave_a(&desc.a, m, a);
    weave_b(&desc.b, k, b);
    weave_c(&desc.c, m, a + b + scales);
    if (between(0, 3) == 0) cancel_with_c(&desc);
    check_kernels(&desc, "textures");
}

/* Each width of tile, and few enough steps for the first to show in the result. */
START_TEST(a_few_steps) {
    const arithmetic *list;
    r = (rng){test_seed(800 + _i)};
    for (int i = 0, count = list_arithmetics(&list); i < count; i++)
        check_textures(&list[i], between(1, 12), ONE_OF(8, 16, 24, 40, 64, 72, 88),
                       between(1, ONE_OF(4, 16, 64)));
}

START_TEST(chains_longer_than_a_kernels_depth) {
    const arithmetic *list;
    r = (rng){test_seed(850)};
    for (int i = 0, count = list_arithmetics(&list); i < count; i++)
        check_textures(&list[i], between(1, 2), ONE_OF(4, 16, 33), between(250, 600));
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_few_steps, 0, 4);
    tcase_add_test(tests, chains_longer_than_a_kernels_depth);
}
