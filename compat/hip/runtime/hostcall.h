/* Hostcalls: a wave fills a packet, rings, and sleeps until the host has answered. The layout and
 * the protocol are those of the device libraries of ROCm 6 and 7.0. */
#ifndef SMM_HIP_HOSTCALL_H
#define SMM_HIP_HOSTCALL_H

#include "call.h"

size_t smm_hostcall_bytes(void);
void smm_hostcall_prepare(void *buffer);

/* Any of a launch's threads may call it. */
void smm_hostcall_answer(void *buffer);

/* After each launch. Fails if one of its requests could not be answered. */
hipError_t smm_hostcall_finish(void);

#endif
