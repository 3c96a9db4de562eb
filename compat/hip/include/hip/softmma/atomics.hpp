/* HIP's atomics. Blocks run on several threads, so these are the host's.
 *
 * One that changes nothing may be a lane polling for another, which must then get its turn. */
#ifndef SOFTMMA_HIP_ATOMICS_HPP
#define SOFTMMA_HIP_ATOMICS_HPP

#include <hip/softmma/wave.h>
#include <type_traits>

namespace softmma::hip {

/* A parameter of this type converts its argument to T, and plays no part in deducing T. */
template <class T> using Like = std::common_type_t<T>;

/* Replaces the value at `address` by change(it), and returns what it was. */
template <class T, class Change> T update(T *address, Change change) {
    T old, changed;
    __atomic_load(address, &old, __ATOMIC_SEQ_CST);
    do
        changed = change(old);
    while (!__atomic_compare_exchange(address, &old, &changed, true, __ATOMIC_SEQ_CST,
                                      __ATOMIC_SEQ_CST));
    if (!__builtin_memcmp(&old, &changed, sizeof old)) softmma_hip_yield(true);
    return old;
}

template <class T> std::remove_cv_t<T> poll(T *address) {
    std::remove_cv_t<T> value;
    softmma_hip_yield(true);
    __atomic_load(address, &value, __ATOMIC_SEQ_CST);
    return value;
}

} // namespace softmma::hip

#define SOFTMMA_HIP_ATOMIC(name, expression)                                                       \
    template <class T> T name(T *address, softmma::hip::Like<T> value) {                           \
        return softmma::hip::update(address,                                                       \
                                    [=]([[maybe_unused]] T old) { return T(expression); });        \
    }                                                                                              \
    template <class T> T name##_system(T *address, softmma::hip::Like<T> value) {                  \
        return name(address, value);                                                               \
    }
SOFTMMA_HIP_ATOMIC(atomicAdd, old + value)
SOFTMMA_HIP_ATOMIC(unsafeAtomicAdd, old + value)
SOFTMMA_HIP_ATOMIC(safeAtomicAdd, old + value)
SOFTMMA_HIP_ATOMIC(atomicAddNoRet, old + value)
SOFTMMA_HIP_ATOMIC(atomicSub, old - value)
SOFTMMA_HIP_ATOMIC(atomicExch, value)
SOFTMMA_HIP_ATOMIC(atomicMin, value < old ? value : old)
SOFTMMA_HIP_ATOMIC(atomicMax, old < value ? value : old)
SOFTMMA_HIP_ATOMIC(atomicAnd, (old & value))
SOFTMMA_HIP_ATOMIC(atomicOr, (old | value))
SOFTMMA_HIP_ATOMIC(atomicXor, (old ^ value))
SOFTMMA_HIP_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
SOFTMMA_HIP_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
#undef SOFTMMA_HIP_ATOMIC

template <class T>
T atomicCAS(T *address, softmma::hip::Like<T> expected, softmma::hip::Like<T> value) {
    return softmma::hip::update(address, [&](T old) {
        return __builtin_memcmp(&old, &expected, sizeof old) ? old : value;
    });
}

template <class T>
T atomicCAS_system(T *address, softmma::hip::Like<T> expected, softmma::hip::Like<T> value) {
    return atomicCAS(address, expected, value);
}

/* clang's forms with an order and a scope. Every atomic here is as strong as any of them. */
#define __HIP_MEMORY_SCOPE_SINGLETHREAD 1
#define __HIP_MEMORY_SCOPE_WAVEFRONT 2
#define __HIP_MEMORY_SCOPE_WORKGROUP 3
#define __HIP_MEMORY_SCOPE_AGENT 4
#define __HIP_MEMORY_SCOPE_SYSTEM 5
#define __hip_atomic_load(address, ...) softmma::hip::poll(address)
#define __hip_atomic_store(address, value, ...) (void)atomicExch(address, value)
#define __hip_atomic_exchange(address, value, ...) atomicExch(address, value)
#define __hip_atomic_fetch_add(address, value, ...) atomicAdd(address, value)
#define __hip_atomic_fetch_min(address, value, ...) atomicMin(address, value)
#define __hip_atomic_fetch_max(address, value, ...) atomicMax(address, value)
#define __hip_atomic_fetch_and(address, value, ...) atomicAnd(address, value)
#define __hip_atomic_fetch_or(address, value, ...) atomicOr(address, value)
#define __hip_atomic_fetch_xor(address, value, ...) atomicXor(address, value)

#endif
