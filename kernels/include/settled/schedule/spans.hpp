// What happens between spans. All of it runs in one block, while the others wait at the barrier;
// every thread follows the same path, and thread 0 writes.
#pragma once
#include "settled/model/declared.hpp"
#include "settled/model/layout.hpp"
#include "settled/platform/abandon.hpp"
#include "settled/platform/abi.hpp"
#include "settled/rule/stop_rule.hpp"
#include "settled/rule/tail_readings.hpp"
#include "settled/stats/rung.hpp"
#include "settled/stats/totals.hpp"
#include "settled/sums/exact_sum.hpp"

namespace settled {

SETTLED_INLINE u64 next_due_rung(const Launch& launch, u64 samples) {
    return next_rung(greater(samples, launch.min_samples - 1));
}

// Some rungs are not judged. Chains start their sums again at each, and replicates have an interval
// only at one.
SETTLED_INLINE u64 next_kept_rung(const Launch& launch, u64 samples) {
    if (declared::has_chains) return next_rung(samples);
    if (declared::replicates && launch.end < launch.min_samples) return launch.end;
    return next_due_rung(launch, samples);
}

inline void plan_span(const Launch& launch, u64 samples, Status status, bool halted) {
    Span span{samples, samples, strand_samples(samples), 0};
    if (status == Status::running && !halted && samples < lesser(launch.end, launch.pause)) {
        u64 tile = tile_samples(samples);
        span.end = lesser(samples + ExactSum::headroom * tile, next_growth(samples));
        if (launch.mode == Mode::draw) {
            span.end = lesser(span.end, next_kept_rung(launch, samples));
            span.end = lesser(span.end, tile_start(launch.end));
            if (launch.pause < span.end) span.end = tile_ceiling(launch.pause);
        }
        if (span.end == samples) {
            // A higher cap will draw this tile again, whole, so keep the totals without it.
            for (u32 i = thread_rank(); i < sizeof(Totals) / 8; i += block_threads()) {
                ((u64*)launch.whole_tiles)[i] = ((const u64*)launch.totals)[i];
            }
            span.end = launch.end;
        }
        span.end = lesser(span.end, launch.end);
        span.tiles = (span.end - samples + tile - 1) / tile;
    }
    block_sync();
    if (thread_rank() == 0) {
        Progress& progress = *launch.progress;
        progress.samples = samples;
        progress.status = status;
        progress.span = span;
        progress.cursor = 0;
        if (!span.tiles) atomic_add(*launch.ended, 1ull);
    }
}

// Tidies the sums, and applies the rule if `samples` is a new rung or the chunk's end.
SETTLED_COLD Status settle(const Launch& launch, u64 samples, bool new_rung) {
    Progress& progress = *launch.progress;
    Rung& rung = rungs_of(launch)[progress.rungs];
    take_rung(launch, rung);
    block_sync();
    if (thread_rank() == 0) {
        rung.samples = double(samples);
        rung.events = double(launch.earlier_events + progress.appended);
        progress.rungs += new_rung;
    }
    bool at_end = samples == launch.end;
    Status status = Status::running;
    // Replicates are judged only when all are equally long.
    if (new_rung || (at_end && samples >= launch.min_samples && !declared::replicates)) {
        if constexpr (declared::has_tails) {
            block_sync();
            take_readings(launch, rung);
        }
        if (samples >= launch.min_samples) status = judge(launch, rung);
    }
    return status == Status::running && at_end ? Status::max_samples : status;
}

// Applies this launch's rule to the stored rungs, as a fresh run would have.
inline Status replay_rule(const Launch& launch, u64 samples) {
    Progress& progress = *launch.progress;
    const Rung* stored = rungs_of(launch);
    const Rung* stored_end = stored + progress.rungs;
    if (!launch.target_count && !launch.event_goal && !launch.hit_goal_count)
        return Status::running;
    for (u64 due = next_due_rung(launch, 0); due <= samples; due = next_rung(due)) {
        while (stored < stored_end && stored->samples < double(due)) ++stored;
        bool recorded = stored < stored_end && stored->samples == double(due);
        Status status = recorded ? judge(launch, *stored) : Status::overshot;
        if (status == Status::running) continue;
        if (thread_rank() == 0) progress.stops_at = due;
        return due < launch.tally_from ? Status::overshot : status;
    }
    return Status::running;
}

SETTLED_COLD void open_launch(const Launch& launch) {
    Progress& progress = *launch.progress;
    u64 samples = progress.samples;
    Status status = Status::running;
    if (launch.probe_samples) {
        u64 expected = progress.probe_hash, found = progress.probe_sum | 1;
        block_sync();
        if (thread_rank() == 0) progress.probe_hash = found;
        status = expected && expected != found ? Status::different : replay_rule(launch, samples);
        if (status == Status::running && samples == launch.end)
            status = settle(launch, samples, false);
    }
    plan_span(launch, samples, status, false);
}

SETTLED_COLD void close_span(const Launch& launch) {
    Progress& progress = *launch.progress;
    Span span = progress.span;
    bool halted = progress.cursor >= halt_mark;
    u64 samples = span.end;
    if (halted && progress.halted_at < span.tiles) {
        samples = span.begin + progress.halted_at * tile_samples(span.begin);
    }
    Status status = Status::running;
    if (launch.mode == Mode::draw && progress.first_fault == none64) {
        status = settle(launch, samples, samples == next_kept_rung(launch, span.begin));
    }
    plan_span(launch, samples, status, halted);
}

} // namespace settled
