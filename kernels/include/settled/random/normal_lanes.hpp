// Float normals for many of a CPU's lanes at once. A vector's gather from the table is several
// times slower, on most processors, than loading whole pieces and transposing them.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/random/normal_pieces.hpp"
#include "settled/random/normal_table.hpp"

namespace settled {

template <int Count> struct Pieces {
    alignas(32) float c[4][Count];

    SETTLED_INLINE explicit Pieces(const u32 (&offsets)[Count]) {
        const char* table = (const char*)normal_table;
#if __has_builtin(__builtin_shufflevector) && defined(__AVX__)
        using Four = float __attribute__((vector_size(16), aligned(4), may_alias));
        using Eight = float __attribute__((vector_size(32), may_alias));
        for (int lane = 0; lane < Count; lane += 8) {
            Eight rows[4]; // each has the pieces of two lanes, four apart
            for (int k = 0; k < 4; ++k) {
                Four low = *(const Four*)(table + offsets[lane + k]);
                Four high = *(const Four*)(table + offsets[lane + k + 4]);
                rows[k] = __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
            }
            Eight firsts[2], lasts[2];
            for (int k = 0; k < 2; ++k) {
                Eight a = rows[2 * k], b = rows[2 * k + 1];
                firsts[k] = __builtin_shufflevector(a, b, 0, 8, 1, 9, 4, 12, 5, 13);
                lasts[k] = __builtin_shufflevector(a, b, 2, 10, 3, 11, 6, 14, 7, 15);
            }
            for (int k = 0; k < 4; k += 2) {
                const Eight(&half)[2] = k ? lasts : firsts;
                *(Eight*)&c[k][lane] =
                    __builtin_shufflevector(half[0], half[1], 0, 1, 8, 9, 4, 5, 12, 13);
                *(Eight*)&c[k + 1][lane] =
                    __builtin_shufflevector(half[0], half[1], 2, 3, 10, 11, 6, 7, 14, 15);
            }
        }
#else
        for (int lane = 0; lane < Count; ++lane) {
            for (int k = 0; k < 4; ++k) c[k][lane] = ((const float*)(table + offsets[lane]))[k];
        }
#endif
    }
};

template <int Count>
SETTLED_INLINE void normals_at(const float (&positions)[Count], float (&normals)[Count]) {
    u32 offsets[Count];
    for (int lane = 0; lane < Count; ++lane)
        offsets[lane] =
            ((math::bits_of(positions[lane]) >> 20 & 0x7ff) - first_normal_piece) * sizeof(Cubic);
    asm("" : "+m"(offsets)); // or the compiler picks them out of its vectors one by one
    const Pieces<Count> pieces(offsets);
    const auto& c = pieces.c;
    for (int lane = 0; lane < Count; ++lane)
        normals[lane] =
            normal_at(positions[lane], {c[0][lane], c[1][lane], c[2][lane], c[3][lane]});
}

} // namespace settled
