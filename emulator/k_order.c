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

typedef struct dealing {
    int groups; /* of lanes, each with a share of k */
    int share;  /* values of a lane */
    int run;    /* of adjacent k */
} dealing;

static int k_of_value(dealing d, int group, int value) {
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
    d.run = d.share = tile_k / d.groups;
    while (order != SOFTMMA_K_ROCWMMA_2 && d.run % 2 == 0 && d.run * bits > 128)
        d.run /= 2;

    for (int position = 0; position < tile_k; position++) {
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
