/* Coordinates of waves and matrices, and the ways in which waves share a fragment. */
#ifndef SOFTMMA_ROCWMMA_MAPPING_UTIL_HPP
#define SOFTMMA_ROCWMMA_MAPPING_UTIL_HPP

#include <rocwmma/internal/types.hpp>
#include <tuple>

namespace rocwmma {

using std::get;

template <class A, class B> constexpr auto ceil_div(A numerator, B divisor) {
    return (numerator + divisor - 1) / divisor;
}

template <class A, class B> constexpr auto ceilDiv(A numerator, B divisor) {
    return ceil_div(numerator, divisor);
}

template <uint32_t X> struct Log2 {
    static constexpr uint32_t value = 31 - __builtin_clz(X);
};

struct Coord2d {
    uint32_t data[2];

    friend constexpr Coord2d operator+(Coord2d a, Coord2d b) {
        return {a.data[0] + b.data[0], a.data[1] + b.data[1]};
    }
    friend constexpr Coord2d operator-(Coord2d a, Coord2d b) {
        return {a.data[0] - b.data[0], a.data[1] - b.data[1]};
    }
    friend constexpr Coord2d operator*(Coord2d a, Coord2d b) {
        return {a.data[0] * b.data[0], a.data[1] * b.data[1]};
    }
    constexpr Coord2d &operator+=(Coord2d other) { return *this = *this + other; }
};

constexpr Coord2d make_coord2d(uint32_t row, uint32_t col) {
    return {row, col};
}

template <uint32_t I> constexpr uint32_t get(const Coord2d &coord) {
    return coord.data[I];
}

template <uint32_t I> constexpr uint32_t &get(Coord2d &coord) {
    return coord.data[I];
}

namespace detail {

template <class Layout> struct DataSpace {
    using Orientation = Layout;
    enum : uint32_t { MajorIndex = std::is_same_v<Layout, col_major>, MinorIndex = 1 - MajorIndex };

    static constexpr uint32_t leadingDim(Coord2d size) { return get<MinorIndex>(size); }
    static constexpr uint32_t fromMatrixCoord(Coord2d at, uint32_t ld) {
        return get<MajorIndex>(at) * ld + get<MinorIndex>(at);
    }
};

SOFTMMA_DEVICE uint32_t own_lane() {
    uint32_t lane = __builtin_amdgcn_mbcnt_lo(~0U, 0);
    return (wave_size == 64 ? __builtin_amdgcn_mbcnt_hi(~0U, lane) : lane) % wave_size;
}

/* A block's waves form a grid: its rows run along x, and its columns along y. */
SOFTMMA_DEVICE uint32_t wave_row() {
    return threadIdx.x / wave_size;
}
SOFTMMA_DEVICE uint32_t wave_col() {
    return threadIdx.y;
}

/* Wave `index` of `count` moves that part of each lane's elements; a later index moves none. */
struct Share {
    uint32_t index, count;
};

} // namespace detail

/* Gives each wave of the grid one block of a matrix. */
template <uint32_t BlockHeight, uint32_t BlockWidth, class DataT, class Layout> struct MappingUtil {
    using DataSpace = detail::DataSpace<Layout>;

    __device__ static uint32_t laneId() { return threadIdx.x % detail::wave_size; }
    __device__ static Coord2d waveCoord() { return {detail::wave_row(), detail::wave_col()}; }
    __device__ static Coord2d workgroupDim() {
        return {blockDim.x / detail::wave_size, blockDim.y};
    }
    __device__ static Coord2d blockCoord() {
        return {(blockIdx.x * blockDim.x + threadIdx.x) / detail::wave_size,
                blockIdx.y * blockDim.y + threadIdx.y};
    }
    __device__ static Coord2d blockCoordM(uint32_t m) { return {m, get<1>(blockCoord())}; }
    __device__ static Coord2d blockCoordN(uint32_t n) { return {get<0>(blockCoord()), n}; }
    __device__ static Coord2d matrixCoord(Coord2d block = blockCoord()) {
        return block * Coord2d{BlockHeight, BlockWidth};
    }
    __device__ static Coord2d matrixCoordM(uint32_t m) { return {m, get<1>(matrixCoord())}; }
    __device__ static Coord2d matrixCoordN(uint32_t n) { return {get<0>(matrixCoord()), n}; }
    __device__ static uint32_t dataOffset(Coord2d at, uint32_t ld) {
        return DataSpace::fromMatrixCoord(at, ld);
    }

    template <class T> __device__ static T *dataCoord(T *base, Coord2d at, uint32_t ld) {
        return base + dataOffset(at, ld);
    }
    template <class T> __device__ static T *dataCoord(T *base, uint32_t ld) {
        return dataCoord(base, matrixCoord(), ld);
    }
};

/* X and Y are the block's size in threads. */
namespace fragment_scheduler {

struct default_schedule {
    static constexpr uint32_t waveCount() { return 1; }
    static constexpr uint32_t waveIndex() { return 0; }
};

template <uint32_t X, uint32_t Y> struct coop_row_major_2d {
    static constexpr uint32_t waveCount() { return X / detail::wave_size * Y; }
    __device__ static uint32_t waveIndex() { return detail::wave_row() * Y + detail::wave_col(); }
};

template <uint32_t X, uint32_t Y> struct coop_col_major_2d {
    static constexpr uint32_t waveCount() { return X / detail::wave_size * Y; }
    __device__ static uint32_t waveIndex() {
        return detail::wave_col() * (X / detail::wave_size) + detail::wave_row();
    }
};

template <uint32_t X, uint32_t Y> struct coop_row_slice_2d {
    static constexpr uint32_t waveCount() { return Y; }
    __device__ static uint32_t waveIndex() { return detail::wave_col(); }
};

template <uint32_t X, uint32_t Y> struct coop_col_slice_2d {
    static constexpr uint32_t waveCount() { return X / detail::wave_size; }
    __device__ static uint32_t waveIndex() { return detail::wave_row(); }
};

/* rocWMMA counts this one's waves Y to a column, whatever X is. */
template <uint32_t X, uint32_t Y, uint32_t Wave = 0> struct single {
    static constexpr uint32_t waveCount() { return 1; }
    __device__ static uint32_t waveIndex() {
        return detail::wave_col() * Y + detail::wave_row() - Wave;
    }
};

} // namespace fragment_scheduler
} // namespace rocwmma

#endif
