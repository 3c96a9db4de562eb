#include "module.h"

#include "allocations.h"
#include "debugging.h"
#include "device.h"
#include "handles.h"
#include "kernel.h"
#include "pending.h"
#include "summaries.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

const softmma_arch *smm_function_arch(hipFunction_t function) {
    return smx_object_target(function->module->object)->arch;
}

static void destroy(hipModule_t module) {
    smm_summaries_print(module);
    smm_pending_forget(module);
    for (size_t i = 0; i < module->functions.count; i++)
        smm_handle_destroy(SMM_FUNCTION, module->functions.items[i]);
    for (size_t i = 0; i < module->allocations.count; i++)
        smm_allocation_end(module->allocations.items[i]);
    smm_list_clear(&module->functions);
    smm_list_clear(&module->allocations);
    if (module->program) smx_program_destroy(module->program);
    smx_object_destroy(module->object);
    smm_handle_destroy(SMM_MODULE, module);
}

static bool expose(hipModule_t module, char *start, const char *end, bool read_only) {
    if (start == end) return true;
    smm_allocation *part =
        smm_allocation_create((smm_allocation){start, end - start, hipMemoryTypeDevice, SMM_IMAGE,
                                               .read_only = read_only},
                              0);
    if (!part) return false;
    smm_allocation_begin(part);
    if (smm_list_add(&module->allocations, part)) return true;
    smm_allocation_end(part);
    return false;
}

/* The compiler makes a managed variable a pointer, and puts its first value under this suffix. */
static const char managed_suffix[] = ".managed";

/* Its `start` is NULL unless the variable is a managed one. */
static smx_range managed_value(hipModule_t module, const char *name) {
    size_t length = strlen(name);
    const char *other;
    for (size_t i = 0; (other = smx_object_variable_name(module->object, i)); i++)
        if (strncmp(other, name, length) == 0 && strcmp(other + length, managed_suffix) == 0)
            return smx_object_variable(module->object, other);
    return (smx_range){0};
}

/* The host can reach the image, so the values may stay there. A fat binary's are then moved. */
static hipError_t point_to_managed_values(hipModule_t module) {
    const char *name;
    for (size_t i = 0; (name = smx_object_variable_name(module->object, i)); i++) {
        const char *suffix = strrchr(name, '.');
        if (!suffix || strcmp(suffix, managed_suffix) != 0) continue;
        char *stem = strndup(name, suffix - name);
        SMM_HIP_REQUIRE_MEMORY(stem);
        smx_range pointer = smx_object_variable(module->object, stem);
        char *value = smx_object_variable(module->object, name).start;
        if (pointer.size == sizeof value) memcpy(pointer.start, (void *)&value, sizeof value);
        free(stem);
    }
    return hipSuccess;
}

static hipError_t fill_module(hipModule_t module, const void *bytes, size_t size) {
    const softmma_arch *arch;
    SMM_HIP_TRY(smm_hip_device(&arch));
    smx_target target;
    smx_error error;
    if (!smx_target_of(arch, &target, &error) ||
        !(module->object = smm_debugging_choose(smx_object_load(bytes, size, &target, &error))) ||
        !(module->program = smx_program_create(module->object, &error)))
        return smm_hip_relay(&error);

    smx_range image = smx_object_image(module->object), data = smx_object_writable(module->object);
    SMM_HIP_REQUIRE_MEMORY(expose(module, image.start, data.start, true) &&
                           expose(module, data.start, data.start + data.size, false) &&
                           expose(module, data.start + data.size, image.start + image.size, true));
    smm_hip_settle_device(arch);
    return point_to_managed_values(module);
}

hipError_t smm_module_load(hipModule_t *module, const void *image, size_t size) {
    hipModule_t made = smm_handle_create(SMM_MODULE, sizeof *made);
    SMM_HIP_REQUIRE_MEMORY(made);
    hipError_t error = fill_module(made, image, size);
    if (error) destroy(made);
    *module = error ? NULL : made;
    return error;
}

hipError_t smm_module_function(hipFunction_t *function, hipModule_t module,
                               const smx_kernel *kernel) {
    for (size_t i = 0; i < module->functions.count; i++) {
        *function = module->functions.items[i];
        if ((*function)->kernel == kernel) return hipSuccess;
    }
    *function = NULL;
    hipFunction_t made = smm_handle_create(SMM_FUNCTION, sizeof *made);
    SMM_HIP_REQUIRE_MEMORY(made);
    if (!smm_list_add(&module->functions, made)) {
        smm_handle_destroy(SMM_FUNCTION, made);
        return smm_hip_fail(hipErrorOutOfMemory);
    }
    *made = (struct ihipModuleSymbol_t){module, kernel};
    made->most_dynamic_lds = smm_function_spare_lds(made);
    *function = made;
    return hipSuccess;
}

/* The compiler gathers the variables' constructors in one kernel, and the destructors in another.
 */
static hipError_t run_if_present(hipModule_t module, const char *name) {
    const smx_kernel *kernel = smx_object_kernel(module->object, name);
    if (!kernel) return hipSuccess;
    smm_work work = {hipGraphNodeTypeKernel, .kernel = {.shape = {{1, 1, 1}, {1, 1, 1}}}};
    SMM_HIP_TRY(smm_module_function(&work.kernel.function, module, kernel));
    return smm_kernel_run(&work.kernel, NULL);
}

hipError_t smm_module_construct(hipModule_t module) {
    return run_if_present(module, "amdgcn.device.init");
}

