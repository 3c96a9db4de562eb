/* Changing what a fragment stands for. Here a fragment's registers do not depend on its layout in
 * memory, and A's are those of its transpose as B, so most of these only copy. */
#ifndef SOFTMMA_ROCWMMA_TRANSFORMS_HPP
#define SOFTMMA_ROCWMMA_TRANSFORMS_HPP

#include <rocwmma/rocwmma.hpp>

namespace rocwmma {
namespace detail {

template <class Tag> struct Transposed;
template <> struct Transposed<matrix_a> {
    using type = matrix_b;
};
template <> struct Transposed<matrix_b> {
    using type = matrix_a;
};
template <> struct Transposed<row_major> {
    using type = col_major;
};
template <> struct Transposed<col_major> {
    using type = row_major;
};

template <class To, class From> inline To relabel(const From &from) {
    static_assert(To::num_elements == From::num_elements, "the fragments differ in size");
    To to;
    std::copy_n(from.x, To::num_elements, to.x);
    return to;
}

} // namespace detail

template <class Layout> using orthogonal_layout_t = typename detail::Transposed<Layout>::type;

template <class F>
using apply_transpose_t =
    fragment<typename detail::Transposed<typename F::use>::type, F::n, F::m, F::k, GetDataType_t<F>,
             orthogonal_layout_t<typename F::data_layout>, typename F::scheduler>;

template <class F, class Layout>
using apply_data_layout_t =
    fragment<typename F::use, F::m, F::n, F::k, GetDataType_t<F>, Layout, typename F::scheduler>;

/* A matrix with a row for each of a lane's elements, and a column for each lane. */
template <class F>
using apply_register_file_t =
    fragment<matrix_b, warpSize, warpSize, F::layout::size, GetDataType_t<F>,
             typename F::data_layout, typename F::scheduler>;

template <class F> inline apply_transpose_t<F> apply_transpose(const F &from) {
    return detail::relabel<apply_transpose_t<F>>(from);
}

template <class Layout, class F>
inline apply_data_layout_t<F, Layout> apply_data_layout(const F &from) {
    return detail::relabel<apply_data_layout_t<F, Layout>>(from);
}

template <class F> inline apply_register_file_t<F> to_register_file(const F &from) {
    return detail::relabel<apply_register_file_t<F>>(from);
}

template <class To> inline To from_register_file(const apply_register_file_t<To> &from) {
    return detail::relabel<To>(from);
}

/* Between A and B this keeps the registers, and so transposes. To or from an accumulator it keeps
 * the matrix, which moves elements between lanes. */
template <class To, class From> inline To apply_fragment(const From &from, SOFTMMA_HIP_SITE) {
    if constexpr (std::is_same_v<typename To::use, accumulator> ==
                  std::is_same_v<typename From::use, accumulator>) {
        return detail::relabel<To>(from);
    } else {
        static_assert(To::height() == From::height() && To::width() == From::width(),
                      "the fragments differ in shape");
        static thread_local GetDataType_t<From> matrix[From::height() * From::width()];
        To to;
        store_matrix_sync(matrix, from, From::width(), mem_row_major, site);
        load_matrix_sync(to, matrix, From::width(), mem_row_major, site);
        return to;
    }
}

/* ---- 1.x's spellings ---- */

template <class F> using ApplyTranspose_t = apply_transpose_t<F>;
template <class F, class Layout> using ApplyDataLayout_t = apply_data_layout_t<F, Layout>;
template <class F> using ApplyRegisterFile_t = apply_register_file_t<F>;

template <class F> inline auto applyTranspose(const F &from) {
    return apply_transpose(from);
}

template <class Layout, uint32_t WaveCount = 1, class F>
inline auto applyDataLayout(const F &from) {
    return apply_data_layout<Layout>(from);
}

} // namespace rocwmma

#endif
