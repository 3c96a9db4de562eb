/* Results of a gfx1100 and a gfx1201, as AMD's rocjitsu project (ROCm/rocm-systems, MIT licence)
 * publishes them: digests of whole ranges, and single values. */
#include "executor/instructions/vector/cubics.h"
#include "lanes.h"

static const char *const cards[] = {"gfx1100", "gfx1201"};

/* FNV-1a, a word at a time. */
#define DIGEST_START UINT64_C(14695981039346656037)
static uint64_t digest_of(uint64_t digest, uint32_t word) {
    return (digest ^ word) * UINT64_C(1099511628211);
}

static uint32_t from_one(uint32_t i) {
    return ONE + i;
}
static uint32_t from_half(uint32_t i) {
    return HALF + i;
}
static uint32_t above_zero(uint32_t i) {
    return bits_of_f32((float)i * 0x1p-24f);
}
static uint32_t below_zero(uint32_t i) {
    return above_zero(i) | SIGN_BIT;
}
static uint32_t any_log(uint32_t x) {
    return smx_is_near_one(x) ? smx_log_near_one(x) : smx_log(x);
}

static const struct range {
    const char *name;
    uint32_t (*function)(uint32_t), (*input)(uint32_t), count;
    uint64_t digest;
} ranges[] = {
    {"v_rcp_f32", smx_rcp, from_one, 1 << 23, 0xd54ec24992572df9},
    {"v_rsq_f32", smx_rsq, from_one, 1 << 24, 0x010bc79eb6e48caf},
    {"v_sqrt_f32", smx_sqrt, from_one, 1 << 24, 0x514d49d31f12176b},
    {"v_log_f32", any_log, from_half, 1 << 24, 0xc33a54efbae098be},
    {"v_exp_f32", smx_exp, above_zero, 1 << 24, 0x68959bb684f42e5f},
    {"v_exp_f32", smx_exp, below_zero, 1 << 24, 0x88b75684494db8d3},
};

/* This file is compiled for the oldest processors, and the executor also for this one. */
START_TEST(every_f32_significand_matches_on_any_host) {
    const struct range *r = &ranges[_i];
    enum { BATCH = 1 << 18 };
    lanes l = lanes_new(cards[0], r->name, BATCH, USUAL_MODE);
    uint32_t (*cases)[3] = (void *)l.cases.words;
    uint64_t executed = DIGEST_START, portable = DIGEST_START;
    for (uint32_t first = 0; first < r->count; first += BATCH) {
        for (int i = 0; i < BATCH; i++)
            cases[i][1] = r->input(first + i);
        lanes_run(&l);
        for (int i = 0; i < BATCH; i++) {
            executed = digest_of(executed, cases[i][2]);
            portable = digest_of(portable, r->function(cases[i][1]));
        }
    }
    ck_assert_uint_eq(executed, r->digest);
    ck_assert_uint_eq(portable, r->digest);
}
END_TEST

START_TEST(every_f16_logarithm_and_exponential_matches) {
    /* By the denormal that matters, an input's for log and a result's for exp; and by FP16_OVFL. */
    static const uint64_t logs[2][2] = {{0x7b139780c1becc29, 0x3999dfce791d6c29},
                                        {0xab561022e31ba143, 0xab21f15c2191eb2b}};
    static const uint64_t exps[2][2] = {{0xa9b68cfe7b8372d8, 0xbdc5546b38d182d8},
                                        {0x7a49d8175530c589, 0x36d64dcb7d64d589}};
    uint32_t denormals = _i & 3, saturates = _i >> 2 & 1, is_log = _i >> 3;
    lanes l = lanes_new(cards[1], is_log ? "v_log_f16" : "v_exp_f16", 1 << 16,
                        denormals << 6 | saturates * FP16_OVFL);
    for (int i = 0; i < 1 << 16; i++)
        *lanes_in(&l, i) = i;
    lanes_run(&l);
    uint64_t digest = DIGEST_START;
    for (int i = 0; i < 1 << 16; i++)
        digest = digest_of(digest, *lanes_out(&l, i) & 0xffff);
    ck_assert_uint_eq(digest,
                      is_log ? logs[denormals & 1][saturates] : exps[denormals >> 1][saturates]);
}
END_TEST

