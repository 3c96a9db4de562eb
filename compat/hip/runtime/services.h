/* The memory through which AMD's device libraries reach the runtime, for printf, assert, malloc and
 * a grid's barrier. One launch has it at a time. Kernels can write all of it, so none is trusted.
 */
#ifndef SMM_HIP_SERVICES_H
#define SMM_HIP_SERVICES_H

#include "call.h"
#include "executor/load/arguments.h"

/* `cooperating` is the number of workgroups, of `threads` each, in a cooperative launch; else 0. */
hipError_t smm_services_open(smx_services *services, const smx_kernel *kernel, uint32_t cooperating,
                             uint32_t threads);

/* Whether an allocation that starts here takes printf's arguments. */
bool smm_services_print_from(const void *start);

/* Answers the waves that wait. Any of the launch's threads may call it. */
void smm_services_attend(void);

/* Prints what the kernel left to be printed. Fails if a request could not be answered. */
hipError_t smm_services_close(const smx_services *services, const smx_object *object,
                              bool finished);

/* Forgets the kernels' heap. */
void smm_services_reset(void);

#endif
