/* Chooses a tile's instruction, and feeds it each lane's values in rocWMMA's order. */
#ifndef SOFTMMA_ROCWMMA_MMA_HPP
#define SOFTMMA_ROCWMMA_MMA_HPP

#include <rocwmma/internal/instructions.hpp>
#include <rocwmma/internal/layout.hpp>

namespace rocwmma::detail {

/* A lane's part of an operand. It converts to whichever vector of its size a builtin takes. */
template <uint32_t Count> struct Registers {
    uint32_t words[Count];

    template <class Vector> SOFTMMA_DEVICE operator Vector() const {
        return __builtin_bit_cast(Vector, *this);
    }
};

/* The type by which instructions are listed. */
template <class T> using Listed = std::conditional_t<std::is_same_v<T, hfloat16_t>, float16_t, T>;

/* CDNA has no 16-bit accumulators: one is widened before each instruction and rounded after. */
template <class A, class C>
using Wide =
    std::conditional_t<ROCWMMA_ARCH_GFX9 && sizeof(C) == 2 && std::is_same_v<Listed<A>, Listed<C>>,
                       float, C>;

/* The depths of the instructions of M rows for these types. Each is a power of two, and so a bit.
 */
template <uint32_t M, class A, class B, class D, uint32_t K = 64> constexpr uint32_t depths() {
    if constexpr (K == 0)
        return 0;
    else
        return (Instruction<M, K, A, B, D>::exists ? K : 0) | depths<M, A, B, D, K / 2>();
}

/* The longest that divides k. Failing that, 2.x pads the shortest with zeros. 0 if there is none.
 */
constexpr uint32_t choose(uint32_t depths, uint32_t k) {
    uint32_t dividing = 0, longer = 0;
    for (uint32_t depth = 1; depth <= depths; depth *= 2) {
        if (!(depths & depth)) continue;
        if (k % depth == 0) dividing = depth;
        if (depth > k && !longer) longer = depth;
    }
    return dividing || ROCWMMA_VERSION_MAJOR == 1 ? dividing : longer;
}

#if ROCWMMA_ARCH_GFX11
/* Every lane needs all of k, so each half-wave follows its own values with the other's: all at
 * once from 1.7 on, and register by register before. */
template <class Layout, uint32_t K, class T>
SOFTMMA_DEVICE auto operand(const T *values, uint32_t step) {
    constexpr uint32_t per_register = Layout::per_register;
    constexpr uint32_t stretch = SOFTMMA_ROCWMMA_VERSION == 16 ? per_register : Layout::share;
    Registers<K / per_register> taken = {};
#pragma unroll
    for (uint32_t r = 0; r < K / per_register; r++) {
        uint32_t position = step * K + r * per_register, &word = taken.words[r];
        uint32_t value = position / (2 * stretch) * stretch + position % stretch;
        if (value >= Layout::share) continue;
        __builtin_memcpy(&word, values + value, sizeof word);
        if (position / stretch % 2)
            word = __builtin_amdgcn_permlanex16(word, word, 0x76543210, 0xfedcba98, true, false);
    }
    return taken;
}
#else
/* What instruction number `step`, of depth K, takes of a lane's values for one block. */
template <class Layout, uint32_t K, class T>
SOFTMMA_DEVICE auto operand(const T *values, uint32_t step) {
    constexpr uint32_t count = K / Layout::groups;
    Registers<count * sizeof(T) / 4> taken = {};
    __builtin_memcpy(&taken, values + step * count,
                     (count < Layout::share ? count : Layout::share) * sizeof(T));
    return taken;
}
#endif

/* Runs one instruction, whose outputs have the type W, on a block's `Count` sums. */
template <class Chosen, class W, uint32_t Count, class In, class C>
SOFTMMA_DEVICE void accumulate(In a, In b, C *sums) {
    constexpr uint32_t stride = ROCWMMA_ARCH_GFX11 ? 4 : sizeof(W); /* gfx11 packs no outputs */
    Registers<Count * stride / 4> c = {};
#pragma unroll
    for (uint32_t i = 0; i < Count; i++) {
        W sum = static_cast<W>(sums[i]);
        __builtin_memcpy(reinterpret_cast<char *>(&c) + i * stride, &sum, sizeof sum);
    }
    c = Chosen::execute(a, b, c);
#pragma unroll
    for (uint32_t i = 0; i < Count; i++) {
        W sum;
        __builtin_memcpy(static_cast<void *>(&sum), reinterpret_cast<char *>(&c) + i * stride,
                         sizeof sum);
        sums[i] = static_cast<C>(sum);
    }
}

/* Adds the product of `a` and `b` to `sums`. The host's pass has no instructions to choose from. */
template <class LayoutA, class LayoutB, class LayoutC, class A, class B, class C>
SOFTMMA_DEVICE void multiply(const A *a, const B *b, C *sums) {
    using W = Wide<A, C>;
    constexpr uint32_t m = LayoutC::block, k = LayoutA::share * LayoutA::groups;
    constexpr uint32_t depth = choose(depths<m, Listed<A>, Listed<B>, Listed<W>>(), k);
    static_assert(depth || ROCWMMA_ARCH_HOST,
                  "the target has no matrix instruction for these types and this K");
    if constexpr (depth != 0) {
        using Chosen = Instruction<m, depth, Listed<A>, Listed<B>, Listed<W>>;
#pragma unroll
        for (uint32_t block = 0; block < LayoutA::blocks * LayoutB::blocks; block++) {
            const A *row = a + block / LayoutB::blocks * LayoutA::share;
            const B *col = b + block % LayoutB::blocks * LayoutB::share;
#pragma unroll
            for (uint32_t step = 0; step < (k + depth - 1) / depth; step++)
                accumulate<Chosen, W, LayoutC::share>(operand<LayoutA, depth>(row, step),
                                                      operand<LayoutB, depth>(col, step),
                                                      sums + block * LayoutC::share);
        }
    }
}

} // namespace rocwmma::detail

#endif
