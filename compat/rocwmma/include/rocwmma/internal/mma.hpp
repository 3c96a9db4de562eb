/* Chooses a tile's instruction, and feeds it each lane's values in rocWMMA's order. */
#ifndef SOFTMMA_ROCWMMA_MMA_HPP
#define SOFTMMA_ROCWMMA_MMA_HPP

#include <rocwmma/internal/layout.hpp>

namespace rocwmma::detail {

using softmma::hip::Instruction;

/* RDNA's integer instructions are listed as unsigned, and a modifier makes them signed. */
constexpr bool takes(softmma_format listed, softmma_format given) {
    return listed == given || (listed == SOFTMMA_U8 && given == SOFTMMA_I8);
}

/* CDNA has no 16-bit accumulators: one is widened before each instruction and rounded after. */
template <class A, class C>
using Wide = std::conditional_t<ROCWMMA_ARCH_GFX9 && sizeof(C) == 2 && format_of<A> == format_of<C>,
                                float, C>;

/* The longest instruction that divides k. Failing that, 2.x pads the shortest with zeros. The
 * result's k is 0 if there is none. */
constexpr Instruction choose(uint32_t m, uint32_t k, softmma_format a, softmma_format b,
                             softmma_format d) {
    Instruction dividing = {}, longer = {};
    for (const Instruction &each : softmma::hip::dense_instructions) {
        if (each.m != m || !takes(each.a, a) || !takes(each.b, b) || each.d != d) continue;
        if (k % each.k == 0 && each.k > dividing.k) dividing = each;
        if (each.k > k && (!longer.k || each.k < longer.k)) longer = each;
    }
    return dividing.k || ROCWMMA_VERSION_MAJOR == 1 ? dividing : longer;
}

/* Puts in place what instruction number `step`, of depth K, takes of one block's values. */
template <class Layout, uint32_t K, class T>
inline void feed(uint32_t *image, const T *values, uint32_t step) {
    constexpr uint32_t share = Layout::share;
    int lane = softmma::hip::own_lane();
    if constexpr (ROCWMMA_ARCH_GFX11) {
        /* Every lane needs all of k, so each half-wave follows its own values with the other's:
         * all at once from 1.7 on, and register by register before. */
        constexpr uint32_t per_register = Layout::per_register;
        constexpr uint32_t stretch = SOFTMMA_ROCWMMA_VERSION == 16 ? per_register : share;
        for (uint32_t r = 0; r < K / per_register; r++) {
            uint32_t position = step * K + r * per_register, word = 0;
            uint32_t value = position / (2 * stretch) * stretch + position % stretch;
            if (value < share) __builtin_memcpy(&word, values + value, sizeof word);
            image[r * warpSize + (lane ^ position / stretch % 2 * 16)] = word;
        }
    } else {
        constexpr uint32_t count = K / Layout::groups;
        T taken[count] = {};
        __builtin_memcpy(taken, values + step * count, std::min(count, share) * sizeof(T));
        softmma::hip::scatter(image, lane, taken);
    }
}

/* gfx11 gives each 16-bit output a register of its own. */
template <class T> struct alignas(ROCWMMA_ARCH_GFX11 ? 4 : alignof(T)) Output {
    T value;
};

template <class W, uint32_t Count, class C>
inline void accumulate(const char *instruction, C *sums, softmma::hip::Site site) {
    softmma::hip::Modifiers modifiers = {};
    if (!ROCWMMA_ARCH_GFX9 && std::is_integral_v<C>) {
        modifiers.flags = SOFTMMA_CLAMP;
        modifiers.neg = SOFTMMA_SIGNED_A | SOFTMMA_SIGNED_B;
    }
    Output<W> outputs[Count];
    for (uint32_t i = 0; i < Count; i++)
        outputs[i].value = static_cast<W>(sums[i]);
    softmma::hip::accumulate(instruction, modifiers, outputs, site);
    for (uint32_t i = 0; i < Count; i++)
        sums[i] = static_cast<C>(outputs[i].value);
}

/* Adds the product of `a` and `b` to `sums`. */
template <class LayoutA, class LayoutB, class LayoutC, class A, class B, class C>
inline void multiply(const A *a, const B *b, C *sums, softmma::hip::Site site) {
    constexpr uint32_t k = LayoutA::share * LayoutA::groups;
    constexpr Instruction instruction =
        choose(LayoutC::block, k, format_of<A>, format_of<B>, format_of<Wide<A, C>>);
    static_assert(instruction.k, "the target has no matrix instruction for these types and this K");
    if constexpr (instruction.k != 0)
        for (uint32_t block = 0; block < LayoutA::blocks * LayoutB::blocks; block++)
            for (uint32_t step = 0; step < ceil_div(k, instruction.k); step++) {
                const A *row = a + block / LayoutB::blocks * LayoutA::share;
                const B *col = b + block % LayoutB::blocks * LayoutB::share;
                feed<LayoutA, instruction.k>(softmma_hip_this_wave->a, row, step);
                feed<LayoutB, instruction.k>(softmma_hip_this_wave->b, col, step);
                accumulate<Wide<A, C>, LayoutC::share>(instruction.name,
                                                       sums + block * LayoutC::share, site);
            }
}

} // namespace rocwmma::detail

#endif
