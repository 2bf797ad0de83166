// form: step. A tile is one strand, so a lane that ends a sample or a strand never waits.
// With wide outputs under numerics 2 it is 32, which run in rounds.
#pragma once
#include "settled/forms/model.hpp"
#include "settled/model/declared.hpp"
#include "settled/model/sample.hpp"
#include "settled/platform/abi.hpp"
#include "settled/random/generator.hpp"
#include "settled/schedule/cursor.hpp"
#include "settled/schedule/rounds.hpp"
#include "settled/schedule/trace.hpp"
#include "settled/stats/accumulator.hpp"
#if !SETTLED_GPU
#include "settled/schedule/sliced.hpp"
#endif

namespace settled {

constexpr u64 form_shared_bytes = 0, pool_per_block = 0, pool_per_grid = 0;
constexpr u64 form_threads = 0; // any number

#if SETTLED_VARIANTS
// A sample's runs are one walk, so that a lane which goes on to the next holds up no other.
namespace walk {
struct State {
    model::State own;
    int variant;
};

SETTLED_INLINE State start(const Inputs& p, Sample& s, int variant = declared::variant_count) {
    s.begin_variant(variant);
    return {model::start(p.of[variant], s), variant};
}

SETTLED_INLINE bool step(const Inputs& p, State& state, Sample& s) {
    s.effects.variant = state.variant;
    if (model::step(p.of[state.variant], state.own, s)) return true;
    if (state.variant == 0 || s.effects.failed()) return false;
    declared::set_outputs_aside(state.variant, s.out);
    state = start(p, s, state.variant - 1);
    return true;
}
} // namespace walk
#else
namespace walk = model;
#endif

SETTLED_INLINE bool goes_on(const Inputs& p, walk::State& state, Sample& s) {
    s.drop_held_normal(); // lanes would be out of step in whether they hold one
    return walk::step(p, state, s) && !s.effects.failed();
}

// Counts a sample's steps down. The sample goes on while this is positive.
struct StepsLeft {
    static constexpr int ended = -1;
    int count = ended;

    SETTLED_INLINE bool going() const { return count > 0; }

    SETTLED_INLINE walk::State start(const Inputs& p, Sample& s) {
        walk::State state = walk::start(p, s);
        count = s.effects.failed() ? ended : int(declared::max_steps);
        return state;
    }

    SETTLED_INLINE void step(const Inputs& p, walk::State& state, Sample& s) {
        count = goes_on(p, state, s) ? count - 1 : ended;
    }

    // Up to `Most` steps. Far from the limit, they are counted all at once.
    template <int Most>
    SETTLED_INLINE void step_some(const Inputs& p, walk::State& state, Sample& s) {
        if constexpr (SETTLED_LONG_STEP) { // copies of which would overflow the instruction cache
            SETTLED_ROLLED
            for (int i = 0; i < Most && going(); ++i) step(p, state, s);
            return;
        }
        if (count <= Most) {
            if (going()) step(p, state, s);
            return;
        }
        int after = count - Most;
        count = ended;
#pragma unroll
        for (int i = 0; i < Most; ++i) {
            if (!goes_on(p, state, s)) return;
        }
        count = after;
    }

    SETTLED_INLINE void close(Sample& s) const {
        if (count == 0) s.effects.fail(Cause::max_steps);
    }
};

SETTLED_INLINE void inspect(const Block& block, const Inputs& p) {
    inspect_strands(block, [&](Sample& s) {
        StepsLeft steps;
        for (walk::State state = steps.start(p, s); steps.going();) steps.step(p, state, s);
        steps.close(s);
    });
}

struct SteppedSample {
    static constexpr bool ends_each_round = false;
    static constexpr int steps_in_a_round = 16; // this decides the order of the sums
    walk::State state;
    StepsLeft steps;

    SETTLED_INLINE void start(const Inputs& p, Sample& s) { state = steps.start(p, s); }

    SETTLED_INLINE bool advance(const Inputs& p, Sample& s) {
        SETTLED_ROLLED
        for (int i = 0; i < steps_in_a_round && steps.going(); ++i) steps.step(p, state, s);
        steps.close(s);
        return !steps.going();
    }
};

// Where a lane stands in its strand.
struct Strand {
    u64 first = 0;
    u32 position = 0, length = 0;

