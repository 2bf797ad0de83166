// Random bits: sfc32 (Doty-Humphrey, PractRand), seeded by Philox4x32-10 (Salmon et al., SC11).
#pragma once
#include "settled/platform/primitives.hpp"

namespace settled {

// A float's bits, between one and two. Odd in its last place, so that adding an integer to it
// never gives zero.
constexpr u32 as_spare(u32 word) { return (word & 0x007ffffe) | 0x3f800001; }

struct Sfc32 {
    u32 a, b, c, counter;
    u32 spare_bits = as_spare(counter);

    SETTLED_INLINE u32 next() {
        u32 result = a + b + counter;
        counter = opaque(counter + 1);
        a = b ^ (b >> 9);
        b = c * 9;
        c = (c << 21 | c >> 11) + result;
        return result;
    }

    // Extra low-order bits for the far tail of a draw: the counter's first value. Philox makes it
    // uniform, and for each of its values the outputs are uniform, so it is independent of them.
    // A strand's draws share it, which shows only if two of them are one in billions.
    SETTLED_INLINE u32 spare() const { return spare_bits; }
};

// A strand uses loop 0. The elements of a team's parallel loops use loop 1, 2, and so on.
template <int Rounds = 10>
SETTLED_INLINE Sfc32 seed_stream(u64 key, u64 sample, u32 loop = 0, u32 element = 0) {
    u32 key0 = u32(key), key1 = u32(key >> 32);
    u32 x0 = u32(sample), x1 = u32(sample >> 32), x2 = loop, x3 = element;
#if SETTLED_GPU
#pragma unroll
#else
#pragma GCC unroll 10
#endif
    for (int round = 0; round < Rounds; ++round) {
        Halves product0 = whole_product(0xD2511F53u, x0), product1 = whole_product(0xCD9E8D57u, x2);
        x0 = product1.high ^ x1 ^ key0;
        x1 = product1.low;
        x2 = product0.high ^ x3 ^ key1;
        x3 = product0.low;
        key0 += 0x9E3779B9u;
        key1 += 0xBB67AE85u;
    }
    return {x0, x1, x2, x3};
}

// An element often makes one draw. Seven rounds are the fewest that pass BigCrush, by that paper.
constexpr int element_rounds = numerics >= 2 ? 7 : 10;

} // namespace settled
