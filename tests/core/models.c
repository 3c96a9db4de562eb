/* One case for each rule of the models that random inputs seldom reach. The expected results are
 * the published checks that docs/numerics cites, or were worked out from the rules there. */
#include "support/objects.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_K = 128, LISTED = 16 };

#define GFX908_F16 "gfx908", "v_mfma_f32_16x16x16f16"
#define GFX908_BF16 "gfx908", "v_mfma_f32_16x16x8bf16"
#define GFX90A_F16 "gfx90a", "v_mfma_f32_16x16x16f16"
#define GFX90A_BF16 "gfx90a", "v_mfma_f32_16x16x16bf16_1k"
#define GFX90A_OLD_BF16 "gfx90a", "v_mfma_f32_16x16x8bf16"
#define GFX942_F16 "gfx942", "v_mfma_f32_16x16x16_f16"
#define GFX942_BF16 "gfx942", "v_mfma_f32_16x16x16_bf16"
#define GFX942_XF32 "gfx942", "v_mfma_f32_16x16x8_xf32"
#define GFX942_BF8 "gfx942", "v_mfma_f32_16x16x32_bf8_bf8"
#define GFX942_F32 "gfx942", "v_mfma_f32_16x16x4_f32"
#define GFX942_F64 "gfx942", "v_mfma_f64_16x16x4_f64"
#define GFX942_I8 "gfx942", "v_mfma_i32_16x16x32_i8"
#define GFX1100_F16 "gfx1100", "v_wmma_f32_16x16x16_f16"
#define GFX1201_F16 "gfx1201", "v_wmma_f32_16x16x16_f16"
#define GFX1201_BF16 "gfx1201", "v_wmma_bf16_16x16x16_bf16"
#define SM80_F16 "sm_80", "mma.m16n8k8.f16.f16.f16.f16"
#define SM80_BF16 "sm_80", "mma.m16n8k8.f32.bf16.bf16.f32"
#define DOT2(arch, types) arch, "v_dot2_" types

/* Factors that are not listed are +0. */
typedef struct by_value {
    const char *rule, *arch, *instruction;
    double a[LISTED], b[LISTED], c, d;
    uint32_t flags;
} by_value;

typedef struct by_bits {
    const char *rule, *arch, *instruction;
    uint64_t a[LISTED], b[LISTED], c, d;
} by_bits;

