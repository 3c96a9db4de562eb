/* Accesses near the ends of shared variables, for -fsanitize=address. It runs each case that its
 * arguments name, with the index that follows, and prints what becomes of the launch. */
#include <hip/hip_runtime.h>

#include <algorithm>
#include <string>

#define ADD(place, value)                                                                          \
    __hip_atomic_fetch_add(place, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP)

enum which { WRITE, READ, CALL, CHOSEN, OUTER, SCALAR, DYNAMIC, ATOMIC, TO_LDS, NARROW, FULL };
constexpr std::string_view names[] = {"write",   "read",   "call",   "chosen", "outer", "scalar",
                                      "dynamic", "atomic", "to_lds", "narrow", "full"};

__device__ int seven = 7;
__shared__ int outer[5];

__device__ __noinline__ void put(int *array, int i) {
    array[i] = 7; /* call */
}

/* Two kernels call it, so it finds its variable through a table. */
__device__ __noinline__ void put_outer(int i) {
    outer[i] = 7; /* outer */
}

__global__ void other(int i) {
    put_outer(i);
}

template <int N> __global__ void touch(which what, int i, int *out) {
    __shared__ int before[N], middle[N], after[N], count;
    extern __shared__ int dynamic[];
    extern __shared__ char same_memory[];
    for (int j = 0; j < N; j++)
        before[j] = middle[j] = after[j] = dynamic[j] = outer[j % 5] = count = 1;

    if (what == WRITE) middle[i] = 7;                   /* write */
    if (what == READ) count = middle[i] + 6;            /* read */
    if (what == CHOSEN) (*out ? before : after)[i] = 7; /* chosen */
    if (what == SCALAR) (&count)[i] = 7;                /* scalar */
    if (what == DYNAMIC) dynamic[i] = 7;                /* dynamic */
    if (what == ATOMIC) ADD(&middle[i], 6);             /* atomic */
    if (what == CALL) put(middle, i);
    if (what == OUTER) put_outer(i);
#ifdef __gfx942__
    if (what == TO_LDS) {
        __builtin_amdgcn_global_load_lds(&seven, &middle[i], 4, 0, 0); /* to_lds */
        __builtin_amdgcn_s_waitcnt(0);
    }
#else
    if (what == TO_LDS) middle[i] = 7;
#endif
    int sum = __syncthreads_count(0); /* which has LDS of its own, in the device libraries */

    sum += count + (static_cast<void *>(dynamic) != same_memory);
    for (int j = 0; j < N; j++)
        sum += before[j] + middle[j] + after[j] + dynamic[j] + (j < 5 ? outer[j] : 0);
    *out = sum - (1 + 4 * N + 5);
}

/* The compiler works on the whole word round each of these bytes. */
__global__ void narrow(int i, int *out) {
    __shared__ unsigned char bytes[3], more[3];
    for (int j = 0; j < 3; j++)
        bytes[j] = more[j] = 0;
    ADD(&bytes[i], 2);
    ADD(&more[i], 4);
    __syncthreads();
    *out = bytes[i] + more[i];
}

__device__ inline void take_more_if(bool is_wanted, int i) {
    __shared__ volatile int more[4];
    if (is_wanted) more[i] = 0;
}

/* It has all the LDS that there is, once the optimizer has dropped what it does not need. */
__global__ void full(int i, int *out) {
    __shared__ int low[8192], high[8192];
    low[i] = 2; /* full */
    high[i] = 4;
#ifdef __OPTIMIZE__
    take_more_if(false, i);
#endif
    __syncthreads();
    *out = low[i] + high[i];
}

int main(int argc, char **argv) {
    for (int a = 1; a + 1 < argc; a += 2) {
        which what = which(std::find(names, names + FULL, argv[a]) - names);
        int i = std::stoi(argv[a + 1]), *out, added = 0;
        if (hipMalloc(&out, sizeof *out) || hipMemset(out, 0, sizeof *out)) return 1;
        if (what == NARROW) narrow<<<1, 1>>>(i, out);
        if (what == FULL) full<<<1, 1>>>(i, out);
        if (what < NARROW) touch<8><<<1, 1, 8 * sizeof(int)>>>(what, i, out);
        hipError_t error = hipMemcpy(&added, out, sizeof added, hipMemcpyDeviceToHost);
        printf("%s %d\n", hipGetErrorName(error), added);
        if (hipDeviceReset()) return 1;
    }
}
