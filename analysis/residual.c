#include "residual.h"

static const double FREEDOM = 4; /* of Student's t */

double grain_of(double d, double scale, softmma_format stored) {
    double ulp = (is_floating(stored) ? ulp_at(stored, d) : 0x1p-8) / scale;
    return ulp * ulp / 12;
}

void residual_of(residual *r, const window *w, const double *outputs) {
    r->count = w->count;
    r->usable = 0;
    r->least_level = w->stored == SOFTMMA_F64 ? 0x1p-55 : 0x1p-26;
    double least_scale = usable_scale(0, w->stored);
    for (int i = 0; i < w->count; i++) {
        double error = (outputs[i] - w->value[i]) / w->scale[i];
        bool is_empty = outputs[i] == 0 && w->value[i] == 0 && w->scale[i] == least_scale;
        bool counts = fabs(error) < 0x1p200 && isfinite(w->scale[i]) && !is_empty &&
                      !is_saturated(outputs[i], w->value[i], w->stored);
        r->error[i] = counts ? error : 0;
        r->grain[i] = counts ? grain_of(outputs[i], w->scale[i], w->stored) : INFINITY;
        r->usable += counts;
    }
    residual_refit(r);
}

double weight_at(const residual *r, int output) {
    double error = r->error[output];
    return (FREEDOM + 1) / (FREEDOM * variance_at(r, output) + error * error);
}

/* Whether the likelihood still rises with the level. */
static bool level_is_too_low(const residual *r) {
    double slope = 0;
    for (int i = 0; i < r->count; i++)
        slope += (weight_at(r, i) * r->error[i] * r->error[i] - 1) / variance_at(r, i);
    return slope > 0;
}

void residual_refit(residual *r) {
    double low = r->least_level, high = low;
    for (int i = 0; i < r->count; i++)
        high = fmax(high, 2 * fabs(r->error[i]));
    while (high > 1.02 * low) {
        r->level = sqrt(low * high);
        *(level_is_too_low(r) ? &low : &high) = r->level;
    }
    r->level = low;
}

double surprise_of(const residual *r) {
    double sum = 0;
    for (int i = 0; i < r->count; i++) {
        if (!is_usable(r, i)) continue;
        double variance = variance_at(r, i), square = r->error[i] * r->error[i];
        sum += log(variance) + (FREEDOM + 1) * log1p(square / (FREEDOM * variance));
    }
    return sum / 2;
}

double visible_level(const residual *r) {
    double precision = 0;
    for (int i = 0; i < r->count; i++)
        precision += 1 / sqrt(variance_at(r, i));
    return r->usable ? fmax(r->level, r->usable / precision / 4) : r->level;
}

/* The median of what the grain leaves, scaled to a normal distribution's deviation. */
static double median_level(const residual *r, const window *w, int first_row, int rows,
                           int first_col, int cols, int enough) {
    double excess[MAX_WINDOW];
    int count = 0;
    for (int row = first_row; row < first_row + rows; row++)
        for (int i = row * w->cols.count + first_col, end = i + cols; i < end; i++)
            if (is_usable(r, i))
                excess[count++] = sqrt(fmax(r->error[i] * r->error[i] - r->grain[i], 0));
    return count >= enough ? 1.5 * median_of(excess, count) : INFINITY;
}

double quiet_level(const residual *r, const window *w) {
    enum { ENOUGH = 48 };
    int rows = w->rows.count, cols = w->cols.count;
    double level = median_level(r, w, 0, rows, 0, cols, 0);
    for (int half = 0; half < 2; half++) {
        level = fmin(level, median_level(r, w, half * (rows / 2), rows / 2, 0, cols, ENOUGH));
        level = fmin(level, median_level(r, w, 0, rows, half * (cols / 2), cols / 2, ENOUGH));
    }
    return level;
}

/* Sums, over every two rows and two columns, the product of the four values where they cross. */
static double sum_over_rectangles(const double *x, int rows, int cols) {
    bool is_tall = rows > cols;
    int few = is_tall ? cols : rows, many = is_tall ? rows : cols;
    int apart = is_tall ? 1 : cols, along = is_tall ? cols : 1;
    double total = 0;
    for (int i = 0; i < few; i++)
        for (int j = 0; j < i; j++) {
            double sum = 0;
            for (int at = 0; at < many; at++) {
                double pair = x[i * apart + at * along] * x[j * apart + at * along];
                total += sum * pair;
                sum += pair;
            }
        }
    return total;
}

/* With independent signs the rectangles are uncorrelated, whatever the errors' sizes. */
coherence coherence_of(const residual *r, const window *w) {
    double scores[MAX_WINDOW] = {0}, squares[MAX_WINDOW] = {0}, power = 0;
    for (int i = 0; i < r->count; i++) {
        scores[i] = fmax(-2, fmin(r->error[i] / sqrt(variance_at(r, i)), 2));
        squares[i] = scores[i] * scores[i];
        power += squares[i] / r->count;
    }
    int rows = w->rows.count, cols = w->cols.count;
    double sum = sum_over_rectangles(scores, rows, cols);
    double variance = sum_over_rectangles(squares, rows, cols);
    if (!(variance > 0)) return (coherence){0};
    double rectangles = rows * (rows - 1.0) * cols * (cols - 1.0) / 4;
    return (coherence){.size = sum / (rectangles * power * power), .score = sum / sqrt(variance)};
}
