/* The limits and the common mathematical constants, of those that HIP names. */
#ifndef SOFTMMA_HIP_MATH_CONSTANTS_H
#define SOFTMMA_HIP_MATH_CONSTANTS_H

#include <float.h>
#include <math.h>

#define HIP_ZERO_F 0.0F
#define HIP_NEG_ZERO_F (-0.0F)
#define HIP_ONE_F 1.0F
#define HIP_MIN_DENORM_F FLT_TRUE_MIN
#define HIP_MAX_NORMAL_F FLT_MAX
#define HIP_INF_F INFINITY
#define HIP_NAN_F __builtin_nanf("0x3fffff")

#define HIP_PI_F ((float)M_PI)
#define HIP_PIO2_F ((float)M_PI_2)
#define HIP_PIO4_F ((float)M_PI_4)
#define HIP_2_OVER_PI_F ((float)M_2_PI)
#define HIP_SQRT_2_OVER_PI_F ((float)(M_2_SQRTPI * M_SQRT1_2))
#define HIP_SQRT_HALF_F ((float)M_SQRT1_2)
#define HIP_SQRT_TWO_F ((float)M_SQRT2)
#define HIP_L2E_F ((float)M_LOG2E)
#define HIP_LGE_F ((float)M_LOG10E)
#define HIP_LN2_F ((float)M_LN2)
#define HIP_LNT_F ((float)M_LN10)

#endif
