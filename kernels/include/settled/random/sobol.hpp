// Sobol points with Owen's scrambling, by the hash of Laine and Karras with Burley's constants
// (2020). settled/engines/native/sobol_points.py makes the table of unscrambled points.
#pragma once
#include "settled/random/generator.hpp"

namespace settled {

constexpr u32 sobol_dimensions = 1024, sobol_replicates = 32;
constexpr u32 sobol_index_bytes = 4;

// A word for each dimension and replicate.
constexpr u64 scrambles_bytes = 4 * sobol_dimensions * sobol_replicates;

// `reversed` has its most significant digit lowest. Each digit is flipped by those before it.
SETTLED_INLINE u32 scrambled(u32 reversed, u32 seed) {
    u32 x = reversed + seed;
    x ^= x * 0x6c50b47cu;
    x ^= x * 0xb82f1e52u;
    x ^= x * 0xc7afe638u;
    x ^= x * 0x8d22f6e6u;
    return reversed_bits(x);
}

// Gives one point's coordinates in turn, and then the words of the ordinary stream.
struct SobolStream : Sfc32 {
    // A point is the exclusive or of the table's rows for the bytes of its index.
    const u32* rows[sobol_index_bytes];
    const u32* seeds;
    u32 dimension = sobol_dimensions;

    SETTLED_INLINE SobolStream(Sfc32 ordinary) : Sfc32(ordinary) {}
    SETTLED_INLINE void operator=(Sfc32 ordinary) { static_cast<Sfc32&>(*this) = ordinary; }

    SETTLED_INLINE void aim(const u32* table, const u32* scrambles, u32 replicate, u32 index) {
        SETTLED_UNROLLED
        for (u32 byte = 0; byte < sobol_index_bytes; ++byte)
            rows[byte] = (const u32*)__builtin_assume_aligned(
                table + (256 * byte + (index >> 8 * byte & 255)) * sobol_dimensions, 16);
        seeds = scrambles + replicate;
        dimension = 0;
    }

    // To a point whose index differs only in its lowest byte.
    SETTLED_INLINE void move_on(u32 points) { rows[0] += points * sobol_dimensions; }

    SETTLED_INLINE u32 unscrambled(u64 k) const {
        return fixed(rows[0][k]) ^ fixed(rows[1][k]) ^ fixed(rows[2][k]) ^ fixed(rows[3][k]);
    }
    SETTLED_INLINE u32 seed(u64 k) const { return seeds[k * sobol_replicates]; }
    SETTLED_INLINE u32 coordinate(u64 k) const { return scrambled(unscrambled(k), seed(k)); }

    SETTLED_INLINE u32 next() {
        return __builtin_expect(dimension < sobol_dimensions, true) ? coordinate(dimension++)
                                                                    : Sfc32::next();
    }
};

// While one of these lives, draws come from the ordinary stream. A draw by rejection would
// otherwise move every later draw to another dimension, and gains nothing from even points.
template <class Generator> struct OffThePoint {
    SETTLED_INLINE explicit OffThePoint(Generator&) {}
};

template <> struct OffThePoint<SobolStream> {
    SobolStream& stream;
    u32 dimension;

    SETTLED_INLINE explicit OffThePoint(SobolStream& own) : stream(own), dimension(own.dimension) {
        stream.dimension = sobol_dimensions;
    }
    SETTLED_INLINE ~OffThePoint() { stream.dimension = dimension; }
};

// For all threads of one block. No sample's stream has loop 1 in these forms.
inline void draw_scrambles(u64 key, u32* scrambles) {
    constexpr u32 run = 32, runs = sobol_dimensions / run;
    for (u32 i = thread_rank(); i < runs * sobol_replicates; i += block_threads()) {
        u32 replicate = i % sobol_replicates, first = i / sobol_replicates * run;
        Sfc32 stream = seed_stream(key, replicate, 1, first);
        for (u32 k = first; k < first + run; ++k)
            scrambles[k * sobol_replicates + replicate] = stream.next();
    }
}

} // namespace settled
