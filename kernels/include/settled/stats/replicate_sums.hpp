// Each replicate's own sum of each component, about the component's shift.
#pragma once
#include "settled/model/declared.hpp"
#include "settled/model/sample.hpp"
#include "settled/platform/abi.hpp"
#include "settled/random/sobol.hpp"
#include "settled/stats/rung.hpp"
#include "settled/sums/exact_sum.hpp"

namespace settled {

// A Sobol replicate's strands end in any order, so its sums are exact. A chain's end in turn, and
// go straight into its next rung.
constexpr u32 exact_replicate_sums =
    declared::on_sobol_points ? declared::component_count * sobol_replicates : 0;
constexpr u64 exact_replicate_bytes = exact_replicate_sums * sizeof(ExactSum);

// The pool has the scrambles, and then on the CPU each thread's own sums.
constexpr u64 sampler_pool_per_grid = declared::on_sobol_points ? scrambles_bytes : 0;
constexpr u64 sampler_pool_per_block = SETTLED_GPU ? 0 : (exact_replicate_bytes + 127) / 128 * 128;

SETTLED_INLINE ExactSum* replicate_totals(const Launch& launch) {
    return (ExactSum*)launch.carried;
}

SETTLED_INLINE ExactSum* own_replicate_totals(const Block& block) {
    if constexpr (SETTLED_GPU) return replicate_totals(block.launch);
    return (ExactSum*)(block.launch.pool + scrambles_bytes + block.index * sampler_pool_per_block);
}

#if SETTLED_CHAINS
SETTLED_INLINE void add_to_replicate(const Block& block, int component, u32 chain, double sum,
                                     double squares) {
    double* own = rungs_of(block.launch)[block.progress().rungs].replicates[component];
    own[chain] += sum;
    own[declared::replicates + chain] += squares;
}
#else
SETTLED_INLINE void add_to_replicate(const Block& block, int component, u32 replicate, double sum,
                                     double) {
    own_replicate_totals(block)[component * sobol_replicates + replicate].add(sum);
}
#endif

// For all threads of a block, before it draws.
SETTLED_INLINE void prepare_sampler(const Block& block) {
    if constexpr (declared::on_sobol_points) {
        if (block.index == 0) draw_scrambles(block.launch.key, scrambles_of(block.launch));
        for (u32 i = 0; !SETTLED_GPU && i < exact_replicate_sums; ++i)
            own_replicate_totals(block)[i] = {};
    }
}

inline void hand_in_replicate_totals(const Block& block) {
    for (u32 i = 0; !SETTLED_GPU && i < exact_replicate_sums; ++i) {
        replicate_totals(block.launch)[i].take_from(own_replicate_totals(block)[i]);
        own_replicate_totals(block)[i] = {};
    }
}

} // namespace settled
