/* rocWMMA deals k to groups of lanes in runs, without regard to the instruction's layout, and
 * then feeds each lane's values to the instructions in turn. */
#include "k_order.h"

bool smm_k_order_applies(const smm_wave *w, softmma_k_order order) {
    if (order == SOFTMMA_K_RISING) return true;
    const softmma_instruction *instruction = w->desc.instruction;
    return (unsigned)order <= SOFTMMA_K_ROCWMMA_1_6 && instruction->builtin &&
           instruction->blocks == 1 && w->desc.wave == instruction->arch->wave &&
           smm_bits(w->arithmetic.a) >= 8 &&
           !(instruction->modifiers & (SOFTMMA_HAS_INDEX | SOFTMMA_HAS_FORMATS));
}

int smm_k_order_padded(const softmma_instruction *instruction, softmma_k_order order, int tile_k) {
    if (order != SOFTMMA_K_ROCWMMA_2) return tile_k;
    int bits = smm_bits(instruction->a), per_register = bits < 32 ? 32 / bits : 1;
    int least = per_register * instruction->arch->wave / instruction->m;
    return (tile_k + least - 1) / least * least;
}

int smm_k_order_span(const softmma_instruction *instruction, softmma_k_order order, int tile_k) {
    int padded = smm_k_order_padded(instruction, order, tile_k);
    return padded < instruction->k ? instruction->k : padded;
}

int smm_k_order_interleave(softmma_k_order order, int tile_m) {
    return order == SOFTMMA_K_ROCWMMA_2 && tile_m > 16 ? (tile_m + 15) / 16 : 1;
}

typedef struct dealing {
    int groups; /* of lanes, each with a share of k */
    int share;  /* values of a lane */
    int run;    /* of adjacent k */
} dealing;

static int k_of_value(dealing d, int group, int value) {
    if (value >= d.share) return d.groups * d.share;
    return value / d.run * d.groups * d.run + group * d.run + value % d.run;
}

/* gfx11 needs all k in every lane, so each half-wave appends the other's share to its own:
 * whole from version 1.7, and register by register before. */
static int k_on_gfx11(dealing d, int copy, int position, int stretch) {
    int group = (copy + position / stretch) % 2;
    return k_of_value(d, group, position / (2 * stretch) * stretch + position % stretch);
}

void smm_k_order_map(const smm_wave *w, softmma_k_order order, int tile_k, int copy,
                     uint8_t map[SMM_MAX_TILE]) {
    const smm_layout *a = &w->layouts[SOFTMMA_A];
    int m = w->desc.instruction->m, k = w->desc.instruction->k, bits = a->shape.bits;
    dealing d = {.groups = w->desc.wave / m};
    d.run = d.share = smm_k_order_padded(w->desc.instruction, order, tile_k) / d.groups;
    while (order != SOFTMMA_K_ROCWMMA_2 && d.run % 2 == 0 && d.run * bits > 128)
        d.run /= 2;

    int span = smm_k_order_span(w->desc.instruction, order, tile_k);
    for (int position = 0; position < span; position++) {
        if (order == SOFTMMA_K_RISING) {
            map[position] = (uint8_t)position;
        } else if (a->shape.copies > 1) {
            int stretch = order == SOFTMMA_K_ROCWMMA_1_6 ? 32 / bits : d.share;
            map[position] = (uint8_t)k_on_gfx11(d, copy, position, stretch);
        } else {
            softmma_location at = smm_location(a, a->col[position % k]);
            int value = position / k * a->shape.slots + at.slot;
            map[position] = (uint8_t)k_of_value(d, at.lane / m, value);
        }
    }
}
