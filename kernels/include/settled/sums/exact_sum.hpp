// A sum of doubles with no rounding, so that the order of its terms cannot matter.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/math/exponential.hpp"

namespace settled {

// units * 2^(position - 1074)
struct Term {
    i64 units;
    u32 position;

    // For a float's term, whose square a double would hold exactly.
    SETTLED_INLINE Term squared() const {
        return {i64(i32(units)) * i32(units), 2 * position - 1074};
    }
};

// For a finite number.
template <class T> SETTLED_INLINE Term term_of(T x) {
    using Format = math::Format<T>;
    using Signed = typename Pick<same<T, float>, i32, i64>::type;
    auto bits = math::bits_of(x);
    u32 exponent = u32(bits >> Format::fraction) & (2 * Format::bias + 1);
    constexpr Signed one = Signed(1) << Format::fraction;
    Signed size = (bits & (one - 1)) | (exponent ? one : 0);
    return {math::signbit(x) ? -size : size,
            greater(exponent, 1u) + (1074 - Format::bias - Format::fraction)};
}

// For a positive number that is not subnormal.
template <class T> SETTLED_INLINE Term normal_term_of(T x) {
    using Format = math::Format<T>;
    constexpr auto one = typename Format::Bits(1) << Format::fraction;
    auto bits = math::bits_of(x);
    return {i64((bits & (one - 1)) | one),
            u32(bits >> Format::fraction) + (1074 - Format::bias - Format::fraction)};
}

// Signed digits of 32 bits in 64-bit words; digit 0 counts units of 2^-1074.
struct ExactSum {
    static constexpr int digit_count = 68;
    // Each add() moves a word by less than 2^32, so this many fit between calls of carry().
    static constexpr u64 headroom = 1ull << 30;

    u64 digits[digit_count];

    // To a sum that on the CPU is one thread's own.
    SETTLED_INLINE void add(double x) {
        each_piece(term_of(x), [&](u32 digit, i64 piece) {
            if (!SETTLED_GPU || piece) block_atomic_add(digits[digit], u64(piece));
        });
    }

    // From any thread, and any number of times.
    SETTLED_COLD void add_often(Term term) {
        each_piece(term, [&](u32 digit, i64 piece) { add_to_digit(digit, piece); });
    }

    // A word that wraps around passes that on, so it needs no headroom.
    SETTLED_COLD void add_to_digit(u32 digit, i64 piece) {
        for (; piece && digit < digit_count; ++digit) {
            i64 before = i64(atomic_add(digits[digit], u64(piece))),
                after = i64(u64(before) + piece);
            bool wrapped = piece > 0 ? after < before : after > before;
            piece = !wrapped ? 0 : piece > 0 ? 1ll << 32 : -(1ll << 32);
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
                i64 low = u32(words[i]) + carried;
                digits[first + i] = u32(low);
                carried = (i64(words[i]) >> 32) + (low >> 32);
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

  private:
    template <class Take> static SETTLED_INLINE void each_piece(Term term, Take&& take) {
        u64 size = term.units < 0 ? -term.units : term.units;
        u32 shift = term.position % 32;
        u64 low = size << shift, pieces[3] = {u32(low), low >> 32, size >> 32 >> (32 - shift)};
        for (int i = 0; i < 3; ++i)
            take(term.position / 32 + i, term.units < 0 ? -pieces[i] : pieces[i]);
    }
};

} // namespace settled
