#include "compare.h"

#include "recipe.h"

#include <string.h>

/* ---- The architectures ---- */

/* The product on one architecture. Its A and B have their formats, but not yet their values. */
typedef struct fitted {
    softmma_gemm_desc product;
    input_route a, b;
    const softmma_instruction *instruction;
} fitted;

static softmma_status find_instruction(session *s, fitted *x, const comparison_request *wanted) {
    ATTEMPT(softmma_gemm_instruction(&x->product, &x->instruction));
    if (!x->instruction->scale || x->instruction->scale_block == wanted->scale_block)
        return SOFTMMA_OK;
    return REFUSE(s, SOFTMMA_UNSUPPORTED, "%s has no %s scale for each %d k", x->product.arch,
                  name_of(x->instruction->scale), wanted->scale_block);
}

static softmma_status fit_to(session *s, fitted *x, const comparison_request *wanted,
                             target where) {
    *x = (fitted){.product = wanted->product};
    softmma_gemm_desc *p = &x->product;
    p->arch = where.arch;
    ATTEMPT(route_input(s, &x->a, SOFTMMA_A, p->a.format, wanted->type_a, where));
    ATTEMPT(route_input(s, &x->b, SOFTMMA_B, p->b.format, wanted->type_b, where));
    p->a.format = x->a.own;
    p->b.format = x->b.own;
    ATTEMPT(where.set ? choose_for_product(s, p, where.set, wanted->scale_block)
                      : find_instruction(s, x, wanted));
    p->d.format = accumulator_of(p, x->instruction);
    if (!wanted->output_type) return SOFTMMA_OK;
    return target_find_format(s, where, wanted->output_type, &p->d.format);
}

/* Of architectures with one arithmetic, the first with the best evidence stands for all. */
static void add_default_arch(comparison *c, const softmma_instruction *instruction) {
    int i = 0;
    while (i < c->count &&
           strcmp(c->archs[i].instruction->arithmetic, instruction->arithmetic) != 0)
        i++;
    if (i == c->count)
        c->archs[c->count++].instruction = instruction;
    else if (instruction->evidence > c->archs[i].instruction->evidence)
        c->archs[i].instruction = instruction;
}

static softmma_status choose_default_archs(session *s, comparison *c,
                                           const comparison_request *wanted) {
    const softmma_arch *arch;
    for (size_t i = 0; (arch = softmma_arch_at(i)) && c->count < COMPARE_MAX_ARCHS; i++) {
        fitted x;
        session quiet = {0};
        if (fit_to(&quiet, &x, wanted, (target){.arch = arch->name}) == SOFTMMA_OK)
            add_default_arch(c, x.instruction);
    }
    if (c->count) return SOFTMMA_OK;
    const softmma_gemm_desc *p = &wanted->product;
    return REFUSE(s, SOFTMMA_UNSUPPORTED, "no architecture multiplies %s by %s%s%s%s",
                  wanted->type_a ? wanted->type_a : name_of(p->a.format),
                  wanted->type_b ? wanted->type_b : name_of(p->b.format),
                  p->accumulator ? " into " : "", p->accumulator ? name_of(p->accumulator) : "",
                  scale_format_of(p) ? " with these scales" : "");
}

static softmma_status choose_archs(session *s, comparison *c, const comparison_request *wanted) {
    if (!wanted->arch_count && !wanted->set_count) return choose_default_archs(s, c, wanted);
    for (; c->count < wanted->arch_count; c->count++) {
        const softmma_arch *arch = wanted->archs[c->count];
        for (int i = 0; i < c->count; i++)
            if (wanted->archs[i] == arch)
                return REFUSE(s, SOFTMMA_INVALID, "%s is named twice", arch->name);
        fitted x;
        ATTEMPT(fit_to(s, &x, wanted, (target){.arch = arch->name}));
        c->archs[c->count].instruction = x.instruction;
    }
    return SOFTMMA_OK;
}

/* An edited copy of a file has its original's name. No name has a # of its own. */
static void give_label(const comparison *c, arch_result *r, const char *name) {
    int namesakes = 0;
    for (const arch_result *earlier = c->archs; earlier < r; earlier++)
        namesakes += strcspn(earlier->label, "#") == strlen(name) &&
                     strncmp(earlier->label, name, strlen(name)) == 0;
    if (namesakes)
        snprintf(r->label, sizeof r->label, "%s#%d", name, namesakes + 1);
    else
        snprintf(r->label, sizeof r->label, "%s", name);
}

