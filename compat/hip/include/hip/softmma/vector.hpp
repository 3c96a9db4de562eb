/* HIP_vector_type. Its storage is a base class with a member `data`, because AMD's rocWMMA
 * specializes that base for longer vectors. */
#ifndef SOFTMMA_HIP_VECTOR_HPP
#define SOFTMMA_HIP_VECTOR_HPP

extern "C++" {
#include <type_traits>

namespace softmma {
namespace hip {

/* The compiler's own vector type, but for three elements, which it would pad to four. */
template <class T, unsigned Rank> struct NativeVector {
#ifdef __clang__
    typedef T type __attribute__((ext_vector_type(Rank)));
#else
    typedef T type __attribute__((vector_size(Rank * sizeof(T))));
#endif
};
template <class T> struct NativeVector<T, 3> {
    using type = T[3];
};

template <bool Condition> using When = typename std::enable_if<Condition, int>::type;

} // namespace hip
} // namespace softmma

template <class T, unsigned Rank> struct HIP_vector_base;

#define SOFTMMA_HIP_VECTOR_BASE(rank, ...)                                                         \
    template <class T> struct HIP_vector_base<T, rank> {                                           \
        using value_type = T;                                                                      \
        using Native_vec_ = typename softmma::hip::NativeVector<T, rank>::type;                    \
        union {                                                                                    \
            Native_vec_ data;                                                                      \
            __extension__ struct {                                                                 \
                T __VA_ARGS__;                                                                     \
            };                                                                                     \
        };                                                                                         \
        HIP_vector_base() = default;                                                               \
        template <class... U, softmma::hip::When<sizeof...(U) == (rank)> = 0>                      \
        constexpr explicit HIP_vector_base(U... values) : data{values...} {}                       \
        template <class U = T, softmma::hip::When<sizeof(U) && (rank) != 1> = 0>                   \
        constexpr explicit HIP_vector_base(T value) : data{SOFTMMA_HIP_REPEAT_##rank(value)} {}    \
    };
#define SOFTMMA_HIP_REPEAT_1(value) value
#define SOFTMMA_HIP_REPEAT_2(value) value, value
#define SOFTMMA_HIP_REPEAT_3(value) value, value, value
#define SOFTMMA_HIP_REPEAT_4(value) value, value, value, value
SOFTMMA_HIP_VECTOR_BASE(1, x)
SOFTMMA_HIP_VECTOR_BASE(2, x, y)
SOFTMMA_HIP_VECTOR_BASE(3, x, y, z)
SOFTMMA_HIP_VECTOR_BASE(4, x, y, z, w)
#undef SOFTMMA_HIP_VECTOR_BASE

#define SOFTMMA_HIP_VECTOR_ASSIGNMENT(op)                                                          \
    HIP_vector_type &operator op(const HIP_vector_type &other) noexcept {                          \
        for (unsigned i = 0; i < Rank; i++)                                                        \
            data[i] op other.data[i];                                                              \
        return *this;                                                                              \
    }                                                                                              \
    template <class U, softmma::hip::When<std::is_convertible<U, T>::value> = 0>                   \
    HIP_vector_type &operator op(U scalar) noexcept {                                              \
        return *this op HIP_vector_type(scalar);                                                   \
    }

template <class T, unsigned Rank> struct HIP_vector_type : HIP_vector_base<T, Rank> {
    using HIP_vector_base<T, Rank>::data;
    using typename HIP_vector_base<T, Rank>::Native_vec_;

    HIP_vector_type() = default;

    /* One value fills the vector. */
    template <class U, softmma::hip::When<std::is_convertible<U, T>::value && Rank != 1> = 0>
    constexpr explicit HIP_vector_type(U value) : HIP_vector_base<T, Rank>{static_cast<T>(value)} {}

    template <class U, softmma::hip::When<std::is_convertible<U, T>::value && Rank == 1> = 0>
    constexpr HIP_vector_type(U value) : HIP_vector_base<T, Rank>{static_cast<T>(value)} {}

    template <class... U, softmma::hip::When<sizeof...(U) == Rank && Rank != 1> = 0>
    constexpr HIP_vector_type(U... values) : HIP_vector_base<T, Rank>{static_cast<T>(values)...} {}

    SOFTMMA_HIP_VECTOR_ASSIGNMENT(+=)
    SOFTMMA_HIP_VECTOR_ASSIGNMENT(-=)
    SOFTMMA_HIP_VECTOR_ASSIGNMENT(*=)
    SOFTMMA_HIP_VECTOR_ASSIGNMENT(/=)
    SOFTMMA_HIP_VECTOR_ASSIGNMENT(%=)
    SOFTMMA_HIP_VECTOR_ASSIGNMENT(&=)
    SOFTMMA_HIP_VECTOR_ASSIGNMENT(|=)
    SOFTMMA_HIP_VECTOR_ASSIGNMENT(^=)
    SOFTMMA_HIP_VECTOR_ASSIGNMENT(<<=)
    SOFTMMA_HIP_VECTOR_ASSIGNMENT(>>=)

    HIP_vector_type &operator++() noexcept { return *this += 1; }
    HIP_vector_type &operator--() noexcept { return *this -= 1; }
    HIP_vector_type operator-() const noexcept { return HIP_vector_type(*this) *= -1; }
    HIP_vector_type operator~() const noexcept { return HIP_vector_type(*this) ^= -1; }
};
#undef SOFTMMA_HIP_VECTOR_ASSIGNMENT

#define SOFTMMA_HIP_VECTOR_OPERATOR(op)                                                            \
    template <class T, unsigned Rank, class U>                                                     \
    HIP_vector_type<T, Rank> operator op(HIP_vector_type<T, Rank> left, const U &right) noexcept { \
        return left op## = HIP_vector_type<T, Rank>(right);                                        \
    }                                                                                              \
    template <class T, unsigned Rank, class U,                                                     \
              softmma::hip::When<std::is_arithmetic<U>::value> = 0>                                \
    HIP_vector_type<T, Rank> operator op(U left, const HIP_vector_type<T, Rank> &right) noexcept { \
        return HIP_vector_type<T, Rank>(left) op## = right;                                        \
    }
SOFTMMA_HIP_VECTOR_OPERATOR(+)
SOFTMMA_HIP_VECTOR_OPERATOR(-)
SOFTMMA_HIP_VECTOR_OPERATOR(*)
SOFTMMA_HIP_VECTOR_OPERATOR(/)
SOFTMMA_HIP_VECTOR_OPERATOR(%)
SOFTMMA_HIP_VECTOR_OPERATOR(&)
SOFTMMA_HIP_VECTOR_OPERATOR(|)
SOFTMMA_HIP_VECTOR_OPERATOR(^)
SOFTMMA_HIP_VECTOR_OPERATOR(<<)
SOFTMMA_HIP_VECTOR_OPERATOR(>>)
#undef SOFTMMA_HIP_VECTOR_OPERATOR

template <class T, unsigned Rank>
bool operator==(const HIP_vector_type<T, Rank> &left, const HIP_vector_type<T, Rank> &right) {
    for (unsigned i = 0; i < Rank; i++)
        if (left.data[i] != right.data[i]) return false;
    return true;
}

template <class T, unsigned Rank>
bool operator!=(const HIP_vector_type<T, Rank> &left, const HIP_vector_type<T, Rank> &right) {
    return !(left == right);
}
}

#endif
