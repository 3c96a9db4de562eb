/* clang's __builtin_amdgcn_ functions, but for matrices and arithmetic. */
#ifndef SOFTMMA_HIP_AMDGCN_HPP
#define SOFTMMA_HIP_AMDGCN_HPP

#include <hip/softmma/lanes.hpp>
#include <hip/softmma/matrix.hpp>

namespace softmma::hip {

constexpr int no_lane = -1;

/* The lane that a DPP control has `lane` read. A row is 16 lanes. */
inline int dpp_source(int lane, int control) {
    int row = lane & ~15, at = lane & 15, count = control & 15;
    if (control < 0x100) return (lane & ~3) | (control >> 2 * (lane & 3) & 3); /* quad_perm */
    switch (control & ~15) {
    case 0x100: return at + count < 16 ? lane + count : no_lane; /* row_shl */
    case 0x110: return at >= count ? lane - count : no_lane;     /* row_shr */
    case 0x120: return row | ((at - count) & 15);                /* row_ror */
    case 0x150: return row | count;                              /* row_share, row_newbcast */
    case 0x160: return lane ^ count;                             /* row_xmask */
    default: break;
    }
    switch (control) {
    case 0x130: return lane + 1 < warpSize ? lane + 1 : no_lane; /* wave_shl */
    case 0x134: return (lane + 1) % warpSize;                    /* wave_rol */
    case 0x138: return lane ? lane - 1 : no_lane;                /* wave_shr */
    case 0x13c: return (lane + warpSize - 1) % warpSize;         /* wave_ror */
    case 0x140: return lane ^ 15;                                /* row_mirror */
    case 0x141: return lane ^ 7;                                 /* row_half_mirror */
    case 0x142: return row ? row - 1 : no_lane;                  /* row_bcast15 */
    case 0x143: return lane >= 32 ? 31 : no_lane;                /* row_bcast31 */
    default: break;
    }
    softmma_hip_fault("0x%x is no DPP control", control);
}

/* The same for ds_swizzle, which works within 32 lanes. */
inline int swizzle_source(int lane, int pattern) {
    int half = lane & 32, at = lane & 31, mask = pattern & 31, operand = pattern >> 5 & 31;
    pattern &= 0xffff;
    if (pattern >= 0xe000) { /* FFT */
        int reversed = 0;
        for (int bit = 0; bit < 5; bit++)
            reversed |= (at >> bit & 1) << (4 - bit);
        return half | reversed >> __builtin_popcount(mask) | (at & mask);
    }
    if (pattern >= 0xc000) { /* rotate */
        int rotated = pattern & 0x400 ? at - operand : at + operand;
        return half | (at & mask) | (rotated & ~mask & 31);
    }
    if (pattern >= 0x8000) return dpp_source(lane, pattern & 0xff);
    return half | (((at & mask) | operand) ^ (pattern >> 10 & 31));
}

/* The lane that a permute's byte address names. gfx11 keeps within each 32 lanes. */
inline int addressed_lane(int from, int address) {
#ifdef __GFX11__
    return (from & 32) | (address >> 2 & 31);
#else
    return (void)from, address >> 2 & (warpSize - 1);
#endif
}

/* Where there is no active source, the result is 0 under `bound_ctrl`, and otherwise `old`. */
template <class T> T read_or_keep(T old, T value, int source, bool bound_ctrl, Site site) {
    const softmma_hip_wave &wave = exchange(value, site);
    if (source != no_lane && is_active(wave, source)) return value_of<T>(wave, source);
    return bound_ctrl ? T{} : old;
}

inline int selected_in_row(int row, unsigned low, unsigned high) {
    return row | static_cast<int>((uint64_t{high} << 32 | low) >> 4 * (own_lane() & 15) & 15);
}

/* Exchanges the upper `span` lanes of `first` with the lower ones of `second`, in each 2 * span. */
inline Vector<unsigned, 2> swap_spans(unsigned first, unsigned second, int span, Site site) {
    bool upper = own_lane() & span;
    (upper ? first : second) = read_lane(upper ? first : second, own_lane() ^ span, site);
    return Vector<unsigned, 2>{first, second};
}

} // namespace softmma::hip

