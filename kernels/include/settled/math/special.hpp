// Hyperbolic and error functions, built from exact operations alone.
#pragma once
#include "exponential.hpp"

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
