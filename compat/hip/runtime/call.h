/* What every host call shares: the one lock, and how it fails.
 *
 * A call holds the lock while it runs its work, so work never overlaps, and nothing that a kernel
 * uses can go away under it. Unless a header says otherwise, its functions need the lock. */
#ifndef SMM_HIP_CALL_H
#define SMM_HIP_CALL_H

#include "executor/error.h"

#include <hip/hip_runtime_api.h>

/* Holds the lock until the end of the block. A thread may take it again. */
#define SMM_HIP_LOCK() __attribute__((cleanup(smm_hip_unlock), unused)) int lock_ = smm_hip_lock()

int smm_hip_lock(void);
void smm_hip_unlock(const int *held);

/* Opens each of HIP's functions, unless it only hands over to another. */
#define SMM_HIP_CALL()                                                                             \
    SMM_HIP_LOCK();                                                                                \
    SMM_HIP_TRY(smm_hip_begin())

/* A call as the program made it, for a report. Both are NULL if it is not known. */
typedef struct smm_site {
    const char *call;
    const void *caller;
} smm_site;

/* Makes this function the site of the work that it submits, unless it was called by another that
 * did the same. Needs no lock. */
#define SMM_HIP_SITE()                                                                             \
    __attribute__((cleanup(smm_hip_leave_site), unused)) bool is_site_ =                           \
        smm_hip_enter_site((smm_site){__func__, __builtin_return_address(0)})

bool smm_hip_enter_site(smm_site entered);
void smm_hip_leave_site(const bool *is_site);
smm_site smm_hip_site(void);

/* Forgets the thread's previous result. Returns the fault, if a kernel has had one. */
hipError_t smm_hip_begin(void);

/* Runs the program's own code without the lock, as it may wait for a thread that wants that. */
void smm_hip_call_out(hipHostFn_t function, void *user);

/* Whether the process first asked for this library as libamdhip64.so.6. Needs no lock. */
bool smm_hip_is_release_6(void);

/* This library's file. Needs no lock. */
const char *smm_hip_own_path(void);

/* Makes `error` the thread's last one, and returns it. Needs no lock. */
hipError_t smm_hip_fail(hipError_t error);

/* Also prints the cause, for the failures that programs seldom check and a code cannot explain. */
__attribute__((format(printf, 2, 3))) hipError_t smm_hip_complain(hipError_t error,
                                                                  const char *format, ...);

/* Complains with the executor's message, and HIP's code for it. */
hipError_t smm_hip_relay(const smx_error *error);

/* Makes every later call of every thread fail with `error`, or with hipSuccess ends that. */
void smm_hip_set_fault(hipError_t error);
bool smm_hip_has_fault(void);

#define SMM_HIP_REQUIRE_OR(condition, error)                                                       \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            smm_hip_fail(error);                                                                   \
            return error;                                                                          \
        }                                                                                          \
    } while (0)

#define SMM_HIP_REQUIRE(condition) SMM_HIP_REQUIRE_OR(condition, hipErrorInvalidValue)
#define SMM_HIP_REQUIRE_MEMORY(made) SMM_HIP_REQUIRE_OR(made, hipErrorOutOfMemory)

#define SMM_HIP_TRY(call)                                                                          \
    do {                                                                                           \
        hipError_t error_ = (call);                                                                \
        if (error_ != hipSuccess) return error_;                                                   \
    } while (0)

#endif
