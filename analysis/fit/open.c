#include "open.h"

#include "probes.h"

#include <stdio.h>
#include <string.h>

enum { SHAKES = 20000, FRESH_PER_CLASS = 64, MAX_VALUES = -FIT_NO_LEAST_UNIT };

/* ---- The most plausible ---- */

typedef struct simplifier {
    fit_set *set;
    softmma_arithmetic x;
    bool has_changed;
} simplifier;

static bool take_if_plainer(void *user, const softmma_arithmetic *changed) {
    simplifier *s = user;
    if (oddness(changed) < oddness(&s->x) && fit_explains(changed, s->set)) {
        s->x = *changed;
        s->has_changed = true;
    }
    return true;
}

static void make_plain(fit_set *set, softmma_arithmetic *x) {
    rng r = {0};
    simplifier s = {.set = set, .x = *x, .has_changed = true};
    while (s.has_changed) {
        s.has_changed = false;
        constants_sweep(set, &s.x, &r, take_if_plainer, &s);
        for (int i = 0; i < SHAKES && !s.has_changed; i++) {
            softmma_arithmetic changed = s.x;
            constants_shake(set, &changed, 2 + i % 3, &r);
            take_if_plainer(&s, &changed);
        }
    }
    *x = s.x;
}

/* ---- Fresh cases, with the fit's own results ---- */

static softmma_status draw_fresh(session *s, fit_input *input, const fit_kind *like,
                                 const softmma_arithmetic *x, int per_class) {
    ATTEMPT(fit_input_begin_shape(s, input, &like->shape));
    rng r = {(uint64_t)like->count};
    for (int i = 0; i < per_class * INPUT_CLASSES + probes_for(&like->shape, per_class); i++) {
        vector_case one;
        if (i < per_class * INPUT_CLASSES)
            class_draw(&r, &like->shape, i % INPUT_CLASSES, &one);
        else
            probe_draw(&r, &like->shape, &one);
        fit_library_result(x, &like->shape, &one, &one.d);
        ATTEMPT(fit_input_add(s, input, &one, 0));
    }
    return fit_kind_prepare(s, input->source->kind);
}

static softmma_status make_fresh(session *s, fit_kind *const *kinds, int count,
                                 const softmma_arithmetic *x, fit_set *fresh) {
    fit_kind **made = (fit_kind **)session_allocate(s, count, sizeof(void *));
    if (!made) return SOFTMMA_NO_MEMORY;
    for (int i = 0; i < count; i++) {
        fit_input input = {0};
        ATTEMPT(draw_fresh(s, &input, kinds[i], x, (int)ceil_div(FRESH_PER_CLASS, count)));
        made[i] = input.source->kind;
    }
    return fit_set_make(s, fresh, made, count);
}

/* ---- Other values ---- */

typedef struct inquiry {
    fit_set *set, fresh;
    const softmma_arithmetic *x;
    constant which;
    bool fits[MAX_VALUES];
} inquiry;

/* False if it is not valid, or if the constant is idle and the library sets it back. */
static bool with_value(const inquiry *q, int number, softmma_arithmetic *y) {
    *y = *q->x;
    constant which = q->which;
    bool is_tied = y->part_bits == y->product_bits && y->c_bits == y->product_bits;
    constant_set(q->set, y, which == FIT_PRODUCT_BITS && is_tied ? FIT_ALL_BITS : which, number);
    if (y->deal && (y->deal >= y->group || y->group == y->products)) return false;
    return softmma_arithmetic_check(y) == SOFTMMA_OK && constant_number(q->set, y, which) == number;
}

static bool value_fits(inquiry *q, int number) {
    softmma_arithmetic y;
    return with_value(q, number, &y) && fit_explains(&y, q->set);
}

/* A number's values that fit lie around its own, so each end is found by halving. */
static void find_range(inquiry *q, int own, int values) {
    for (int way = -1; way <= 1; way += 2) {
        int inside = own, outside = way < 0 ? -1 : values;
        if (value_fits(q, outside - way)) inside = outside - way;
        while (inside + way != outside) {
            int middle = (inside + outside) / 2;
            *(value_fits(q, middle) ? &inside : &outside) = middle;
        }
        for (int number = 0; number < values; number++)
            q->fits[number] |= (number - own) * (number - inside) <= 0;
    }
}

