// A sum of doubles with no rounding, so that the order of its terms cannot matter.
#pragma once
#include "math/exponential.hpp"

namespace settled {

// Signed digits of 32 bits in 64-bit words; digit 0 counts units of 2^-1074.
struct ExactSum {
    static constexpr int digit_count = 68;
    // Each term moves a word by less than 2^32, so this many fit between calls of carry().
    static constexpr u64 headroom = 1ull << 30;

    u64 digits[digit_count];

    // The term must be finite. A sum that is not `Common` is one CPU thread's own.
    template <bool Common> SETTLED_INLINE void add(double term) {
        u64 bits = math::bits_of(term);
        u32 exponent = u32(bits >> 52) & 0x7ff;
        u64 mantissa = (bits & (none64 >> 12)) | u64(exponent != 0) << 52;
        u32 position = exponent - (exponent != 0), shift = position % 32;
        u64 low = mantissa << shift;
        u64 pieces[3] = {u32(low), low >> 32, mantissa >> 32 >> (32 - shift)};
        for (int i = 0; i < 3; ++i) {
            u64 piece = term < 0 ? -pieces[i] : pieces[i];
            if constexpr (!Common && !SETTLED_GPU) digits[position / 32 + i] += piece;
            else if (piece) atomic_add(digits[position / 32 + i], piece);
        }
    }

    void take_from(const ExactSum& other) {
        for (int i = 0; i < digit_count; ++i) {
            if (other.digits[i]) atomic_add(digits[i], other.digits[i]);
        }
    }

    // Leaves the two's complement digits, which are unique. For one thread, while nobody adds.
    void carry() {
        constexpr int batch = 17; // loads in flight
        i64 carried = 0;
        for (int first = 0; first < digit_count; first += batch) {
            u64 words[batch];
            for (int i = 0; i < batch; ++i) words[i] = digits[first + i];
            for (int i = 0; i < batch; ++i) {
                i64 total = i64(words[i]) + carried;
                digits[first + i] = u32(total);
                carried = total >> 32;
            }
        }
    }

    // The value to within about one unit in the last place. Call carry() first.
    double approximate() const {
        bool negative = digits[digit_count - 1] >> 31;
        u64 sign_digit = negative ? none32 : 0;
        int top = 3;
        for (int i = 3; i < digit_count; ++i) top = digits[i] != sign_digit ? i : top;
        double value = negative ? -1 : 0;
        for (int i = top; i > top - 4; --i) value = math::fma(value, 0x1p32, double(digits[i]));
        return math::scale(value, 32 * (top - 3) - 1074);
    }
};

} // namespace settled
