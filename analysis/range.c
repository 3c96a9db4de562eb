#include "range.h"

#include "values.h"

#include <string.h>

range range_of(softmma_format format, uint32_t flags) {
    double largest = softmma_decode(format, softmma_encode(format, INFINITY, SOFTMMA_SATURATE));
    double lowest = softmma_decode(format, softmma_encode(format, -INFINITY, SOFTMMA_SATURATE));
    /* E8M0 has neither a sign nor a zero. */
    if (format == SOFTMMA_E8M0) lowest = softmma_decode(format, 0);
    return (range){.format = format,
                   .flags = flags,
                   .lowest = lowest,
                   .largest = largest,
                   .least = ulp_at(format, 0)};
}

static double to_whole(double x, uint32_t flags) {
    if (flags & SOFTMMA_TOWARD_ZERO) return trunc(x);
    return flags & SOFTMMA_TIES_AWAY ? round(x) : x - remainder(x, 1);
}

bool is_beyond(const range *r, double x) {
    if (x >= r->lowest && x <= r->largest) return false;
    if (!isfinite(x)) return !same_value(rounded_to(r->format, x), x);
    double step = ulp_at(r->format, r->largest), steps = to_whole(x / step, r->flags);
    return steps > r->largest / step || steps < r->lowest / step;
}

enum { RUN = 256 };

static void read_run(double values[RUN], const void *run, softmma_format format, int length) {
    if (format == SOFTMMA_F64)
        memcpy(values, run, length * sizeof *values);
    else
        softmma_convert(values, SOFTMMA_F64, run, format, length, 0, NULL);
}

static int64_t count_in_run(const range *r, const void *run, softmma_format format, int length) {
    double values[RUN];
    read_run(values, run, format, length);
    int64_t beyond = 0;
    for (int i = 0; i < length; i++)
        beyond += is_beyond(r, values[i]);
    return beyond;
}

/* The commonest case, in a loop that vectorises. Only i32's and f64's limits are not f32s. */
static bool is_f32_within(const range *r, const void *run, softmma_format format, int length) {
    if (format != SOFTMMA_F32 || r->format == SOFTMMA_I32 || r->format == SOFTMMA_F64) return false;
    float values[RUN], lowest = (float)r->lowest, largest = (float)r->largest;
    memcpy(values, run, length * sizeof *values);
    int within = 0;
    for (int i = 0; i < length; i++)
        within += (values[i] >= lowest) & (values[i] <= largest);
    return within == length;
}

int64_t count_beyond(const range *r, const void *elements, softmma_format format, int64_t count) {
    int64_t beyond = 0;
    for (int64_t first = 0; first < count; first += RUN) {
        const char *run = (const char *)elements + first * bytes_of(format);
        int length = (int)least(RUN, count - first);
        if (!is_f32_within(r, run, format, length)) beyond += count_in_run(r, run, format, length);
    }
    return beyond;
}

bool vanishes(const range *r, double x) {
    return x != 0 && x > r->lowest && fabs(x) < r->least && to_whole(x / r->least, r->flags) == 0;
}

/* The squares are in units of the least value, so none that vanishes adds more than 1. */
int64_t count_vanished(const range *r, const void *elements, softmma_format format, int64_t count) {
    double values[RUN], all = 0, lost = 0;
    int64_t vanished = 0;
    for (int64_t first = 0; first < count; first += RUN) {
        int length = (int)least(RUN, count - first);
        read_run(values, (const char *)elements + first * bytes_of(format), format, length);
        for (int i = 0; i < length; i++) {
            double units = isfinite(values[i]) ? values[i] / r->least : 0;
            all += units * units;
            if (!vanishes(r, values[i])) continue;
            lost += units * units;
            vanished++;
        }
        if (all > 10 * (double)count) return 0;
    }
    return 10 * lost >= all ? vanished : 0;
}

int64_t count_overflowed(const range *r, const void *elements, softmma_format format,
                         int64_t count) {
    bool saturates = isfinite(rounded_to(r->format, INFINITY));
    double values[RUN];
    int64_t overflowed = 0;
    for (int64_t first = 0; first < count; first += RUN) {
        int length = (int)least(RUN, count - first);
        read_run(values, (const char *)elements + first * bytes_of(format), format, length);
        for (int i = 0; i < length; i++)
            overflowed += saturates
                              ? values[i] == r->largest || (values[i] == r->lowest && r->lowest < 0)
                              : !isfinite(values[i]);
    }
    return overflowed;
}
