// Operations that IEEE 754 defines exactly, so that every backend agrees on them.
#pragma once
#include "settled/platform/primitives.hpp"

#if SETTLED_GPU
#define SETTLED_NATIVE(name) ::name
// A double from here takes half an instruction to load, and a literal takes two.
#define SETTLED_TABLE __constant__ __align__(16)
#else
#define SETTLED_NATIVE(name) __builtin_##name
#define SETTLED_TABLE constexpr
#endif

namespace settled::math {

template <class T> struct Format;
template <> struct Format<float> {
    using Bits = u32;
    static constexpr int fraction = 23, bias = 127;
    static constexpr float largest = 0x1.fffffep127f, least_normal = 0x1p-126f;
};
template <> struct Format<double> {
    using Bits = u64;
    static constexpr int fraction = 52, bias = 1023;
    static constexpr double largest = 0x1.fffffffffffffp1023, least_normal = 0x1p-1022;
};

template <class T> SETTLED_INLINE auto bits_of(T x) {
    return bit_cast<typename Format<T>::Bits>(x);
}
template <class T> SETTLED_INLINE T from_bits(typename Format<T>::Bits x) { return bit_cast<T>(x); }

template <class T> SETTLED_INLINE T two_to(int n) {
    return from_bits<T>(typename Format<T>::Bits(n + Format<T>::bias) << Format<T>::fraction);
}
template <class T> SETTLED_INLINE T infinity() { return two_to<T>(Format<T>::bias + 1); }
template <class T> SETTLED_INLINE T not_a_number() {
    return from_bits<T>(~typename Format<T>::Bits(0) >> 1);
}

SETTLED_INLINE float fma(float a, float b, float c) { return SETTLED_NATIVE(fmaf)(a, b, c); }
SETTLED_INLINE double fma(double a, double b, double c) { return SETTLED_NATIVE(fma)(a, b, c); }
SETTLED_INLINE float sqrt(float x) { return SETTLED_NATIVE(sqrtf)(x); }
SETTLED_INLINE double sqrt(double x) { return SETTLED_NATIVE(sqrt)(x); }
SETTLED_INLINE float fabs(float x) { return SETTLED_NATIVE(fabsf)(x); }
SETTLED_INLINE double fabs(double x) { return SETTLED_NATIVE(fabs)(x); }
SETTLED_INLINE float floor(float x) { return SETTLED_NATIVE(floorf)(x); }
SETTLED_INLINE double floor(double x) { return SETTLED_NATIVE(floor)(x); }
SETTLED_INLINE float ceil(float x) { return SETTLED_NATIVE(ceilf)(x); }
SETTLED_INLINE double ceil(double x) { return SETTLED_NATIVE(ceil)(x); }
SETTLED_INLINE float trunc(float x) { return SETTLED_NATIVE(truncf)(x); }
SETTLED_INLINE double trunc(double x) { return SETTLED_NATIVE(trunc)(x); }
SETTLED_INLINE float rint(float x) { return SETTLED_NATIVE(rintf)(x); }
SETTLED_INLINE double rint(double x) { return SETTLED_NATIVE(rint)(x); }
SETTLED_INLINE float round(float x) { return SETTLED_NATIVE(roundf)(x); }
SETTLED_INLINE double round(double x) { return SETTLED_NATIVE(round)(x); }
SETTLED_INLINE float fmod(float x, float y) { return SETTLED_NATIVE(fmodf)(x, y); }
SETTLED_INLINE double fmod(double x, double y) { return SETTLED_NATIVE(fmod)(x, y); }
SETTLED_INLINE float copysign(float x, float y) { return SETTLED_NATIVE(copysignf)(x, y); }
SETTLED_INLINE double copysign(double x, double y) { return SETTLED_NATIVE(copysign)(x, y); }

template <class T> SETTLED_INLINE bool isnan(T x) { return x != x; }
template <class T> SETTLED_INLINE bool isfinite(T x) { return fabs(x) <= Format<T>::largest; }
template <class T> SETTLED_INLINE bool isinf(T x) { return fabs(x) > Format<T>::largest; }
template <class T> SETTLED_INLINE bool signbit(T x) { return bits_of(x) >> (8 * sizeof x - 1); }

// The native ones disagree on zeros of opposite sign.
template <class T> SETTLED_INLINE T fmin(T a, T b) { return b < a || isnan(a) ? b : a; }
template <class T> SETTLED_INLINE T fmax(T a, T b) { return b > a || isnan(a) ? b : a; }

// A choice that g++ cannot turn into a branch, which would keep it from vectorising.
template <class T> SETTLED_INLINE T select(bool condition, T a, T b) {
    if constexpr (SETTLED_GPU) return condition ? a : b;
    auto mask = -typename Format<T>::Bits(condition);
    return from_bits<T>((bits_of(a) & mask) | (bits_of(b) & ~mask));
}

// Horner's rule, with the constant term first.
template <class T> SETTLED_INLINE T polynomial(T, T last) { return last; }
template <class T, class... Rest> SETTLED_INLINE T polynomial(T x, T first, Rest... rest) {
    return fma(polynomial(x, rest...), x, first);
}
template <int Terms, int From = 0>
SETTLED_INLINE double polynomial(double x, const double (&terms)[Terms]) {
    if constexpr (From == Terms - 1) return terms[From];
    else return fma(polynomial<Terms, From + 1>(x, terms), x, terms[From]);
}

// The same as a loop, which costs nothing to compile where it is not used.
template <int Terms> SETTLED_INLINE double horner(double x, const double (&terms)[Terms]) {
    double sum = terms[Terms - 1];
#if SETTLED_GPU
#pragma unroll
#else
#pragma GCC unroll 32
#endif
    for (int i = Terms - 2; i >= 0; --i) sum = fma(sum, x, terms[i]);
    return sum;
}

// A number held as an unevaluated sum, for about twice the precision.
template <class T> struct Wide {
    T high, low;
};

template <class T> SETTLED_INLINE Wide<T> exact_sum(T a, T b) {
    T sum = a + b, b_part = sum - a;
    return {sum, (a - (sum - b_part)) + (b - b_part)};
}

// Half the work, where the first term is zero or the larger (Dekker).
template <class T> SETTLED_INLINE Wide<T> exact_ordered_sum(T larger, T smaller) {
    T sum = larger + smaller;
    return {sum, smaller - (sum - larger)};
}

template <class T> SETTLED_INLINE Wide<T> exact_product(T a, T b) {
    T product = fma(a, b, T(0)); // a plain product could be contracted in fast mode
    return {product, fma(a, b, -product)};
}

// The type in which log10, pow, hypot, erf and erfc compute.
template <class T> using Working = typename Pick<numerics == 1, double, T>::type;

// True where a float function should be the GPU's approximate instruction.
template <class T> constexpr bool approximate = SETTLED_GPU && SETTLED_FAST && same<T, float>;

} // namespace settled::math
