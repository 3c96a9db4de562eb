/* The words of program.h, for the host. Its threads take turns, each running to its next barrier.
 */
#include <fenv.h>

#define GLOBAL
#define SHARED
#define CONSTANT
#define GENERIC

#define KERNEL(name) void name(const inputs *in, outputs *out, u8 *memory)
#define ITEM host_item
#define GROUP host_group

/* The generator defines FORMAT_<type> as that type's part of a description. */
#define KEEP(n, type, source, is_input)                                                            \
    static const description about##n = {source, __LINE__, FORMAT_##type, is_input};               \
    keep(slots, n, &v##n, &about##n)
#define RECORD(n, type, source) KEEP(n, type, source, false)
#define RECORD_INPUT(n, type) KEEP(n, type, "an input", true)

static void keep(slot *slots, int n, const void *value, const description *about) {
    __builtin_memcpy(&slots[n], value, about->element_bytes * about->elements);
    descriptions[n] = *about;
}

#define EITHER(device, host) (host)

static _Alignas(16) u8 shared[ITEMS * OWN_BYTES];

#define barrier host_barrier
#define disguised(pointer) (pointer)
#define HELD(x) (x)

/* ---- Floats ---- */

/* The compiler calls these two, which libgcc has only since GCC 13. */
bf16 __truncsfbf2(f32 x) {
    const u32 bits = AS(u32, x);
    return AS(bf16, (u16)(x != x ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16));
}

/* The step to f32 rounds to odd, so that the second rounding is that of the exact value. */
bf16 __truncdfbf2(f64 x) {
    const f32 near = (f32)x;
    if (near == x || x != x) return __truncsfbf2(near);
    return __truncsfbf2(AS(f32, (AS(u32, near) - (ABS((f64)near) > ABS(x))) | 1));
}

/* IEEE 754's minimum and minimumNumber, in which -0 is less than +0. */
static f64 minimum(f64 a, f64 b) {
    return a != a || b != b ? a + b : a < b || (a == b && __builtin_signbit(a)) ? a : b;
}

static f64 minimum_number(f64 a, f64 b) {
    return a != a ? b : b != b ? a : minimum(a, b);
}

/* A sum of f16s' products that f64 cannot hold is too far from any tie to be rounded wrongly. */
static f64 fused(int bytes, f64 a, f64 b, f64 c) {
    return bytes == 4 ? __builtin_fmaf(a, b, c) : __builtin_fma(a, b, c);
}

/* These take a scalar or a vector, and compute each element in f64. */
#define ELEMENT(v)                                                                                 \
    __typeof__(_Generic(v,                                                                         \
                   f16x2: (f16)0,                                                                  \
                   f16x4: (f16)0,                                                                  \
                   bf16x2: (bf16)0,                                                                \
                   f32x2: (f32)0,                                                                  \
                   f32x4: (f32)0,                                                                  \
                   f64x2: (f64)0,                                                                  \
                   default: v))
#define BY_ELEMENT(a, b, c, expression)                                                            \
    ({                                                                                             \
        __auto_type all = +(a);                                                                    \
        __typeof__(all) operands[] = {all, b, c};                                                  \
        typedef ELEMENT(all) element;                                                              \
        for (unsigned i = 0; i < sizeof all / sizeof(element); i++) {                              \
            const f64 x = ((element *)&operands[0])[i], y = ((element *)&operands[1])[i],          \
                      z = ((element *)&operands[2])[i];                                            \
            ((element *)&all)[i] = (element)(expression);                                          \
        }                                                                                          \
        all;                                                                                       \
    })
#define QUIET(x) (x)
#define FMA(a, b, c) BY_ELEMENT(a, b, c, fused(sizeof(element), x, y, z))
#define MINIMUM(a, b) BY_ELEMENT(a, b, 0, minimum(x, y))
#define MAXIMUM(a, b) BY_ELEMENT(a, b, 0, -minimum(-x, -y))
#define MINNUM(a, b) BY_ELEMENT(a, b, 0, minimum_number(x, y))
#define MAXNUM(a, b) BY_ELEMENT(a, b, 0, -minimum_number(-x, -y))

/* `host` sees the operands as x, y and z. Bit 4 of `mode` keeps subnormal operands, and bit 5 keeps
 * subnormal results. A result that is the least normal only on the subnormals' coarser grid is
 * flushed too, which computing twice its value shows. */
#define FLUSHED(keep, x) (!(keep) && __builtin_issubnormal(x) ? (__typeof__(x))(x * 0) : x)
#define LEAST_NORMAL(type) _Generic((type)0, f16: 0x1p-14, f32: 0x1p-126, f64: 0x1p-1022)
#define IN_MODE(mode, type, instruction, host, a, b, c)                                            \
    ({                                                                                             \
        volatile type times[3];                                                                    \
        fesetround((int[]){FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}[mode & 3]);        \
        for (int n = 1; n <= 2; n++) {                                                             \
            const __typeof__(a) x = n * FLUSHED(mode & 16, a), y = FLUSHED(mode & 16, b),          \
                                z = n * FLUSHED(mode & 16, c);                                     \
            times[n] = host;                                                                       \
        }                                                                                          \
        fesetround(FE_TONEAREST);                                                                  \
        const f64 once = times[1], twice = times[2], least = LEAST_NORMAL(type);                   \
        const bool is_tiny = ABS(once) < least || (ABS(once) == least && ABS(twice) < 2 * least);  \
        is_tiny && !(mode & 32) ? once * 0 : once;                                                 \
    })

static f16 toward_zero(f32 x) {
    const f16 near = (f16)x;
    return ABS((f32)near) > ABS(x) ? AS(f16, (u16)(AS(u16, near) - 1)) : near;
}

/* What a GPU's conversions give: the nearest integer in range toward zero, or 0 for a NaN. */
static i64 saturated(f64 x, i64 low, i64 high) {
    return x != x ? 0 : x < low ? low : x > high ? high : (i64)x;
}

/* ---- Bytes ---- */

static u32 differences(u32 a, u32 b, int bits, bool skips_zeros) {
    u32 sum = 0;
    for (int at = 0; at < 32; at += bits) {
        const int x = a >> at & ((1 << bits) - 1), y = b >> at & ((1 << bits) - 1);
        sum += skips_zeros && !y ? 0 : ABS(x - y);
    }
    return sum;
}

static i64 dot(u32 a, bool a_is_signed, u32 b, bool b_is_signed, int bits) {
    i64 sum = 0;
    for (int up = 0; up < 32; up += bits)
        sum += ((a_is_signed ? (i64)(i32)(a << up) : a << up) >> (32 - bits)) *
               ((b_is_signed ? (i64)(i32)(b << up) : b << up) >> (32 - bits));
    return sum;
}

static u32 permuted(u64 bytes, u8x4 selectors) {
    u8x4 result;
    for (int i = 0; i < 4; i++) {
        const int s = selectors[i];
        result[i] = s < 8    ? bytes >> 8 * s
                    : s < 12 ? -(bytes >> (16 * (s - 8) + 15) & 1)
                             : -(s > 12);
    }
    return AS(u32, result);
}

/* Bit i of the result is `expression`. */
#define BY_BIT(bits, expression)                                                                   \
    ({                                                                                             \
        u64 all = 0;                                                                               \
        for (int i = 0; i < bits; i++)                                                             \
            all |= (u64)((expression) & 1) << i;                                                   \
        all;                                                                                       \
    })

/* ---- Waves ---- */

typedef struct wave {
    u32 x[LANES];
    bool on[LANES];
} wave;

/* Returns when every thread of the workgroup has given its part. */
static const wave *gather(bool active, u32 value) {
    static wave waves[ITEMS / LANES];
    barrier();
    wave *own = &waves[ITEM / LANES];
    own->x[ITEM % LANES] = value;
    own->on[ITEM % LANES] = active;
    barrier();
    return own;
}

/* `host` sees the whole wave as `w`, and its own place there as `lane`. */
#define ACROSS(active, value, device, host)                                                        \
    ({                                                                                             \
        const u32 x = value, lane = item % LANES;                                                  \
        const wave *w = gather(active, x);                                                         \
        w->on[lane] ? (u32)(host) : 0;                                                             \
    })

static u32 lane_or(const wave *w, int lane, u32 otherwise) {
    return lane >= 0 && w->on[lane] ? w->x[lane] : otherwise;
}

static u64 ballot(const wave *w) {
    u64 mask = 0;
    for (int i = 0; i < LANES; i++)
        mask |= (u64)(w->on[i] && w->x[i]) << i;
    return mask;
}

/* Folds the active lanes' values, lowest first, each as `b` into `a`. */
#define FOLD(type, expression)                                                                     \
    ({                                                                                             \
        int i = 0;                                                                                 \
        while (!w->on[i])                                                                          \
            i++;                                                                                   \
        type a = w->x[i];                                                                          \
        while (++i < LANES) {                                                                      \
            const type b = w->x[i];                                                                \
            a = w->on[i] ? expression : a;                                                         \
        }                                                                                          \
        a;                                                                                         \
    })
