/* Fibers: stacks that take turns on one thread.
 *
 * A matrix instruction costs a switch for each lane, so a switch must take a few nanoseconds.
 * swapcontext makes a system call, and serves only where there is no assembly here.
 * Boost.Context is as fast as this, but would make a C library depend on libstdc++. */
#ifndef SMM_HIP_FIBER_H
#define SMM_HIP_FIBER_H

#include "sanitizer.h"

#if !defined(__x86_64__) && !defined(__aarch64__) && !defined(SMM_UCONTEXT)
#define SMM_UCONTEXT
#endif

#ifdef SMM_UCONTEXT
#include <ucontext.h>

typedef ucontext_t smm_registers;
#define smm_swap_registers swapcontext
#else
typedef void *smm_registers; /* the stack pointer; the rest are on that stack */
void smm_swap_registers(smm_registers *saved, const smm_registers *loaded);
#endif

/* All zero, it stands for the thread's own stack. */
typedef struct smm_fiber {
    smm_registers registers;
    const void *stack;
    size_t stack_bytes;
    struct smm_fiber *resumed_by;
} smm_fiber;

/* `entry` runs at the first switch to the fiber. It must begin with smm_fiber_begin, and must
 * not return. */
void smm_fiber_init(smm_fiber *fiber, void *stack, size_t stack_bytes, void (*entry)(void));
void smm_fiber_begin(smm_fiber *fiber);

void smm_fiber_switch_sanitized(smm_fiber *from, smm_fiber *to);

static inline void smm_fiber_switch(smm_fiber *from, smm_fiber *to) {
    if (__sanitizer_start_switch_fiber)
        smm_fiber_switch_sanitized(from, to);
    else
        smm_swap_registers(&from->registers, &to->registers);
}

#endif
