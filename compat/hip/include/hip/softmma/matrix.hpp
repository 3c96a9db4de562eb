/* What the generated matrix builtins, and rocWMMA's headers, are made of. */
#ifndef SOFTMMA_HIP_MATRIX_HPP
#define SOFTMMA_HIP_MATRIX_HPP

#include <hip/softmma/lanes.hpp>
#include <softmma/op.h>

namespace softmma::hip {

/* As with clang's builtins, any vector of the same size converts to one of these. */
template <class T, int Count> struct VectorOf {
    typedef T type __attribute__((vector_size(Count * sizeof(T))));
};
template <class T, int Count> using Vector = typename VectorOf<T, Count>::type;

/* A dense instruction of one block, with n equal to m. */
struct Instruction {
    const char *name;
    unsigned m, k;
    softmma_format a, b, d;
};

/* Puts a value's words in a lane's registers of an image. Reading them back is `gather`. */
template <class T> inline void scatter(uint32_t *image, int lane, const T &value) {
    uint32_t words[(sizeof value + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof value);
    for (size_t r = 0; r < sizeof words / 4; r++)
        image[r * warpSize + lane] = words[r];
}

template <class T> inline void gather(T &value, const uint32_t *image, int lane) {
    uint32_t words[sizeof value / 4];
    for (size_t r = 0; r < sizeof words / 4; r++)
        words[r] = image[r * warpSize + lane];
    __builtin_memcpy(static_cast<void *>(&value), words, sizeof value);
}

struct Modifiers {
    int flags, cbsz, abid, blgp, neg, opsel, opsel_hi;
};

/* Runs an instruction whose A and B are in place, and replaces `c` with D. */
template <class C> inline void accumulate(const char *name, Modifiers m, C &c, Site site) {
#ifdef __GFX11__
    m.flags |= SOFTMMA_OWN_COPY; /* the hardware does not compare its copies of A and B */
#endif
    scatter(softmma_hip_this_wave->c, own_lane(), c);
    softmma_hip_matrix(site.file, site.line, name,
                       {uint8_t(m.flags), uint8_t(m.cbsz), uint8_t(m.abid), uint8_t(m.blgp),
                        uint8_t(m.neg), uint8_t(m.opsel), uint8_t(m.opsel_hi), 0});
    if (const char *fault = softmma_hip_this_wave->fault) softmma_hip_fault("%s", fault);
    gather(c, softmma_hip_this_wave->c, own_lane());
}

template <class A, class B, class C>
inline void multiply(const char *name, Modifiers m, const A &a, const B &b, C &c, Site site) {
    scatter(softmma_hip_this_wave->a, own_lane(), a);
    scatter(softmma_hip_this_wave->b, own_lane(), b);
    accumulate(name, m, c, site);
}

inline void set_index(int index) {
    scatter(softmma_hip_this_wave->index, own_lane(), index);
}

/* Each selector is the byte of its register that holds the scale. */
inline Modifiers set_scales(int a_format, int b_format, int a_byte, int a, int b_byte, int b) {
    scatter(softmma_hip_this_wave->scale_a, own_lane(), a);
    scatter(softmma_hip_this_wave->scale_b, own_lane(), b);
    return {
        0, a_format, 0, b_format, 0, (a_byte & 1) | (b_byte & 1) << 1, a_byte >> 1 | (b_byte & 2)};
}

template <class A, class C> inline C dot2(const char *name, A a, A b, C c) {
    uint32_t a_bits, b_bits, c_bits = 0;
    __builtin_memcpy(&a_bits, &a, sizeof a);
    __builtin_memcpy(&b_bits, &b, sizeof b);
    __builtin_memcpy(&c_bits, &c, sizeof c);
    c_bits = softmma_hip_dot2(name, a_bits, b_bits, c_bits);
    __builtin_memcpy(&c, &c_bits, sizeof c);
    return c;
}

/* What CLAMP does to a floating result. */
inline float clamped(float x, bool clamp) {
    return !clamp ? x : x > 1 ? 1 : x > 0 ? x : 0;
}

} // namespace softmma::hip

#endif
