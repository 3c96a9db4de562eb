/* Says on standard error what it does, so that the summaries can be seen to come in their places.
 * Its arguments are a kernel `twice` as a module and as a shared library, and then "fault" or
 * nothing. */
#include "../hipcc/check.hpp"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

extern "C" __global__ void columns(int *out, int stride) {
    __shared__ int tile[64 * 32];
    tile[threadIdx.x * stride] = 1; /* strided */
    __syncthreads();
    out[threadIdx.x] = tile[0]; /* broadcast */
}

static hipModule_t run_module(const char *path) {
    hipModule_t module;
    hipFunction_t twice;
    HIP_OK(hipModuleLoad(&module, path));
    HIP_OK(hipModuleGetFunction(&twice, module, "twice"));
    HIP_OK(hipModuleLaunchKernel(twice, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    return module;
}

int main(int argc, char **argv) {
    int *out;
    HIP_OK(hipMalloc(&out, 64 * sizeof *out));
    columns<<<1, 64>>>(out, 32);
    columns<<<1, 64, 100>>>(out, 2);
    if (argc > 3) {
        columns<<<1, 64>>>(nullptr, 1);
        abort();
    }

    HIP_OK(hipModuleUnload(run_module(argv[1])));
    fputs("unloaded\n", stderr);

    void *library = dlopen(argv[2], RTLD_NOW);
    reinterpret_cast<int (*)()>(dlsym(library, "run_twice"))();
    dlclose(library);
    fputs("closed\n", stderr);

    run_module(argv[1]);
    if (!fork()) exit(0);
    wait(nullptr);
    fputs("ending\n", stderr);
}
