// The append buffer: a counter and a bounded array. The counter also counts what did not fit.
#pragma once
#include "settled/model/declared.hpp"
#include "settled/platform/abandon.hpp"
#include "settled/platform/abi.hpp"

namespace settled {

struct EventRecord {
    u64 sample;
    model::Event event;
};

// A sample's events land in the order in which it emitted them. Out of line, so that a loop which
// seldom emits stays small enough to unroll.
SETTLED_COLD void append_event(const Launch& launch, u64 sample, u64 ordinal, model::Event event) {
    if (sample < launch.emit_from || sample >= launch.emit_to) return;
    if (ordinal < launch.ordinal_from || ordinal >= launch.ordinal_to) return;
    Progress& progress = *launch.progress;
    u64 slot = take_ticket(progress.appended);
    if (slot < launch.event_capacity) {
        static_cast<EventRecord*>(launch.events)[slot] = {sample, event};
    } else {
        if (sample < load(progress.first_lost)) atomic_min(progress.first_lost, sample);
        if (launch.mode == Mode::draw) halt(progress);
    }
}

} // namespace settled
