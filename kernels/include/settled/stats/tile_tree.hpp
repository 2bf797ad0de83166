// The fixed tree over which the sums of a tile's 32 strands are merged.
#pragma once
#include "settled/model/layout.hpp"
#include "settled/platform/abandon.hpp"
#include "settled/platform/abi.hpp"

namespace settled {

// `partial_of(own, offset)` gives the sums of one of the thread's strands. Every lane gets the
// result.
template <class PartialOf> SETTLED_INLINE auto merge_strands(PartialOf partial_of, u32 strand) {
    using T = decltype(partial_of(0, 0));
#if SETTLED_GPU
    struct Words {
        u32 word[sizeof(T) / 4];
    };
    T own = partial_of(0, first_own_lane() * strand);
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2) {
        Words other = bit_cast<Words>(own);
        for (u32& word : other.word) word = __shfl_xor_sync(whole_warp, word, distance);
        own.merge(bit_cast<T>(other));
    }
    return own;
#else
    T merged[32];
    for (int lane = 0; lane < 32; ++lane) merged[lane] = partial_of(lane, lane * strand);
    for (int distance = 16; distance > 0; distance /= 2) {
        for (int lane = 0; lane < distance; ++lane) merged[lane].merge(merged[lane + distance]);
    }
    return merged[0];
#endif
}

// False if a sample had a fault, which is then on record.
template <class Sums>
SETTLED_INLINE bool commit_tile(const Block& block, Sums& sums, u64 tile, u32 strand) {
    leave_with_warp();
    bool faulty = false;
    for (int own = 0; own < own_lanes; ++own)
        faulty |= sums.report(block, own, tile + (first_own_lane() + own) * strand);
    if (warp_any(faulty)) return false;
    sums.commit(block, tile, first_own_lane() == 0,
                [&](auto partial_of) { return merge_strands(partial_of, strand); });
    for (int own = 0; own < own_lanes; ++own)
        sums.commit_to_replicate(block, own, first_own_lane() + own);
    return true;
}

} // namespace settled
