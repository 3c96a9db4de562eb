#include "fat_binaries.h"

#include "allocations.h"
#include "device.h"
#include "handles.h"

#include <search.h>
#include <stdlib.h>

/* What clang's constructor passes. */
typedef struct wrapper {
    uint32_t magic, version;
    const void *bundle;
} wrapper;

enum { WRAPPER_MAGIC = 0x48495046 }; /* "HIPF" */

typedef struct fat_binary {
    const void *bundle;
    hipModule_t module; /* NULL until it is needed */
    smm_list symbols;
    bool is_surveyed;
    uint64_t archs; /* as smx_bundle_archs gives them, once it is surveyed */
} fat_binary;

typedef struct symbol {
    const void *host;
    const char *name; /* on the device */
    fat_binary *binary;
    bool is_kernel;
    hipFunction_t function;  /* once it has been asked for */
    smm_allocation *managed; /* if it is a managed variable */

    /* Each binary that uses an inline kernel or variable registers it. The first is in the tree. */
    struct symbol *namesake;
} symbol;

static smm_list binaries;
static void *symbols;

static int compare(const void *left, const void *right) {
    uintptr_t a = (uintptr_t)((const symbol *)left)->host;
    uintptr_t b = (uintptr_t)((const symbol *)right)->host;
    return (a > b) - (a < b);
}

static symbol *find(const void *host) {
    symbol **node = tfind(&(symbol){host}, &symbols, compare);
    return node ? *node : NULL;
}

/* ---- Registering, which cannot return an error ---- */

static void complain_of_memory(void) {
    (void)smm_hip_complain(hipErrorOutOfMemory, "a program's device code could not be registered");
}

static void add_symbol(void **handle, symbol wanted) {
    SMM_HIP_LOCK();
    wanted.binary = (fat_binary *)handle;
    if (!wanted.binary) return;
    symbol *made = malloc(sizeof *made), **node = NULL;
    if (made && smm_list_add(&wanted.binary->symbols, made)) {
        *made = wanted;
        node = tsearch(made, &symbols, compare);
    }
    if (!node) {
        smm_list_remove(&wanted.binary->symbols, made);
        free(made);
        complain_of_memory();
    } else if (*node != made) {
        made->namesake = (*node)->namesake;
        (*node)->namesake = made;
    }
}

static void remove_symbol(symbol *doomed) {
    symbol **link = tfind(doomed, &symbols, compare);
    if (*link == doomed && !doomed->namesake) {
        tdelete(doomed, &symbols, compare);
        if (doomed->managed) smm_allocation_end(doomed->managed);
    } else {
        while (*link != doomed)
            link = &(*link)->namesake;
        *link = doomed->namesake;
    }
    free(doomed);
}

// NOLINTBEGIN(bugprone-reserved-identifier): clang chose these names.

void **__hipRegisterFatBinary(const void *data) {
    SMM_HIP_LOCK();
    const wrapper *given = data;
    if (given->magic != WRAPPER_MAGIC || given->version != 1) {
        (void)smm_hip_complain(
            hipErrorInvalidImage,
            "a fat binary has the magic number %#x and the version %u, not HIP's", given->magic,
            given->version);
        return NULL;
    }
    fat_binary *made = calloc(1, sizeof *made);
    if (!made || !smm_list_add(&binaries, made)) {
        free(made);
        complain_of_memory();
        return NULL;
    }
    made->bundle = given->bundle;
    return (void **)made;
}

void __hipUnregisterFatBinary(void **handle) {
    SMM_HIP_LOCK();
    fat_binary *binary = (fat_binary *)handle;
    if (!smm_list_remove(&binaries, binary)) return;
    if (binary->module) smm_module_unload(binary->module);
    for (size_t i = 0; i < binary->symbols.count; i++)
        remove_symbol(binary->symbols.items[i]);
    smm_list_clear(&binary->symbols);
    free(binary);
}

/* Clang passes more arguments to these two, which are CUDA's and say nothing. */
void __hipRegisterFunction(void **handle, const void *stub, const char *host_name,
                           const char *name) {
    (void)host_name;
    add_symbol(handle, (symbol){stub, name, .is_kernel = true});
}

void __hipRegisterVar(void **handle, void *shadow, const char *host_name, const char *name) {
    (void)host_name;
    add_symbol(handle, (symbol){shadow, name});
}

/* Host and device each reach a managed variable through a pointer of their own. */
void __hipRegisterManagedVar(void **handle, void **pointer, const void *initial, const char *name,
                             size_t bytes, unsigned alignment) {
    SMM_HIP_LOCK();
    const symbol *earlier = find(*pointer);
    smm_allocation *memory = earlier ? earlier->managed : NULL;
    if (!memory) {
        memory = smm_allocation_create(
            (smm_allocation){NULL, bytes ? bytes : 1, hipMemoryTypeManaged, SMM_RUNTIME},
            alignment > SMM_HIP_ALIGNMENT ? alignment : SMM_HIP_ALIGNMENT);
        if (!memory) {
            complain_of_memory();
            return;
        }
        smm_allocation_begin(memory);
        *pointer = memcpy(memory->start, initial, bytes);
    }
    add_symbol(handle, (symbol){*pointer, name, .managed = memory});
}

