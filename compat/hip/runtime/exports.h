/* For the functions that exports.txt says are lacking, which exports.py writes. */
#ifndef SMM_HIP_EXPORTS_H
#define SMM_HIP_EXPORTS_H

#include "call.h"

#include <stdatomic.h>

/* Fails with hipErrorNotSupported, and says so the first time. Needs no lock. */
hipError_t smm_hip_refuse(const char *name, atomic_flag *is_known);

#endif
