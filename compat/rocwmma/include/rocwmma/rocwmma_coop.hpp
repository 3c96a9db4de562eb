/* rocWMMA 1.x's cooperative loads and stores: several waves each move a share of one tile, which
 * fills the start of their fragments. The older forms' split count is ignored. */
#ifndef SOFTMMA_ROCWMMA_COOP_HPP
#define SOFTMMA_ROCWMMA_COOP_HPP

#include <rocwmma/rocwmma.hpp>

namespace rocwmma {
namespace detail {

SOFTMMA_DEVICE Share share_in_block() {
    return {wave_row() * blockDim.y + wave_col(), blockDim.x / wave_size * blockDim.y};
}

template <Direction Way, uint32_t Waves, class Fragment, class T>
SOFTMMA_DEVICE void move_together(Fragment &fragment, T *data, uint32_t ld, Share share) {
    move_share<Way, typename Fragment::layout, Waves>(fragment.x, data, ld, order_of<Fragment>(),
                                                      share);
}

} // namespace detail

template <class Fragment>
SOFTMMA_DEVICE void load_matrix_coop_sync(Fragment &fragment, const GetDataType_t<Fragment> *data,
                                          uint32_t ld,
                                          uint32_t wave_index = detail::share_in_block().index,
                                          uint32_t wave_count = detail::share_in_block().count,
                                          uint32_t /* split_count */ = 0) {
    detail::move_together<detail::Direction::load, 0>(fragment, data, ld, {wave_index, wave_count});
}

template <class Fragment>
SOFTMMA_DEVICE void store_matrix_coop_sync(GetDataType_t<Fragment> *data, const Fragment &fragment,
                                           uint32_t ld,
                                           uint32_t wave_index = detail::share_in_block().index,
                                           uint32_t wave_count = detail::share_in_block().count,
                                           uint32_t /* split_count */ = 0) {
    detail::move_together<detail::Direction::store, 0>(fragment, data, ld,
                                                       {wave_index, wave_count});
}

template <uint32_t WaveCount, uint32_t SplitCount = 0, class Fragment>
SOFTMMA_DEVICE void load_matrix_coop_sync(Fragment &fragment, const GetDataType_t<Fragment> *data,
                                          uint32_t ld, uint32_t wave_index) {
    detail::move_together<detail::Direction::load, WaveCount>(fragment, data, ld,
                                                              {wave_index, WaveCount});
}

template <uint32_t WaveCount, uint32_t SplitCount = 0, class Fragment>
SOFTMMA_DEVICE void store_matrix_coop_sync(GetDataType_t<Fragment> *data, const Fragment &fragment,
                                           uint32_t ld, uint32_t wave_index) {
    detail::move_together<detail::Direction::store, WaveCount>(fragment, data, ld,
                                                               {wave_index, WaveCount});
}

} // namespace rocwmma

#endif