void smm_module_unload(hipModule_t module) {
    if (!smm_hip_has_fault()) (void)run_if_present(module, "amdgcn.device.fini");
    destroy(module);
}

/* ---- Modules ---- */

static hipError_t load_and_construct(hipModule_t *module, const void *image, size_t size) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(module && image);
    SMM_HIP_TRY(smm_module_load(module, image, size));
    hipError_t error = smm_module_construct(*module);
    if (!error) return hipSuccess;
    destroy(*module);
    *module = NULL;
    return error;
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
    return load_and_construct(module, image, SMX_UNKNOWN_SIZE);
}

/* The options are for a compiler, and machine code needs none. AMD's runtime reads none either. */
hipError_t hipModuleLoadDataEx(hipModule_t *module, const void *image, unsigned count,
                               hipJitOption *options, void **values) {
    (void)count, (void)options, (void)values;
    return hipModuleLoadData(module, image);
}

hipError_t hipModuleLoadFatBinary(hipModule_t *module, const void *image) {
    return hipModuleLoadData(module, image);
}

hipError_t hipModuleLoad(hipModule_t *module, const char *path) {
    SMM_HIP_REQUIRE(module && path && *path);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    SMM_HIP_REQUIRE_OR(file >= 0, hipErrorFileNotFound);
    struct stat status;
    void *image = MAP_FAILED;
    if (fstat(file, &status) == 0)
        image = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (image == MAP_FAILED)
        return smm_hip_complain(hipErrorInvalidImage, "%s is empty, or is no ordinary file", path);
    hipError_t error = load_and_construct(module, image, status.st_size);
    munmap(image, status.st_size);
    return error;
}

static hipError_t check_module(hipModule_t module) {
    SMM_HIP_REQUIRE_OR(smm_handle_is(SMM_MODULE, module), hipErrorInvalidHandle);
    return hipSuccess;
}

hipError_t hipModuleUnload(hipModule_t module) {
    SMM_HIP_CALL();
    SMM_HIP_TRY(check_module(module));
    SMM_HIP_REQUIRE_OR(!module->is_built_in, hipErrorInvalidHandle);
    smm_module_unload(module);
    return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(function && name && *name);
    SMM_HIP_TRY(check_module(module));
    const smx_kernel *kernel = smx_object_kernel(module->object, name);
    SMM_HIP_REQUIRE_OR(kernel, hipErrorNotFound);
    return smm_module_function(function, module, kernel);
}

hipError_t hipModuleGetFunctionCount(unsigned *count, hipModule_t module) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(count);
    SMM_HIP_TRY(check_module(module));
    *count = 0;
    while (smx_object_kernel_at(module->object, *count))
        ++*count;
    return hipSuccess;
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t *address, size_t *bytes, hipModule_t module,
                              const char *name) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(name && *name);
    SMM_HIP_TRY(check_module(module));
    smx_range variable = managed_value(module, name);
    if (!variable.start) variable = smx_object_variable(module->object, name);
    SMM_HIP_REQUIRE_OR(variable.start, hipErrorNotFound);
    if (address) *address = variable.start;
    if (bytes) *bytes = variable.size;
    return hipSuccess;
}

/* ---- Libraries: with one device, a library is a module and its kernels are functions ---- */

hipError_t hipLibraryLoadData(hipLibrary_t *library, const void *image, hipJitOption *options,
                              void **values, unsigned count, hipLibraryOption *hints,
                              void **hint_values, unsigned hint_count) {
    (void)hints, (void)hint_values, (void)hint_count;
    return hipModuleLoadDataEx((hipModule_t *)library, image, count, options, values);
}

hipError_t hipLibraryLoadFromFile(hipLibrary_t *library, const char *path, hipJitOption *options,
                                  void **values, unsigned count, hipLibraryOption *hints,
                                  void **hint_values, unsigned hint_count) {
    (void)options, (void)values, (void)count, (void)hints, (void)hint_values, (void)hint_count;
    return hipModuleLoad((hipModule_t *)library, path);
}

hipError_t hipLibraryUnload(hipLibrary_t library) {
    return hipModuleUnload((hipModule_t)library);
}

hipError_t hipLibraryGetKernel(hipKernel_t *kernel, hipLibrary_t library, const char *name) {
    return hipModuleGetFunction((hipFunction_t *)kernel, (hipModule_t)library, name);
}

hipError_t hipLibraryGetKernelCount(unsigned *count, hipLibrary_t library) {
    return hipModuleGetFunctionCount(count, (hipModule_t)library);
}

hipError_t hipLibraryEnumerateKernels(hipKernel_t *kernels, unsigned room, hipLibrary_t library) {
    SMM_HIP_CALL();
    hipModule_t module = (hipModule_t)library;
    SMM_HIP_REQUIRE(kernels);
    SMM_HIP_TRY(check_module(module));
    const smx_kernel *kernel;
    for (unsigned i = 0; i < room && (kernel = smx_object_kernel_at(module->object, i)); i++)
        SMM_HIP_TRY(smm_module_function((hipFunction_t *)&kernels[i], module, kernel));
    return hipSuccess;
}

hipError_t hipKernelGetLibrary(hipLibrary_t *library, hipKernel_t kernel) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(library && smm_handle_is(SMM_FUNCTION, kernel));
    *library = (hipLibrary_t)((hipFunction_t)kernel)->module;
    return hipSuccess;
}

hipError_t hipKernelGetName(const char **name, hipKernel_t kernel) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(name && smm_handle_is(SMM_FUNCTION, kernel));
    *name = ((hipFunction_t)kernel)->kernel->name;
    return hipSuccess;
}
