/* The processor's floating-point modes.
 *
 * Each of these is a barrier to memory. Arithmetic between two of them stays there, provided
 * that it starts from loads and ends in stores. */
#ifndef SMM_MODES_H
#define SMM_MODES_H

#include "vector.h"

#ifdef __x86_64__
typedef enum fp_mode {
    TO_NEAREST = 0x1f80,
    DOWNWARD = 0x3f80,
    TOWARD_ZERO = 0x7f80,
    FLUSH_TO_ZERO = 0x9f80 /* to nearest, and a subnormal result becomes the zero of its sign */
} fp_mode;

INLINE void set_mode(fp_mode mode) {
    __asm__ volatile("" ::: "memory");
    _mm_setcsr(mode);
    __asm__ volatile("" ::: "memory");
}

#else
typedef enum fp_mode {
    TO_NEAREST = 0,
    DOWNWARD = 2 << 22,
    TOWARD_ZERO = 3 << 22,
    FLUSH_TO_ZERO = 1 << 24
} fp_mode;

INLINE void set_mode(fp_mode mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)mode) : "memory");
}

#endif
#endif
