/* Changing what a fragment stands for. Here a fragment's registers do not depend on its layout in
 * memory, and A's are those of its transpose as B, so most of these only copy. */
#ifndef SOFTMMA_ROCWMMA_TRANSFORMS_HPP
#define SOFTMMA_ROCWMMA_TRANSFORMS_HPP

#include <rocwmma/rocwmma.hpp>
#include <utility>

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

/* Those of From's elements that some lane's `element` of To is, in some other lane. */
template <class To, class From> struct Sources {
    uint32_t elements[wave_size] = {}, count = 0;

    constexpr explicit Sources(uint32_t element) {
        bool listed[From::size] = {};
        for (uint32_t lane = 0; lane < wave_size; lane++) {
            Position at = position_of<To>(lane, element);
            if (!is_inside<To>(at)) continue;
            uint32_t source = From::holder(at).element;
            if (!listed[source]) elements[count++] = source;
            listed[source] = true;
        }
    }
};

template <class T> SOFTMMA_DEVICE T from_lane(T value, uint32_t lane) {
    int words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof value);
    for (int &word : words)
        word = __builtin_amdgcn_ds_bpermute(static_cast<int>(4 * lane), word);
    __builtin_memcpy(static_cast<void *>(&value), words, sizeof value);
    return value;
}

/* A lane cannot ask another for a register by its number, so all pass round each that is wanted. */
template <class To, class From, uint32_t Element, class T> SOFTMMA_DEVICE T fetch(const T *from) {
    constexpr Sources<To, From> sources(Element);
    Position at = position_of<To>(own_lane(), Element);
    Holder holder = From::holder(at);
    T found = {};
#pragma unroll
    for (uint32_t i = 0; i < sources.count; i++) {
        T value = from_lane(from[sources.elements[i]], holder.lane);
        if (holder.element == sources.elements[i] && is_inside<To>(at)) found = value;
    }
    return found;
}

/* The same matrix in another layout. */
template <class To, class From, uint32_t... Elements>
SOFTMMA_DEVICE To rearrange(const From &from, std::integer_sequence<uint32_t, Elements...>) {
    return {{fetch<typename To::layout, typename From::layout, Elements>(from.x)...}};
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
    fragment<matrix_b, detail::wave_size, detail::wave_size, F::layout::size, GetDataType_t<F>,
             typename F::data_layout, typename F::scheduler>;

template <class F> SOFTMMA_DEVICE apply_transpose_t<F> apply_transpose(const F &from) {
    return detail::relabel<apply_transpose_t<F>>(from);
}

template <class Layout, class F>
SOFTMMA_DEVICE apply_data_layout_t<F, Layout> apply_data_layout(const F &from) {
    return detail::relabel<apply_data_layout_t<F, Layout>>(from);
}

template <class F> SOFTMMA_DEVICE apply_register_file_t<F> to_register_file(const F &from) {
    return detail::relabel<apply_register_file_t<F>>(from);
}

template <class To> SOFTMMA_DEVICE To from_register_file(const apply_register_file_t<To> &from) {
    return detail::relabel<To>(from);
}

/* Between A and B this keeps the registers, and so transposes. To or from an accumulator it keeps
 * the matrix, which moves elements between lanes. */
template <class To, class From> SOFTMMA_DEVICE To apply_fragment(const From &from) {
    if constexpr (std::is_same_v<typename To::use, accumulator> ==
                  std::is_same_v<typename From::use, accumulator>) {
        return detail::relabel<To>(from);
    } else {
        static_assert(To::height() == From::height() && To::width() == From::width(),
                      "the fragments differ in shape");
        static_assert(detail::are_whole<To, From>, "an accumulator's transform needs whole tiles");
        return detail::rearrange<To>(from, std::make_integer_sequence<uint32_t, To::size()>());
    }
}

/* ---- 1.x's spellings ---- */

template <class F> using ApplyTranspose_t = apply_transpose_t<F>;
template <class F, class Layout> using ApplyDataLayout_t = apply_data_layout_t<F, Layout>;
template <class F> using ApplyRegisterFile_t = apply_register_file_t<F>;

template <class F> SOFTMMA_DEVICE auto applyTranspose(const F &from) {
    return apply_transpose(from);
}

template <class Layout, uint32_t WaveCount = 1, class F>
SOFTMMA_DEVICE auto applyDataLayout(const F &from) {
    return apply_data_layout<Layout>(from);
}

} // namespace rocwmma

#endif