static void append_value(char *text, const char *before, const inquiry *q, int number) {
    softmma_arithmetic y;
    char word[FIT_WORD_BYTES];
    with_value(q, number, &y);
    constant_text(word, &y, q->which);
    size_t used = strlen(text);
    snprintf(text + used, OPEN_TEXT_BYTES - used, "%s%s", before, word);
}

static void describe_values(char *text, const inquiry *q, int first, int last) {
    if (q->which == FIT_NAN || q->which == FIT_FACTOR_NAN) {
        snprintf(text, OPEN_TEXT_BYTES, "any");
        return;
    }
    append_value(text, "", q, first);
    for (int number = first + 1; number < last && !constant_is_number(q->which); number++)
        if (q->fits[number]) append_value(text, ", ", q, number);
    append_value(text, constant_is_number(q->which) && last > first + 1 ? " to " : " or ", q, last);
}

static bool is_open(inquiry *q, open_constant *open) {
    int own = constant_number(q->set, q->x, q->which), values = constant_values(q->set, q->which);
    bool is_number = constant_is_number(q->which);
    char word[FIT_WORD_BYTES];
    if (!*constant_text(word, q->x, q->which) || (is_number && own < 0)) return false;
    memset(q->fits, 0, sizeof q->fits);
    if (is_number) find_range(q, own, values);

    int first = -1, last = -1;
    for (int number = 0; number < values; number++) {
        if (!is_number) q->fits[number] = number == own || value_fits(q, number);
        if (q->fits[number] && first < 0) first = number;
        if (q->fits[number]) last = number;
    }
    if (first == last) return false;
    *open = (open_constant){q->which};
    describe_values(open->values, q, first, last);
    for (int number = first; number <= last && !open->matters;
         number += is_number ? last - first : 1) {
        softmma_arithmetic y;
        open->matters = number != own && q->fits[number] && with_value(q, number, &y) &&
                        !fit_explains(&y, &q->fresh);
    }
    return true;
}

/* Where a number is not simply the usual one, the middle of its range is the least wrong. An end
 * is nearly refuted already. But where no loss of bits was seen at all, none is assumed. */
static void centre(inquiry *q, softmma_arithmetic *x) {
    int own = constant_number(q->set, x, q->which), values = constant_values(q->set, q->which);
    int first = own, last = own;
    memset(q->fits, 0, sizeof q->fits);
    find_range(q, own, values);
    while (first > 0 && q->fits[first - 1])
        first--;
    while (last + 1 < values && q->fits[last + 1])
        last++;
    softmma_arithmetic y;
    bool is_lossless = last == values - 1 && q->which != FIT_LEAST_UNIT;
    if (with_value(q, is_lossless ? last : (first + last) / 2, &y) && fit_explains(&y, q->set))
        *x = y;
}

static void try_exact_joining(fit_set *set, softmma_arithmetic *x) {
    softmma_arithmetic y = *x;
    constant_set(set, &y, FIT_PART_BITS, constant_values(set, FIT_PART_BITS) - 1);
    constant_set(set, &y, FIT_C_BITS, constant_values(set, FIT_C_BITS) - 1);
    if (softmma_arithmetic_check(&y) == SOFTMMA_OK && fit_explains(&y, set)) *x = y;
}

void fit_simplify(fit_set *set, softmma_arithmetic *x) {
    make_plain(set, x);
    if (x->part_bits > x->product_bits) try_exact_joining(set, x);
    inquiry q = {.set = set, .x = x};
    for (q.which = 0; q.which < FIT_CONSTANTS; q.which++)
        if (is_unusual_number(x, q.which)) centre(&q, x);
}

softmma_status fit_find_open(session *s, fit_kind *const *kinds, int kind_count, fit_set *set,
                             const softmma_arithmetic *x, open_constant open[FIT_CONSTANTS],
                             int *count) {
    inquiry q = {.set = set, .x = x};
    ATTEMPT(make_fresh(s, kinds, kind_count, x, &q.fresh));
    *count = 0;
    for (q.which = 0; q.which < FIT_CONSTANTS; q.which++)
        *count += is_open(&q, &open[*count]);
    return SOFTMMA_OK;
}
