/* Which code a simulated card runs. It has SRAM ECC on if it has any, and XNACK off. */
#ifndef SMX_TARGET_H
#define SMX_TARGET_H

#include "object.h"

/* A target ID, such as "gfx90a:sramecc+:xnack-". */
typedef struct smx_target_id {
    char text[64];
} smx_target_id;

/* The card's own, and the one that a code object's ELF flags mean. */
smx_target_id smx_card_id(const smx_target *target);
smx_target_id smx_flags_id(uint32_t flags);

/* How well code compiled for `id` suits the card. Higher is better, and 0 is not at all. */
int smx_target_fit(const smx_target *target, const char *id);

/* Says that `holder`, such as "the bundle", has code only for the IDs listed in `held`. */
bool smx_wrong_target(const smx_target *target, const char *holder, const char *held,
                      smx_error *error);

#endif
