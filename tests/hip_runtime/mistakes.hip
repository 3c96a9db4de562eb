/* Memory that is fresh, freed or the host's. The arguments pick a part and its form, and checks.c
 * says what each must draw. Errors are ignored, as in a careless program. */
#include "../hipcc/check.hpp"

#include <functional>
#include <map>
#include <rocblas/rocblas.h>
#include <string>
#include <sys/resource.h>
#include <unistd.h>
#include <vector>

constexpr int COUNT = 256, BYTES = COUNT * sizeof(int);

__global__ void put(int *to) {
    to[threadIdx.x] = 0;
}

__global__ void add_one(int *to, const int *from) {
    to[threadIdx.x] = from[threadIdx.x] + 1;
}

static int *fresh(size_t bytes = BYTES) {
    int *made;
    HIP_OK(hipMalloc(&made, bytes));
    return made;
}

static void use(const int *from, int count = COUNT) {
    int *sums = fresh(), output[COUNT];
    add_one<<<1, count>>>(sums, from);
    (void)hipMemcpyDtoH(output, sums, count * sizeof(int));
}

static long resident_kib() {
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* ---- Each writes zeros to the first `count` numbers ---- */

static int host_zeros[COUNT];

static void write_by_graph(int *to, int count) {
    hipGraph_t graph;
    hipGraphExec_t exec;
    HIP_OK(hipStreamBeginCapture(hipStreamPerThread, hipStreamCaptureModeGlobal));
    HIP_OK(hipMemsetD32Async(to, 0, count, hipStreamPerThread));
    HIP_OK(hipStreamEndCapture(hipStreamPerThread, &graph));
    HIP_OK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    HIP_OK(hipGraphLaunch(exec, nullptr));
}

/* Through another buffer, at an odd place, into one that has been written before. */
static void write_by_relay(int *to, int count) {
    char *relay = reinterpret_cast<char *>(fresh(2 * BYTES)) + 13;
    HIP_OK(hipMemset(relay, 0, count * 4));
    HIP_OK(hipMemset(to, 1, BYTES));
    HIP_OK(hipMemcpy(to, relay, BYTES, hipMemcpyDeviceToDevice));
}

static void write_by_rows(int *to, int count) {
    HIP_OK(hipMemcpy2D(to, 4, host_zeros, 4, 3, count, hipMemcpyHostToDevice));
    HIP_OK(hipMemset2D(reinterpret_cast<char *>(to) + 3, 4, 0, 1, count));
}

static const std::map<std::string, void (*)(int *, int)> writers = {
    {"kernel", [](int *to, int count) { put<<<1, count>>>(to); }},
    {"fill", [](int *to, int count) { HIP_OK(hipMemset(to, 0, count * 4)); }},
    {"copy", [](int *to, int count) { HIP_OK(hipMemcpyHtoD(to, host_zeros, count * 4)); }},
    {"rows", write_by_rows},
    {"relay", write_by_relay},
    {"graph", write_by_graph},
};

static void write_by_libraries() {
    const float one = 1, zero = 0;
    rocblas_handle handle;
    auto floats = [] { return reinterpret_cast<float *>(fresh()); };
    float *a = floats(), *product = floats(), *copy = floats(), *sum = floats();
    float *converted = floats(), *own = floats();
    const rocblas_operation none = rocblas_operation_none;
    CHECK(!rocblas_create_handle(&handle) && !rocblas_set_vector(COUNT, 4, host_zeros, 1, a, 1));
    CHECK(!rocblas_sgemm(handle, none, none, 16, 16, 16, &one, a, 16, a, 16, &zero, product, 16));
    CHECK(!rocblas_sdgmm(handle, rocblas_side_left, 16, 16, a, 16, a, 1, copy, 16));
    CHECK(!rocblas_set_pointer_mode(handle, rocblas_pointer_mode_device));
    CHECK(!rocblas_snrm2(handle, COUNT, a, 1, sum));
    OK(softmma_convert(converted, SOFTMMA_F32, host_zeros, SOFTMMA_F16, COUNT, 0, nullptr));

    softmma_gemm_desc desc = SOFTMMA_GEMM_DESC_INIT;
    desc.arch = "gfx942";
    desc.m = desc.n = desc.k = 16;
    desc.a = desc.b = softmma_matrix_view(host_zeros, SOFTMMA_F16, 16, SOFTMMA_ROW_MAJOR);
    desc.d = softmma_matrix_view(own, SOFTMMA_F32, 16, SOFTMMA_ROW_MAJOR);
    OK(softmma_gemm(nullptr, &desc));
    for (float *output : {a, product, copy, converted, own})
        use(reinterpret_cast<int *>(output));
    use(reinterpret_cast<int *>(sum), 1);
}

static void write_by_host() {
    int *managed, *pinned, *fine;
    HIP_OK(hipMallocManaged(&managed, BYTES));
    HIP_OK(hipHostMalloc(&pinned, BYTES));
    HIP_OK(
        hipExtMallocWithFlags(reinterpret_cast<void **>(&fine), BYTES, hipDeviceMallocFinegrained));
    for (int *shared : {managed, pinned, fine})
        use(static_cast<int *>(memset(shared, 0, BYTES)));
}

/* ---- Each gives a pointer that is no longer good ---- */

static int *stale(const std::string &kind) {
    int *memory = kind == "device" ? fresh() : host_zeros;
    if (kind == "pinned") HIP_OK(hipHostMalloc(&memory, BYTES));
    if (kind == "pool") HIP_OK(hipMallocAsync(reinterpret_cast<void **>(&memory), BYTES, nullptr));
    if (kind == "registered") HIP_OK(hipHostRegister(memory, BYTES, 0));

    if (kind == "device") HIP_OK(hipFree(memory));
    if (kind == "pinned") HIP_OK(hipHostFree(memory));
    if (kind == "pool") HIP_OK(hipFreeAsync(memory, nullptr));
    if (kind == "registered") HIP_OK(hipHostUnregister(memory));
    for (int i = 0; i < 100; i++)
        CHECK(fresh() != memory);
    return memory;
}

/* ---- What the checks may cost ---- */

static void stay_small() {
    constexpr size_t large = 256 << 20;
    long before = resident_kib();
    for (int i = 0; i < 64; i++) {
        int *memory = fresh(large), last = 1;
        HIP_OK(hipMemcpyDtoH(&last, memory + large / 4 - 1, 4));
        CHECK(last == 0);
        HIP_OK(hipMemset(memory, 1, 4 << 20));
        HIP_OK(hipFree(memory));
    }
    CHECK(resident_kib() - before < 32 << 10);

    hipStream_t streams[2];
    char *bytes = reinterpret_cast<char *>(fresh(1 << 20));
    for (hipStream_t &stream : streams)
        HIP_OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    for (int i = 0; i < 300000; i++)
        HIP_OK(hipMemsetAsync(bytes + i, 1, 1, streams[i < 10]));
    CHECK(resident_kib() - before < 32 << 10);

    for (int i = 0; i < 60000; i++)
        HIP_OK(hipMemset(fresh(4), 1, 4));
    CHECK(resident_kib() - before < 160 << 10);
}

int main(int, char **arguments) {
    const std::string form = arguments[2] ? arguments[2] : "";
    std::vector<int> pageable(4 * COUNT);
    auto write = [&](int count) {
        int *memory = fresh();
        writers.at(form)(memory, count);
        use(memory);
    };
    auto overrun = [] {
        int *first = fresh();
        for (int i = 0; i < 10; i++)
            fresh();
        return first + COUNT + 1023;
    };
    const std::map<std::string, std::function<void()>> parts = {
        {"whole", [&] { write(COUNT); }},
        {"part", [&] { write(COUNT - 1); }},
        {"libraries", write_by_libraries},
        {"host", write_by_host},
        {"stale", [&] { put<<<1, 1>>>(stale(form) + 2); }},
        {"stale_copy", [&] { puts(hipGetErrorName(hipMemcpyDtoH(host_zeros, stale(form), 4))); }},
        {"stale_fill", [&] { puts(hipGetErrorName(hipMemset(stale(form), 0, 4))); }},
        {"pageable", [&] { put<<<1, 1>>>(pageable.data()); }},
        {"overrun", [&] { put<<<1, 1>>>(overrun()); }},
        {"overrun_fill", [&] { puts(hipGetErrorName(hipMemset(overrun(), 0, 4))); }},
        {"small", stay_small},
    };
    puts("begun");
    parts.at(arguments[1])();
    fflush(stdout);
    _exit(0);
}
