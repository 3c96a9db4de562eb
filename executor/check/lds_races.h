/* Races in LDS, between the waves of a workgroup.
 *
 * Barriers divide its time into epochs. Each word of LDS is stamped with its last writer and its
 * first reader, and two waves race if their stamps are of one epoch. A store belongs to the epoch
 * in which a wait finishes it. */
#ifndef SMX_LDS_RACES_H
#define SMX_LDS_RACES_H

#include "../instructions/memory/access.h"
#include "waits.h"

typedef int32_t smx_stamp;

typedef struct smx_lds_group {
    smx_stamp *writers, *readers;
    unsigned shift;      /* a stamp is for 1 << shift bytes: the least that has been accessed */
    int64_t first_epoch; /* that of a wave that has passed no barrier */
    int64_t last_write;  /* the barriers that came before the latest */
    int held_stores;
} smx_lds_group;

/* One that no wait has finished. */
typedef struct smx_lds_store {
    uint32_t offsets[SMX_MOST_LANES];
    uint64_t lanes;
    unsigned bytes;
    smx_ticket ticket;
    uint64_t barrier; /* the last that its wave had signalled */
    smx_stamp stamp;
    bool is_held; /* its stamps are of no epoch, and meet every other wave's */
} smx_lds_store;

enum { SMX_MOST_LDS_STORES = 192 };

typedef struct smx_lds_wave {
    uint64_t barriers_waited;
    int store_count;
    smx_lds_store stores[SMX_MOST_LDS_STORES];
} smx_lds_wave;

bool smx_create_lds_stamps(smx_group *group);
void smx_start_lds_races(smx_group *group);
void smx_finish_lds_races(smx_group *group);

void smx_check_lds_races(smx_wave *wave, const smx_access *access);

/* Before a wave signals its barrier, and after it waits for a counter or ends. */
void smx_hold_unwaited_stores(smx_wave *wave);
void smx_land_stores(smx_wave *wave);

void smx_order_lds(smx_group *group);

#endif