// NOLINTEND(bugprone-reserved-identifier)

/* ---- Using ---- */

static hipError_t load(fat_binary *binary) {
    if (binary->module) return hipSuccess;
    SMM_HIP_TRY(smm_module_load(&binary->module, binary->bundle, SMX_UNKNOWN_SIZE));
    binary->module->is_built_in = true;
    for (size_t i = 0; i < binary->symbols.count; i++) {
        const symbol *s = binary->symbols.items[i];
        if (!s->managed) continue;
        smx_range pointer = smx_object_variable(binary->module->object, s->name);
        if (pointer.size == sizeof s->host) memcpy(pointer.start, (void *)&s->host, pointer.size);
    }
    return smm_module_construct(binary->module);
}

hipError_t smm_function_of_symbol(hipFunction_t *function, const void *host) {
    symbol *found = find(host);
    if (!found && smm_handle_is(SMM_FUNCTION, host)) {
        *function = (hipFunction_t)host;
        return hipSuccess;
    }
    SMM_HIP_REQUIRE_OR(found && found->is_kernel, hipErrorInvalidDeviceFunction);
    if (!found->function) {
        SMM_HIP_TRY(load(found->binary));
        hipModule_t module = found->binary->module;
        const smx_kernel *kernel = smx_object_kernel(module->object, found->name);
        if (!kernel)
            return smm_hip_complain(hipErrorInvalidDeviceFunction,
                                    "the code for %s has no kernel %s",
                                    smx_object_target(module->object)->arch->name, found->name);
        SMM_HIP_TRY(smm_module_function(&found->function, module, kernel));
    }
    *function = found->function;
    return hipSuccess;
}

hipError_t smm_variable_of_symbol(smx_range *variable, const void *host) {
    const symbol *found = find(host);
    SMM_HIP_REQUIRE_OR(found && !found->is_kernel, hipErrorInvalidSymbol);
    if (found->managed) {
        *variable = (smx_range){found->managed->start, found->managed->bytes};
        return hipSuccess;
    }
    SMM_HIP_TRY(load(found->binary));
    *variable = smx_object_variable(found->binary->module->object, found->name);
    SMM_HIP_REQUIRE_OR(variable->start, hipErrorInvalidSymbol);
    return hipSuccess;
}

hipError_t hipGetSymbolAddress(void **address, const void *host) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(address);
    smx_range variable;
    SMM_HIP_TRY(smm_variable_of_symbol(&variable, host));
    *address = variable.start;
    return hipSuccess;
}

hipError_t hipGetSymbolSize(size_t *bytes, const void *host) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(bytes);
    smx_range variable;
    SMM_HIP_TRY(smm_variable_of_symbol(&variable, host));
    *bytes = variable.size;
    return hipSuccess;
}

hipError_t hipGetFuncBySymbol(hipFunction_t *function, const void *stub) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(function);
    return smm_function_of_symbol(function, stub);
}

const char *hipKernelNameRefByPtr(const void *stub, hipStream_t stream) {
    (void)stream;
    SMM_HIP_LOCK();
    const symbol *found = find(stub);
    return found && found->is_kernel ? found->name : NULL;
}

/* ---- Choosing the GPU ---- */

/* A library has hundreds of binaries, all for the same targets, and each may be compressed. */
enum { MOST_SURVEYED = 16 };

/* The newest come first, and so a program's own before its libraries'. One that shares no
 * architecture with those is passed over. */
static uint64_t common_archs(void) {
    uint64_t common = 0;
    for (size_t i = 0; i < binaries.count && i < MOST_SURVEYED; i++) {
        fat_binary *binary = binaries.items[binaries.count - 1 - i];
        if (!binary->is_surveyed)
            binary->archs = smx_bundle_archs(binary->bundle, SMX_UNKNOWN_SIZE);
        binary->is_surveyed = true;
        if (!common) common = binary->archs;
        if (common & binary->archs) common &= binary->archs;
        if (__builtin_popcountll(common) == 1) break;
    }
    return common;
}

const softmma_arch *smm_fat_binaries_arch(const softmma_arch *preferred) {
    uint64_t common = common_archs();
    if (!common) return preferred;
    for (uint64_t rest = common; rest; rest &= rest - 1)
        if (softmma_arch_at(__builtin_ctzll(rest)) == preferred) return preferred;
    return softmma_arch_at(__builtin_ctzll(common));
}
