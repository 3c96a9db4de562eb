/* rocWMMA 1.x's cooperative loads and stores: several waves each move a share of one tile, which
 * fills the start of their fragments. The older forms' split count is ignored. */
#ifndef SOFTMMA_ROCWMMA_COOP_HPP
#define SOFTMMA_ROCWMMA_COOP_HPP

#include <rocwmma/rocwmma.hpp>

namespace rocwmma {
namespace detail {

inline Share share_in_block() {
    return {wave_row() * blockDim.y + wave_col(), blockDim.x / warpSize * blockDim.y};
}

} // namespace detail

template <class Fragment>
inline void load_matrix_coop_sync(Fragment &fragment, const GetDataType_t<Fragment> *data,
                                  uint32_t ld, uint32_t wave_index = detail::share_in_block().index,
                                  uint32_t wave_count = detail::share_in_block().count,
                                  uint32_t /* split_count */ = 0, SOFTMMA_HIP_SITE) {
    detail::load<typename Fragment::layout>(fragment.x, data, ld, detail::order_of<Fragment>(),
                                            {wave_index, wave_count}, site);
}

template <class Fragment>
inline void store_matrix_coop_sync(GetDataType_t<Fragment> *data, const Fragment &fragment,
                                   uint32_t ld,
                                   uint32_t wave_index = detail::share_in_block().index,
                                   uint32_t wave_count = detail::share_in_block().count,
                                   uint32_t /* split_count */ = 0, SOFTMMA_HIP_SITE) {
    detail::store<typename Fragment::layout>(data, fragment.x, ld, detail::order_of<Fragment>(),
                                             {wave_index, wave_count}, site);
}

template <uint32_t WaveCount, uint32_t SplitCount = 0, class Fragment>
inline void load_matrix_coop_sync(Fragment &fragment, const GetDataType_t<Fragment> *data,
                                  uint32_t ld, uint32_t wave_index, SOFTMMA_HIP_SITE) {
    load_matrix_coop_sync(fragment, data, ld, wave_index, WaveCount, SplitCount, site);
}

template <uint32_t WaveCount, uint32_t SplitCount = 0, class Fragment>
inline void store_matrix_coop_sync(GetDataType_t<Fragment> *data, const Fragment &fragment,
                                   uint32_t ld, uint32_t wave_index, SOFTMMA_HIP_SITE) {
    store_matrix_coop_sync(data, fragment, ld, wave_index, WaveCount, SplitCount, site);
}

} // namespace rocwmma

#endif
