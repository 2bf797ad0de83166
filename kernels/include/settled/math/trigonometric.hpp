// Circular functions and their inverses, built from exact operations alone.
#pragma once
#include "settled/math/coefficients.hpp"

namespace settled::math {

constexpr double half_pi = 0x1.921fb54442d18p+0, half_pi_rest = 0x1.1a62633145c07p-54;

// x = quadrant * pi / 2 + rest.
template <class T> struct Angle {
    T rest;
    int quadrant;
};

// Payne and Hanek: only a window of the bits of 2 / pi matters for a huge argument.
SETTLED_COLD Angle<double> reduce_huge_angle(double x) {
    if (!isfinite(x)) return {not_a_number<double>(), 0};
    u64 bits = bits_of(fabs(x));
    u64 mantissa = (bits & (none64 >> 12)) | 1ull << 52;
    int start = int(bits >> 52) - 1075 + 62; // the table begins with a word of zeros
    int word = start / 64, shift = start % 64;
    u64 window[3];
    for (int i = 0; i < 3; ++i) {
        u128 pair = u128(two_over_pi[word + i]) << 64 | two_over_pi[word + i + 1];
        window[i] = u64(pair << shift >> 64);
    }
    // A fixed-point number of quadrants, with two bits before the point.
    u128 turns = (u128(mantissa * window[0]) << 64) + u128(mantissa) * window[1] +
                 high_product(mantissa, window[2]);
    int quadrant = int((turns + (u128(1) << 125)) >> 126);
    u128 fraction = turns << 2;
    bool negative = fraction >> 127;
    if (negative) fraction = -fraction;
    double top = double(u64(fraction >> 75)) * 0x1p-53;
    double next = double(u64(fraction >> 11)) * 0x1p-117;
    double rest = fma(top, half_pi, fma(next, half_pi, top * half_pi_rest));
    if (negative) rest = -rest;
    return x < 0 ? Angle<double>{-rest, -quadrant} : Angle<double>{rest, quadrant};
}

// x less n right angles.
template <class T> SETTLED_INLINE T rest_of_angle(T x, T n) {
    constexpr T first = T(half_pi);
    constexpr T second = T(half_pi - first + half_pi_rest);
    constexpr T third =
        same<T, float> ? T(half_pi - first - second + half_pi_rest) : T(-0x1.f1976b7ed8fbcp-110);
    return fma(n, -third, fma(n, -second, fma(n, -first, x)));
}

template <class T> SETTLED_INLINE Angle<T> reduce_angle(T x) {
    if (!(fabs(x) < T(same<T, float> ? 1e4 : 1e9))) {
        Angle<double> angle = reduce_huge_angle(x);
        return {T(angle.rest), angle.quadrant};
    }
    T n = rint(x * T(1 / half_pi));
    return {rest_of_angle(x, n), int(n)};
}

template <class T> SETTLED_INLINE T sine_of(T rest, int quadrant) {
    T square = rest * rest;
    T value = quadrant & 1 ? fma(cos_series(square), square, T(1))
                           : fma(sin_series(square) * square, rest, rest);
    return quadrant & 2 ? -value : value;
}

template <class T> SETTLED_INLINE T sin(T x) {
    if constexpr (approximate<T>) return SETTLED_NATIVE(sinf)(x);
    Angle<T> angle = reduce_angle(x);
    return x == 0 ? x : sine_of(angle.rest, angle.quadrant);
}

template <class T> SETTLED_INLINE T cos(T x) {
    if constexpr (approximate<T>) return SETTLED_NATIVE(cosf)(x);
    Angle<T> angle = reduce_angle(x);
    return sine_of(angle.rest, angle.quadrant + 1);
}

template <class T> SETTLED_INLINE T tan(T x) {
    if constexpr (approximate<T>) return SETTLED_NATIVE(tanf)(x);
    Angle<T> angle = reduce_angle(x);
    if (x == 0) return x;
    return sine_of(angle.rest, angle.quadrant) / sine_of(angle.rest, angle.quadrant + 1);
}

// sin(pi x) and cos(pi x): no branch, and the reduction is exact.
template <class T> SETTLED_INLINE T sinpi(T x) {
    if constexpr (approximate<T>) return sin(x * T(2 * half_pi));
    T turn = fma(rint(x * T(0.5)), T(-2), x);
    T folded = copysign(lesser(fabs(turn), 1 - fabs(turn)), turn);
    return sinpi_series(folded * folded) * folded;
}

template <class T> SETTLED_INLINE T cospi(T x) {
    if constexpr (approximate<T>) return cos(x * T(2 * half_pi));
    T folded = T(0.5) - fabs(fma(rint(x * T(0.5)), T(-2), x));
    return sinpi_series(folded * folded) * folded;
}

template <class T> SETTLED_INLINE T atan2(T y, T x) {
    if (isnan(x) || isnan(y)) return not_a_number<T>();
    T small = lesser(fabs(x), fabs(y)), large = greater(fabs(x), fabs(y));
    T ratio = large == 0 ? 0 : small == large ? 1 : small / large;
    T square = ratio * ratio;
    T angle = fma(atan_series(square) * square, ratio, ratio);
    constexpr T right = T(half_pi), right_rest = T(half_pi - right + half_pi_rest);
    if (fabs(y) > fabs(x)) angle = right + (right_rest + (signbit(x) ? angle : -angle));
    else if (signbit(x)) angle = 2 * right + (2 * right_rest - angle);
    return copysign(angle, y);
}

template <class T> SETTLED_INLINE T atan(T x) { return atan2(x, T(1)); }
template <class T> SETTLED_INLINE T asin(T x) { return atan2(x, sqrt(fma(-x, x, T(1)))); }
template <class T> SETTLED_INLINE T acos(T x) { return atan2(sqrt(fma(-x, x, T(1))), x); }

} // namespace settled::math
