/* Launches a kernel of another file, then one of the module that the argument names. */
#include "scale.hpp"

#include <fstream>
#include <sstream>

int main(int, char **argv) {
    double values[] = {1, 2};
    scale<<<1, 2>>>(values, 10);

    struct {
        char amount;
        double *values;
    } packed = {3, values};
    size_t size = sizeof packed;
    void *arguments[] = {&packed.amount, &packed.values};
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     HIP_LAUNCH_PARAM_END};
    std::ostringstream image;
    image << std::ifstream(argv[1]).rdbuf();

    hipModule_t from_file, from_memory;
    hipFunction_t add;
    hipModuleLoad(&from_file, argv[1]);
    hipModuleGetFunction(&add, from_file, "add");
    hipModuleLaunchKernel(add, 1, 1, 1, 2, 1, 1, 0, nullptr, arguments, nullptr);
    hipModuleUnload(from_file);
    hipModuleLoadData(&from_memory, image.str().data());
    hipModuleGetFunction(&add, from_memory, "add");
    hipModuleLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra);
    printf("%s: %g %g\n", hipGetErrorName(hipGetLastError()), values[0], values[1]);
}
