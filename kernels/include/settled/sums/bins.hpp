// 128-bit counters that any thread adds to with integer atomics.
#pragma once
#include "settled/platform/abi.hpp"

namespace settled {

// A block stages the low halves of the first bins in its shared memory, which has native atomics
// for 32 bits only: all their first words, so that neighbours lie in different banks, and then all
// their second words. Every device has room for the histograms and tallies among this many bins.
constexpr u32 always_staged_bins = 1024;

SETTLED_INLINE void add_wide(Bin& bin, u64 low, u64 high) {
    u64 before = atomic_add(bin.low, low);
    high += before + low < before;
    if (high) atomic_add(bin.high, high);
}

// Gives what is left for the next word.
SETTLED_INLINE i64 add_to_word(u32& word, i64 units) {
    u32 part = u32(units), before = block_atomic_add(word, part);
    return (units >> 32) + (before > ~part);
}

SETTLED_INLINE void add_to_staged_bin(const Block& block, u32 bin, i64 units) {
    u32* words = block.staged + bin;
    bool carry = block_atomic_add(words[0], u32(units)) > ~u32(units);
    if (__builtin_expect(!carry && !(units >> 32), true)) return;
    if (!(units = add_to_word(words[u32(block.launch.staged_bins)], (units >> 32) + carry))) return;
    atomic_add(block.launch.bins[bin].high, u64(units));
}

// A GPU joins a warp's additions of one to the same word, if none of them asks for the old value.
SETTLED_INLINE void count_quickly(const Block& block, u32 bin) {
    block_atomic_add(block.staged[bin], 1u);
}

// For a thread that has counted `samples` more in the first `bins`. A block has at most 2^10
// threads, so a word grows by less than 2^31 between two visits.
SETTLED_INLINE void carry_quick_counts(const Block& block, u32 samples, u32 bins) {
    if ((block.uncarried_samples += samples) < 1 << 20) return;
    block.uncarried_samples = 0;
    constexpr u32 top = 1u << 31;
    SETTLED_ROLLED
    for (u32 bin = 0; bin < bins; ++bin) {
        if (load(block.staged[bin]) & top && atomic_and(block.staged[bin], ~top) & top)
            add_wide(block.launch.bins[bin], top, 0);
    }
}

SETTLED_INLINE void flush_staged_bins(const Block& block) {
    const u32 *words = block.staged, count = u32(block.launch.staged_bins);
    for (u32 bin = thread_rank(); bin < count; bin += block_threads()) {
        if (u64 low = u64(words[count + bin]) << 32 | words[bin])
            add_wide(block.launch.bins[bin], low, 0);
    }
}

} // namespace settled
