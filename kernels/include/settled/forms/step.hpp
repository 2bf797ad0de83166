// form: step. A tile is one strand, so a lane that ends a sample or a strand never waits.
#pragma once
#include "../trace.hpp"

namespace settled {

constexpr u64 workspace_bytes = 0, form_shared_bytes = 0, pool_per_block = 0, pool_per_grid = 0;

// True while the sample goes on.
SETTLED_INLINE bool advance(const model::Params& p, model::State& state, Sample& s, u32& steps_left) {
    bool more = model::step(p, state, s);
    bool spent = --steps_left == 0;
    if (more && spent) s.effects.fail(Cause::max_steps);
    return more && !s.effects.failed();
}

SETTLED_INLINE void inspect(const Block& block, const model::Params& p) {
    inspect_strands(block, [&](Sample& s) {
        model::State state = model::start(p, s);
        u32 steps_left = declared::max_steps;
        while (!s.effects.failed() && advance(p, state, s, steps_left)) {}
    });
}

// Where a lane stands in its strand.
struct Strand {
    u64 first = 0;
    u32 position = 0, length = 0;

    // Takes in a finished sample. True if the strand has more.
    template <class Sums> SETTLED_INLINE bool finish_sample(Sums& sums, int lane, const Sample& s) {
        sums.add(lane, s, position);
        bool more = ++position < length && !s.effects.failed();
        if (!more || position % 32 == 0) sums.fold(lane, (position - 1) & ~31u, (position - 1) % 32 + 1);
        if (!more) sums.commit_strand(s.effects.block, lane, first);
        return more;
    }

    // False when the span has no strand left.
    SETTLED_INLINE bool claim(const Block& block, const Span& span) {
        first = claim_tile(block, span);
        position = 0;
        length = u32(lesser(span.strand, span.end - first));
        return first != none64;
    }
};

SETTLED_INLINE void draw_span(const Block& block, const model::Params& p, const Span& span) {
    Accumulator<1> sums(*block.launch.totals);
    Sample s(block, {}, 0, true);
    model::State state{};
    Strand strand;
    u32 steps_left = 0;
    bool stepping = false, working = true;
    // One flat loop with a vote, or the compiler nests it and lanes wait for the longest sample.
    do {
        if (!stepping && working) {
            if (strand.length == 0 || !strand.finish_sample(sums, 0, s)) {
                working = strand.claim(block, span);
                s.generator = seed_stream(block.launch.key, strand.first);
                sums.clear(0);
            }
            if (working) {
                s.begin(strand.first + strand.position);
                state = model::start(p, s);
                steps_left = declared::max_steps;
                stepping = !s.effects.failed();
            }
        }
        if (stepping) stepping = advance(p, state, s, steps_left);
    } while (warp_any(working));
}

} // namespace settled