// clang-format off
static const by_value value_cases[] = {
    {"a term far below the others breaks a tie", GFX908_BF16, {0x1p-24, 0x1p-120}, {1, 0x1p-120}, 1, 0x1.000002p0},
    {"products have no limit of range", GFX908_BF16, {0x1p64, -0x1p64}, {0x1p64, 0x1p63}, 0, 0x1p127},
    {"an exactly zero sum is +0", "gfx908", "v_mfma_f32_4x4x2bf16", {-0.0, -0.0}, {1, 1}, -0.0, 0},
    {"the sum is rounded once", GFX908_BF16, {0x1p52, -1}, {0x1p51, 1}, 0x1.fffffep127, 0x1.fffffep127},
    {"an underflow keeps its sign", "gfx908", "v_mfma_f32_4x4x2bf16", {-0x1p-100}, {0x1p-100}, 0, -0.0},

    {"a subnormal input is flushed", GFX90A_F16, {0x1p-15}, {1024}, 0, 0},
    {"a subnormal input is kept", GFX942_F16, {0x1p-15}, {1024}, 0, 0.03125},
    {"products overflow before they are added", GFX90A_BF16, {0x1p64, -0x1p64}, {0x1p64, 0x1p63}, 0, INFINITY},
    {"-0 is read as +0", "gfx90a", "v_mfma_f32_4x4x2bf16", {-0.0, -0.0}, {1, 1}, -0.0, 0},
    {"so is a negative subnormal", "gfx90a", "v_mfma_f32_4x4x2bf16", {-0x1p-130, -0x1p-130}, {1, 1}, -0x1p-130, 0},
    {"a subnormal pair is flushed", GFX90A_OLD_BF16, {0x1.8p-63, -0x1p-63}, {0x1p-63, 0x1p-63}, 0x1p-126, 0x1p-126},
    {"so is the sum of the pairs", GFX90A_BF16, {0x1.8p-63, 0, -0x1p-63}, {0x1p-63, 0, 0x1p-63}, 0x1p-126, 0x1p-126},

    {"products are cut toward zero", GFX942_F16, {1, 0x1.8p-12}, {1, 0x1p-12}, 0, 1},
    {"c is floored", GFX942_F16, {-1}, {1}, -0x1.8p-24, -0x1.000002p0},
    {"the products' sum keeps more bits than c", GFX942_F16, {0x1p-12, 0x1p-15}, {0x1p-12, 0x1p-16}, 1, 0x1.000002p0},
    {"the sum has no sticky bit", GFX942_F16, {0x1p-11, 0x1.01p-11}, {0x1p-11, 0x1p-12}, 0x1.fffffcp0, 2},
    {"1.5 * 1.5 is not normalised", GFX942_F16, {1.5, 0x1p-11, 0x1p-12, 0x1p-12}, {1.5, 0x1p-12, 0x1p-12, 0x1p-12}, 0, 0x1.200002p1},
    {"2.25 * 1 is", GFX942_F16, {2.25, 0x1p-11, 0x1p-12, 0x1p-12}, {1, 0x1p-12, 0x1p-12, 0x1p-12}, 0, 2.25},
    {"products that cancel still set the grid", GFX942_F16, {1024, -1024}, {1, 1}, 0x1.00001p0, 1},
    {"the products' sum is floored", GFX942_BF16, {-0x1p-25, -0x1p-40}, {1, 1}, 1, 0x1.fffffep-1},
    {"a subnormal total keeps 2^-157", GFX942_BF16, {0x1p-75, 0x1p-80}, {0x1p-75, 0x1p-77}, 0, 0x1p-149},
    {"but not 2^-158", GFX942_BF16, {0x1p-75, 0x1p-80}, {0x1p-75, 0x1p-78}, 0, 0},
    {"an underflow keeps its sign", "gfx942", "v_mfma_f32_4x4x4_16b_bf16", {-0x1p-75}, {0x1p-76}, 0, -0.0},

    {"FP16_OVFL saturates a sum", GFX942_BF16, {0x1p64}, {0x1p63}, 0x1p127, 0x1.fffffep127, SOFTMMA_FP16_OVFL},
    {"FP16_OVFL saturates a product", GFX942_BF16, {-0x1p100}, {0x1p100}, 0, -0x1.fffffep127, SOFTMMA_FP16_OVFL},
    {"FP16_OVFL leaves an infinity", GFX942_BF16, {INFINITY}, {1}, 0, INFINITY, SOFTMMA_FP16_OVFL},
    {"FP16_OVFL saturates an FMA", GFX942_F32, {0x1p100}, {0x1p100}, 0, 0x1.fffffep127, SOFTMMA_FP16_OVFL},
    {"FP16_OVFL saturates an integer", GFX942_I8, {2}, {2}, 2147483645, 2147483647, SOFTMMA_FP16_OVFL},
    {"an integer wraps", GFX942_I8, {2}, {2}, 2147483645, -2147483647},

    {"an FMA rounds once", GFX942_F32, {0x1.001p0}, {0x1.001p0}, -0x1.002p0, 0x1p-24},
    {"FMAs go in rising k", GFX942_F32, {1, 0x1p-30, -1}, {1, 1, 1}, 0, 0},
    {"a c far below the product breaks a tie", GFX942_F32, {0x1.001p0}, {0x1.001p0}, 0x1p-140, 0x1.002002p0},
    {"an FMA keeps -0", GFX942_F64, {-0.0, -0.0, -0.0, -0.0}, {1, 1, 1, 1}, -0.0, -0.0},

    {"small integers are inexact", GFX1100_F16, {3, 8}, {8, 4}, -1, 0x1.b80002p5},
    {"small integers are exact", GFX1201_F16, {3, 8}, {8, 4}, -1, 55},
    {"terms that cancel leave a residue", DOT2("gfx1100", "f32_f16"), {1, 1}, {1, 1}, -2, 0x1p-23},
    {"a -0 product opposes c", DOT2("gfx1100", "f32_f16"), {-1, 1}, {0, 1}, 0, 0x1.fffffep-1},
    {"the sign of a zero c counts", DOT2("gfx1100", "f32_f16"), {1, 1}, {0, 1}, -0.0, 0x1.000002p0},
    {"a step of zeros gives +0", DOT2("gfx1100", "f32_f16"), {0, 0}, {1, 1}, -0.0, 0},
    {"a subnormal result is flushed", DOT2("gfx1100", "f32_bf16"), {0x1p-64}, {0x1p-64}, 0, 0},
    {"unless it rounds up to 2^-126", DOT2("gfx1100", "f32_bf16"), {-0x1p-76}, {0x1p-76}, 0x1p-126, 0x1p-126},
    {"which it does at 24 bits", DOT2("gfx1100", "f32_bf16"), {-0x1.8p-75}, {0x1p-76}, 0x1p-126, 0},
    {"a zero f16 c allows a grid of 2^-40", DOT2("gfx1100", "f16_f16"), {0x1p-12, 0x1p-20}, {0x1p-13, 0x1p-20}, 0, 0x1p-24},
    {"but no finer", DOT2("gfx1100", "f16_f16"), {0x1p-12, 0x1p-20}, {0x1p-13, 0x1p-21}, 0, 0},

    {"a zero's sign plays no part", DOT2("gfx1201", "f32_f16"), {-1, 1}, {0, 1}, 0, 1},
    {"a zero c limits the grid", DOT2("gfx1201", "f16_f16"), {0x1p-12, 0x1p-20}, {0x1p-13, 0x1p-21}, 0, 0},
    {"a c below a grid of 2^-14 is floored", DOT2("gfx1201", "f16_f16"), {1024, -1024}, {1, 1}, -0x1p-24, -0x1p-14},
    {"a c below a grid of 2^-13 is zero", DOT2("gfx1201", "f16_f16"), {2048, -2048}, {1, 1}, -0x1p-24, 0},
    {"a c that reaches the grid is floored", DOT2("gfx1201", "f16_f16"), {2048, -2048}, {1, 1}, -0x1.8p-13, -0x1p-12},
    {"a c below a grid of 2^-126 is floored", DOT2("gfx1201", "f32_bf16"), {0x1p-102, -0x1p-102}, {1, 1}, -0x1p-149, -0x1p-126},
    {"a c below a grid of 2^-125 is zero", DOT2("gfx1201", "f32_bf16"), {0x1p-101, -0x1p-101}, {1, 1}, -0x1p-149, 0},
    {"f16 is rounded only once", DOT2("gfx1201", "f16_f16"), {0x1p-11, 0x1p-12}, {1, 0x1p-13}, 1, 0x1.004p0},
    {"an underflow is +0", DOT2("gfx1201", "f16_f16"), {-0x1p-13}, {0x1p-13}, 0, 0},
    {"bf16 is +0 where f32 underflows", GFX1201_BF16, {[15] = -0x1p-75}, {[15] = 0x1p-76}, 0, 0},
    {"bf16 is -0 where only its cut does", GFX1201_BF16, {[15] = -0x1p-70}, {[15] = 0x1p-70}, 0, -0.0},

    {"FP16_OVFL saturates an f16", DOT2("gfx1201", "f16_f16"), {256}, {-256}, 0, -65504, SOFTMMA_FP16_OVFL},
    {"an f16 overflows", DOT2("gfx1201", "f16_f16"), {256}, {-256}, 0, -INFINITY},

    {"an underflow is +0", "sm_90", "mma.m16n8k16.f32.bf16.bf16.f32", {-0x1p-75}, {0x1p-76}, 0, 0},
    {"widening normalises an fp8 subnormal", "sm_90", "mma.m16n8k32.f32.e4m3.e5m2.f32", {0x1p-9, 0x1p-6}, {0x1p15, 0x1p-11}, 0, 0x1.000002p6},
    {"the finest grid for f32 is 2^-156", SM80_BF16, {0x1p-75, -0x1p-78}, {0x1p-74, 0x1p-78}, 0, 0},
    {"and not 2^-157", SM80_BF16, {0x1p-75, -0x1p-78}, {0x1p-74, 0x1p-79}, 0, 0x1p-149},
    {"the finest grid for f16 is 2^-44", SM80_F16, {0x1p-12, 0x1p-22}, {0x1p-13, 0x1p-22}, 0, 0x1p-24},
    {"and not 2^-45", SM80_F16, {0x1p-12, 0x1p-22}, {0x1p-13, 0x1p-23}, 0, 0},

    {"products are cut 13 bits below the largest", "gfx950", "v_mfma_f32_16x16x128_f8f6f4", {128, -1.625}, {1, 0.3125}, 0, 127.5},
};

