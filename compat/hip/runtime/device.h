/* The one device, and the settings that the environment and the program give it. */
#ifndef SMM_HIP_DEVICE_H
#define SMM_HIP_DEVICE_H

#include "call.h"
#include "cards.h"

enum { SMM_HIP_MAX_THREADS = 1024, SMM_HIP_MAX_GRID_YZ = 65536, SMM_HIP_ALIGNMENT = 256 };

/* SOFTMMA_ARCH if it names a GPU, else what the program was compiled for, else gfx942. */
hipError_t smm_hip_device(const softmma_arch **arch);

/* Code has been loaded for this architecture, so later fat binaries have no say. */
void smm_hip_settle_device(const softmma_arch *arch);

/* There must be a device, and this must be its number. */
hipError_t smm_hip_check_ordinal(int device);

/* gfx90a is 9.0 and gfx1151 is 11.5. */
typedef struct smm_generation {
    int major, minor;
} smm_generation;
smm_generation smm_generation_of(const softmma_arch *arch);

size_t smm_hip_limit(enum hipLimit_t limit);

/* SOFTMMA_HIP_SEED, or 0 if waves are to run in order on memory that is not poisoned. */
uint64_t smm_hip_seed(void);

#endif
