/* The hip backend of a build without it. */
#include "../backend.h"
#include "../status.h"

static softmma_status refuse(softmma_context *context, const softmma_context_desc *desc) {
    (void)context, (void)desc;
    return SMM_FAIL(SOFTMMA_NO_DEVICE, "this build of softmma has no hip backend");
}

const smm_backend smm_hip_backend = {"hip", .open = refuse};
