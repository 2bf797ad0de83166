// form: step. A tile is one strand, so a lane that ends a sample or a strand never waits.
#pragma once
#include "../trace.hpp"

namespace settled {

constexpr u64 workspace_bytes = 0, form_shared_bytes = 0, pool_per_block = 0, pool_per_grid = 0;

// Counts a sample's steps down. The sample goes on while this is positive.
struct StepsLeft {
    static constexpr int ended = -1;
    int count = ended;

    SETTLED_INLINE bool going() const { return count > 0; }

    SETTLED_INLINE model::State start(const model::Params& p, Sample& s) {
        model::State state = model::start(p, s);
        count = s.effects.failed() ? ended : int(declared::max_steps);
        return state;
    }

    SETTLED_INLINE void step(const model::Params& p, model::State& state, Sample& s) {
        count = model::step(p, state, s) && !s.effects.failed() ? count - 1 : ended;
    }

    SETTLED_INLINE void close(Sample& s) const {
        if (count == 0) s.effects.fail(Cause::max_steps);
    }
};

SETTLED_INLINE void inspect(const Block& block, const model::Params& p) {
    inspect_strands(block, [&](Sample& s) {
        StepsLeft steps;
        for (model::State state = steps.start(p, s); steps.going();) steps.step(p, state, s);
        steps.close(s);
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

    // Leaves `first` at none64 when the span has no strand left.
    SETTLED_INLINE void claim(const Block& block, const Span& span) {
        first = claim_tile(block, span);
        position = 0;
        length = u32(lesser(span.strand, span.end - first));
    }
};

SETTLED_INLINE void draw_span(const Block& block, const model::Params& p, const Span& span) {
    Accumulator<1> sums(*block.launch.totals);
    Sample s(block, {}, 0, true);
    model::State state{};
    Strand strand;
    StepsLeft steps;
    for (;;) {
        if (!steps.going() && strand.first != none64) {
            steps.close(s);
            if (strand.length == 0 || !strand.finish_sample(sums, 0, s)) {
                strand.claim(block, span);
                s.generator = seed_stream(block.launch.key, strand.first);
                sums.clear(0);
            }
            if (strand.first != none64) {
                s.begin(strand.first + strand.position);
                state = steps.start(p, s);
            }
        }
        bool working = strand.first != none64;
        if (!warp_any(working)) return;
        // The vote ends this loop for all lanes as soon as one needs a new sample.
        do {
            if (steps.going()) steps.step(p, state, s);
        } while (!warp_any(working && !steps.going()));
    }
}

} // namespace settled
