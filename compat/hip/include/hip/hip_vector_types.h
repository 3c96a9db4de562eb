/* float4, int2 and their kin: plain structures in C, and HIP_vector_type in C++. */
#ifndef SOFTMMA_HIP_VECTOR_TYPES_H
#define SOFTMMA_HIP_VECTOR_TYPES_H

#include <hip/hip_common.h>

#ifdef __cplusplus
#include <hip/softmma/vector.hpp>

#define SOFTMMA_HIP_VECTOR(name, T, rank, ...) using name##rank = HIP_vector_type<T, rank>;
#else
#define SOFTMMA_HIP_VECTOR(name, T, rank, ...)                                                     \
    typedef struct __align__((rank) == 3 ? sizeof(T) : (rank) * sizeof(T)) name##rank {            \
        T __VA_ARGS__;                                                                             \
    } name##rank;
#endif

#define SOFTMMA_HIP_VECTORS(name, T)                                                               \
    SOFTMMA_HIP_VECTOR(name, T, 1, x)                                                              \
    SOFTMMA_HIP_VECTOR(name, T, 2, x, y)                                                           \
    SOFTMMA_HIP_VECTOR(name, T, 3, x, y, z)                                                        \
    SOFTMMA_HIP_VECTOR(name, T, 4, x, y, z, w)                                                     \
    static inline name##1 make_##name##1(T x) {                                                    \
        name##1 v = {x};                                                                           \
        return v;                                                                                  \
    }                                                                                              \
    static inline name##2 make_##name##2(T x, T y) {                                               \
        name##2 v = {x, y};                                                                        \
        return v;                                                                                  \
    }                                                                                              \
    static inline name##3 make_##name##3(T x, T y, T z) {                                          \
        name##3 v = {x, y, z};                                                                     \
        return v;                                                                                  \
    }                                                                                              \
    static inline name##4 make_##name##4(T x, T y, T z, T w) {                                     \
        name##4 v = {x, y, z, w};                                                                  \
        return v;                                                                                  \
    }

SOFTMMA_HIP_VECTORS(char, char)
SOFTMMA_HIP_VECTORS(uchar, unsigned char)
SOFTMMA_HIP_VECTORS(short, short)
SOFTMMA_HIP_VECTORS(ushort, unsigned short)
SOFTMMA_HIP_VECTORS(int, int)
SOFTMMA_HIP_VECTORS(uint, unsigned)
SOFTMMA_HIP_VECTORS(long, long)
SOFTMMA_HIP_VECTORS(ulong, unsigned long)
SOFTMMA_HIP_VECTORS(longlong, long long)
SOFTMMA_HIP_VECTORS(ulonglong, unsigned long long)
SOFTMMA_HIP_VECTORS(float, float)
SOFTMMA_HIP_VECTORS(double, double)

#undef SOFTMMA_HIP_VECTORS
#undef SOFTMMA_HIP_VECTOR

#endif
