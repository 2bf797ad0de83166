// Contrasts: weighted sums of outputs, which are summed as components of their own.
// settled/stats/estimates/with_contrasts.py has the same rules, and the reasons for them.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/model/declared.hpp"
#include "settled/platform/abi.hpp"
#include "settled/rule/interval.hpp"
#include "settled/rule/scatter.hpp"
#include "settled/stats/rung.hpp"

namespace settled {

constexpr double fewest_straddles = 64, fewest_carriers = 50, least_gain = 1.5;

SETTLED_INLINE bool is_contrast(int input) {
    return declared::contrast_count > 0 && input >= declared::first_contrast &&
           input < declared::first_contrast + declared::contrast_count;
}

// Calls visit(component, weight, rounding) for each term. An output is its own only term.
template <class Visit>
SETTLED_INLINE void each_term(const Instruction* weights, int input, Visit&& visit) {
    const bool own = !is_contrast(input);
    const int number = input - declared::first_contrast;
    const int first = own ? 0 : declared::first_term(number);
    const int end = own ? 1 : declared::first_term(number + 1);
    SETTLED_ROLLED
    for (int term = first; term < end; ++term) {
        visit(own ? input : declared::term_component(term), own ? 1.0 : weights[term].operand,
              declared::term_rounding(term));
    }
}

// Those of a contrast come from its outputs', and can be lost in their rounding.
SETTLED_INLINE bool lacks_covariances(const Rung& rung, const Instruction* weights, int input) {
    if (!is_contrast(input)) return false;
    double uncancelled = 0;
    each_term(weights, input, [&](int a, double weight, double) {
        uncancelled += weight * weight * central_product(rung, a, a);
    });
    return central_product(rung, input, input) < cancelled * uncancelled;
}

// As noise_product(), where either may be a contrast.
SETTLED_INLINE double contrast_product(const Rung& rung, const Instruction* weights, int a, int b) {
    return out_of_line([=, &rung]() -> double {
        if (lacks_covariances(rung, weights, a) || lacks_covariances(rung, weights, b)) return 0;
        if (a == b) return noise_product(rung, a, a);
        double sum = 0;
        each_term(weights, a, [&](int x, double of_x, double) {
            each_term(weights, b, [&](int y, double of_y, double) {
                sum += of_x * noise_product(rung, x, y) * of_y;
            });
        });
        return sum;
    });
}

SETTLED_INLINE bool has_straddled(const Rung& rung, int a, int b) {
    const double n = rung.count(), distance = mean_at(rung, a) - mean_at(rung, b);
    const double of_a = central_product(rung, a, a), of_b = central_product(rung, b, b);
    double apart = greater(of_a + of_b - 2 * central_product(rung, a, b), 0.0);
    apart += n * (distance * distance);
    return apart * n * n >= fewest_straddles * fewest_straddles * greater(of_a, of_b);
}

// Whether a contrast's samples can be taken to have shown its jumps.
SETTLED_INLINE bool is_believed(const Rung& rung, const Instruction* weights, int input, double z) {
    return out_of_line([=, &rung]() -> bool {
        const double n = rung.count(), *sum = rung.components[input].power, offset = sum[0] / n;
        // Sums that miss their first samples have an endless spread.
        bool believed = math::isfinite(rung.components[input].spread);
        double rounding = 0;
        each_term(weights, input, [&](int a, double weight, double share) {
            const Estimate own = out_of_line([=, &rung] { return estimate_component(rung, a, z); });
            const double deviation = math::sqrt(central_product(rung, a, a) / (n - 1));
            rounding += share * math::fabs(weight) * (math::fabs(own.mean) + deviation);
            believed &= own.trusted;
            each_term(weights, input, [&](int b, double, double) {
                believed &= b <= a || has_straddled(rung, a, b);
            });
        });
        double m4 = sum[3] - offset * (4 * sum[2] - offset * (6 * sum[1] - 3 * offset * sum[0]));
        const double m2 = central_product(rung, input, input);
        return believed && math::sqrt(m4 / m2) > rounding && m2 * m2 >= fewest_carriers * m4;
    });
}

} // namespace settled
