/* Number formats and conversions, against their definitions and MPFR. */
#include "harness.h"
#include "support/exact.h"

#include <inttypes.h>
#include <math.h>

enum { FORMAT_END = SOFTMMA_U4 + 1, FLAG_SETS = 6, SAMPLES = 4000 };

static const uint32_t flag_sets[FLAG_SETS] = {0,
                                              SOFTMMA_SATURATE,
                                              SOFTMMA_TOWARD_ZERO,
                                              SOFTMMA_SATURATE | SOFTMMA_TOWARD_ZERO,
                                              SOFTMMA_TIES_AWAY,
                                              SOFTMMA_SATURATE | SOFTMMA_TIES_AWAY};

static const softmma_format_info *info(softmma_format format) {
    return softmma_format_describe(format);
}

/* All patterns of a small format, and random ones of the others. */
static int64_t pattern_count(softmma_format format) {
    return info(format)->bits <= 16 ? 1 << info(format)->bits : SAMPLES;
}

static uint64_t pattern(rng *r, softmma_format format, int64_t index) {
    if (info(format)->bits <= 16) return index;
    return input_draw(r, format, index % INPUT_CLASSES);
}

START_TEST(every_pattern_has_its_defined_value_and_encodes_back) {
    rng r = {_i};
    for (int64_t i = 0; i < pattern_count(_i); i++) {
        uint64_t bits = pattern(&r, _i, i);
        double value = softmma_decode(_i, bits);
        EXPECT(same_double(value, exact_value(_i, bits)), "%s %" PRIx64 " is not %a",
               info(_i)->name, bits, value);
        uint64_t ignored = _i == SOFTMMA_XF32 ? 0x1fff : 0;
        EXPECT(isnan(value) || softmma_encode(_i, value, 0) == (bits & ~ignored),
               "%a is not %s %" PRIx64, value, info(_i)->name, bits);
    }
}
END_TEST

static void expect_rounding(softmma_format format, double x, uint64_t bits, uint32_t flags) {
    double expected = exact_round_double(format, x, flags);
    EXPECT(same_double(exact_value(format, bits), expected) &&
               bits >> 1 >> (info(format)->bits - 1) == 0,
           "%a in %s with flags %u is %" PRIx64 ", not %a", x, info(format)->name, flags, bits,
           expected);
}

static uint64_t load(const void *array, softmma_format format, int64_t index) {
    uint64_t bits = 0;
    memcpy(&bits, (const char *)array + index * info(format)->bytes, info(format)->bytes);
    return bits;
}

enum { MOST_VALUES = 5 };

/* Singly, and in arrays of doubles and of the floats nearest to them, which take other paths. */
static void expect_roundings(softmma_format format, const double *x, int count, uint32_t flags) {
    float narrow[MOST_VALUES];
    uint64_t of_doubles[MOST_VALUES], of_floats[MOST_VALUES];
    for (int i = 0; i < count; i++)
        narrow[i] = (float)x[i];
    OK(softmma_convert(of_doubles, format, x, SOFTMMA_F64, count, flags, NULL));
    OK(softmma_convert(of_floats, format, narrow, SOFTMMA_F32, count, flags, NULL));
    for (int i = 0; i < count; i++) {
        uint64_t bits = softmma_encode(format, x[i], flags);
        expect_rounding(format, x[i], bits, flags);
        EXPECT(load(of_doubles, format, i) == bits, "%a rounds otherwise in an array", x[i]);
        expect_rounding(format, narrow[i], load(of_floats, format, i), flags);
    }
}

static void expect_around(softmma_format format, double x, uint32_t flags) {
    double near[] = {x, nextafter(x, 0), nextafter(x, 2 * x), nextafterf((float)x, 0),
                     nextafterf((float)x, 2 * (float)x)};
    expect_roundings(format, near, COUNT(near), flags);
}

/* Half a step further from zero than x, whether or not the format goes on. */
static double tie_beyond(softmma_format format, double x) {
    int least = format == SOFTMMA_E8M0 ? -127 : 1 - info(format)->bias;
    int exponent = x == 0 || ilogb(x) < least ? least : ilogb(x);
    double half = ldexp(0.5, exponent - info(format)->fraction_bits);
    return x + copysign(info(format)->kind == SOFTMMA_FLOATING ? half : 0.5, x);
}

