/* Which k of a tile in memory each instruction takes, and in which position. */
#ifndef SMM_K_ORDER_H
#define SMM_K_ORDER_H

#include "wave.h"

#include <softmma/matrix.h>

enum { SMM_MAX_TILE = 256 };

/* Whether the order is defined for the instruction: rocWMMA's are for AMD's dense ones. */
bool smm_k_order_applies(const smm_wave *wave, softmma_k_order order);

/* The tile's instructions take k = map[0], map[1], ... in turn. On gfx11 each copy of the
 * operands has its own order. `tile_k` is a multiple of the instruction's k. */
void smm_k_order_map(const smm_wave *wave, softmma_k_order order, int tile_k, int copy,
                     uint8_t map[SMM_MAX_TILE]);

#endif
