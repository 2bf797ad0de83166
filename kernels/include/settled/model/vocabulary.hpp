// The names that a model can use. They are declared in a namespace around the model's, where they
// hide the compiler's: exp, expf and std::exp all reach the same portable code.
#pragma once
#include "settled/math/distributions.hpp"
#include "settled/math/modular.hpp"
#include "settled/math/sorting.hpp"
#include "settled/math/special.hpp"
#include "settled/math/trigonometric.hpp"
#include "settled/platform/array.hpp"
#include "settled/platform/printing.hpp"

namespace vocabulary {
namespace std {

using int8_t = signed char;
using int16_t = short;
using int32_t = settled::i32;
using int64_t = settled::i64;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = settled::u32;
using uint64_t = settled::u64;
using size_t = decltype(sizeof 0);

// As in C++: float only if all the arguments are float, otherwise double.
template <class... T>
using Real = typename settled::Pick<(settled::same<T, float> && ...), float, double>::type;

#define SETTLED_FUNCTION(name)                                                                     \
    template <class... T> SETTLED_INLINE auto name(T... x) {                                       \
        return settled::math::name(Real<T...>(x)...);                                              \
    }                                                                                              \
    template <class... T> SETTLED_INLINE auto name##f(T... x) {                                    \
        return settled::math::name(float(x)...);                                                   \
    }

#if SETTLED_FAST
#define SETTLED_NATIVE_IF_FAST(name)                                                               \
    template <class... T> SETTLED_INLINE auto name(T... x) { return SETTLED_NATIVE(name)(x...); }  \
    template <class... T> SETTLED_INLINE auto name##f(T... x) {                                    \
        return SETTLED_NATIVE(name##f)(x...);                                                      \
    }
#define SETTLED_NOT_PORTABLE(name, instead) SETTLED_NATIVE_IF_FAST(name)
#else
#define SETTLED_NATIVE_IF_FAST SETTLED_FUNCTION
#define SETTLED_NOT_PORTABLE(name, instead)                                                        \
    SETTLED_REFUSED(name, " has no portable version: use " instead ", or set math: fast")
#endif
#define SETTLED_GPU_ONLY(name, instead)                                                            \
    SETTLED_REFUSED(name, " exists only in CUDA, and a model is plain C++: use " instead)
#define SETTLED_REFUSED(name, why)                                                                 \
    template <class... T> double name(T...) {                                                      \
        static_assert(sizeof...(T) > 99, #name why);                                               \
        return 0;                                                                                  \
    }                                                                                              \
    template <class... T> float name##f(T...) {                                                    \
        static_assert(sizeof...(T) > 99, #name why);                                               \
        return 0;                                                                                  \
    }
#include "settled/model/function_names.hpp"
#undef SETTLED_FUNCTION
#undef SETTLED_NATIVE_IF_FAST
#undef SETTLED_NOT_PORTABLE
#undef SETTLED_GPU_ONLY
#undef SETTLED_REFUSED

template <class T> SETTLED_INLINE constexpr T abs(T x) {
    if constexpr (T(0.5) == 0.5) return settled::math::fabs(x);
    else return x < 0 ? -x : x;
}
template <class A, class B> SETTLED_INLINE constexpr auto min(A a, B b) { return b < a ? b : a; }
template <class A, class B> SETTLED_INLINE constexpr auto max(A a, B b) { return a < b ? b : a; }
template <class T> SETTLED_INLINE constexpr T clamp(T x, T low, T high) {
    return min(max(x, low), high);
}
template <class T> SETTLED_INLINE void swap(T& a, T& b) {
    T first = a;
    a = b;
    b = first;
}
template <class T> SETTLED_INLINE void sincos(T x, T* sine, T* cosine) {
    *sine = sin(x);
    *cosine = cos(x);
}
SETTLED_INLINE void sincosf(float x, float* sine, float* cosine) { sincos(x, sine, cosine); }
template <class T> SETTLED_INLINE long lround(T x) { return long(round(x)); }
template <class T> SETTLED_INLINE int popcount(T x) {
    uint64_t bits = uint64_t(x) & (~0ull >> (64 - 8 * sizeof x));
    return settled::count_ones(uint32_t(bits)) + settled::count_ones(uint32_t(bits >> 32));
}

template <class T> struct numeric_limits {
    static constexpr bool is_integer = T(0.5) != 0.5, is_signed = T(-1) < 0;
    static constexpr T max() {
        if constexpr (is_integer) return T(~0ull >> (64 - 8 * sizeof(T) + is_signed));
        else return settled::math::Format<T>::largest;
    }
    static constexpr T lowest() { return !is_signed ? 0 : is_integer ? -max() - 1 : -max(); }
    static constexpr T min() {
        if constexpr (is_integer) return lowest();
        else return settled::math::Format<T>::least_normal;
    }
    static constexpr T epsilon() { return T(1.0 / (1ull << settled::math::Format<T>::fraction)); }
    static T infinity() { return settled::math::infinity<T>(); }
    static T quiet_NaN() { return settled::math::not_a_number<T>(); }
};

template <class T, size_t N> struct array {
    T items[N];
    constexpr T& operator[](size_t i) { return items[i]; }
    constexpr const T& operator[](size_t i) const { return items[i]; }
    constexpr T* begin() { return items; }
    constexpr T* end() { return items + N; }
    constexpr const T* begin() const { return items; }
    constexpr const T* end() const { return items + N; }
    static constexpr size_t size() { return N; }
};

using settled::printf;

// A lookup by a std::array argument ignores a directive, so a model's own sort has no rival.
namespace algorithms {
using settled::sorting::sort;
}
using namespace algorithms;

} // namespace std

#define SETTLED_FUNCTION(name) using std::name, std::name##f;
#define SETTLED_NATIVE_IF_FAST SETTLED_FUNCTION
#define SETTLED_NOT_PORTABLE(name, instead) SETTLED_FUNCTION(name)
#define SETTLED_GPU_ONLY(name, instead) SETTLED_FUNCTION(name)
#include "settled/model/function_names.hpp"

// SciPy's names. They are not in std, where a lookup by arguments could find them.
#define SETTLED_FROM_SCIPY(name)                                                                   \
    template <class... T>                                                                          \
    SETTLED_INLINE auto name(T... x) -> decltype(settled::math::name(std::Real<T...>(x)...)) {     \
        return settled::math::name(std::Real<T...>(x)...);                                         \
    }
SETTLED_FROM_SCIPY(ndtr)
SETTLED_FROM_SCIPY(ndtri)
SETTLED_FROM_SCIPY(gammainc)
SETTLED_FROM_SCIPY(gammaincc)
SETTLED_FROM_SCIPY(betainc)
SETTLED_FROM_SCIPY(stdtr)
SETTLED_FROM_SCIPY(stdtrit)
#undef SETTLED_FROM_SCIPY

using settled::Array, settled::math::mulmod, settled::math::powmod;
using std::abs, std::min, std::max, std::clamp, std::swap, std::sincos, std::sincosf;
using std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::size_t;
using std::lround, std::popcount, std::printf, std::sort;
using std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t;

namespace model {}

} // namespace vocabulary

namespace model = vocabulary::model;

#undef M_PI
#undef M_E
#undef M_SQRT2
#undef M_LN2
#undef INFINITY
#undef NAN
#define M_PI 3.14159265358979323846
#define M_E 2.7182818284590452354
#define M_SQRT2 1.41421356237309504880
#define M_LN2 0.69314718055994530942
#define INFINITY (::settled::math::infinity<float>())
#define NAN (::settled::math::not_a_number<float>())
