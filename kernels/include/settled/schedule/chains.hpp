// What chains by thread and by team have in common. A tile is a strand of one chain's steps, and
// waits for that chain's previous tile. That was claimed earlier, so it is under way or done.
#pragma once
#include "settled/model/declared.hpp"
#include "settled/model/layout.hpp"
#include "settled/platform/abandon.hpp"
#include "settled/platform/abi.hpp"
#include "settled/platform/printing.hpp"

namespace settled {

// Whoever runs a tile works on a copy, so a stored state is always that of a strand's start.
template <class State> struct alignas(8) Chain {
    u64 steps;
    State state;

    static SETTLED_INLINE Chain& at(const Launch& launch, Seat seat) {
        return ((Chain*)launch.carried)[seat.replicate];
    }

    SETTLED_INLINE void release(u64 done) {
        fence();
        store(steps, done);
    }
};

enum class Turn { waiting, ready, futile };

SETTLED_INLINE Turn turn_of(const Block& block, const u64& steps, u64 first_sample) {
    leave_if_abandoned(block.progress());
    if (load(steps) == seat_of(first_sample).index) return fence(), Turn::ready;
    return load(block.progress().first_fault) < first_sample ? Turn::futile : Turn::waiting;
}

SETTLED_INLINE u32 strand_length(const Span& span, u64 first) {
    return u32(lesser(span.strand, span.end - first));
}

// The steps that lead up to a sample which is to be looked at: from the chain's stored state if it
// has one, and otherwise from its start.
struct Approach {
    u64 number, last;
    bool from_stored;

    SETTLED_INLINE Approach(const Launch& launch, u64 stored_steps, u64 sample) : last(sample) {
        u64 first = strand_start(sample);
        from_stored = launch.mode == Mode::trace && stored_steps == seat_of(first).index;
        number = from_stored ? first : seat_of(sample).replicate;
    }

    SETTLED_INLINE bool begins_strand() const { return strand_start(number) == number; }

    SETTLED_INLINE void move_on() {
        u64 strand = strand_samples(number);
        if (++number % strand) return;
        u32 chain = seat_of(number - 1).replicate;
        u64 round = number + (declared::replicates - 1 - chain) * strand;
        number = round + chain * strand_samples(round);
    }

    // CPython replays a chain from its start, so it needs every draw.
    SETTLED_INLINE void listen(const Launch& launch) const {
        allow_printing(launch.mode == Mode::trace && (SETTLED_TRANSLATED || number == last));
    }
};

} // namespace settled
