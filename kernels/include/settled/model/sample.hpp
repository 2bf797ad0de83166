// What a model is handed for each sample.
#pragma once
#include "settled/model/declared.hpp"
#include "settled/model/effects.hpp"
#include "settled/model/events.hpp"
#include "settled/model/layout.hpp"
#include "settled/platform/abi.hpp"
#include "settled/platform/printing.hpp"
#include "settled/random/draws.hpp"
#include "settled/random/generator.hpp"
#include "settled/random/sobol.hpp"

namespace settled {

using Stream = Pick<declared::on_sobol_points, SobolStream, Sfc32>::type;

SETTLED_INLINE u32* scrambles_of(const Launch& launch) { return (u32*)launch.pool; }

SETTLED_INLINE void aim(Sfc32&, const Launch&, Seat, u32) {}
SETTLED_INLINE void aim(SobolStream& stream, const Launch& launch, Seat seat, u32 later) {
    stream.aim(launch.sobol_table, scrambles_of(launch), seat.replicate, u32(seat.index));
    stream.move_on(later);
}

// Can draw, tally and fail: a sample, or one element of a parallel loop.
struct Element : Draws<Element, Stream> {
    Effects effects;
    model::Tallies tally; // must follow `effects` directly

    SETTLED_INLINE Element(const Block& block, Sfc32 stream, bool tallying)
        : Draws{stream}, effects{block, tallying} {}
    // A copy would repeat the original's draws.
    Element(const Element&) = delete;

    SETTLED_INLINE void fail(const char* text) { effects.fail(Cause::model, 0, 0, text); }
};

// Wide outputs are written straight to where they will be summed from. And on a GPU, an array with
// a run-time index would take the rest of the sample out of registers with it.
constexpr bool outputs_lie_apart =
    declared::sums_in_rounds || (SETTLED_GPU && declared::has_arrays);

using OutputsOrPlace = Pick<outputs_lie_apart, model::Outputs&, model::Outputs>::type;

struct Sample : Element {
    u64 index = 0;
    OutputsOrPlace out;

    // A team's threads all hold the same sample; only the one that `acts` emits and tallies.
    SETTLED_INLINE Sample(const Block& block, Sfc32 stream, u64 number, bool acts,
                          model::Outputs* place = nullptr)
        : Element(block, stream, false), out(outputs_at(place)), acts(acts) {
        declared::clear_outputs(out);
        take_number(number);
    }

    SETTLED_INLINE void emit(const model::Event& event) {
        if constexpr (declared::has_event) {
            const Launch& launch = effects.block.launch;
            declared::visit_event(event, [&](auto field) { effects.witness(double(field)); });
            if (acts && !effects.variant) append_event(launch, number(), emitted++, event);
        } else {
            fail("emit() needs an `event` in model.yaml");
        }
    }

    // The rest is the engine's.

    SETTLED_INLINE u64 number() const { return index - effects.block.launch.origin; }

    // Moves on to another sample of the same strand.
    SETTLED_INLINE void begin(u64 number) {
        declared::clear_outputs(out);
        begin_in_cleared_row(number);
    }

    SETTLED_INLINE void begin_in_cleared_row(u64 number) {
        if constexpr (declared::stream_per_sample)
            generator = seed_stream(effects.block.launch.key, number);
        take_number(number);
    }

    // A sample finds its seat by itself. A loop over a group of 32 can spare most of that work.
    SETTLED_INLINE void take_seat(Seat seat, u32 later = 0) {
        aim(generator, effects.block.launch, seat, later);
    }

    SETTLED_INLINE void begin_variant(int variant) {
        generator = seed_stream(effects.block.launch.key, number());
        take_seat(seat_of(number()));
        drop_held_normal();
        effects.variant = variant;
        announce_variant(variant);
    }

  private:
    bool acts;
    u64 emitted = 0;

    template <class Outputs> static SETTLED_INLINE OutputsOrPlace outputs_at(Outputs* place) {
        if constexpr (outputs_lie_apart) return *place;
        else return Outputs{};
    }

    SETTLED_INLINE void take_number(u64 number) {
        const Launch& launch = effects.block.launch;
        index = launch.origin + number;
        emitted = 0;
        take_seat(seat_of(number));
        drop_held_normal();
        effects.cause = Cause::none;
        effects.tallying = acts && number >= launch.tally_from;
    }
};

} // namespace settled
