/* hip_bfloat16, the type that rocWMMA and the BLAS libraries use. */
#ifndef SOFTMMA_HIP_BFLOAT16_H
#define SOFTMMA_HIP_BFLOAT16_H

#include <stdint.h>

#ifndef __cplusplus
typedef struct hip_bfloat16 {
    uint16_t data;
} hip_bfloat16;
#else
#include <hip/softmma/narrow_float.hpp>
#include <ostream>

struct hip_bfloat16 : softmma::hip::NarrowFloat<hip_bfloat16> {
    enum truncate_t { truncate };

    uint16_t data;

    hip_bfloat16() = default;
    explicit hip_bfloat16(float value) : data(softmma::hip::to_bfloat16(value)) {}
    explicit hip_bfloat16(float value, truncate_t)
        : data(value != value ? softmma::hip::to_bfloat16(value)
                              : uint16_t(softmma::hip::same_bits<uint32_t>(value) >> 16)) {}

    static hip_bfloat16 round_to_bfloat16(float value) { return hip_bfloat16(value); }
    hip_bfloat16 &operator=(float value) { return *this = hip_bfloat16(value); }
    operator float() const { return softmma::hip::from_bfloat16(data); }
};

#endif
#endif
