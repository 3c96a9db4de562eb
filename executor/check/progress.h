/* Loops that can never end.
 *
 * A workgroup that has looped for long is put on trial. It is stuck if it comes back to the same
 * state with global memory unchanged. Registers that differ, such as a count of attempts, are
 * followed through the loop, and may be left out if they decide nothing. An inner loop's count does
 * decide, so every other trial is strict: it leaves none out, and waits longer for all to recur.
 *
 * If the workgroup reads global memory, another may yet free it, so the launch ends only when all
 * that are running are stuck. */
#ifndef SMX_PROGRESS_H
#define SMX_PROGRESS_H

#include "../instructions/memory/access.h"

#include <pthread.h>
#include <time.h>

/* A generation lasts while no workgroup ends, becomes stuck or comes free. */
typedef struct smx_stalemate {
    pthread_mutex_t lock;
    _Atomic uint64_t ended_groups, changes; /* their sum is the generation */
    uint64_t generation, stuck_groups;      /* of those that were stuck throughout it */
    bool awaits_host;
    struct timespec since;
} smx_stalemate;

typedef struct smx_progress {
    uint64_t rounds, next_look, acquittals;
    struct smx_trial *trial; /* or NULL */
} smx_progress;

void smx_start_progress(smx_group *group);

/* During a trial: before a step, before its access to global memory, and after it. */
void smx_try_step(smx_wave *wave, const smx_step *step);
void smx_try_access(smx_wave *wave, const smx_access *access);
void smx_try_stores(smx_wave *wave);

#endif
