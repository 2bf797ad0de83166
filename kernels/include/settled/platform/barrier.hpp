// A grid-wide barrier. A cooperative launch guarantees that all blocks are resident.
#pragma once
#include "settled/platform/abandon.hpp"
#include "settled/platform/abi.hpp"

namespace settled {

// All threads of the last block to arrive run `meanwhile`, before any block goes on.
template <class Work> SETTLED_INLINE void grid_sync(const Block& block, Work&& meanwhile) {
    Barrier& barrier = block.progress().barrier;
    bool leader = thread_rank() == 0;
    bool last = false;
    u64 generation = 0;
    block_sync();
    leave_if_abandoned(block.progress());
    if (leader) {
        generation = load(barrier.generation);
        fence();
        last = atomic_add(barrier.arrived, 1ull) + 1 == block.count;
        fence();
    }
    if (block_any(last)) {
        meanwhile();
        block_sync();
        if (leader) {
            store(barrier.arrived, 0ull);
            fence();
            store(barrier.generation, generation + 1);
        }
    } else if (leader) {
        for (u32 attempt = 0; load(barrier.generation) == generation; ++attempt) {
            leave_if_abandoned(block.progress());
            back_off(attempt);
        }
        fence();
    }
    sync_or_leave();
}

SETTLED_INLINE void grid_sync(const Block& block) {
    grid_sync(block, [] {});
}

} // namespace settled
