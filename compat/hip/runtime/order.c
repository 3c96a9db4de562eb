#include "order.h"

#include "streams.h"

static int chains;
static uint64_t last_tick;

static smm_clock host, device;

/* The legacy stream waits for all the blocking streams, and each of them for it. */
static smm_clock legacy, blocking;

int smm_chains_used(void) {
    return chains;
}

void smm_clock_join(smm_clock *clock, const smm_clock *other) {
    for (int chain = 0; chain < chains; chain++)
        if (other->ticks[chain] > clock->ticks[chain]) clock->ticks[chain] = other->ticks[chain];
}

static bool blocks(hipStream_t stream) {
    return !(stream->flags & hipStreamNonBlocking);
}

smm_turn smm_turn_begin(hipStream_t stream) {
    smm_turn turn = {host, {stream->number}};
    smm_clock_join(&turn.clock, &stream->clock);
    if (blocks(stream))
        smm_clock_join(&turn.clock, smm_stream_is_legacy(stream) ? &blocking : &legacy);
    return turn;
}

void smm_turn_end(const smm_turn *turn, hipStream_t stream) {
    if (!smm_stream_exists(stream)) return;
    smm_clock_join(&stream->clock, &turn->clock);
    if (blocks(stream))
        smm_clock_join(smm_stream_is_legacy(stream) ? &legacy : &blocking, &turn->clock);
}

/* One whose work all comes before this; or a new one; or else the one that has been idle longest.
 */
static int choose_chain(const smm_clock *clock) {
    int idlest = 0;
    for (int chain = 0; chain < chains; chain++) {
        if (device.ticks[chain] <= clock->ticks[chain]) return chain;
        if (device.ticks[chain] < device.ticks[idlest]) idlest = chain;
    }
    return chains < SMM_CHAINS ? chains++ : idlest;
}

int smm_turn_tick(smm_turn *turn) {
    int chain = choose_chain(&turn->clock);
    turn->clock.ticks[chain] = device.ticks[chain] = ++last_tick;
    return chain;
}

void smm_host_waits_for(const smm_clock *clock) {
    smm_clock_join(&host, clock);
}

void smm_host_waits_for_stream(hipStream_t stream) {
    smm_host_waits_for(&stream->clock);
    if (smm_stream_is_legacy(stream)) smm_host_waits_for(&blocking);
}

void smm_host_waits_for_device(void) {
    smm_host_waits_for(&device);
}

uint64_t smm_host_tick(int chain) {
    return host.ticks[chain];
}
