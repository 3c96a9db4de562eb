/* The arithmetics that a tuned kernel is written for. Each family states every constant that its
 * kernel builds in, so any other value, even of a field that is new, goes to the general kernel. */
#ifndef SMM_FAMILY_H
#define SMM_FAMILY_H

#include "emulator/arithmetic.h"

typedef enum smm_family {
    SMM_NO_FAMILY,
    SMM_FAMILY_INTEGER,
    SMM_FAMILY_FMA,
    SMM_FAMILY_CDNA1,
    SMM_FAMILY_CDNA2,
    SMM_FAMILY_CDNA3,
    SMM_FAMILY_CDNA4,
    SMM_FAMILY_RDNA3,
    SMM_FAMILY_RDNA4,
    SMM_FAMILY_NVIDIA,
    SMM_FAMILY_WIDENED
} smm_family;

smm_family smm_family_of(const softmma_arithmetic *x);

#endif