/* ---- Across lanes ---- */

__cross_lane__ inline int __builtin_amdgcn_readlane(int value, int lane, SOFTMMA_HIP_SITE) {
    return softmma::hip::read_lane(value, lane, site);
}

__cross_lane__ inline int __builtin_amdgcn_readfirstlane(int value, SOFTMMA_HIP_SITE) {
    const softmma_hip_wave &wave = softmma::hip::exchange(value, site);
    return softmma::hip::value_of<int>(wave, __builtin_ctzll(wave.active));
}

__cross_lane__ inline int __builtin_amdgcn_ds_bpermute(int address, int value, SOFTMMA_HIP_SITE) {
    using namespace softmma::hip;
    return read_lane(value, addressed_lane(own_lane(), address), site);
}

/* Of the lanes that send to one address, the highest wins. */
__cross_lane__ inline int __builtin_amdgcn_ds_permute(int address, int value, SOFTMMA_HIP_SITE) {
    using namespace softmma::hip;
    struct Sent {
        int lane, value;
    };
    const softmma_hip_wave &wave = exchange(Sent{addressed_lane(own_lane(), address), value}, site);
    for (int lane = warpSize - 1; lane >= 0; lane--)
        if (is_active(wave, lane) && value_of<Sent>(wave, lane).lane == own_lane())
            return value_of<Sent>(wave, lane).value;
    return 0;
}

__cross_lane__ inline int __builtin_amdgcn_ds_swizzle(int value, int pattern, SOFTMMA_HIP_SITE) {
    using namespace softmma::hip;
    return read_lane(value, swizzle_source(own_lane(), pattern), site);
}

template <class Old, class T>
__cross_lane__ T __builtin_amdgcn_update_dpp(Old old, T value, int control, int row_mask,
                                             int bank_mask, bool bound_ctrl, SOFTMMA_HIP_SITE) {
    using namespace softmma::hip;
    int lane = own_lane();
    T read = read_or_keep(T(old), value, dpp_source(lane, control), bound_ctrl, site);
    return row_mask >> lane / 16 & bank_mask >> lane / 4 % 4 & 1 ? read : T(old);
}

template <class T>
__cross_lane__ T __builtin_amdgcn_mov_dpp(T value, int control, int row_mask, int bank_mask,
                                          bool bound_ctrl, SOFTMMA_HIP_SITE) {
    return __builtin_amdgcn_update_dpp(value, value, control, row_mask, bank_mask, bound_ctrl,
                                       site);
}

#if defined(__GFX11__) || defined(__GFX12__)
template <class T>
__cross_lane__ T __builtin_amdgcn_mov_dpp8(T value, unsigned selectors, SOFTMMA_HIP_SITE) {
    int lane = softmma::hip::own_lane();
    return softmma::hip::read_lane(value, (lane & ~7) | (selectors >> 3 * (lane & 7) & 7), site);
}

/* A lane that is not active has no registers here, so the fetch-inactive bit changes nothing. */
__cross_lane__ inline unsigned __builtin_amdgcn_permlane16(unsigned old, unsigned value,
                                                           unsigned low, unsigned high, bool,
                                                           bool bound_ctrl, SOFTMMA_HIP_SITE) {
    using namespace softmma::hip;
    return read_or_keep(old, value, selected_in_row(own_lane() & ~15, low, high), bound_ctrl, site);
}

__cross_lane__ inline unsigned __builtin_amdgcn_permlanex16(unsigned old, unsigned value,
                                                            unsigned low, unsigned high, bool,
                                                            bool bound_ctrl, SOFTMMA_HIP_SITE) {
    using namespace softmma::hip;
    int other_row = (own_lane() & ~15) ^ 16;
    return read_or_keep(old, value, selected_in_row(other_row, low, high), bound_ctrl, site);
}

__cross_lane__ inline unsigned __builtin_amdgcn_permlane64(unsigned value, SOFTMMA_HIP_SITE) {
    return softmma::hip::read_lane(value, softmma::hip::own_lane() ^ 32, site);
}
#endif

#ifdef __gfx950__
__cross_lane__ inline auto __builtin_amdgcn_permlane16_swap(unsigned first, unsigned second, bool,
                                                            bool, SOFTMMA_HIP_SITE) {
    return softmma::hip::swap_spans(first, second, 16, site);
}

