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
template <class T> inline T erfc(T x) {
    double size = fabs(clamp_magnitude(double(x), 28.0));
    double mapped = (size - 4) / (size + 4);
    double residual = fma(-mapped, size, fma(-4.0, mapped + 1, size));
    mapped += residual / (size + 4);
    Wide square = exact_product(size, -size);
    double tail = erfc_series(mapped) / fma(2.0, size, 1.0) * wide_exp(square);
    return T(x == 0 ? 1 : x < 0 ? 2 - tail : tail);
}

template <class T> inline T erf(T x) {
    double wide = x;
    return T(fabs(wide) < 1 ? erf_series(wide * wide) * wide
                            : copysign(1 - erfc(fabs(wide)), wide));
}

template <class T> inline T hypot(T x, T y) {
    if (isinf(x) || isinf(y)) return infinity<T>();
    double large = fmax<double>(fabs(x), fabs(y));
    double unit = large > 0x1p500 ? 0x1p600 : large < 0x1p-500 ? 0x1p-600 : 1;
    double a = x / unit, b = y / unit;
    return T(sqrt(fma(a, a, b * b)) * unit);
}

} // namespace settled::math