static softmma_status choose_targets(session *s, comparison *c, const comparison_request *wanted) {
    ATTEMPT(choose_archs(s, c, wanted));
    for (arch_result *r = c->archs; r < c->archs + c->count; r++) {
        r->where.arch = r->instruction->arch->name;
        give_label(c, r, r->where.arch);
    }
    for (int i = 0; i < wanted->set_count; i++) {
        arch_result *r = &c->archs[c->count++];
        fitted x;
        r->where.set = &wanted->sets[i];
        ATTEMPT(fit_to(s, &x, wanted, r->where));
        r->arithmetic = x.product.arithmetic;
        give_label(c, r, r->arithmetic->name);
    }
    return SOFTMMA_OK;
}

scalings comparison_scalings(const comparison_request *wanted) {
    softmma_format a = wanted->type_a ? SOFTMMA_NO_FORMAT : wanted->product.a.format;
    if (wanted->type_a)
        target_find_format(&(session){0}, (target){.is_any = true}, wanted->type_a, &a);
    if (!wanted->arch_count && !wanted->set_count) return scalings_of((target){0}, NULL, a);
    scalings offered = 0;
    for (int i = 0; i < wanted->arch_count; i++)
        offered |= scalings_of((target){.arch = wanted->archs[i]->name}, NULL, a);
    for (int i = 0; i < wanted->set_count; i++)
        offered |= scalings_of((target){.set = &wanted->sets[i]}, NULL, SOFTMMA_NO_FORMAT);
    return offered;
}

/* So that a misspelt name is not taken for a format that no architecture has. */
static softmma_status check_names(const comparison_request *wanted) {
    const char *names[] = {wanted->type_a, wanted->type_b, wanted->output_type};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        softmma_format format;
        if (names[i] &&
            softmma_format_find(names[i], softmma_arch_at(0)->name, &format) == SOFTMMA_INVALID)
            return SOFTMMA_INVALID;
    }
    return SOFTMMA_OK;
}

/* ---- Inputs ---- */

static int64_t count_subnormals(softmma_matrix all, int64_t batch, int64_t rows, int64_t cols) {
    int64_t count = 0;
    for (int64_t place = 0; place < matrices_in(all, batch); place++) {
        softmma_matrix x = matrix_at(all, place);
        for (int64_t i = 0; i < rows; i++)
            for (int64_t j = 0; j < cols; j++)
                count += is_subnormal_in(x.format, value_at(&x, i, j));
    }
    return count;
}

static void note_flush(void *flushed, const softmma_event *event) {
    if (event->stage == SOFTMMA_STAGE_FLUSH && strcmp(event->subject, "a") == 0)
        *(bool *)flushed = true;
}

/* Asks the model, by giving it a subnormal. */
static softmma_status count_flushed_inputs(softmma_gemm_desc product, int64_t *count) {
    softmma_gemm_desc probe = product;
    uint64_t subnormal = softmma_encode(product.a.format, ulp_at(product.a.format, 0), 0), result;
    probe.a = (softmma_matrix){&subnormal, product.a.format};
    probe.k = least(product.k, 1);
    bool flushed = false;
    ATTEMPT(softmma_gemm_trace(&probe, (softmma_position){0}, &result, note_flush, &flushed));
    if (flushed)
        *count = count_subnormals(product.a, product.batch, product.m, product.k) +
                 count_subnormals(product.b, product.batch, product.k, product.n);
    return SOFTMMA_OK;
}

/* ---- Outputs ---- */

/* What the architectures that have the same formats are measured with. */
typedef struct yardstick {
    fitted first;
    brought_input a, b;
    input_losses losses;
    exact_value *exact;
    double *magnitudes; /* room for one architecture's errors */
} yardstick;

static bool have_same_formats(const fitted *x, const fitted *y) {
    return x->a.type == y->a.type && x->a.own == y->a.own && x->b.type == y->b.type &&
           x->b.own == y->b.own && x->product.d.format == y->product.d.format;
}

static softmma_status scale_and_multiply(session *s, exact_value **values, softmma_gemm_desc p,
                                         int scale_block, softmma_format format) {
    ATTEMPT(apply_scales(s, &p, scale_block));
    return exact_product(s, values, &p, format);
}

