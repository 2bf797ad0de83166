// A split model on a GPU. A lane whose sample has ended begins its next within a few steps. One
// whose strand has ended parks its sums, and goes on into the warp's next tile.
#pragma once
#include "settled/forms/model.hpp"
#include "settled/model/declared.hpp"
#include "settled/model/layout.hpp"
#include "settled/model/sample.hpp"
#include "settled/platform/abi.hpp"
#include "settled/random/generator.hpp"
#include "settled/schedule/cursor.hpp"
#include "settled/stats/accumulator.hpp"
#include "settled/stats/tile_tree.hpp"

namespace settled {

constexpr bool lanes_pay = model::steps_between_refills > 0;

// Keeps what is seldom used out of the registers.
template <class T> SETTLED_INLINE T& in_memory(T& object) {
    T* address = &object;
    asm("" : "+l"(address));
    return *address;
}

template <class = void>
SETTLED_INLINE void draw_in_lanes(const Block& block, const Inputs& p, const Span& span) {
    Accumulator<1> sums(*block.launch.totals);
    sums.clear(0);
    Accumulator<1> parking = sums, &parked = in_memory(parking);
    model::Outputs place;
    Sample s(block, {}, 0, true, &place);
    model::State state{};
    model::Arrays arrays;
    u64 first = 0;
    u32 position = 0, length = 0;
    int going = false, under_way = false; // a bool would cost instructions

    auto begin_strand = [&](u64 tile) {
        first = tile + first_own_lane() * u32(span.strand);
        position = 0;
        length = tile == none64 ? 0 : own_strand_length(span, first);
        s.generator = seed_stream(block.launch.key, first);
    };

    u64 tile = claim_warp_tile(block, span), next = none64;
    int ahead = false, has_next = false; // the lane's, and the warp's
    for (begin_strand(tile); tile != none64;) {
        do {
            if (!going && position < length) {
                if (under_way) {
                    if (!s.effects.failed()) model::finish(p, state, arrays, s);
                    sums.add(0, s, position);
                    if (++position % 32 == 0 || position == length)
                        sums.fold(block, 0, (position - 1) & ~31u, (position - 1) % 32 + 1);
                }
                if ((under_way = position < length)) {
                    s.begin(first + position);
                    going = model::start(p, state, arrays, s);
                }
            }
            warp_sync();
            if (going) {
                constexpr int steps = model::steps_between_refills;
                going = model::is_tame(p)
                            ? model::step<steps, model::has_tame_step>(p, state, arrays, s)
                            : model::step<steps, false>(p, state, arrays, s);
                going &= !s.effects.failed(); // a NaN after a fault could keep it going
            }
        } while (!warp_any(position >= length && !ahead));

        if (!has_next) next = claim_warp_tile(block, span);
        has_next = true;
        if (position >= length && !ahead) {
            parked = sums;
            ahead = true;
            sums.next_strand(0);
            begin_strand(next);
        }
        if (!warp_any(!ahead)) {
            commit_tile(block, parked, tile, u32(span.strand));
            tile = next;
            ahead = has_next = false;
        }
    }
}

} // namespace settled
