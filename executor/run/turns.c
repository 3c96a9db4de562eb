/* A workgroup's waves take turns on one thread. A turn lasts until a barrier, a sleep, or a good
 * many loops, so the order does not depend on the host. */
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

static bool has_arrived(const smx_wave *wave) {
    return wave->awaited > wave->group->barriers_passed;
}

/* A barrier no longer waits for a wave that has ended. */
void smx_end_wave(smx_wave *wave) {
    smx_group *group = wave->group;
    wave->next = wave->resume = NULL;
    group->arrivals -= has_arrived(wave);
    group->living_waves--;
    open_barrier_if_full(group);
}

bool smx_signal_barrier(smx_wave *wave) {
    smx_group *group = wave->group;
    if (has_arrived(wave))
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

static void run_in_rare_mode(smx_wave *wave, const smx_step *step) {
    smx_encoding encoding = step->instruction.encoding;
    bool is_vector = encoding >= SMX_VOP1, is_arithmetic = is_vector && encoding <= SMX_VOPD;
    if (is_vector && wave->mode & SMX_VSKIP) return;
    (is_arithmetic ? smx_run_indexed : step->run)(wave, step);
}

static void take_turn(smx_wave *wave) {
    const smx_observer *observers = wave->worker->dispatch->launch->observer;
    wave->is_at_barrier = false;
    for (const smx_step *step = wave->resume; step; step = wave->next) {
        wave->step = step;
        wave->next = step->next;
        for (const smx_observer *o = observers; o; o = o->next)
            if (o->step) o->step(o->context, wave);
        if (wave->mode & (SMX_GPR_INDEXING | SMX_VSKIP))
            run_in_rare_mode(wave, step);
        else
            step->run(wave, step);
    }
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
            if (wave->resume && !(wave->is_at_barrier && has_arrived(wave))) take_turn(wave);
        }
        if (!group->is_out_of_patience) continue;
        bool may_be_waiting = group->has_polled;
        group->is_out_of_patience = group->has_polled = false;
        if (group->living_waves && (may_be_waiting || dispatch->has_failed)) return false;
    }
    return true;
}
