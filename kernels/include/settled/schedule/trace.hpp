// Looks at single samples: for the sums' shifts, the probe hash, a fault's details and a replay.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/model/declared.hpp"
#include "settled/model/effects.hpp"
#include "settled/model/layout.hpp"
#include "settled/model/sample.hpp"
#include "settled/platform/abi.hpp"
#include "settled/platform/printing.hpp"
#include "settled/random/generator.hpp"
#include "settled/stats/accumulator.hpp"
#include "settled/sums/output_sums.hpp"
#include "settled/sums/tail_bins.hpp"

namespace settled {

// Calls visit(value, spec) for each component of the outputs.
template <class Visit> SETTLED_INLINE void visit_values(const model::Outputs& out, Visit&& visit) {
    declared::PerOutput<StrandSums, 1, true> unused;
    declared::visit_outputs(
        unused, out, [&](auto&, auto value, const ComponentSpec& spec) { visit(value, spec); });
}

// Adds a finished sample to the hash by which another backend can tell whether it agrees.
SETTLED_INLINE void record_probe(Sample& s) {
    const Launch& launch = s.effects.block.launch;
    visit_values(s.out, [&](auto value, const ComponentSpec& spec) {
        s.effects.witness(double(value));
        // The host moves a chain's shift as the chain leaves its start.
        bool sets_shift = s.number() == 0 && !(declared::has_chains && launch.progress->samples);
        if (sets_shift && !same<decltype(value), bool>) {
            launch.totals->components[spec.index].shift = within(value, spec) ? double(value) : 0;
        }
    });
    declared::visit_contrasts(s.out, launch.program, [&](int number, double value) {
        if (s.number() == 0 && math::isfinite(value))
            launch.totals->components[declared::first_contrast + number].shift = value;
    });
    s.effects.witness(s.generator.a);
    atomic_add(launch.progress->probe_sum, s.effects.hash);
}

SETTLED_INLINE void record_fault(const Effects& effects) {
    Progress& progress = effects.block.progress();
    progress.fault_cause = u64(effects.failed() ? effects.first_cause : Cause::none);
    progress.fault_subject = effects.subject;
    progress.fault_value = effects.value;
    progress.fault_variant = effects.variant;
    for (u32 i = 0; i + 1 < sizeof progress.fault_text && effects.text[i]; ++i) {
        progress.fault_text[i] = effects.text[i];
    }
}

SETTLED_INLINE void record_trace(Sample& s) {
    visit_values(s.out, [&](auto value, const ComponentSpec& spec) {
        s.effects.block.launch.traced[spec.index] = double(value);
        if (!within(value, spec)) s.effects.fail(Cause::output, spec.index, double(value));
    });
    declared::visit_tails(s.out, [&](const TailSpec& spec, double, double weight) {
        if (!is_tail_weight(weight)) s.effects.fail(Cause::tail_weight, spec.component, weight);
    });
    record_fault(s.effects);
}

SETTLED_INLINE void record(Sample& s) {
    if (s.effects.block.launch.mode == Mode::trace) record_trace(s);
    else record_probe(s);
}

// Samples [first, last) are to be looked at in this launch.
struct Inspection {
    u64 first, last;

    SETTLED_INLINE explicit Inspection(const Launch& launch)
        : first(launch.mode == Mode::trace ? launch.emit_from : 0),
          last(launch.mode == Mode::trace ? launch.emit_to : launch.probe_samples) {}
};

// For the forms in which one thread runs a sample: `finish(s)` runs it to its end.
template <class Finish> SETTLED_INLINE void inspect_strands(const Block& block, Finish&& finish) {
    if (block.index != 0) return;
    Inspection wanted(block.launch);
    for (u64 last = wanted.first + thread_rank(); last < wanted.last; last += block_threads()) {
        u64 number = strand_start(last);
        model::Outputs place;
        Sample s(block, seed_stream(block.launch.key, number), number,
                 block.launch.mode == Mode::trace, &place);
        for (; number <= last; ++number) {
            s.begin(number);
            allow_printing(number == last && block.launch.mode == Mode::trace);
            finish(s);
        }
        record(s);
    }
}

} // namespace settled
