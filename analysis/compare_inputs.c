#include "compare_inputs.h"

#include "range.h"

static softmma_format in_encoding_of(target where, softmma_format format) {
    softmma_format other = other_encoding(format), own;
    if (other == format) return format;
    const char *name = softmma_format_describe(format)->exponent_bits == 4 ? "fp8" : "bf8";
    session quiet = {0};
    return target_find_format(&quiet, where, name, &own) == SOFTMMA_OK ? own : format;
}

softmma_status route_input(session *s, input_route *route, softmma_operand operand,
                           softmma_format given, const char *type, target where) {
    *route = (input_route){.type = given};
    if (type) ATTEMPT(target_find_format(s, where, type, &route->type));
    route->own = in_encoding_of(where, route->type);
    softmma_format sole = where.set ? arithmetic_set_sole_format(where.set, NULL, operand) : 0;
    if (!type && sole && sole != route->own)
        *route = (input_route){.type = sole, .own = sole, .is_adopted = true};
    return SOFTMMA_OK;
}

typedef struct values {
    double *at; /* as allocate_batch lays them out */
    int64_t batch, rows, cols, count;
} values;

/* `changed` is added to. */
static softmma_status convert_values(session *s, softmma_matrix *to, const values *from,
                                     softmma_format format, uint32_t flags, int64_t *changed) {
    int64_t inexact;
    ATTEMPT(allocate_batch(s, to, from->batch, from->rows, from->cols, format));
    ATTEMPT(softmma_convert(to->data, format, from->at, SOFTMMA_F64, from->count, flags, &inexact));
    *changed += inexact;
    return SOFTMMA_OK;
}

static int64_t count_lost_zero_signs(const values *x, softmma_format format) {
    if (other_encoding(format) == format || signbit(rounded_to(format, -0.0))) return 0;
    int64_t count = 0;
    for (int64_t i = 0; i < x->count; i++)
        count += same_value(x->at[i], -0.0);
    return count;
}

/* Replaces the values with those that are meant. */
static softmma_status round_to_type(session *s, softmma_matrix *rounded, const values *x,
                                    softmma_format type, uint32_t flags, input_losses *losses) {
    ATTEMPT(convert_values(s, rounded, x, type, flags, &losses->rounded));
    range limits = range_of(type, flags);
    int64_t vanished = count_vanished(&limits, x->at, SOFTMMA_F64, x->count);
    losses->vanished += vanished;
    for (int64_t i = 0; i < x->count; i++) {
        if (vanished && vanishes(&limits, x->at[i])) continue;
        bool lost = is_beyond(&limits, x->at[i]);
        losses->out_of_range += lost;
        if (!lost || (flags & SOFTMMA_SATURATE && !isnan(x->at[i])))
            x->at[i] = value_at(rounded, 0, i);
    }
    return SOFTMMA_OK;
}

/* An input that its type has lost already is not counted again. */
static softmma_status recode(session *s, softmma_matrix *x, const values *meant, softmma_format own,
                             uint32_t flags, input_losses *losses) {
    range before = range_of(x->format, flags), after = range_of(own, flags);
    for (int64_t i = 0; i < meant->count; i++)
        losses->out_of_range +=
            is_beyond(&after, meant->at[i]) && !is_beyond(&before, meant->at[i]);
    softmma_matrix typed;
    ATTEMPT(copy_batch(s, &typed, *x, meant->batch, meant->rows, meant->cols, SOFTMMA_F64, 0));
    values from = *meant;
    from.at = typed.data;
    losses->vanished += count_vanished(&after, from.at, SOFTMMA_F64, from.count);
    return convert_values(s, x, &from, own, flags, &losses->recoded);
}

softmma_status bring_input(session *s, brought_input *x, softmma_matrix given, int64_t batch,
                           int64_t rows, int64_t cols, input_route route, uint32_t flags,
                           input_losses *losses) {
    *x = (brought_input){.multiplied = given, .meant = given};
    if (route.type == given.format && route.own == given.format) return SOFTMMA_OK;
    batch = matrices_in(given, batch);
    ATTEMPT(copy_batch(s, &x->meant, given, batch, rows, cols, SOFTMMA_F64, 0));
    if (route.is_adopted && !holds_matrix(route.type, &x->meant, batch * rows, cols))
        return REFUSE(
            s, SOFTMMA_INVALID,
            "the arithmetic takes %s, which cannot hold the inputs; give %s to round them",
            name_of(route.type), s->operands ? "--type" : "a type");
    values meant = {.at = x->meant.data,
                    .batch = batch,
                    .rows = rows,
                    .cols = cols,
                    .count = batch * rows * cols};
    losses->zero_signs += count_lost_zero_signs(&meant, route.own);
    if (route.type != given.format)
        ATTEMPT(round_to_type(s, &x->multiplied, &meant, route.type, flags, losses));
    if (route.own == route.type) return SOFTMMA_OK;
    return recode(s, &x->multiplied, &meant, route.own, flags, losses);
}

int64_t count_c_beyond(const softmma_gemm_desc *product, softmma_format accumulator) {
    if (!product->c.data || product->c.format == accumulator) return 0;
    range limits = range_of(accumulator, 0);
    int64_t count = 0;
    for (int64_t place = 0; place < matrices_in(product->c, product->batch); place++) {
        softmma_matrix c = matrix_at(product->c, place);
        for (int64_t i = 0; i < product->m; i++)
            for (int64_t j = 0; j < product->n; j++)
                count += is_beyond(&limits, value_at(&c, i, j));
    }
    return count;
}
