/* GPUs that share one encoding of their instructions. */
#ifndef SMX_FAMILY_H
#define SMX_FAMILY_H

#include <stdbool.h>

/* Oldest first within CDNA, and within RDNA. SMX_GFX11 includes gfx115x's additions. */
typedef enum smx_family {
    SMX_GFX908,
    SMX_GFX90A,
    SMX_GFX942,
    SMX_GFX950,
    SMX_GFX11,
    SMX_GFX12
} smx_family;

enum { SMX_FAMILY_COUNT = SMX_GFX12 + 1 };

static inline bool smx_is_rdna(smx_family family) {
    return family >= SMX_GFX11;
}

#endif
