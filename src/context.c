#include "backend.h"
#include "status.h"

#include <stdlib.h>
#include <strings.h>

enum { BACKENDS = 3, MAX_THREADS = 1024 };

static const smm_backend *const backends[BACKENDS] = {
    [SOFTMMA_BACKEND_CPU] = &smm_cpu_backend,
    [SOFTMMA_BACKEND_REFERENCE] = &smm_reference_backend,
    [SOFTMMA_BACKEND_HIP] = &smm_hip_backend,
};

const softmma_context *smm_context_or_default(const softmma_context *context) {
    static const softmma_context default_context = {.backend = &smm_cpu_backend};
    return context ? context : &default_context;
}

softmma_status smm_check_own_arithmetic(const softmma_context *context) {
    if (!context->device) return SOFTMMA_OK;
    return SMM_UNSUPPORTED("the hip backend runs a GPU's instructions, not a given arithmetic");
}

softmma_status softmma_backend_find(const char *name, softmma_backend *backend) {
    SMM_REQUIRE(name);
    SMM_REQUIRE(backend);
    for (int i = 0; i < BACKENDS; i++)
        if (strcasecmp(name, backends[i]->name) == 0) {
            *backend = (softmma_backend)i;
            return SOFTMMA_OK;
        }
    return SMM_INVALID("unknown backend '%.64s'; choose cpu, reference or hip", name);
}

softmma_status softmma_context_create(softmma_context **context, const softmma_context_desc *desc) {
    SMM_REQUIRE(context);
    softmma_context_desc d;
    SMM_TRY(SMM_READ(softmma_context_desc, &d, desc, backend));
    if ((unsigned)d.backend >= BACKENDS) return SMM_INVALID("there is no backend %d", d.backend);
    if (d.flags & ~SOFTMMA_STRICT)
        return SMM_INVALID("the flags 0x%x are not all a context's", d.flags);
    if (d.threads < 0 || d.threads > MAX_THREADS)
        return SMM_INVALID("%d threads is not from 0 to %d", d.threads, MAX_THREADS);
    if (d.kernel && d.backend != SOFTMMA_BACKEND_CPU)
        return SMM_INVALID("the %s backend has no kernels to choose", backends[d.backend]->name);

    softmma_context *made = malloc(sizeof *made);
    if (!made) return SMM_NO_MEMORY("a context");
    *made = (softmma_context){backends[d.backend], d.flags, d.threads};
    softmma_status status = made->backend->open ? made->backend->open(made, &d) : SOFTMMA_OK;
    if (status == SOFTMMA_OK)
        *context = made;
    else
        free(made);
    return status;
}

void softmma_context_destroy(softmma_context *context) {
    if (context && context->backend->close) context->backend->close(context);
    free(context);
}

const softmma_device *softmma_context_device(const softmma_context *context) {
    return smm_context_or_default(context)->device;
}

softmma_status softmma_context_launch(const softmma_context *context, const softmma_launch *given) {
    context = smm_context_or_default(context);
    softmma_launch launch;
    SMM_TRY(smm_read_sized(&launch, sizeof launch, given, sizeof launch, "softmma_launch"));
    SMM_REQUIRE(launch.image);
    SMM_REQUIRE(launch.kernel);
    SMM_REQUIRE(launch.data);
    if (launch.blocks < 1 || launch.threads < 1 || !launch.bytes)
        return SMM_INVALID("a launch takes at least one block, thread and byte");
    if (!context->backend->launch)
        return SMM_UNSUPPORTED("the %s backend has no GPU", context->backend->name);
    return context->backend->launch(context, &launch);
}
