/* Cooperative groups: a grid, a block, or some lanes of one wave. */
#ifndef SOFTMMA_HIP_COOPERATIVE_GROUPS_H
#define SOFTMMA_HIP_COOPERATIVE_GROUPS_H

#include <hip/hip_runtime.h>

namespace cooperative_groups {

/* Every group converts to this, so it holds all that any of them needs. */
class thread_group {
  public:
    unsigned size() const { return count; }
    unsigned num_threads() const { return count; }
    unsigned thread_rank() const { return rank; }
    bool is_valid() const { return true; }

    __cross_lane__ void sync(SOFTMMA_HIP_SITE) const {
        if (scope == LANES) return __syncwarp(lanes, site);
        __syncthreads(site);
        if (scope == BLOCK) return;
        if (rank_in_block() == 0) softmma_hip_grid_barrier();
        __syncthreads(site);
    }

  protected:
    enum Scope { LANES, BLOCK, GRID } scope;
    unsigned count, rank;
    uint64_t lanes = 0;

    thread_group(Scope scope, unsigned count, unsigned rank)
        : scope(scope), count(count), rank(rank) {}
    explicit thread_group(uint64_t lanes)
        : scope(LANES), count(__popcll(lanes)), rank(__popcll(lanes & __lanemask_lt())),
          lanes(lanes) {}

    static unsigned volume(dim3 size) { return size.x * size.y * size.z; }
    static unsigned flat(dim3 at, dim3 size) { return (at.z * size.y + at.y) * size.x + at.x; }
    static unsigned rank_in_block() { return flat(threadIdx, blockDim); }

    friend class coalesced_group;
};

struct thread_block : thread_group {
    thread_block() : thread_group(BLOCK, volume(blockDim), rank_in_block()) {}

    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 group_dim() { return blockDim; }
};

struct grid_group : thread_group {
    grid_group()
        : thread_group(GRID, num_blocks() * volume(blockDim),
                       block_rank() * volume(blockDim) + rank_in_block()) {}

    static unsigned num_blocks() { return volume(gridDim); }
    static unsigned block_rank() { return flat(blockIdx, gridDim); }
    static dim3 group_dim() { return gridDim; }
};

/* Lanes of one wave, which name each other by rank. */
class coalesced_group : public thread_group {
  public:
    explicit coalesced_group(uint64_t lanes) : thread_group(lanes) {}

    /* The caller's part of `parent`, when that is cut every `width` ranks. */
    coalesced_group(const thread_group &parent, unsigned width)
        : thread_group(part_of(parent, width)), part(parent.rank / width),
          parts((parent.count + width - 1) / width) {}

    unsigned meta_group_rank() const { return part; }
    unsigned meta_group_size() const { return parts; }

    template <class T> __cross_lane__ T shfl(T value, unsigned source, SOFTMMA_HIP_SITE) const {
        return read(value, source % count, site);
    }
    template <class T> __cross_lane__ T shfl_up(T value, unsigned delta, SOFTMMA_HIP_SITE) const {
        return read(value, rank - delta, site);
    }
    template <class T> __cross_lane__ T shfl_down(T value, unsigned delta, SOFTMMA_HIP_SITE) const {
        return read(value, rank + delta, site);
    }
    template <class T> __cross_lane__ T shfl_xor(T value, unsigned mask, SOFTMMA_HIP_SITE) const {
        return read(value, rank ^ mask, site);
    }

    __cross_lane__ unsigned long long ballot(int predicate, SOFTMMA_HIP_SITE) const {
        uint64_t votes = __ballot(predicate, site), by_rank = 0, rest = lanes;
        for (unsigned i = 0; rest; i++, rest &= rest - 1)
            by_rank |= (votes >> __builtin_ctzll(rest) & 1) << i;
        return by_rank;
    }
    __cross_lane__ int any(int predicate, SOFTMMA_HIP_SITE) const {
        return __any_sync(lanes, predicate, site);
    }
    __cross_lane__ int all(int predicate, SOFTMMA_HIP_SITE) const {
        return __all_sync(lanes, predicate, site);
    }

  private:
    unsigned part = 0, parts = 1;

    static uint64_t without_first(uint64_t lanes, unsigned dropped) {
        while (dropped--)
            lanes &= lanes - 1;
        return lanes;
    }

    static uint64_t part_of(const thread_group &parent, unsigned width) {
        if (!width || warpSize % width)
            softmma_hip_fault("a tile of %u lanes does not divide a wave of %d", width, warpSize);
        uint64_t from_start = parent.scope == LANES
                                  ? without_first(parent.lanes, parent.rank / width * width)
                                  : UINT64_MAX << (__lane_id() / width * width);
        return from_start ^ without_first(from_start, width);
    }

    /* A lane with no source keeps its own value. */
    template <class T> T read(T value, unsigned source, softmma::hip::Site site) const {
        uint64_t from_source = without_first(lanes, source < count ? source : rank);
        return softmma::hip::read_lane(value, __builtin_ctzll(from_source), site);
    }
};

template <unsigned Width, class Parent = void> struct thread_block_tile : coalesced_group {
    static_assert(Width && warpSize % Width == 0, "a tile's width must divide the wave's");

    explicit thread_block_tile(const thread_group &parent) : coalesced_group(parent, Width) {}
    template <class Other>
    thread_block_tile(const thread_block_tile<Width, Other> &other) : coalesced_group(other) {}

    static constexpr unsigned size() { return Width; }
};

inline thread_block this_thread_block() {
    return {};
}

inline grid_group this_grid() {
    return {};
}

__cross_lane__ inline coalesced_group coalesced_threads(SOFTMMA_HIP_SITE) {
    return coalesced_group(__activemask(site));
}

inline coalesced_group tiled_partition(const thread_group &parent, unsigned width) {
    return {parent, width};
}

template <unsigned Width> thread_block_tile<Width> tiled_partition(const thread_group &parent) {
    return thread_block_tile<Width>(parent);
}

__cross_lane__ inline void sync(const thread_group &group, SOFTMMA_HIP_SITE) {
    group.sync(site);
}

} // namespace cooperative_groups

#endif
