/* What lanes give each other. Expected values follow HIP's manual and AMD's ISA guides. */
#define HIP_ENABLE_WARP_SYNC_BUILTINS /* which HIP 7 has unasked */
#include "check.hpp"

#include <hip/hip_cooperative_groups.h>

constexpr uint64_t all_lanes = UINT64_MAX >> (64 - WAVE), even_lanes = all_lanes / 3;

__global__ void shuffles() {
    int lane = __lane_id(), row = lane / 16 * 16;
    CHECK(lane == int(threadIdx.y * blockDim.x + threadIdx.x) % WAVE);
    CHECK(__shfl(lane, 3) == 3 && __shfl(lane * 0.5, 19, 16) == (row + 3) * 0.5);
    CHECK(__shfl_up(lane, 2, 16) == (lane - row < 2 ? lane : lane - 2));
    CHECK(__shfl_down(lane, 5) == (lane + 5 < WAVE ? lane + 5 : lane));
    CHECK(__shfl_xor(lane, 16, 16) == (lane & 16 ? lane - 16 : lane));
    CHECK(__shfl_xor_sync(all_lanes, int64_t{lane} << 40, 1) == int64_t{lane ^ 1} << 40);
    CHECK(__ballot(lane % 2 == 0) == even_lanes && __any(lane == 7) && !__all(lane));
    CHECK(__match_any(lane % 2) == even_lanes << lane % 2);
#if HIP_VERSION_MAJOR >= 7
    CHECK(__reduce_add_sync(all_lanes, lane) == WAVE * (WAVE - 1) / 2);
#endif
    CHECK(__builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0)) == unsigned(lane));
}

template <int Control, int RowMask = 15, int BankMask = 15, bool Bound = false>
__device__ int dpp() {
    return __builtin_amdgcn_update_dpp(-1, int(__lane_id()), Control, RowMask, BankMask, Bound);
}

__global__ void builtins() {
    int lane = __lane_id(), at = lane % 16, row = lane - at;
    CHECK(__builtin_amdgcn_readlane(lane, 9) == 9 && __builtin_amdgcn_readfirstlane(lane + 1) == 1);
    CHECK(__builtin_amdgcn_ds_bpermute(4 * (lane ^ 5), lane) == (lane ^ 5));
    CHECK(__builtin_amdgcn_ds_permute(4 * (lane & ~1), lane) == (lane % 2 ? 0 : lane + 1));
    CHECK(__builtin_amdgcn_ds_swizzle(lane, 0x401f) == (lane ^ 16));
    CHECK(__builtin_amdgcn_ds_swizzle(lane, 0x801b) == (lane ^ 3));
    CHECK(__builtin_amdgcn_ds_swizzle(lane, 0xc020) == lane / 32 * 32 + (lane + 1) % 32);
    int fft = __builtin_amdgcn_ds_swizzle(lane, 0xe000);
    CHECK(lane > 3 || fft == lane % 2 * 16 + lane / 2 * 8);

    CHECK(dpp<0xb1>() == (lane ^ 1) && dpp<0x140>() == row + 15 - at);
    CHECK(dpp<0x102>() == (at < 14 ? lane + 2 : -1) && dpp<0x121>() == row + (at + 15) % 16);
    CHECK(dpp<0x113, 15, 15, true>() == (at < 3 ? 0 : lane - 3));
    CHECK(dpp<0x153, 2, 1>() == (lane >= 16 && lane < 20 ? 19 : -1));
#ifdef __GFX9__
    CHECK(dpp<0x142, 10>() == (row & 16 ? row - 1 : -1) &&
          dpp<0x143, 12>() == (lane < 32 ? -1 : 31));
    CHECK(dpp<0x138>() == lane - 1 && dpp<0x134>() == (lane + 1) % 64);
#else
    CHECK(int(__builtin_amdgcn_permlanex16(0, lane, 0x76543210, 0xfedcba98, 0, 0)) == (lane ^ 16));
    CHECK(int(__builtin_amdgcn_permlane16(0, lane, 0x22222222, 0x55555555, 0, 0)) ==
          row + (at < 8 ? 2 : 5));
    CHECK(int(__builtin_amdgcn_mov_dpp8(lane, 001234567)) == (lane ^ 7));
#endif
#ifdef __gfx950__
    auto swapped = __builtin_amdgcn_permlane32_swap(lane, 100 + lane, 0, 0);
    CHECK(int(swapped[0]) == (lane < 32 ? lane : 68 + lane));
    CHECK(int(swapped[1]) == (lane < 32 ? 32 + lane : 100 + lane));
#endif
}

