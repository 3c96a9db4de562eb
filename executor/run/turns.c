/* A workgroup's waves take turns on one thread. A turn lasts until a barrier, a sleep, or a good
 * many loops, so the order does not depend on the host. */
#include "../check/check.h"
#include "group.h"
#include "observer.h"

enum { MOST_WAVES = 1024 / 32 };

void smx_lose_patience(smx_wave *wave) {
    wave->patience = SMX_PATIENCE;
    wave->group->is_out_of_patience = true;
    smx_yield(wave);
}

static void open_barrier_if_full(smx_group *group) {
    if (group->arrivals < group->living_waves) return;
    group->arrivals = 0;
    group->barriers_passed++;
}

/* A barrier no longer waits for a wave that has ended. */
void smx_end_wave(smx_wave *wave) {
    smx_group *group = wave->group;
    wave->next = wave->resume = NULL;
    group->arrivals -= smx_has_arrived(wave);
    group->living_waves--;
    open_barrier_if_full(group);
}

bool smx_signal_barrier(smx_wave *wave) {
    smx_group *group = wave->group;
    if (smx_has_arrived(wave))
        smx_fault(wave, SMX_WHOLE_WAVE, SMX_UNSUPPORTED,
                  "it signals one barrier twice, which is not modelled");
    bool is_first = group->arrivals++ == 0;
    wave->awaited = group->barriers_passed + 1;
    open_barrier_if_full(group);
    return is_first;
}

void smx_await_barrier(smx_wave *wave) {
    wave->is_at_barrier = true;
    smx_yield(wave);
}

static void run_plainly(smx_wave *wave) {
    const smx_step *step = wave->step;
    (wave->mode & (SMX_GPR_INDEXING | SMX_VSKIP) ? smx_run_displaced : step->run)(wave, step);
}

static void run_observed(smx_wave *wave) {
    for (const smx_observer *o = wave->worker->dispatch->launch->observer; o; o = o->next)
        if (o->step) o->step(o->context, wave);
    (wave->checks ? smx_run_checked : run_plainly)(wave);
}

static bool stores_to_global(const smx_step *step) {
    return step && step->usage.kind == SMX_MEMORY && step->usage.traits & SMX_STORES &&
           step->instruction.encoding != SMX_DS;
}

/* On a card, waves start together, so one's load as a rule precedes another's later store. Triton
 * counts on that whenever its waves each load a copy of what one of them then overwrites. */
static inline void run_steps(smx_wave *wave, void (*run)(smx_wave *)) {
    const smx_launch *launch = wave->worker->dispatch->launch;
    bool keeps_abreast = launch->is_tritons && !launch->seed;
    for (const smx_step *step = wave->resume; step; step = wave->next) {
        wave->step = step;
        wave->next = step->next;
        run(wave);
        if (keeps_abreast && stores_to_global(wave->next)) smx_yield(wave);
    }
}

static void take_turn(smx_wave *wave) {
    wave->is_at_barrier = false;
    if (wave->worker->dispatch->launch->observer)
        run_steps(wave, run_observed);
    else if (wave->checks)
        run_steps(wave, smx_run_checked);
    else
        run_steps(wave, run_plainly);
}

static void choose_order(uint8_t *order, smx_group *group) {
    for (int i = 0; i < group->wave_count; i++) {
        group->shuffle *= 0xd1342543de82ef95;
        int other = group->shuffle ? (int)((group->shuffle >> 32) % (i + 1)) : i;
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}

bool smx_group_run(smx_group *group) {
    const smx_dispatch *dispatch = group->waves->worker->dispatch;
    while (group->living_waves) {
        uint8_t order[MOST_WAVES];
        choose_order(order, group);
        for (int i = 0; i < group->wave_count; i++) {
            smx_wave *wave = &group->waves[order[i]];
            if (smx_can_run(wave)) take_turn(wave);
        }
        if (!group->is_out_of_patience) continue;
        if (group->checks && group->living_waves) smx_check_progress(group);
        bool may_be_waiting = group->has_polled;
        group->is_out_of_patience = group->has_polled = false;
        if (group->living_waves && (may_be_waiting || dispatch->has_failed)) return false;
    }
    return true;
}
