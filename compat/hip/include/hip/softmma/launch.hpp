/* Launching kernels. */
#ifndef SOFTMMA_HIP_LAUNCH_HPP
#define SOFTMMA_HIP_LAUNCH_HPP

#include <hip/hip_runtime_api.h>
#include <hip/softmma/lanes.hpp>
#include <utility>

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define hipLaunchKernelGGL(kernel, ...) SOFTMMA_HIP_LAUNCH((kernel), __VA_ARGS__)
#define SOFTMMA_HIP_LAUNCH(kernel, grid, block, shared_bytes, stream, ...)                         \
    kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__)

namespace softmma::hip {

/* This runs before the program's own static initializers, which may ask for the wave size. */
__attribute__((constructor(101))) static void name_the_device() {
    softmma_hip_set_default_arch(__amdgcn_processor__);
}

/* What stands between <<< and >>>. */
struct Configuration {
    Configuration(dim3 grid, dim3 block, size_t shared_bytes = 0, hipStream_t = nullptr)
        : grid(grid), block(block), shared_bytes(shared_bytes) {}

    dim3 grid, block;
    size_t shared_bytes;
    bool cooperative = false;
};

/* Has each lane call `body`. */
template <class Body> hipError_t launch(const char *name, Configuration c, const Body &body) {
    auto run = [](const void *closure) { (*static_cast<const Body *>(closure))(); };
    softmma_hip_kernel kernel = {name, __amdgcn_processor__, warpSize, run, &body};
    return softmma_hip_launch(&kernel, c.grid, c.block, c.shared_bytes, c.cooperative);
}

/* Calls a kernel with the arguments that an array points to. */
template <class... Parameters, size_t... I>
void call_with(void (*kernel)(Parameters...), [[maybe_unused]] void *const *arguments,
               std::index_sequence<I...>) {
    kernel(*static_cast<std::remove_reference_t<Parameters> *>(arguments[I])...);
}

template <class... Parameters>
hipError_t launch_with(const char *name, Configuration c, void (*kernel)(Parameters...),
                       void *const *arguments) {
    return launch(name, c,
                  [&] { call_with(kernel, arguments, std::index_sequence_for<Parameters...>()); });
}

} // namespace softmma::hip

/* softmma-hipcc drops the cast from hipLaunchKernel((const void *)kernel, ...). */
template <class... Parameters>
hipError_t hipLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void **arguments,
                           size_t shared_bytes = 0, hipStream_t = nullptr) {
    return softmma::hip::launch_with("of hipLaunchKernel", {grid, block, shared_bytes}, kernel,
                                     arguments);
}

template <class... Parameters>
hipError_t hipLaunchCooperativeKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block,
                                      void **arguments, size_t shared_bytes = 0,
                                      hipStream_t = nullptr) {
    softmma::hip::Configuration configuration(grid, block, shared_bytes);
    configuration.cooperative = true;
    return softmma::hip::launch_with("of hipLaunchCooperativeKernel", configuration, kernel,
                                     arguments);
}

/* Every kernel may use all of the shared memory already. */
template <class Kernel> hipError_t hipFuncSetAttribute(Kernel, hipFuncAttribute, int) {
    return hipSuccess;
}

template <class Kernel> hipError_t hipFuncSetCacheConfig(Kernel, hipFuncCache_t) {
    return hipSuccess;
}

/* A processor runs one block at a time, of any size. */
template <class Kernel>
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Kernel, int, size_t) {
    *blocks = 1;
    return hipSuccess;
}

template <class Kernel>
hipError_t hipOccupancyMaxPotentialBlockSize(int *blocks, int *threads, Kernel, size_t = 0,
                                             int limit = 0) {
    *threads = limit > 0 && limit < 256 ? limit : 256;
    return hipDeviceGetAttribute(blocks, hipDeviceAttributeMultiprocessorCount, 0);
}

#endif
