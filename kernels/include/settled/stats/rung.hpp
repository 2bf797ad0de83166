// The chunk's sums at one rung, rounded to doubles: all that the stop rule reads.
#pragma once
#include "settled/model/declared.hpp"
#include "settled/platform/abi.hpp"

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

} // namespace settled
