/* The one device, and the settings that the environment gives it. */
#ifndef SMM_HIP_DEVICE_H
#define SMM_HIP_DEVICE_H

#include <hip/hip_runtime_api.h>
#include <softmma/instruction.h>

enum { SMM_HIP_MAX_THREADS = 1024, SMM_HIP_MAX_SHARED = 160 * 1024, SMM_HIP_ALIGNMENT = 256 };

/* SOFTMMA_ARCH if it names a GPU, else what the program was compiled for, else gfx942. */
hipError_t smm_hip_device(const softmma_arch **arch);

size_t smm_hip_shared_limit(const softmma_arch *arch);

/* SOFTMMA_HIP_SEED, or 0 if waves are to run in order on memory that is not poisoned. */
uint64_t smm_hip_seed(void);

/* A NaN in most floating formats, and -1 as an integer. */
enum { SMM_HIP_POISON = 0xff };

#endif
