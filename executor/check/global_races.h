/* Races in global memory, between workgroups and between the waves of one.
 *
 * Within a workgroup, barriers give order. Between two, an access comes before another if its
 * workgroup has since released, by an atomic or a store that passes the caches, and the other's has
 * acquired after that, by an atomic that returns or a load that passes them. Which addresses those
 * used is not followed, so some races go unseen, but no synchronization is missed. But to draw a
 * number from a counter orders no plain accesses, unless one of the two has a fence or a poll. */
#ifndef SMX_GLOBAL_RACES_H
#define SMX_GLOBAL_RACES_H

#include "records.h"
#include "waits.h"

typedef struct smx_global_group {
    smx_actor *actor;     /* NULL until it has a record */
    uint64_t barriers;    /* that `published` takes in */
    uint32_t published;   /* all its waves have seen what was done by this time */
    uint32_t acquired_at; /* one more than the launch's count of releases then; or 0 */
    bool has_news;        /* since its last release */
    bool has_fenced;      /* or has watched a flag or a lock */
} smx_global_group;

typedef struct smx_global_wave {
    smx_ticket first_unwaited; /* of its plain stores */
    uint32_t unwaited_from;
} smx_global_wave;

void smx_start_global_races(smx_group *group);
void smx_finish_global_races(smx_group *group);

/* An access goes through the first two, and its instruction ends with the third. */
void smx_check_global_races(smx_wave *wave, const smx_access *access, const smx_pieces *pieces);
void smx_synchronize_access(smx_wave *wave, const smx_access *access);
void smx_finish_global_access(smx_wave *wave);

void smx_note_fence(smx_wave *wave);
void smx_release(smx_wave *wave);
void smx_acquire(smx_wave *wave);
void smx_order_global(smx_group *group);

#endif
