// How samples fall into strands, tiles and rungs: a function of the sample's number alone.
// settled/spec/declaration/layout.py mirrors it.
#pragma once
#include "settled/model/declared.hpp"
#include "settled/platform/abi.hpp"

namespace settled {

// Strands grow as the square root of the count, which balances the cost of starting a tile
// against the wait for the last tile before a rung.
SETTLED_INLINE u64 strand_samples(u64 sample) {
    int doublings = (63 - leading_zeros(sample | 1) - declared::growth_octave) / 2;
    return lesser(1ull << greater(doublings, 0), declared::strand_cap);
}

SETTLED_INLINE u64 tile_samples(u64 sample) {
    return declared::tile_strands * strand_samples(sample);
}
SETTLED_INLINE u64 strand_start(u64 sample) { return sample & -strand_samples(sample); }
SETTLED_INLINE u64 tile_start(u64 sample) { return sample & -tile_samples(sample); }
SETTLED_INLINE u64 tile_ceiling(u64 sample) {
    return tile_start(sample) == sample ? sample : tile_start(sample) + tile_samples(sample);
}

// The next sample at which strands become longer.
SETTLED_INLINE u64 next_growth(u64 sample) {
    u64 strand = strand_samples(sample);
    return strand == declared::strand_cap ? none64 : 4 * strand * strand << declared::growth_octave;
}

// How many of a tile's strands one thread runs, and the lane of the first.
constexpr int own_lanes = 32 / warp_threads;
SETTLED_INLINE u32 first_own_lane() { return thread_rank() % warp_threads; }

SETTLED_INLINE u32 own_strand_length(const Span& span, u64 first) {
    return first < span.end ? u32(lesser(span.strand, span.end - first)) : 0;
}

// Strands go to the replicates in turn.
struct Seat {
    u32 replicate;
    u64 index; // among the replicate's own samples
};

SETTLED_INLINE Seat seat_of(u64 sample) {
    constexpr u64 count = greater(declared::replicates, 1u);
    u64 strand = strand_samples(sample);
    return {u32((sample >> (63 - leading_zeros(strand))) % count),
            (sample / count & -strand) | (sample & (strand - 1))};
}

// The first rung above `sample`. An octave has four: 19, 23, 27 and 32 sixteenths of its start.
// Replicates double in length instead.
inline u64 next_rung(u64 sample) {
    if (sample >> 63) return none64;
    u64 octave = 1ull << (63 - leading_zeros(sample | 1));
    if constexpr (declared::replicates > 0) return greater(2 * octave, declared::first_rung);
    for (u64 sixteenths = 19; sixteenths <= 27; sixteenths += 4) {
        u64 rung = octave < 16 ? octave * sixteenths / 16 : octave / 16 * sixteenths;
        if (tile_ceiling(rung) > sample) return tile_ceiling(rung);
    }
    return tile_ceiling(2 * octave);
}

} // namespace settled
