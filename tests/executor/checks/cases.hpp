/* Each case is a kernel in two forms, of which one has a mistake. The line that a report must open
 * with ends in "// NAME here", and another that it must name in "// NAME there". */
#pragma once

#include <hip/hip_runtime.h>

#include <map>
#include <string>

enum { WORDS = 1 << 14, THREADS = 256 };

/* All are device memory. `zeros` has been cleared, and nothing has written the others. */
struct Memory {
    int *zeros, *fresh, *out;
};

struct Case {
    void (*forms[2])(Memory);
    int blocks;
    bool is_cooperative;
    void (*sequel)(
        Memory); /* runs next, in one block; then the first row of `out` is copied back */
};

inline std::map<std::string, Case> cases;

#define CASE(name, ...)                                                                            \
    template <bool WRONG> __global__ void name(Memory m);                                          \
    static auto &name##_case = cases[#name] = Case{{name<false>, name<true>}, __VA_ARGS__};        \
    template <bool WRONG> __global__ void name([[maybe_unused]] Memory m)

#define THREAD int(threadIdx.x)
#define BLOCK int(blockIdx.x)
#define GLOBAL_THREAD (BLOCK * THREADS + THREAD)

/* Macros, so that their lines are their users'. */
#define PEEK(at) __hip_atomic_load(at, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT)
#define POST(at, value) __hip_atomic_store(at, value, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT)
#define COUNT_ONE(at) __hip_atomic_fetch_add(at, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)
