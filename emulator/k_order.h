/* Which k of a tile in memory each instruction takes, and in which position. */
#ifndef SMM_K_ORDER_H
#define SMM_K_ORDER_H

#include "wave.h"

#include <softmma/matrix.h>

enum { SMM_MAX_TILE = 256 };

/* Whether the order is defined for the instruction: rocWMMA's are for AMD's dense ones. */
bool smm_k_order_applies(const smm_wave *wave, softmma_k_order order);

/* rocWMMA 2.x pads a tile's k with zeros, until each lane holds whole registers of it. */
int smm_k_order_padded(const softmma_instruction *instruction, softmma_k_order order, int tile_k);

/* How many positions the tile's instructions have in all: its padded k, or one instruction's. */
int smm_k_order_span(const softmma_instruction *instruction, softmma_k_order order, int tile_k);

/* Neighbouring rows of a tile go to this many instructions in turn. */
int smm_k_order_interleave(softmma_k_order order, int tile_m);

/* The tile's instructions take k = map[0], map[1], ... in turn; from `tile_k` up, that is a zero.
 * On gfx11 each copy of the operands has its own order. */
void smm_k_order_map(const smm_wave *wave, softmma_k_order order, int tile_k, int copy,
                     uint8_t map[SMM_MAX_TILE]);

#endif
