/* An explanation as text and as JSON. */
#include "explain.h"

#include <inttypes.h>
#include <string.h>

enum { LOST_WIDTH = 10, TEXT_BYTES = 160 };

/* Events from `first` up to `end`: a step, or what is done with the finished chains. */
typedef struct stretch {
    const explained_event *first, *end;
    double error;
} stretch;

static bool is_step(const stretch *part) {
    return part->first->event.stage == SOFTMMA_STAGE_STEP;
}

static bool begins_stretch(const explained_event *at) {
    return at->event.stage == SOFTMMA_STAGE_STEP || (at->event.stage == SOFTMMA_STAGE_COMBINE &&
                                                     at[-1].event.stage != SOFTMMA_STAGE_COMBINE);
}

/* Moves to the next stretch, from one that is all zero to the first. False after the last. */
static bool advance(stretch *part, const explanation *e) {
    const explained_event *at = part->end ? part->end : e->events,
                          *end = e->events + e->event_count;
    *part = (stretch){at};
    for (; at < end && (at == part->first || !begins_stretch(at)); at++)
        part->error += at->error;
    part->end = at;
    return part->first < end;
}

/* ---- Bits ---- */

static int bit_at(softmma_value x, int position) {
    int index = position - x.unit;
    if (index < 0 || index >= 128) return 0;
    return (int)((index < 64 ? x.low : x.high) >> index % 64 & 1);
}

/* The binary digits of |x| from 2^top down to 2^bottom, cut short to fit the text. */
static const char *digits(char text[TEXT_BYTES], softmma_value x, int top, int bottom) {
    int count = 0;
    for (int position = top; position >= bottom && count < TEXT_BYTES - 1; position--)
        text[count++] = (char)('0' + bit_at(x, position));
    text[count] = '\0';
    return text;
}

/* The bits of |x| from 2^unit up. */
static const char *kept_bits(char text[TEXT_BYTES], softmma_value x, int unit) {
    int top = x.unit + 127;
    while (top > unit && !bit_at(x, top))
        top--;
    return digits(text, x, top > unit ? top : unit, unit);
}

/* The bits of |x| below 2^unit, as far as the last that is set. */
static const char *lost_bits(char text[TEXT_BYTES], softmma_value x, int unit) {
    int bottom = x.high || x.low ? x.unit : unit;
    while (bottom < unit && !bit_at(x, bottom))
        bottom++;
    return digits(text, x, unit - 1, bottom);
}

/* Whether the event cuts or rounds a finite value at 2^after.unit. */
static bool drops_bits(const softmma_event *event) {
    return (event->stage == SOFTMMA_STAGE_ALIGN || event->format) &&
           event->before.kind == SOFTMMA_FINITE && event->after.kind == SOFTMMA_FINITE;
}

/* ---- Text ---- */

typedef struct printer {
    FILE *file;
    stretch part;
    int label_width, kept_width;
    char heading[TEXT_BYTES];
} printer;

/* The event of `stage` about the same product, if the step has one. */
static const explained_event *find_for_product(const printer *p, const softmma_event *event,
                                               softmma_stage stage) {
    for (const explained_event *at = p->part.first; event->k >= 0 && at < p->part.end; at++)
        if (at->event.stage == stage && at->event.k == event->k) return at;
    return NULL;
}

static void print_heading(printer *p, const softmma_event *event) {
    char heading[TEXT_BYTES] = "multiplied exactly";
    if (event->format)
        snprintf(heading, sizeof heading, "%s in %s", event->rule, name_of(event->format));
    else if (event->stage == SOFTMMA_STAGE_ALIGN)
        snprintf(heading, sizeof heading, "%s at 2^%d", event->rule, event->after.unit);
    if (strcmp(heading, p->heading) != 0) fprintf(p->file, "  %s:\n", heading);
    memcpy(p->heading, heading, sizeof heading);
}

typedef struct row {
    char label[TEXT_BYTES], kept[TEXT_BYTES], lost[TEXT_BYTES];
    double error;
} row;

static row row_of(const printer *p, const explained_event *at) {
    const softmma_event *event = &at->event;
    const explained_event *product = find_for_product(p, event, SOFTMMA_STAGE_PRODUCT);
    row r = {.error = at->error + (product && product != at ? product->error : 0)};
    if (product)
        snprintf(r.label, TEXT_BYTES, "k=%d %.5g * %.5g", event->k, double_of(product->event.a),
                 double_of(product->event.b));
    else
        snprintf(r.label, TEXT_BYTES, "%s", event->subject);
    if (!drops_bits(event) || double_of(event->before) == 0) return r;
    kept_bits(r.kept, event->before, event->after.unit);
    lost_bits(r.lost, event->before, event->after.unit);
    if (strlen(r.lost) > LOST_WIDTH) memcpy(r.lost + LOST_WIDTH - 2, "..", sizeof "..");
    return r;
}

