/* Statuses, error messages and the library's version. softmma.h states the rules of ownership,
 * aliasing, threads and failure that hold for every call. */
#ifndef SOFTMMA_STATUS_H
#define SOFTMMA_STATUS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define SOFTMMA_API extern "C" __attribute__((visibility("default")))
#else
#define SOFTMMA_API __attribute__((visibility("default")))
#endif

typedef enum softmma_status {
    SOFTMMA_OK = 0,
    SOFTMMA_INVALID = 1,       /* an argument is wrong */
    SOFTMMA_UNSUPPORTED = 2,   /* the architecture, the backend or this build cannot do it */
    SOFTMMA_NO_DEVICE = 3,     /* no GPU runtime, no GPU, or a GPU of another architecture */
    SOFTMMA_NO_MEMORY = 4,     /* an allocation failed */
    SOFTMMA_DEVICE_FAILED = 5, /* the GPU runtime reported an error */
    SOFTMMA_CANCELLED = 6      /* a progress callback asked to stop */
} softmma_status;

/* The cause of the calling thread's latest failure, or "" if it has had none. The text
 * belongs to the library and lasts until that thread's next failure. */
SOFTMMA_API const char *softmma_last_error(void);

/* "MAJOR.MINOR.PATCH", in static storage. */
SOFTMMA_API const char *softmma_version(void);

#endif