static softmma_status exact_batch(session *s, exact_value **values, softmma_gemm_desc p,
                                  int scale_block, softmma_format format) {
    if (stack_rows(&p)) return scale_and_multiply(s, values, p, scale_block, format);
    ALLOCATE(s, *values, p.batch * p.m * p.n);
    for (int64_t place = 0; place < p.batch; place++) {
        const struct allocation *mark = s->allocations;
        exact_value *one;
        ATTEMPT(scale_and_multiply(s, &one, product_at(&p, place), scale_block, format));
        memcpy(*values + place * p.m * p.n, one, p.m * p.n * sizeof *one);
        session_release(s, mark);
    }
    return SOFTMMA_OK;
}

static softmma_status make_yardstick(session *s, yardstick *y, const comparison_request *wanted) {
    softmma_gemm_desc p = wanted->product;
    ATTEMPT(
        bring_input(s, &y->a, p.a, p.batch, p.m, p.k, y->first.a, wanted->conversion, &y->losses));
    ATTEMPT(
        bring_input(s, &y->b, p.b, p.batch, p.k, p.n, y->first.b, wanted->conversion, &y->losses));
    p.a = y->a.meant;
    p.b = y->b.meant;
    ALLOCATE(s, y->magnitudes, p.batch * p.m * p.n);
    return exact_batch(s, &y->exact, p, wanted->scale_block, y->first.product.d.format);
}

/* `known` has room for each architecture's, and its unused ones are zero. */
static softmma_status find_yardstick(session *s, const yardstick **found, yardstick *known,
                                     const fitted *x, const comparison_request *wanted) {
    while (known->exact && !have_same_formats(&known->first, x))
        known++;
    *found = known;
    if (known->exact) return SOFTMMA_OK;
    known->first = *x;
    return make_yardstick(s, known, wanted);
}

static int level_of(double error) {
    int level = 0;
    while (level < ERROR_LEVELS - 1 && fabs(error) > 0.5 * (1 << level))
        level++;
    return level;
}

/* The rows count through the whole batch. */
static void plot(const comparison *c, arch_result *r, int64_t row, int64_t col, double error) {
    const softmma_gemm_desc *p = &c->product;
    int level = level_of(error);
    r->histogram[ERROR_LEVELS - 1 + (error < 0 ? -level : level)]++;
    uint8_t *cell = &r->map[row * c->map_rows / (p->batch * p->m)][col * c->map_cols / p->n];
    if (level > *cell) *cell = (uint8_t)level;
    if (fabs(error) > fabs(r->worst_error)) {
        r->worst = (softmma_position){row / p->m, row % p->m, col};
        r->worst_error = error;
    }
}

static void count_outcome(arch_result *r, double result, exact_value exact) {
    double rounded = exact_rounded_to(r->d.format, exact);
    r->correctly_rounded += result == rounded || same_value(result, rounded);
    r->flushed_outputs += result == 0 && is_subnormal_in(r->d.format, rounded);
    if (is_floating(r->d.format))
        r->overflows += isfinite(exact.high) && !isfinite(result);
    else
        r->overflows += fabs(result - exact.high) >= 1;
}

static void measure(const comparison *c, arch_result *r, const yardstick *y) {
    int64_t n = c->product.n, outputs = comparison_outputs(c);
    double errors = 0, ulps = 0;
    for (int64_t index = 0; index < outputs; index++) {
        exact_value exact = y->exact[index];
        double result = value_at(&r->d, index / n, index % n);
        double error = exact_error_in_ulps(r->d.format, result, exact) * (exact.high < 0 ? -1 : 1);
        count_outcome(r, result, exact);
        plot(c, r, index / n, index % n, error);
        y->magnitudes[index] = fabs(error);
        if (!isfinite(error) || !isfinite(exact.high)) continue;
        double ulp = ulp_at(r->d.format, exact.high);
        errors += error * ulp;
        ulps += ulp;
    }
    r->bias = ulps > 0 ? errors / ulps : 0;
    r->median_error = median_of(y->magnitudes, outputs);
    r->p99_error = y->magnitudes[(outputs * 99 - 1) / 100];
}

