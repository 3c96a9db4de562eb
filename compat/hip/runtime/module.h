/* Code objects that are loaded for the device, and their kernels. */
#ifndef SMM_HIP_MODULE_H
#define SMM_HIP_MODULE_H

#include "call.h"
#include "executor/executor.h"
#include "list.h"

struct ihipModule_t {
    smx_object *object;
    smx_program *program;
    smm_list functions;   /* those that have been asked for */
    smm_list allocations; /* the parts of its image, which any kernel may be pointed to */
    bool is_built_in;     /* a fat binary's, which the program may not unload */
};

struct ihipModuleSymbol_t {
    hipModule_t module;
    const smx_kernel *kernel;
    int most_dynamic_lds, carveout; /* as the program last set them; no launch needs them */
};

/* `size` may be SMX_UNKNOWN_SIZE. The constructors of its variables have yet to run. */
hipError_t smm_module_load(hipModule_t *module, const void *image, size_t size);
hipError_t smm_module_construct(hipModule_t module);

/* Runs its variables' destructors first. */
void smm_module_unload(hipModule_t module);

/* The same for the same kernel, for as long as the module is loaded. */
hipError_t smm_module_function(hipFunction_t *function, hipModule_t module,
                               const smx_kernel *kernel);

const softmma_arch *smm_function_arch(hipFunction_t function);

#endif
