// The confidence interval of an output's mean.
// settled/stats/estimates/interval.py has the same formulas, for pooled seeds.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/model/declared.hpp"
#include "settled/platform/abi.hpp"
#include "settled/rule/scatter.hpp"
#include "settled/stats/rung.hpp"

namespace settled {

struct Estimate {
    double mean, standard_error, half_width;
    bool trusted; // enough has been seen for the half-width to mean something
};

constexpr double fewest_nonzero = 16;
constexpr double least_spread = 1e-70; // fourth powers underflow below this

inline Estimate estimate_component(const Rung& rung, int index, double z) {
    const RungComponent& component = rung.components[index];
    const double* sum = component.power;
    double n = rung.count(), offset = sum[0] / n;
    double m2 = greater(sum[1] - offset * sum[0], 0.0);
    double m4 = sum[3] - offset * (4 * sum[2] - offset * (6 * sum[1] - 3 * offset * sum[0]));
    double range = declared::component_facts(index).range;
    bool underflow = component.spread > 0 && component.spread < least_spread;
    bool trusted =
        n > 1 && !underflow && (range > 0 || (m2 > 0 && component.nonzero >= fewest_nonzero));

    // Wilson's interval, with the range (or a stand-in for it) as the size of an unseen jump.
    Noise noise = noise_of(rung, index, m2);
    double jump = range > 0 ? range : math::sqrt(greater(m4, 0.0) / m2);
    if (declared::on_sobol_points && range == 0) {
        double tail = noise.lopsidedness;
        jump = greater(jump, 1.5 * tail * (tail / math::sqrt(math::sqrt(m4))));
    }
    double guard = z * z * jump / (2 * n) * noise.jumps;
    double half_width = guard + math::sqrt(guard * guard + z * z * noise.variance);
    return {component.shift + offset, math::sqrt(noise.variance), half_width,
            trusted && noise.mixed};
}

// A reading's covariances are unknown, so all of its half-width counts as a guard.
inline Estimate estimate_input(const Rung& rung, const Reading* readings, int index, double z) {
    if (!is_reading(index)) return estimate_component(rung, index, z);
    const Reading& reading = readings[index - declared::component_count];
    return {reading.value, 0, reading.half_width, math::isfinite(reading.half_width)};
}

} // namespace settled