static const by_bits bit_cases[] = {
    {"the total is floored to 32 bits", GFX942_F16, {0x1000, 0x1004}, {0x1000, 0x0c00}, 0x3ffffffe, 0x40000000},
    {"the products' sum keeps 32 bits", GFX942_F16, {0x8c00, 0x8bf0}, {0x0c00, 0x0800}, 0x3f800000, 0x3f7fffff},
    {"an overflowing product keeps its sign", GFX942_BF16, {0x5f80}, {0xdf80}, 0, 0xff800000},
    {"it overflows before specials are settled", GFX942_BF16, {0x5f80}, {0xdf80}, 0x7f800000, 0xffc00000},
    {"an infinity carries into the next step", GFX908_BF16, {0x5f80}, {0x5f80}, 0, 0x7f800000},
    {"an infinite c is never dropped", GFX942_BF8, {0x7c}, {0x7c}, 0x7f800000, 0x7f800000},
    {"xf32 is cut before NaNs are seen", GFX942_XF32, {0x7f800001}, {0x3f800000}, 0, 0x7f800000},
    {"no NaN is passed on", GFX942_F16, {0x7e01}, {0x3c00}, 0x7fc01234, 0xffc00000},
    {"the older bf16 takes steps of two", GFX90A_OLD_BF16, {0x3a40, 0, 0x3a40}, {0x3980, 0, 0x3980}, 0x3f800000, 0x3f800004},
    {"infinity times a subnormal is NaN", GFX90A_F16, {0x7c00}, {0x0001}, 0, 0xffc00000},
    {"a flushed product keeps its sign", GFX90A_OLD_BF16, {0x80c0, 0, 0x8080, 0x8080, 0x8080, 0x8080, 0x8080, 0x8080},
     {0x3f80, 0, 0x3f00, 0x3f00, 0x3f00, 0x3f00, 0x3f00, 0x3f00}, 0x00800000, 0x80000000},
    {"the chosen NaN", GFX908_F16, {0x7c00}, {0}, 0, 0xffc00000},
    {"the chosen NaN", GFX942_F32, {0x7fc00001}, {0}, 0, 0xffc00000},
    {"the chosen NaN", GFX942_F64, {0}, {0}, 0x7ff0000000000001, 0xfff8000000000000},

    {"a NaN factor comes before an invalid product", DOT2("gfx1100", "f32_f16"), {0x7c00, 0x7e00}, {0, 0x3c00}, 0, 0xffc00a3d},
    {"an invalid product comes before a NaN c", DOT2("gfx1100", "f32_f16"), {0x7c00}, {0}, 0x7f800001, 0xffc00000},
    {"a NaN c is quieted", DOT2("gfx1201", "f32_f16"), {0x7c00}, {0x3c00}, 0x7f800001, 0x7fc00001},
    {"f16's NaN for a factor", DOT2("gfx1201", "f16_f16"), {0x7e00}, {0}, 0, 0xfe3d},
    {"f16's NaN for an invalid product", DOT2("gfx1201", "f16_f16"), {0x7c00}, {0}, 0, 0xfe00},
    {"bf16's NaN for a factor", "gfx1100", "v_wmma_bf16_16x16x16_bf16", {0x7fc0}, {0}, 0, 0xfffd},
    {"bf16's NaN for infinity times a subnormal", "gfx1100", "v_wmma_bf16_16x16x16_bf16", {0x7f80}, {1}, 0, 0xffc0},
    {"8-bit inputs have one NaN", "gfx1201", "v_wmma_f32_16x16x16_bf8_bf8", {0x7c}, {0}, 0, 0xffc00a3d},
};
// clang-format on

