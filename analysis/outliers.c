#include "outliers.h"

#include "inputs.h"

static int64_t outputs_of(const truth *t) {
    return t->product->m * t->product->n;
}

static double output_at(const truth *t, int64_t index) {
    return value_at(&t->product->d, index / t->product->n, index % t->product->n);
}

/* ---- The product in f64 ---- */

/* In the unit that it returns, so that the squares of f64 values stay in range. */
static double square(softmma_matrix x, int64_t count) {
    double *values = x.data, largest = 0x1p-1022;
    for (int64_t i = 0; i < count; i++)
        if (isfinite(values[i]) && fabs(values[i]) > largest) largest = fabs(values[i]);
    for (int64_t i = 0; i < count; i++)
        values[i] = values[i] / largest * (values[i] / largest);
    return largest;
}

/* The product's operands are overwritten. */
static softmma_status find_scales(session *s, truth *t, softmma_gemm_desc wide) {
    softmma_matrix c = wide.c;
    double a_unit = square(wide.a, wide.m * wide.k), b_unit = square(wide.b, wide.k * wide.n);
    wide.c = (softmma_matrix){0};
    ATTEMPT(multiply_in_f64(s, &wide, &t->scales));
    for (int64_t index = 0; index < outputs_of(t); index++) {
        double start = c.data ? value_at(&c, index / wide.n, index % wide.n) : 0;
        double terms = sqrt(t->scales[index]) * a_unit * b_unit;
        t->scales[index] = usable_scale(hypot(terms, start) + fabs(t->values[index]), t->stored);
    }
    return SOFTMMA_OK;
}

softmma_status truth_of(session *s, truth *t, const search *x, const reading *inputs,
                        bool needs_scales) {
    *t = (truth){.product = &x->product, .stored = narrowest(&x->formats)};
    softmma_gemm_desc wide;
    ATTEMPT(convert_operands(s, &wide, &inputs->product, SOFTMMA_F64, SOFTMMA_F64));
    ATTEMPT(multiply_in_f64(s, &wide, &t->values));
    for (int64_t index = 0; index < outputs_of(t); index++) {
        double d = output_at(t, index), value = t->values[index];
        uint64_t cut = softmma_encode(t->stored, value, SOFTMMA_TOWARD_ZERO);
        t->correctly_rounded += same_value(d, rounded_to(t->stored, value));
        t->truncated += same_value(d, softmma_decode(t->stored, cut));
    }
    return needs_scales ? find_scales(s, t, wide) : SOFTMMA_OK;
}

bool is_truncated(const truth *t) {
    return 4 * (outputs_of(t) - t->truncated + 1) < outputs_of(t) - t->correctly_rounded;
}

double centred(const truth *t, double d) {
    return is_truncated(t) && isnormal(d) ? d + copysign(ulp_at(t->stored, d) / 2, d) : d;
}

double largest_deviation(const truth *t) {
    double largest = 0;
    for (int64_t index = 0; index < outputs_of(t); index++) {
        estimate e = {t->values[index], t->scales[index]};
        largest = fmax(largest, deviation(output_at(t, index), e, t->stored));
    }
    return largest;
}

/* ---- Outliers ---- */

/* A score is an output's squared error over its variance, so rounding's have a mean of 1. They are
 * capped so that one cannot swamp the sums of the others. */
static const double MAX_SCORE = 1e4, SCORE_IN_BAD_TILE = 9;

/* The mean score that rounding keeps a tile of this many outputs under. */
static double limit_for(int64_t outputs) {
    return 4 + 196 / pow((double)outputs, 0.9);
}

static double score_at(const truth *t, int64_t index, double level) {
    double d = centred(t, output_at(t, index)), value = t->values[index], scale = t->scales[index];
    if (!isfinite(d) || !isfinite(value)) {
        /* A partial sum may overflow where the whole does not. */
        bool may_overflow = is_floating(t->stored) && !isfinite(rounded_to(t->stored, 2 * scale));
        bool agrees = deviation(d, (estimate){value, scale}, t->stored) == 0;
        return agrees || (may_overflow && isfinite(value)) ? 0 : MAX_SCORE;
    }
    if (d == value || is_saturated(output_at(t, index), value, t->stored)) return 0;
    double error = (d - value) / scale;
    return fmin(error * error / (grain_of(d, scale, t->stored) + level * level), MAX_SCORE);
}

