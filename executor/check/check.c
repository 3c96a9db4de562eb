/* Makes the checks' state, and tells each check what happens. */
#include "../run/blocks.h"
#include "state.h"

#include <stdlib.h>

/* ---- State ---- */

bool smx_begin_launch_checks(smx_dispatch *dispatch) {
    smx_launch_checks *checks = malloc(sizeof *checks);
    smx_footprint *footprint = smx_footprint_create(dispatch);
    if (!checks || !footprint) {
        free(checks), smx_footprint_destroy(footprint);
        return false;
    }
    *checks = (smx_launch_checks){footprint, .stalemate = {PTHREAD_MUTEX_INITIALIZER}};
    dispatch->checks = checks;
    return true;
}

void smx_end_launch_checks(smx_dispatch *dispatch) {
    const smx_host *host = &dispatch->launch->host;
    if (host->review && !dispatch->has_failed) {
        smx_footprint_close(dispatch->checks->footprint);
        host->review(host->context, dispatch->checks->footprint);
    }
    smx_footprint_destroy(dispatch->checks->footprint);
    free(dispatch->checks);
}

bool smx_begin_worker_checks(smx_worker *worker) {
    worker->checks = smx_borrow(sizeof *worker->checks);
    if (!worker->checks) return false;
    worker->checks->arena = (smx_arena){worker->dispatch->checks->footprint};
    worker->checks->doubts.count = 0;
    return true;
}

void smx_end_worker_checks(smx_worker *worker) {
    smx_give_back(worker->checks);
}

/* Most of this is never touched, so none is cleared here. */
bool smx_begin_group_checks(smx_group *group, int most_waves) {
    smx_group_checks *checks = smx_borrow(sizeof *checks + most_waves * sizeof *checks->waves);
    if (!(group->checks = checks)) return false;
    for (int i = 0; i < most_waves; i++)
        group->waves[i].checks = &checks->waves[i];
    checks->progress = (smx_progress){0};
    bool has_shadow = smx_create_shadow_memory(group, most_waves);
    return smx_create_lds_stamps(group) && has_shadow;
}

void smx_end_group_checks(smx_group *group) {
    smx_group_checks *checks = group->checks;
    if (!checks) return;
    free(checks->progress.trial);
    smx_give_back(checks->shadow.bits);
    smx_give_back(checks->lds.writers);
    smx_give_back(checks);
}

void smx_check_start(smx_group *group, unsigned scalars, unsigned vectors) {
    smx_start_shadow_memory(group);
    smx_start_lds_races(group);
    smx_start_global_races(group);
    smx_start_progress(group);
    for (int i = 0; i < group->wave_count; i++) {
        smx_start_waits(&group->waves[i]);
        smx_start_shadow_registers(&group->waves[i], scalars, vectors);
    }
}

void smx_check_finish(smx_group *group) {
    smx_finish_lds_races(group);
    smx_finish_global_races(group);
    group->waves->worker->dispatch->checks->stalemate.ended_groups++;
}

/* ---- Events ---- */

static void before_event(smx_wave *wave, const smx_step *step) {
    smx_worker_checks *checks = wave->worker->checks;
    checks->spaces = 0;
    checks->acquires = step->usage.traits & SMX_GRID_BARRIER;
    if (step->usage.traits & (SMX_FENCES | SMX_GRID_BARRIER)) smx_note_fence(wave);
    if (step->usage.traits & SMX_GRID_BARRIER) smx_release(wave);
    if (step->usage.traits & SMX_SIGNALS) smx_hold_unwaited_stores(wave);
}

static void after_event(smx_wave *wave, const smx_step *step) {
    smx_worker_checks *checks = wave->worker->checks;
    smx_count_operation(wave, step, checks->spaces);
    if (step->usage.traits & SMX_WAITS) smx_land_stores(wave);
    if (step->usage.traits & SMX_AWAITS) wave->checks->lds.barriers_waited = wave->awaited;
    if (checks->spaces & 1 << SMX_IN_GLOBAL) smx_finish_global_access(wave);
    if (checks->acquires) smx_acquire(wave);
    if (checks->doubts.count) smx_settle_doubts(wave);
}

static void run_with_care(smx_wave *wave, const smx_step *step) {
    const smx_usage *usage = &step->usage;
    smx_progress *progress = &wave->group->checks->progress;
    if (smx_touches(usage, &wave->checks->waits.pending)) smx_check_waits(wave, step);
    if (progress->trial) smx_try_step(wave, step);
    if (usage->is_eventful) before_event(wave, step);
    if (usage->kind == SMX_MEMORY)
        smx_run_with_shadow_memory(wave, step);
    else if (smx_touches(usage, &wave->checks->shadow.tainted))
        smx_run_with_shadow_registers(wave, step);
    else
        step->run(wave, step);
    if (usage->is_eventful) after_event(wave, step);
    if (progress->trial) smx_try_stores(wave);
}

__attribute__((noinline)) static void run_displaced(smx_wave *wave, const smx_step *step) {
    smx_step moved;
    if (!smx_displace(&moved, wave, step)) return;
    smx_find_usage(&moved, wave->lanes);
    run_with_care(wave, &moved);
}

void smx_run_checked(smx_wave *wave) {
    const smx_step *step = wave->step;
    if (wave->mode & (SMX_GPR_INDEXING | SMX_VSKIP) || step->usage.traits & SMX_RELATIVE)
        run_displaced(wave, step);
    else if (step->usage.is_eventful || wave->group->checks->progress.trial ||
             smx_touches(&step->usage, &wave->checks->waits.pending) ||
             smx_touches(&step->usage, &wave->checks->shadow.tainted))
        run_with_care(wave, step);
    else
        step->run(wave, step);
}

static void check_global(smx_wave *wave, smx_access *access) {
    smx_progress *progress = &wave->group->checks->progress;
    smx_pieces pieces;
    if (progress->trial) smx_try_access(wave, access);
    smx_find_pieces(&pieces, wave, access);
    smx_shadow_global_access(wave, access, &pieces);
    smx_check_global_races(wave, access, &pieces);
    smx_synchronize_access(wave, access);
}

void smx_check_access(smx_wave *wave, smx_access *access, smx_space space) {
    if (wave->is_twin) {
        smx_redirect_to_shadow(wave, access, space);
        return;
    }
    wave->worker->checks->spaces |= 1 << space;
    smx_shadow_access(wave, access, space);
    if (space == SMX_IN_GLOBAL) check_global(wave, access);
    if (space == SMX_IN_LDS) smx_check_lds_races(wave, access);
}