static void expect_result(const softmma_op *op, softmma_dots dots, uint64_t expected,
                          const char *rule) {
    uint64_t d;
    dots.size = sizeof dots;
    dots.count = 1;
    dots.d = &d;
    OK(softmma_op_dots(op, &dots));
    EXPECT(d == expected, "%s: %" PRIx64 ", not %" PRIx64, rule, d, expected);
}

static void expect_bits(const by_bits *x, uint32_t flags) {
    uint64_t a[MAX_K] = {0}, b[MAX_K] = {0};
    memcpy(a, x->a, sizeof x->a);
    memcpy(b, x->b, sizeof x->b);
    softmma_op_desc desc = {0, test_instruction(x->arch, x->instruction), .flags = flags};
    for (softmma_backend i = SOFTMMA_BACKEND_CPU; i <= SOFTMMA_BACKEND_REFERENCE; i++)
        expect_result(new_op(test_context(i, NULL, 1), desc),
                      (softmma_dots){.a = a, .b = b, .c = &x->c}, x->d, x->rule);
}

static uint64_t exactly(softmma_format format, double value) {
    uint64_t bits = softmma_encode(format, value, 0);
    EXPECT(softmma_decode(format, bits) == value, "%a does not fit its format", value);
    return bits;
}

START_TEST(a_rule_holds_by_value) {
    const by_value *x = &value_cases[_i];
    const softmma_instruction *instruction = test_instruction(x->arch, x->instruction);
    by_bits bits = {x->rule, x->arch, x->instruction};
    for (int k = 0; k < LISTED; k++) {
        bits.a[k] = exactly(instruction->a, x->a[k]);
        bits.b[k] = exactly(instruction->b, x->b[k]);
    }
    bits.c = exactly(instruction->d, x->c);
    bits.d = exactly(instruction->d, x->d);
    expect_bits(&bits, x->flags);
}
END_TEST

