// Modular arithmetic on 64-bit integers. The modulus must not be zero.
#pragma once
#include "settled/platform/primitives.hpp"

namespace settled::math {

inline u64 mulmod(u64 a, u64 b, u64 modulus) { return u64(u128(a) * b % modulus); }

// Montgomery's multiplication (1985), which needs no division but an odd modulus.
struct Montgomery {
    u64 modulus, inverse;

    explicit Montgomery(u64 odd) : modulus(odd), inverse(3 * odd ^ 2) {
        for (int correct_bits = 5; correct_bits < 64; correct_bits *= 2) {
            inverse *= 2 - modulus * inverse;
        }
    }

    SETTLED_INLINE u64 multiply(u64 a, u64 b) const {
        u64 high = high_product(a, b), excess = high_product(a * b * inverse, modulus);
        return high - excess + (high < excess ? modulus : 0);
    }
};

template <class Multiply> SETTLED_INLINE u64 raise(u64 base, u64 exponent, Multiply multiply) {
    u64 result = base;
    for (int bit = 62 - leading_zeros(exponent); bit >= 0; --bit) {
        result = multiply(result, result);
        if (exponent >> bit & 1) result = multiply(result, base);
    }
    return result;
}

inline u64 powmod(u64 base, u64 exponent, u64 modulus) {
    if (exponent == 0) return 1 % modulus;
    if (modulus % 2 == 0) {
        return raise(base % modulus, exponent, [&](u64 a, u64 b) { return mulmod(a, b, modulus); });
    }
    Montgomery ring(modulus);
    u64 scaled = mulmod(base, -modulus % modulus, modulus);
    return ring.multiply(raise(scaled, exponent, [&](u64 a, u64 b) { return ring.multiply(a, b); }),
                         1);
}

} // namespace settled::math
