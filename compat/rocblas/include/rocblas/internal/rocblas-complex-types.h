/* rocBLAS's complex numbers: HIP's on request, a class under hipcc, and otherwise plain pairs. */
#ifndef ROCBLAS_COMPLEX_TYPES_H
#define ROCBLAS_COMPLEX_TYPES_H

#if defined(ROCM_MATHLIBS_API_USE_HIP_COMPLEX)
#include <hip/hip_complex.h>

typedef hipFloatComplex rocblas_float_complex;
typedef hipDoubleComplex rocblas_double_complex;

#elif defined(__cplusplus) && defined(__HIPCC__)
#include <complex>

/* It takes its arithmetic, comparisons and printing from its base. */
template <class T> struct rocblas_complex_num : std::complex<T> {
    using std::complex<T>::complex;
    using std::complex<T>::operator=;
    constexpr rocblas_complex_num(const std::complex<T> &z) : std::complex<T>(z) {}
    constexpr explicit operator bool() const { return this->real() || this->imag(); }
};

using rocblas_float_complex = rocblas_complex_num<float>;
using rocblas_double_complex = rocblas_complex_num<double>;

#else
typedef struct {
    float x, y;
} rocblas_float_complex;

typedef struct {
    double x, y;
} rocblas_double_complex;
#endif

#endif
