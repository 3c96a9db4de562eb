/* A GPU runtime, loaded when a context asks for it: HIP, or NVIDIA's driver behind HIP's calls. */
#ifndef SMM_HIP_RUNTIME_H
#define SMM_HIP_RUNTIME_H

#include <softmma/status.h>
#include <stdbool.h>

/* hipError_t and CUresult agree on these. */
enum { SMM_HIP_SUCCESS = 0, SMM_HIP_OUT_OF_MEMORY = 2, SMM_HIP_NO_DEVICE = 100 };

/* Room for any version's hipDeviceProp_t, of which the largest has 1472 bytes. */
typedef union smm_properties {
    char bytes[4096];
    max_align_t alignment;
} smm_properties;

/* Each member has the signature of the HIP function that runtime.c names for it. */
typedef struct smm_runtime {
    int (*init)(unsigned flags);
    int (*version)(int *version);
    int (*device_count)(int *count);
    int (*device_name)(char *name, int bytes, int device);
    int (*load_module)(void **module, const void *image);
    int (*unload_module)(void *module);
    int (*find_kernel)(void **kernel, void *module, const char *name);
    int (*allocate)(void **memory, size_t bytes);
    int (*release)(void *memory);
    int (*upload)(void *to, const void *from, size_t bytes);
    int (*download)(void *to, const void *from, size_t bytes);
    int (*launch)(void *kernel, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                  unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                  void *stream, void **arguments, void **extra);
    int (*synchronize)(void);

    /* The CUDA driver has nothing of the same signature, so cuda.c forwards these. */
    int (*get_device)(int *device);
    int (*set_device)(int device);
    const char *(*error_name)(int error);
    int (*properties)(smm_properties *properties, int device);
    size_t arch_offset; /* of the architecture's name, in the properties */

    bool cuda, simulated;
    int devices; /* at least one */
} smm_runtime;

/* Takes the library that SOFTMMA_HIP_RUNTIME names, or else the first usual one that has a real
 * GPU. A library stays loaded for good, since it has started threads. */
softmma_status smm_runtime_load(smm_runtime *runtime);

/* Looks up a symbol into a function pointer. If it is absent, `missing` gets its name. */
void smm_bind(void *function, void *library, const char *symbol, const char **missing);

/* Fills in the members that forward to the CUDA driver. */
void smm_cuda_forward(smm_runtime *runtime, void *library, const char **missing);

#endif
