/* What a kernel needs of the card, and so how many of its workgroups fit. The rules are those of
 * AMD's runtime (hipamd/src/hip_platform.cpp). */
#include "device.h"
#include "fat_binaries.h"
#include "handles.h"
#include "kernel.h"

enum { SIMDS = 4, CDNA_WAVES = 8, RDNA_WAVES = 16, CDNA_SGPRS = 800, SGPR_GRANULE = 16 };

/* In the descriptor: a workgroup may spread over both of an RDNA processor's compute units. */
enum { RSRC1_WGP_MODE = 1 << 29 };

static int smaller(int a, int b) {
    return a < b ? a : b;
}

static int round_up(int n, int step) {
    return (n + step - 1) / step * step;
}

static const smm_card *card_of(hipFunction_t function) {
    return smm_card_of(smm_function_arch(function));
}

static bool is_rdna(hipFunction_t function) {
    return smx_is_rdna(smx_object_target(function->module->object)->family);
}

/* How many places for workgroups the function sees in each of the card's processors. */
static int halves(hipFunction_t function) {
    return is_rdna(function) && !(function->kernel->descriptor.rsrc1 & RSRC1_WGP_MODE) ? 2 : 1;
}

int smm_function_spare_lds(hipFunction_t function) {
    int64_t spare =
        (card_of(function)->lds_kib << 10) - (int64_t)function->kernel->descriptor.lds_bytes;
    return spare < 0 ? -1 : (int)spare;
}

static int waves_within(int registers, uint32_t used, int granule) {
    return used > (uint32_t)registers ? 0 : registers / round_up(used ? (int)used : 1, granule);
}

static int threads_by_registers(hipFunction_t function) {
    const smx_kernel *kernel = function->kernel;
    const smm_card *card = card_of(function);
    int widening = kernel->lanes / smm_function_arch(function)->wave;
    int waves = waves_within(card->vgprs / widening, kernel->vgprs, card->vgpr_granule / widening);
    if (is_rdna(function))
        waves = smaller(waves, RDNA_WAVES);
    else
        waves = smaller(smaller(waves, CDNA_WAVES),
                        waves_within(CDNA_SGPRS, kernel->sgprs, SGPR_GRANULE));
    return SIMDS / halves(function) * waves * kernel->lanes;
}

static int groups_in_processor(hipFunction_t function, int threads, size_t dynamic_lds) {
    int spare = smm_function_spare_lds(function);
    if (threads > SMM_HIP_MAX_THREADS || spare < 0 || dynamic_lds > (size_t)spare) return 0;
    int groups = threads_by_registers(function) / round_up(threads, function->kernel->lanes);
    int lds = (int)(function->kernel->descriptor.lds_bytes + dynamic_lds);
    return lds ? smaller(groups, (card_of(function)->lds_kib << 10) / lds) : groups;
}

uint32_t smm_function_resident_groups(hipFunction_t function, int threads, size_t dynamic_lds) {
    return card_of(function)->processors * halves(function) *
           groups_in_processor(function, threads, dynamic_lds);
}

/* ---- Occupancy ---- */

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                        int threads, size_t shared_bytes) {
    SMM_HIP_CALL();
    hipFunction_t function;
    SMM_HIP_TRY(smm_function_of_symbol(&function, kernel));
    SMM_HIP_REQUIRE(blocks && threads > 0);
    *blocks = groups_in_processor(function, threads, shared_bytes);
    return hipSuccess;
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                 int threads, size_t shared_bytes,
                                                                 unsigned flags) {
    SMM_HIP_REQUIRE(flags <= hipOccupancyDisableCachingOverride);
    return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared_bytes);
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, hipFunction_t function,
                                                              int threads, size_t shared_bytes) {
    return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, hipFunction_t function, int threads, size_t shared_bytes, unsigned flags) {
    return hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads,
                                                                 shared_bytes, flags);
}

hipError_t hipOccupancyMaxPotentialBlockSize(int *blocks, int *threads, const void *kernel,
                                             size_t shared_bytes, int most_threads) {
    SMM_HIP_CALL();
    hipFunction_t function;
    SMM_HIP_TRY(smm_function_of_symbol(&function, kernel));
    SMM_HIP_REQUIRE(blocks && threads);
    int most = SMM_HIP_MAX_THREADS;
    if (function->kernel->most_threads < (uint32_t)most) most = (int)function->kernel->most_threads;
    if (most_threads > 0) most = smaller(most, most_threads);
    *threads = smaller(most, threads_by_registers(function));
    *blocks = *threads ? (int)smm_function_resident_groups(function, *threads, shared_bytes) : 0;
    return hipSuccess;
}