static void fit_columns(printer *p) {
    for (const explained_event *at = p->part.first; at < p->part.end; at++) {
        row r = row_of(p, at);
        if ((int)strlen(r.label) > p->label_width) p->label_width = (int)strlen(r.label);
        if ((int)strlen(r.kept) > p->kept_width) p->kept_width = (int)strlen(r.kept);
    }
}

static void print_row(printer *p, const explained_event *at) {
    row r = row_of(p, at);
    print_heading(p, &at->event);
    fprintf(p->file, "    %-*s %15.9g", p->label_width, r.label, double_of(at->event.before));
    if (r.kept[0] || r.error != 0)
        fprintf(p->file, " %*s%c%s", p->kept_width, r.kept, r.kept[0] ? '|' : ' ', r.lost);
    if (r.error != 0) fprintf(p->file, "%*s %+.2g", LOST_WIDTH - (int)strlen(r.lost), "", r.error);
    fputc('\n', p->file);
}

static void print_replacement(printer *p, const softmma_event *event) {
    fprintf(p->file, "  %s", event->subject);
    if (event->k >= 0) fprintf(p->file, " at k=%d", event->k);
    fprintf(p->file, " %s", event->rule);
    if (event->stage != SOFTMMA_STAGE_SPECIAL)
        fprintf(p->file, ": %.9g becomes %.9g", double_of(event->before), double_of(event->after));
    fputc('\n', p->file);
    p->heading[0] = '\0';
}

/* Padding has no row, and a product has one, where it is aligned if it is. */
static bool goes_without_saying(const printer *p, const explained_event *at) {
    const softmma_event *event = &at->event;
    if (event->stage == SOFTMMA_STAGE_STEP) return true;
    if (strcmp(event->subject, "product") != 0) return false;
    if (event->k < 0) return at->error == 0;
    return event->stage == SOFTMMA_STAGE_PRODUCT && find_for_product(p, event, SOFTMMA_STAGE_ALIGN);
}

static void print_events(FILE *file, stretch part) {
    printer p = {file, part};
    fit_columns(&p);
    for (const explained_event *at = part.first; at < part.end; at++) {
        softmma_stage stage = at->event.stage;
        if (goes_without_saying(&p, at)) continue;
        if (stage == SOFTMMA_STAGE_PRODUCT || stage == SOFTMMA_STAGE_ALIGN || at->event.format)
            print_row(&p, at);
        else
            print_replacement(&p, &at->event);
    }
}

/* The steps that are not shown, since the last that was. */
typedef struct fold {
    int64_t count;
    double error;
} fold;

static void print_fold(FILE *file, fold *hidden) {
    if (hidden->count)
        fprintf(file, "\n(%" PRId64 " step%s not shown: error %+.2g)\n", hidden->count,
                hidden->count > 1 ? "s" : "", hidden->error);
    *hidden = (fold){0};
}

static double weight_of(const stretch *step) {
    return isnan(step->error) ? INFINITY : fabs(step->error);
}

/* Of steps that weigh just the threshold, only the first `ties` are shown. */
typedef struct selection {
    double threshold;
    int64_t ties;
} selection;

static softmma_status select_steps(session *s, selection *shown, const explanation *e,
                                   int64_t steps) {
    *shown = (selection){.threshold = -1};
    if (steps <= 0 || steps >= e->step_count) return SOFTMMA_OK;
    double *weights;
    ALLOCATE(s, weights, e->step_count);
    int64_t count = 0;
    for (stretch part = {0}; advance(&part, e);)
        if (is_step(&part)) weights[count++] = weight_of(&part);
    sort_rising(weights, count);
    shown->threshold = weights[count - steps];
    for (int64_t i = count - steps; i < count && weights[i] == shown->threshold; i++)
        shown->ties++;
    return SOFTMMA_OK;
}

static void print_steps(FILE *file, const explanation *e, selection shown) {
    fold hidden = {0};
    int64_t number = 0;
    for (stretch part = {0}; advance(&part, e);) {
        number += is_step(&part);
        double weight = is_step(&part) ? weight_of(&part) : INFINITY;
        if (weight < shown.threshold ||
            (is_step(&part) && weight == shown.threshold && shown.ties-- <= 0)) {
            hidden = (fold){hidden.count + 1, hidden.error + part.error};
            continue;
        }
        print_fold(file, &hidden);
        if (is_step(&part))
            fprintf(file, "\nstep %" PRId64 " of %" PRId64 ", from c = %.9g: error %+.2g\n", number,
                    e->step_count, double_of(part.first->event.before), part.error);
        else
            fprintf(file, "\nat the end of the chain: error %+.2g\n", part.error);
        print_events(file, part);
    }
    print_fold(file, &hidden);
}