/* The 16-bit formats have so many values that each takes one set of flags besides none. */
START_TEST(every_tie_and_its_neighbours_round_as_mpfr_does) {
    rng r = {_i};
    for (int64_t i = 0; i < pattern_count(_i); i++) {
        double value = exact_value(_i, pattern(&r, _i, i));
        int drawn = (int)rng_between(&r, 1, FLAG_SETS - 1);
        for (int set = 0; isfinite(value) && set < FLAG_SETS; set++) {
            if (info(_i)->bits == 16 && set && set != drawn) continue;
            uint32_t flags = flag_sets[set];
            expect_around(_i, flags & SOFTMMA_TOWARD_ZERO ? value : tie_beyond(_i, value), flags);
        }
    }
}
END_TEST

START_TEST(any_value_rounds_as_mpfr_does) {
    static const double specials[] = {0, INFINITY, NAN, 0x1p-1074, 0x1.fffffffffffffp1023};
    rng r = {_i};
    for (int set = 0; set < FLAG_SETS; set++) {
        uint32_t flags = flag_sets[set];
        for (int i = 0; i < COUNT(specials); i++)
            expect_roundings(_i, (double[]){specials[i], -specials[i], 1, -1}, 4, flags);
        for (int i = 0; i < SAMPLES; i++) {
            softmma_format from = i % 2 ? SOFTMMA_F32 : SOFTMMA_F64;
            expect_roundings(_i, &(double){exact_value(from, pattern(&r, from, i))}, 1, flags);
        }
    }
}
END_TEST

/* With and without counting, which take different paths, and at an odd address. */
static void expect_bulk(softmma_format to, softmma_format from, const void *values, int64_t count,
                        uint32_t flags) {
    size_t bytes = count * info(to)->bytes;
    char *counted = test_alloc(bytes + 1), *uncounted = (char *)test_alloc(bytes + 2) + 1;
    int64_t changed, expected = 0;
    OK(softmma_convert(counted, to, values, from, count, flags, &changed));
    OK(softmma_convert(uncounted, to, values, from, count, flags, NULL));
    EXPECT(memcmp(counted, uncounted, bytes + 1) == 0, "counting changes %s to %s",
           info(from)->name, info(to)->name);
    for (int64_t i = 0; i < count; i++) {
        double before = exact_value(from, load(values, from, i));
        double after = exact_value(to, load(counted, to, i));
        expect_rounding(to, before, load(counted, to, i), flags);
        expected += isnan(before) ? !isnan(after) : before != after;
    }
    ck_assert_int_eq(changed, expected);
}

START_TEST(arrays_convert_between_any_two_formats) {
    enum { LENGTH = 150 };
    rng r = {_i};
    uint64_t values[LENGTH];
    for (int to = SOFTMMA_F64; to < FORMAT_END; to++)
        for (int set = 0; set < FLAG_SETS; set++)
            for (int round = 0; round < 3; round++) {
                input_fill(&r, values, LENGTH, _i, rng_between(&r, 0, INPUT_CLASSES - 1));
                expect_bulk(to, _i, values, LENGTH, flag_sets[set]);
            }
}
END_TEST

START_TEST(every_small_pattern_converts_to_every_format) {
    uint8_t patterns[256];
    for (int i = 0; i < COUNT(patterns); i++)
        patterns[i] = (uint8_t)(i % pattern_count(_i));
    for (int to = SOFTMMA_F64; info(_i)->bytes == 1 && to < FORMAT_END; to++)
        for (int set = 0; set < FLAG_SETS; set++)
            expect_bulk(to, _i, patterns, COUNT(patterns), flag_sets[set]);
}
END_TEST

/* Widens every 16-bit pattern, and narrows every upper half of an f32 with the lower halves
 * that decide a rounding. */