/* One thread, whose index keeps the compiler from working out the answers. */
__global__ void conversions() {
#if defined(__gfx950__) || defined(__GFX12__)
    int packed = __builtin_amdgcn_cvt_pk_fp8_f32(1, -448, 0x1234 + threadIdx.x, true);
    CHECK(unsigned(packed) == 0xfe381234);
    CHECK(__builtin_amdgcn_cvt_pk_f32_fp8(0xfe381234 + threadIdx.x, true)[1] == -448);
#elif defined(__gfx942__)
    int packed = __builtin_amdgcn_cvt_pk_fp8_f32(1, -240, 0x1234 + threadIdx.x, true);
    CHECK(unsigned(packed) == 0xff401234);
    CHECK(__builtin_amdgcn_cvt_pk_f32_fp8(0xff401234 + threadIdx.x, true)[1] == -240);
#endif
    CHECK(__builtin_bit_cast(unsigned, __builtin_amdgcn_cvt_pkrtz(2051 + threadIdx.x, 1e9)) ==
          0x7bff6801);
#ifdef __GFX9__
    CHECK(__builtin_amdgcn_sdot4(0x01ff0280, 0x04030201, 1000 + threadIdx.x, false) ==
          1000 + 4 - 3 + 4 - 128);
#else
    CHECK(__builtin_amdgcn_sudot4(false, 0xff, true, 2, INT32_MAX - 1, true) == INT32_MAX);
#endif
    CHECK(float(__bf16(259.0f + threadIdx.x)) == 260 &&
          float(__bf16(257.000001 + threadIdx.x)) == 258);
}

/* ---- Lanes that part must come together where a GPU's do ---- */

__device__ int active_count() {
    return __popcll(__activemask());
}

__device__ int count_unless(bool leaves) {
    if (leaves) return 0;
    return active_count();
}

struct Counted {
    int before, inside;

    __device__ explicit Counted(bool enters) : before{active_count()}, inside{0} {
        if (enters) inside = active_count();
    }
};

/* The three votes share a line, and must not be merged. */
#define VOTE_THRICE(n, side)                                                                       \
    (n) = __ballot(1);                                                                             \
    if (side)                                                                                      \
        (n) &= __ballot(1);                                                                        \
    else                                                                                           \
        (n) ^= __ballot(1)

__global__ void divergence() {
    int lane = __lane_id();
    if (lane < 5)
        CHECK(active_count() == 5);
    else if (lane < 12)
        CHECK(active_count() == 7);
    else
        CHECK(active_count() == WAVE - 12);
    CHECK(active_count() == WAVE);
    CHECK(count_unless(lane >= 3) == (lane < 3 ? 3 : 0) && active_count() == WAVE);
    uint64_t votes;
    VOTE_THRICE(votes, lane < 3);
    CHECK(votes == 7);
    CHECK(Counted(lane < 3).inside == (lane < 3 ? 3 : 0));

#pragma unroll
    for (int round = 0; round < 4; round++) {
        CHECK(active_count() == WAVE);
        if (lane % 4 != round) continue;
        CHECK(active_count() == WAVE / 4);
    }

    int left = lane;
    do
        CHECK(active_count() == WAVE - (lane - left));
    while (left--);

    auto first = [&] { return __builtin_amdgcn_readfirstlane(lane); };
    switch (lane / 8) {
    case 1: CHECK(first() == 8); break;
    default: break;
    }
    CHECK(first() == 0);
    if (lane % 2) return;
    CHECK(__activemask() == even_lanes && __shfl(lane + 1, 1) == 0);
}

__global__ void partial_wave() {
    CHECK(active_count() == (threadIdx.x < WAVE ? WAVE : 5));
    CHECK(__syncthreads_count(threadIdx.x % 2) == WAVE / 2 + 2);
    CHECK(__syncthreads_or(threadIdx.x == 3) && !__syncthreads_and(threadIdx.x));
    if (threadIdx.x >= 7) return;
    __syncthreads(); /* waits for no wave that has ended */
    CHECK(active_count() == 7);
}

