/* A trace tells what the model does, and changes nothing. */
#include "support/objects.h"

#include <math.h>

enum { MAX_K = 128, MAX_EVENTS = 2000 };

typedef struct record {
    int count;
    softmma_event events[MAX_EVENTS];
} record;

static void note(void *user, const softmma_event *event) {
    record *r = user;
    EXPECT(r->count < MAX_EVENTS && *event->subject && *event->rule, "a bad event");
    r->events[r->count++] = *event;
}

static double value_of(softmma_value x) {
    double magnitude = x.kind == SOFTMMA_NAN        ? NAN
                       : x.kind == SOFTMMA_INFINITE ? INFINITY
                                                    : ldexp(ldexp(x.high, 64) + x.low, x.unit);
    return x.negative ? -magnitude : magnitude;
}

static const softmma_event *find(const record *r, softmma_stage stage, const char *subject, int k) {
    for (const softmma_event *e = r->events; e < r->events + r->count; e++)
        if (e->stage == stage && strcmp(e->subject, subject) == 0 && e->k == k) return e;
    return NULL;
}

/* Every product appears once, and an alignment moves a value by less than its unit. */
static void expect_consistent(const record *r, int products) {
    int seen[MAX_K] = {0};
    ck_assert_int_eq(r->events[0].stage, SOFTMMA_STAGE_STEP);
    for (const softmma_event *e = r->events; e < r->events + r->count; e++) {
        EXPECT(e->k >= -1 && e->k < products, "k is %d", e->k);
        if (e->stage == SOFTMMA_STAGE_PRODUCT) seen[e->k]++;
        if (e->stage != SOFTMMA_STAGE_ALIGN || value_of(e->before) == 0) continue;
        double lost = fabs(value_of(e->before) - value_of(e->after));
        EXPECT(lost <= ldexp(1, e->after.unit), "%s lost %a", e->subject, lost);
    }
    for (int k = 0; k < products; k++)
        EXPECT(seen[k] == 1, "product %d appears %d times", k, seen[k]);
}

START_TEST(tracing_gives_the_same_bits_and_every_product) {
    const softmma_instruction *x = instruction_at(_i);
    const softmma_op *op = new_op(NULL, (softmma_op_desc){0, x});
    bool sparse = x->modifiers & SOFTMMA_HAS_INDEX;
    record *events = test_alloc(sizeof *events);
    rng r = {_i};
    for (input_class kind = 0; kind < INPUT_CLASSES; kind++) {
        uint64_t a[MAX_K], b[MAX_K], c = input_draw(&r, x->d, kind), plain, traced;
        for (int k = 0; k < x->k; k++) {
            a[k] = sparse && k % 2 ? 0 : input_draw(&r, x->a, kind);
            b[k] = input_draw(&r, x->b, kind);
        }
        softmma_dots dots = {sizeof dots, 1, a, b, &c, &plain};
        OK(softmma_op_dots(op, &dots));
        dots.d = &traced;
        events->count = 0;
        OK(softmma_op_trace(op, &dots, note, events));
        ck_assert_uint_eq(traced, plain);
        expect_consistent(events, sparse ? x->k / 2 : x->k);
    }
}
END_TEST

/* One f16 product, at k = 5, and c. */
static const record *trace(const char *arch, const char *name, double x, double y, double z) {
    uint64_t a[16] = {[5] = softmma_encode(SOFTMMA_F16, x, 0)};
    uint64_t b[16] = {[5] = softmma_encode(SOFTMMA_F16, y, 0)};
    uint64_t c = softmma_encode(SOFTMMA_F32, z, 0), d;
    record *events = test_alloc(sizeof *events);
    const softmma_op *op = new_op(NULL, (softmma_op_desc){0, test_instruction(arch, name)});
    OK(softmma_op_trace(op, &(softmma_dots){sizeof(softmma_dots), 1, a, b, &c, &d}, note, events));
    return events;
}

static void expect_event(const softmma_event *e, double before, double after) {
    EXPECT(e, "the event is missing");
    ck_assert_double_eq(value_of(e->before), before);
    ck_assert_double_eq(value_of(e->after), after);
}

START_TEST(a_trace_shows_where_bits_are_lost) {
    const record *r = trace("gfx90a", "v_mfma_f32_16x16x16f16", 0x1p-15, 1024, 0);
    expect_event(find(r, SOFTMMA_STAGE_FLUSH, "a", 5), 0x1p-15, 0);

    r = trace("gfx942", "v_mfma_f32_16x16x16_f16", -1, 1, -0x1.8p-24);
    expect_event(find(r, SOFTMMA_STAGE_PRODUCT, "product", 5), -1, -1);
    expect_event(find(r, SOFTMMA_STAGE_ALIGN, "c", -1), -0x1.8p-24, -0x1p-23);
    expect_event(find(r, SOFTMMA_STAGE_STEP, "c", 8), -0x1.000002p0, -0x1.000002p0);

    r = trace("gfx1100", "v_wmma_f32_16x16x16_f16", -2, 2, 0);
    expect_event(find(r, SOFTMMA_STAGE_FLUSH, "product", 5), -4, -4 - 0x1p-22);

    r = trace("sm_90", "mma.m16n8k16.f32.f16.f16.f32", 3, 0x1p-12, 0x1p13);
    expect_event(find(r, SOFTMMA_STAGE_ROUND, "sum", -1), 0x1p13 + 0x3p-12, 0x1p13);

    r = trace("gfx908", "v_mfma_f32_16x16x16f16", INFINITY, -1, 2);
    expect_event(find(r, SOFTMMA_STAGE_SPECIAL, "sum", -1), 2, -INFINITY);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, tracing_gives_the_same_bits_and_every_product, 0,
                        instruction_count());
    tcase_add_test(tests, a_trace_shows_where_bits_are_lost);
}
