#include "cases.hpp"

#include <hip/hip_cooperative_groups.h>

CASE(sum_without_atomic, 4) {
    if (WRONG && THREAD == 0) m.zeros[THREAD] += BLOCK + 1; // sum_without_atomic here
    if (!WRONG) atomicAdd(reinterpret_cast<float *>(m.zeros), 1.0f);
    if (!WRONG) atomicMax(reinterpret_cast<double *>(m.zeros + 2), double(THREAD));
}

CASE(shift_in_place, 2) {
    int next = m.zeros[GLOBAL_THREAD + 1]; // shift_in_place there
    __syncthreads();
    (WRONG ? m.zeros : m.out)[GLOBAL_THREAD] = next + 1; // shift_in_place here
}

/* Each word has bytes of several blocks'. */
CASE(bytes_of_blocks, 4) {
    char *bytes = reinterpret_cast<char *>(m.out);
    bytes[4 * THREAD + (WRONG ? BLOCK / 2 : BLOCK)] = char(BLOCK); // bytes_of_blocks here
}

CASE(one_value_from_all, 8) {
    m.out[THREAD % 4] = WRONG ? BLOCK : 1; // one_value_from_all here
}

CASE(waves_in_global, 1) {
    m.zeros[THREAD] = THREAD; // waves_in_global there
    if (!WRONG) __syncthreads();
    m.out[THREAD] = m.zeros[THREAD / 2]; // waves_in_global here
}

CASE(cleared_by_one_block, 4) {
    if (WRONG && GLOBAL_THREAD == 0) m.zeros[1] = 5; // cleared_by_one_block there
    __syncthreads();
    COUNT_ONE(m.zeros + 1); // cleared_by_one_block here
}

/* The last block to finish adds up the others' results, and clears the count for next time. */
CASE(last_block, 16) {
    __shared__ bool is_last;
    int *count = m.zeros, *parts = m.zeros + 64;
    if (THREAD == 0) {
        parts[BLOCK] = BLOCK; // last_block there
        if (!WRONG) __threadfence();
        is_last = COUNT_ONE(count) == 15;
    }
    __syncthreads();
    if (!is_last) return;
    __threadfence();
    m.out[THREAD] = parts[THREAD % 16]; // last_block here
    if (THREAD == 0) *count = 0;
}

/* Each block takes a row from the one before. */
CASE(chain_of_flags, 12) {
    int *flags = m.zeros, *rows = m.zeros + THREADS;
    while (!WRONG && THREAD == 0 && BLOCK > 0 && !PEEK(&flags[BLOCK - 1]))
        __builtin_amdgcn_s_sleep(1);
    __syncthreads();
    int before = rows[GLOBAL_THREAD];           // chain_of_flags here
    rows[GLOBAL_THREAD + THREADS] = before + 1; // chain_of_flags there
    __threadfence();
    __syncthreads();
    if (THREAD == 0) POST(&flags[BLOCK], 1);
}

CASE(lock, 12) {
    if (THREAD != 0) return;
    while (!WRONG && atomicCAS(m.zeros, 0, 1) != 0) {
    }
    __threadfence();
    m.zeros[64 + THREAD] += 1; // lock here
    __threadfence();
    if (!WRONG) POST(m.zeros, 0);
}

CASE(grid_barrier, 6, true) {
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    for (int round = 0; round < 3; round++) {
        int other = m.zeros[(GLOBAL_THREAD + THREADS) % (6 * THREADS)]; // grid_barrier there
        if (!WRONG) grid.sync();
        __syncthreads();
        m.zeros[GLOBAL_THREAD] = other + 1; // grid_barrier here
        grid.sync();
    }
}

/* Many end before the last looks, and their flags share a line. */
CASE(one_gathers_all, 12) {
    int *flags = m.zeros, *parts = m.zeros + THREADS;
    if (THREAD != 0) return;
    if (BLOCK < 11) {
        parts[BLOCK * 32] = BLOCK; // one_gathers_all there
        POST(&flags[BLOCK], 1);
        return;
    }
    for (int i = 0; i < 11; i++) {
        while (!WRONG && !PEEK(&flags[i])) {
        }
        m.out[i] = parts[i * 32 + THREAD]; // one_gathers_all here
    }
}

/* It skips the atomic when that would change nothing. */
CASE(greatest_so_far, 4) {
    int value = GLOBAL_THREAD + m.zeros[1 + THREAD];
    if (value <= *m.zeros) return; // greatest_so_far here
    if (WRONG) *m.zeros = value;   // greatest_so_far there
    if (!WRONG) __hip_atomic_fetch_max(m.zeros, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

/* Drawing numbers from one counter does not order the blocks. */
CASE(work_queue, 4) {
    __shared__ int job;
    if (THREAD == 0) job = COUNT_ONE(m.zeros);
    __syncthreads();
    m.out[job * (WRONG ? THREADS - 1 : THREADS) + THREAD] = job; // work_queue here
}

/* Nor does printing. A precision of 0 prints a zero as nothing. */
CASE(printing_blocks, 2) {
    if (THREAD != 0) return;
    printf("%.0d", 0);
    m.out[WRONG ? 0 : BLOCK] = BLOCK; // printing_blocks here
    printf("%.0d", 0);
}
