/* A register that is used before its wait.
 *
 * Here a load finishes at once. On a card it joins a queue, and its register is not safe to use
 * until a wait has let that queue's counter fall far enough. So each operation takes a ticket. */
#ifndef SMX_WAITS_H
#define SMX_WAITS_H

#include "../instructions/step.h"

/* All but the last finish in order. CDNA's stores are among its loads. */
typedef enum smx_queue {
    SMX_LOADS,
    SMX_STORE_QUEUE,
    SMX_LDS_QUEUE,
    SMX_SCALARS,
    SMX_QUEUES
} smx_queue;

typedef struct smx_ticket {
    uint64_t number; /* from 1 */
    smx_queue queue;
} smx_ticket;

typedef struct smx_arrival {
    smx_ticket ticket;
    uint64_t lanes;
    uint32_t bits;
    const smx_step *load;
} smx_arrival;

typedef struct smx_waits {
    uint64_t issued[SMX_QUEUES], finished[SMX_QUEUES];
    smx_register_set pending; /* one that has arrived leaves this when it is next touched */
    smx_arrival arrivals[SMX_ALL_REGISTERS];
} smx_waits;

void smx_start_waits(smx_wave *wave);

/* Before a step that touches a pending register. */
void smx_check_waits(smx_wave *wave, const smx_step *step);

/* After one that may join a queue or wait. `spaces` has a bit for each that it reached. */
void smx_count_operation(smx_wave *wave, const smx_step *step, unsigned spaces);

/* The ticket that the instruction in hand will get. */
smx_ticket smx_next_ticket(const smx_wave *wave, unsigned spaces);

static inline bool smx_has_finished(const smx_waits *waits, smx_ticket ticket) {
    return ticket.number <= waits->finished[ticket.queue];
}

#endif
