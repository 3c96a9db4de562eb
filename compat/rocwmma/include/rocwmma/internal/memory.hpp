/* Moves a lane's elements to and from memory.
 *
 * Loops have constant bounds and are unrolled, so that a fragment can stay in registers. */
#ifndef SOFTMMA_ROCWMMA_MEMORY_HPP
#define SOFTMMA_ROCWMMA_MEMORY_HPP

#include <rocwmma/internal/layout.hpp>

namespace rocwmma::detail {

enum class Direction : uint8_t { load, store };

template <layout_t Order> SOFTMMA_DEVICE size_t offset_of(Position at, size_t ld) {
    return Order == mem_row_major ? at.row * ld + at.col : at.col * ld + at.row;
}

/* `Most` is the most elements that a share can have, and `Run` lie together in memory. */
template <Direction Way, class Layout, layout_t Order, uint32_t Most, uint32_t Run, class Element,
          class Stored>
SOFTMMA_DEVICE void move_runs(Element *elements, Stored *data, size_t ld, Share share) {
    if (share.index >= share.count) return;
    uint32_t count = (Layout::size + share.count - 1) / share.count, first = share.index * count;
    /* A place is the sum of the lane's part and the element's, which is mostly a constant. */
    uint32_t lane = own_lane();
    data += offset_of<Order>(Layout::of_lane(lane), ld);
    /* LLVM would hoist the load out of a `for` of one turn, and it would lose its line. */
    uint32_t i = 0;
#pragma unroll
    do {
        if (i >= count || first + i >= Layout::size) continue;
        bool inside = is_inside<Layout>(position_of<Layout>(lane, first + i));
        Stored *place = data + offset_of<Order>(Layout::of_element(first + i), ld);
        if constexpr (Way == Direction::store) {
            if (inside) copy<Run>(place, elements + i);
        } else {
            Element run[Run];
            __builtin_memset(static_cast<void *>(run), 0, sizeof run);
            if (inside) copy<Run>(run, place);
            copy<Run>(elements + i, run);
        }
    } while ((i += Run) < Most);
}

/* `Waves` is the share's count if that is a constant, and otherwise 0. */
template <Direction Way, class Layout, uint32_t Waves, class Element, class Stored>
SOFTMMA_DEVICE void move_share(Element *elements, Stored *data, size_t ld, layout_t order,
                               Share share) {
    constexpr uint32_t most = ceil_div(Layout::size, Waves ? Waves : 1);
    constexpr uint32_t unit = Waves ? most : 1; /* every share starts at a multiple */
    constexpr uint32_t by_rows = std::gcd(unit, Layout::together(mem_row_major));
    constexpr uint32_t by_cols = std::gcd(unit, Layout::together(mem_col_major));
    if (order == mem_row_major)
        move_runs<Way, Layout, mem_row_major, most, by_rows>(elements, data, ld, share);
    else
        move_runs<Way, Layout, mem_col_major, most, by_cols>(elements, data, ld, share);
}

} // namespace rocwmma::detail

#endif