    // Takes in the lane's finished sample, if it has one, and begins its next. When the span has
    // none left, gives false and leaves `first` at none64.
    template <class Sums>
    SETTLED_INLINE bool next_sample(Sums& sums, int lane, Sample& s, const StepsLeft& steps,
                                    const Span& span) {
        const Block& block = s.effects.block;
        bool more = false;
        if (length > 0) {
            steps.close(s);
            sums.add(lane, s, position);
            more = ++position < length && !s.effects.failed();
            if (!more || position % 32 == 0)
                sums.fold(block, lane, (position - 1) & ~31u, (position - 1) % 32 + 1);
            if (!more) sums.commit_strand(block, lane, first);
        }
        if (!more) {
            first = claim_tile(block, span);
            position = 0;
            length = u32(lesser(span.strand, span.end - first));
            s.generator = seed_stream(block.launch.key, first);
            sums.next_strand(lane);
        }
        s.begin(first + position);
        return first != none64;
    }
};

// A refill holds up the whole warp, so it gets its chance only after every few steps.
constexpr int steps_between_refills = SETTLED_LONG_STEP ? 2 : 4;

// One lane for each thread.
template <class = void>
SETTLED_INLINE void step_lanes(const Block& block, const Inputs& p, const Span& span) {
    Accumulator<1> sums(*block.launch.totals);
    sums.clear(0);
    model::Outputs place;
    Sample s(block, {}, 0, true, &place);
    walk::State state{};
    Strand strand;
    StepsLeft steps;
    for (;;) {
        if (!steps.going() && strand.first != none64 &&
            strand.next_sample(sums, 0, s, steps, span)) {
            state = steps.start(p, s);
        }
        // The vote also keeps the compiler from nesting the loops so that lanes wait for each
        // other.
        warp_sync();
        if (!warp_any(strand.first != none64)) return;
        steps.step_some<steps_between_refills>(p, state, s);
    }
}

#if SETTLED_GPU

SETTLED_INLINE void draw_span(const Block& block, const Inputs& p, const Span& span) {
    if constexpr (declared::sums_in_rounds) draw_in_rounds<SteppedSample>(block, p, span);
    else step_lanes(block, p, span);
}

#else

// The samples that one CPU thread has under way.
template <int Lanes> struct Walkers {
    Sliced<Sfc32, Lanes> streams;
    Sliced<walk::State, Lanes> states;
    declared::PerOutput<Sliced, Lanes, true> outputs;
    int steps[Lanes];
    u32 failed[Lanes];
    u64 numbers[Lanes];

    // Runs work(s, state, steps) on a lane's sample.
    template <class Work> SETTLED_INLINE void with(const Block& block, int lane, Work&& work) {
        Sample s(block, streams.get(lane), numbers[lane], true);
        declared::visit_outputs(outputs, s.out,
                                [&](auto& held, auto& value, auto) { value = held.get(lane); });
        walk::State state = states.get(lane);
        StepsLeft left{steps[lane]};
        work(s, state, left);
        declared::visit_outputs(outputs, s.out,
                                [&](auto& held, auto& value, auto) { held.set(lane, value); });
        streams.set(lane, s.generator);
        states.set(lane, state);
        steps[lane] = left.count;
        failed[lane] = s.effects.failed();
    }

    SETTLED_INLINE void move(int from, int to) {
        declared::visit_sums(outputs, [&](auto& held, auto) { held.set(to, held.get(from)); });
        streams.set(to, streams.get(from));
        states.set(to, states.get(from));
        steps[to] = steps[from];
        failed[to] = failed[from];
        numbers[to] = numbers[from];
    }
};

// Steps many strands side by side. Those that still have work are kept in the first lanes.
template <class = void>
__attribute__((flatten)) inline void step_side_by_side(const Block& block, const Inputs p,
                                                       const Span span) {
    constexpr int lanes = 32;
    Accumulator<lanes> sums(*block.launch.totals);
    Walkers<lanes> walkers{};
    Strand strands[lanes];
    int home[lanes]; // where a lane's sums and strand are; they stay put when lanes are compacted
    for (int lane = 0; lane < lanes; ++lane) home[lane] = lane, sums.clear(lane);

    for (int active = lanes; active > 0;) {
        for (int lane = 0; lane < active; ++lane) {
            while (walkers.steps[lane] <= 0 && lane < active) {
                Strand& strand = strands[home[lane]];
                walkers.with(block, lane, [&](Sample& s, walk::State& state, StepsLeft& steps) {
                    if (walkers.failed[lane]) s.effects.fail(Cause::model);
                    if (!strand.next_sample(sums, home[lane], s, steps, span)) return;
                    walkers.numbers[lane] = s.number();
                    state = steps.start(p, s);
                });
                if (strand.first != none64) continue;
                walkers.move(--active, lane);
                home[lane] = home[active];
            }
        }
        SETTLED_LANES_ARE_INDEPENDENT
        for (int lane = 0; lane < active; ++lane) {
            walkers.with(block, lane, [&](Sample& s, walk::State& state, StepsLeft& steps) {
                steps.step(p, state, s);
            });
        }
    }
}

inline void draw_span(const Block& block, const Inputs& p, const Span& span) {
    // Side by side, every step copies the state and the outputs, and neither events nor the
    // dimensions of a point have a running count.
    constexpr bool small = sizeof(walk::State) + sizeof(model::Outputs) <= 128;
    if constexpr (declared::sums_in_rounds) draw_in_rounds<SteppedSample>(block, p, span);
    else if constexpr (small && !declared::has_event && !declared::on_sobol_points)
        step_side_by_side(block, p, span);
    else step_lanes(block, p, span);
}

#endif

} // namespace settled
