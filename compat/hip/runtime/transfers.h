/* Copies and fills, as work. Every form of each is stated in the most general one. */
#ifndef SMM_HIP_TRANSFERS_H
#define SMM_HIP_TRANSFERS_H

#include "order.h"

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
hipError_t smm_copy_run(const hipMemcpy3DParms *copy, smm_site site, smm_turn *turn);

hipError_t smm_fill_check(const hipMemsetParams *fill);
hipError_t smm_fill_run(const hipMemsetParams *fill, smm_site site, smm_turn *turn);

/* Whether AMD's runtime would return only once the work had finished. That goes by the memory as
 * much as by the call's name. The fill is one whose name has no Async. */
bool smm_copy_holds_host(const hipMemcpy3DParms *copy, bool is_async);
bool smm_fill_holds_host(const void *to);

#endif
