// A split model on a CPU. The steps of many strands run as vectors. A lane whose strand has ended
// takes the next one, of a new tile if need be, and a tile is committed when its last strand ends.
#pragma once
#include "settled/forms/model.hpp"
#include "settled/model/declared.hpp"
#include "settled/model/layout.hpp"
#include "settled/model/sample.hpp"
#include "settled/platform/abi.hpp"
#include "settled/python/runtime.hpp"
#include "settled/random/generator.hpp"
#include "settled/random/normal_lanes.hpp"
#include "settled/schedule/cursor.hpp"
#include "settled/schedule/sliced.hpp"
#include "settled/stats/accumulator.hpp"
#include "settled/stats/tile_tree.hpp"

namespace settled {

// The lanes keep no count by which to number events, and each of their tiles has all the sums.
constexpr bool lanes_pay =
    model::runs_side_by_side && !declared::has_event && declared::component_count <= 64;

template <class Sums = Accumulator<32>> class VectorLanes {
  public:
    SETTLED_INLINE VectorLanes(const Block& block, const Span& span) : block(block), span(span) {}

    SETTLED_INLINE void run(const Inputs& p) {
        for (int lane = 0; lane < count; ++lane) {
            streams.set(lane, Sfc32{}); // even an idle lane's draws look up a table
            if (!take_strand(lane) || !refill(p, lane, false)) idle |= 1ull << lane;
        }
        while (idle != none64) {
            u64 ended = model::is_tame(p) ? step_all<model::has_tame_step>(p) : step_all<false>(p);
            for (ended &= ~idle; ended; ended &= ended - 1) {
                int lane = __builtin_ctzll(ended);
                if (!refill(p, lane, true)) idle |= 1ull << lane;
            }
        }
    }

  private:
    static constexpr int count = 64;

    struct Tile {
        union {
            Sums sums;
        };
        u64 first;
        u32 begun, ended, strands = 0; // none if it is free
        SETTLED_INLINE Tile() {}
    };

    struct Strand {
        Tile* tile;
        u64 first;
        u32 number, position, length;
    };

    const Block& block;
    const Span span;
    Sliced<Sfc32, count> streams;
    Sliced<Sfc32, 32> seeds; // of the newest tile's strands
    py::Lanes<double, count> held_normal{};
    py::Lanes<bool, count> holds_normal{}, failed{};
    model::States<count> states{};
    Strand strands[count];
    Tile tiles[count + 1]; // one for each lane, and the one whose strands are being handed out
    Tile* newest = nullptr;
    u64 idle = 0;
    bool exhausted = false;

    SETTLED_INLINE void take_up(int lane, Sample& s) const {
        s.effects.cause = Cause(failed.get(lane));
        if constexpr (model::holds_normals)
            s.held_normal = held_normal.get(lane), s.holds_normal = holds_normal.get(lane);
    }

    SETTLED_INLINE void put_down(int lane, const Sample& s, const model::State& state) {
        streams.set(lane, s.generator);
        states.set(lane, state);
        failed.set(lane, s.effects.failed());
        if constexpr (model::holds_normals)
            held_normal.set(lane, s.held_normal), holds_normal.set(lane, s.holds_normal);
    }

    // The normal that each lane would draw after this many words.
    SETTLED_INLINE void look_ahead(int words, float (&normals)[count]) const {
        float positions[count];
        for (int lane = 0; lane < count; ++lane) {
            Sample s(block, streams.get(lane), 0, false);
#pragma GCC unroll 16
            for (int word = 0; word < words; ++word) s.bits32();
            positions[lane] = s.normal_position();
        }
        normals_at(positions, normals);
    }

    // Gives the lanes whose loop has ended. Idle ones step too, which has no effect.
    template <bool Tame> __attribute__((noinline, flatten)) u64 step_all(const Inputs p) {
        const Block& block = this->block;
        constexpr int foreseen = model::foreseen_normals;
        for (;;) {
            float normals[foreseen + 1][count];
#pragma GCC unroll 16
            for (int i = 0; i < foreseen; ++i)
                look_ahead(model::words_before_normal[i], normals[i]);
            // With a type this narrow, the compiler interleaves two vectors, whose latencies
            // overlap.
            short ended[count];
            SETTLED_LANES_ARE_INDEPENDENT
            for (int lane = 0; lane < count; ++lane) {
                Sample s(block, streams.get(lane), 0, false);
                if constexpr (model::holds_normals) take_up(lane, s);
                model::State state = states.get(lane);
                model::Arrays arrays;
#pragma GCC unroll 16
                for (int i = 0; i < foreseen; ++i) arrays.normals[i] = normals[i][lane];
                bool goes_on = model::step<1, Tame, true>(p, state, arrays, s);
                put_down(lane, s, state);
                ended[lane] = !goes_on | s.effects.failed();
            }
            u32 low = 0, high = 0; // in two words, as vectors of them are twice as long
            for (int lane = 0; lane < 32; ++lane)
                low |= u32(ended[lane]) << lane, high |= u32(ended[lane + 32]) << lane;
            u64 lanes = u64(high) << 32 | low;
            if (lanes & ~idle) return lanes;
        }
    }

    SETTLED_INLINE bool take_strand(int lane) {
        if (!newest || newest->begun == newest->strands) {
            u64 first = exhausted ? none64 : claim_tile(block, span);
            if ((exhausted = first == none64)) return false;
            for (newest = tiles; newest->strands;) ++newest;
            newest->sums = Sums(*block.launch.totals);
            for (int strand = 0; strand < 32; ++strand) newest->sums.clear(strand);
            const u64 key = block.launch.key;
            for (u32 strand = 0; strand < 32; ++strand)
                seeds.set(strand, seed_stream(key, first + strand * u32(span.strand)));
            newest->first = first, newest->begun = newest->ended = 0;
            newest->strands =
                u32((lesser(span.end - first, 32 * span.strand) - 1) / span.strand + 1);
        }
        u32 number = newest->begun++;
        u64 first = newest->first + number * span.strand;
        strands[lane] = {newest, first, number, 0, own_strand_length(span, first)};
        streams.set(lane, seeds.get(number));
        return true;
    }

    SETTLED_INLINE void end_strand(Tile& tile) {
        if (++tile.ended < tile.strands) return;
        commit_tile(block, tile.sums, tile.first, u32(span.strand));
        tile.begun = tile.strands = 0;
    }

    // Takes the lane to the start of a step. False if there is no sample left for it.
    SETTLED_INLINE bool refill(const Inputs& p, int lane, bool under_way) {
        Strand& strand = strands[lane];
        model::State state = states.get(lane);
        model::Arrays none;
        for (;; under_way = true) {
            if (under_way) {
                Sample s(block, streams.get(lane), strand.first + strand.position, true);
                take_up(lane, s);
                if (!s.effects.failed()) model::finish(p, state, none, s);
                streams.set(lane, s.generator);
                u32 last = strand.position++;
                Sums& sums = strand.tile->sums;
                sums.add(strand.number, s, last);
                if (last % 32 == 31 || strand.position == strand.length)
                    sums.fold(block, strand.number, last & ~31u, last % 32 + 1);
                if (strand.position == strand.length) {
                    end_strand(*strand.tile);
                    if (!take_strand(lane)) return false;
                }
            }
            Sample s(block, streams.get(lane), 0, true);
            s.begin(strand.first + strand.position);
            bool in_loop = model::start(p, state, none, s) && !s.effects.failed();
            put_down(lane, s, state);
            if (in_loop) return true;
        }
    }
};

template <class = void>
__attribute__((flatten)) inline void draw_in_lanes(const Block& block, const Inputs p,
                                                   const Span span) {
    VectorLanes<>(block, span).run(p);
}

} // namespace settled
