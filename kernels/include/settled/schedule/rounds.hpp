// Runs a tile of a model with wide outputs under numerics 2. In each round all 32 strands advance,
// and then the samples that have ended are summed, in the order of their strands.
#pragma once
#include "settled/model/declared.hpp"
#include "settled/model/layout.hpp"
#include "settled/model/sample.hpp"
#include "settled/platform/abi.hpp"
#include "settled/random/generator.hpp"
#include "settled/schedule/cursor.hpp"
#include "settled/stats/accumulator.hpp"
#include "settled/stats/columns.hpp"
#include "settled/stats/rows.hpp"
#include "settled/stats/tile_tree.hpp"

namespace settled {

// `Walker` has start(p, s), and advance(p, s), which is true once the sample has ended.
template <class Walker> struct Lane {
    Sample s;
    Walker walker{};
    u32 position = 0, length = 0;
    bool under_way = false;

    SETTLED_INLINE Lane(const Block& block, model::Outputs* row) : s(block, {}, 0, true, row) {}
    static SETTLED_INLINE void* operator new(decltype(sizeof 0), void* place) { return place; }
};

template <class Walker, class Inputs>
SETTLED_INLINE void draw_in_rounds(const Block& block, const Inputs& p, const Span& span) {
    alignas(16) model::Outputs local;
    const Rows rows = rows_of_warp(block, local);
    const u32 strand = u32(span.strand);
    union Unbuilt {
        Lane<Walker> lane;
        SETTLED_INLINE Unbuilt() {}
    } lanes[own_lanes];
    for (int own = 0; own < own_lanes; ++own)
        new (&lanes[own].lane) Lane<Walker>(block, rows.outputs(first_own_lane() + own));
    Accumulator<own_lanes, false> scalars(*block.launch.totals);
    for (int own = 0; own < own_lanes; ++own) scalars.clear(own);
    Columns columns(block, span);
    const bool summing = block.launch.mode == Mode::draw;

    for (u64 tile; (tile = claim_warp_tile(block, span)) != none64;) {
        for (int own = 0; own < own_lanes; ++own) {
            Lane<Walker>& lane = lanes[own].lane;
            u64 first = tile + (first_own_lane() + own) * strand;
            lane.s.generator = seed_stream(block.launch.key, first);
            lane.position = 0;
            lane.length = own_strand_length(span, first);
            scalars.next_strand(own);
        }
        for (bool more = true; more;) {
            u32 ended = 0;
            more = false;
            for (int own = 0; own < own_lanes; ++own) {
                Lane<Walker>& lane = lanes[own].lane;
                if (lane.position >= lane.length) continue;
                u32 number = first_own_lane() + own, offset = number * strand + lane.position;
                if (!lane.under_way) {
                    lane.s.begin_in_cleared_row(tile + offset);
                    lane.walker.start(p, lane.s);
                }
                lane.under_way = !lane.walker.advance(p, lane.s);
                rows.offset(number) = offset;
                if (!lane.under_way) {
                    scalars.add(own, lane.s, lane.position);
                    scalars.fold(block, own, lane.position, 1);
                    lane.position = lane.s.effects.failed() ? lane.length : lane.position + 1;
                    ended |= 1u << number;
                }
                more |= lane.position < lane.length;
            }
            warp_sync();
            more = warp_any(more);
            ended = lanes_of_warp(ended);
            if (!ended) continue;
            if (summing && Walker::ends_each_round && ended == none32)
                columns.add<true>(block, tile, rows, ended);
            else if (summing) columns.add<false>(block, tile, rows, ended);
            warp_sync();
            rows.clear(ended);
            warp_sync();
        }
        if (commit_tile(block, scalars, tile, strand) && summing) columns.commit(block, tile);
    }
}

} // namespace settled
