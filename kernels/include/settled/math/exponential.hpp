// Exponentials, logarithms and powers, built from exact operations alone.
#pragma once
#include "coefficients.hpp"

namespace settled::math {

constexpr double ln2 = 0x1.62e42fefa39efp-1, ln2_rest = 0x1.abc9e3b39803fp-56;
constexpr double log2_e = 0x1.71547652b82fep+0, log10_e = 0x1.bcb7b1526e50ep-2;

// Adding this rounds to an integer, and leaves that integer in the low bits.
template <class T> constexpr T rounder = same<T, float> ? T(0x1.8p23) : T(0x1.8p52);

template <class T> constexpr T root_half = T(0x1.6a09e667f3bcdp-1);

template <class T> struct Reduced {
    T rest;
    int exponent;
};

// x = exponent * ln 2 + rest (Cody and Waite).
template <class T> SETTLED_INLINE Reduced<T> reduce_by_ln2(T x) {
    T shifted = fma(x, T(log2_e), rounder<T>);
    T n = shifted - rounder<T>;
    constexpr T low = T(ln2 - double(T(ln2)) + ln2_rest);
    return {fma(n, -low, fma(n, -T(ln2), x)), int(bits_of(shifted) - bits_of(rounder<T>))};
}

// In two steps, so that the result may be subnormal or overflow.
template <class T> SETTLED_INLINE T scale(T x, int exponent) {
    int half = exponent >> 1;
    return x * two_to<T>(half) * two_to<T>(exponent - half);
}

template <class T> SETTLED_INLINE T clamp_magnitude(T x, T limit) {
    T capped = x > limit ? limit : x;
    return capped < -limit ? -limit : capped;
}

template <class T> SETTLED_INLINE T exp_near_zero(T x) {
    return fma(fma(exp_series(x), x, T(1)), x, T(1));
}

template <class T> SETTLED_INLINE T exp(T x) {
    if constexpr (approximate<T>) return SETTLED_NATIVE(expf)(x);
    if constexpr (same<T, float>) {
        if (__builtin_expect(fabs(x) < 86, true)) { // the same bits in fewer instructions
            Reduced<T> reduced = reduce_by_ln2(x);
            return from_bits<T>(bits_of(exp_near_zero(reduced.rest)) +
                                (u32(reduced.exponent) << 23));
        }
    }
    Reduced<T> reduced = reduce_by_ln2(clamp_magnitude(x, T(same<T, float> ? 110 : 750)));
    return scale(exp_near_zero(reduced.rest), reduced.exponent);
}

SETTLED_INLINE double exp2(double x) {
    x = clamp_magnitude(x, 1080.0);
    double shifted = x + rounder<double>, rest = x - (shifted - rounder<double>);
    return scale(fma(exp2_series(rest), rest, 2.0),
                 int(bits_of(shifted) - bits_of(rounder<double>)) - 1);
}

// The cheapest exponential, with one scaling. In return it is zero below 2^-125.5.
SETTLED_INLINE float exp2(float x) {
    if constexpr (approximate<float>) return SETTLED_NATIVE(exp2f)(x);
    if (SETTLED_GPU || __builtin_expect(fabs(x) > 126, false)) {
        x = x < -126 ? -126 : x;
        x = x > 128 ? 128 : x;
    }
    constexpr float with_bias = rounder<float> + 126;
    float shifted = x + with_bias, rest = x - (shifted - with_bias);
    return fma(exp2_series(rest), rest, 2.0f) * from_bits<float>(bits_of(shifted) << 23);
}

template <class T> SETTLED_INLINE T expm1(T x) {
    if (!(fabs(x) < 40)) return exp(x) - 1;
    Reduced<T> reduced = reduce_by_ln2(x);
    T rest = reduced.rest, power = two_to<T>(reduced.exponent);
    return x == 0 ? x : fma(fma(exp_series(rest) * rest, rest, rest), power, power - 1);
}

// x = 2^exponent * (1 + rest), with 1 + rest within a factor of sqrt 2 of one.
template <class T> SETTLED_INLINE Reduced<T> split_normal(T x) {
    using Signed = typename Pick<same<T, float>, i32, i64>::type;
    constexpr int fraction = Format<T>::fraction;
    Signed exponent = Signed(bits_of(x) - bits_of(root_half<T>)) >> fraction;
    auto mantissa = bits_of(x) - (typename Format<T>::Bits(exponent) << fraction);
    return {from_bits<T>(mantissa) - 1, int(exponent)};
}

template <class T> SETTLED_INLINE Reduced<T> split_positive(T x) {
    bool subnormal = x < Format<T>::least_normal;
    Reduced<T> parts = split_normal(subnormal ? x * T(0x1p60) : x);
    return {parts.rest, parts.exponent - (subnormal ? 60 : 0)};
}

SETTLED_INLINE float log_near_one(float rest) { return fma(log_series(rest) * rest, rest, rest); }

// log(1 + f) = 2 atanh(s) with s = f / (2 + f), and 2 s = f - f s.
SETTLED_INLINE double log_near_one(double rest) {
    double s = rest / (2 + rest), square = s * s;
    return fma(s, fma(square, fma(atanh_series(square), square, 2.0 / 3), -rest), rest);
}

template <class T> SETTLED_INLINE T log_of_parts(Reduced<T> parts) {
    return fma(T(parts.exponent), T(ln2), log_near_one(parts.rest));
}

// For an argument that is known to be positive, finite and normal.
template <class T> SETTLED_INLINE T log_normal(T x) {
    if constexpr (approximate<T>) return SETTLED_NATIVE(logf)(x);
    if constexpr (same<T, float>) {
        // The same bits as below, without shifting the exponent down.
        u32 exponent = (bits_of(x) - bits_of(root_half<T>)) & 0xff800000;
        T near_one = log_near_one(from_bits<T>(bits_of(x) - exponent) - 1);
        return fma(T(i32(exponent)), T(ln2) * 0x1p-23f, near_one);
    }
    return log_of_parts(split_normal(x));
}

template <class T> SETTLED_INLINE T with_log_limits(T x, T ordinary) {
    T limit = x == 0 ? -infinity<T>() : x > 0 ? x : not_a_number<T>();
    return x > 0 && x <= Format<T>::largest ? ordinary : limit;
}

template <class T> SETTLED_INLINE T log(T x) {
    if constexpr (approximate<T>) return SETTLED_NATIVE(logf)(x);
    return with_log_limits(x, log_of_parts(split_positive(x)));
}

template <class T> SETTLED_INLINE T log2(T x) {
    if constexpr (approximate<T>) return SETTLED_NATIVE(log2f)(x);
    Reduced<T> parts = split_positive(x);
    return with_log_limits(x, fma(log_near_one(parts.rest), T(log2_e), T(parts.exponent)));
}

template <class T> SETTLED_INLINE T log1p(T x) {
    T sum = 1 + x;
    if (sum == 1) return x;
    T rounded_away = sum > 0 && isfinite(sum) ? (x - (sum - 1)) / sum : 0;
    return with_log_limits(sum, log_of_parts(split_positive(sum)) + rounded_away);
}

// The logarithm of a positive, finite number to about 64 bits.
inline Wide wide_log(double x) {
    Reduced<double> parts = split_positive(x);
    Wide divisor = exact_sum(2, parts.rest);
    double s = parts.rest / divisor.high;
    double s_low = fma(-s, divisor.low, fma(-s, divisor.high, parts.rest)) / divisor.high;
    Wide square = exact_product(s, s);
    Wide cube = exact_product(square.high, s);
    cube.low += fma(square.low, s, 3 * square.high * s_low);

    constexpr double two_thirds = 2.0 / 3, two_thirds_rest = 0x1.5555555555555p-55;
    Wide factor = exact_sum(two_thirds, atanh_series(square.high) * square.high);
    Wide series = exact_product(cube.high, factor.high);
    series.low += fma(cube.high, factor.low + two_thirds_rest, cube.low * factor.high);

    Wide octaves = exact_product(parts.exponent, ln2);
    Wide mantissa = exact_sum(2 * s, series.high);
    Wide total = exact_sum(octaves.high, mantissa.high);
    double low = total.low + mantissa.low + series.low + 2 * s_low + octaves.low;
    return exact_sum(total.high, fma(double(parts.exponent), ln2_rest, low));
}

template <class T> SETTLED_INLINE T log10(T x) {
    Wide natural = wide_log(x);
    double low = fma(natural.high, 0x1.95355baaafad3p-57, natural.low * log10_e);
    return with_log_limits(x, T(fma(natural.high, log10_e, low)));
}

inline double wide_exp(Wide x) {
    if (!(fabs(x.high) < 750)) return exp(x.high);
    Reduced<double> reduced = reduce_by_ln2(x.high);
    return scale(exp_near_zero(reduced.rest + x.low), reduced.exponent);
}

template <class T> inline T pow(T x, T y) {
    if (y == 0 || x == 1) return 1;
    if (y == 2) return x * x;
    if (isnan(x) || isnan(y)) return not_a_number<T>();
    T size = fabs(x);
    bool whole = trunc(y) == y, odd = whole && trunc(y / 2) != y / 2;
    if (x < 0 && isfinite(x) && !whole) return not_a_number<T>();
    T result;
    if (size == 1) {
        result = 1;
    } else if (size == 0 || isinf(size) || isinf(y)) {
        result = (size > 1) == (y > 0) ? infinity<T>() : 0;
    } else if constexpr (approximate<T>) {
        result = exp2(y * log2(size));
    } else if constexpr (same<T, float>) {
        result = T(exp(y * log_normal(double(size))));
    } else {
        Wide logarithm = wide_log(size);
        Wide product = exact_product(y, logarithm.high);
        result = wide_exp({product.high, fma(y, logarithm.low, product.low)});
    }
    return odd && signbit(x) ? -result : result;
}

} // namespace settled::math
