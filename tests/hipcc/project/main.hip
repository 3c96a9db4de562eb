/* Launches a kernel of another file, then one of the module that the argument names. */
#include "scale.hpp"

#include <fstream>
#include <sstream>

int main(int, char **argv) {
    double *values;
    if (hipMallocManaged(&values, 2 * sizeof *values)) return 1;
    values[0] = 1, values[1] = 2;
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
    (void)hipModuleLoad(&from_file, argv[1]);
    (void)hipModuleGetFunction(&add, from_file, "add");
    (void)hipModuleLaunchKernel(add, 1, 1, 1, 2, 1, 1, 0, nullptr, arguments, nullptr);
    (void)hipDeviceSynchronize();
    (void)hipModuleUnload(from_file);
    (void)hipModuleLoadData(&from_memory, image.str().data());
    (void)hipModuleGetFunction(&add, from_memory, "add");
    (void)hipModuleLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra);
    (void)hipDeviceSynchronize();
    printf("%s: %g %g\n", hipGetErrorName(hipGetLastError()), values[0], values[1]);
}
