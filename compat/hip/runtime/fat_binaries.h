/* The device code that programs and libraries carry, and the host's names for what is in it. Each
 * binary is loaded when one of its symbols is first used. */
#ifndef SMM_HIP_FAT_BINARIES_H
#define SMM_HIP_FAT_BINARIES_H

#include "module.h"

/* `symbol` is a kernel's stub on the host, or is a function already. */
hipError_t smm_function_of_symbol(hipFunction_t *function, const void *symbol);

hipError_t smm_variable_of_symbol(smx_range *variable, const void *symbol);

/* One that they have code for: `preferred` if it is such a one, or else the first in the catalogue.
 * `preferred`, which may be NULL, if they have none. */
const softmma_arch *smm_fat_binaries_arch(const softmma_arch *preferred);

#endif
