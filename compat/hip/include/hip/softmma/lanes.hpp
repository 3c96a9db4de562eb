/* HIP's thread indices, barriers, shuffles and votes.
 *
 * __cross_lane__ tells softmma-hipcc that lanes meet in a function, so that it keeps track of the
 * branches and loops around each call. */
#ifndef SOFTMMA_HIP_LANES_HPP
#define SOFTMMA_HIP_LANES_HPP

#include <hip/softmma/wave.h>
#include <type_traits>

constexpr int warpSize = __AMDGCN_WAVEFRONT_SIZE__;

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

#define HIP_DYNAMIC_SHARED(T, name) extern __shared__ T name[];

/* The last parameter of a function that lanes wait in. */
#define SOFTMMA_HIP_SITE ::softmma::hip::Site site = ::softmma::hip::Site::here()

namespace softmma::hip {

/* Puts these in the program's own debugging information, so that a breakpoint's condition can
 * name them before the runtime is loaded. */
using ::blockDim, ::blockIdx, ::gridDim, ::threadIdx; // NOLINT(misc-unused-using-decls)

struct Site {
    const char *file;
    int line;

    static constexpr Site here(const char *file = __builtin_FILE(), int line = __builtin_LINE()) {
        return {file, line};
    }
};

inline int own_lane() {
    return static_cast<int>(softmma_hip_lane);
}

/* Shares `value` with the lanes that are here too. */
template <class T> const softmma_hip_wave &exchange(const T &value, Site site) {
    static_assert(sizeof value <= sizeof(uint64_t), "lanes exchange at most 64 bits at once");
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    softmma_hip_exchange(site.file, site.line, bits);
    return *softmma_hip_this_wave;
}

template <class T> T value_of(const softmma_hip_wave &wave, int lane) {
    T value;
    __builtin_memcpy(static_cast<void *>(&value), &wave.values[lane & (warpSize - 1)],
                     sizeof value);
    return value;
}

template <class T> T read_lane(const T &value, int lane, Site site) {
    return value_of<T>(exchange(value, site), lane);
}

inline bool is_active(const softmma_hip_wave &wave, int lane) {
    return wave.active >> lane & 1;
}

/* Folds the values of the active lanes. */
template <class T, class Combine> T reduce(T value, Combine combine, Site site) {
    const softmma_hip_wave &wave = exchange(value, site);
    T result = value_of<T>(wave, __builtin_ctzll(wave.active));
    for (uint64_t rest = wave.active & (wave.active - 1); rest; rest &= rest - 1)
        result = combine(result, value_of<T>(wave, __builtin_ctzll(rest)));
    return result;
}

} // namespace softmma::hip

inline unsigned __lane_id() {
    return softmma_hip_lane;
}

inline uint64_t __lanemask_eq() {
    return uint64_t{1} << softmma_hip_lane;
}

inline uint64_t __lanemask_lt() {
    return __lanemask_eq() - 1;
}

inline uint64_t __lanemask_gt() {
    return UINT64_MAX >> (64 - warpSize) & ~(2 * __lanemask_eq() - 1);
}

/* ---- Barriers and fences ---- */

inline int __syncthreads_count(int predicate, SOFTMMA_HIP_SITE) {
    return softmma_hip_barrier(site.file, site.line, predicate);
}

inline void __syncthreads(SOFTMMA_HIP_SITE) {
    __syncthreads_count(0, site);
}

inline int __syncthreads_or(int predicate, SOFTMMA_HIP_SITE) {
    return __syncthreads_count(predicate, site) != 0;
}

inline int __syncthreads_and(int predicate, SOFTMMA_HIP_SITE) {
    return __syncthreads_count(!predicate, site) == 0;
}

__cross_lane__ inline void __syncwarp(uint64_t = UINT64_MAX, SOFTMMA_HIP_SITE) {
    softmma::hip::exchange(0, site);
}

/* A fence is where a wave's lanes hand each other data, and where one wave polls for another. */
inline void __threadfence_block() {
    softmma_hip_yield(true);
}

inline void __threadfence() {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    __threadfence_block();
}

inline void __threadfence_system() {
    __threadfence();
}

/* ---- Votes ---- */

