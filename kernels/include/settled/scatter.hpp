// The error of a mean of samples that are not independent, from the scatter of its replicates.
// settled/statistics/scatter.py has the same formulas, and the reasons for them.
#pragma once
#include "rung.hpp"

namespace settled {

// What an interval needs besides the samples' own moments.
struct Noise {
    double variance;         // of the mean
    double lopsidedness = 0; // how much further one extreme lies from the mean than the other
    double jumps = 1;        // how many samples an unseen jump would last
    bool mixed = true;
};

constexpr double fewest_autocorrelation_times = 25;

#if SETTLED_REPLICATES

// Of the replicates' means of two components, each at a rung of its own.
SETTLED_INLINE double replicate_covariance(const Rung& first, int a, const Rung& second, int b) {
    return out_of_line([=, &first, &second]() -> double {
        constexpr double count = declared::replicates;
        double centre_a = first.components[a].power[0] / count;
        double centre_b = second.components[b].power[0] / count, sum = 0;
        SETTLED_ROLLED
        for (u32 k = 0; k < declared::replicates; ++k)
            sum += (first.replicates[a][k] - centre_a) * (second.replicates[b][k] - centre_b);
        return sum / (count - 1) * (count / first.count()) * (count / second.count());
    });
}

inline bool has_mixed(const Rung& rung, int index, double between, double variance) {
    if (rung.samples <= declared::first_rung) return false;
    const Rung& before = (&rung)[-1];
    double earlier = replicate_covariance(before, index, before, index);
    double moved = mean_at(rung, index) - mean_at(before, index);
    double remembered = replicate_covariance(rung, index, before, index);
    double drift = declared::most_drift * math::sqrt((between + earlier) / declared::replicates);
    return variance > 0 && variance >= fewest_autocorrelation_times * between &&
           math::fabs(moved) <= drift &&
           remembered <= declared::most_memory * math::sqrt(between) * math::sqrt(earlier);
}

inline Noise noise_of(const Rung& rung, int index, double m2) {
    double n = rung.count(), between = replicate_covariance(rung, index, rung, index);
    Noise noise{between / declared::replicates};
    if constexpr (declared::has_chains) {
        double variance = m2 / (n - 1);
        noise.jumps = variance > 0 ? greater(n * noise.variance / variance, 1.0) : 1;
        noise.mixed = has_mixed(rung, index, between, variance);
    } else {
        double above = rung.replicates[index][declared::replicates] - mean_at(rung, index);
        noise.lopsidedness = math::fabs(2 * above - rung.components[index].spread);
    }
    return noise;
}

// The covariance of two means, times n (n - 1).
SETTLED_INLINE double noise_product(const Rung& rung, int a, int b) {
    double n = rung.count();
    return replicate_covariance(rung, a, rung, b) / declared::replicates * (n * (n - 1));
}

#else

SETTLED_INLINE Noise noise_of(const Rung& rung, int, double m2) {
    return {m2 / (rung.samples * (rung.samples - 1))};
}

SETTLED_INLINE double noise_product(const Rung& rung, int a, int b) {
    return central_product(rung, a, b);
}

#endif

} // namespace settled
