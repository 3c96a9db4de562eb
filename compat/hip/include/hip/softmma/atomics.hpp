/* HIP's atomics. Blocks run on several threads, so these are the host's. */
#ifndef SOFTMMA_HIP_ATOMICS_HPP
#define SOFTMMA_HIP_ATOMICS_HPP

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
    return old;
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
    __atomic_compare_exchange(address, &expected, &value, false, __ATOMIC_SEQ_CST,
                              __ATOMIC_SEQ_CST);
    return expected;
}

template <class T>
T atomicCAS_system(T *address, softmma::hip::Like<T> expected, softmma::hip::Like<T> value) {
    return atomicCAS(address, expected, value);
}

#endif
