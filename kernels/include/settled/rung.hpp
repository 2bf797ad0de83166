// The chunk's sums at one rung, rounded to doubles: all that the stop rule reads.
#pragma once
#include "accumulator.hpp"

namespace settled {

struct RungComponent {
    double power[4], shift, nonzero, spread;
};

constexpr u32 replicate_columns = declared::replicates * (declared::has_chains ? 2 : 1);

struct Rung {
    double samples, events;
    RungComponent components[greater(declared::component_count, 1)];
    double products[greater(declared::pair_count, 1)];
#if SETTLED_REPLICATES
    // By component: each replicate's sum, each chain's sum of squares, and the highest value.
    double replicates[greater(declared::component_count, 1)][replicate_columns + 1];
#endif

    // How many samples the sums cover. Chains forget all that came before the previous rung.
    SETTLED_INLINE double count() const {
        return declared::has_chains && samples > declared::first_rung ? samples / 2 : samples;
    }
};

SETTLED_INLINE Rung* rungs_of(const Launch& launch) { return (Rung*)launch.rungs; }

#if SETTLED_CHAINS
SETTLED_INLINE void add_to_replicate(const Block& block, int component, u32 chain, double sum,
                                     double squares) {
    double* own = rungs_of(block.launch)[block.progress().rungs].replicates[component];
    own[chain] += sum;
    own[declared::replicates + chain] += squares;
}
#endif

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

SETTLED_INLINE Reading* readings_at(const Launch& launch, const Rung& rung) {
    return launch.readings + (&rung - rungs_of(launch)) * launch.reading_count;
}

SETTLED_INLINE bool is_reading(int input) {
    return declared::has_tails && input >= declared::component_count;
}

SETTLED_INLINE double mean_at(const Rung& rung, int index) {
    return rung.components[index].shift + rung.components[index].power[0] / rung.count();
}

// The sum of two components' products about their means.
SETTLED_INLINE double central_product(const Rung& rung, int a, int b) {
    const RungComponent* parts = rung.components;
    double products = a == b ? parts[a].power[1] : rung.products[declared::pair_of(a, b)];
    return products - parts[b].power[0] / rung.count() * parts[a].power[0];
}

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
