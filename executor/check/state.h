/* All that the checks keep. Each check's own header describes its part. */
#ifndef SMX_STATE_H
#define SMX_STATE_H

#include "check.h"
#include "global_races.h"
#include "lds_races.h"
#include "progress.h"
#include "races.h"
#include "reports.h"
#include "unwritten.h"
#include "waits.h"

struct smx_launch_checks {
    smx_footprint *footprint;
    _Atomic uint64_t releases;    /* so far, by all workgroups */
    atomic_bool has_plain_flags;  /* a plain store has turned out to set one, */
    atomic_bool has_crowds_flags; /* and it is not known whose */
    smx_stalemate stalemate;
};

struct smx_worker_checks {
    smx_arena arena;
    smx_twin twin;

    /* Of the instruction in hand. */
    unsigned spaces; /* a bit for each smx_space that it has reached */
    bool acquires;
    smx_doubts doubts;
};

struct smx_wave_checks {
    smx_waits waits;
    smx_shadow_registers shadow;
    smx_lds_wave lds;
    smx_global_wave global;
};

struct smx_group_checks {
    smx_shadow_memory shadow;
    smx_lds_group lds;
    smx_global_group global;
    smx_progress progress;
    smx_wave_checks waves[];
};

/* The lanes in which a step uses a span. */
static inline uint64_t smx_lanes_used(const smx_wave *wave, const smx_step *step,
                                      const smx_span *span) {
    bool is_whole = span->first >= SMX_FIRST_SCALAR || step->usage.traits & SMX_MATRIX;
    return is_whole ? wave->all_lanes : smx_exec(wave);
}

#endif
