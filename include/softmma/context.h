/* A context says where arithmetic runs. It never says which arithmetic: the architecture is
 * an argument of each op, tile and GEMM. Wherever a context is taken, NULL means the default
 * one: the cpu backend, with its best kernel and OpenMP's thread count. */
#ifndef SOFTMMA_CONTEXT_H
#define SOFTMMA_CONTEXT_H

#include <softmma/instruction.h>

/* All three give the same bits. */
typedef enum softmma_backend {
    SOFTMMA_BACKEND_CPU = 0,       /* tuned vector kernels */
    SOFTMMA_BACKEND_REFERENCE = 1, /* the rules, in scalar integers */
    SOFTMMA_BACKEND_HIP = 2        /* a real GPU; it never falls back to the CPU */
} softmma_backend;

enum softmma_context_flags {
    SOFTMMA_STRICT = 16 /* refuse instructions whose evidence is `assumed` */
};

/* Zero in a field means its default. */
typedef struct softmma_context_desc {
    size_t size;
    softmma_backend backend;
    uint32_t flags;
    int32_t threads;    /* the most that one call uses, up to 1024 */
    int32_t device;     /* hip: the GPU's ordinal */
    const char *kernel; /* cpu: one of softmma_cpu_kernel()'s names */
} softmma_context_desc;

typedef struct softmma_context softmma_context;

/* The context must outlive everything made from it. Fails with SOFTMMA_UNSUPPORTED for a kernel
 * that this CPU lacks, SOFTMMA_NO_DEVICE if hip finds no GPU, SOFTMMA_DEVICE_FAILED or
 * SOFTMMA_NO_MEMORY. */
SOFTMMA_API softmma_status softmma_context_create(softmma_context **context,
                                                  const softmma_context_desc *desc);
SOFTMMA_API void softmma_context_destroy(softmma_context *context);

/* The GPU of a hip context, which owns this. Later versions may append fields. */
typedef struct softmma_device {
    const char *name;   /* "AMD Instinct MI300X" */
    const char *driver; /* "HIP 6.3.42134", "CUDA 13.0" */
    const softmma_arch *arch;
    int32_t simulated; /* SOFTMMA_HIP_RUNTIME named a stand-in: the results come from the CPU */
} softmma_device;

/* Lasts as long as the context. NULL for the other backends. */
SOFTMMA_API const softmma_device *softmma_context_device(const softmma_context *context);

/* A kernel of the caller's own. Its one parameter points to a copy of `data` on the GPU. */
typedef struct softmma_launch {
    size_t size;
    const void *image; /* a code object, or the text of PTX */
    const char *kernel;
    int32_t blocks, threads; /* in one dimension */
    void *data;
    size_t bytes;
} softmma_launch;

/* Runs it on the GPU of a hip context, waits, and copies the data back; a failure may spoil them.
 * The other backends are SOFTMMA_UNSUPPORTED. Also fails with SOFTMMA_DEVICE_FAILED or
 * SOFTMMA_NO_MEMORY. */
SOFTMMA_API softmma_status softmma_context_launch(const softmma_context *context,
                                                  const softmma_launch *launch);

/* The names of the kernels that this CPU can run, best first, then NULL. They are static. */
SOFTMMA_API const char *softmma_cpu_kernel(size_t index);

/* Finds "cpu", "reference" or "hip", in any letter case, whether or not this build has it. */
SOFTMMA_API softmma_status softmma_backend_find(const char *name, softmma_backend *backend);

#endif
