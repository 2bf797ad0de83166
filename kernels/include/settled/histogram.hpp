// Histograms of outputs. Slot 0 is the underflow, and slot bins + 1 the overflow.
#pragma once
#include "bins.hpp"
#include "exact_sum.hpp"

namespace settled {

struct HistogramSpec {
    u32 first_bin;
    u32 first_weighted; // none32 without a weight
    u32 bins;
    bool logarithmic;
    double lowest, highest;

    SETTLED_INLINE u32 slot_of(double value) const {
        if (value < lowest) return 0;
        if (value > highest) return bins + 1;
        double position = logarithmic
                              ? math::log(value / lowest) * bins / math::log(highest / lowest)
                              : (value - lowest) * bins / (highest - lowest);
        return 1 + lesser(u32(position), bins - 1);
    }

    SETTLED_INLINE void count(const Block& block, double value, double weight) const {
        u32 slot = slot_of(value);
        add_to_bin(block, first_bin + slot, 1);
        if (first_weighted == none32) return;
        // Importance weights span too many decades for fixed point.
        ExactSum* sums = block.launch.weighted_bins + 2 * (first_weighted + slot);
        sums[0].add<true>(weight);
        sums[1].add<true>(weight * weight);
    }
};

} // namespace settled
