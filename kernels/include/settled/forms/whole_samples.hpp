// Runs each sample from its start to its end.
// A tile is 32 strands: a warp on the GPU, one thread's vector loop on the CPU.
#pragma once
#include "settled/forms/model.hpp"
#include "settled/forms/variants.hpp"
#include "settled/model/declared.hpp"
#include "settled/model/layout.hpp"
#include "settled/model/sample.hpp"
#include "settled/platform/abi.hpp"
#include "settled/random/generator.hpp"
#include "settled/schedule/cursor.hpp"
#include "settled/schedule/rounds.hpp"
#include "settled/schedule/trace.hpp"
#include "settled/stats/accumulator.hpp"
#include "settled/stats/tile_tree.hpp"
#include "settled/stats/totals.hpp"
#if SETTLED_GPU
#include "settled/stats/held_outputs.hpp"
#else
#include "settled/schedule/sliced.hpp"
#endif

namespace settled {

constexpr u64 form_shared_bytes = 0, pool_per_block = 0, pool_per_grid = 0;
constexpr u64 form_threads = 0; // any number

SETTLED_INLINE void run_sample(const Inputs& p, Sample& s) {
    run_variants(p, s, [&](const auto& own) SETTLED_INLINE_LAMBDA { model::sample(own, s); });
}

SETTLED_INLINE void inspect(const Block& block, const Inputs& p) {
    inspect_strands(block, [&](Sample& s) { run_sample(p, s); });
}

struct WholeSample {
    static constexpr bool ends_each_round = true;
    SETTLED_INLINE void start(const Inputs&, Sample&) {}
    SETTLED_INLINE bool advance(const Inputs& p, Sample& s) { return run_sample(p, s), true; }
};

#if SETTLED_GPU

// The lanes whose strands are equally long meet after each sample, for the reason given at Rejoin.
struct Companions {
    u32 lanes;
    SETTLED_INLINE explicit Companions(u32 length)
        : lanes(SETTLED_LOOPS ? __match_any_sync(whole_warp, length) : 0) {}
    SETTLED_INLINE void sample(const Inputs& p, Sample& s) const {
        run_sample(p, s);
        if constexpr (SETTLED_LOOPS) __syncwarp(lanes);
    }
};

template <class = void>
SETTLED_INLINE void draw_strands(const Block& block, const Inputs& p, const Span& span) {
    Accumulator<1> sums(*block.launch.totals);
    sums.clear(0);
    for (u64 tile; (tile = claim_warp_tile(block, span)) != none64;) {
        u64 first = tile + first_own_lane() * u32(span.strand);
        u32 length = own_strand_length(span, first);
        model::Outputs place;
        Sample s(block, seed_stream(block.launch.key, first), first, true, &place);
        u32 tallied = u32(lesser<u64>(greater(block.launch.tally_from, first) - first, none32));
        Companions companions(length);
        sums.next_strand(0);
        for (u32 group = 0; group < length; group += 32) {
            u32 count = lesser(length - group, 32u);
            for (u32 position = group; position < group + count; ++position) {
                s.begin(first + position);
                s.effects.tallying = position >= tallied; // the same, in 32 bits
                s.take_seat({first_own_lane(), u32(tile / 32) + group}, position - group);
                companions.sample(p, s);
                sums.add(0, s, position);
            }
            sums.fold(block, 0, group, count);
        }
        commit_tile(block, sums, tile, u32(span.strand));
    }
}

template <class Held = HeldOutputs>
SETTLED_INLINE void draw_in_batches(const Block& block, const Inputs& p, const Span& span) {
    Totals& totals = *block.launch.totals;
    Accumulator<1, false> scalars(totals);
    scalars.clear(0);
    Held wide;
    for (u64 tile; (tile = claim_warp_tile(block, span)) != none64;) {
        u64 first = tile + first_own_lane() * u32(span.strand);
        u32 length = own_strand_length(span, first), group = 0;
        Sfc32 stream = seed_stream(block.launch.key, first);
        Companions companions(length);
        scalars.next_strand(0);
        do { // an empty strand too, to clear its sums
            u32 count = lesser(length - group, +held_samples);
            for (u32 k = 0; k < count; ++k) {
                Sample s(block, stream, first + group + k, true, wide.held + k);
                companions.sample(p, s);
                scalars.add(0, s, group + k);
                stream = s.generator;
            }
            if (count) scalars.fold(block, 0, group, count);
            u32 fault = wide.add(totals, group, count);
            scalars.first_fault[0] = lesser(scalars.first_fault[0], fault);
        } while ((group += held_samples) < length);
        if (commit_tile(block, scalars, tile, u32(span.strand)) && block.launch.mode == Mode::draw)
            wide.commit(totals, tile, u32(span.strand));
    }
}

SETTLED_INLINE void draw_whole_samples(const Block& block, const Inputs& p, const Span& span) {
    if constexpr (declared::sums_in_rounds) draw_in_rounds<WholeSample>(block, p, span);
    else if constexpr (declared::holds_batches) draw_in_batches(block, p, span);
    else draw_strands(block, p, span);
}

#else

template <class = void>
SETTLED_INLINE void draw_strands(const Block& block, const Inputs& p, const Span& span) {
    Accumulator<32> sums(*block.launch.totals);
    Sliced<Sfc32, 32> streams;
    const u64 key = block.launch.key;
    const u32 strand = u32(span.strand);
    for (u64 tile; (tile = claim_tile(block, span)) != none64;) {
        for (int lane = 0; lane < 32; ++lane)
            streams.set(lane, seed_stream(key, tile + lane * strand));
        for (int lane = 0; lane < 32; ++lane) sums.clear(lane);
        const u32 samples = u32(lesser(span.end - tile, 32 * span.strand));
        const u32 whole_strands = samples / strand, last_length = samples % strand;
        for (u32 group = 0; group < strand; group += 32) {
            const u32 count = lesser(strand - group, 32u);
            for (u32 position = group; position < group + count; ++position) {
                const int lanes = whole_strands + (position < last_length);
                SETTLED_LANES_ARE_INDEPENDENT
                for (int lane = 0; lane < lanes; ++lane) {
                    u64 number = tile + lane * strand + position;
                    Sample s(block,
                             declared::stream_per_sample ? seed_stream(key, number)
                                                         : streams.get(lane),
                             number, true);
                    s.take_seat({u32(lane), tile / 32 + group}, position - group);
                    run_sample(p, s);
                    sums.add(lane, s, position);
                    streams.set(lane, s.generator);
                }
            }
            for (u32 lane = 0; lane < whole_strands; ++lane) sums.fold(block, lane, group, count);
            if (last_length > group)
                sums.fold(block, whole_strands, group, lesser(last_length - group, 32u));
        }
        commit_tile(block, sums, tile, strand);
    }
}

// The parameters are a copy, so that the compiler knows that no store changes them.
__attribute__((flatten)) inline void draw_whole_samples(const Block& block, const Inputs p,
                                                        const Span span) {
    if constexpr (declared::sums_in_rounds) draw_in_rounds<WholeSample>(block, p, span);
    else draw_strands(block, p, span);
}

#endif

} // namespace settled
