/* The language of the random programs. Each word that device.h gives a GPU, host.h gives the host.
 * Signed integers wrap, and any type may alias another. */
#include "launch.h"

#define VECTOR(name, element, n) typedef element name __attribute__((ext_vector_type(n)));
#define TYPE(name, c_type)                                                                         \
    typedef c_type name;                                                                           \
    VECTOR(name##x2, name, 2)                                                                      \
    VECTOR(name##x3, name, 3)                                                                      \
    VECTOR(name##x4, name, 4)                                                                      \
    VECTOR(name##x8, name, 8)                                                                      \
    VECTOR(name##x16, name, 16)

TYPE(u8, uint8_t)
TYPE(i8, int8_t)
TYPE(u16, uint16_t)
TYPE(i16, int16_t)
TYPE(u32, uint32_t)
TYPE(i32, int32_t)
TYPE(u64, uint64_t)
TYPE(i64, int64_t)
TYPE(f16, _Float16)
TYPE(bf16, __bf16)
TYPE(f32, float)
TYPE(f64, double)
typedef unsigned __int128 u128;
typedef __int128 i128;

#define INLINE static inline __attribute__((always_inline))
#define CALLED static __attribute__((noinline))

#define AS(type, x)                                                                                \
    __builtin_bit_cast(type, ((void)0, x)) /* of an lvalue, clang 22 ignores a swizzle */
#define CONVERT(type, x) __builtin_convertvector(x, type)
#define EACH(operation, ...) __builtin_elementwise_##operation(__VA_ARGS__)
#define MIN(a, b) EACH(min, a, b)
#define MAX(a, b) EACH(max, a, b)
#define ABS(x) EACH(abs, x)

/* The value at an address which is a multiple of `alignment`. */
#define AT(space, type, alignment, address)                                                        \
    (*({                                                                                           \
        typedef type __attribute__((aligned(alignment))) placed;                                   \
        (space placed *)(address);                                                                 \
    }))

/* Makes the compiler load again what it has just stored. */
#define FORGET __asm__ volatile("" ::: "memory")

/* The result of an overflow builtin, with all its bits flipped if it overflowed. */
#define CHECKED(type, operation, a, b)                                                             \
    ({                                                                                             \
        type result;                                                                               \
        __builtin_##operation##_overflow(a, b, &result) ? (type)~result : result;                  \
    })

#ifdef __AMDGCN__
#include "device.h"
#else
#include "host.h"
#endif

/* A kernel's first statement. */
#define BEGIN                                                                                      \
    const u32 item = ITEM, group = GROUP, thread = group * ITEMS + item;                           \
    GLOBAL slot *const slots = out->slots[thread];                                                 \
    GLOBAL u8 *const global = memory + group * ITEMS * OWN_BYTES

/* These define the variable v<n>. The two sides must agree on each LET. */
#define LET(n, type, ...)                                                                          \
    const type v##n = (type)(__VA_ARGS__);                                                         \
    RECORD(n, type, #__VA_ARGS__)
#define INPUT(n, type, alignment, element)                                                         \
    const type v##n = AT(CONSTANT, type, alignment, &in->element);                                 \
    RECORD_INPUT(n, type)
