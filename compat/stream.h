/* The drop-in libraries compute as they are called, so a graph cannot hold their work. */
#ifndef SMM_COMPAT_STREAM_H
#define SMM_COMPAT_STREAM_H

#include <hip/hip_runtime_api.h>
#include <stdbool.h>

/* False, with the cause printed on behalf of `library`, if the stream is being captured. */
bool smm_compat_may_use(const char *library, hipStream_t stream);

#endif
