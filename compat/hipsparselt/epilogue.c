#include "epilogue.h"

#include <fenv.h>
#include <math.h>

/* Outputs are handled in runs of adjacent elements that fit the stack. */
enum { RUN = 1024 };

/* So that each copy of finish_run has the loops in its own instruction set. */
#define INLINE static inline __attribute__((always_inline))

INLINE void read_floats(float *to, const void *array, softmma_format format, int64_t first,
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
INLINE int8_t to_i8(float x) {
    x = isnan(x) ? 0 : x;
    x = x < INT8_MAX ? x : INT8_MAX;
    x = x > INT8_MIN ? x : INT8_MIN;
    return (int8_t)(x + 0x1.8p23F - 0x1.8p23F);
}

INLINE void write_floats(void *restrict array, softmma_format format, int64_t first,
                         const float *from, int count) {
    if (format == SOFTMMA_I8) {
        for (int i = 0; i < count; i++)
            ((int8_t *)array)[first + i] = to_i8(from[i]);
    } else {
        softmma_convert((uint16_t *)array + first, format, from, SOFTMMA_F32, count, 0, NULL);
    }
}

INLINE float relu(const lt_epilogue *e, float x) {
    float bounded = x < e->relu_upper_bound ? x : e->relu_upper_bound;
    return x > e->relu_threshold ? bounded : 0;
}

static float gelu(float x) {
    const float root_of_2_over_pi = 0.7978845608F, cubic = 0.044715F;
    return 0.5F * x * (1 + tanhf(root_of_2_over_pi * x * (1 + cubic * x * x)));
}

INLINE void activate(float *restrict values, int count, const lt_epilogue *restrict e) {
#define MAP(result)                                                                                \
    for (int i = 0; i < count; i++) {                                                              \
        float x = values[i];                                                                       \
        values[i] = result;                                                                        \
    }                                                                                              \
    break
    switch (e->activation) {
    case HIPSPARSELT_MATMUL_ACTIVATION_RELU: MAP(relu(e, x));
    case HIPSPARSELT_MATMUL_ACTIVATION_GELU: MAP(e->gelu_scale * gelu(x));
    case HIPSPARSELT_MATMUL_ACTIVATION_ABS: MAP(fabsf(x));
    case HIPSPARSELT_MATMUL_ACTIVATION_LEAKYRELU: MAP(x > 0 ? x : e->leaky_alpha * x);
    case HIPSPARSELT_MATMUL_ACTIVATION_SIGMOID: MAP(1 / (1 + expf(-x)));
    case HIPSPARSELT_MATMUL_ACTIVATION_TANH: MAP(e->tanh_beta * tanhf(e->tanh_alpha * x));
    default: break;
    }
}

/* Adjacent outputs of one line, which is a row or a column of D, with each one's alpha and bias. */
typedef struct run {
    int64_t batch, line, first;
    int count;
    float alpha[RUN], bias[RUN];
} run;

/* `count` elements of a vector from `first` on, or else as many copies of that one. */
static void spread(float *to, const void *vector, softmma_format format, int64_t first, int count,
                   bool advances) {
    read_floats(to, vector, format, first, advances ? count : 1);
    float value = to[0];
    for (int i = 1; !advances && i < count; i++)
        to[i] = value;
}

static void read_vectors(run *r, const lt_plan *plan, const lt_arguments *arguments) {
    const lt_epilogue *e = &plan->epilogue;
    bool by_columns = plan->d.order == HIPSPARSE_ORDER_COL;
    int64_t row = by_columns ? r->first : r->line;
    spread(r->alpha, arguments->alpha, SOFTMMA_F32, e->has_alpha_vector ? row : 0, r->count,
           e->has_alpha_vector && by_columns);
    if (e->bias)
        spread(r->bias, e->bias, lt_format(e->bias_type), r->batch * e->bias_stride + row, r->count,
               by_columns);
}

static int64_t start_in(const lt_matrix *x, const run *r) {
    return r->batch * x->batch_stride + r->line * x->ld + r->first;
}

/* As in softmma_gemm, +0 stands for beta C where beta is 0. */
INLINE void scale(float *restrict x, const lt_plan *plan, const lt_arguments *arguments,
                  const run *r) {
    if (arguments->beta == 0) {
        for (int i = 0; i < r->count; i++)
            x[i] = r->alpha[i] * x[i] + 0.0F;
        return;
    }
    float c[RUN];
    read_floats(c, arguments->c, plan->c.format, start_in(&plan->c, r), r->count);
    for (int i = 0; i < r->count; i++)
        x[i] = fmaf(r->alpha[i], x[i], arguments->beta * c[i]);
}

/* The loader picks the widest of these that the CPU has. */
#if defined __x86_64__ && defined __GLIBC__
__attribute__((target_clones("avx512f", "fma", "default")))
#endif
static void finish_run(const lt_plan *plan, const lt_arguments *arguments, const run *r,
                       const void *sums, int64_t first) {
    float x[RUN];
    bool is_integer = plan->sparse.matrix.format == SOFTMMA_I8;
    read_floats(x, sums, is_integer ? SOFTMMA_I32 : SOFTMMA_F32, first, r->count);
    scale(x, plan, arguments, r);
    for (int i = 0; plan->epilogue.bias && i < r->count; i++)
        x[i] += r->bias[i];
    activate(x, r->count, &plan->epilogue);
    write_floats(arguments->d, plan->d.format, start_in(&plan->d, r), x, r->count);
}

void lt_finish(const lt_plan *plan, const lt_arguments *arguments, int64_t batch,
               const void *sums) {
    const lt_matrix *d = &plan->d;
    bool by_rows = d->order == HIPSPARSE_ORDER_ROW;
    int64_t lines = by_rows ? d->rows : d->cols, length = by_rows ? d->cols : d->rows;

    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    for (run r = {batch}; r.first < length; r.first += RUN) {
        r.count = length - r.first < RUN ? (int)(length - r.first) : RUN;
        for (r.line = 0; r.line < lines; r.line++) {
            if (by_rows || r.line == 0) read_vectors(&r, plan, arguments);
            finish_run(plan, arguments, &r, sums, r.line * length + r.first);
        }
    }
    fesetenv(&callers);
}
