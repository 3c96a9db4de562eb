/* Puts a race between streams into words. */
#ifndef SMM_HIP_RACES_H
#define SMM_HIP_RACES_H

#include "allocations.h"
#include "pending.h"

typedef struct smm_side {
    const smm_deed *deed;
    smx_use use;
    uint64_t address;
    smx_witness witness; /* of that address, if the deed is a kernel's */
} smm_side;

/* The later side's address is one that both touch. The earlier side's is where its run begins. */
typedef struct smm_race {
    smm_side earlier, later;
    const smm_allocation *allocation;
} smm_race;

/* Once for each pair of places. */
void smm_race_report(const smm_race *race);

#endif
