/* Runs one workgroup. Each wave in turn runs until all its lanes are at a barrier or done.
 * Whenever all lanes of the wave wait, the scheduler picks the group that a GPU would run next. */
#include "random.h"
#include "worker.h"

#include <string.h>

enum { MAX_WAVES = SMM_HIP_MAX_THREADS / 32 };

static bool same_place(const smm_place *a, const smm_place *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

static bool goes_by_depth(const smm_place *place) {
    return place->wait == SMM_EXCHANGE || place->wait == SMM_LEAVE;
}

/* Lanes deeper in branches and loops must come out before the others go on. Matrix instructions
 * and barriers need every lane, so they come last. */
static bool goes_before(const smm_place *a, const smm_place *b) {
    if (goes_by_depth(a) && goes_by_depth(b) && a->depth != b->depth) return a->depth > b->depth;
    if (a->wait != b->wait) return a->wait < b->wait;
    return a->line < b->line;
}

/* The lanes at the place that goes first. */
static uint64_t next_group(const smm_lane *lanes, unsigned count) {
    const smm_place *first = &lanes[0].place;
    uint64_t group = 1;
    for (unsigned i = 1; i < count; i++) {
        if (same_place(&lanes[i].place, first)) {
            group |= UINT64_C(1) << i;
        } else if (goes_before(&lanes[i].place, first)) {
            first = &lanes[i].place;
            group = UINT64_C(1) << i;
        }
    }
    return group;
}

static unsigned lanes_in(const smm_launch *launch, unsigned wave) {
    unsigned size = launch->kernel.wave, left = launch->threads - wave * size;
    return left < size ? left : size;
}

static uint64_t first_lanes(unsigned count) {
    return UINT64_MAX >> (64 - count);
}

static uint64_t lanes_waiting(const smm_lane *lanes, unsigned count, smm_wait wait) {
    uint64_t found = 0;
    for (unsigned i = 0; i < count; i++)
        found |= (uint64_t)(lanes[i].place.wait == wait) << i;
    return found;
}

/* A lane that takes no part gives 0, as it does to ds_bpermute. */
static void exchange(softmma_hip_wave *wave, const smm_lane *lanes, unsigned size, uint64_t group) {
    wave->active = group;
    wave->nonzero = 0;
    for (unsigned i = 0; i < size; i++) {
        wave->values[i] = group >> i & 1 ? lanes[i].value : 0;
        wave->nonzero |= (uint64_t)(wave->values[i] != 0) << i;
    }
}

static void check_whole_wave(smm_worker *worker, unsigned count, uint64_t group) {
    const smm_lane *lanes = worker->wave_lanes, *waiting = &lanes[__builtin_ctzll(group)];
    unsigned size = worker->launch->kernel.wave;
    if (group != first_lanes(count))
        smm_fault_absent(worker, waiting, &lanes[__builtin_ctzll(~group)]);
    if (count < size)
        smm_fault_at(worker, waiting,
                     "the matrix instruction %s at %s:%d needs all %u lanes, but a block of %u "
                     "threads leaves this wave only %u",
                     waiting->place.instruction, waiting->place.file, waiting->place.line, size,
                     worker->launch->threads, count);
}

/* Resumes the wave's lanes that are not done. Returns false if it stopped only to sleep. */
static bool run_wave(smm_worker *worker, unsigned wave) {
    unsigned size = worker->launch->kernel.wave, count = lanes_in(worker->launch, wave);
    smm_lane *lanes = worker->wave_lanes = &worker->lanes[wave * size];

    uint64_t group =
        lanes_waiting(lanes, count, SMM_YIELD) | lanes_waiting(lanes, count, SMM_SLEEP);
    for (worker->moved = true; group; worker->moved = false) {
        smm_resume_lanes(worker, group);
        if (worker->moved) group = next_group(lanes, count);
        switch ((smm_wait)lanes[__builtin_ctzll(group)].place.wait) {
        case SMM_YIELD:
        case SMM_LEAVE: break;
        case SMM_SLEEP:
            /* Another wave would overwrite the operands of lanes that wait at an instruction. */
            if (!lanes_waiting(lanes, count, SMM_MATRIX)) return false;
            break;
        case SMM_EXCHANGE: exchange(&worker->wave, lanes, size, group); break;
        case SMM_MATRIX:
            check_whole_wave(worker, count, group);
            smm_execute_matrix(worker);
            break;
        case SMM_BARRIER:
        case SMM_DONE: return true;
        }
    }
    return true;
}

/* A lane may return before a barrier, but not go round it or wait at another. */
static bool may_complete(const smm_lane *waiting, const smm_lane *other) {
    if (!waiting->place.file) return true;
    if (other->place.wait == SMM_DONE) return !other->reached_end;
    return other->place.line == waiting->place.line &&
           (other->place.file == waiting->place.file ||
            (other->place.file && strcmp(other->place.file, waiting->place.file) == 0));
}

/* The hardware stops waiting for a wave that has ended, and real programs rely on that. */
static void check_barrier(smm_worker *worker, const smm_lane *waiting, unsigned wave) {
    const smm_lane *lanes = &worker->lanes[wave * worker->launch->kernel.wave];
    unsigned count = lanes_in(worker->launch, wave);
    for (const smm_lane *lane = lanes; lane < lanes + count; lane++) {
        if (may_complete(waiting, lane)) continue;
        if (lanes_waiting(lanes, count, SMM_DONE) != first_lanes(count))
            smm_fault_absent(worker, waiting, lane);
        smm_warn_absent_wave(worker, waiting, wave);
        return;
    }
}

/* Every lane is at a barrier or done. Makes the former runnable; false if there are none. */
static bool complete_barrier(smm_worker *worker, unsigned waves) {
    smm_lane *waiting = worker->lanes, *end = waiting + worker->launch->threads;
    while (waiting < end && waiting->place.wait == SMM_DONE)
        waiting++;
    if (waiting == end) return false;

    for (unsigned wave = 0; wave < waves && !worker->launch->lax_barriers; wave++)
        check_barrier(worker, waiting, wave);
    worker->barrier_count = 0;
    for (smm_lane *lane = waiting; lane < end; lane++) {
        if (lane->place.wait == SMM_DONE) continue;
        worker->barrier_count += (int)lane->value;
        lane->place.wait = SMM_YIELD;
    }
    return true;
}

static void start_lanes(smm_worker *worker) {
    smm_lane *lane = worker->lanes;
    for (uint32_t z = 0; z < blockDim.z; z++)
        for (uint32_t y = 0; y < blockDim.y; y++)
            for (uint32_t x = 0; x < blockDim.x; x++, lane++) {
                lane->place = (smm_place){.wait = SMM_YIELD};
                lane->index = (softmma_hip_index){x, y, z};
                lane->number = (lane - worker->lanes) & (worker->launch->kernel.wave - 1);
                lane->reached_end = lane->fp16_ovfl = false;
            }
}

void smm_run_block(smm_worker *worker, uint64_t seed) {
    unsigned size = worker->launch->kernel.wave;
    unsigned waves = (worker->launch->threads + size - 1) / size;
    uint8_t order[MAX_WAVES];
    for (unsigned i = 0; i < waves; i++)
        order[i] = i;
    smm_begin_shared(worker);
    start_lanes(worker);

    bool settled;
    uint64_t state = seed;
    do {
        if (seed) smm_shuffle(order, waves, &state);
        settled = true;
        for (unsigned i = 0; i < waves; i++)
            settled &= run_wave(worker, order[i]);
    } while (!settled || complete_barrier(worker, waves));
}
