/* How softmma's libraries, which compute on the host, tell the checks what they do to device
 * memory. These are exported, but are not for programs. */
#ifndef SMM_HIP_LIBRARIES_H
#define SMM_HIP_LIBRARIES_H

#include "spans.h"

#include <hip/hip_runtime_api.h>

enum { SMM_MOST_INPUTS = 4, SMM_MOST_OUTPUTS = 5 };

/* A call that would be work on a card. A box with no start stands for nothing. */
typedef struct smm_library_work {
    const char *call;
    const void *caller; /* where the program called it from */
    hipStream_t stream;
    bool holds_host; /* until the stream has finished it */
    smm_box inputs[SMM_MOST_INPUTS], outputs[SMM_MOST_OUTPUTS];
} smm_library_work;

/* The boxes may leave bytes out, but must have none that the work does not touch. Takes the lock.
 */
SOFTMMA_HIP_API void softmma_hip_note_work(const smm_library_work *work);

/* From now on, the whole allocation that has this byte counts as written. Needs no lock. */
SOFTMMA_HIP_API void softmma_hip_note_output(const void *address);

#endif
