/* The words of program.h, for a GPU. */
#define GLOBAL __attribute__((address_space(1)))
#define SHARED __attribute__((address_space(3)))
#define CONSTANT __attribute__((address_space(4)))
#define GENERIC

#define KERNEL(name)                                                                               \
    __attribute__((amdgpu_kernel, amdgpu_flat_work_group_size(ITEMS, ITEMS),                       \
                   visibility("protected"))) void                                                  \
    name(CONSTANT const inputs *in, GLOBAL outputs *out, GLOBAL u8 *memory)
#define ITEM __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()

#define RECORD(n, type, source) *(GLOBAL type *)&slots[n] = v##n
#define RECORD_INPUT(n, type)

/* What a GPU is asked for in its own terms, and what that must equal. */
#define EITHER(device, host) (device)

static SHARED u8 shared[ITEMS * OWN_BYTES] __attribute__((aligned(16), loader_uninitialized));

INLINE void barrier(void) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

/* Keeps the compiler from learning which memory a pointer means. */
INLINE u8 *disguised(u8 *pointer) {
    __asm__("" : "+v"(pointer));
    return pointer;
}

/* Keeps it from merging what gave a value with what uses it. */
#define HELD(x)                                                                                    \
    ({                                                                                             \
        __auto_type held = (x);                                                                    \
        __asm__("" : "+v"(held));                                                                  \
        held;                                                                                      \
    })

#define QUIET(x) EACH(canonicalize, x)
#define FMA(a, b, c) EACH(fma, a, b, c)
#define MINIMUM(a, b) EACH(minimum, a, b)
#define MAXIMUM(a, b) EACH(maximum, a, b)
#define MINNUM(a, b) EACH(minimumnum, a, b)
#define MAXNUM(a, b) EACH(maximumnum, a, b)

/* One instruction, with other bits in the mode register's fields for rounding and denormals. */
#define IN_MODE(mode, type, instruction, host, a, b, c)                                            \
    ({                                                                                             \
        type result;                                                                               \
        __asm__("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), " #mode "\n" instruction "\n"        \
                "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), 0xf0"                                \
                : "=v"(result)                                                                     \
                : "v"(a), "v"(b), "v"(c));                                                         \
        result;                                                                                    \
    })

/* A buffer of `size` bytes. The last word is what Composable Kernel gives a plain one. */
#define BUFFER(address, size)                                                                      \
    __builtin_amdgcn_make_buffer_rsrc((void *)(address), 0, size, IS_RDNA ? 0x31004000 : 0x00020000)

/* Clang has no builtin for most of these. */
#define BUFFER_ATOMIC(name, bits, value, buffer, offset)                                           \
    ({                                                                                             \
        u##bits name##bits(u##bits, __amdgpu_buffer_rsrc_t, u32, u32,                              \
                           u32) __asm__("llvm.amdgcn.raw.ptr.buffer.atomic." #name ".i" #bits);    \
        name##bits(value, buffer, offset, 0, 0);                                                   \
    })

/* `device`, in those lanes alone that are `active`. Its `x` is `value`. See host.h for `host`. */
#define ACROSS(active, value, device, host)                                                        \
    ({                                                                                             \
        const u32 x = value;                                                                       \
        u32 result = 0;                                                                            \
        if (active) result = device;                                                               \
        result;                                                                                    \
    })

u32 write_lane(u32 value, u32 lane, u32 old) __asm__("llvm.amdgcn.writelane.i32");
