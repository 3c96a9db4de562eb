/* Runs independent tasks on OpenMP's threads or, since those do not survive a fork, on threads
 * that a child starts for each call. */
#ifndef SMM_PARALLEL_H
#define SMM_PARALLEL_H

#include "backend.h"

typedef struct smm_team smm_team;

typedef struct smm_worker {
    smm_team *team;
    int index;
    void *scratch; /* this thread's, aligned to 64 bytes; zero only in its first 64 */
} smm_worker;

typedef struct smm_work {
    void (*run)(const void *argument, int64_t task, const smm_worker *worker);
    const void *argument;
    int64_t tasks;
    int threads; /* at most */
    size_t scratch_bytes;
    softmma_progress *progress; /* or NULL */
    void *progress_user;
} smm_work;

/* The threads that work is worth, by its nanoseconds on one. Inside a parallel region that is
 * one. */
int smm_threads_for(const softmma_context *context, double nanoseconds);

/* Tasks run in the default floating-point environment. Calls under way at once share the cores.
 * Unless it is cancelled, this fails before any task runs. */
softmma_status smm_parallel(const smm_work *work);

/* The same for the work of a GEMM, with the job's progress callback and its workspace. */
softmma_status smm_parallel_job(const smm_job *job, smm_work work);

/* The scratch of all its threads. */
size_t smm_work_bytes(const smm_work *work);

/* For a long task to report the fraction of itself that is done. False means stop. */
bool smm_worker_continues(const smm_worker *worker, double done);

#endif
