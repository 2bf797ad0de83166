// A float normal from a word, through the cubic pieces of normal_table.hpp.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/random/normal_table.hpp"

namespace settled {

// With eight copies in shared memory, the lanes of a quarter warp never share a bank.
constexpr u32 normal_table_bytes = SETTLED_NORMAL_COPIES * sizeof(normal_table);

SETTLED_INLINE void stage_normal_table(char* shared) {
    if constexpr (SETTLED_NORMAL_COPIES > 0) {
        for (u32 i = thread_rank(); i < normal_table_bytes / sizeof(Cubic); i += block_threads()) {
            ((Cubic*)shared)[i] = normal_table[i / greater(SETTLED_NORMAL_COPIES, 1)];
        }
    }
}

// The piece for a float's magnitude: its exponent and first three fraction bits pick it.
SETTLED_INLINE Cubic normal_piece(u32 bits) {
#if SETTLED_NORMAL_COPIES > 0
    constexpr u32 stride = SETTLED_NORMAL_COPIES * sizeof(Cubic);
    u32 own_copy = __cvta_generic_to_shared(shared_memory()) + threadIdx.x * 16 % stride;
    u32 address = opaque(own_copy - first_normal_piece * stride) +
                  opaque(bits & 0x7ff00000) / ((1 << 20) / stride);
    return *(const Cubic*)__cvta_shared_to_generic(address);
#else
    // Plain floats at an int index are what a CPU's compiler can gather.
    const float* table = &normal_table[0].c0;
    int at = 4 * (int(bits >> 20 & 0x7ff) - first_normal_piece);
    return {table[at], table[at + 1], table[at + 2], table[at + 3]};
#endif
}

SETTLED_INLINE float normal_at(float position, const Cubic& piece) {
    float size = math::polynomial(math::fabs(position), piece.c0, piece.c1, piece.c2, piece.c3);
    return math::copysign(size, position);
}

// Its size over 2^31 is a float normal's two-sided tail probability, resolved down to 2^-54.
SETTLED_INLINE float normal_position_of(u32 word, u32 spare) {
    return float(i32(word)) + math::from_bits<float>(spare);
}

} // namespace settled
