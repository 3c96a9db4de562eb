/* Records a model's trace, and works out the exact value and each event's part in the error. */
#include "explain.h"

#include "scales.h"

#include <inttypes.h>
#include <string.h>

__extension__ typedef unsigned __int128 u128;

double double_of(softmma_value x) {
    double magnitude = x.kind == SOFTMMA_NAN ? NAN
                       : x.kind == SOFTMMA_INFINITE
                           ? INFINITY
                           : ldexp((double)((u128)x.high << 64 | x.low), x.unit);
    return x.negative ? -magnitude : magnitude;
}

/* A value has up to 128 bits, so it is added 32 at a time. */
static void add_value(exact_sum *sum, softmma_value x, double sign) {
    u128 rest = (u128)x.high << 64 | x.low;
    for (int unit = x.unit; rest; unit += 32, rest >>= 32) {
        double piece = (x.negative ? -sign : sign) * (uint32_t)rest;
        exact_add_product(sum, ldexp(piece, unit / 2), ldexp(1, unit - unit / 2));
    }
}

static double change_in(const softmma_event *event) {
    if (event->before.kind != SOFTMMA_FINITE || event->after.kind != SOFTMMA_FINITE)
        return exact_error(double_of(event->after), (exact_value){double_of(event->before)});
    exact_sum change = {0};
    add_value(&change, event->after, 1);
    add_value(&change, event->before, -1);
    return exact_value_of(change).high;
}

/* ---- Recording. A first run only counts the events. ---- */

static void record(void *user, const softmma_event *event) {
    explanation *e = user;
    if (e->events) e->events[e->event_count].event = *event;
    e->event_count++;
}

static softmma_status make_room(session *s, explanation *e) {
    ALLOCATE(s, e->events, e->event_count);
    e->event_count = 0;
    return SOFTMMA_OK;
}

/* The scales of the output's row of A and column of B, each as a row. Either may have no data. */
typedef struct output_scales {
    softmma_matrix a, b;
    int block;
} output_scales;

static double scale_at(const softmma_matrix *scales, int block, int32_t k) {
    return scales->data ? fabs(value_at(scales, 0, k / block)) : 1;
}

/* A model reports that it flushes a factor earlier in the product's step, and before it scales it.
 */
static double factor_as_given(const explained_event *product, softmma_operand operand,
                              const output_scales *scales) {
    bool is_a = operand == SOFTMMA_A;
    for (const explained_event *e = product - 1; e->event.stage != SOFTMMA_STAGE_STEP; e--)
        if (e->event.stage == SOFTMMA_STAGE_FLUSH && e->event.k == product->event.k &&
            strcmp(e->event.subject, is_a ? "a" : "b") == 0)
            return double_of(e->event.before) *
                   scale_at(is_a ? &scales->a : &scales->b, scales->block, e->event.k);
    return double_of(is_a ? product->event.a : product->event.b);
}

/* A flushed factor counts in its product. Scaling and special values are not errors. */
static bool adds_error(const softmma_event *event) {
    if (event->stage == SOFTMMA_STAGE_COMBINE) return event->format;
    if (event->stage == SOFTMMA_STAGE_SPECIAL) return false;
    return strcmp(event->subject, "a") != 0 && strcmp(event->subject, "b") != 0;
}

static void account(explanation *e, const output_scales *scales) {
    exact_sum sum = {0};
    for (explained_event *at = e->events; at < e->events + e->event_count; at++) {
        const softmma_event *event = &at->event;
        if (event->stage == SOFTMMA_STAGE_STEP) {
            if (e->step_count++ == 0) exact_add_product(&sum, double_of(event->before), 1);
        } else if (event->stage == SOFTMMA_STAGE_PRODUCT) {
            double a = factor_as_given(at, SOFTMMA_A, scales);
            double b = factor_as_given(at, SOFTMMA_B, scales);
            exact_add_product(&sum, a, b);
            if (isfinite(a * b) && double_of(event->after) == 0) at->error = 0 - a * b;
        } else if (adds_error(event)) {
            at->error = change_in(event);
        }
    }
    e->exact = exact_value_of(sum);
}

