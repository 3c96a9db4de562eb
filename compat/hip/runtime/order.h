/* Which work a card would have finished before other work begins, as vector clocks.
 *
 * Work is laid on chains, along each of which it is in order. A stream mostly stays on one, but no
 * stream or branch of a graph owns one, so a few serve for any number of those. When more are
 * wanted at once, unordered work shares a chain: a race may then be missed, but none is made up.
 *
 * The host has one clock for all its threads, since it cannot be seen how they wait for each other.
 */
#ifndef SMM_HIP_ORDER_H
#define SMM_HIP_ORDER_H

#include "call.h"

enum { SMM_CHAINS = 64 };

/* The tick of the last work on each chain that is known to have finished. */
typedef struct smm_clock {
    uint64_t ticks[SMM_CHAINS];
} smm_clock;

/* Where work is queued, for messages. */
typedef struct smm_queue {
    enum { SMM_PER_THREAD = -1, SMM_LEGACY } stream; /* or which the program created, from 1 */
    bool is_in_graph;
} smm_queue;

/* A piece of work's place in the order. Once it has run, the clock counts the work itself. */
typedef struct smm_turn {
    smm_clock clock;
    smm_queue queue;
} smm_turn;

void smm_clock_join(smm_clock *clock, const smm_clock *other);

/* Around each piece of work on a resolved stream, which a host function may destroy meanwhile. */
smm_turn smm_turn_begin(hipStream_t stream);
void smm_turn_end(const smm_turn *turn, hipStream_t stream);

/* Gives the work the next tick of a chain, and returns which. */
int smm_turn_tick(smm_turn *turn);

void smm_host_waits_for(const smm_clock *clock);
void smm_host_waits_for_stream(hipStream_t stream);
void smm_host_waits_for_device(void);

/* The last tick of the chain that the host has waited for. */
uint64_t smm_host_tick(int chain);

/* Those that have ever had work come first. */
int smm_chains_used(void);

#endif
