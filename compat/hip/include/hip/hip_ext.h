/* AMD's extension that times a launch. */
#ifndef SOFTMMA_HIP_EXT_H
#define SOFTMMA_HIP_EXT_H

#include <hip/hip_runtime.h>

#if defined(__SOFTMMA_HIPCC__) && defined(__cplusplus)

#define hipExtAnyOrderLaunch 1

/* It is a macro so that messages can name the kernel. */
#define hipExtLaunchKernelGGL(...) ::softmma::hip::launch_between_events(#__VA_ARGS__, __VA_ARGS__)

namespace softmma::hip {

template <class... Parameters>
void launch_between_events(std::string text, void (*kernel)(Parameters...), dim3 grid, dim3 block,
                           size_t shared_bytes, hipStream_t stream, hipEvent_t start,
                           hipEvent_t stop, uint32_t /* flags */, Like<Parameters>... arguments) {
    size_t name = text.find_first_not_of("( ");
    text = text.substr(name, text.find_first_of(",<)") - name);
    if (start) (void)hipEventRecord(start, stream);
    (void)launch(text.c_str(), {grid, block, shared_bytes}, [&] { kernel(arguments...); });
    if (stop) (void)hipEventRecord(stop, stream);
}

} // namespace softmma::hip

#endif
#endif