static void apply_alpha_and_beta(explanation *e, const softmma_gemm_desc *product) {
    if (product->flags & SOFTMMA_ACCUMULATE) return;
    softmma_format format = accumulator_of(product, e->instruction);
    double alpha = rounded_to(format, product->alpha), beta = rounded_to(format, product->beta);
    exact_sum sum = {0};
    exact_add_product(&sum, alpha, e->exact.high);
    exact_add_product(&sum, alpha, e->exact.low);
    if (beta != 0) exact_add_product(&sum, beta, value_at(&product->c, e->at.row, e->at.col));
    e->exact = exact_value_of(sum);
}

softmma_status explain_output(session *s, explanation *e, const softmma_gemm_desc *product,
                              softmma_position at) {
    int64_t row = at.row, col = at.col;
    if (row < 0 || row >= product->m || col < 0 || col >= product->n)
        return REFUSE(s, SOFTMMA_INVALID,
                      "the product is %" PRId64 " x %" PRId64 ", so it has no element %" PRId64
                      ",%" PRId64,
                      product->m, product->n, row, col);
    if (product->k < 1 || product->k > EXPLAIN_MAX_K)
        return REFUSE(s, SOFTMMA_INVALID, "k is %" PRId64 ", but explain takes 1 to 2^20",
                      product->k);
    *e = (explanation){.batch = s->batch, .at = at};
    softmma_gemm_desc desc = *product;
    ATTEMPT(softmma_gemm_instruction(&desc, &e->instruction));
    if (!e->instruction && !desc.arithmetic && !desc.tensile)
        return REFUSE(s, SOFTMMA_UNSUPPORTED, "native has no steps to explain");
    e->arithmetic = desc.arithmetic  ? desc.arithmetic->name
                    : e->instruction ? e->instruction->arithmetic
                                     : "fma";
    if (!desc.d.format) desc.d.format = accumulator_of(&desc, e->instruction);
    e->format = desc.d.format;
    ATTEMPT(evidence_for(s, desc, &e->evidence));

    ATTEMPT(softmma_gemm_trace(&desc, at, &e->result, record, e));
    ATTEMPT(make_room(s, e));
    ATTEMPT(softmma_gemm_trace(&desc, at, &e->result, record, e));
    desc = product_at(&desc, at.batch);
    account(e, &(output_scales){.a = view_from(desc.a_scale, row, 0),
                                .b = transposed(view_from(desc.b_scale, 0, col)),
                                .block = scale_block_of(&desc, scale_format_of(&desc))});
    apply_alpha_and_beta(e, &desc);
    return SOFTMMA_OK;
}

static softmma_matrix scales_of_case(const softmma_arithmetic *x, const uint64_t *codes) {
    return (softmma_matrix){
        .data = x->scale ? (void *)codes : NULL, .format = x->scale, .col_stride = sizeof *codes};
}

static softmma_status trace_case(session *s, explanation *e, const softmma_op *op,
                                 softmma_dots dots) {
    softmma_arithmetic x = {.size = sizeof x};
    ATTEMPT(softmma_op_arithmetic(op, &x));
    e->format = x.d;
    e->evidence = softmma_op_evidence(op);
    dots.d = &e->result;
    ATTEMPT(softmma_op_trace(op, &dots, record, e));
    ATTEMPT(make_room(s, e));
    ATTEMPT(softmma_op_trace(op, &dots, record, e));
    account(e, &(output_scales){.a = scales_of_case(&x, dots.scale_a),
                                .b = scales_of_case(&x, dots.scale_b),
                                .block = x.scale_block});
    return SOFTMMA_OK;
}

softmma_status explain_case(session *s, explanation *e, const softmma_op_desc *desc,
                            const softmma_dots *dots) {
    const softmma_arithmetic *given = desc->arithmetic;
    *e = (explanation){.instruction = given ? NULL : desc->instruction,
                       .arithmetic = given ? given->name : desc->instruction->arithmetic,
                       .at.row = -1};
    softmma_op *op;
    ATTEMPT(softmma_op_create(&op, s->context, desc));
    softmma_status status = trace_case(s, e, op, *dots);
    softmma_op_destroy(op);
    return status;
}
