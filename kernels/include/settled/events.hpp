// The append buffer: a counter and a bounded array. The counter also counts what did not fit.
#pragma once
#include "cursor.hpp"

namespace settled {

struct EventRecord {
    u64 sample;
    model::Event event;
};

// A sample's events land in the order in which it emitted them.
SETTLED_INLINE void append_event(const Launch& launch, u64 sample, const model::Event& event) {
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