static void print_value(FILE *file, const char *label, softmma_format format, uint64_t bits) {
    fprintf(file, "%-9s %-24.*g 0x%0*" PRIx64, label, format == SOFTMMA_F64 ? 17 : 10,
            softmma_decode(format, bits), 2 * bytes_of(format), bits);
}

static void print_outcome(FILE *file, const explanation *e) {
    double result = softmma_decode(e->format, e->result);
    fprintf(file, "\nexact     %.17g\n", e->exact.high);
    print_value(file, "rounded", e->format,
                softmma_encode(e->format, exact_rounded_to(e->format, e->exact), 0));
    fprintf(file, "  the nearest %s\n", name_of(e->format));
    print_value(file, "result", e->format, e->result);
    fprintf(file, "  error %+.2g, or %+.2f ULP\n", exact_error(result, e->exact),
            exact_error_in_ulps(e->format, result, e->exact));
    if (!e->expected) return;
    print_value(file, "expected", e->format, *e->expected);
    fputs(*e->expected == e->result ? "  the same\n" : "  DIFFERENT\n", file);
}

softmma_status explanation_print(session *s, FILE *file, const explanation *e, int64_t steps) {
    selection shown;
    ATTEMPT(select_steps(s, &shown, e, steps));
    if (e->at.row >= 0)
        fprintf(file, "D[%s] %s ", spell_index(index_of_element(e->batch, e->at)).text,
                e->instruction ? "on" : "by");
    if (e->instruction)
        fprintf(file, "%s, %s (%s)\n", e->instruction->arch->name, e->instruction->name,
                softmma_evidence_name(e->evidence));
    else
        fprintf(file, "the arithmetic %s\n", e->arithmetic);
    fputs("Each row has a term, its value, its bits kept|lost, and the error.\n", file);
    print_steps(file, e, shown);
    print_outcome(file, e);
    return SOFTMMA_OK;
}

/* ---- JSON ---- */

static void write_event(json *out, const explained_event *at) {
    static const char *const stages[] = {"step",  "product", "flush",  "align",
                                         "round", "special", "combine"};
    const softmma_event *event = &at->event;
    json_begin_object(out, NULL);
    json_string(out, "stage", stages[event->stage]);
    json_string(out, "subject", event->subject);
    json_string(out, "rule", event->rule);
    if (event->k >= 0) json_integer(out, "k", event->k);
    if (event->stage == SOFTMMA_STAGE_PRODUCT) {
        json_number(out, "a", double_of(event->a));
        json_number(out, "b", double_of(event->b));
    }
    if (event->format) json_string(out, "format", name_of(event->format));
    json_number(out, "before", double_of(event->before));
    json_number(out, "after", double_of(event->after));
    if (drops_bits(event)) {
        char text[TEXT_BYTES];
        json_integer(out, "unit", event->after.unit);
        json_string(out, "lost_bits", lost_bits(text, event->before, event->after.unit));
    }
    json_number(out, "error", at->error);
    json_end_object(out);
}

static void write_steps(json *out, const explanation *e) {
    json_begin_array(out, "steps");
    for (stretch part = {0}; advance(&part, e);) {
        json_begin_object(out, NULL);
        json_string(out, "kind", is_step(&part) ? "step" : "combine");
        if (is_step(&part)) json_number(out, "c", double_of(part.first->event.before));
        json_number(out, "error", part.error);
        json_begin_array(out, "events");
        for (const explained_event *at = part.first + is_step(&part); at < part.end; at++)
            write_event(out, at);
        json_end_array(out);
        json_end_object(out);
    }
    json_end_array(out);
}

void explanation_write_json(FILE *file, const explanation *e) {
    json out = {file};
    double result = softmma_decode(e->format, e->result);
    int digits = 2 * bytes_of(e->format);
    json_begin_object(&out, NULL);
    json_string(&out, "arch", e->instruction ? e->instruction->arch->name : NULL);
    json_string(&out, "instruction", e->instruction ? e->instruction->name : NULL);
    json_string(&out, "arithmetic", e->arithmetic);
    json_string(&out, "evidence", softmma_evidence_name(e->evidence));
    json_axes(&out, "batch", index_in(e->batch, e->at.batch));
    if (e->at.row >= 0) json_integer(&out, "row", e->at.row);
    if (e->at.row >= 0) json_integer(&out, "col", e->at.col);
    json_string(&out, "format", name_of(e->format));
    json_number(&out, "result", result);
    json_bits(&out, "result_bits", e->result, digits);
    if (e->expected) json_bits(&out, "expected_bits", *e->expected, digits);
    json_number(&out, "exact", e->exact.high);
    json_number(&out, "rounded", exact_rounded_to(e->format, e->exact));
    json_number(&out, "error", exact_error(result, e->exact));
    json_number(&out, "error_ulps", exact_error_in_ulps(e->format, result, e->exact));
    write_steps(&out, e);
    json_end_object(&out);
}
