/* HIP's complex numbers, for C and C++. */
#ifndef SOFTMMA_HIP_COMPLEX_H
#define SOFTMMA_HIP_COMPLEX_H

#include <hip/hip_vector_types.h>
#include <math.h>

typedef float2 hipFloatComplex;
typedef double2 hipDoubleComplex;
typedef hipFloatComplex hipComplex;

/* The single-precision functions end in f, as in <math.h>. */
#define SOFTMMA_HIP_COMPLEX_FUNCTIONS(complex_t, real_t, f)                                        \
    static inline complex_t make_##complex_t(real_t re, real_t im) {                               \
        complex_t z = {re, im};                                                                    \
        return z;                                                                                  \
    }                                                                                              \
    static inline real_t hipCreal##f(complex_t z) {                                                \
        return z.x;                                                                                \
    }                                                                                              \
    static inline real_t hipCimag##f(complex_t z) {                                                \
        return z.y;                                                                                \
    }                                                                                              \
    static inline real_t hipCsqabs##f(complex_t z) {                                               \
        return z.x * z.x + z.y * z.y;                                                              \
    }                                                                                              \
    static inline real_t hipCabs##f(complex_t z) {                                                 \
        return sqrt##f(hipCsqabs##f(z));                                                           \
    }                                                                                              \
    static inline complex_t hipConj##f(complex_t z) {                                              \
        return make_##complex_t(z.x, -z.y);                                                        \
    }                                                                                              \
    static inline complex_t hipCadd##f(complex_t p, complex_t q) {                                 \
        return make_##complex_t(p.x + q.x, p.y + q.y);                                             \
    }                                                                                              \
    static inline complex_t hipCsub##f(complex_t p, complex_t q) {                                 \
        return make_##complex_t(p.x - q.x, p.y - q.y);                                             \
    }                                                                                              \
    static inline complex_t hipCmul##f(complex_t p, complex_t q) {                                 \
        return make_##complex_t(p.x * q.x - p.y * q.y, p.y * q.x + p.x * q.y);                     \
    }                                                                                              \
    static inline complex_t hipCdiv##f(complex_t p, complex_t q) {                                 \
        complex_t z = hipCmul##f(p, hipConj##f(q));                                                \
        return make_##complex_t(z.x / hipCsqabs##f(q), z.y / hipCsqabs##f(q));                     \
    }                                                                                              \
    static inline complex_t hipCfma##f(complex_t p, complex_t q, complex_t r) {                    \
        return hipCadd##f(hipCmul##f(p, q), r);                                                    \
    }

SOFTMMA_HIP_COMPLEX_FUNCTIONS(hipFloatComplex, float, f)
SOFTMMA_HIP_COMPLEX_FUNCTIONS(hipDoubleComplex, double, )
#undef SOFTMMA_HIP_COMPLEX_FUNCTIONS

static inline hipComplex make_hipComplex(float re, float im) {
    return make_hipFloatComplex(re, im);
}

static inline hipFloatComplex hipComplexDoubleToFloat(hipDoubleComplex z) {
    return make_hipFloatComplex((float)z.x, (float)z.y);
}

static inline hipDoubleComplex hipComplexFloatToDouble(hipFloatComplex z) {
    return make_hipDoubleComplex(z.x, z.y);
}

#endif
