/* Where ordinary floating instructions depart from IEEE 754 or from AMD's manuals. The rules are
 * those that rocjitsu (ROCm/rocm-systems) reports from a gfx1100 and a gfx1201; the values were
 * worked out from them. */
#include "lanes.h"

enum { FLUSH = 0x00, FLUSH_RESULTS = 0x50, UPWARD = 0xf5, DOWNWARD = 0xfa };

// clang-format off
static const known on_both[] = {
    /* The first NaN, quieted; but zero times infinity comes before the addend. */
    {"v_add_f32", USUAL_MODE, {0x7fc00001, 0xff800002},             0x7fc00001},
    {"v_mul_f32", USUAL_MODE, {0x3f800000, 0xff800002},             0xffc00002},
    {"v_add_f32", USUAL_MODE, {0x7f800000, 0xff800000},             0xffc00000},
    {"v_fma_f32", USUAL_MODE, {0x00000000, 0x7f800000, 0x7fc00003}, 0xffc00000},
    {"v_fma_f16", USUAL_MODE, {0x3c00, 0x7c01, 0x7e02},             0x7e01},

    /* (1 - 2^-24) 2^-126 is a tie among denormals, but exact at full precision. */
    {"v_mul_f32",     USUAL_MODE, {0x3f7fffff, 0x00800000},         0x00800000},
    {"v_mul_f32",     FLUSH,      {0x3f7fffff, 0x80800000},         0x80000000},
    {"v_fma_f32",     FLUSH,      {0x3f7fffff, 0x00800000, 0},      0x00000000},
    {"v_mul_f32",     FLUSH,      {0x3f7ffffe, 0x00800001},         0x00800000},
    {"v_fma_f16",     FLUSH,      {0x3bff, 0x0400, 0},              0x0000},
    {"v_cvt_f16_f32", FLUSH,      {0x387fefff},                     0x0000},
    {"v_cvt_f16_f32", FLUSH,      {0x387ff000},                     0x0400},
    {"v_cvt_f16_f32", FLUSH | 5,  {0x387fe000},                     0x0000},
    {"v_cvt_f16_f32", FLUSH | 5,  {0x387fe001},                     0x0400},

    /* 1 + 2^-11 + 2^-40 is rounded once, so it is no tie. */
    {"v_fma_mixlo_f16", USUAL_MODE, {0x3f801000, 0x3f800000, 0x2b800000}, 0x3c01},
    {"v_fma_mixlo_f16", USUAL_MODE, {0x3f801000, 0x3f800000, 0},          0x3c00},
    {"v_fma_mixlo_f16", USUAL_MODE, {0xff800000, 0x3f800000, 0x3f800000}, 0xfc00},

    {"v_cvt_floor_i32_f32",   USUAL_MODE, {0xffc00000},                0x80000000},
    {"v_cvt_nearest_i32_f32", USUAL_MODE, {0x7fc00000},                0x7fffffff},
    {"v_cvt_nearest_i32_f32", USUAL_MODE, {0xbfc00000},                0xffffffff},
    {"v_cvt_floor_i32_f32",   FLUSH,      {0x80000001},                0x00000000},
    {"v_cvt_pk_u8_f32",       USUAL_MODE, {0x40200000, 1, 0x11223344}, 0x11220244},
    {"v_cvt_pk_u8_f32",       UPWARD,     {0x3f000000, 0, 0},          0x00000001},
    {"v_cvt_pk_u8_f32",       DOWNWARD,   {0x3fc00000, 0, 0},          0x00000001},
    {"v_cvt_pk_norm_i16_f32", USUAL_MODE, {0xc0000000, 0x3f800000},    0x7fff8001},
    {"v_pack_b32_f16",        USUAL_MODE, {0x7c01, 0xfc00},            0xfc007e01},
    {"v_pack_b32_f16",        FLUSH,      {0x03ff, 0x8001},            0x80000000},

    {"v_add_f32.clamp",    USUAL_MODE, {0x7fc00000, 0},                 0x00000000},
    {"v_add_f32.clamp",    USUAL_MODE, {0x80000000, 0x80000000},        0x00000000},
    {"v_fma_dx9_zero_f32", USUAL_MODE, {0x00000001, 0x7f800000, 0x80000000}, 0x00000000},

    {"v_div_scale_f32.numerator", USUAL_MODE, {0x3f800000, 0x0c000000}, 0x2c000000},
    {"v_div_scale_f32.vcc",       USUAL_MODE, {0x3f800000, 0x0c000000}, 1},
    {"v_div_scale_f32.numerator", USUAL_MODE, {0x3f800000, 0},          0xffc00000},
    {"v_div_fixup_f32", FLUSH,      {0x00000001, 0xbf800000, 0x3f800000}, 0x80000001},
    {"v_div_fixup_f32", USUAL_MODE, {0x3f800000, 0x7f800001, 0x7f800002}, 0x7fc00002},
    {"v_div_fixup_f32", USUAL_MODE, {0x7fc00000, 0xbf800000, 0x3f800000}, 0xff800000},
};

