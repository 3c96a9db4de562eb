/* The checks, as the rest of the executor calls them. They watch, and never change a result. */
#ifndef SMX_CHECK_H
#define SMX_CHECK_H

#include "../instructions/memory/access.h"

/* A launch, a worker and a workgroup each have state for the checks, if the launch has any. Those
 * that begin it return false if there is no memory. */
bool smx_begin_launch_checks(smx_dispatch *dispatch);
void smx_end_launch_checks(smx_dispatch *dispatch);
bool smx_begin_worker_checks(smx_worker *worker);
void smx_end_worker_checks(smx_worker *worker);
bool smx_begin_group_checks(smx_group *group, int most_waves);
void smx_end_group_checks(smx_group *group);

/* The workgroup is about to start, with so many of its waves' first registers written. */
void smx_check_start(smx_group *group, unsigned scalars, unsigned vectors);
void smx_check_finish(smx_group *group);

/* Runs wave->step. */
void smx_run_checked(smx_wave *wave);

/* Comes before data moves, when the addresses are the host's. */
void smx_check_access(smx_wave *wave, smx_access *access, smx_space space);

/* Whether none of these bytes of LDS or scratch has been given a value. */
bool smx_was_never_written(const smx_wave *wave, smx_space space, const void *at, size_t bytes);

/* Comes between rounds of turns, when a wave has looped for long. Faults if it always will. */
void smx_check_progress(smx_group *group);

#endif
