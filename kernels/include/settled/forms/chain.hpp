// form: chain, by thread. A sample is one step of one chain.
#pragma once
#include "settled/forms/model.hpp"
#include "settled/model/declared.hpp"
#include "settled/model/layout.hpp"
#include "settled/model/sample.hpp"
#include "settled/platform/abi.hpp"
#include "settled/random/generator.hpp"
#include "settled/schedule/chains.hpp"
#include "settled/schedule/cursor.hpp"
#include "settled/schedule/trace.hpp"
#include "settled/stats/accumulator.hpp"

namespace settled {

constexpr u64 form_shared_bytes = 0, pool_per_block = 0, pool_per_grid = 0;
// Chains are few beside a GPU's threads, so they are spread over its multiprocessors.
constexpr u64 form_threads = warp_threads;

using OwnChain = Chain<model::State>;

SETTLED_INLINE void take_step(const Inputs& p, model::State& state, Sample& s) {
    if (s.number() < declared::replicates) state = model::start(p, s);
    if (!s.effects.failed()) model::advance(p, state, s);
}

SETTLED_INLINE void inspect(const Block& block, const Inputs& p) {
    if (block.index != 0) return;
    const Launch& launch = block.launch;
    Inspection wanted(launch);
    for (u64 last = wanted.first + thread_rank(); last < wanted.last; last += block_threads()) {
        const OwnChain& chain = OwnChain::at(launch, seat_of(last));
        model::State state = chain.state;
        model::Outputs place;
        Sample s(block, {}, 0, launch.mode == Mode::trace, &place);
        for (Approach way(launch, chain.steps, last);; way.move_on()) {
            if (way.begins_strand()) s.generator = seed_stream(launch.key, way.number);
            s.begin(way.number);
            way.listen(launch);
            take_step(p, state, s);
            if (way.number == last || s.effects.failed()) break;
        }
        record(s);
    }
}

SETTLED_INLINE void run_strand(const Block& block, const Inputs& p, Accumulator<1>& sums,
                               OwnChain& chain, u64 first, u32 length) {
    model::State state = chain.state;
    model::Outputs place;
    Sample s(block, seed_stream(block.launch.key, first), first, true, &place);
    sums.next_strand(0);
    for (u32 group = 0; group < length; group += 32) {
        u32 count = lesser(length - group, 32u);
        for (u32 position = group; position < group + count; ++position) {
            s.begin(first + position);
            take_step(p, state, s);
            sums.add(0, s, position);
            if (sums.report(block, 0, first)) return;
        }
        sums.fold(block, 0, group, count);
    }
    sums.commit_strand(block, 0, first);
    chain.state = state;
    chain.release(seat_of(first).index + length);
}

// No lane blocks, since the one that it waits for may be in its own warp.
SETTLED_INLINE void draw_span(const Block& block, const Inputs& p, const Span& span) {
    Accumulator<1> sums(*block.launch.totals);
    sums.clear(0);
    bool claims = block.index * block_threads() + thread_rank() < declared::replicates;
    u64 first = none64;
    for (u32 attempt = 0;; ++attempt) {
        if (claims && first == none64) claims = (first = claim_tile(block, span)) != none64;
        warp_sync();
        if (!warp_any(claims)) return;
        Turn turn = Turn::futile;
        OwnChain& chain = OwnChain::at(block.launch, seat_of(first));
        if (claims) turn = turn_of(block, chain.steps, first);
        warp_sync();
        if (turn == Turn::ready)
            run_strand(block, p, sums, chain, first, strand_length(span, first));
        if (turn == Turn::waiting) back_off(attempt);
        else first = none64, attempt = 0;
        warp_sync();
    }
}

} // namespace settled
