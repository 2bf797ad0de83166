// What a model is handed for each sample.
#pragma once
#include "draws.hpp"
#include "effects.hpp"
#include "events.hpp"

namespace settled {

// Can draw, tally and fail: a sample, or one element of a parallel loop.
struct Element : Draws<Element> {
    Effects effects;
    model::Tallies tally; // must follow `effects` directly

    SETTLED_INLINE Element(const Block& block, Sfc32 stream, bool tallying)
        : Draws{stream}, effects{block, tallying} {}
    // A copy would repeat the original's draws.
    Element(const Element&) = delete;

    SETTLED_INLINE void fail(const char* text) { effects.fail(Cause::model, 0, 0, text); }
};

struct Sample : Element {
    u64 index = 0;
    model::Outputs out = {};

    // A team's threads all hold the same sample; only the one that `acts` emits and tallies.
    SETTLED_INLINE Sample(const Block& block, Sfc32 stream, u64 number, bool acts)
        : Element(block, stream, false), acts(acts) {
        begin(number);
    }

    SETTLED_INLINE void emit(const model::Event& event) {
        if constexpr (declared::has_event) {
            const Launch& launch = effects.block.launch;
            declared::visit_event(event, [&](auto field) { effects.witness(double(field)); });
            if (acts) append_event(launch, number(), emitted++, event);
        } else {
            fail("emit() needs an `event` in model.yaml");
        }
    }

    // The rest is the engine's.

    SETTLED_INLINE u64 number() const { return index - effects.block.launch.origin; }

    // Moves on to another sample of the same stream.
    SETTLED_INLINE void begin(u64 number) {
        const Launch& launch = effects.block.launch;
        index = launch.origin + number;
        out = {};
        emitted = 0;
        effects.cause = Cause::none;
        effects.tallying = acts && number >= launch.tally_from;
    }

  private:
    bool acts;
    u64 emitted = 0;
};

} // namespace settled
