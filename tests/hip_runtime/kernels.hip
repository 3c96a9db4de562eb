/* Kernels under every form of launch, and what they ask of the runtime. The argument picks a part,
 * and programs.c says what each must print. */
#include "../hipcc/check.hpp"

#include <dlfcn.h>
#include <functional>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_ext.h>
#include <map>
#include <string>
#include <sys/wait.h>
#include <unistd.h>

#define GIVES(error, call) EXPECT((call) == (error), "it does not give " #error)

extern "C" __global__ void add(char amount, int *to) {
    atomicAdd(to, amount);
}

static void launches() {
    Buffer<int> sum(1);
    int expected = 0;
    auto adds = [&](int line, hipError_t error) {
        EXPECT(!error && !hipDeviceSynchronize() && sum[0] == (expected += 6 * 3), "line %d", line);
    };
#define ADDS(...) adds(__LINE__, __VA_ARGS__)
    struct {
        char amount;
        int *to;
    } packed = {3, sum};
    size_t bytes = sizeof packed;
    void *each[] = {&packed.amount, &packed.to};
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                     HIP_LAUNCH_PARAM_END};
    void *stub = reinterpret_cast<void *>(add);
    hipFunction_t function;
    hipEvent_t start, stop;
    HIP_OK(hipGetFuncBySymbol(&function, stub));
    HIP_OK(hipEventCreate(&start));
    HIP_OK(hipEventCreate(&stop));

    add<<<2, 3>>>(3, sum);
    ADDS(hipGetLastError());
    ADDS(hipLaunchKernel(stub, dim3(1, 2), dim3(1, 1, 3), each));
    ADDS(hipLaunchKernel_spt(stub, 2, 3, each, 0, nullptr));
    ADDS(hipLaunchCooperativeKernel(stub, 2, 3, each, 0, nullptr));
    ADDS(hipExtLaunchKernel(stub, 2, 3, each, 0, nullptr, start, stop, 0));
    ADDS(hipModuleLaunchKernel(function, 2, 1, 1, 3, 1, 1, 0, nullptr, each, nullptr));
    ADDS(hipModuleLaunchKernel(function, 2, 1, 1, 3, 1, 1, 0, nullptr, nullptr, extra));
    ADDS(hipModuleLaunchCooperativeKernel(function, 2, 1, 1, 3, 1, 1, 0, nullptr, each));
    ADDS(hipExtModuleLaunchKernel(function, 6, 1, 1, 3, 1, 1, 0, nullptr, nullptr, extra));
    HIP_OK(hipConfigureCall(2, 3));
    HIP_OK(hipSetupArgument(&packed.amount, 1, 0));
    HIP_OK(hipSetupArgument(&packed.to, 8, 8));
    ADDS(hipLaunchByPtr(stub));
#if HIP_VERSION_MAJOR >= 7
    hipLaunchConfig_t config = {2, 3, 0, nullptr, nullptr, 0};
    HIP_LAUNCH_CONFIG driver_config = {2, 1, 1, 3, 1, 1, 0, nullptr, nullptr, 0};
    ADDS(hipLaunchKernelExC(&config, stub, each));
    ADDS(hipDrvLaunchKernelEx(&driver_config, function, nullptr, extra));