__cross_lane__ inline auto __builtin_amdgcn_permlane32_swap(unsigned first, unsigned second, bool,
                                                            bool, SOFTMMA_HIP_SITE) {
    return softmma::hip::swap_spans(first, second, 32, site);
}
#endif

__cross_lane__ inline uint64_t __builtin_amdgcn_ballot_w64(bool predicate, SOFTMMA_HIP_SITE) {
    return __ballot(predicate, site);
}

__cross_lane__ inline uint32_t __builtin_amdgcn_ballot_w32(bool predicate, SOFTMMA_HIP_SITE) {
    return static_cast<uint32_t>(__ballot(predicate, site));
}

__cross_lane__ inline uint64_t __builtin_amdgcn_read_exec(SOFTMMA_HIP_SITE) {
    return __activemask(site);
}

/* ---- Ordering ---- */

inline void __builtin_amdgcn_s_barrier() {
    softmma_hip_barrier(nullptr, 0, 0);
}

__cross_lane__ inline void __builtin_amdgcn_wave_barrier(SOFTMMA_HIP_SITE) {
    softmma::hip::exchange(0, site);
}

inline void __builtin_amdgcn_s_waitcnt(int) {
    softmma_hip_yield(false);
}

inline void __builtin_amdgcn_s_sleep(int) {
    softmma_hip_yield(true);
}

inline void __builtin_amdgcn_fence(int, const char *, ...) {
    __threadfence();
}

/* These only guide the hardware's or the compiler's scheduler. */
inline void __builtin_amdgcn_s_setprio(short) {}
inline void __builtin_amdgcn_sched_barrier(int) {}
inline void __builtin_amdgcn_sched_group_barrier(int, int, int) {}
inline void __builtin_amdgcn_iglp_opt(int) {}

/* Of the hardware registers, only the one bit MODE.FP16_OVFL is here. */
inline void __builtin_amdgcn_s_setreg(int field, unsigned value) {
    constexpr int fp16_ovfl = 1 | 23 << 6;
    if (field != fp16_ovfl) softmma_hip_fault("s_setreg cannot set the field 0x%x", field);
    softmma_hip_set_fp16_ovfl(value & 1);
}

/* ---- Within a lane ---- */

#define __builtin_amdgcn_wavefrontsize() static_cast<unsigned>(::warpSize)
#define __builtin_amdgcn_workitem_id_x() (+threadIdx.x)
#define __builtin_amdgcn_workitem_id_y() (+threadIdx.y)
#define __builtin_amdgcn_workitem_id_z() (+threadIdx.z)
#define __builtin_amdgcn_workgroup_id_x() (+blockIdx.x)
#define __builtin_amdgcn_workgroup_id_y() (+blockIdx.y)
#define __builtin_amdgcn_workgroup_id_z() (+blockIdx.z)

/* The set bits of `mask` that belong to lower lanes, of lanes 0-31 or 32-63. */
inline unsigned __builtin_amdgcn_mbcnt_lo(unsigned mask, unsigned base) {
    return base + __builtin_popcountll(mask & ((uint64_t{1} << softmma_hip_lane) - 1));
}

inline unsigned __builtin_amdgcn_mbcnt_hi(unsigned mask, unsigned base) {
    return base + __builtin_popcountll(mask & ((uint64_t{1} << softmma_hip_lane) - 1) >> 32);
}

/* Selectors 0-7 pick a byte, 8-11 spread an odd byte's sign, 12 gives 00 and the rest ff. */
inline unsigned __builtin_amdgcn_perm(unsigned high, unsigned low, unsigned selectors) {
    uint64_t bytes = uint64_t{high} << 32 | low;
    unsigned result = 0;
    for (int shift = 0; shift < 32; shift += 8) {
        unsigned selector = selectors >> shift & 0xff, byte = selector == 12 ? 0 : 0xff;
        if (selector < 8)
            byte &= bytes >> 8 * selector;
        else if (selector < 12)
            byte *= bytes >> (16 * (selector - 8) + 15) & 1;
        result |= byte << shift;
    }
    return result;
}

#endif
