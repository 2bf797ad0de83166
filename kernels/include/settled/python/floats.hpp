// Python's operations on floats, and those that take either kind of number.
#pragma once
#include "settled/math/densities.hpp"
#include "settled/math/distributions.hpp"
#include "settled/math/special.hpp"
#include "settled/math/trigonometric.hpp"
#include "settled/python/integers.hpp"

namespace settled::py {

using math::acos, math::acosh, math::asin, math::asinh, math::atan, math::atan2, math::atanh;
using math::betainc, math::betaincc, math::gammainc, math::gammaincc, math::lgamma, math::tgamma;
using math::cbrt, math::hypot, math::sqrt;
using math::ceil, math::copysign, math::floor, math::fmod, math::rint, math::trunc;
using math::cos, math::cosh, math::sin, math::sinh, math::tan, math::tanh;
using math::erf, math::erfc, math::ndtr, math::ndtri, math::stdtr, math::stdtrit;
using math::exp2, math::expm1;
using math::isfinite, math::isinf, math::isnan;
using math::log, math::log10, math::log1p, math::log2, math::log_normal;
using math::log_beta, math::log_beta_density, math::log_poisson_mass;
using settled::greater, settled::lesser;

// As constant expressions, for tables.
#if SETTLED_GPU
template <class T> constexpr T infinity = T(__builtin_bit_cast(float, 0x7f800000u));
template <class T> constexpr T not_a_number = T(__builtin_bit_cast(float, 0x7fc00000u));
#else
template <class T> constexpr T infinity = T(__builtin_huge_val());
template <class T> constexpr T not_a_number = T(__builtin_nan(""));
#endif

template <bool Tame = false, class T> SETTLED_INLINE T exp(T x) {
    if constexpr (Tame && !math::approximate<T>) return math::exp_of_tame(x);
    else return SETTLED_GPU ? math::exp(x) : math::exp_of_any(x);
}

template <class T> SETTLED_INLINE T select(bool condition, T a, T b) { return condition ? a : b; }
template <class T> SETTLED_INLINE T divide(T a, T b) { return a / b; }

// Far from overflow and underflow, one correction of a b^-1 gives the rounded quotient (Markstein,
// 1990). These are the steps of the GPU's own division, without its test for the other cases.
SETTLED_INLINE float corrected_quotient(float a, float b, float inverse) {
    float near = a * inverse;
    return math::fma(inverse, math::fma(-b, near, a), near);
}
template <class T> SETTLED_INLINE T divide_by_constant(T a, T b) {
    if constexpr (SETTLED_GPU && !SETTLED_FAST && same<T, float>)
        return corrected_quotient(a, b, 1 / b);
    return a / b;
}
template <class T> SETTLED_INLINE T divide_moderate(T a, T b) {
#if SETTLED_GPU && !SETTLED_FAST
    if constexpr (same<T, float>) {
        float rough;
        asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(b));
        return corrected_quotient(a, b, math::fma(rough, math::fma(-b, rough, 1.0f), rough));
    }
#endif
    return a / b;
}

template <class T> SETTLED_INLINE T absolute(T x) {
    if constexpr (is_float<T>) return math::fabs(x);
    else return x < 0 ? negative(x) : x;
}

// Out of range, the hardware would give one integer on a GPU and another on a CPU.
template <class To, class From> SETTLED_INLINE To cast(From x) {
    if constexpr (is_float<From> && !is_float<To> && !same<To, bool>) {
        constexpr From beyond = 2 * From(most<To> / 2 + 1);
        return To(trunc(x) >= From(least<To>) && x < beyond ? x : From(0));
    } else {
        return To(x);
    }
}

template <class T> SETTLED_INLINE T remainder(T a, T b) {
    if constexpr (is_float<T>) {
        T rest = fmod(a, b);
        return rest == 0 ? copysign(T(0), b) : (rest < 0) != (b < 0) ? rest + b : rest;
    } else {
        return integer_remainder(a, b);
    }
}

// From the exact remainder, as in Python: 1 // 0.1 is 9.
template <class T> SETTLED_INLINE T floor_divide(T a, T b) {
    if constexpr (is_float<T>) {
        T rest = fmod(a, b), near = (a - rest) / b - T(rest != 0 && (rest < 0) != (b < 0));
        if (b == 0) return a / b;
        T whole = floor(near);
        return near == 0 ? copysign(T(0), a / b) : whole + T(near - whole > T(0.5));
    } else {
        return integer_quotient(a, b);
    }
}

// The common exponents go their own way whether or not they are constants, so the bits agree.
template <class T> SETTLED_INLINE T power(T x, T y) {
    if (y == 2) return x * x;
    if (y == 3) return x * x * x;
    if (y == 4) return (x * x) * (x * x);
    if (y == -1) return 1 / x;
    if (y == T(0.5) && x > 0) return sqrt(x);
    return math::pow(x, y);
}

template <class T> SETTLED_INLINE bool stays_finite(T x, T result) {
    return !isinf(result) | isinf(x);
}
template <class T> SETTLED_INLINE bool exp_stays_finite(T x, T result) {
    return stays_finite(x, result);
}

template <class T> SETTLED_INLINE T round_scaled(T x, T scale) { return rint(x * scale) / scale; }

// Python rounds the exact value, so a tie that only the product's rounding made is none.
template <class T> SETTLED_INLINE T round_decimal(T x, T scale) {
    math::Wide<T> scaled = math::exact_product(x, scale);
    if (!(math::fabs(scaled.high) < math::two_to<T>(math::Format<T>::fraction))) return x;
    bool false_tie = math::fabs(scaled.high - rint(scaled.high)) == T(0.5) && scaled.low != 0;
    T nearest = false_tie ? scaled.high + copysign(T(0.5), scaled.low) : rint(scaled.high);
    return copysign(nearest / scale, x);
}

// The same bits for an angle that needs no long reduction, with no call and no conversion.
template <class T> SETTLED_INLINE T near_sine(T x, u32 more_quadrants) {
    T shifted = x * T(1 / math::half_pi) + math::rounder<T>;
    u32 quadrant = u32(math::bits_of(shifted)) + more_quadrants;
    T size = math::sine_of(math::rest_of_angle(x, shifted - math::rounder<T>), quadrant & 1);
    using Bits = decltype(math::bits_of(x));
    return math::from_bits<T>(math::bits_of(size) ^ Bits(quadrant >> 1) << (width<T> - 1));
}
template <class T> SETTLED_INLINE T near_sin(T x) {
    if constexpr (SETTLED_FAST && SETTLED_GPU) return sin(x);
    return x == 0 ? x : near_sine(x, 0);
}
template <class T> SETTLED_INLINE T near_cos(T x) {
    if constexpr (SETTLED_FAST && SETTLED_GPU) return cos(x);
    return near_sine(x, 1);
}

} // namespace settled::py