// clang-format off
START_TEST(the_edges_of_f32_match) {
    static const known cases[] = {
        {"v_rcp_f32",  0xf0, {0x3fc00000}, 0x3f2aaaaa}, {"v_rcp_f32",  0xff, {0xbfc00000}, 0xbf2aaaaa},
        {"v_rcp_f32",  0xf0, {0x00800000}, 0x7e800000}, {"v_rcp_f32",  0xf0, {0xff000000}, 0x80000000},
        {"v_rcp_f32",  0xf0, {0x80000001}, 0xff800000}, {"v_rcp_f32",  0xf0, {0x7fa12345}, 0x7fe12345},
        {"v_rsq_f32",  0xf0, {0x00000000}, 0x7f800000}, {"v_rsq_f32",  0xf0, {0x80000001}, 0xff800000},
        {"v_rsq_f32",  0xf0, {0xbf800000}, 0xffc00000}, {"v_rsq_f32",  0xf0, {0xff800000}, 0xffc00000},
        {"v_rsq_f32",  0xf0, {0x7f800000}, 0x00000000}, {"v_rsq_f32",  0xf0, {0xffa12345}, 0xffe12345},
        {"v_sqrt_f32", 0xf0, {0x00800001}, 0x20000000}, {"v_sqrt_f32", 0xf0, {0x00ffffff}, 0x203504f3},
        {"v_sqrt_f32", 0xf0, {0x7e800001}, 0x5f000000}, {"v_sqrt_f32", 0xf0, {0x7f7fffff}, 0x5f7fffff},
        {"v_sqrt_f32", 0xf0, {0x80000001}, 0x80000000}, {"v_sqrt_f32", 0xf0, {0xbf800000}, 0xffc00000},
        {"v_sqrt_f32", 0xf0, {0x7f800000}, 0x7f800000}, {"v_sqrt_f32", 0xf0, {0x3f7a2707}, 0x3f7d0f30},
        {"v_exp_f32",  0xf0, {0xb37fffff}, 0x3f800000}, {"v_exp_f32",  0xf0, {0xb3800000}, 0x3f7fffff},
        {"v_exp_f32",  0xf0, {0x42ffffff}, 0x7f7fffa7}, {"v_exp_f32",  0xf0, {0x43000000}, 0x7f800000},
        {"v_exp_f32",  0xf0, {0xc2fc0000}, 0x00800000}, {"v_exp_f32",  0xf0, {0xc2fc0001}, 0x00000000},
        {"v_exp_f32",  0xf0, {0xc114ed44}, 0x3acecc1e}, {"v_exp_f32",  0xf0, {0x3e000090}, 0x3f8b95d0},
        {"v_exp_f32",  0xf0, {0xff800000}, 0x00000000}, {"v_log_f32",  0xf0, {0x80000001}, 0xff800000},
        {"v_log_f32",  0xf0, {0xbf800000}, 0xffc00000}, {"v_log_f32",  0xf0, {0x7f800000}, 0x7f800000},
    };
    expect_known(cards[_i], cases, COUNT(cases));
}
END_TEST

START_TEST(sines_and_cosines_match) {
    static const uint32_t cases[][3] = {
        {0x00000000, 0x00000000, 0x3f800000}, {0x80000000, 0x80000000, 0x3f800000},
        {0x00000001, 0x00000006, 0x3f800000}, {0x80000001, 0x80000006, 0x3f800000},
        {0x007fffff, 0x01c90fd3, 0x3f800000}, {0x00800000, 0x01c90fd5, 0x3f800000},
        {0x39bfffff, 0x3b16cbdf, 0x3f7fffd3}, {0x39c00000, 0x3b16cbdf, 0x3f7fffd3},
        {0x39ffffff, 0x3b490fbe, 0x3f7fffb1}, {0x3a000000, 0x3b490fcb, 0x3f7fffb1},
        {0x3e000000, 0x3f3504f4, 0x3f3504f3}, {0x3e7fffff, 0x3f800000, 0x33c90fd9},
        {0x3e800000, 0x3f800000, 0x00000000}, {0x3f000000, 0x00000000, 0xbf800000},
        {0x3f800000, 0x00000000, 0x3f800000}, {0x7f7fffff, 0x00000000, 0x3f800000},
        {0xff7fffff, 0x00000000, 0x3f800000}, {0x7f800000, 0xffc00000, 0xffc00000},
        {0xff800000, 0xffc00000, 0xffc00000}, {0x3aab9885, 0x3c06c500, 0x3f7ffdc8},
        {0x3b8419b1, 0x3ccf7b0d, 0x3f7feaf9}, {0x3bcf188b, 0x3d229c2d, 0x3f7fcc55},
        {0x3c98be2d, 0x3def6125, 0x3f7e3ec8}, {0x3d2001fb, 0x3e78d2d0, 0x3f7853c7},
        {0x3d6002f3, 0x3eac7f01, 0x3f7108a3}, {0x3dc084ad, 0x3f0e9072, 0x3f54a13b},
        {0x3df0010d, 0x3f2bebe5, 0x3f3dae6b}, {0x3e7f2800, 0x3f7fff1f, 0x3ba9a533},
        {0x3e7ff600, 0x3f7fffff, 0x397b53d7}, {0x3e7fff08, 0x3f800000, 0x37c2c761},
        {0x3e7ffff1, 0x3f800000, 0x35bc7ee2}, {0x3e7ffa50, 0x3f800000, 0x390ef149},
        {0x3efffd28, 0x390ef149, 0xbf800000}, {0x3f3ffe94, 0xbf800000, 0xb90ef149},
        {0x3f7ffe94, 0xb90ef149, 0x3f800000},
    };
    for (int i = 0; i < COUNT(cases); i++)
        expect_known(cards[_i], (known[]){{"v_sin_f32", USUAL_MODE, {cases[i][0]}, cases[i][1]},
                                          {"v_cos_f32", USUAL_MODE, {cases[i][0]}, cases[i][2]}}, 2);
}
END_TEST

