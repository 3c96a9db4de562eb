#include "cases.hpp"

__device__ inline void bare_barrier() {
#ifdef __GFX12__
    __builtin_amdgcn_s_barrier_signal(-1);
    __builtin_amdgcn_s_barrier_wait(-1);
#else
    __builtin_amdgcn_s_barrier();
#endif
}

CASE(read_after_write, 2) {
    __shared__ int cell[THREADS];
    cell[THREAD] = 0;
    __syncthreads();
    if (THREAD < 32) cell[THREAD] = m.zeros[THREAD]; // read_after_write there
    if (!WRONG) __syncthreads();
    m.out[GLOBAL_THREAD] = cell[THREAD % 32]; // read_after_write here
}

CASE(write_after_read, 1) {
    __shared__ volatile int flip;
    __shared__ int cell[THREADS];
    cell[THREAD] = THREAD;
    __syncthreads();
    m.out[THREAD] = cell[THREADS - 1]; // write_after_read there
    if (!WRONG) __syncthreads();
    if (THREAD == THREADS - 1) cell[THREAD] = flip = -1; // write_after_read here
    __syncthreads();
    m.out[THREAD] += cell[THREADS - 1 - THREAD];
}

CASE(two_writers, 1) {
    __shared__ int cell[2];
    cell[m.zeros[0]] = WRONG ? THREAD / 64 : BLOCK; // two_writers here
    __syncthreads();
    m.out[THREAD] = cell[0];
}

/* Each word has bytes of several waves'. */
CASE(bytes_of_a_word, 1) {
    __shared__ unsigned char cell[THREADS];
    cell[THREAD % 64 * 4 + (WRONG ? THREAD / 128 : THREAD / 64)] = THREAD; // bytes_of_a_word here
    __syncthreads();
    m.out[THREAD] = cell[THREAD / 4 * 4];
}

/* gfx11's barrier has a wait from the compiler in any case. */
CASE(unwaited_store, 1) {
    __shared__ int cell[THREADS];
    cell[THREAD] = THREAD; // unwaited_store there
    if (!WRONG) __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
    bare_barrier();
    if (!WRONG) __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
    m.out[THREAD] = cell[THREADS - 1 - THREAD]; // unwaited_store here
}

CASE(lockstep, 1) {
    __shared__ int cell[THREADS];
    cell[THREAD] = 0;
    __syncthreads();
    cell[THREAD] = THREAD; // lockstep there
    __builtin_amdgcn_wave_barrier();
    m.out[THREAD] = cell[WRONG ? THREAD / 2 : THREAD ^ 31]; // lockstep here
}

/* More barriers than a stamp can count. */
CASE(late_in_a_long_loop, 1) {
    __shared__ int cell[THREADS];
    int sum = 0;
    for (int i = m.zeros[0]; i < 700; i++) {
        cell[THREAD] = sum + i; // late_in_a_long_loop there
        if (!WRONG || i != 650) __syncthreads();
        sum += cell[THREAD / 2]; // late_in_a_long_loop here
        __syncthreads();
    }
    m.out[THREAD] = sum;
}

CASE(histogram, 2) {
    __shared__ int bins[8];
    __shared__ float greatest;
    if (THREAD < 8) bins[THREAD] = 0; // histogram there
    if (!WRONG && THREAD == 0) greatest = 0;
    if (!WRONG) __syncthreads();
    COUNT_ONE(&bins[THREAD % 8]); // histogram here
    if (!WRONG) atomicMax(&greatest, float(THREAD));
    __syncthreads();
    m.out[GLOBAL_THREAD] = bins[THREAD % 8] + (WRONG ? 0 : int(greatest));
}

/* The last wave hands a value to the others. */
CASE(flag_in_lds, 1) {
    __shared__ int flag, value;
    if (THREAD == 0) flag = value = 0;
    __syncthreads();
    if (THREAD == THREADS - 1) {
        value = 42; // flag_in_lds here
        __hip_atomic_store(&flag, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP);
    }
    if (THREAD >= 128) return;
    while (!WRONG && !__hip_atomic_load(&flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP))
        __builtin_amdgcn_s_sleep(1);
    m.out[THREAD] = value; // flag_in_lds there
}

/* An atomic follows the read, but in other memory. */
CASE(sum_passed_on, 2) {
    __shared__ int sum;
    if (THREAD == 0) sum = 0;
    __syncthreads();
    COUNT_ONE(&sum); // sum_passed_on here
    if (!WRONG) __syncthreads();
    if (THREAD == 0) atomicAdd(m.zeros, sum); // sum_passed_on there
}

CASE(compaction, 1) {
    __shared__ int count, kept[THREADS];
    count = kept[THREAD] = 0;
    __syncthreads();
    if (THREAD % 3 == m.zeros[THREAD]) kept[COUNT_ONE(&count)] = THREAD; // compaction here
    if (!WRONG) __syncthreads();
    if (THREAD < count) m.out[THREAD] = kept[THREAD]; // compaction there
}

/* It takes two waves for one. */
CASE(volatile_reduction, 1) {
    __shared__ int cell[THREADS];
    volatile int *sums = cell;
    sums[THREAD] = THREAD; // volatile_reduction here
    if (!WRONG) __syncthreads();
    if (THREAD >= 32) return;
    for (int distance = WRONG ? 64 : 32; distance; distance /= 2)
        sums[THREAD] += sums[THREAD + distance]; // volatile_reduction there
    m.out[THREAD] = sums[0];
}

/* On some targets the compiler leaves the store without a line. */
CASE(scan, 1) {
    __shared__ int sums[THREADS];
    sums[THREAD] = m.zeros[THREAD] + 1;
    __syncthreads();
    for (int distance = 1; distance < int(blockDim.x); distance *= 2) {
        int before = THREAD >= distance ? sums[THREAD - distance] : 0; // scan here
        if (!WRONG) __syncthreads();
        sums[THREAD] += before; // scan there
        __syncthreads();
    }
    m.out[THREAD] = sums[THREAD];
}
