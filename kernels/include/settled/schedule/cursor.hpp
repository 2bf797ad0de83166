// Hands out a span's tiles. A claimed tile always finishes, so the finished ones are a prefix.
#pragma once
#include "settled/model/declared.hpp"
#include "settled/model/layout.hpp"
#include "settled/platform/abandon.hpp"
#include "settled/platform/abi.hpp"

namespace settled {

// Host memory is slow to reach from a GPU, so one thread talks to it.
SETTLED_INLINE void visit_mailbox(const Block& block, const Span& span, u64 tile) {
    if (!block.leads_grid() || block.launch.mode != Mode::draw) return;
    Mailbox& mailbox = *block.launch.mailbox;
    if (tile < span.tiles)
        store(mailbox.samples, span.begin + tile * span.strand * declared::tile_strands);
    bool blocks_are_idle = load(*block.launch.ended) >= block.launch.yield_at_ended;
    if (load(mailbox.stop) || blocks_are_idle) halt(block.progress());
}

#if SETTLED_GPU
SETTLED_INLINE u64 next_tile(const Block& block, const Span& span) {
    u64 tile = take_ticket(block.progress().cursor);
    visit_mailbox(block, span, tile);
    return tile;
}
#else
// Cheap tiles are claimed many at a time, or the threads would mostly wait for the cursor.
inline u64 next_tile(const Block& block, const Span& span) {
    constexpr double batch_seconds = 100e-6;
    Batch& batch = *block.batch;
    if (batch.next == batch.end) {
        timespec clock;
        clock_gettime(CLOCK_MONOTONIC, &clock);
        double now = clock.tv_sec + 1e-9 * clock.tv_nsec;
        u64 size = now - batch.claimed_at < batch_seconds ? 2 * batch.size : batch.size / 2;
        // A chain's tile waits for its predecessor, which another batch must not hold up.
        u64 most = declared::has_chains ? declared::replicates / 2 : span.tiles / 16;
        size = greater(lesser(size, most / block.count), 1ull);
        u64 first = atomic_add(block.progress().cursor, size);
        visit_mailbox(block, span, first);
        if (first >= span.tiles) return first;
        batch = {first, lesser(first + size, span.tiles), size, now};
    }
    return batch.next++;
}
#endif

// Each warp shows the host where it is, so that a sample that does not end can be named.
SETTLED_INLINE void mark_tile(const Block& block, u64 first_sample) {
    u32 warp = (block.index * block_threads() + thread_rank()) / warp_threads;
    store(block.launch.under_way[warp * words_per_mark], first_sample);
}

SETTLED_INLINE void mark_idle(const Block& block) {
    warp_sync();
    mark_tile(block, none64);
}

// The first sample of a tile for the calling thread, or none64 when the span has no more.
SETTLED_INLINE u64 claim_tile(const Block& block, const Span& span) {
    u64 tile = next_tile(block, span);
    if (tile >= span.tiles) return none64;
    u64 first_sample = span.begin + tile * span.strand * declared::tile_strands;
    mark_tile(block, first_sample);
    return first_sample;
}

// For a whole warp.
SETTLED_INLINE u64 claim_warp_tile(const Block& block, const Span& span) {
    u64 tile = from_first_lane(first_own_lane() == 0 ? claim_tile(block, span) : 0);
    // A shuffle does not rejoin a split warp, which would then run the tile once for each part.
    warp_sync();
    return tile;
}

} // namespace settled
