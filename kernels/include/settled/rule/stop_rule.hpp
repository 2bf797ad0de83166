// Decides at a rung whether the chunk has settled.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/model/declared.hpp"
#include "settled/platform/abi.hpp"
#include "settled/rule/derived.hpp"
#include "settled/rule/interval.hpp"
#include "settled/rule/scatter.hpp"
#include "settled/stats/rung.hpp"

namespace settled {

struct Verdict {
    Estimate estimate;
    double excess; // half-width over tolerance; infinite while that cannot be judged
    bool met;
};

SETTLED_INLINE bool has_varied(const Rung& rung, u64 index) {
    const RungComponent& component = rung.components[index];
    if (!declared::component_facts(int(index)).boolean) return component.spread != 0;
    return component.nonzero > 0 && component.nonzero < rung.samples;
}

// It has never varied, and is not taken for a rare event. stats/idle.py has the same rule.
SETTLED_INLINE bool is_stuck(const Rung& rung, const Target& target, double mean) {
    if (has_varied(rung, target.first)) return false;
    u64 varying = target.output_first;
    while (varying < target.output_end && !has_varied(rung, varying)) ++varying;
    const bool is_start = target.first < varying && varying < target.output_end;
    return is_start || (mean != 0 && declared::component_facts(int(target.first)).range == 0);
}

SETTLED_INLINE Verdict judge_target(const Launch& launch, const Rung& rung, const Target& target) {
    return out_of_line([=, &launch, &rung, &target]() -> Verdict {
        Estimate estimate{};
        const Reading* readings = readings_at(launch, rung);
        if (target.instructions == 0) {
            estimate = estimate_input(rung, readings, int(target.first), launch.z);
        } else if constexpr (declared::has_derived) {
            const Instruction* program = launch.program + target.first;
            estimate = estimate_derived({rung, readings, program, launch.z},
                                        program + target.instructions);
        }
        double tolerance = greater(target.atol, target.rtol * math::fabs(estimate.mean));
        if (launch.has_threshold) tolerance = math::fabs(estimate.mean - launch.threshold);
        bool usable = estimate.trusted && math::isfinite(estimate.mean) &&
                      math::isfinite(estimate.half_width);
        double excess =
            usable && tolerance > 0 ? estimate.half_width / tolerance : math::infinity<double>();
        if (usable && estimate.half_width == 0) excess = 0;
        bool met = launch.has_threshold ? estimate.half_width < tolerance
                                        : estimate.half_width <= tolerance;
        met &= usable;
        if (!met && target.patience <= double(launch.end) &&
            is_stuck(rung, target, estimate.mean)) {
            estimate.half_width = 0; // so that nobody is warned of a wait that will end
            return {estimate, math::sqrt(target.patience / rung.samples),
                    rung.samples >= target.patience};
        }
        return {estimate, excess, met};
    });
}

SETTLED_INLINE bool has_enough_hits(const Launch& launch, const Rung& rung) {
    double least_share = math::infinity<double>();
    bool enough = launch.hit_goal_count > 0;
    for (u32 i = 0; i < launch.hit_goal_count; ++i) {
        const HitGoal& goal = launch.hit_goals[i];
        double hits = rung.components[goal.component].nonzero;
        enough &= hits >= goal.hits;
        if (thread_rank() != 0 || hits / goal.hits >= least_share) continue;
        least_share = hits / goal.hits;
        store(launch.mailbox->lagging_goal, u64(i + 1));
        store(launch.mailbox->lagging_hits, hits);
    }
    return enough;
}

SETTLED_INLINE void report_mixing(Mailbox& mailbox, const Rung& rung, bool unmixed) {
    if (unmixed) store(mailbox.unmixed_component, u64(first_unmixed(rung, 0, 1)));
    store(mailbox.unmixed_rungs, unmixed ? load(mailbox.unmixed_rungs) + 1 : 0);
}

// For all threads of one block, which all get the answer.
SETTLED_COLD Status judge(const Launch& launch, const Rung& rung) {
    Progress& progress = *launch.progress;
    if (thread_rank() == 0) progress.worst = 0;
    block_sync();
    bool unmet = false;
    u64 worst = 0;
    Verdict own_worst{};
    for (u32 i = thread_rank(); i < launch.target_count; i += block_threads()) {
        Verdict verdict = judge_target(launch, rung, launch.targets[i]);
        unmet |= !verdict.met;
        u64 rank = u64(math::bits_of(float(verdict.excess))) << 32 | (i + 1);
        if (rank > worst) {
            worst = rank;
            own_worst = verdict;
        }
    }
    if (worst) atomic_max(progress.worst, worst);
    unmet = block_any(unmet);
    const bool unmixed = declared::has_chains &&
                         block_any(first_unmixed(rung, thread_rank(), block_threads()) != none32);
    const int octave = int(math::bits_of(rung.samples) >> 52) - 1023;
    const bool doubted = unmixed || (launch.doubted_octaves >> octave & 1);
    if (worst && worst == load(progress.worst)) {
        Mailbox& mailbox = *launch.mailbox;
        store(mailbox.worst_target, u64(u32(worst)));
        store(mailbox.worst_excess, doubted ? math::infinity<double>() : own_worst.excess);
        store(mailbox.worst_mean, own_worst.estimate.mean);
        store(mailbox.worst_half_width, own_worst.estimate.half_width);
    }
    if (thread_rank() == 0) {
        store(launch.mailbox->judged_samples, rung.samples);
        store(launch.mailbox->judged_events, rung.events);
        if (declared::has_chains) report_mixing(*launch.mailbox, rung, unmixed);
    }
    block_sync();
    if (launch.target_count && !unmet && !doubted) return Status::converged;
    if (has_enough_hits(launch, rung) && !(declared::has_chains && doubted))
        return Status::enough_hits;
    bool enough = launch.event_goal && rung.events >= double(launch.event_goal);
    return enough ? Status::enough_events : Status::running;
}

} // namespace settled
