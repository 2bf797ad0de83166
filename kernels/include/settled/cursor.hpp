// Hands out a span's tiles. A claimed tile always finishes, so the finished ones are a prefix.
#pragma once
#include "abi.hpp"

namespace settled {

constexpr u64 halt_mark = 1ull << 62;

// No tile is claimed after this, and the kernel yields at the span's end.
SETTLED_INLINE void halt(Progress& progress) {
    if (load(progress.cursor) >= halt_mark) return;
    u64 claimed = atomic_or(progress.cursor, halt_mark);
    if (claimed < halt_mark) store(progress.halted_at, claimed);
}

SETTLED_INLINE void report_fault(Progress& progress, u64 sample) {
    atomic_min(progress.first_fault, sample);
    halt(progress);
}

// The first sample of a tile for the calling thread, or none64 when the span has no more.
SETTLED_INLINE u64 claim_tile(const Block& block, const Span& span) {
    u64 tile = take_ticket(block.progress().cursor);
    u64 first = span.begin + tile * span.strand * declared::tile_strands;
    // Host memory is slow to reach from a GPU, so one thread talks to it.
    if (block.leads_grid() && block.launch.mode == Mode::draw) {
        Mailbox& mailbox = *block.launch.mailbox;
        if (tile < span.tiles) store(mailbox.samples, first);
        if (load(mailbox.stop)) halt(block.progress());
    }
    return tile < span.tiles ? first : none64;
}

} // namespace settled
