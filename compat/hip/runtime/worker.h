/* A launch, and what a thread keeps in order to run its workgroups: a fiber for each lane, the
 * shared memory, and the ops it has made. */
#ifndef SMM_HIP_WORKER_H
#define SMM_HIP_WORKER_H

#include "device.h"
#include "fiber.h"

#include <softmma/op.h>
#include <stdatomic.h>
#include <stdbool.h>

#define SMM_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define SOFTMMA_HIP_LANE_VARIABLE SMM_THREAD_LOCAL
#include <hip/softmma/wave.h>

typedef struct smm_launch {
    softmma_hip_kernel kernel;
    const softmma_arch *arch;
    dim3 grid, block;
    unsigned threads; /* of a block */
    size_t dynamic_bytes;
    uint64_t seed;
    bool lax_barriers, cooperative;
    uint64_t blocks;
    _Atomic uint64_t started, ended, arrivals; /* of blocks; the last at the grid's barriers */
    atomic_uint exceeded_bound; /* the kernel's __launch_bounds__, if the block is past them */
} smm_launch;

/* What a lane waits for. Of the lanes of a wave, those with a lower number go first. */
typedef enum smm_wait {
    SMM_YIELD,
    SMM_SLEEP,    /* a yield to other waves too */
    SMM_EXCHANGE, /* these two go deepest first */
    SMM_LEAVE,
    SMM_MATRIX,
    SMM_BARRIER,
    SMM_DONE
} smm_wait;

/* Where a lane waits. Lanes at equal places go on together. */
typedef struct smm_place {
    const char *file, *instruction;
    int32_t line;
    uint16_t wait;  /* an smm_wait */
    uint16_t depth; /* of the branches, loops and functions that it has entered */
} smm_place;

typedef struct smm_lane {
    smm_place place;
    union {
        uint64_t value;
        softmma_hip_modifiers modifiers;
    };
    softmma_hip_index index;
    uint8_t number; /* within its wave */
    bool reached_end, fp16_ovfl;
    struct smm_lane *next; /* to run when it waits */
    smm_fiber fiber;
} smm_lane;

typedef struct smm_shared_variable smm_shared_variable;
typedef struct smm_cached_op smm_cached_op;

typedef struct smm_worker {
    softmma_hip_wave wave;
    smm_launch *launch; /* NULL between launches */

    smm_lane scheduler;   /* the thread's own stack, in a ring with the lanes that run */
    smm_lane *wave_lanes; /* of the running wave */
    uint64_t linked;      /* those in the ring */
    bool moved;           /* whether any waits at a new place; in a tight loop none does */
    int barrier_count;

    uint64_t block_serial;
    char *dynamic_shared;
    smm_shared_variable *shared_variables;
    smm_cached_op *ops;

    char *stacks;
    unsigned fibers, guards; /* made so far */
    smm_lane lanes[SMM_HIP_MAX_THREADS];
} smm_worker;

extern SMM_THREAD_LOCAL smm_worker *smm_this_worker;

/* ---- worker.c ---- */

/* The calling thread's worker, with a fiber for each of `threads`; NULL if memory is short. */
smm_worker *smm_worker_acquire(unsigned threads);

/* ---- lanes.c: runs on the lanes' stacks ---- */

void smm_lane_main(void);

/* Runs these lanes of the wave, each until it waits again. */
void smm_resume_lanes(smm_worker *worker, uint64_t lanes);

/* ---- schedule.c: runs on the thread's own stack ---- */

/* Runs the block that blockIdx names, with its waves in an order drawn from `seed` unless 0. */
void smm_run_block(smm_worker *worker, uint64_t seed);

/* ---- faults.c ---- */

/* Has the lane call softmma_hip_fault from where it waits, for a debugger to find it there. */
__attribute__((noreturn, format(printf, 3, 4))) void
smm_fault_at(smm_worker *worker, const smm_lane *lane, const char *format, ...);

/* Reports that `waiting` cannot go on because `absent` is somewhere else. */
__attribute__((noreturn)) void smm_fault_absent(smm_worker *worker, const smm_lane *waiting,
                                                const smm_lane *absent);

/* Says, once in a process, that a whole wave went round the barrier of `waiting`. */
void smm_warn_absent_wave(const smm_worker *worker, const smm_lane *waiting, unsigned wave);

/* Has a crash in a kernel name its lane, unless the program handles the signal itself. */
void smm_watch_crashes(void);

/* ---- matrix.c ---- */

/* Runs the instruction at which the whole wave waits. */
void smm_execute_matrix(smm_worker *worker);
void smm_free_ops(smm_worker *worker);

/* ---- shared.c ---- */

void smm_begin_shared(smm_worker *worker);
void smm_free_shared(smm_worker *worker);

#endif
