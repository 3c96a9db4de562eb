/* LDS bank conflicts. A word of four bytes is in bank (address / 4) % banks. An access is served in
 * phases, each for a fixed set of lanes, and a phase needs a pass for each word of its busiest
 * bank. docs/summary.md has the sources. */
#ifndef SMX_BANKS_H
#define SMX_BANKS_H

#include "../instructions/memory/access.h"

enum { SMX_MOST_PHASES = 8 };

typedef struct smx_phases {
    const char *description;
    uint64_t lanes[SMX_MOST_PHASES];
} smx_phases;

typedef struct smx_bank_rule {
    int banks;
    const smx_phases *phases;
    const char *source; /* NULL if the rule is assumed */
} smx_bank_rule;

/* For an access by the wave's instruction in hand. */
smx_bank_rule smx_bank_rule_of(const smx_wave *wave, const smx_access *access);

typedef struct smx_conflicts {
    uint64_t count; /* of passes beyond the first of each phase */
    int ways;       /* the most passes of any phase */
} smx_conflicts;

/* The addresses are the host's, in LDS that starts at `lds`. */
void smx_add_conflicts(smx_conflicts *sum, const smx_bank_rule *rule, const smx_access *access,
                       const char *lds);

#endif
