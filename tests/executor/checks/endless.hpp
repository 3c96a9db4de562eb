#include "cases.hpp"

/* The first block waits for the last. */
CASE(flag_never_set, 5) {
    if (!WRONG && BLOCK == 4 && THREAD == 0) POST(m.zeros, 1);
    while (BLOCK == 0 && !PEEK(m.zeros)) { // flag_never_set here
    }
}

CASE(attempts_counted, 3) {
    int attempts = 0;
    if (!WRONG && BLOCK == 2 && THREAD == 0) POST(m.zeros, 1);
    while (BLOCK == 0 && THREAD == 0 && !PEEK(m.zeros)) { // attempts_counted here
        attempts += 3;
        __builtin_amdgcn_s_sleep(2);
    }
    m.out[GLOBAL_THREAD] = attempts;
}

CASE(poll_before_barrier, 1) {
    if (!WRONG && THREAD == THREADS - 1) POST(m.zeros, 1);
    while (THREAD == 0 && !PEEK(m.zeros)) { // poll_before_barrier here
    }
    __syncthreads(); // poll_before_barrier there
    if (THREAD == THREADS - 1) POST(m.zeros, 1);
}

/* The lane that has the lock waits for the rest of its wave. */
CASE(lock_within_a_wave, 1) {
    if (!WRONG && THREAD % 64) return;
    while (atomicExch(m.zeros, 1)) { // lock_within_a_wave here
    }
    atomicExch(m.zeros, 0);
}

CASE(long_but_finite, 1) {
    unsigned state = THREAD;
    for (int i = 0; i < 20000; i += WRONG ? m.zeros[THREAD] : 1) // long_but_finite here
        state = state * 5 + 1;
    m.out[THREAD] = int(state);
}

/* It gives up in the end. */
CASE(bounded_poll, 1) {
    for (int i = 0; (WRONG || i < 9000) && !PEEK(m.zeros); i++) // bounded_poll here
        __builtin_amdgcn_s_sleep(1);
}

CASE(more_blocks_than_fit, 400) {
    __shared__ int large[15000];
    large[THREAD] = THREAD;
    if (THREAD != 0) return;
    atomicAdd(m.zeros, 1 + large[m.zeros[1]]);
    while (PEEK(m.zeros) < (WRONG ? int(gridDim.x) : 8)) // more_blocks_than_fit here
        __builtin_amdgcn_s_sleep(1);
}

/* The count of its inner loop is seldom the same from one look to the next. */
CASE(all_flags, 7) {
    if (THREAD != 0) return;
    if (!WRONG || BLOCK != 2) POST(m.zeros + BLOCK, 1);
    for (unsigned count = 0; count < gridDim.x;) {
        count = 0;
        for (unsigned i = 0; i < gridDim.x; i++)
            count += PEEK(m.zeros + i); // all_flags here
    }
}

CASE(full_table, 1) {
    if (THREAD != 0) return;
    int slot = 0;
    while (m.zeros[THREAD + slot] == (!WRONG && slot == 27)) // full_table here
        slot = (slot + 1) % 37;
    m.out[THREAD] = slot;
}