/* A wave needs no barrier of its own on a GPU, and older code says so with `volatile`. */
__global__ void scan_in_step() {
    __shared__ int storage[2 * WAVE];
    volatile int *sums = storage + WAVE;
    int lane = threadIdx.x;
    sums[lane - WAVE] = 0;
    sums[lane] = lane;
    for (int distance = 1; distance < WAVE; distance *= 2)
        sums[lane] = sums[lane] + sums[lane - distance];
    CHECK(sums[WAVE - 1 - lane] == (WAVE - lane) * (WAVE - 1 - lane) / 2);
}

__global__ void wait_for_a_later_wave(int *flag) {
    if (threadIdx.x >= WAVE) atomicExch(flag, 1);
    while (!atomicAdd(flag, 0))
        __builtin_amdgcn_s_sleep(1);
}

/* The others spin without sleeping. Lanes of one wave would wait for each other for ever. */
__global__ void take_turns(int *lock, int *count) {
    if (__lane_id()) return;
    while (atomicCAS(lock, 0, 1)) {
    }
    int seen = __hip_atomic_load(count, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    __builtin_amdgcn_s_sleep(1);
    *count = seen + 1;
    __threadfence();
    atomicExch(lock, 0);
}

__global__ void barrier_in_assembly() {
    __shared__ unsigned values[2 * WAVE];
    unsigned own = values[threadIdx.x] = threadIdx.x;
#ifdef __GFX12__
    asm volatile("s_wait_dscnt 0\n\ts_barrier_signal -1\n\ts_barrier_wait -1" ::: "memory");
#else
    asm volatile("s_waitcnt lgkmcnt(0) ; a comment\n\ts_barrier" ::: "memory");
#endif
    asm(R"(s_nop 1
           s_nop 2)");
    asm volatile("" : "+v"(own));
    CHECK(values[own ^ WAVE] == (own ^ WAVE) && __builtin_LINE() == __LINE__);
}

__global__ void groups(unsigned *ranks) {
    using namespace cooperative_groups;
    thread_block block = this_thread_block();
    unsigned t = block.thread_rank(), lane = __lane_id();
    CHECK(t == threadIdx.y * blockDim.x + threadIdx.x && block.size() == 128);

    thread_block_tile<8> tile = tiled_partition<8>(block);
    CHECK(tile.thread_rank() == t % 8 && tile.meta_group_rank() == t / 8);
    CHECK(tile.shfl(t, 11) == t / 8 * 8 + 3 && tile.shfl_xor(t, 4) == (t ^ 4));
    CHECK(tile.shfl_up(t, 2) == (t % 8 < 2 ? t : t - 2) && tile.ballot(t % 2) == 0xaa);
    CHECK(tile.any(t == 9) == (t / 8 == 1));
    CHECK(tiled_partition<2>(block).shfl_down(t, 1) == (t | 1));
    if (lane % 4 == 1) {
        coalesced_group some = coalesced_threads();
        CHECK(some.size() == WAVE / 4 && some.shfl(lane, 2) == 9 && some.ballot(lane == 5) == 2);
    }

    grid_group grid = this_grid();
    unsigned rank = grid.thread_rank(), mirror = grid.size() - 1 - rank;
    for (unsigned round = 1; round < 3; round++) {
        ranks[rank] = rank * round;
        grid.sync();
        CHECK(ranks[mirror] == mirror * round);
        sync(grid);
    }
}

int main() {
    shuffles<<<2, dim3(16, 8)>>>();
    builtins<<<1, WAVE>>>();
    conversions<<<1, 1>>>();
    divergence<<<2, 2 * WAVE>>>();
    partial_wave<<<1, WAVE + 5>>>();
    scan_in_step<<<1, WAVE>>>();
    Buffer<int> flag(1);
    wait_for_a_later_wave<<<1, 2 * WAVE>>>(flag);
    Buffer<int> lock(1), count(1);
    take_turns<<<2, 8 * WAVE>>>(lock, count);
    finish();
    CHECK(count[0] == 16);
    barrier_in_assembly<<<1, 2 * WAVE>>>();
    Buffer<unsigned> ranks(5 * 128);
    void *arguments[] = {&ranks.data};
    HIP_OK(hipLaunchCooperativeKernel((void *)groups, 5, dim3(16, 8), arguments, 0, nullptr));
    finish();
}
