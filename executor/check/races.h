/* What races in LDS and in global memory have in common: which meetings count, and their report. */
#ifndef SMX_RACES_H
#define SMX_RACES_H

#include "../instructions/memory/access.h"

/* One side of a meeting. */
typedef struct smx_party {
    const smx_step *step;
    bool writes;
    int wave; /* -1 if it is not known */
    uint64_t group;
    bool is_unwaited; /* a store that no wait had finished when its wave signalled the other */
    bool is_in_array; /* they meet among data, so `volatile` does not make either a flag's */
} smx_party;

typedef enum smx_verdict {
    SMX_HARMLESS,
    SMX_HANDOVER, /* a flag or a lock passes from one to the other */
    SMX_RACE
} smx_verdict;

/* Judges two accesses to one byte that nothing orders, of which at least one writes. */
smx_verdict smx_judge(const smx_party *earlier, const smx_step *later, bool later_writes);

void smx_report_race(const smx_wave *wave, int lane, smx_space space, const void *at, bool writes,
                     const smx_party *other);

/* Stores of one value by several waves are no race. So where a store meets another, its bytes are
 * kept, and it is reported if it changes them. */
enum { SMX_MOST_DOUBTS = 256 };

typedef struct smx_doubt {
    const uint8_t *at;
    uint64_t bytes; /* a bit for each from there */
    uint8_t old[64];
    int lane;
    smx_space space;
    smx_party other;
} smx_doubt;

typedef struct smx_doubts {
    int count;
    smx_doubt each[SMX_MOST_DOUBTS];
} smx_doubts;

void smx_add_doubt(smx_wave *wave, int lane, smx_space space, const void *at, uint64_t bytes,
                   const smx_party *other);
void smx_settle_doubts(smx_wave *wave);

/* A handover between two of its waves orders all that the workgroup has done before. */
void smx_order_group(smx_group *group);

#endif
