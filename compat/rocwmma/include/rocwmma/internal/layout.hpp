/* Which element of a tile each lane holds.
 *
 * A tile is a grid of square blocks, each the size of one instruction's D. Their rows, and their
 * columns, are interleaved. Within a block, a lane's place in its group of lanes picks its row of
 * A, or its column of B or of the accumulator. The other axis is dealt to the groups in runs. */
#ifndef SOFTMMA_ROCWMMA_LAYOUT_HPP
#define SOFTMMA_ROCWMMA_LAYOUT_HPP

#include <algorithm>
#include <numeric>
#include <rocwmma/internal/mapping_util.hpp>

namespace rocwmma::detail {

constexpr uint32_t round_up(uint32_t x, uint32_t multiple) {
    return ceil_div(x, multiple) * multiple;
}

/* 2.x uses only 16-row instructions. */
constexpr uint32_t block_size(uint32_t extent) {
    return ROCWMMA_VERSION_MAJOR == 1 && wave_size == 64 && extent == 32 ? 32 : 16;
}

/* Where the first group's value lies along an axis that is dealt to `groups` in runs. */
constexpr uint32_t dealt(uint32_t value, uint32_t groups, uint32_t run) {
    return value / run * groups * run + value % run;
}

/* An element's is the sum of a layout's `of_lane` and `of_element`. */
struct Position {
    uint32_t row, col;
};

struct Holder {
    uint32_t lane, element;
};

/* The reverse of `dealt`: the group that holds a place, and as which of its values. */
constexpr Holder dealt_to(uint32_t place, uint32_t groups, uint32_t run) {
    return {place / run % groups, place / (run * groups) * run + place % run};
}

/* A or B. `Extent` is the side that is not k, and `Other` is that side of the other input. */
template <bool IsA, uint32_t Extent, uint32_t Other, uint32_t K, class T> struct InputLayout {
    static constexpr uint32_t height = IsA ? Extent : K, width = IsA ? K : Extent;
    static constexpr uint32_t block = block_size(Extent), groups = wave_size / block;
    static constexpr uint32_t blocks = ceil_div(Extent, block);

    /* k is padded until both inputs fill whole registers. */
    static constexpr uint32_t per_register = ceil_div(4, sizeof(T));
    static constexpr uint32_t least_k =
        per_register * std::max(1U, wave_size / round_up(std::min(Extent, Other), 16));
    static constexpr uint32_t share = ceil_div(round_up(K, least_k), groups); /* of a block */
    static constexpr uint32_t size = blocks * share;
    static constexpr bool padded = blocks * block != Extent || share * groups != K;

    /* 1.x loads at most 16 bytes at once. */
    static constexpr uint32_t run =
        ROCWMMA_VERSION_MAJOR == 1 ? std::gcd(share, 16 / sizeof(T)) : share;

    /* How many successive elements lie together in memory. */
    static constexpr uint32_t together(layout_t order) {
        return !padded && IsA == (order == mem_row_major) ? run : 1;
    }

    static constexpr Position oriented(uint32_t across, uint32_t k) {
        return IsA ? Position{across, k} : Position{k, across};
    }
    static constexpr Position of_lane(uint32_t lane) {
        return oriented(lane % block * blocks, lane / block * run);
    }
    static constexpr Position of_element(uint32_t element) {
        return oriented(element / share, dealt(element % share, groups, run));
    }
    static constexpr Holder holder(Position at) {
        uint32_t across = IsA ? at.row : at.col;
        auto [group, value] = dealt_to(IsA ? at.col : at.row, groups, run);
        return {group * block + across / blocks, across % blocks * share + value};
    }
};

template <uint32_t M, uint32_t N, class T> struct AccumulatorLayout {
    static constexpr uint32_t height = M, width = N;
    static constexpr uint32_t block = M == N ? block_size(M) : 16, groups = wave_size / block;
    static constexpr uint32_t block_rows = ceil_div(M, block), block_cols = ceil_div(N, block);
    static constexpr uint32_t share = block / groups; /* of a block */
    static constexpr uint32_t size = block_rows * block_cols * share;
    static constexpr bool padded = M % block || N % block;
    static constexpr uint32_t run = ROCWMMA_ARCH_GFX12                     ? 8
                                    : ROCWMMA_ARCH_GFX11 || sizeof(T) == 8 ? 1
                                                                           : 4;

    static constexpr uint32_t together(layout_t order) {
        return !padded && order == mem_col_major && block_rows == 1 ? std::gcd(run, share) : 1;
    }

    static constexpr Position of_lane(uint32_t lane) {
        return {lane / block * run * block_rows, lane % block * block_cols};
    }
    static constexpr Position of_element(uint32_t element) {
        uint32_t row = dealt(element % share, groups, run), which = element / share;
        return {row * block_rows + which / block_cols, which % block_cols};
    }
    static constexpr Holder holder(Position at) {
        auto [group, value] = dealt_to(at.row / block_rows, groups, run);
        uint32_t which = at.row % block_rows * block_cols + at.col % block_cols;
        return {group * block + at.col / block_cols, which * share + value};
    }
};

template <class Use, uint32_t M, uint32_t N, uint32_t K, class T>
using LayoutOf = std::conditional_t<
    std::is_same_v<Use, accumulator>, AccumulatorLayout<M, N, T>,
    std::conditional_t<std::is_same_v<Use, matrix_a>, InputLayout<true, M, N, K, T>,
                       InputLayout<false, N, M, K, T>>>;

template <class Layout> constexpr Position position_of(uint32_t lane, uint32_t element) {
    Position a = Layout::of_lane(lane), b = Layout::of_element(element);
    return {a.row + b.row, a.col + b.col};
}

/* Otherwise it is padding. */
template <class Layout> constexpr bool is_inside(Position at) {
    return !Layout::padded || (at.row < Layout::height && at.col < Layout::width);
}

} // namespace rocwmma::detail

#endif
