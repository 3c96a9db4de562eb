/* How host calls fail. */
#ifndef SMM_HIP_ERRORS_H
#define SMM_HIP_ERRORS_H

#include <hip/hip_runtime_api.h>

/* Makes `error` the thread's last one, and returns it. */
hipError_t smm_hip_fail(hipError_t error);

/* Also prints the cause, for the failures that programs seldom check and a code cannot explain. */
__attribute__((format(printf, 2, 3))) hipError_t smm_hip_complain(hipError_t error,
                                                                  const char *format, ...);

#define SMM_HIP_REQUIRE(condition)                                                                 \
    do {                                                                                           \
        if (!(condition)) return smm_hip_fail(hipErrorInvalidValue);                               \
    } while (0)

#define SMM_HIP_TRY(call)                                                                          \
    do {                                                                                           \
        hipError_t error_ = (call);                                                                \
        if (error_ != hipSuccess) return error_;                                                   \
    } while (0)

#endif
