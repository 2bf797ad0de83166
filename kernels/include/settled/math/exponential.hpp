// Exponentials, logarithms and powers, built from exact operations alone.
#pragma once
#include "settled/math/coefficients.hpp"

namespace settled::math {

constexpr double ln2 = 0x1.62e42fefa39efp-1, ln2_rest = 0x1.abc9e3b39803fp-56;
constexpr double log2_e = 0x1.71547652b82fep+0, log10_e = 0x1.bcb7b1526e50ep-2;
constexpr double log10_2 = 0x1.34413509f79ffp-2;

// What rounding to float takes from a constant.
constexpr float float_rest(double x) { return float(x - float(x)); }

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

// Without a branch, which a CPU's vectors would have to take both ways.
template <class T> SETTLED_INLINE T exp_of_any(T x) {
    Reduced<T> reduced = reduce_by_ln2(clamp_magnitude(x, T(same<T, float> ? 110 : 750)));
    return scale(exp_near_zero(reduced.rest), reduced.exponent);
}

// The same bits in fewer instructions, for |x| < 86.
SETTLED_INLINE float exp_of_tame(float x) {
    Reduced<float> reduced = reduce_by_ln2(x);
    return from_bits<float>(bits_of(exp_near_zero(reduced.rest)) + (u32(reduced.exponent) << 23));
}

template <class T> SETTLED_INLINE T exp(T x) {
    if constexpr (approximate<T>) return SETTLED_NATIVE(expf)(x);
    if constexpr (same<T, float>) {
        if (__builtin_expect(fabs(x) < 86, true)) return exp_of_tame(x);
    }
    return exp_of_any(x);
}

SETTLED_INLINE double exp2(double x) {
    x = clamp_magnitude(x, 1080.0);
    double shifted = x + rounder<double>, rest = x - (shifted - rounder<double>);
    return scale(fma(exp2_series(rest), rest, 2.0),
                 int(bits_of(shifted) - bits_of(rounder<double>)) - 1);
}

// For an argument that is known to lie between -126 and 128.
SETTLED_INLINE float exp2_in_range(float x) {
    if constexpr (approximate<float>) return SETTLED_NATIVE(exp2f)(x);
    constexpr float with_bias = rounder<float> + 126;
    float shifted = x + with_bias, rest = x - (shifted - with_bias);
    return fma(exp2_series(rest), rest, 2.0f) * from_bits<float>(bits_of(shifted) << 23);
}

// The cheapest exponential, with one scaling. In return it is zero below 2^-125.5.
SETTLED_INLINE float exp2(float x) {
    if constexpr (approximate<float>) return exp2_in_range(x);
    if (SETTLED_GPU || __builtin_expect(fabs(x) > 126, false)) {
        x = x < -126 ? -126 : x;
        x = x > 128 ? 128 : x;
    }
    return exp2_in_range(x);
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
inline Wide<double> wide_log(double x) {
    Reduced<double> parts = split_positive(x);
    Wide<double> divisor = exact_sum(2.0, parts.rest);
    double s = parts.rest / divisor.high;
    double s_low = fma(-s, divisor.low, fma(-s, divisor.high, parts.rest)) / divisor.high;
    Wide<double> square = exact_product(s, s);
    Wide<double> cube = exact_product(square.high, s);
    cube.low += fma(square.low, s, 3 * square.high * s_low);

    constexpr double two_thirds = 2.0 / 3, two_thirds_rest = 0x1.5555555555555p-55;
    Wide<double> factor = exact_sum(two_thirds, atanh_series(square.high) * square.high);
    Wide<double> series = exact_product(cube.high, factor.high);
    series.low += fma(cube.high, factor.low + two_thirds_rest, cube.low * factor.high);

    Wide<double> octaves = exact_product(double(parts.exponent), ln2);
    Wide<double> mantissa = exact_sum(2 * s, series.high);
    Wide<double> total = exact_sum(octaves.high, mantissa.high);
    double low = total.low + mantissa.low + series.low + 2 * s_low + octaves.low;
    return exact_sum(total.high, fma(double(parts.exponent), ln2_rest, low));
}

// The same to about 33 bits, as log((2 + s) / (2 - s)) = s + s^3 / 12 + ...
SETTLED_INLINE Wide<float> wide_log(float x) {
    Reduced<float> parts = split_positive(x);
    // s = 2 rest / (2 + rest). A rough quotient and its residual cost a GPU less than a division.
    float rest = parts.rest, reciprocal = reciprocal_series(rest);
    float s = exact_product(rest, reciprocal).high;
    float s_low = fma(-0.5f * s, rest, rest - s) * reciprocal;
    Wide<float> square = exact_product(s, s);
    Wide<float> cube = exact_product(square.high, s);

    constexpr float twelfth = 1.0f / 12;
    float mantissa = fma(cube.high, twelfth, s);
    float low = fma(cube.high, twelfth, s - mantissa);
    low = fma(fma(square.low, s, cube.low), twelfth, low);
    low = fma(s_low, polynomial(square.high, 1.0f, 0.25f, 0.0625f), low);
    low = fma(cube.high, log_ratio_series(square.high), low);

    constexpr float short_ln2 = 0x1.62e4p-1f; // its product with any exponent is exact
    float octaves = float(parts.exponent);
    Wide<float> total = exact_ordered_sum(octaves * short_ln2, mantissa);
    return exact_ordered_sum(total.high, fma(octaves, float(ln2 - short_ln2), total.low + low));
}

SETTLED_INLINE double log10_positive(double x) {
    Wide<double> natural = wide_log(x);
    double low = fma(natural.high, 0x1.95355baaafad3p-57, natural.low * log10_e);
    return fma(natural.high, log10_e, low);
}

// The small terms are summed first, so that a power of ten gives a whole number.
SETTLED_INLINE float log10_positive(float x) {
    Reduced<float> parts = split_positive(x);
    float rest = parts.rest, octaves = float(parts.exponent);
    constexpr float log10_e_rest = float_rest(log10_e), log10_2_rest = float_rest(log10_2);
    float slope_rest = fma(log_series(rest) * rest, float(log10_e), log10_e_rest);
    float low = fma(rest, slope_rest, octaves * log10_2_rest);
    return fma(octaves, float(log10_2), fma(rest, float(log10_e), low));
}

template <class T> SETTLED_INLINE T log10(T x) {
    if constexpr (approximate<Working<T>>) return SETTLED_NATIVE(log10f)(x);
    return with_log_limits(x, T(log10_positive(Working<T>(x))));
}

inline double wide_exp(Wide<double> x) {
    if (!(fabs(x.high) < 750)) return exp(x.high);
    Reduced<double> reduced = reduce_by_ln2(x.high);
    return scale(exp_near_zero(reduced.rest + x.low), reduced.exponent);
}

// For |x| up to 170. Only the last sum loses much, so a power that a float can hold is exact.
SETTLED_INLINE float wide_exp(Wide<float> x) {
    constexpr float ln2_low = float_rest(ln2);
    float shifted = fma(x.high, float(log2_e), rounder<float>), n = shifted - rounder<float>;
    float rest = fma(n, -float(ln2), x.high), rest_low = fma(n, -ln2_low, x.low);
    Wide<float> linear = exact_ordered_sum(1.0f, rest);
    float low = fma(exp_series(rest) * rest, rest, linear.low);
    return scale(linear.high + fma(rest_low, linear.high + low, low),
                 int(bits_of(shifted) - bits_of(rounder<float>)));
}

// For a positive, finite base and a finite exponent.
template <class T> SETTLED_INLINE T pow_positive(T x, T y) {
    if constexpr (approximate<T>) {
        return exp2(y * log2(x));
    } else if constexpr (!same<T, Working<T>>) {
        return T(exp(y * log_normal(double(x))));
    } else {
        Wide<T> logarithm = wide_log(x);
        Wide<T> product = exact_product(y, logarithm.high);
        product.low = fma(y, logarithm.low, product.low);
        if constexpr (same<T, float>) {
            bool in_range = fabs(product.high) < 110;
            product = {select(in_range, product.high, copysign(110.0f, product.high)),
                       select(in_range, product.low, 0.0f)};
        }
        return wide_exp(product);
    }
}

template <class T> SETTLED_INLINE T with_pow_limits(T x, T y, T ordinary) {
    T size = fabs(x);
    bool whole = trunc(y) == y, odd = whole & (trunc(y / 2) != y / 2);
    T limit = (size > 1) == (y > 0) ? infinity<T>() : 0;
    T result = select((size == 0) | isinf(size) | isinf(y), limit, ordinary);
    result = select(size == 1, T(1), result);
    result = select(odd, copysign(result, x), result);
    result =
        select(isnan(x) | isnan(y) | ((x < 0) & isfinite(x) & !whole), not_a_number<T>(), result);
    return select((y == 0) | (x == 1), T(1), result);
}

template <class T> SETTLED_INLINE T pow(T x, T y) {
    if (y == 2) return x * x;
    T ordinary = pow_positive(fabs(x), y);
    bool usual = x > 0 && x != 1 && isfinite(x) && isfinite(y);
    if (SETTLED_GPU && __builtin_expect(usual, true)) return ordinary;
    return with_pow_limits(x, y, ordinary);
}

} // namespace settled::math
