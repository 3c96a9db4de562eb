/* The transcendentals against MPFR, within the errors that AMD states. */
#include "lanes.h"

#include <math.h>
#include <mpfr.h>

enum { CASES = 1 << 14, PRECISION = 100 };

static int reciprocal(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding) {
    return mpfr_ui_div(y, 1, x, rounding);
}

/* MPFR's own gives +infinity for -0. */
static int reciprocal_root(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding) {
    mpfr_sqrt(y, x, rounding);
    return reciprocal(y, y, rounding);
}

static void to_radians(mpfr_ptr y, mpfr_srcptr turns) {
    MPFR_DECL_INIT(pi, PRECISION);
    mpfr_const_pi(pi, MPFR_RNDN);
    mpfr_frac(y, turns, MPFR_RNDN);
    if (mpfr_inf_p(turns)) mpfr_set_nan(y);
    mpfr_mul(y, y, pi, MPFR_RNDN);
    mpfr_mul_ui(y, y, 2, MPFR_RNDN);
}

static int sine(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding) {
    to_radians(y, x);
    return mpfr_sin(y, y, rounding);
}

static int cosine(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding) {
    to_radians(y, x);
    return mpfr_cos(y, y, rounding);
}

static const struct function {
    const char *name;
    int (*exact)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    double ulps, absolute; /* the error is within one or the other */
    bool flushes;
} functions[] = {
    {"v_rcp_f32", reciprocal, 1, .flushes = true},
    {"v_rcp_iflag_f32", reciprocal, 1, .flushes = true},
    {"v_rsq_f32", reciprocal_root, 1, .flushes = true},
    {"v_sqrt_f32", mpfr_sqrt, 1, .flushes = true},
    {"v_exp_f32", mpfr_exp2, 1, .flushes = true},
    {"v_exp_legacy_f32", mpfr_exp2, 1, .flushes = true},
    {"v_log_f32", mpfr_log2, 1, .flushes = true},
    {"v_log_legacy_f32", mpfr_log2, 1, .flushes = true},
    {"v_sin_f32", sine, 0, 0x1p-22},
    {"v_cos_f32", cosine, 0, 0x1p-22},
    {"v_rcp_f16", reciprocal, 0.51},
    {"v_rsq_f16", reciprocal_root, 0.51},
    {"v_sqrt_f16", mpfr_sqrt, 0.51},
    {"v_exp_f16", mpfr_exp2, 0.51},
    {"v_log_f16", mpfr_log2, 0.51},
    {"v_sin_f16", sine, 0.51},
    {"v_cos_f16", cosine, 0.51},
    {"v_rcp_f64", reciprocal, 0.5},
    {"v_rsq_f64", reciprocal_root, 1.5},
    {"v_sqrt_f64", mpfr_sqrt, 0.5},
};

static double flushed(double x) {
    return fabs(x) < 0x1p-126 ? copysign(0, x) : x;
}

static bool is_close(const struct function *f, softmma_format format, double x, double got) {
    const softmma_format_info *info = softmma_format_describe(format);
    MPFR_DECL_INIT(input, PRECISION);
    MPFR_DECL_INIT(exact, PRECISION);
    mpfr_set_d(input, f->flushes ? flushed(x) : x, MPFR_RNDN);
    f->exact(exact, input, MPFR_RNDN);
    double near = mpfr_get_d(exact, MPFR_RNDN);
    double rounded = softmma_decode(format, softmma_encode(format, near, 0));
    if (isnan(near)) return isnan(got);
    if (f->flushes && flushed(near) == 0) return bits_of_f64(got) == bits_of_f64(flushed(near));
    if (isinf(rounded)) return got == rounded;

    mpfr_sub_d(exact, exact, got, MPFR_RNDN);
    mpfr_abs(exact, exact, MPFR_RNDN);
    if (mpfr_cmp_d(exact, f->absolute) < 0) return true;
    mpfr_mul_2si(exact, exact, info->fraction_bits - MAX(ilogb(near), 1 - info->bias), MPFR_RNDN);
    return mpfr_number_p(exact) && mpfr_cmp_d(exact, f->ulps) <= 0;
}

START_TEST(each_is_within_its_stated_error) {
    const struct function *f = &functions[_i];
    lanes l = lanes_new("gfx90a", f->name, CASES, USUAL_MODE);
    probe_cases_draw(&l.cases, 0, _i);
    for (int i = 0; i < CASES; i++)
        *probe_case(&l.cases, i) = USUAL_MODE;
    lanes_run(&l);
    probe_operand result = l.cases.probe->result;
    for (int i = 0, bits = probe_operand_bits(result); i < CASES; i++) {
        double x = softmma_decode(result.format, element_get(lanes_in(&l, i), bits, 0));
        double y = softmma_decode(result.format, element_get(lanes_out(&l, i), bits, 0));
        EXPECT(is_close(f, result.format, x, y), "%s(%a) is %a", f->name, x, y);
    }
}
END_TEST

static double part_of_two_over_pi(mpfr_srcptr held, int exponent, int part) {
    int first = 53 * part + MAX(exponent - 1077, 0);
    MPFR_DECL_INIT(bits, 1184);
    mpfr_mul_2si(bits, held, first, MPFR_RNDN);
    mpfr_frac(bits, bits, MPFR_RNDN);
    mpfr_mul_2si(bits, bits, 53, MPFR_RNDN);
    mpfr_floor(bits, bits);
    mpfr_mul_2si(bits, bits, (exponent >= 1968 ? 128 : 0) - 53 - first, MPFR_RNDN);
    return mpfr_get_d(bits, MPFR_RNDZ);
}

START_TEST(trig_preop_gives_the_bits_of_two_over_pi) {
    MPFR_DECL_INIT(pi, 1300);
    MPFR_DECL_INIT(held, 1184);
    mpfr_const_pi(pi, MPFR_RNDN);
    mpfr_ui_div(held, 2, pi, MPFR_RNDZ);
    lanes l = lanes_new("gfx942", "v_trig_preop_f64", 2048 * 32, USUAL_MODE);
    for (int i = 0; i < l.cases.count; i++) {
        lanes_in(&l, i)[1] = i / 32 << 20;
        lanes_in(&l, i)[2] = i;
    }
    lanes_run(&l);
    for (int i = 0; i < l.cases.count; i++)
        EXPECT(element_get(lanes_out(&l, i), 64, 0) ==
                   bits_of_f64(part_of_two_over_pi(held, i / 32, i % 32)),
               "part %d for the exponent %d is wrong", i % 32, i / 32);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_is_within_its_stated_error, 0, COUNT(functions));
    tcase_add_test(tests, trig_preop_gives_the_bits_of_two_over_pi);
}
