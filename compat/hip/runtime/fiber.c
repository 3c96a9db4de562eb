#include "fiber.h"

#include <string.h>

#ifdef SMM_UCONTEXT

static void prepare(smm_registers *registers, void *stack, size_t bytes, void (*entry)(void)) {
    getcontext(registers);
    registers->uc_stack = (stack_t){.ss_sp = stack, .ss_size = bytes};
    makecontext(registers, entry, 0);
}

#else

/* Each switch saves the registers that a callee must keep in a frame of FRAME_WORDS, changes
 * stacks, and returns to the address at RETURN_WORD of the other stack's frame. A new fiber's
 * caller is at address 0, where debuggers stop unwinding. */
#define FUNCTION(name, body)                                                                       \
    __asm__(".pushsection .text\n.globl " name "\n.hidden " name "\n.type " name ", %function\n"   \
            ".p2align 4\n" name ":\n" body ".size " name ", . - " name "\n.popsection")

// clang-format off
#ifdef __x86_64__
enum { RETURN_WORD = 6, FRAME_WORDS = 8 };

FUNCTION("smm_swap_registers",
    "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
    "mov %rsp, (%rdi)\n"
    "mov (%rsi), %rsp\n"
    "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
    "ret\n");
#else
enum { RETURN_WORD = 20, FRAME_WORDS = 22 };

FUNCTION("smm_swap_registers",
    "sub sp, sp, 176\n"
    "stp x19, x20, [sp, 0];   stp x21, x22, [sp, 16];  stp x23, x24, [sp, 32]\n"
    "stp x25, x26, [sp, 48];  stp x27, x28, [sp, 64];  stp x29, x30, [sp, 80]\n"
    "stp d8, d9, [sp, 96];    stp d10, d11, [sp, 112]; stp d12, d13, [sp, 128]\n"
    "stp d14, d15, [sp, 144]; str x30, [sp, 160]\n"
    "mov x2, sp; str x2, [x0]\n"
    "ldr x2, [x1]; mov sp, x2\n"
    "ldp x19, x20, [sp, 0];   ldp x21, x22, [sp, 16];  ldp x23, x24, [sp, 32]\n"
    "ldp x25, x26, [sp, 48];  ldp x27, x28, [sp, 64];  ldp x29, x30, [sp, 80]\n"
    "ldp d8, d9, [sp, 96];    ldp d10, d11, [sp, 112]; ldp d12, d13, [sp, 128]\n"
    "ldp d14, d15, [sp, 144]; ldr x2, [sp, 160]\n"
    "add sp, sp, 176\n"
    "ret x2\n");
#endif
// clang-format on

static void prepare(smm_registers *registers, void *stack, size_t bytes, void (*entry)(void)) {
    void (**frame)(void) = (void (**)(void))((char *)stack + bytes) - FRAME_WORDS;
    memset(frame, 0, FRAME_WORDS * sizeof *frame);
    frame[RETURN_WORD] = entry;
    *registers = frame;
}

#endif

void smm_fiber_init(smm_fiber *fiber, void *stack, size_t stack_bytes, void (*entry)(void)) {
    *fiber = (smm_fiber){.stack = stack, .stack_bytes = stack_bytes};
    prepare(&fiber->registers, stack, stack_bytes, entry);
}

/* The sanitizer tells where the last fiber's stack was, which is how we learn the thread's own. */
static void finish_switch(smm_fiber *fiber, void *fake_stack) {
    smm_fiber *last = fiber->resumed_by;
    __sanitizer_finish_switch_fiber(fake_stack, &last->stack, &last->stack_bytes);
}

void smm_fiber_begin(smm_fiber *fiber) {
    if (__sanitizer_start_switch_fiber) finish_switch(fiber, NULL);
}

void smm_fiber_switch_sanitized(smm_fiber *from, smm_fiber *to) {
    void *fake_stack;
    to->resumed_by = from;
    __sanitizer_start_switch_fiber(&fake_stack, to->stack, to->stack_bytes);
    smm_swap_registers(&from->registers, &to->registers);
    finish_switch(from, fake_stack);
}
