// The confidence interval of an output's mean, or of a function of several means.
// settled/statistics/interval.py has the same formulas, for pooled seeds.
#pragma once
#include "rung.hpp"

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
    double n = rung.samples, offset = sum[0] / n;
    double m2 = greater(sum[1] - offset * sum[0], 0.0);
    double m4 = sum[3] - offset * (4 * sum[2] - offset * (6 * sum[1] - 3 * offset * sum[0]));
    double range = declared::component_facts(index).range;
    bool underflow = component.spread > 0 && component.spread < least_spread;
    bool trusted =
        n > 1 && !underflow && (range > 0 || (m2 > 0 && component.nonzero >= fewest_nonzero));

    // Wilson's interval, with the range (or a stand-in for it) as the size of an unseen jump.
    double jump = range > 0 ? range : math::sqrt(greater(m4, 0.0) / m2);
    double guard = z * z * jump / (2 * n);
    double variance = m2 / (n * (n - 1));
    double half_width = guard + math::sqrt(guard * guard + z * z * variance);
    return {component.shift + offset, math::sqrt(variance), half_width, trusted};
}

// A value and its derivative by one mean.
struct Dual {
    double value, slope;
};

inline Dual apply(Op op, Dual a, Dual b) {
    switch (op) {
    case Op::add: return {a.value + b.value, a.slope + b.slope};
    case Op::subtract: return {a.value - b.value, a.slope - b.slope};
    case Op::multiply: return {a.value * b.value, a.slope * b.value + a.value * b.slope};
    case Op::divide: return {a.value / b.value, (a.slope - a.value / b.value * b.slope) / b.value};
    case Op::sqrt: return {math::sqrt(a.value), a.slope / (2 * math::sqrt(a.value))};
    case Op::exp: return {math::exp(a.value), a.slope * math::exp(a.value)};
    case Op::log: return {math::log(a.value), a.slope / a.value};
    case Op::abs: return {math::fabs(a.value), a.value < 0 ? -a.slope : a.slope};
    default:
        double value = math::pow(a.value, b.value);
        double by_base = a.slope == 0 ? 0 : a.slope * b.value * math::pow(a.value, b.value - 1);
        return {value, by_base + (b.slope == 0 ? 0 : b.slope * value * math::log(a.value))};
    }
}

constexpr int max_stack_depth = 16;

// Runs a postfix program, and differentiates it by the mean of component `by`.
SETTLED_COLD Dual evaluate(const Rung& rung, const Instruction* program, u64 length, int by) {
    Dual stack[max_stack_depth];
    int depth = 0;
    for (const Instruction* step = program; step < program + length; ++step) {
        if (step->op == Op::constant) {
            stack[depth++] = {step->operand, 0};
        } else if (step->op == Op::mean) {
            const RungComponent& component = rung.components[int(step->operand)];
            stack[depth++] = {component.shift + component.power[0] / rung.samples,
                              double(step->operand == by)};
        } else if (step->op != Op::input) {
            Dual right = step->op <= Op::power ? stack[--depth] : Dual{};
            stack[depth - 1] = apply(step->op, stack[depth - 1], right);
        }
    }
    return stack[0];
}

// The delta method, plus each input's guard against unseen jumps. A program lists its inputs first.
inline Estimate estimate_derived(const Rung& rung, const Instruction* program, u64 length,
                                 double z) {
    double n = rung.samples, variance = 0, guards = 0;
    bool trusted = true;
    for (const Instruction* input = program; input->op == Op::input; ++input) {
        int index = int(input->operand);
        Estimate own = estimate_component(rung, index, z);
        double slope = evaluate(rung, program, length, index).slope;
        variance += slope * own.standard_error * (slope * own.standard_error);
        guards += math::fabs(slope) * (own.half_width - z * own.standard_error);
        trusted &= own.trusted;
        for (const Instruction* earlier = program; earlier < input; ++earlier) {
            int other = int(earlier->operand);
            double about_means =
                rung.products[declared::pair_of(other, index)] -
                rung.components[index].power[0] / n * rung.components[other].power[0];
            variance += 2 * slope * evaluate(rung, program, length, other).slope * about_means /
                        (n * (n - 1));
        }
    }
    double error = math::sqrt(greater(variance, 0.0)), half_width = z * error + guards;
    return {evaluate(rung, program, length, -1).value, error, half_width,
            trusted && half_width > 0};
}

} // namespace settled