__cross_lane__ inline unsigned long long __ballot(int predicate, SOFTMMA_HIP_SITE) {
    return softmma::hip::exchange(predicate, site).nonzero;
}

__cross_lane__ inline unsigned long long __ballot64(int predicate, SOFTMMA_HIP_SITE) {
    return __ballot(predicate, site);
}

__cross_lane__ inline unsigned long long __activemask(SOFTMMA_HIP_SITE) {
    return __ballot(1, site);
}

__cross_lane__ inline int __any(int predicate, SOFTMMA_HIP_SITE) {
    return __ballot(predicate, site) != 0;
}

__cross_lane__ inline int __all(int predicate, SOFTMMA_HIP_SITE) {
    return __ballot(!predicate, site) == 0;
}

__cross_lane__ inline unsigned long long __ballot_sync(uint64_t mask, int predicate,
                                                       SOFTMMA_HIP_SITE) {
    return __ballot(predicate, site) & mask;
}

__cross_lane__ inline int __any_sync(uint64_t mask, int predicate, SOFTMMA_HIP_SITE) {
    return __ballot_sync(mask, predicate, site) != 0;
}

__cross_lane__ inline int __all_sync(uint64_t mask, int predicate, SOFTMMA_HIP_SITE) {
    return __ballot_sync(mask, !predicate, site) == 0;
}

template <class T> __cross_lane__ unsigned long long __match_any(T value, SOFTMMA_HIP_SITE) {
    const softmma_hip_wave &wave = softmma::hip::exchange(value, site);
    uint64_t same = 0;
    for (int lane = 0; lane < warpSize; lane++)
        same |= uint64_t{wave.values[lane] == wave.values[softmma_hip_lane]} << lane;
    return same & wave.active;
}

template <class T>
__cross_lane__ unsigned long long __match_any_sync(uint64_t mask, T value, SOFTMMA_HIP_SITE) {
    return __match_any(value, site) & mask;
}

template <class T>
__cross_lane__ unsigned long long __match_all(T value, int *all_match, SOFTMMA_HIP_SITE) {
    unsigned long long same = __match_any(value, site);
    *all_match = same == softmma_hip_this_wave->active;
    return *all_match ? same : 0;
}

#define SOFTMMA_HIP_REDUCTION(name, expression)                                                    \
    template <class T>                                                                             \
    __cross_lane__ T __reduce_##name##_sync(uint64_t, T value, SOFTMMA_HIP_SITE) {                 \
        return softmma::hip::reduce(value, [](T a, T b) { return expression; }, site);             \
    }
SOFTMMA_HIP_REDUCTION(add, a + b)
SOFTMMA_HIP_REDUCTION(min, b < a ? b : a)
SOFTMMA_HIP_REDUCTION(max, a < b ? b : a)
SOFTMMA_HIP_REDUCTION(and, (a & b))
SOFTMMA_HIP_REDUCTION(or, (a | b))
SOFTMMA_HIP_REDUCTION(xor, (a ^ b))
#undef SOFTMMA_HIP_REDUCTION

/* ---- Shuffles, within each `width` lanes. A lane with no source keeps its own value. ---- */

#define SOFTMMA_HIP_SHUFFLE(name, source)                                                          \
    template <class T>                                                                             \
    __cross_lane__ T name(T value, int operand, int width = warpSize, SOFTMMA_HIP_SITE) {          \
        int self = softmma::hip::own_lane(), first = self & -width;                                \
        return softmma::hip::read_lane(value, source, site);                                       \
    }                                                                                              \
    template <class T>                                                                             \
    __cross_lane__ T name##_sync(uint64_t, T value, int operand, int width = warpSize,             \
                                 SOFTMMA_HIP_SITE) {                                               \
        return name(value, operand, width, site);                                                  \
    }
SOFTMMA_HIP_SHUFFLE(__shfl, first + (operand & (width - 1)))
SOFTMMA_HIP_SHUFFLE(__shfl_up, self - operand < first ? self : self - operand)
SOFTMMA_HIP_SHUFFLE(__shfl_down, self + operand >= first + width ? self : self + operand)
SOFTMMA_HIP_SHUFFLE(__shfl_xor, (self ^ operand) >= first + width ? self : self ^ operand)
#undef SOFTMMA_HIP_SHUFFLE

#endif
