#include "range.h"

#include "values.h"

#include <string.h>

range range_of(softmma_format format, uint32_t flags) {
    double largest = softmma_decode(format, softmma_encode(format, INFINITY, SOFTMMA_SATURATE));
    double lowest = softmma_decode(format, softmma_encode(format, -INFINITY, SOFTMMA_SATURATE));
    /* E8M0 has neither a sign nor a zero. */
    if (format == SOFTMMA_E8M0) lowest = softmma_decode(format, 0);
    return (range){.format = format, .flags = flags, .lowest = lowest, .largest = largest};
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

int64_t count_beyond(const range *r, const void *elements, softmma_format format, int64_t count) {
    enum { RUN = 256 };
    int64_t beyond = 0;
    for (int64_t first = 0; first < count; first += RUN) {
        const char *run = (const char *)elements + first * bytes_of(format);
        int64_t length = least(RUN, count - first);
        bool is_wide = format == SOFTMMA_F64 || format == SOFTMMA_I32;
        union {
            double wide[RUN];
            float narrow[RUN];
        } values;
        softmma_format held = is_wide ? SOFTMMA_F64 : SOFTMMA_F32;
        if (format == held)
            memcpy(&values, run, length * bytes_of(format));
        else
            softmma_convert(&values, held, run, format, length, 0, NULL);
        for (int64_t i = 0; i < length; i++)
            beyond += is_beyond(r, is_wide ? values.wide[i] : values.narrow[i]);
    }
    return beyond;
}
