/* A kernel's argument segment: what the caller passes, and what the runtime hides after it. */
#ifndef SMX_ARGUMENTS_H
#define SMX_ARGUMENTS_H

#include "object.h"

typedef struct smx_shape {
    uint32_t grid[3];  /* in threads; the last workgroup of a dimension may be partial */
    uint32_t block[3]; /* in threads */
    uint32_t dynamic_lds_bytes;
} smx_shape;

/* Device memory through which AMD's device libraries reach the runtime. Each may be NULL unless the
 * kernel needs it. */
typedef struct smx_services {
    void *hostcall, *printf_buffer, *heap, *grid_sync;
} smx_services;

/* One of HIP's two forms: a pointer to each parameter, or all of them laid out already. As in
 * HIP, what `packed` lacks is zero and what it has too much is dropped. */
typedef struct smx_parameters {
    void *const *each;
    const void *packed;
    size_t packed_bytes;
} smx_parameters;

/* The upper halves of the flat addresses that mean LDS and scratch. No host has memory there. */
enum { SMX_SHARED_APERTURE = 0x01000000, SMX_PRIVATE_APERTURE = 0x02000000 };

/* Fills kernel->kernarg_bytes of `segment`. Fails with SMX_BAD_LAUNCH or SMX_UNSUPPORTED. */
bool smx_arguments_pack(char *segment, const smx_kernel *kernel, const smx_shape *shape,
                        const smx_parameters *parameters, const smx_services *services,
                        const void *queue, smx_error *error);

#endif
