#include "fit_trial.h"

#include "analysis/fit/examine.h"
#include "analysis/fit/fit.h"
#include "analysis/fit/probes.h"
#include "drawn.h"

#include <time.h>

enum { CAPTURED_PER_CLASS = 64, PLAIN_CASES = 2000, FRESH_CASES = 9000 };

static int32_t pick(rng *r, int least, int most) {
    return (int32_t)rng_between(r, least, most);
}

static void draw_plain_grids(rng *r, softmma_arithmetic *x) {
    x->product_bits = pick(r, 10, 30);
    x->product_rounding = pick(r, 0, 1) ? SOFTMMA_ROUND_CUT : SOFTMMA_ROUND_FLOOR;
    x->c_joins = pick(r, 0, 2);
    x->c_last = !pick(r, 0, 4);
    x->c_rounding = x->part_rounding = pick(r, 0, 2) ? x->product_rounding : SOFTMMA_ROUND_FLOOR;
    if (x->c_joins && x->group > 2) x->parts = 1 << pick(r, 0, 1);
    x->interleaved = pick(r, 0, 1);
    if (!pick(r, 0, 2)) x->c_bits = x->product_bits + pick(r, 1, 8);
    if (!pick(r, 0, 4)) x->sum_bits = pick(r, 13, 31);
}

static softmma_arithmetic draw_plain(rng *r) {
    static const softmma_format inputs[] = {SOFTMMA_F16, SOFTMMA_BF16, SOFTMMA_E4M3, SOFTMMA_E5M2,
                                            SOFTMMA_XF32};
    int input = pick(r, 0, COUNT(inputs) - 1), rule = pick(r, 0, 9);
    softmma_arithmetic x = {.size = sizeof x, .a = inputs[input], .b = inputs[input]};
    x.rule = rule == 0 ? SOFTMMA_RULE_EXACT : rule == 1 ? SOFTMMA_RULE_TREE : SOFTMMA_RULE_ALIGNED;
    x.d = rule == 1 || pick(r, 0, 5) ? SOFTMMA_F32 : SOFTMMA_F16;
    x.products = 64 / softmma_format_describe(x.a)->bytes >> pick(r, 0, 1);
    x.group = x.products >> pick(r, 0, 2);
    x.rounding = pick(r, SOFTMMA_ROUND_CUT, SOFTMMA_ROUND_EVEN);
    x.subnormal_inputs = x.subnormal_c = x.flush_results = !pick(r, 0, 2);
    if (x.rule == SOFTMMA_RULE_ALIGNED) draw_plain_grids(r, &x);
    OK(softmma_arithmetic_check(&x));
    return x;
}

static uint64_t result_of(const softmma_arithmetic *x, const vector_case *one) {
    uint64_t result;
    softmma_dots dots = vector_case_dots(one, &result);
    OK(softmma_arithmetic_dots(x, &dots));
    return result;
}

static input_class class_at(fit_family family, int i) {
    return family == FAMILY_PLAIN ? (i % 2 ? INPUT_WIDE : INPUT_NORMAL) : i % INPUT_CLASSES;
}

typedef struct device {
    const softmma_arithmetic *hidden;
    session *s;
    fit_input *input;
} device;

static softmma_status ask(void *user, vector_case *cases, int count) {
    const device *card = user;
    for (int i = 0; i < count; i++)
        cases[i].d = result_of(card->hidden, &cases[i]);
    return SOFTMMA_OK;
}

static void keep(void *user, const vector_case *one, int place) {
    const device *card = user;
    OK(fit_input_add(card->s, card->input, one, place));
}

static void capture(device *card, fit_family family, rng *r) {
    OK(fit_input_begin_shape(card->s, card->input, card->hidden));
    const softmma_arithmetic *shape = &card->input->kinds->shape;
    int random = family == FAMILY_PLAIN ? PLAIN_CASES : CAPTURED_PER_CLASS * INPUT_CLASSES;
    for (int i = 0; i < random; i++) {
        vector_case one;
        class_draw(r, shape, class_at(family, i), &one);
        ask(card, &one, 1);
        keep(card, &one, i);
    }
    if (family == FAMILY_PLAIN) return;
    examination job = {.shape = *shape,
                       .seed = rng_bits(r),
                       .probes = probes_for(shape, CAPTURED_PER_CLASS),
                       .ask = ask,
                       .keep = keep,
                       .user = card};
    OK(examine(card->s, &job));
}

fit_trial run_fit_trial(fit_family family, uint64_t seed, int threads) {
    static softmma_arithmetic (*const draw[FAMILIES])(rng *) = {draw_arithmetic, draw_neighbour,
                                                                draw_plain};
    rng r = {rng_bits(&(rng){seed})};
    fit_trial trial = {.hidden = draw[family](&r)};
    session s = {.threads = threads};
    fit_input input = {0};
    capture(&(device){&trial.hidden, &s, &input}, family, &r);

    fit_result result;
    clock_t began = clock();
    OK(fit_run(&s, &input, FIT_THOROUGH, &result));
    trial.seconds = (double)(clock() - began) / CLOCKS_PER_SEC;
    trial.fitted = result.pools->x;
    trial.misses = result.misses;
    for (int i = 0; i < result.pools->open_count; i++)
        trial.open += result.pools->open[i].matters;
    session_end(&s);

    for (int i = 0; i < FRESH_CASES; i++) {
        vector_case one;
        class_draw(&r, &trial.hidden, class_at(family, i), &one);
        trial.fresh_misses += result_of(&trial.hidden, &one) != result_of(&trial.fitted, &one);
    }
    return trial;
}
