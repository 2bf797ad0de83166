// A split model on a CPU. The steps of many strands run as vectors. A lane whose strand has ended
// takes the next one, of a new tile if need be, and a tile is committed when its last strand ends.
#pragma once
#include "sliced.hpp"
#include "tile_tree.hpp"

namespace settled {

// Events are numbered within their sample, and the lanes keep no such count.
constexpr bool lanes_pay = model::runs_side_by_side && !declared::has_event;

template <class Sums = Accumulator<32>> class VectorLanes {
  public:
    SETTLED_INLINE VectorLanes(const Block& block, const Span& span) : block(block), span(span) {}

    SETTLED_INLINE void run(const Inputs& p) {
        for (int lane = 0; lane < count; ++lane) {
            if (!take_strand(lane) || !refill(p, lane, false)) idle |= 1u << lane;
        }
        while (idle != none32) {
            for (u32 ended = step_all(p) & ~idle; ended; ended &= ended - 1) {
                int lane = trailing_zeros(ended);
                if (!refill(p, lane, true)) idle |= 1u << lane;
            }
        }
    }

  private:
    static constexpr int count = 32;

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
    py::Lanes<u32, count> a{}, b{}, c{}, counter{}, spare{};
    py::Lanes<double, count> held_normal{};
    py::Lanes<bool, count> holds_normal{}, failed{};
    model::States<count> states{};
    Strand strands[count];
    Tile tiles[count + 1]; // one for each lane, and the one whose strands are being handed out
    Tile* newest = nullptr;
    u32 idle = 0;
    bool exhausted = false;

    SETTLED_INLINE Sfc32 stream(int lane) const {
        return {a.get(lane), b.get(lane), c.get(lane), counter.get(lane), spare.get(lane)};
    }

    SETTLED_INLINE void keep(int lane, const Sfc32& stream) {
        a.set(lane, stream.a), b.set(lane, stream.b), c.set(lane, stream.c);
        counter.set(lane, stream.counter), spare.set(lane, stream.spare_bits);
    }

    SETTLED_INLINE void take_up(int lane, Sample& s) const {
        s.effects.cause = Cause(failed.get(lane));
        if constexpr (model::holds_normals)
            s.held_normal = held_normal.get(lane), s.holds_normal = holds_normal.get(lane);
    }

    SETTLED_INLINE void put_down(int lane, const Sample& s, const model::State& state) {
        keep(lane, s.generator);
        states.set(lane, state);
        failed.set(lane, s.effects.failed());
        if constexpr (model::holds_normals)
            held_normal.set(lane, s.held_normal), holds_normal.set(lane, s.holds_normal);
    }

    // Gives the lanes whose loop has ended. Idle ones step too, which has no effect.
    __attribute__((noinline, flatten)) u32 step_all(const Inputs p) {
        const Block& block = this->block;
        u32 ended = 0;
        do {
            SETTLED_LANES_ARE_INDEPENDENT
            for (int lane = 0; lane < count; ++lane) {
                Sample s(block, stream(lane), 0, false);
                if constexpr (model::holds_normals) take_up(lane, s);
                model::State state = states.get(lane);
                model::Arrays none;
                bool goes_on = model::step(p, state, none, s);
                put_down(lane, s, state);
                ended |= u32(!goes_on | s.effects.failed()) << lane;
            }
        } while (!(ended & ~idle));
        return ended;
    }

    SETTLED_INLINE bool take_strand(int lane) {
        if (!newest || newest->begun == newest->strands) {
            u64 first = exhausted ? none64 : claim_tile(block, span);
            if ((exhausted = first == none64)) return false;
            for (newest = tiles; newest->strands;) ++newest;
            newest->sums = Sums(*block.launch.totals);
            for (int strand = 0; strand < 32; ++strand) newest->sums.clear(strand);
            newest->first = first, newest->begun = newest->ended = 0;
            newest->strands =
                u32((lesser(span.end - first, 32 * span.strand) - 1) / span.strand + 1);
        }
        u32 number = newest->begun++;
        u64 first = newest->first + number * span.strand;
        strands[lane] = {newest, first, number, 0, own_strand_length(span, first)};
        keep(lane, seed_stream(block.launch.key, first));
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
                Sample s(block, stream(lane), strand.first + strand.position, true);
                take_up(lane, s);
                if (!s.effects.failed()) model::finish(p, state, none, s);
                keep(lane, s.generator);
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
            Sample s(block, stream(lane), 0, true);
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