#endif
    float milliseconds;
    HIP_OK(hipEventElapsedTime(&milliseconds, start, stop));

    GIVES(hipErrorInvalidConfiguration, hipLaunchKernel(stub, 1, 1025, each));
    GIVES(hipErrorInvalidConfiguration, hipLaunchKernel(stub, 1 << 22, 1024, each));
    GIVES(hipErrorInvalidValue, hipLaunchKernel(stub, 1, 1, each, 1 << 20));
    GIVES(hipErrorInvalidValue, hipLaunchKernel(stub, 1, 1, nullptr));
    GIVES(hipErrorInvalidValue,
          hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, each, extra));
    GIVES(hipErrorInvalidValue,
          hipExtModuleLaunchKernel(function, 7, 1, 1, 3, 1, 1, 0, nullptr, each, nullptr));
    GIVES(hipErrorMissingConfiguration, hipLaunchByPtr(stub));

    /* A graph keeps the arguments' values, and shows them. */
    hipGraph_t graph;
    hipGraphExec_t exec;
    hipGraphNode_t nodes[2];
    hipKernelNodeParams kept;
    size_t count = 2;
    HIP_OK(hipStreamBeginCapture(hipStreamPerThread, hipStreamCaptureModeGlobal));
    add<<<1, 3, 0, hipStreamPerThread>>>(3, sum);
    HIP_OK(
        hipModuleLaunchKernel(function, 1, 1, 1, 3, 1, 1, 0, hipStreamPerThread, nullptr, extra));
    HIP_OK(hipStreamEndCapture(hipStreamPerThread, &graph));
    packed.amount = 100;
    HIP_OK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    ADDS(hipGraphLaunch(exec, nullptr));
    HIP_OK(hipGraphGetNodes(graph, nodes, &count));
    HIP_OK(hipGraphKernelNodeGetParams(nodes[0], &kept));
    CHECK(kept.func == stub && *static_cast<char *>(kept.kernelParams[0]) == 3);
    *static_cast<char *>(kept.kernelParams[0]) = 1;
    kept.gridDim.x = 3;
    HIP_OK(hipGraphExecKernelNodeSetParams(exec, nodes[0], &kept));
    HIP_OK(hipGraphDestroy(graph));
    ADDS(hipGraphLaunch(exec, nullptr));

    int status;
    if (!fork()) {
        add<<<64, 1>>>(1, sum);
        _exit(hipDeviceSynchronize() || sum[0] != expected + 64);
    }
    CHECK(wait(&status) > 0 && status == 0);
}

__device__ int plain[3] = {1, 2, 3};
__constant__ int factor;
__managed__ int managed = 40;

__global__ void use_variables(int *second) {
    managed += plain[0] * factor + *second;
    plain[2] = 9;
}

static void variables() {
    int five = 5, last, *address;
    HIP_OK(hipMemcpyToSymbol(HIP_SYMBOL(factor), &five, sizeof five));
    HIP_OK(hipGetSymbolAddress(reinterpret_cast<void **>(&address), HIP_SYMBOL(plain)));
    managed += 10;
    use_variables<<<1, 1>>>(address + 1);
    HIP_OK(hipMemcpyFromSymbol(&last, HIP_SYMBOL(plain), sizeof last, 8));
    CHECK(managed == 57 && last == 9);
    GIVES(hipErrorInvalidValue, hipMemcpyFromSymbol(&last, HIP_SYMBOL(plain), sizeof last, 9));
    GIVES(hipErrorInvalidSymbol, hipMemcpyToSymbol(HIP_SYMBOL(five), &five, sizeof five));
}

/* Each block needs what all the others wrote in the round before. */
__global__ void pass_round(int *values, int rounds) {
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    CHECK(grid.is_valid());
    for (int round = 0; round < rounds; round++) {
        int sum = 0;
        for (unsigned block = 0; block < gridDim.x; block++)
            sum += values[block];
        grid.sync();
        if (!threadIdx.x) values[blockIdx.x] = sum + 1;
        grid.sync();
    }
}

__global__ void hold_lds(int *out) {
    __shared__ int held[5000];
    held[*out] = 1;
    __syncthreads();
    *out = held[threadIdx.x];
}

static void cooperation() {
    Buffer<int> values(9);
    int rounds = 3, each_processor;
    void *arguments[] = {&values.data, &rounds};
    HIP_OK(hipLaunchCooperativeKernel(pass_round, 9, 128, arguments, 0, nullptr));
    finish();
    CHECK(values[0] == (1 * 9 + 1) * 9 + 1 && values[8] == values[0]);

    /* 64 KiB hold three blocks of 20,000 bytes, and two of 22,000. */
    hipFuncAttributes attributes;
    HIP_OK(hipFuncGetAttributes(&attributes, reinterpret_cast<void *>(hold_lds)));
    CHECK(attributes.sharedSizeBytes == 20000 && attributes.maxDynamicSharedSizeBytes == 45536);
    HIP_OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&each_processor, hold_lds, 64, 0));
    CHECK(each_processor == 3);
    HIP_OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&each_processor, hold_lds, 64, 2000));
    CHECK(each_processor == 2);
    HIP_OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&each_processor, add, 256, 0));
    CHECK(each_processor == device().maxThreadsPerMultiProcessor / 256);
    int most = 3 * device().multiProcessorCount;
    GIVES(hipErrorCooperativeLaunchTooLarge,
          hipLaunchCooperativeKernel(hold_lds, most + 1, 64, arguments, 0, nullptr));
}

