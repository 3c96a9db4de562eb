/* rocWMMA's fragments, for softmma-hipcc. The API is that of 2.x, with 1.x's spellings too. */
#ifndef SOFTMMA_ROCWMMA_HPP
#define SOFTMMA_ROCWMMA_HPP

#include <rocwmma/internal/memory.hpp>
#include <rocwmma/internal/mma.hpp>
#include <rocwmma/internal/type_traits.hpp>

namespace rocwmma {

template <class MatrixT, uint32_t M, uint32_t N, uint32_t K, class DataT, class DataLayoutT = void,
          class Scheduler = fragment_scheduler::default_schedule>
struct alignas(4) alignas(DataT) fragment {
    static_assert(std::is_same_v<MatrixT, matrix_a> || std::is_same_v<MatrixT, matrix_b> ||
                      std::is_same_v<MatrixT, accumulator>,
                  "a fragment is a matrix_a, a matrix_b or an accumulator");
    static_assert(detail::is_element<DataT>, "rocWMMA has no such element type");
    static_assert(M && N && K, "a fragment cannot be empty");
    static_assert(Scheduler::waveCount(), "the scheduler's block has no whole wave");

    using element_type = DataT;
    using use = MatrixT;
    using data_layout = DataLayoutT;
    using scheduler = Scheduler;
    using layout = detail::LayoutOf<MatrixT, M, N, K, DataT>;
    static constexpr uint32_t m = M, n = N, k = K;
    static constexpr uint32_t num_elements = ceil_div(layout::size, Scheduler::waveCount());

    DataT x[num_elements];

    constexpr DataT &operator[](uint32_t index) { return x[index]; }
    constexpr const DataT &operator[](uint32_t index) const { return x[index]; }
    constexpr auto &operator*() { return x; }
    constexpr auto &operator*() const { return x; }