START_TEST(a_rule_holds_by_bits) {
    expect_bits(&bit_cases[_i], 0);
}
END_TEST

/* AMD's rocKE saw this on a gfx950: 2^20, -2^20 and 96 products of 2^-10 in one instruction. */
START_TEST(gfx950_loses_small_blocks_before_a_large_one_but_not_after) {
    int large = _i ? 3 : 0;
    uint64_t a[MAX_K], b[MAX_K], scales[4], c = 0;
    for (int k = 0; k < MAX_K; k++) {
        a[k] = exactly(SOFTMMA_E4M3, k / 32 != large || k % 32 == 0 ? 1 : k % 32 == 1 ? -1 : 0);
        b[k] = exactly(SOFTMMA_E2M1, 1);
        scales[k / 32] = exactly(SOFTMMA_E8M0, k / 32 == large ? 0x1p20 : 0x1p-10);
    }
    softmma_op_desc desc = {0, test_instruction("gfx950", "v_mfma_scale_f32_16x16x128_f8f6f4")};
    desc.blgp = 4;
    expect_result(new_op(NULL, desc), (softmma_dots){.a = a, .b = b, .c = &c, .scale_a = scales},
                  exactly(SOFTMMA_F32, _i ? 0.0625 : 0.09375), "the order of the blocks");
}
END_TEST

START_TEST(a_nan_scale_spoils_its_output) {
    uint64_t zeros[MAX_K] = {0}, scales[4] = {127, 127, 255, 127};
    softmma_op_desc desc = {0, test_instruction("gfx950", "v_mfma_scale_f32_16x16x128_f8f6f4")};
    expect_result(new_op(NULL, desc),
                  (softmma_dots){.a = zeros, .b = zeros, .c = zeros, .scale_b = scales}, 0xffc00000,
                  "a NaN scale");
}
END_TEST

START_TEST(only_the_selected_values_of_b_are_read) {
    static const char *const cases[][2] = {{"gfx942", "v_smfmac_f32_16x16x32_f16"},
                                           {"gfx1201", "v_swmmac_f32_16x16x32_f16"},
                                           {"sm_90", "mma.sp.m16n8k32.f32.f16.f16.f32"}};
    uint64_t a[32] = {0, 0x4000}, b[32] = {0x7e00, 0x4000, 0x7c00, 0}, c = 0, d;
    const softmma_op *op =
        new_op(NULL, (softmma_op_desc){0, test_instruction(cases[_i][0], cases[_i][1])});
    expect_result(op, (softmma_dots){.a = a, .b = b, .c = &c}, 0x40800000, "an unselected NaN");

    /* A stored zero is a factor like any other. */
    uint64_t index[16] = {1, 2, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1};
    OK(softmma_op_dots(op, &(softmma_dots){sizeof(softmma_dots), 1, a, b, &c, &d, index}));
    ck_assert(isnan(softmma_decode(SOFTMMA_F32, d)));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_rule_holds_by_value, 0, COUNT(value_cases));
    tcase_add_loop_test(tests, a_rule_holds_by_bits, 0, COUNT(bit_cases));
    tcase_add_loop_test(tests, gfx950_loses_small_blocks_before_a_large_one_but_not_after, 0, 2);
    tcase_add_test(tests, a_nan_scale_spoils_its_output);
    tcase_add_loop_test(tests, only_the_selected_values_of_b_are_read, 0, 3);
}
