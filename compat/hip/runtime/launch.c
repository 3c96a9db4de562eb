/* Checks a launch against the target's limits, and deals its blocks to OpenMP's threads. */
#include "errors.h"
#include "random.h"
#include "worker.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COOPERATING = 1024 };

static hipError_t check_target(const smm_launch *launch) {
    const softmma_hip_kernel *kernel = &launch->kernel;
    if (smm_this_worker && smm_this_worker->launch)
        softmma_hip_fault("a kernel cannot launch %s", kernel->name);
    if (!kernel->arch || strcmp(kernel->arch, launch->arch->name) == 0) return hipSuccess;
    return smm_hip_complain(hipErrorNoBinaryForGpu,
                            "kernel %s was compiled for %s, but the device is %s", kernel->name,
                            kernel->arch, launch->arch->name);
}

static hipError_t check_limits(const smm_launch *launch) {
    hipDeviceProp_t limits;
    SMM_HIP_TRY(hipGetDeviceProperties(&limits, 0));
    const char *kernel = launch->kernel.name, *arch = launch->arch->name;
    dim3 grid = launch->grid, block = launch->block;

    double threads = (double)block.x * block.y * block.z;
    if (threads < 1 || threads > limits.maxThreadsPerBlock)
        return smm_hip_complain(hipErrorInvalidConfiguration,
                                "kernel %s: a block of %u x %u x %u threads is outside %s's limit "
                                "of 1 to %d",
                                kernel, block.x, block.y, block.z, arch, limits.maxThreadsPerBlock);

    /* The hardware counts threads, not blocks, in 32 bits along each axis. */
    uint32_t blocks[] = {grid.x, grid.y, grid.z}, widths[] = {block.x, block.y, block.z};
    for (int axis = 0; axis < 3; axis++) {
        uint32_t most = UINT32_MAX / widths[axis];
        if (most > (uint32_t)limits.maxGridSize[axis]) most = limits.maxGridSize[axis];
        if (blocks[axis] < 1 || blocks[axis] > most)
            return smm_hip_complain(hipErrorInvalidConfiguration,
                                    "kernel %s: a grid of %u blocks along %c is outside %s's limit "
                                    "of 1 to %u",
                                    kernel, blocks[axis], 'x' + axis, arch, most);
    }

    if (launch->cooperative && launch->blocks > MAX_COOPERATING)
        return smm_hip_complain(hipErrorCooperativeLaunchTooLarge,
                                "kernel %s: a cooperative launch has at most %d blocks", kernel,
                                MAX_COOPERATING);
    if (launch->dynamic_bytes <= limits.sharedMemPerBlock) return hipSuccess;
    return smm_hip_complain(hipErrorInvalidValue,
                            "kernel %s: %zu bytes of shared memory for a block are past %s's limit "
                            "of %zu",
                            kernel, launch->dynamic_bytes, arch, limits.sharedMemPerBlock);
}

static softmma_hip_index index_of(dim3 size) {
    return (softmma_hip_index){size.x, size.y, size.z};
}

/* Blocks start in rising order, as on a GPU, so one may wait for an earlier one's result. */
static void run_blocks(smm_launch *launch) {
    smm_worker *worker = smm_worker_acquire(launch->threads);
    if (!worker) return;
    worker->launch = launch;
    gridDim = index_of(launch->grid);
    blockDim = index_of(launch->block);
    for (uint64_t block; !launch->exceeded_bound && (block = launch->started++) < launch->blocks;) {
        blockIdx = (softmma_hip_index){block % gridDim.x, block / gridDim.x % gridDim.y,
                                       block / gridDim.x / gridDim.y};
        uint64_t state = launch->seed + block;
        smm_run_block(worker, launch->seed ? smm_draw(&state) | 1 : 0);
        launch->ended++;
    }
    worker->launch = NULL;
}

static void *run_on_own_thread(void *argument) {
    smm_launch *launch = argument;
    if (!smm_worker_acquire(launch->threads))
        softmma_hip_fault("there is no memory left for the stacks of %s", launch->kernel.name);
    run_blocks(launch);
    return NULL;
}

/* The blocks of a cooperative launch wait for each other, so all must be running. */
static void run_blocks_at_once(smm_launch *launch) {
    pthread_t threads[MAX_COOPERATING];
    for (uint64_t i = 0; i < launch->blocks; i++)
        if (pthread_create(&threads[i], NULL, run_on_own_thread, launch) != 0)
            softmma_hip_fault("there are no threads left for the blocks of %s",
                              launch->kernel.name);
    for (uint64_t i = 0; i < launch->blocks; i++)
        pthread_join(threads[i], NULL);
}

static bool is_set(const char *variable) {
    const char *value = getenv(variable);
    return value && *value && strcmp(value, "0") != 0;
}

hipError_t softmma_hip_launch(const softmma_hip_kernel *kernel, dim3 grid, dim3 block,
                              size_t shared_bytes, int cooperative) {
    smm_launch launch = {*kernel,
                         .grid = grid,
                         .block = block,
                         .threads = block.x * block.y * block.z,
                         .dynamic_bytes = shared_bytes,
                         .blocks = (uint64_t)grid.x * grid.y * grid.z,
                         .cooperative = cooperative,
                         .seed = smm_hip_seed(),
                         .lax_barriers = is_set("SOFTMMA_HIP_LAX_BARRIERS")};
    SMM_HIP_TRY(smm_hip_device(&launch.arch));
    SMM_HIP_TRY(check_target(&launch));
    SMM_HIP_TRY(check_limits(&launch));

    if (cooperative) {
        run_blocks_at_once(&launch);
    } else {
#ifdef _OPENMP
#pragma omp parallel if (launch.blocks > 1)
#endif
        run_blocks(&launch);
    }

    if (launch.exceeded_bound)
        return smm_hip_complain(hipErrorLaunchFailure,
                                "kernel %s: a block of %u threads is past its __launch_bounds__ "
                                "limit of %u",
                                kernel->name, launch.threads, launch.exceeded_bound);
    if (launch.ended == launch.blocks) return hipSuccess;
    return smm_hip_complain(hipErrorOutOfMemory, "kernel %s: no thread could map its lanes' stacks",
                            kernel->name);
}