START_TEST(the_shortcuts_for_16_bit_formats_are_exact) {
    static const uint16_t lows[] = {0, 0xfff, 0x1000, 0x1001, 0x7fff, 0x8000, 0x8001, 0xf000};
    enum { PATTERNS = 1 << 16 };
    uint16_t *halves = test_alloc(PATTERNS * sizeof *halves);
    uint32_t *words = test_alloc(PATTERNS * sizeof *words);
    for (int i = 0; i < PATTERNS; i++)
        halves[i] = (uint16_t)i;
    expect_bulk(SOFTMMA_F32, _i, halves, PATTERNS, 0);
    for (int low = 0; low < COUNT(lows); low++) {
        for (uint32_t i = 0; i < PATTERNS; i++)
            words[i] = i << 16 | lows[low];
        expect_bulk(_i, SOFTMMA_F32, words, PATTERNS, 0);
    }
}
END_TEST

static uint64_t recode(softmma_format to, softmma_format from, uint64_t bits) {
    uint64_t result = 0;
    OK(softmma_convert(&result, to, &bits, from, 1, 0, NULL));
    return result;
}

START_TEST(a_nan_is_quieted_and_keeps_its_sign_and_leading_payload) {
    ck_assert_uint_eq(recode(SOFTMMA_F16, SOFTMMA_F32, 0xff842001), 0xfe21);
    ck_assert_uint_eq(recode(SOFTMMA_BF16, SOFTMMA_F32, 0x7f800001), 0x7fc0);
    ck_assert_uint_eq(recode(SOFTMMA_BF16, SOFTMMA_F32, 0xffffffff), 0xffff);
    ck_assert_uint_eq(recode(SOFTMMA_XF32, SOFTMMA_F32, 0x7f800001), 0x7fc00000);
    ck_assert_uint_eq(recode(SOFTMMA_F32, SOFTMMA_F16, 0x7c01), 0x7fc02000);
    ck_assert_uint_eq(recode(SOFTMMA_F32, SOFTMMA_BF16, 0xff81), 0xffc10000);
    ck_assert_uint_eq(recode(SOFTMMA_F64, SOFTMMA_F32, 0x7f800001), 0x7ff8000020000000);
    ck_assert_uint_eq(recode(SOFTMMA_E4M3, SOFTMMA_F16, 0xfc01), 0xff);
}
END_TEST

START_TEST(fnuz_and_ocp_read_the_same_bytes_differently) {
    ck_assert(isnan(softmma_decode(SOFTMMA_E4M3_FNUZ, 0x80)));
    ck_assert(isnan(softmma_decode(SOFTMMA_E5M2_FNUZ, 0x80)));
    ck_assert(same_double(softmma_decode(SOFTMMA_E4M3, 0x80), -0.0));
    ck_assert(same_double(softmma_decode(SOFTMMA_E5M2, 0x80), -0.0));
    ck_assert(isnan(softmma_decode(SOFTMMA_E4M3, 0x7f)));
    ck_assert_double_eq(softmma_decode(SOFTMMA_E4M3_FNUZ, 0x7f), 240);
    ck_assert_uint_eq(softmma_encode(SOFTMMA_E4M3_FNUZ, -1e-9, 0), 0);
}
END_TEST

START_TEST(bits_outside_a_format_are_ignored) {
    ck_assert_double_eq(softmma_decode(SOFTMMA_XF32, 0x3f801fff), 1);
    ck_assert(isinf(softmma_decode(SOFTMMA_XF32, 0x7f800001)));
    ck_assert_uint_eq(recode(SOFTMMA_I8, SOFTMMA_I4, 0x5e), 0xfe);
    ck_assert_uint_eq(recode(SOFTMMA_E2M1, SOFTMMA_E2M1, 0xf7), 0x7);
}
END_TEST

