/* Modules are the host's shared objects. */
#include "device.h"
#include "errors.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <hip/softmma/wave.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_ARGUMENTS = 256, PATH_BYTES = 32 };

static hipError_t load(hipModule_t *module, const char *path) {
    *module = dlopen(path, RTLD_NOW);
    return *module ? hipSuccess : smm_hip_complain(hipErrorInvalidImage, "%s", dlerror());
}

/* dlopen takes an equal path for the same library, and a library may outlive its dlclose. So each
 * image gets a descriptor that names no library yet. */
static int unused_path(char path[PATH_BYTES], int file) {
    for (;;) {
        snprintf(path, PATH_BYTES, "/proc/self/fd/%d", file);
        void *namesake = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
        if (!namesake) return file;
        dlclose(namesake);
        int next = fcntl(file, F_DUPFD_CLOEXEC, file + 1);
        close(file);
        file = next;
    }
}

hipError_t hipModuleLoad(hipModule_t *module, const char *path) {
    SMM_HIP_REQUIRE(module && path);
    char *whole_path = realpath(path, NULL); /* dlopen would search for a bare name */
    if (!whole_path) return smm_hip_fail(hipErrorFileNotFound);
    hipError_t error = load(module, whole_path);
    free(whole_path);
    return error;
}

/* A GPU's code cannot run here, but the same source compiled with --genco can stand in for it.
 * The object's metadata, which is MessagePack, has the wave size in the byte after its key. */
static hipError_t load_stand_in(hipModule_t *module, const void *image, size_t bytes) {
    static const char key[] = ".wavefront_size";
    const char *folder = getenv("SOFTMMA_HIP_MODULES");
    const char *wave = memmem(image, bytes - 1, key, strlen(key));
    if (!folder || !wave)
        return smm_hip_complain(
            hipErrorNoBinaryForGpu,
            "a GPU's code object cannot run on the CPU; compile its source with "
            "softmma-hipcc --genco");
    const softmma_arch *arch;
    SMM_HIP_TRY(smm_hip_device(&arch));
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s-w%d.so", folder, arch->name, wave[strlen(key)]);
    return load(module, path);
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
    SMM_HIP_REQUIRE(module && image);
    if (strncmp(image, ELFMAG, SELFMAG) != 0) return smm_hip_fail(hipErrorInvalidImage);
    ElfW(Ehdr) header;
    memcpy(&header, image, sizeof header);

    /* An image comes without its size, but linkers put the section headers last. */
    ssize_t bytes = (ssize_t)header.e_shoff + header.e_shnum * header.e_shentsize;
    if (header.e_machine == EM_AMDGPU) return load_stand_in(module, image, bytes);

    int file = memfd_create("hip-module", MFD_CLOEXEC);
    if (file < 0) return smm_hip_fail(hipErrorOutOfMemory);
    char path[PATH_BYTES];
    hipError_t error = hipErrorOutOfMemory;
    if (write(file, image, bytes) == bytes) {
        file = unused_path(path, file);
        error = load(module, path);
    }
    close(file);
    return error == hipSuccess ? error : smm_hip_fail(error);
}

hipError_t hipModuleUnload(hipModule_t module) {
    return module && dlclose(module) == 0 ? hipSuccess : smm_hip_fail(hipErrorInvalidHandle);
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
    SMM_HIP_REQUIRE(function && module && name);
    char *symbol;
    if (asprintf(&symbol, "softmma_hip_kernel_%s", name) < 0)
        return smm_hip_fail(hipErrorOutOfMemory);
    *function = dlsym(module, symbol);
    free(symbol);
    return *function ? hipSuccess : smm_hip_fail(hipErrorNotFound);
}

/* `extra` gives the arguments as one structure. */
static hipError_t unpack(void **arguments, const softmma_hip_export *export, void **extra) {
    SMM_HIP_REQUIRE(extra && extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER &&
                    extra[2] == HIP_LAUNCH_PARAM_BUFFER_SIZE && export->count <= MAX_ARGUMENTS);
    size_t offset = 0;
    for (size_t i = 0; i < export->count; i++) {
        offset += -offset % export->alignments[i];
        arguments[i] = (char *)extra[1] + offset;
        offset += export->sizes[i];
    }
    SMM_HIP_REQUIRE(offset <= *(size_t *)extra[3]);
    return hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned shared_bytes, hipStream_t stream,
                                 void **arguments, void **extra) {
    (void)stream;
    if (!function) return smm_hip_fail(hipErrorInvalidHandle);
    const softmma_hip_export *export = (const void *)function;
    void *unpacked[MAX_ARGUMENTS];
    if (!arguments && export->count) SMM_HIP_TRY(unpack(unpacked, export, extra));

    softmma_hip_kernel kernel = export->kernel;
    kernel.closure = arguments ? arguments : unpacked;
    return softmma_hip_launch(&kernel, (dim3){grid_x, grid_y, grid_z},
                              (dim3){block_x, block_y, block_z}, shared_bytes, 0);
}
