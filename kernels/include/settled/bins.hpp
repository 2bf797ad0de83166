// 128-bit counters that any thread adds to with integer atomics.
#pragma once
#include "abi.hpp"

namespace settled {

// The staged bins lie at the end of the block's shared memory, after the model's fixed share.
SETTLED_INLINE u32* staged_words(const Block& block);

SETTLED_INLINE void add_wide(Bin& bin, u64 low, u64 high) {
    u64 before = atomic_add(bin.low, low);
    high += before + low < before;
    if (high) atomic_add(bin.high, high);
}

SETTLED_INLINE void add_to_bin(const Block& block, u64 bin, i64 units) {
    if (bin >= block.launch.staged_bins) {
        return add_wide(block.launch.bins[bin], u64(units), u64(units >> 63));
    }
    // Shared memory has native atomics for 32 bits only.
    u32* words = staged_words(block) + 4 * u32(bin);
    for (int i = 0; i < 4 && units != 0; ++i) {
        u32 part = u32(units), before = block_atomic_add(words[i], part);
        units = (units >> 32) + (before + part < before);
    }
}

SETTLED_INLINE void clear_staged_bins(const Block& block) {
    for (u32 i = thread_rank(); i < 4 * block.launch.staged_bins; i += block_threads()) {
        staged_words(block)[i] = 0;
    }
}

SETTLED_INLINE void flush_staged_bins(const Block& block) {
    for (u32 bin = thread_rank(); bin < block.launch.staged_bins; bin += block_threads()) {
        const u32* words = staged_words(block) + 4 * bin;
        u64 low = u64(words[1]) << 32 | words[0], high = u64(words[3]) << 32 | words[2];
        if (low | high) add_wide(block.launch.bins[bin], low, high);
    }
}

} // namespace settled