START_TEST(formats_are_found_by_name) {
    static const struct {
        const char *name, *arch;
        softmma_format format;
    } cases[] = {{"fp16", NULL, SOFTMMA_F16},          {"bfloat16", NULL, SOFTMMA_BF16},
                 {"TF32", NULL, SOFTMMA_XF32},         {"fp4", NULL, SOFTMMA_E2M1},
                 {"bf6", NULL, SOFTMMA_E3M2},          {"s8", NULL, SOFTMMA_I8},
                 {"fp8", "mi300x", SOFTMMA_E4M3_FNUZ}, {"BF8", "gfx942", SOFTMMA_E5M2_FNUZ},
                 {"fp8", "gfx950", SOFTMMA_E4M3},      {"bf8", "gfx1201", SOFTMMA_E5M2}};
    softmma_format found;
    for (int i = 0; i < COUNT(cases); i++) {
        OK(softmma_format_find(cases[i].name, cases[i].arch, &found));
        ck_assert_int_eq(found, cases[i].format);
    }
    for (int format = SOFTMMA_F64; format < FORMAT_END; format++) {
        OK(softmma_format_find(info(format)->name, NULL, &found));
        ck_assert_int_eq(found, format);
    }
    OK(softmma_format_find("torch.float8_e5m2fnuz", NULL, &found));
    ck_assert_int_eq(found, SOFTMMA_E5M2_FNUZ);
    ck_assert(!info(SOFTMMA_NO_FORMAT) && !info((softmma_format)FORMAT_END));
    FAILS(softmma_format_find("fp8", NULL, &found), SOFTMMA_INVALID, "architecture");
    FAILS(softmma_format_find("fp8", "gfx90a", &found), SOFTMMA_UNSUPPORTED, "has no fp8");
    FAILS(softmma_format_find("f17", NULL, &found), SOFTMMA_INVALID, "f17");
}
END_TEST

START_TEST(arrays_may_be_one_but_not_overlap) {
    uint16_t x[4] = {0x3c00, 0xc000};
    FAILS(softmma_convert(x, SOFTMMA_F32, x, SOFTMMA_F16, 2, 0, NULL), SOFTMMA_INVALID, "overlap");
    FAILS(softmma_convert(x + 1, SOFTMMA_BF16, x, SOFTMMA_F16, 2, 0, NULL), SOFTMMA_INVALID,
          "overlap");
    FAILS(softmma_convert(x, SOFTMMA_F16, NULL, SOFTMMA_F16, 1, 0, NULL), SOFTMMA_INVALID, "NULL");
    FAILS(softmma_convert(x, SOFTMMA_F16, x, SOFTMMA_F16, -1, 0, NULL), SOFTMMA_INVALID, "-1");
    FAILS(softmma_convert(x, SOFTMMA_F16, x, SOFTMMA_F16, 1, 4, NULL), SOFTMMA_INVALID, "flags");
    FAILS(softmma_convert(x, 99, x, SOFTMMA_F16, 1, 0, NULL), SOFTMMA_INVALID, "no known format");
    OK(softmma_convert(NULL, SOFTMMA_F16, NULL, SOFTMMA_F32, 0, 0, NULL));
    OK(softmma_convert(x, SOFTMMA_BF16, x, SOFTMMA_F16, 2, 0, NULL));
    ck_assert(x[0] == 0x3f80 && x[1] == 0xc000);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_pattern_has_its_defined_value_and_encodes_back, 1, FORMAT_END);
    tcase_add_loop_test(tests, every_tie_and_its_neighbours_round_as_mpfr_does, 1, FORMAT_END);
    tcase_add_loop_test(tests, any_value_rounds_as_mpfr_does, 1, FORMAT_END);
    tcase_add_loop_test(tests, arrays_convert_between_any_two_formats, 1, FORMAT_END);
    tcase_add_loop_test(tests, every_small_pattern_converts_to_every_format, SOFTMMA_E4M3,
                        FORMAT_END);
    tcase_add_loop_test(tests, the_shortcuts_for_16_bit_formats_are_exact, SOFTMMA_F16,
                        SOFTMMA_BF16 + 1);
    tcase_add_test(tests, a_nan_is_quieted_and_keeps_its_sign_and_leading_payload);
    tcase_add_test(tests, fnuz_and_ocp_read_the_same_bytes_differently);
    tcase_add_test(tests, bits_outside_a_format_are_ignored);
    tcase_add_test(tests, formats_are_found_by_name);
    tcase_add_test(tests, arrays_may_be_one_but_not_overlap);
}
