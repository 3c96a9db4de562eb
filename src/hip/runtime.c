#include "runtime.h"

#include "../status.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* Where gcnArchName is in hipDeviceProp_t, before ROCm 6 and since. */
enum { ARCH_OFFSET_5 = 396, ARCH_OFFSET_6 = 1160 };

static const struct {
    size_t member;
    const char *hip, *cuda;
} shared_calls[] = {
    {offsetof(smm_runtime, init), "hipInit", "cuInit"},
    {offsetof(smm_runtime, version), "hipRuntimeGetVersion", "cuDriverGetVersion"},
    {offsetof(smm_runtime, device_count), "hipGetDeviceCount", "cuDeviceGetCount"},
    {offsetof(smm_runtime, device_name), "hipDeviceGetName", "cuDeviceGetName"},
    {offsetof(smm_runtime, load_module), "hipModuleLoadData", "cuModuleLoadData"},
    {offsetof(smm_runtime, unload_module), "hipModuleUnload", "cuModuleUnload"},
    {offsetof(smm_runtime, find_kernel), "hipModuleGetFunction", "cuModuleGetFunction"},
    {offsetof(smm_runtime, allocate), "hipMalloc", "cuMemAlloc_v2"},
    {offsetof(smm_runtime, release), "hipFree", "cuMemFree_v2"},
    {offsetof(smm_runtime, upload), "hipMemcpyHtoD", "cuMemcpyHtoD_v2"},
    {offsetof(smm_runtime, download), "hipMemcpyDtoH", "cuMemcpyDtoH_v2"},
    {offsetof(smm_runtime, launch), "hipModuleLaunchKernel", "cuLaunchKernel"},
    {offsetof(smm_runtime, synchronize), "hipDeviceSynchronize", "cuCtxSynchronize"},
};

void smm_bind(void *function, void *library, const char *symbol, const char **missing) {
    void *address = dlsym(library, symbol);
    memcpy(function, &address, sizeof address);
    if (!address && !*missing) *missing = symbol;
}

static void bind_hip(smm_runtime *runtime, void *library, const char **missing) {
    const char *newer = "hipGetDevicePropertiesR0600";
    bool since_6 = dlsym(library, newer);
    smm_bind(&runtime->properties, library, since_6 ? newer : "hipGetDeviceProperties", missing);
    runtime->arch_offset = since_6 ? ARCH_OFFSET_6 : ARCH_OFFSET_5;
    smm_bind(&runtime->get_device, library, "hipGetDevice", missing);
    smm_bind(&runtime->set_device, library, "hipSetDevice", missing);
    smm_bind(&runtime->error_name, library, "hipGetErrorName", missing);
}

/* Returns the name of a function that the library lacks, or NULL. */
static const char *bind_all(smm_runtime *runtime, void *library) {
    const char *missing = NULL;
    for (size_t i = 0; i < sizeof shared_calls / sizeof *shared_calls; i++)
        smm_bind((char *)runtime + shared_calls[i].member, library,
                 runtime->cuda ? shared_calls[i].cuda : shared_calls[i].hip, &missing);
    (runtime->cuda ? smm_cuda_forward : bind_hip)(runtime, library, &missing);
    return missing;
}

#define NO_GPU(...) SMM_FAIL(SOFTMMA_NO_DEVICE, __VA_ARGS__)

/* A simulation is only ever used if the user has `chosen` it. */
static softmma_status start(smm_runtime *runtime, void *library, const char *name, bool chosen) {
    *runtime = (smm_runtime){.cuda = !dlsym(library, "hipInit") && dlsym(library, "cuInit"),
                             .simulated = dlsym(library, "softmma_hip_is_simulated")};
    if (runtime->simulated && !chosen)
        return NO_GPU("no GPU: %s is softmma's own stand-in, which runs on the CPU", name);
    const char *missing = bind_all(runtime, library);
    if (missing) return NO_GPU("no GPU runtime: %.200s has no %s", name, missing);

    /* With no GPU, HIP 5 and 6 give different errors here. */
    int error = runtime->init(0);
    if (!error) error = runtime->device_count(&runtime->devices);
    if (!error && runtime->devices < 1) error = SMM_HIP_NO_DEVICE;
    if (!error) return SOFTMMA_OK;
    return NO_GPU("no GPU: %.200s finds none (%s)", name, runtime->error_name(error));
}

softmma_status smm_runtime_load(smm_runtime *runtime) {
    const char *chosen = getenv("SOFTMMA_HIP_RUNTIME");
    if (chosen && *chosen) {
        void *library = dlopen(chosen, RTLD_LAZY);
        if (library) return start(runtime, library, chosen, true);
        return NO_GPU("no GPU runtime: cannot load SOFTMMA_HIP_RUNTIME: %.300s", dlerror());
    }

    static const char *const usual[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                                        "libcuda.so.1"};
    bool loaded = false;
    for (size_t i = 0; i < sizeof usual / sizeof *usual; i++) {
        void *library = dlopen(usual[i], RTLD_LAZY);
        if (library && start(runtime, library, usual[i], false) == SOFTMMA_OK) return SOFTMMA_OK;
        loaded |= library != NULL;
    }
    if (loaded) return SOFTMMA_NO_DEVICE; /* with the last one's message */
    return NO_GPU("no GPU runtime: none of libamdhip64.so.5 to 7 and libcuda.so.1 can be loaded; "
                  "if yours is elsewhere, set SOFTMMA_HIP_RUNTIME to its path");
}
