// Compiled with no ROCm, for several targets and versions, and loaded but never run.
#include "include/hip/library.h"

DEVICE char compiled_for[] = __amdgcn_target_id__;
DEVICE int primes[4] = {2, 3, 5, 7};
DEVICE int *third_prime = &primes[2];
DEVICE char zeros[100000];
alignas(65536) DEVICE int aligned = 9;
__attribute__((constant)) double one_half = 0.5;

#ifdef DEVICE_INIT // plain HIP refuses this
struct Constructed {
    DEVICE Constructed() { asm volatile("s_nop 0"); }
};
DEVICE Constructed constructed;
#endif

struct Triple {
    short x, y, z;
};

KERNEL void mixed(char a, double b, Triple c, double *d) {
    *d = a + b + c.z + one_half;
}

KERNEL void bare() {}

KERNEL __attribute__((amdgpu_flat_work_group_size(1, 96))) void narrow(int *out, int i) {
    static __attribute__((shared)) volatile int tile[24];
    *out = tile[i];
}

// The compiler cannot tell what `use` reads, so this has every hidden argument, and a stack.
KERNEL void hidden(void (*use)(const void *)) {
    extern __attribute__((shared)) char dynamic[];
    use(dynamic);
    use((const void *)__builtin_amdgcn_implicitarg_ptr());
}

// Each s_sleep marks an instruction whose line the tests know.
#line 100
INLINE void helper() {
    asm volatile("s_sleep 2");
    library_outer();
}

namespace space {
KERNEL void lines() {
    asm volatile("s_sleep 1");
    helper();
}
} // namespace space
