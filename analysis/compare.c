#include "compare.h"

#include "recipe.h"

#include <string.h>

/* ---- The architectures ---- */

/* Sets the product's architecture, and the fp8 encodings that it has. */
static softmma_status fit_to(softmma_gemm_desc *product, const softmma_arch *arch,
                             const softmma_instruction **instruction) {
    product->arch = arch->name;
    softmma_gemm_desc recoded = *product;
    recoded.a.format = other_encoding(product->a.format);
    recoded.b.format = other_encoding(product->b.format);
    if (softmma_gemm_instruction(&recoded, instruction) == SOFTMMA_OK) *product = recoded;
    return softmma_gemm_instruction(product, instruction);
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

static softmma_status choose_archs(session *s, comparison *c, const softmma_arch *const *archs,
                                   int count) {
    for (; c->count < count; c->count++) {
        for (int i = 0; i < c->count; i++)
            if (archs[i] == archs[c->count])
                return REFUSE(s, SOFTMMA_INVALID, "%s is named twice", archs[i]->name);
        softmma_gemm_desc product = c->product;
        ATTEMPT(fit_to(&product, archs[c->count], &c->archs[c->count].instruction));
    }
    const softmma_arch *arch;
    for (size_t i = 0; !count && (arch = softmma_arch_at(i)) && c->count < COMPARE_MAX_ARCHS; i++) {
        softmma_gemm_desc product = c->product;
        const softmma_instruction *instruction;
        if (fit_to(&product, arch, &instruction) == SOFTMMA_OK) add_default_arch(c, instruction);
    }
    if (c->count) return SOFTMMA_OK;
    softmma_format accumulator = c->product.accumulator;
    return REFUSE(s, SOFTMMA_UNSUPPORTED, "no architecture multiplies %s by %s%s%s",
                  name_of(c->product.a.format), name_of(c->product.b.format),
                  accumulator ? " into " : "", accumulator ? name_of(accumulator) : "");
}

/* ---- Inputs ---- */

static int64_t count_subnormals(const softmma_matrix *x, int64_t rows, int64_t cols) {
    int64_t count = 0;
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < cols; j++)
            count += is_subnormal_in(x->format, value_at(x, i, j));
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
        *count = count_subnormals(&product.a, product.m, product.k) +
                 count_subnormals(&product.b, product.k, product.n);
    return SOFTMMA_OK;
}

/* Brings `x` from the format of `given` to its own, and counts the values that change. */
static softmma_status recode(session *s, softmma_matrix *x, const softmma_matrix *given,
                             int64_t rows, int64_t cols, int64_t *changed) {
    if (x->format == given->format) return SOFTMMA_OK;
    ATTEMPT(copy_matrix(s, x, *given, rows, cols, x->format, SOFTMMA_ROW_MAJOR));
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < cols; j++)
            *changed += exact_error(value_at(x, i, j), (exact_value){value_at(given, i, j)}) != 0;
    return SOFTMMA_OK;
}

/* ---- Outputs ---- */

/* What all the architectures are measured with. */
typedef struct yardstick {
    exact_value *exact;
    double *magnitudes; /* room for one architecture's errors */
} yardstick;

static int level_of(double error) {
    int level = 0;
    while (level < ERROR_LEVELS - 1 && fabs(error) > 0.5 * (1 << level))
        level++;
    return level;
}

static void plot(const comparison *c, arch_result *r, softmma_position at, double error) {
    int level = level_of(error);
    r->histogram[ERROR_LEVELS - 1 + (error < 0 ? -level : level)]++;
    uint8_t *cell =
        &r->map[at.row * c->map_rows / c->product.m][at.col * c->map_cols / c->product.n];
    if (level > *cell) *cell = (uint8_t)level;
    if (fabs(error) > fabs(r->worst_error)) {
        r->worst = at;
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
    int64_t n = c->product.n, outputs = c->product.m * n;
    double errors = 0, ulps = 0;
    for (int64_t index = 0; index < outputs; index++) {
        softmma_position at = {0, index / n, index % n};
        exact_value exact = y->exact[index];
        double result = value_at(&r->d, at.row, at.col);
        double error = exact_error_in_ulps(r->d.format, result, exact) * (exact.high < 0 ? -1 : 1);
        count_outcome(r, result, exact);
        plot(c, r, at, error);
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

static softmma_status run_arch(session *s, const comparison *c, int index, const yardstick *y) {
    arch_result *r = &c->archs[index];
    softmma_gemm_desc product = c->product;
    ATTEMPT(fit_to(&product, r->instruction->arch, &r->instruction));
    ATTEMPT(recode(s, &product.a, &c->product.a, product.m, product.k, &r->recoded_inputs));
    ATTEMPT(recode(s, &product.b, &c->product.b, product.k, product.n, &r->recoded_inputs));

    char *outputs;
    ALLOCATE(s, outputs, product.m * product.n * bytes_of(product.d.format));
    r->d = product.d = softmma_matrix_view(outputs, product.d.format, product.n, SOFTMMA_ROW_MAJOR);
    ATTEMPT(session_gemm(s, product, (double)index / c->count));
    ATTEMPT(count_flushed_inputs(product, &r->flushed_inputs));
    measure(c, r, y);
    return recipe_command(s, &r->worst_command, &product, &r->worst);
}

static int64_t count_equal(const comparison *c, const arch_result *x, const arch_result *y) {
    int64_t equal = 0;
    for (int64_t i = 0; i < c->product.m; i++)
        for (int64_t j = 0; j < c->product.n; j++)
            equal += same_value(value_at(&x->d, i, j), value_at(&y->d, i, j));
    return equal;
}

softmma_status compare_archs(session *s, comparison *c, const softmma_gemm_desc *product,
                             const softmma_arch *const *archs, int count) {
    if (!product->m || !product->n || !product->k)
        return REFUSE(s, SOFTMMA_INVALID, "A or B is empty, so there is nothing to compare");
    if (count > COMPARE_MAX_ARCHS)
        return REFUSE(s, SOFTMMA_INVALID, "compare takes at most %d architectures",
                      COMPARE_MAX_ARCHS);
    *c = (comparison){*product, (int)least(product->m, MAP_SIDE), (int)least(product->n, MAP_SIDE)};
    ALLOCATE(s, c->archs, COMPARE_MAX_ARCHS);
    ATTEMPT(choose_archs(s, c, archs, count));
    if (!product->d.format) c->product.d.format = accumulator_of(product, c->archs[0].instruction);

    yardstick y;
    ALLOCATE(s, y.magnitudes, product->m * product->n);
    ATTEMPT(exact_product(s, &y.exact, product, c->product.d.format));
    for (int i = 0; i < c->count; i++) {
        ATTEMPT(run_arch(s, c, i, &y));
        for (int j = 0; j <= i; j++)
            c->archs[i].equal[j] = c->archs[j].equal[i] =
                count_equal(c, &c->archs[i], &c->archs[j]);
    }
    return SOFTMMA_OK;
}

double comparison_share(const comparison *c, int64_t count) {
    return percentage(count, c->product.m * c->product.n);
}

const arch_result *comparison_worst(const comparison *c) {
    const arch_result *worst = c->archs;
    for (const arch_result *r = c->archs; r < c->archs + c->count; r++)
        if (fabs(r->worst_error) > fabs(worst->worst_error)) worst = r;
    return worst;
}