#define FP8_FP8(a, b, c, d) {"v_dot4_f32_fp8_fp8", USUAL_MODE, {a, b, c}, d}
#define FP8_BF8(a, b, c, d) {"v_dot4_f32_fp8_bf8", USUAL_MODE, {a, b, c}, d}
#define BF8_FP8(a, b, c, d) {"v_dot4_f32_bf8_fp8", USUAL_MODE, {a, b, c}, d}
#define BF8_BF8(a, b, c, d) {"v_dot4_f32_bf8_bf8", USUAL_MODE, {a, b, c}, d}

START_TEST(dot_products_of_bytes_match) {
    static const known cases[] = {
        FP8_FP8(0x00000000, 0x38383838, 0x80000000, 0x00000000),
        FP8_FP8(0x7f7f7f7f, 0x00000000, 0x7fa12345, 0xffc00a3d),
        FP8_FP8(0x7c7c7c7c, 0x00000000, 0x7fa12345, 0x7fe12345),
        FP8_FP8(0x01010101, 0x01010101, 0x00000000, 0x37800000),
        FP8_FP8(0x8ce4e56e, 0x196c840a, 0xb45d9f7c, 0xc58feb44),
        FP8_FP8(0x95cff4cc, 0x019e6d87, 0x49f39990, 0x49f12997),
        FP8_FP8(0xd70dd1e8, 0xcb2c0970, 0x0a47a251, 0xc5fd6d31),
        FP8_FP8(0x491f743c, 0x548c59f0, 0x29f4f309, 0x454f5ff4),
        FP8_FP8(0x83a6b55a, 0xf4b6245c, 0x378a3402, 0x43f09500),
        FP8_BF8(0xfaa13c0c, 0x793a811c, 0x0a3ba790, 0xcb480001),
        FP8_BF8(0xeccb224a, 0x98c6e76b, 0xc15f0abe, 0x4689f67e),
        FP8_BF8(0x8ce4e56e, 0x196c840a, 0xb45d9f7c, 0xc8400000),
        FP8_BF8(0x4f8c1b11, 0x5125f1a6, 0x0d3983ee, 0xc4110015),
        FP8_BF8(0x152852f6, 0xf1a534ed, 0xb02f5151, 0x498befd4),
        FP8_BF8(0xa73610c7, 0xc0f68850, 0x2e6c956e, 0xc6a8ef10),
        BF8_FP8(0x7c7c7c7c, 0x00000000, 0x7fa12345, 0xffc00a3d),
        BF8_FP8(0xc532e112, 0xbb0d5eda, 0x0a14c091, 0xc68bf245),
        BF8_FP8(0xfaa13c0c, 0x793a811c, 0x0a3ba790, 0xcb580001),
        BF8_FP8(0xeccb224a, 0x98c6e76b, 0xc15f0abe, 0x44a84b6a),
        BF8_FP8(0xd70dd1e8, 0xcb2c0970, 0x0a47a251, 0xc87f662d),
        BF8_FP8(0x7b4acc9f, 0x79fe8393, 0x981a5df5, 0x4b7beb00),
        BF8_BF8(0x38383838, 0x3c3c3c3c, 0xff800000, 0xff800000),
        BF8_BF8(0x152852f6, 0xf1a534ed, 0xb02f5151, 0x4cefffff),
        BF8_BF8(0xb4d32ce7, 0xf8bb2c40, 0x3b5f39f9, 0x4591880e),
        BF8_BF8(0xfaa13c0c, 0x793a811c, 0x0a3ba790, 0xcef00001),
        BF8_BF8(0x8ce4e56e, 0x196c840a, 0xb45d9f7c, 0xca7ffffd),
        BF8_BF8(0x1ee3f168, 0x7916e0ef, 0x04611f2a, 0xcb0fff12),
        BF8_BF8(0xc532e112, 0xbb0d5eda, 0x0a14c091, 0xc86ffef1),
    };
    expect_known("gfx1201", cases, COUNT(cases));
}
END_TEST
// clang-format on

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_f32_significand_matches_on_any_host, 0, COUNT(ranges));
    tcase_add_loop_test(tests, every_f16_logarithm_and_exponential_matches, 0, 16);
    tcase_add_loop_test(tests, the_edges_of_f32_match, 0, COUNT(cards));
    tcase_add_loop_test(tests, sines_and_cosines_match, 0, COUNT(cards));
    tcase_add_test(tests, dot_products_of_bytes_match);
}
