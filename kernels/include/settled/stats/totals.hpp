// A chunk's exact sums, and their rounding at a rung.
#pragma once
#include "settled/model/declared.hpp"
#include "settled/platform/abi.hpp"
#include "settled/random/sobol.hpp"
#include "settled/stats/replicate_sums.hpp"
#include "settled/stats/rung.hpp"
#include "settled/sums/exact_sum.hpp"
#include "settled/sums/output_sums.hpp"

namespace settled {

struct Totals {
    ComponentTotals components[greater(declared::component_count, 1)];
    ExactSum products[greater(declared::pair_count, 1)];
};

// Where a block adds its tiles. CPU threads would fight over the cache lines of common sums, so
// each has its own, and hands them in before the barrier.
SETTLED_INLINE Totals& own_totals(const Block& block) {
    return SETTLED_GPU ? *block.launch.totals : *block.own_totals;
}

inline void hand_in_totals(const Block& block) {
    if constexpr (!SETTLED_GPU) {
        Totals &own = own_totals(block), &totals = *block.launch.totals;
        for (int i = 0; i < declared::component_count; ++i) {
            atomic_add(totals.components[i].nonzero, own.components[i].nonzero);
            for (int k = 0; k < 4; ++k)
                totals.components[i].power[k].take_from(own.components[i].power[k]);
        }
        for (int i = 0; i < declared::pair_count; ++i)
            totals.products[i].take_from(own.products[i]);
        own = {};
        hand_in_replicate_totals(block);
    }
}

#if SETTLED_REPLICATES
inline void take_replicates(const Launch& launch, Rung& rung) {
    for (u32 i = thread_rank(); i < exact_replicate_sums; i += block_threads()) {
        ExactSum& sum = replicate_totals(launch)[i];
        sum.carry();
        rung.replicates[i / sobol_replicates][i % sobol_replicates] = sum.approximate();
    }
    for (u32 i = thread_rank(); i < declared::component_count; i += block_threads())
        rung.replicates[i][replicate_columns] = launch.totals->components[i].highest.value();
}
#else
SETTLED_INLINE void take_replicates(const Launch&, Rung&) {}
#endif

// Propagates every sum's carries, and rounds it into `rung`. For all threads of one block.
inline void take_rung(const Launch& launch, Rung& rung) {
    Totals& totals = *launch.totals;
    constexpr u32 powers = 4 * declared::component_count;
    for (u32 i = thread_rank(); i < powers + declared::pair_count; i += block_threads()) {
        if (i >= powers) {
            totals.products[i - powers].carry();
            rung.products[i - powers] = totals.products[i - powers].approximate();
            continue;
        }
        ComponentTotals& component = totals.components[i / 4];
        RungComponent& rounded = rung.components[i / 4];
        if (declared::component_facts(i / 4).boolean) {
            rounded.power[i % 4] = double(component.nonzero);
        } else {
            component.power[i % 4].carry();
            rounded.power[i % 4] = component.power[i % 4].approximate();
        }
        if (i % 4 == 0) {
            rounded.shift = component.shift;
            rounded.nonzero = double(component.nonzero);
            rounded.spread = component.highest.value() + component.negated_lowest.value();
        }
    }
    take_replicates(launch, rung);
}

} // namespace settled
