// Hyperbolic and error functions and roots, built from exact operations alone.
#pragma once
#include "settled/math/exponential.hpp"

namespace settled::math {

template <class T> SETTLED_INLINE T tanh(T x) {
    T grown = expm1(2 * fabs(clamp_magnitude(x, T(19.5))));
    return copysign(grown / (grown + 2), x);
}

template <class T> SETTLED_INLINE T cosh(T x) {
    if (fabs(x) < 20) {
        T grown = exp(fabs(x));
        return (grown + 1 / grown) / 2;
    }
    T root = exp(fabs(x) / 2); // exp(x) itself overflows before cosh does
    return root / 2 * root;
}

template <class T> SETTLED_INLINE T sinh(T x) {
    if (!(fabs(x) < 20)) return copysign(cosh(x), x);
    T grown = expm1(fabs(x));
    return copysign((grown + grown / (grown + 1)) / 2, x);
}

// From here on, sqrt(x^2 + 1) and sqrt(x^2 - 1) round to x.
constexpr double square_swamps_one = 0x1p28;

template <class T> T asinh(T x) {
    double size = fabs(x), square = size * size;
    bool large = size > square_swamps_one;
    double result = log1p(large ? size - 1 : size + square / (1 + sqrt(1 + square)));
    return copysign(T(large ? result + ln2 : result), x);
}

template <class T> T acosh(T x) {
    if (!(x >= 1)) return not_a_number<T>();
    double excess = double(x) - 1;
    bool large = x > square_swamps_one;
    double result = log1p(large ? excess : excess + sqrt(fma(excess, excess, 2 * excess)));
    return T(large ? result + ln2 : result);
}

template <class T> T atanh(T x) {
    double size = fabs(x), odds = size / (1 - size);
    if (!(size <= 1)) return not_a_number<T>();
    return copysign(T(log1p(2 * (size < 0.5 ? fma(odds, size, size) : odds)) / 2), x);
}

// One step of Newton's, with an exact residual, makes the root of a cube exact.
template <class T> T cbrt(T x) {
    if (x == 0 || !isfinite(x)) return x;
    Reduced<double> parts = split_positive(double(fabs(x)));
    double reduced = (1 + parts.rest) * two_to<double>(parts.exponent % 3);
    double root = exp(log_normal(reduced) * (1.0 / 3));
    Wide<double> square = exact_product(root, root);
    root += fma(-square.low, root, fma(-square.high, root, reduced)) / (3 * square.high);
    return copysign(T(root * two_to<double>(parts.exponent / 3)), x);
}

// (1 + 2x) exp(x^2) erfc(x) is nearly flat in (x - 4) / (x + 4) (Shepherd and Laframboise, 1981).
SETTLED_INLINE double erfc_of_magnitude(double x) {
    double size = fabs(clamp_magnitude(x, 28.0));
    double mapped = (size - 4) / (size + 4);
    double residual = fma(-mapped, size, fma(-4.0, mapped + 1, size));
    mapped += residual / (size + 4);
    Wide<double> square = exact_product(size, -size);
    return erfc_series(mapped) / fma(2.0, size, 1.0) * wide_exp(square);
}

// The same idea, with x + 2 as both divisors so that one reciprocal serves.
SETTLED_INLINE float erfc_of_magnitude(float x) {
    float size = lesser(fabs(x), 10.25f);
    float inverse = 1 / (size + 2);
    float inverse_low = fma(-inverse, size, fma(-2.0f, inverse, 1.0f)) * inverse;
    float excess = erfc_excess_series(fma(-4.0f, inverse_low, fma(-4.0f, inverse, 1.0f)));
    if constexpr (approximate<float>) return fma(excess, inverse, inverse) * exp(-size * size);
    float bell = wide_exp(exact_product(size, -size));
    return fma(inverse, bell, fma(excess, inverse, fma(excess, inverse_low, inverse_low)) * bell);
}

template <class T> SETTLED_INLINE T erfc(T x) {
    Working<T> tail = erfc_of_magnitude(Working<T>(x));
    return T(x == 0 ? 1 : x < 0 ? 2 - tail : tail);
}

SETTLED_INLINE double working_erf(double x) {
    return fabs(x) < 1 ? erf_series(x * x) * x : copysign(1 - erfc(fabs(x)), x);
}

// Beside one, a rough erfc is enough, and from 4 on it rounds away.
SETTLED_INLINE float working_erf(float x) {
    float tail = exp2_in_range(log2_erfc_series(lesser(fabs(x), 4.0f) - 1));
    return fabs(x) < 1 ? fma(erf_excess_series(x * x), x, x) : copysign(1 - tail, x);
}

template <class T> SETTLED_INLINE T erf(T x) { return T(working_erf(Working<T>(x))); }

template <class T> SETTLED_INLINE T sum_of_squares(T x, T y) { return fma(x, x, y * y); }

template <class T> SETTLED_INLINE T hypot(T x, T y) {
    T length;
    if constexpr (!same<T, Working<T>>) {
        length = T(sqrt(sum_of_squares<double>(x, y))); // a float's square always fits a double
    } else if constexpr (same<T, float>) {
        // One comparison for: finite, and too large for an underflow to have mattered.
        T square = sum_of_squares(x, y);
        u32 least = bits_of(0x1p-100f), span = bits_of(infinity<T>()) - least;
        if (__builtin_expect(bits_of(square) - least < span, true)) return sqrt(square);
        T unit = square > 1 ? 0x1p100f : 0x1p-100f, inverse = square > 1 ? 0x1p-100f : 0x1p100f;
        length = sqrt(sum_of_squares(x * inverse, y * inverse)) * unit;
    } else {
        T large = fmax(fabs(x), fabs(y));
        T unit = large > 0x1p500 ? 0x1p600 : large < 0x1p-500 ? 0x1p-600 : 1;
        length = sqrt(sum_of_squares(x / unit, y / unit)) * unit;
    }
    return isinf(x) || isinf(y) ? infinity<T>() : length;
}

} // namespace settled::math
