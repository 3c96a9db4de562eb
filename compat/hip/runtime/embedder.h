/* For a program that has this runtime linked into it, as the Python package does. It has memory of
 * its own to offer kernels, and its own ways to tell its user of mistakes. */
#ifndef SMM_HIP_EMBEDDER_H
#define SMM_HIP_EMBEDDER_H

#include "executor/executor.h"

typedef struct smm_embedder {
    const softmma_arch *arch; /* the device, whatever the environment says */

    /* Takes the cause of a failure, which is then not printed. */
    void (*complain)(const char *cause);

    /* May change the host of a launch that is about to run. The runtime's own checks are off. */
    void (*prepare)(smx_launch *launch);
} smm_embedder;

/* NULL in libamdhip64. */
extern const smm_embedder *smm_hip_embedder;

#endif
