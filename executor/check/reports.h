/* How a check tells the launch's host of a mistake, once for each place. */
#ifndef SMX_REPORTS_H
#define SMX_REPORTS_H

#include "../run/fault.h"

typedef enum smx_mistake {
    SMX_STRAY_READ,
    SMX_MISSING_WAIT,
    SMX_UNWRITTEN_VALUE,
    SMX_LDS_RACE,
    SMX_GLOBAL_RACE
} smx_mistake;

/* Whether wave->step has been reported for this, so that there is no need to put it in words. */
static inline bool smx_is_reported(const smx_wave *wave, smx_mistake mistake) {
    return atomic_load_explicit(&wave->step->usage.reported, memory_order_relaxed) >> mistake & 1;
}

/* The place is wave->step's line, together with that of the `other` instruction, which may be NULL.
 */
__attribute__((format(printf, 5, 6))) void smx_report(const smx_wave *wave, int lane,
                                                      smx_mistake mistake, const char *other,
                                                      const char *format, ...);

/* Keeps the report for later, and returns its mark; see deferrals.h. */
__attribute__((format(printf, 3, 4))) uint8_t smx_defer_report(const smx_wave *wave, int lane,
                                                               const char *format, ...);

/* The places that a program has reported. */
typedef struct smx_places {
    void *tree;
} smx_places;

void smx_forget_places(smx_places *places);

#endif
