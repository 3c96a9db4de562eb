/* Which element of a tile each lane holds, and moving those elements to and from memory.
 *
 * A tile is a grid of square blocks, each the size of one instruction's D. Their rows, and their
 * columns, are interleaved. Within a block, a lane's place in its group of lanes picks its row of
 * A, or its column of B or of the accumulator. The other axis is dealt to the groups in runs. */
#ifndef SOFTMMA_ROCWMMA_LAYOUT_HPP
#define SOFTMMA_ROCWMMA_LAYOUT_HPP

#include <numeric>
#include <rocwmma/internal/mapping_util.hpp>

namespace rocwmma::detail {

constexpr uint32_t round_up(uint32_t x, uint32_t multiple) {
    return ceil_div(x, multiple) * multiple;
}

/* 2.x uses only 16-row instructions. */
constexpr uint32_t block_size(uint32_t extent) {
    return ROCWMMA_VERSION_MAJOR == 1 && ROCWMMA_ARCH_GFX9 && extent == 32 ? 32 : 16;
}

/* Where a group's value lies along an axis that is dealt to `groups` in runs. */
constexpr size_t dealt(size_t value, size_t group, size_t groups, size_t run) {
    return (value / run * groups + group) * run + value % run;
}

struct Position {
    size_t row, col;
};

/* A or B. `Extent` is the side that is not k, and `Other` is that side of the other input. */
template <bool IsA, uint32_t Extent, uint32_t Other, uint32_t K, class T> struct InputLayout {
    static constexpr uint32_t height = IsA ? Extent : K, width = IsA ? K : Extent;
    static constexpr uint32_t block = block_size(Extent), groups = warpSize / block;
    static constexpr uint32_t blocks = ceil_div(Extent, block);

    /* k is padded until both inputs fill whole registers. */
    static constexpr uint32_t per_register = ceil_div(4, sizeof(T));
    static constexpr uint32_t least_k =
        per_register * std::max(1U, warpSize / round_up(std::min(Extent, Other), 16));
    static constexpr uint32_t share = ceil_div(round_up(K, least_k), groups); /* of a block */
    static constexpr uint32_t size = blocks * share;
    static constexpr bool padded = blocks * block != Extent || share * groups != K;

    /* 1.x loads at most 16 bytes at once. */
    static constexpr uint32_t run =
        ROCWMMA_VERSION_MAJOR == 1 ? std::gcd(share, 16 / sizeof(T)) : share;

    /* Whether each run lies together in memory. */
    static constexpr bool is_contiguous(layout_t order) {
        return !padded && IsA == (order == mem_row_major);
    }

    static constexpr Position position(uint32_t lane, size_t element) {
        size_t across = lane % block * blocks + element / share;
        size_t k = dealt(element % share, lane / block, groups, run);
        return IsA ? Position{across, k} : Position{k, across};
    }
};

template <uint32_t M, uint32_t N, class T> struct AccumulatorLayout {
    static constexpr uint32_t height = M, width = N;
    static constexpr uint32_t block = M == N ? block_size(M) : 16, groups = warpSize / block;
    static constexpr uint32_t block_rows = ceil_div(M, block), block_cols = ceil_div(N, block);
    static constexpr uint32_t share = block / groups; /* of a block */
    static constexpr uint32_t size = block_rows * block_cols * share;
    static constexpr bool padded = M % block || N % block;
    static constexpr uint32_t run = ROCWMMA_ARCH_GFX12                     ? 8
                                    : ROCWMMA_ARCH_GFX11 || sizeof(T) == 8 ? 1
                                                                           : 4;

    static constexpr bool is_contiguous(layout_t) { return false; }

    static constexpr Position position(uint32_t lane, size_t element) {
        size_t row = dealt(element % share, lane / block, groups, run), which = element / share;
        return {row * block_rows + which / block_cols,
                lane % block * block_cols + which % block_cols};
    }
};

template <class Use, uint32_t M, uint32_t N, uint32_t K, class T>
using LayoutOf = std::conditional_t<
    std::is_same_v<Use, accumulator>, AccumulatorLayout<M, N, T>,
    std::conditional_t<std::is_same_v<Use, matrix_a>, InputLayout<true, M, N, K, T>,
                       InputLayout<false, N, M, K, T>>>;

/* Calls visit(i, offset in memory) for the lane's i-th element of the share, unless it is padding.
 */
template <class Layout, class Visit>
inline void for_each_element(Share share, layout_t order, size_t ld, Visit visit) {
    uint32_t count = ceil_div(Layout::size, share.count);
    if (share.index >= share.count) return;
    for (uint32_t i = 0; i < count && share.index * count + i < Layout::size; i++) {
        auto [row, col] = Layout::position(softmma_hip_lane, share.index * count + i);
        if (!Layout::padded || (row < Layout::height && col < Layout::width))
            visit(i, order == mem_row_major ? row * ld + col : col * ld + row);
    }
}

/* On a GPU a wave's lanes move together, so they may pass data through memory with no barrier.
 * Here they must meet around each access. Only a load from global memory, in a block with no
 * shared memory, goes without, which makes a simple GEMM several times as fast. */
template <class Layout, class T>
inline void load(T *elements, const T *data, size_t ld, layout_t order, Share share,
                 softmma::hip::Site site) {
    bool meets = softmma_hip_this_wave->shared_bytes;
    if (meets) softmma::hip::exchange(0, site);
    if (Layout::padded) std::fill_n(elements, ceil_div(Layout::size, share.count), T());
    if (share.count == 1 && Layout::is_contiguous(order))
        for_each_element<Layout>(share, order, ld, [=](uint32_t i, size_t at) {
            if (i % Layout::run == 0)
                __builtin_memcpy(static_cast<void *>(elements + i), data + at,
                                 Layout::run * sizeof(T));
        });
    else
        for_each_element<Layout>(share, order, ld,
                                 [=](uint32_t i, size_t at) { elements[i] = data[at]; });
    if (meets) softmma::hip::exchange(0, site);
}

template <class Layout, class T>
inline void store(T *data, const T *elements, size_t ld, layout_t order, Share share,
                  softmma::hip::Site site) {
    softmma::hip::exchange(0, site);
    for_each_element<Layout>(share, order, ld,
                             [=](uint32_t i, size_t at) { data[at] = elements[i]; });
    softmma::hip::exchange(0, site);
}

} // namespace rocwmma::detail

#endif