typedef struct tile {
    int64_t row, col, rows, cols;
} tile;

/* Entry (i, j) of its m + 1 by n + 1 is the sum of the scores above row i and left of column j. */
typedef struct score_table {
    int64_t m, n;
    double *sums;
} score_table;

static double score_of(const score_table *table, tile x) {
    const double *top = table->sums + x.row * (table->n + 1) + x.col;
    const double *bottom = top + x.rows * (table->n + 1);
    return bottom[x.cols] - bottom[0] - top[x.cols] + top[0];
}

static softmma_status tabulate(session *s, score_table *table, const truth *t, double level) {
    int64_t m = t->product->m, n = t->product->n;
    *table = (score_table){.m = m, .n = n};
    ALLOCATE(s, table->sums, (m + 1) * (n + 1));
    for (int64_t i = 0; i < m; i++) {
        double *above = table->sums + i * (n + 1), in_row = 0;
        for (int64_t j = 0; j < n; j++) {
            in_row += score_at(t, i * n + j, level);
            above[n + 1 + j + 1] = above[j + 1] + in_row;
        }
    }
    return SOFTMMA_OK;
}

/* Keeps the tile of this shape that rounding is least likely to have given, if it is past the
 * limit and worse than `worst`. */
static void try_shape(const score_table *table, int64_t rows, int64_t cols, tile *worst,
                      double *surprise) {
    for (int64_t row = 0; row < table->m; row += rows)
        for (int64_t col = 0; col < table->n; col += cols) {
            tile x = {row, col, least(rows, table->m - row), least(cols, table->n - col)};
            double outputs = (double)(x.rows * x.cols), mean = score_of(table, x) / outputs;
            if (mean < 4 || mean < limit_for(x.rows * x.cols)) continue;
            double own = outputs * (mean - 1 - log(mean));
            if (own <= *surprise) continue;
            *worst = x;
            *surprise = own;
        }
}

/* Its sides are powers of two, or end at D's edge. It has no rows if none is past the limit. */
static tile worst_tile(const score_table *table) {
    tile worst = {0};
    double surprise = 0;
    for (int64_t rows = 1; rows < 2 * table->m; rows *= 2)
        for (int64_t cols = 1; cols < 2 * table->n; cols *= 2)
            try_shape(table, rows, cols, &worst, &surprise);
    return worst;
}

static void note(outliers *found, rng *r, softmma_position at, double d) {
    int64_t place = found->count < MAX_SUSPECTS ? found->count : rng_between(r, 0, found->count);
    if (place < MAX_SUSPECTS) found->suspects[place] = at;
    if (found->count++ == 0) found->first = found->last = at;
    found->zeros += d == 0;
    found->first.col = least(found->first.col, at.col);
    found->last.row = at.row;
    if (at.col > found->last.col) found->last.col = at.col;
}

/* Those past the limit for one output, and those in `bad` that are likelier wrong than not. */
static outliers collect(const score_table *table, const truth *t, tile bad) {
    outliers found = {0};
    rng r = {1};
    double alone = limit_for(1), highest = 0;
    softmma_position worst = {0};
    for (softmma_position at = {0}; at.row < table->m; at.row++)
        for (at.col = 0; at.col < table->n; at.col++) {
            bool is_inside = at.row >= bad.row && at.row < bad.row + bad.rows &&
                             at.col >= bad.col && at.col < bad.col + bad.cols;
            double score = score_of(table, (tile){at.row, at.col, 1, 1});
            if (score <= (is_inside ? SCORE_IN_BAD_TILE : alone)) continue;
            note(&found, &r, at, output_at(t, at.row * table->n + at.col));
            if (score > highest) highest = score, worst = at;
        }
    if (found.count > MAX_SUSPECTS) found.suspects[0] = worst;
    return found;
}

softmma_status find_outliers(session *s, outliers *found, const truth *t, double level) {
    score_table table;
    ATTEMPT(tabulate(s, &table, t, level));
    *found = collect(&table, t, (tile){0});
    /* Where most stand out alone, the tile may fill their box, but not blur it. */
    outliers with_tile = collect(&table, t, worst_tile(&table));
    if (with_tile.count > 2 * found->count || box_of(&with_tile) == box_of(found))
        *found = with_tile;
    return SOFTMMA_OK;
}
