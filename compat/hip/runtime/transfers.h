/* Copies and fills, as work. Every form of each is stated in the most general one. */
#ifndef SMM_HIP_TRANSFERS_H
#define SMM_HIP_TRANSFERS_H

#include "call.h"

hipMemcpy3DParms smm_copy_of_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                  size_t width, size_t height, hipMemcpyKind kind);
hipMemcpy3DParms smm_copy_of_bytes(void *to, const void *from, size_t bytes, hipMemcpyKind kind);
hipMemcpy3DParms smm_copy_of_driver(const HIP_MEMCPY3D *copy);
HIP_MEMCPY3D smm_copy_for_driver(const hipMemcpy3DParms *copy);

/* These take the lock. */
hipError_t smm_copy_to_symbol(hipMemcpy3DParms *copy, const void *symbol, const void *from,
                              size_t bytes, size_t offset, hipMemcpyKind kind);
hipError_t smm_copy_from_symbol(hipMemcpy3DParms *copy, void *to, const void *symbol, size_t bytes,
                                size_t offset, hipMemcpyKind kind);

hipError_t smm_copy_check(const hipMemcpy3DParms *copy);
hipError_t smm_copy_run(const hipMemcpy3DParms *copy);

hipError_t smm_fill_check(const hipMemsetParams *fill);
hipError_t smm_fill_run(const hipMemsetParams *fill);

#endif
