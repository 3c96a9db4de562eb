/* The arithmetic file of a fit. Its reader takes, among the arithmetics with the operands' types,
 * the one named after the instruction, or else the first. So the first kind of each type gives the
 * rule, and kinds that it does not explain follow as exceptions. */
#include "fit.h"

#include "analysis/values.h"

#include <inttypes.h>

typedef struct writer {
    session *s;
    FILE *file;
    const fit_result *result;
    softmma_arithmetic *list; /* room for one for each kind */
} writer;

static bool differs_in_encoding_at_most(softmma_format x, softmma_format y) {
    return x == y || x == other_encoding(y);
}

static bool has_same_type(const fit_kind *x, const fit_kind *y) {
    return fit_kinds_are_alike(x, y) && differs_in_encoding_at_most(x->shape.a, y->shape.a) &&
           differs_in_encoding_at_most(x->shape.b, y->shape.b);
}

static const fit_kind *first_of_type(const fit_result *result, const fit_kind *kind) {
    fit_kind *const *first = result->kinds;
    while (!has_same_type(*first, kind))
        first++;
    return *first;
}

static softmma_arithmetic arithmetic_of(const fit_kind *kind) {
    softmma_arithmetic x = kind->pool->x;
    fit_reshape(&x, &kind->shape);
    return x;
}

static bool is_exception(const fit_result *result, const fit_kind *kind) {
    const fit_kind *first = first_of_type(result, kind);
    softmma_arithmetic own = arithmetic_of(kind), usual = arithmetic_of(first);
    fit_reshape(&usual, &kind->shape);
    return first->shape.a != kind->shape.a || first->shape.b != kind->shape.b ||
           !same_constants(&own, &usual);
}

static softmma_status write_sections(const writer *w, size_t count) {
    size_t length;
    char *text;
    ATTEMPT(softmma_arithmetic_print(NULL, 0, &length, w->list, count));
    ALLOCATE(w->s, text, (int64_t)length + 1);
    ATTEMPT(softmma_arithmetic_print(text, length + 1, &length, w->list, count));
    fputs(text, w->file);
    return SOFTMMA_OK;
}

static void write_comment(const writer *w, const fit_pool *pool) {
    int number = (int)(pool - w->result->pools) + 1;
    if (pool->misses)
        fprintf(w->file,
                "\n# Arithmetic %d is NOT A FIT. It is the nearest found, and misses %" PRId64
                " of %" PRId64 " cases:\n",
                number, pool->misses, pool->cases);
    else
        fprintf(w->file, "\n# Arithmetic %d gives all %" PRId64 " cases of:\n", number,
                pool->cases);
    fit_print_kinds(w->file, "#   ", pool);
    fit_print_open(w->file, "# ", pool);
}

static softmma_status write_rule(const writer *w, const fit_pool *pool) {
    size_t count = 0;
    for (int i = 0; i < pool->kind_count; i++) {
        if (first_of_type(w->result, pool->kinds[i]) != pool->kinds[i]) continue;
        softmma_arithmetic *x = &w->list[count++];
        *x = arithmetic_of(pool->kinds[i]);
        snprintf(x->name, sizeof x->name, "%s-%d", pool->misses ? "not-a-fit" : "fit",
                 (int)(pool - w->result->pools) + 1);
    }
    if (!count) return SOFTMMA_OK;
    write_comment(w, pool);
    return write_sections(w, count);
}

static softmma_status write_exceptions(const writer *w, const fit_pool *pool) {
    size_t count = 0;
    bool has_rule = false;
    for (int i = 0; i < pool->kind_count; i++) {
        const fit_kind *kind = pool->kinds[i];
        has_rule |= first_of_type(w->result, kind) == kind;
        if (!is_exception(w->result, kind)) continue;
        softmma_arithmetic *x = &w->list[count++];
        *x = arithmetic_of(kind);
        snprintf(x->name, sizeof x->name, "%s", kind->instruction->name);
    }
    if (!count) return SOFTMMA_OK;
    if (has_rule)
        fprintf(w->file, "\n# Arithmetic %d again%s, where another comes first.\n",
                (int)(pool - w->result->pools) + 1, pool->misses ? ", which is NOT A FIT" : "");
    else
        write_comment(w, pool);
    return write_sections(w, count);
}

softmma_status fit_write_file(session *s, FILE *file, const fit_result *result) {
    writer w = {.s = s, .file = file, .result = result};
    ALLOCATE(s, w.list, result->kind_count);
    fprintf(file, "# Written by the fit of softmma %s, from %" PRId64 " cases.\n",
            softmma_version(), result->cases);
    if (result->misses)
        fprintf(file, "# NOT A FIT: it gives %" PRId64 " of them wrongly.\n", result->misses);
    for (int i = 0; i < result->pool_count; i++)
        ATTEMPT(write_rule(&w, &result->pools[i]));
    for (int i = 0; i < result->pool_count; i++)
        ATTEMPT(write_exceptions(&w, &result->pools[i]));
    return SOFTMMA_OK;
}