#define PRINT_SAMPLES(n)                                                                           \
    printf("%d %5u %-5x| %hhd %lld %c %%\n", -(n), n, 255 * (n), (signed char)(200 * (n)),         \
           -(1LL << 40) * (n), 'a' + (n));                                                         \
    printf("%.3f %e %*.*g %s|%8s|%.2s|%d\n", (n) / 3.0F, 1e100 * (n), 9, 2, 0.125 * (n),           \
           (n) ? "a string that takes more than one packet of seven words to send" : "", "pad",    \
           "cut", n)

__global__ void print_samples(int n) {
    PRINT_SAMPLES(n);
}

__global__ void print_threads() {
    printf("%d\n", blockIdx.x * blockDim.x + threadIdx.x);
}

__global__ void allocate(int **blocks, int count) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    blocks[thread] = new int[count];
    for (int i = 0; i < count; i++)
        blocks[thread][i] = thread;
}

__global__ void release(int **blocks, int count) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    CHECK(blocks[thread][0] == thread && blocks[thread][count - 1] == thread);
    delete[] blocks[thread];
}

static void heap() {
    Buffer<int *> blocks(3 * 70);
    for (int count : {5, 1000}) { /* from a slab, and from the host */
        allocate<<<3, 70>>>(blocks, count);
        release<<<3, 70>>>(blocks, count);
        finish();
    }
}

__global__ void insist(int n) {
    assert(n == 2);
}

/* The fault stays until the device is reset. */
static void report_fault() {
    hipError_t fault = hipGetLastError();
    void *memory;
    add<<<1, 1>>>(1, nullptr);
    CHECK(hipMalloc(&memory, 1) == fault && hipDeviceSynchronize() == fault);
    puts(hipGetErrorName(fault));
    HIP_OK(hipDeviceReset());
    insist<<<1, 1>>>(2);
    finish();
}

static void modules(const char *path) {
    hipModule_t module;
    hipFunction_t function;
    int *state, value;
    size_t bytes;
    HIP_OK(hipModuleLoad(&module, path));
    HIP_OK(hipModuleGetGlobal(reinterpret_cast<void **>(&state), &bytes, module, "state"));
    GIVES(hipErrorNotFound, hipModuleGetFunction(&function, module, "add"));
    HIP_OK(hipModuleGetFunction(&function, module, "twice"));
    HIP_OK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    add<<<1, 1>>>(1, state);
    HIP_OK(hipMemcpyDtoH(&value, state, bytes));
    CHECK(value == 43);
    HIP_OK(hipModuleGetGlobal(reinterpret_cast<void **>(&state), &bytes, module, "calls"));
    CHECK(*state == 8 && bytes == sizeof *state);
    HIP_OK(hipModuleUnload(module));
    GIVES(hipErrorInvalidHandle,
          hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    GIVES(hipErrorFileNotFound, hipModuleLoad(&module, "absent"));
    GIVES(hipErrorInvalidImage, hipModuleLoadData(&module, "this is no code object"));
}

/* Its variable starts afresh each time. */
static void plugin(const char *path) {
    for (int round = 0; round < 2; round++) {
        void *library = dlopen(path, RTLD_NOW);
        EXPECT(library, "%s", dlerror());
        auto run = reinterpret_cast<int (*)()>(dlsym(library, "run_twice"));
        CHECK(run() == 42 && run() == 84 && !dlclose(library));
    }
}

int main(int count, char **arguments) {
    const std::map<std::string, std::function<void()>> parts = {
        {"arch", [] { puts(device().gcnArchName); }},
        {"launches", launches},
        {"variables", variables},
        {"cooperation", cooperation},
        {"heap", heap},
        {"host_samples", [] { PRINT_SAMPLES(1); }},
        {"samples", [] { print_samples<<<1, 1>>>(1), finish(); }},
        {"threads", [] { print_threads<<<5, 100>>>(), finish(); }},
        {"assert", [] { insist<<<1, 1>>>(3), report_fault(); }},
        {"stray", [&] { add<<<1, 1>>>(1, &count), report_fault(); }},
        {"modules", [=] { modules(arguments[2]); }},
        {"plugin", [=] { plugin(arguments[2]); }},
    };
    parts.at(arguments[1])();
}