static const known on_gfx11[] = {
    {"v_mul_f32.omod", USUAL_MODE,    {0x3f800000, 0x3f800000},             0x3f800000},
    {"v_max_f32",      USUAL_MODE,    {0x3f800000, 0x7f800001},             0x7fc00001},
    {"v_max_f32",      FLUSH_RESULTS, {0x00000001, 0x00000000},             0x00000001},
    {"v_med3_f32",     USUAL_MODE,    {0x80000000, 0x00000000, 0x80000000}, 0x80000000},
};

static const known on_gfx12[] = {
    {"v_mul_f32.omod", USUAL_MODE,    {0x3f800000, 0x3f800000},             0x3f000000},
    {"v_mul_f32.omod", USUAL_MODE,    {0x80000001, 0x3f800000},             0x00000000},
    {"v_mul_f32.omod", USUAL_MODE,    {0x80800000, 0x3f800000},             0x80000000},
    {"v_max_num_f32",  USUAL_MODE,    {0x3f800000, 0x7f800001},             0x3f800000},
    {"v_min_num_f16",  FLUSH_RESULTS, {0x8001, 0x0000},                     0x8001},
    {"v_maximum_f32",  USUAL_MODE,    {0x7fc00001, 0x7f800002},             0x7fc00001},
    {"v_med3_num_f32", USUAL_MODE,    {0x40000000, 0x7fc00000, 0x3f800000}, 0x3f800000},
};
// clang-format on

START_TEST(gfx11_follows_its_reports) {
    expect_known("gfx1100", on_both, COUNT(on_both));
    expect_known("gfx1100", on_gfx11, COUNT(on_gfx11));
}
END_TEST

START_TEST(gfx12_follows_its_reports) {
    expect_known("gfx1201", on_both, COUNT(on_both));
    expect_known("gfx1201", on_gfx12, COUNT(on_gfx12));
}
END_TEST

/* Small whole numbers, whose sums are exact; and the f16 subnormals that gfx90a alone flushes. */
START_TEST(the_other_dot_products_add_up) {
    static const known cdna[] = {
        {"v_dot2_f32_f16", USUAL_MODE, {0x40003c00, 0x45004200, 0xc2800000}, 0xc24c0000},
        {"v_dot2c_f32_f16", USUAL_MODE, {0, 0x45004200}, NOISE},
    };
    static const known bf16[] = {
        {"v_dot2_bf16_bf16", USUAL_MODE, {0x40003f80, 0x40a04040, 0x4280}, 0x429a}};
    expect_known("gfx908", cdna, COUNT(cdna));
    expect_known("gfx942", cdna, COUNT(cdna));
    expect_known("gfx1100", bf16, 1);
    expect_known("gfx1201", bf16, 1);
    expect_known("gfx950", &(known){"v_dot2_f32_bf16", 0, {0x40003f80, 0x40a04040}, 0x41500000}, 1);
    expect_known("gfx942", &(known){"v_dot2_f32_f16", 0, {1, 0x3c00}, 0x33800000}, 1);
    expect_known("gfx90a", &(known){"v_dot2_f32_f16", USUAL_MODE, {1, 0x3c00}, 0}, 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, gfx11_follows_its_reports);
    tcase_add_test(tests, gfx12_follows_its_reports);
    tcase_add_test(tests, the_other_dot_products_add_up);
}