hipError_t hipModuleOccupancyMaxPotentialBlockSize(int *blocks, int *threads,
                                                   hipFunction_t function, size_t shared_bytes,
                                                   int most_threads) {
    return hipOccupancyMaxPotentialBlockSize(blocks, threads, function, shared_bytes, most_threads);
}

hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int *blocks, int *threads,
                                                            hipFunction_t function,
                                                            size_t shared_bytes, int most_threads,
                                                            unsigned flags) {
    SMM_HIP_REQUIRE(flags <= hipOccupancyDisableCachingOverride);
    return hipOccupancyMaxPotentialBlockSize(blocks, threads, function, shared_bytes, most_threads);
}

hipError_t hipOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes, const void *kernel,
                                                    int blocks, int threads) {
    SMM_HIP_CALL();
    hipFunction_t function;
    SMM_HIP_TRY(smm_function_of_symbol(&function, kernel));
    SMM_HIP_REQUIRE(shared_bytes && blocks > 0 && threads > 0);
    SMM_HIP_REQUIRE(blocks <= groups_in_processor(function, threads, 0));
    *shared_bytes =
        (card_of(function)->lds_kib << 10) / blocks - function->kernel->descriptor.lds_bytes;
    return hipSuccess;
}

/* ---- Attributes ---- */

hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *kernel) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(attributes);
    hipFunction_t function;
    SMM_HIP_TRY(smm_function_of_symbol(&function, kernel));
    smm_generation generation = smm_generation_of(smm_function_arch(function));
    *attributes = (hipFuncAttributes){
        .binaryVersion = 10 * generation.major + generation.minor,
        .ptxVersion = 10 * generation.major + generation.minor,
        .localSizeBytes = function->kernel->descriptor.scratch_bytes,
        .sharedSizeBytes = function->kernel->descriptor.lds_bytes,
        .maxDynamicSharedSizeBytes = function->most_dynamic_lds,
        .maxThreadsPerBlock = (int)function->kernel->most_threads,
        .numRegs = (int)function->kernel->vgprs,
        .preferredShmemCarveout = function->carveout,
    };
    return hipSuccess;
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute,
                               hipFunction_t function) {
    SMM_HIP_REQUIRE(value && (unsigned)attribute < HIP_FUNC_ATTRIBUTE_MAX);
    SMM_HIP_REQUIRE_OR(function, hipErrorInvalidHandle);
    hipFuncAttributes all;
    SMM_HIP_TRY(hipFuncGetAttributes(&all, function));
    const int values[HIP_FUNC_ATTRIBUTE_MAX] = {
        [HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = all.maxThreadsPerBlock,
        [HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = (int)all.sharedSizeBytes,
        [HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = (int)all.localSizeBytes,
        [HIP_FUNC_ATTRIBUTE_NUM_REGS] = all.numRegs,
        [HIP_FUNC_ATTRIBUTE_PTX_VERSION] = all.ptxVersion,
        [HIP_FUNC_ATTRIBUTE_BINARY_VERSION] = all.binaryVersion,
        [HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = all.maxDynamicSharedSizeBytes,
        [HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = all.preferredShmemCarveout,
    };
    *value = values[attribute];
    return hipSuccess;
}

hipError_t hipFuncSetAttribute(const void *kernel, hipFuncAttribute attribute, int value) {
    SMM_HIP_CALL();
    hipFunction_t function;
    SMM_HIP_TRY(smm_function_of_symbol(&function, kernel));
    if (attribute == hipFuncAttributeMaxDynamicSharedMemorySize) {
        SMM_HIP_REQUIRE(value >= 0 && value <= smm_function_spare_lds(function));
        function->most_dynamic_lds = value;
    } else {
        SMM_HIP_REQUIRE(attribute == hipFuncAttributePreferredSharedMemoryCarveout);
        SMM_HIP_REQUIRE(value >= -1 && value <= 100);
        function->carveout = value;
    }
    return hipSuccess;
}

/* AMD's cards cannot trade cache for LDS, nor change its banks. */
hipError_t hipFuncSetCacheConfig(const void *kernel, hipFuncCache_t preference) {
    SMM_HIP_REQUIRE((unsigned)preference <= hipFuncCachePreferEqual);
    hipFunction_t function;
    return hipGetFuncBySymbol(&function, kernel);
}

hipError_t hipFuncSetSharedMemConfig(const void *kernel, hipSharedMemConfig banks) {
    SMM_HIP_REQUIRE((unsigned)banks <= hipSharedMemBankSizeEightByte);
    hipFunction_t function;
    return hipGetFuncBySymbol(&function, kernel);
}

const char *hipKernelNameRef(hipFunction_t function) {
    SMM_HIP_LOCK();
    return smm_handle_is(SMM_FUNCTION, function) ? function->kernel->name : NULL;
}
