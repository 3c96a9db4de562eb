/* How a footprint is kept: for each line of global memory that a launch has touched, a list of who
 * did what to which bytes. All of it goes when the launch ends. */
#ifndef SMX_RECORDS_H
#define SMX_RECORDS_H

#include "lines.h"

/* While a workgroup stores, its records are ahead of the memory. */
typedef enum smx_storing { SMX_HAS_STORED, SMX_IS_STORING, SMX_AWAITS_A_STORE } smx_storing;

/* A workgroup, as others see it. Its clock ticks when it synchronizes. */
typedef struct smx_actor {
    uint64_t group;
    _Atomic uint32_t now;

    /* What it did up to `released` was released by the launch's release number `released_at`, and
     * what it did up to `earlier` by one before that. */
    _Atomic uint32_t released, released_at, earlier;
    _Atomic uint32_t observed; /* another has seen a flag that it set by this time */
    _Atomic uint32_t unwaited; /* a wave and a time: its stores since were not released; or 0 */
    _Atomic uint8_t storing;   /* smx_storing */
    atomic_bool has_fenced, has_ended;
} smx_actor;

enum { SMX_TIME_BITS = 24, SMX_END_OF_TIME = (1 << SMX_TIME_BITS) - 1 };

typedef struct smx_record {
    uint64_t bytes;
    struct smx_record *next;
    smx_actor *actor;
    int64_t site : 26; /* in words from the kernel's entry */
    uint64_t use : 2, wave : 5, lane : 6;
    uint64_t time : SMX_TIME_BITS;
    uint64_t is_crowd : 1; /* it also stands for other workgroups that ended after doing the same */
} smx_record;

/* Where a worker gets records and actors. */
typedef struct smx_arena {
    smx_footprint *footprint;
    char *next, *end;
    size_t last_size;
    smx_record *spare;
} smx_arena;

/* These fault if there is no memory. */
smx_actor *smx_new_actor(smx_wave *wave);
void smx_reserve_record(smx_wave *wave); /* so that `spare` is not NULL */

/* A line's list, for one thread at a time. */
typedef struct smx_held_line {
    smx_record *records;
    bool is_settled; /* all of it is written, and further reads of it would add nothing */
    struct smx_page *page;
    unsigned index;
} smx_held_line;

smx_held_line smx_hold_line(smx_wave *wave, uint64_t address);
void smx_let_go_of_line(const smx_held_line *line);

uint64_t smx_unsettled_lanes(const smx_footprint *footprint, const smx_access *access,
                             uint64_t lanes);

const char *smx_instruction_of(const smx_dispatch *dispatch, const smx_record *record);

smx_footprint *smx_footprint_create(const smx_dispatch *dispatch);
void smx_footprint_close(smx_footprint *footprint); /* before its host sees it */
void smx_footprint_destroy(smx_footprint *footprint);

#endif