/* A Python call has no words for its inputs, to carry how they are rounded. */
static softmma_status add_saturation(session *s, const char **call) {
    static const char ending[] = ", saturate=True)";
    size_t length = strlen(*call) - 1;
    char *longer;
    ALLOCATE(s, longer, length + sizeof ending);
    memcpy(longer, *call, length);
    memcpy(longer + length, ending, sizeof ending);
    *call = longer;
    return SOFTMMA_OK;
}

/* There is none if explain, which rounds once, would get other inputs. */
static softmma_status write_command(session *s, const comparison *c, arch_result *r,
                                    const fitted *x) {
    bool recodes = x->a.own != x->a.type || x->b.own != x->b.type;
    if (recodes && r->inputs.rounded) return SOFTMMA_OK;
    if (r->arithmetic && cuts_inputs(&x->product)) return SOFTMMA_OK;
    ATTEMPT(recipe_arithmetic_command(s, &r->worst_command, &x->product, r->where.set, &r->worst));
    if (!r->worst_command || s->operands || !c->saturates) return SOFTMMA_OK;
    return add_saturation(s, &r->worst_command);
}

static softmma_status run_arch(session *s, comparison *c, int index,
                               const comparison_request *wanted, yardstick *known) {
    arch_result *r = &c->archs[index];
    fitted x;
    const yardstick *y;
    ATTEMPT(fit_to(s, &x, wanted, r->where));
    ATTEMPT(find_yardstick(s, &y, known, &x, wanted));
    softmma_gemm_desc *p = &x.product;
    p->a = y->a.multiplied;
    p->b = y->b.multiplied;
    r->a = p->a.format;
    r->b = p->b.format;
    r->inputs = y->losses;
    r->inputs.out_of_range += count_c_beyond(p, accumulator_of(p, r->instruction));

    ATTEMPT(allocate_batch(s, &p->d, p->batch, p->m, p->n, p->d.format));
    r->d = p->d;
    ATTEMPT(session_gemm(s, *p, (double)index / c->count));
    ATTEMPT(count_flushed_inputs(*p, &r->flushed_inputs));
    measure(c, r, y);
    return write_command(s, c, r, &x);
}

static int64_t count_equal(const comparison *c, const arch_result *x, const arch_result *y) {
    int64_t equal = 0;
    for (int64_t i = 0; i < c->product.batch * c->product.m; i++)
        for (int64_t j = 0; j < c->product.n; j++)
            equal += same_value(value_at(&x->d, i, j), value_at(&y->d, i, j));
    return equal;
}

softmma_status compare_archs(session *s, comparison *c, const comparison_request *wanted) {
    const softmma_gemm_desc *p = &wanted->product;
    if (!p->batch || !p->m || !p->n || !p->k)
        return REFUSE(s, SOFTMMA_INVALID, "A or B is empty, so there is nothing to compare");
    if (wanted->arch_count + wanted->set_count > COMPARE_MAX_ARCHS)
        return REFUSE(s, SOFTMMA_INVALID, "compare takes at most %d architectures and arithmetics",
                      COMPARE_MAX_ARCHS);
    ATTEMPT(check_names(wanted));
    *c = (comparison){.product = *p,
                      .batch = s->batch,
                      .saturates = wanted->conversion & SOFTMMA_SATURATE,
                      .map_rows = (int)least(p->batch * p->m, MAP_SIDE),
                      .map_cols = (int)least(p->n, MAP_SIDE)};
    ALLOCATE(s, c->archs, COMPARE_MAX_ARCHS);
    ATTEMPT(choose_targets(s, c, wanted));

    yardstick *known;
    ALLOCATE(s, known, c->count);
    for (int i = 0; i < c->count; i++) {
        ATTEMPT(run_arch(s, c, i, wanted, known));
        for (int j = 0; j <= i; j++)
            c->archs[i].equal[j] = c->archs[j].equal[i] =
                count_equal(c, &c->archs[i], &c->archs[j]);
    }
    c->product.a.format = known->first.a.type;
    c->product.b.format = known->first.b.type;
    c->product.d.format = known->first.product.d.format;
    return SOFTMMA_OK;
}

double comparison_share(const comparison *c, int64_t count) {
    return percentage(count, comparison_outputs(c));
}

const arch_result *comparison_worst(const comparison *c) {
    const arch_result *worst = c->archs;
    for (const arch_result *r = c->archs; r < c->archs + c->count; r++)
        if (fabs(r->worst_error) > fabs(worst->worst_error)) worst = r;
    return worst;
}
