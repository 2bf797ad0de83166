// The error of a mean of samples that are not independent, from the scatter of its replicates.
// settled/stats/replicates/scatter.py has the same formulas, and the reasons for them.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/model/declared.hpp"
#include "settled/stats/rung.hpp"

namespace settled {

// What an interval needs besides the samples' own moments.
struct Noise {
    double variance;         // of the mean
    double lopsidedness = 0; // how much further one extreme lies from the mean than the other
    double jumps = 1;        // how many samples an unseen jump would last
    bool mixed = true;
};

constexpr double fewest_autocorrelation_times = 25;
constexpr double cancelled = 1e-12; // the share of a variance below which only rounding is left

#if SETTLED_REPLICATES

// Of the replicates' means of two components, each at a rung of its own. With `power` 1 it is that
// of their squares, which only chains keep.
SETTLED_INLINE double replicate_covariance(const Rung& first, int a, const Rung& second, int b,
                                           int power = 0) {
    return out_of_line([=, &first, &second]() -> double {
        constexpr u32 count = declared::replicates;
        const double *x = first.replicates[a] + power * count,
                     *y = second.replicates[b] + power * count;
        double centre_x = first.components[a].power[power] / count;
        double centre_y = second.components[b].power[power] / count, sum = 0;
        SETTLED_ROLLED
        for (u32 k = 0; k < count; ++k) sum += (x[k] - centre_x) * (y[k] - centre_y);
        return sum / (count - 1) * (count / first.count()) * (count / second.count());
    });
}

// What the tests of mixing read, of a linear function of the components.
struct Mixing {
    double variance = 0, between = 0, earlier = 0, remembered = 0, moved = 0;

    // Takes in the term of one ordered pair. There must be a rung before this one.
    void add(const Rung& rung, int a, double slope_a, int b, double slope_b) {
        const Rung& before = (&rung)[-1];
        const double weight = slope_a * slope_b;
        variance += weight * central_product(rung, a, b) / (rung.count() - 1);
        between += weight * replicate_covariance(rung, a, rung, b);
        earlier += weight * replicate_covariance(before, a, before, b);
        remembered += weight * replicate_covariance(rung, a, before, b);
        if (a == b) moved += slope_a * (mean_at(rung, a) - mean_at(before, a));
    }

    bool passes() const {
        double drift =
            declared::most_drift * math::sqrt((between + earlier) / declared::replicates);
        return variance > 0 && variance >= fewest_autocorrelation_times * between &&
               math::fabs(moved) <= drift &&
               remembered <= declared::most_memory * math::sqrt(between) * math::sqrt(earlier);
    }
};

inline bool has_mixed(const Rung& rung, int index) {
    if (rung.samples <= declared::first_rung) return false;
    Mixing mixing;
    mixing.add(rung, index, 1, index, 1);
    return mixing.passes();
}

inline Noise noise_of(const Rung& rung, int index, double m2) {
    double n = rung.count();
    Noise noise{replicate_covariance(rung, index, rung, index) / declared::replicates};
    if constexpr (declared::has_chains) {
        noise.jumps = m2 > 0 ? greater(n * noise.variance / (m2 / (n - 1)), 1.0) : 1;
        noise.mixed = has_mixed(rung, index);
    } else {
        double above = rung.replicates[index][replicate_columns] - mean_at(rung, index);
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

#if SETTLED_CHAINS

// For what is read from a component's bins. It goes by the slower of the value and its square.
inline Noise noise_of_bins(const Rung& rung, int index) {
    Noise noise = noise_of(rung, index, central_product(rung, index, index));
    const double n = rung.count(), *power = rung.components[index].power;
    double variance = power[3] / n - power[1] / n * (power[1] / n);
    if (!(variance > cancelled * power[3] / n)) return noise;
    double between = replicate_covariance(rung, index, rung, index, 1);
    noise.jumps = greater(noise.jumps, n / declared::replicates * between / variance);
    noise.mixed &= variance >= fewest_autocorrelation_times * between;
    return noise;
}

// One output that is stuck puts all in doubt. Gives the first of every `stride`th, or none32.
inline u32 first_unmixed(const Rung& rung, u32 first, u32 stride) {
    for (u32 i = first; i < declared::component_count; i += stride) {
        if (rung.components[i].spread > 0 && !has_mixed(rung, i)) return i;
    }
    return none32;
}

#else

SETTLED_INLINE Noise noise_of_bins(const Rung&, int) { return {}; }
constexpr u32 first_unmixed(const Rung&, u32, u32) { return none32; }

#endif

} // namespace settled
