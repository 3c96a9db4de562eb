#include "epilogue.h"

#include <fenv.h>
#include <math.h>

/* Outputs are handled in runs of adjacent elements that fit the stack. */
enum { RUN = 256 };

static void read_floats(float *to, const void *array, softmma_format format, int64_t first,
                        int count) {
    const void *from = (const char *)array + first * softmma_format_describe(format)->bytes;
    if (format == SOFTMMA_F32) {
        memcpy(to, from, count * sizeof *to);
    } else if (format == SOFTMMA_I32) {
        for (int i = 0; i < count; i++)
            to[i] = (float)((const int32_t *)from)[i];
    } else if (format == SOFTMMA_I8) {
        for (int i = 0; i < count; i++)
            to[i] = ((const int8_t *)from)[i];
    } else {
        softmma_convert(to, SOFTMMA_F32, from, format, count, 0, NULL);
    }
}

/* Adding 1.5 * 2^23 and taking it away rounds to a whole number, ties to even. */
static int8_t to_i8(float x) {
    float clamped = x >= INT8_MAX ? INT8_MAX : x > INT8_MIN ? x : isnan(x) ? 0 : INT8_MIN;
    return (int8_t)(clamped + 0x1.8p23F - 0x1.8p23F);
}

static void write_floats(void *array, softmma_format format, int64_t first, const float *from,
                         int count) {
    if (format == SOFTMMA_I8) {
        for (int i = 0; i < count; i++)
            ((int8_t *)array)[first + i] = to_i8(from[i]);
    } else {
        softmma_convert((uint16_t *)array + first, format, from, SOFTMMA_F32, count, 0, NULL);
    }
}

static float activate(const lt_epilogue *e, float x) {
    static const float root_of_2_over_pi = 0.7978845608F, gelu_cubic = 0.044715F;
    switch (e->activation) {
    case HIPSPARSELT_MATMUL_ACTIVATION_RELU:
        return x > e->relu_threshold ? fminf(x, e->relu_upper_bound) : 0;
    case HIPSPARSELT_MATMUL_ACTIVATION_GELU:
        return e->gelu_scale *
               (0.5F * x * (1 + tanhf(root_of_2_over_pi * x * (1 + gelu_cubic * x * x))));
    case HIPSPARSELT_MATMUL_ACTIVATION_ABS: return fabsf(x);
    case HIPSPARSELT_MATMUL_ACTIVATION_LEAKYRELU: return x > 0 ? x : e->leaky_alpha * x;
    case HIPSPARSELT_MATMUL_ACTIVATION_SIGMOID: return 1 / (1 + expf(-x));
    default: return e->tanh_beta * tanhf(e->tanh_alpha * x);
    }
}

/* Adjacent outputs. Each is `row_step` rows of D after the one before. */
typedef struct run {
    int64_t batch, line, first;
    int count;
    int64_t row;
    int row_step;
} run;

static void scale(float *x, const lt_plan *plan, const lt_arguments *arguments, const run *r) {
    bool per_row = plan->epilogue.has_alpha_vector;
    const float *alpha = arguments->alpha + (per_row ? r->row : 0);
    int step = per_row ? r->row_step : 0;
    if (arguments->beta == 0) {
        for (int i = 0; i < r->count; i++)
            x[i] = alpha[i * step] * x[i];
        return;
    }
    float c[RUN];
    read_floats(c, arguments->c, plan->c.format,
                r->batch * plan->c.batch_stride + r->line * plan->c.ld + r->first, r->count);
    for (int i = 0; i < r->count; i++)
        x[i] = fmaf(alpha[i * step], x[i], arguments->beta * c[i]);
}

static void add_bias(float *x, const lt_epilogue *e, const run *r) {
    float bias[RUN];
    read_floats(bias, e->bias, lt_format(e->bias_type), r->batch * e->bias_stride + r->row,
                r->row_step ? r->count : 1);
    for (int i = 0; i < r->count; i++)
        x[i] += bias[i * r->row_step];
}

void lt_finish(const lt_plan *plan, const lt_arguments *arguments, int64_t batch,
               const void *sums) {
    const lt_matrix *d = &plan->d;
    const lt_epilogue *e = &plan->epilogue;
    bool by_rows = d->order == HIPSPARSE_ORDER_ROW;
    int64_t lines = by_rows ? d->rows : d->cols, length = by_rows ? d->cols : d->rows;
    softmma_format sum_format =
        plan->sparse.matrix.format == SOFTMMA_I8 ? SOFTMMA_I32 : SOFTMMA_F32;

    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    for (int64_t line = 0; line < lines; line++)
        for (int64_t first = 0; first < length; first += RUN) {
            int count = length - first < RUN ? (int)(length - first) : RUN;
            run r = {batch, line, first, count, by_rows ? line : first, !by_rows};
            float x[RUN];
            read_floats(x, sums, sum_format, line * length + first, count);
            scale(x, plan, arguments, &r);
            if (e->bias) add_bias(x, e, &r);
            for (int i = 0; e->activation != LT_NO_ACTIVATION && i < count; i++)
                x[i] = activate(e, x[i]);
            write_floats(arguments->d, d->format, batch * d->batch_stride + line * d->ld + first, x,
                         count);
        }
    fesetenv(&callers);
}
