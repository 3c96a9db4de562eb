/* The kernels of kernels.h, against the host's arithmetic. */
#include "lanes.h"

#include <math.h>

enum { CASES = 1 << 17 };

static const char *const archs[] = {"gfx942", "gfx950", "gfx1201", "gfx908", "gfx90a", "gfx1100"};
enum { ARCHS_WITH_FP8 = 3 };

static void expect_value(softmma_format format, uint64_t got, double exact, const char *what,
                         double a, double b) {
    EXPECT(isnan(exact) ? isnan(softmma_decode(format, got))
                        : got == softmma_encode(format, exact, 0),
           "%s of %a and %a is %a", what, a, b, softmma_decode(format, got));
}

/* An f64 quotient or root rounds to the right f32 or f16. */
START_TEST(division_and_square_roots_are_correctly_rounded) {
    static const softmma_format formats[] = {SOFTMMA_F16, SOFTMMA_F32, SOFTMMA_F64};
    static const char *const kernels[] = {"divide_f16", "divide_f32", "divide_f64"};
    softmma_format format = formats[_i % 3];
    int bytes = softmma_format_describe(format)->bytes;
    double (*inputs)[2] = test_alloc(CASES * sizeof *inputs);
    char *data = test_alloc(2 * bytes * CASES);
    rng r = {_i};
    for (int i = 0; i < 2 * CASES; i++) {
        input_class kind =
            rng_bits(&r) & 1 ? INPUT_RANDOM_BITS : rng_between(&r, 0, INPUT_CLASSES - 1);
        uint64_t bits = input_draw(&r, format, kind);
        memcpy(data + i * bytes, &bits, bytes);
        inputs[i / 2][i % 2] = softmma_decode(format, bits);
    }
    run_compiled(archs[_i / 3], kernels[_i % 3], data, CASES, bytes / 2);
    for (int i = 0; i < CASES; i++) {
        uint64_t quotient = 0, root = 0;
        memcpy(&quotient, data + 2 * i * bytes, bytes);
        memcpy(&root, data + (2 * i + 1) * bytes, bytes);
        double a = inputs[i][0], b = inputs[i][1];
        expect_value(format, quotient, a / b, "the quotient", a, b);
        if (format != SOFTMMA_F16) expect_value(format, root, sqrt(a), "the first's root", a, b);
    }
}
END_TEST

/* It starts from v_rcp_iflag_f32. */
START_TEST(integer_division_is_exact) {
    uint32_t (*data)[2] = test_alloc(CASES * sizeof *data),
             (*inputs)[2] = test_alloc(CASES * sizeof *data);
    rng r = {_i};
    for (int i = 0; i < CASES; i++) {
        data[i][0] = inputs[i][0] = i % 2 ? UINT32_MAX : (uint32_t)rng_bits(&r);
        data[i][1] = inputs[i][1] = ((uint32_t)rng_bits(&r) | 1U << 31) >> i / 2 % 32;
    }
    run_compiled(archs[_i], "divide_integers", data, CASES, 2);
    for (int i = 0; i < CASES; i++)
        EXPECT(data[i][0] == inputs[i][0] / inputs[i][1] &&
                   data[i][1] == inputs[i][0] % inputs[i][1],
               "%u / %u is %u, and %u over", inputs[i][0], inputs[i][1], data[i][0], data[i][1]);
}
END_TEST

START_TEST(the_scalar_forms_give_the_vector_forms_results) {
    float vector[64][8] = {{1.5f}}, scalar[64][8] = {{1.5f}};
    run_compiled("gfx1100", "uniform", vector, 64, 8);
    run_compiled("gfx1201", "uniform", scalar, 64, 8);
    ck_assert_uint_eq(bits_of_f32(scalar[0][2]), 0x3f2aaaaa);
    ck_assert_mem_eq(vector[0], scalar[0], sizeof *scalar);
}
END_TEST

static void expect_words(const uint32_t *got, const uint32_t *expected, int count) {
    for (int i = 0; i < count; i++)
        EXPECT(got[i] == expected[i], "word %d is %08x, not %08x", i, got[i], expected[i]);
}

// clang-format off
START_TEST(the_right_bytes_are_read_and_written) {
    /* gfx942's codes mean half as much. */
    uint32_t more = _i == 0 ? 8 : 0, one = 0x38 + more, two = 0x40 + more, pair = two << 8 | one;
    uint32_t data[64][32] = {{0x50484038 + more * 0x01010101, bits_of_f32(1), bits_of_f32(2), NOISE}};
    run_compiled(archs[_i], "plain_parts", data, 64, 32);
    const uint32_t expected[] = {
        bits_of_f32(1), bits_of_f32(2), bits_of_f32(4), bits_of_f32(8),
        0xdeadbe00 | one, 0xdead00ef | one << 8, 0xde00beef | one << 16, 0x00adbeef | one << 24,
        bits_of_f32(1), bits_of_f32(2), bits_of_f32(4), bits_of_f32(8),
        0xdead0000 | pair, 0x0000beef | pair << 16};
    expect_words(data[0] + 4, expected, COUNT(expected));
}
END_TEST

/* The scale is 2. As fp8 the codes are 1, 2, 4 and 8; as fp4, -0, 1.5, 0, 2, -0, 2, 0 and 3. */
START_TEST(the_right_bytes_are_scaled) {
    uint32_t data[64][32] = {{0x50484038, bits_of_f32(2), bits_of_f32(4), NOISE}};
    run_compiled("gfx950", "scaled_parts", data, 64, 32);
    const uint32_t expected[] = {
        bits_of_f32(2), bits_of_f32(4), bits_of_f32(8), bits_of_f32(16),
        0xdeadbe38, 0xdead38ef, 0xde38beef, 0x38adbeef,
        0x42008000, 0x44000000, 0x44008000, 0x46000000,
        0xdeadbe42, 0xdead42ef, 0xde42beef, 0x42adbeef,
        0x4c004800, 0x4038beef, 0xdead4800, 0x4400beef, 0x4000beef, NOISE << 1 ^ 197};
    expect_words(data[0] + 4, expected, COUNT(expected));
}
END_TEST
// clang-format on

/* (1, 2) and (3, 5), with -64. gfx11's sums are not exact; tests/hip holds those. */
START_TEST(dot_products_take_their_modifiers) {
    uint32_t data[64][8] = {{0x40003c00, 0x45004200, bits_of_f32(-64)}};
    run_compiled(archs[_i], "dot_forms", data, 64, 8);
    const uint32_t expected[] = {bits_of_f32(-51), 0, bits_of_f32(71), bits_of_f32(57),
                                 bits_of_f32(-62)};
    expect_words(data[0] + 3, expected, COUNT(expected));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, division_and_square_roots_are_correctly_rounded, 0,
                        3 * COUNT(archs));
    tcase_add_loop_test(tests, integer_division_is_exact, 0, COUNT(archs));
    tcase_add_test(tests, the_scalar_forms_give_the_vector_forms_results);
    tcase_add_loop_test(tests, the_right_bytes_are_read_and_written, 0, ARCHS_WITH_FP8);
    tcase_add_test(tests, the_right_bytes_are_scaled);
    tcase_add_loop_test(tests, dot_products_take_their_modifiers, 0, COUNT(archs) - 1);
}
