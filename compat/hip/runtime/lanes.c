/* The lanes' side of the runtime. A lane that waits notes where, and switches straight to the
 * next lane of its wave; the last one switches to the scheduler. */
#include "worker.h"

#include <sched.h>

SMM_THREAD_LOCAL softmma_hip_index threadIdx, blockIdx, blockDim, gridDim;
SMM_THREAD_LOCAL uint32_t softmma_hip_lane;
SMM_THREAD_LOCAL softmma_hip_wave_pointer softmma_hip_this_wave;

static SMM_THREAD_LOCAL smm_lane *running;

static inline void switch_lanes(smm_lane *from, smm_lane *to) {
    running = to;
    threadIdx = to->index;
    softmma_hip_lane = to->number;
    smm_fiber_switch(&from->fiber, &to->fiber);
}

void smm_resume_lanes(smm_worker *worker, uint64_t lanes) {
    smm_lane *first = &worker->wave_lanes[__builtin_ctzll(lanes)];
    if (first != worker->scheduler.next || lanes != worker->linked) {
        smm_lane *last = &worker->scheduler;
        for (uint64_t rest = lanes; rest; rest &= rest - 1)
            last = last->next = &worker->wave_lanes[__builtin_ctzll(rest)];
        last->next = &worker->scheduler;
        worker->linked = lanes;
    }
    switch_lanes(&worker->scheduler, first);
}

static inline void wait_at(smm_wait wait, const char *file, int line, const char *instruction) {
    smm_lane *lane = running;
    smm_place *at = &lane->place;
    if (__builtin_expect(at->wait != wait || at->line != line || at->file != file ||
                             at->instruction != instruction,
                         false)) {
        *at = (smm_place){file, instruction, line, wait, at->depth};
        smm_this_worker->moved = true;
    }
    switch_lanes(lane, lane->next);
}

/* A fiber serves the same lane of every block that its thread runs. */
void smm_lane_main(void) {
    smm_fiber_begin(&running->fiber);
    for (;;) {
        const softmma_hip_kernel *kernel = &smm_this_worker->launch->kernel;
        kernel->run(kernel->closure);
        wait_at(SMM_DONE, NULL, 0, NULL);
    }
}

void softmma_hip_matrix(const char *file, int line, const char *instruction,
                        softmma_hip_modifiers modifiers) {
    running->modifiers = modifiers;
    wait_at(SMM_MATRIX, file, line, instruction);
}

void softmma_hip_set_fp16_ovfl(int on) {
    running->fp16_ovfl = on;
}

void softmma_hip_exchange(const char *file, int line, uint64_t value) {
    running->value = value;
    wait_at(SMM_EXCHANGE, file, line, NULL);
}

int softmma_hip_barrier(const char *file, int line, int predicate) {
    running->value = predicate != 0;
    wait_at(SMM_BARRIER, file, line, NULL);
    if (softmma_hip_this_wave->fault) softmma_hip_fault("%s", softmma_hip_this_wave->fault);
    return smm_this_worker->barrier_count;
}

/* Each block has a thread to itself, and this is called by one of its lanes. */
void softmma_hip_grid_barrier(void) {
    smm_launch *launch = smm_this_worker->launch;
    if (!launch->cooperative)
        softmma_hip_fault("a grid's sync needs a launch by hipLaunchCooperativeKernel");
    uint64_t goal = (launch->arrivals++ / launch->blocks + 1) * launch->blocks;
    while (!launch->ended && launch->arrivals < goal)
        sched_yield();
    if (launch->arrivals < goal)
        softmma_hip_fault("the grid's sync cannot complete: a block ended the kernel without it");
}

/* The host may call a __host__ __device__ function that has the calls below in it. */
static bool in_kernel(void) {
    return smm_this_worker && smm_this_worker->launch;
}

void softmma_hip_yield(int to_waves) {
    if (in_kernel()) wait_at(to_waves ? SMM_SLEEP : SMM_YIELD, NULL, 0, NULL);
}

static void change_depth(int change) {
    running->place.depth += change;
    smm_this_worker->moved = true;
}

void softmma_hip_enter(void) {
    if (in_kernel()) change_depth(+1);
}

void softmma_hip_leave(void) {
    if (!in_kernel()) return;
    wait_at(SMM_LEAVE, NULL, 0, NULL);
    change_depth(-1);
}

void softmma_hip_reach_end(void) {
    if (in_kernel()) running->reached_end = true;
}

int softmma_hip_within_bounds(unsigned threads) {
    smm_launch *launch = smm_this_worker->launch;
    if (launch->threads <= threads) return true;
    launch->exceeded_bound = threads;
    return false;
}
