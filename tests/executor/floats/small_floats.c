/* Conversions of 8, 6 and 4 bits, against the library's, which MPFR checks and which share no code
 * with them. An instruction's formats are read from its name. */
#include "lanes.h"

#include <math.h>
#include <stdio.h>

enum { CASES = 4096 };

typedef struct conversion {
    softmma_format to, from;
    int to_bits, from_bits, count;
    bool is_scaled, is_noisy, has_two_inputs;
} conversion;

static conversion conversion_of(const probe *p, const char *arch) {
    char name[PROBE_NAME_BYTES];
    (void)snprintf(name, sizeof name, "%s", p->name);
    conversion c = {.count = strstr(name, "pk32") || strstr(name, "2xpk16") ? 32
                             : strstr(name, "_pk_")                         ? 2
                                                                            : 1,
                    .is_scaled = strstr(name, "scalef32"),
                    .is_noisy = strstr(name, "_sr_")};
    char *last = strrchr(name, '_');
    OK(softmma_format_find(last + 1, arch, &c.from));
    *last = 0;
    OK(softmma_format_find(strrchr(name, '_') + 1, arch, &c.to));
    c.to_bits = softmma_format_describe(c.to)->bits;
    c.from_bits = softmma_format_describe(c.from)->bits;
    c.has_two_inputs = c.from == SOFTMMA_F32 && c.count > 1 && !c.is_noisy;
    return c;
}

/* The noise is a fraction of the result's last place. */
static double rounded_by_noise(const conversion *c, double x, uint32_t noise) {
    const softmma_format_info *to = softmma_format_describe(c->to);
    if (!isfinite(x) || x == 0) return x;
    double unit = ldexp(1, MAX(ilogb(x), 1 - to->bias) - to->fraction_bits);
    int bits = 23 - to->fraction_bits;
    return copysign(floor(fabs(x) / unit + ldexp(noise >> (32 - bits), -bits)) * unit, x);
}

static void check_element(const conversion *c, const char *name, double x, uint64_t got,
                          uint32_t flags) {
    bool has_nan = c->to_bits >= 8;
    double expected = softmma_decode(c->to, softmma_encode(c->to, x, flags));
    double value = softmma_decode(c->to, got);
    if (isnan(x) && !has_nan) /* the largest value, of either sign */
        expected = softmma_decode(c->to, softmma_encode(c->to, copysign(INFINITY, value), 0));
    EXPECT(isnan(expected) ? isnan(value) : bits_of_f64(value) == bits_of_f64(expected),
           "%s makes %a into %a, not %a", name, x, value, expected);
}

static void check_case(const lanes *l, int i, const conversion *c, bool saturates_infinity) {
    const probe *p = l->cases.probe;
    const uint32_t *first = lanes_in(l, i), *second = first + probe_operand_words(p->sources[0]);
    int code = (int)field(lanes_out(l, i)[-1], 23, 8);
    double scale = !c->is_scaled ? 1 : softmma_decode(SOFTMMA_E8M0, code);
    uint32_t noise = *second;
    for (int k = 0; k < c->count; k++, noise = noise << 1 ^ (noise >> 31) * 197) {
        double x = softmma_decode(c->from, c->has_two_inputs ? (k % 2 ? second : first)[k / 2]
                                                             : element_get(first, c->from_bits, k));
        bool saturates = first[-1] & FP16_OVFL && c->to_bits <= 16 &&
                         (isfinite(x) || (saturates_infinity && c->to_bits == 8));
        x = c->to_bits <= 8 ? x / scale : x * scale;
        check_element(c, p->name, c->is_noisy ? rounded_by_noise(c, x, noise) : x,
                      element_get(lanes_out(l, i), c->to_bits, k),
                      saturates ? SOFTMMA_SATURATE : 0);
    }
}

static bool is_small_conversion(const char *name) {
    return strstr(name, "v_cvt_") && (strstr(name, "fp") || strstr(name, "bf8") ||
                                      strstr(name, "bf6") || strstr(name, "_sr_"));
}

START_TEST(every_conversion_rounds_as_the_library_does) {
    static const char *const names[] = {"gfx942", "gfx950", "gfx1201"};
    static const int counts[] = {8, 59, 8};
    const softmma_arch *arch;
    OK(softmma_arch_find(names[_i], &arch));
    int checked = 0;
    for (const probe *p = NULL; (p = probe_after(p, arch, NULL));) {
        if (!is_small_conversion(p->name)) continue;
        conversion c = conversion_of(p, arch->name);
        lanes l = lanes_new(arch->name, p->name, c.count > 2 ? CASES / 2 : 4 * CASES, USUAL_MODE);
        probe_cases_draw(&l.cases, 0, checked++);
        for (int i = 0; i < l.cases.count; i++) /* Rounding is always to nearest. */
            *probe_case(&l.cases, i) =
                USUAL_MODE | (i / PROBE_BLOCK % 2 ? FP16_OVFL : 0) | (i / PROBE_BLOCK % 3) * 5;
        lanes_run(&l);
        for (int i = 0; i < l.cases.count; i++)
            check_case(&l, i, &c, _i < 2);
    }
    ck_assert_int_eq(checked, counts[_i]);
}
END_TEST

/* From rocjitsu's account of a gfx1201, and tinygrad's tests for a gfx950. */
START_TEST(nans_and_overflows_have_the_cards_bits) {
    static const known gfx12[] = {
        {"v_cvt_f32_fp8", 0xf0, {0x7f}, 0xffc00000},
        {"v_cvt_f32_bf8", 0xf0, {0x7d}, 0xffc00000},
        {"v_cvt_pk_fp8_f32", 0xf0, {0x43e80000, 0x43ec0000}, 0xdead7f7e},
        {"v_cvt_pk_fp8_f32", 0xf0 | FP16_OVFL, {0xc3ec0000, 0x7f800000}, 0xdead7ffe},
        {"v_cvt_pk_bf8_f32", 0xf0 | FP16_OVFL, {0x7f7fffff, 0xff800000}, 0xdeadfc7b},
        {"v_cvt_pk_fp8_f32", 0xf0, {0x7fc00000, 0x80000000}, 0xdead80ff},
        {"v_cvt_pk_bf8_f32", 0xf0, {0xff800001, 0x7fc00000}, 0xdeadfefe},
        {"v_cvt_sr_fp8_f32", 0xf0, {0x3f880000, 0x80000000}, 0xdeadbe39},
        {"v_cvt_sr_fp8_f32", 0xf0, {0x384b85fd, 0xffffffff}, 0xdeadbe01},
    };
    static const known gfx950[] = {
        {"v_cvt_pk_fp8_f32", 0xf0, {0x3f800000, 0x40000000}, 0xdead4038},
        {"v_cvt_pk_bf8_f32", 0xf0, {0x47700000, 0x3f800000}, 0xdead3c7c},
        {"v_cvt_pk_bf8_f32", 0xf0, {0xff800000, 0x3f800000}, 0xdead3cfc},
    };
    expect_known("gfx1201", gfx12, COUNT(gfx12));
    expect_known("gfx950", gfx950, COUNT(gfx950));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_conversion_rounds_as_the_library_does, 0, 3);
    tcase_add_test(tests, nans_and_overflows_have_the_cards_bits);
}
