// Python's operations on integers, for translated models. Each is defined for all arguments: where
// Python would raise, the translator has put a check before it.
#pragma once
#include "settled/math/modular.hpp"

namespace settled::py {

template <class T> constexpr bool is_float = same<T, float> || same<T, double>;
template <class T> constexpr bool is_signed = T(-1) < T(0);
template <class T> constexpr int width = 8 * sizeof(T);
template <class T> constexpr T most = T(~0ull >> (64 - width<T> + is_signed<T>));
template <class T> constexpr T least = is_signed<T> ? T(-most<T> - 1) : T(0);

// What an operation computes in: an integer wraps.
template <class T>
using Ring = typename Pick<is_float<T>, T, typename Pick<sizeof(T) == 8, u64, u32>::type>::type;

template <class T> SETTLED_INLINE T first(T a, T) { return a; }
template <class T> SETTLED_INLINE T add(T a, T b) { return T(Ring<T>(a) + Ring<T>(b)); }
template <class T> SETTLED_INLINE T subtract(T a, T b) { return T(Ring<T>(a) - Ring<T>(b)); }
template <class T> SETTLED_INLINE T multiply(T a, T b) { return T(Ring<T>(a) * Ring<T>(b)); }
template <class T> SETTLED_INLINE T negative(T a) { return T(-Ring<T>(a)); }
template <class T> SETTLED_INLINE T bit_and(T a, T b) { return a & b; }
template <class T> SETTLED_INLINE T bit_or(T a, T b) { return a | b; }
template <class T> SETTLED_INLINE T bit_xor(T a, T b) { return a ^ b; }
template <class T> SETTLED_INLINE T invert(T a) { return T(~a); }
SETTLED_INLINE bool logical_not(bool a) { return !a; }

template <class T> SETTLED_INLINE T from_either_end(T index, T length) {
    return index < 0 ? add(index, length) : index;
}

template <class T> SETTLED_INLINE T shift_left(T a, T count) {
    return u64(count) < width<T> ? T(Ring<T>(a) << count) : T(0);
}
template <class T> SETTLED_INLINE T shift_right(T a, T count) {
    return u64(count) < width<T> ? T(a >> count) : T(a < T(0) ? -1 : 0);
}

// For a >= 0 and b > 0.
template <class T> SETTLED_INLINE T natural_floor_divide(T a, T b) {
    return T(Ring<T>(a) / Ring<T>(b));
}
template <class T> SETTLED_INLINE T natural_remainder(T a, T b) {
    return T(Ring<T>(a) % Ring<T>(b));
}

template <class T> SETTLED_INLINE T integer_quotient(T a, T b) {
    if (b == 0 || (is_signed<T> && b == T(-1))) return multiply(a, b);
    return T(a / b - (a % b != 0 && (a < T(0)) != (b < T(0))));
}
template <class T> SETTLED_INLINE T integer_remainder(T a, T b) {
    if (b == 0 || (is_signed<T> && b == T(-1))) return 0;
    T rest = a % b;
    return rest != 0 && (rest < T(0)) != (b < T(0)) ? T(rest + b) : rest;
}

template <class T> SETTLED_INLINE T integer_power(T base, T exponent) {
    T result = 1;
    for (; exponent > 0; exponent >>= 1, base = multiply(base, base)) {
        if (exponent & 1) result = multiply(result, base);
    }
    return result;
}

template <class T> SETTLED_INLINE T modular_power(T base, T exponent, T modulus) {
    if (modulus == 0) return 0;
    u64 size = modulus < 0 ? -u64(i64(modulus)) : u64(modulus);
    u64 rest = base < 0 ? size - -u64(i64(base)) % size : u64(base);
    u64 result = math::powmod(rest, u64(i64(exponent)), size);
    return T(modulus < 0 && result ? result - size : result);
}

template <class T> SETTLED_INLINE bool add_fits(T a, T b) {
    T sum = add(a, b);
    return is_signed<T> ? T((a ^ sum) & (b ^ sum)) >= T(0) : sum >= a;
}
template <class T> SETTLED_INLINE bool subtract_fits(T a, T b) {
    return is_signed<T> ? T((a ^ b) & (a ^ subtract(a, b))) >= T(0) : a >= b;
}
template <class T> SETTLED_INLINE bool multiply_fits(T a, T b) {
    if constexpr (sizeof(T) < 8) {
        i64 product = i64(u64(a) * u64(b));
        return product == i64(T(product));
    } else {
        u64 high = high_product(u64(a), u64(b));
        if constexpr (!is_signed<T>) return high == 0;
        high -= (u64(a >> 63) & u64(b)) + (u64(b >> 63) & u64(a));
        return i64(high) == multiply(a, b) >> 63;
    }
}
template <class T> SETTLED_INLINE bool floor_divide_fits(T a, T b) {
    return !is_signed<T> || a != least<T> || b != T(-1);
}
template <class T> SETTLED_INLINE bool shift_left_fits(T a, T count) {
    return a == 0 || (u64(count) < width<T> && shift_right(shift_left(a, count), count) == a);
}
template <class T> SETTLED_INLINE bool integer_power_fits(T base, T exponent) {
    bool fits = true;
    for (T result = 1; exponent > 0; base = multiply(base, base)) {
        if (exponent & 1) fits &= multiply_fits(result, base), result = multiply(result, base);
        if (exponent >>= 1) fits &= multiply_fits(base, base);
    }
    return fits;
}

// Integers of two types compare by their values, which C++ does not do for a signed one.
template <class A, class B> SETTLED_INLINE bool less(A a, B b) {
    if constexpr (is_signed<A> == is_signed<B>) return a < b;
    else if constexpr (is_signed<A>) return (a < 0) | (u64(a) < u64(b));
    else return (b >= 0) & (u64(a) < u64(b));
}
template <class A, class B> SETTLED_INLINE bool equal(A a, B b) {
    if constexpr (is_signed<A> == is_signed<B>) return a == b;
    else return !less(a, b) & !less(b, a);
}
template <class A, class B> SETTLED_INLINE bool less_equal(A a, B b) {
    if constexpr (is_float<A>) return a <= b;
    else return !less(b, a);
}
template <class A, class B> SETTLED_INLINE bool not_equal(A a, B b) { return !equal(a, b); }

} // namespace settled::py