    static constexpr uint32_t height() { return layout::height; }
    static constexpr uint32_t width() { return layout::width; }
    static constexpr uint32_t blockDim() { return std::is_same_v<MatrixT, matrix_a> ? M : N; }
    static constexpr uint32_t kDim() { return std::is_same_v<MatrixT, accumulator> ? M : K; }
    static constexpr uint32_t size() { return num_elements; }
};

namespace detail {

template <class Fragment> struct IOShape {
    enum : uint32_t {
        BlockHeight = Fragment::height(),
        BlockWidth = Fragment::width(),
        BlockDim = Fragment::blockDim(),
        KDim = Fragment::kDim()
    };
};

template <class Fragment> constexpr layout_t order_of() {
    static_assert(!std::is_void_v<typename Fragment::data_layout>,
                  "give the fragment a layout, or pass mem_row_major or mem_col_major");
    return std::is_same_v<typename Fragment::data_layout, row_major> ? mem_row_major
                                                                     : mem_col_major;
}

/* Moves the part of a fragment that its scheduler gives this wave. */
template <Direction Way, class Fragment, class T>
SOFTMMA_DEVICE void move_scheduled(Fragment &fragment, T *data, uint32_t ld, layout_t order) {
    using Scheduler = typename Fragment::scheduler;
    move_share<Way, typename Fragment::layout, Scheduler::waveCount()>(
        fragment.x, data, ld, order, {Scheduler::waveIndex(), Scheduler::waveCount()});
}

/* The same registers, as another fragment. */
template <class To, class From> SOFTMMA_DEVICE To relabel(const From &from) {
    static_assert(To::num_elements == From::num_elements, "the fragments differ in size");
    To to;
    if constexpr (std::is_same_v<typename To::element_type, typename From::element_type>) {
        copy<To::num_elements>(to.x, from.x);
    } else {
#pragma unroll
        for (uint32_t i = 0; i < To::num_elements; i++)
            to.x[i] = from.x[i];
    }
    return to;
}

template <class Fragment, class Use, class Tile>
constexpr bool is_operand = std::is_same_v<typename Fragment::use, Use> && Fragment::m == Tile::m &&
                            Fragment::n == Tile::n && Fragment::k == Tile::k;

template <class... Fragments>
constexpr bool are_whole =
    (std::is_same_v<typename Fragments::scheduler, fragment_scheduler::default_schedule> && ...);

} // namespace detail

template <class Fragment> struct fragment_traits {
    using MatrixT = typename Fragment::use;
    using DataT = typename Fragment::element_type;
    using DataLayoutT = typename Fragment::data_layout;
    using Scheduler = typename Fragment::scheduler;

    static constexpr uint32_t FragM = Fragment::m, FragN = Fragment::n, FragK = Fragment::k;
    static constexpr uint32_t Size = Fragment::num_elements;
    static constexpr bool is_matrix_a = std::is_same_v<MatrixT, matrix_a>;
    static constexpr bool is_matrix_b = std::is_same_v<MatrixT, matrix_b>;
    static constexpr bool is_input = is_matrix_a || is_matrix_b, is_accumulator = !is_input;
    static constexpr bool is_row_major = std::is_same_v<DataLayoutT, row_major>;
    static constexpr bool is_col_major = std::is_same_v<DataLayoutT, col_major>;
};

template <class Fragment> using GetDataType_t = typename Fragment::element_type;
template <class Fragment> using GetIOShape_t = detail::IOShape<Fragment>;
template <class Fragment> using GetDataLayout_t = detail::DataSpace<typename Fragment::data_layout>;
template <class Fragment>
using GetMappingUtil_t = MappingUtil<Fragment::height(), Fragment::width(), GetDataType_t<Fragment>,
                                     typename Fragment::data_layout>;

template <class Fragment, class T> SOFTMMA_DEVICE void fill_fragment(Fragment &fragment, T value) {
#pragma unroll
    for (auto &element : fragment.x)
        element = static_cast<GetDataType_t<Fragment>>(value);
}

template <class Fragment>
SOFTMMA_DEVICE void load_matrix_sync(Fragment &fragment, const GetDataType_t<Fragment> *data,
                                     uint32_t ld, layout_t order = detail::order_of<Fragment>()) {
    detail::move_scheduled<detail::Direction::load>(fragment, data, ld, order);
}

template <class Fragment>
SOFTMMA_DEVICE void store_matrix_sync(GetDataType_t<Fragment> *data, const Fragment &fragment,
                                      uint32_t ld, layout_t order = detail::order_of<Fragment>()) {
    detail::move_scheduled<detail::Direction::store>(fragment, data, ld, order);
}

template <class D, class A, class B, class C>
SOFTMMA_DEVICE void mma_sync(D &d, const A &a, const B &b, const C &c) {
    using namespace detail;
    static_assert(is_operand<A, matrix_a, D> && is_operand<B, matrix_b, D> &&
                      is_operand<C, accumulator, D> && is_operand<D, accumulator, D>,
                  "mma_sync takes an accumulator, a matrix_a, a matrix_b and an accumulator, all "
                  "of one shape");
    static_assert(std::is_same_v<GetDataType_t<C>, GetDataType_t<D>>, "C and D must have one type");
    static_assert(are_whole<A, B, C, D>, "mma_sync does not take cooperative fragments");
    static_assert(ROCWMMA_VERSION_MAJOR > 1 || ROCWMMA_ARCH_HOST ||
                      (D::m == D::n && D::m == D::layout::block && !A::layout::padded),
                  "rocWMMA 1.x multiplies only tiles of 16 x 16, and on CDNA of 32 x 32");
    D sums = relabel<D>(c);
    multiply<typename A::layout, typename B::layout, typename D::layout>(a.x, b.x, sums.x);
    d = sums;
}

SOFTMMA_DEVICE void synchronize_workgroup() {
    __syncthreads();
}

} // namespace rocwmma

#include <rocwmma/rocwmma_transforms.hpp>

#endif
