// The interval of a function of several means.
// settled/stats/estimates/derived.py has the same formulas, and the reasons for them.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/math/exponential.hpp"
#include "settled/model/declared.hpp"
#include "settled/platform/abi.hpp"
#include "settled/rule/contrasts.hpp"
#include "settled/rule/controls.hpp"
#include "settled/rule/interval.hpp"
#include "settled/rule/scatter.hpp"
#include "settled/stats/rung.hpp"

namespace settled {

constexpr int max_stack_depth = 16;
constexpr double bend_at_ends = 0.15, bend_anywhere = 0.75, least_noise = 1e-4;

// A value and its derivative by one mean.
struct Dual {
    double value, slope;
};

SETTLED_INLINE bool is_binary(Op op) { return op <= Op::power; }

SETTLED_INLINE Dual apply(Op op, Dual a, Dual b) {
    return out_of_line([=]() -> Dual {
        switch (op) {
        case Op::add: return {a.value + b.value, a.slope + b.slope};
        case Op::subtract: return {a.value - b.value, a.slope - b.slope};
        case Op::multiply: return {a.value * b.value, a.slope * b.value + a.value * b.slope};
        case Op::divide:
            return {a.value / b.value, (a.slope - a.value / b.value * b.slope) / b.value};
        case Op::sqrt:
            return {math::sqrt(a.value), a.slope == 0 ? 0 : a.slope / (2 * math::sqrt(a.value))};
        case Op::exp: return {math::exp(a.value), a.slope * math::exp(a.value)};
        case Op::log: return {math::log(a.value), a.slope / a.value};
        case Op::abs: return {math::fabs(a.value), a.value < 0 ? -a.slope : a.slope};
        default:
            double value = math::pow(a.value, b.value);
            double by_base = a.slope == 0 ? 0 : a.slope * b.value * math::pow(a.value, b.value - 1);
            return {value, by_base + (b.slope == 0 ? 0 : b.slope * value * math::log(a.value))};
        }
    });
}

// A postfix program, or a stretch of one that leaves a single value.
struct Steps {
    const Instruction *first, *end;
};

SETTLED_INLINE bool is_constant(Op op) {
    return op == Op::constant || (declared::has_controls && op == Op::coefficient);
}

// Moves `step` to the constant's last instruction.
SETTLED_INLINE double take_constant(const Rung& rung, const Instruction*& step) {
    if (!declared::has_controls || step->op == Op::constant) return step->operand;
    double coefficient = control_coefficient(rung, step + 1);
    while (step[1].op == Op::input) ++step;
    return coefficient;
}

// `mean(index)` gives the Dual of a component.
template <class Mean> SETTLED_INLINE Dual evaluate(const Rung& rung, Steps steps, Mean mean) {
    Dual stack[max_stack_depth];
    int depth = 0;
    for (const Instruction* step = steps.first; step < steps.end; ++step) {
        if (is_constant(step->op)) {
            stack[depth++] = {take_constant(rung, step), 0};
        } else if (step->op == Op::mean) {
            stack[depth++] = mean(int(step->operand));
        } else {
            Dual right = is_binary(step->op) ? stack[--depth] : Dual{};
            stack[depth - 1] = apply(step->op, stack[depth - 1], right);
        }
    }
    return stack[0];
}

struct Means {
    const Rung& rung;
    const Reading* readings;
    const Instruction* inputs; // a program begins with a list of them
    double z;
    const Instruction* weights = nullptr; // of the contrasts, if the program has any

    SETTLED_INLINE double mean(int index) const {
        if (is_reading(index)) return readings[index - declared::component_count].value;
        return mean_at(rung, index);
    }

    SETTLED_INLINE Estimate own(int index) const {
        return out_of_line([=]() -> Estimate {
            Estimate found = estimate_input(rung, readings, index, z);
            if (lacks_covariances(rung, weights, index)) found.standard_error = 0;
            return found;
        });
    }

    SETTLED_INLINE Dual differentiate(Steps steps, int by) const {
        return out_of_line([=]() -> Dual {
            return evaluate(rung, steps,
                            [&](int index) { return Dual{mean(index), double(index == by)}; });
        });
    }

    SETTLED_INLINE double product(int a, int b) const {
        if (is_reading(a) || is_reading(b)) return 0;
        if (is_contrast(a) || is_contrast(b)) return contrast_product(rung, weights, a, b);
        return noise_product(rung, a, b);
    }

    // The delta method, plus each input's guard against unseen jumps.
    SETTLED_INLINE Estimate linearise(Steps steps) const {
        return out_of_line([=]() -> Estimate {
            double n = rung.count(), variance = 0, guards = 0;
            bool trusted = true;
            for (const Instruction* input = inputs; input->op == Op::input; ++input) {
                int index = int(input->operand);
                Estimate part = own(index);
                double slope = differentiate(steps, index).slope;
                variance += slope * part.standard_error * (slope * part.standard_error);
                guards += math::fabs(slope) * (part.half_width - z * part.standard_error);
                trusted &= part.trusted;
                for (const Instruction* earlier = inputs; earlier < input && slope != 0;
                     ++earlier) {
                    int other = int(earlier->operand);
                    variance += 2 * slope * differentiate(steps, other).slope *
                                product(other, index) / (n * (n - 1));
                }
            }
            double error = math::sqrt(greater(variance, 0.0));
            return {differentiate(steps, -1).value, error, z * error + guards, trusted};
        });
    }

    // The covariance of one mean with the function's tangent.
    SETTLED_INLINE double pull(int index, Steps steps) const {
        return out_of_line([=]() -> double {
            double sum = 0;
            for (const Instruction* input = inputs; input->op == Op::input; ++input) {
                int other = int(input->operand);
                sum += product(other, index) * differentiate(steps, other).slope;
            }
            return sum / (rung.count() * (rung.count() - 1));
        });
    }
};

// A subexpression over the inputs' intervals. It stays within `reach` of its value, and within
// `bend` of its own tangent.
struct Part {
    const Instruction* first;
    double value, reach, bend;
};

SETTLED_INLINE double scaled(double slope, double size) {
    return size == 0 ? 0 : math::fabs(slope) * size;
}

inline Part tightened(const Means& means, Part part, const Instruction* end) {
    if (part.reach != 0)
        part.reach = lesser(part.reach, means.linearise({part.first, end}).half_width + part.bend);
    return part;
}

// One operation's own reach and bend. They are infinite if it has a pole in between.
inline Part over_corners(Op op, Part a, Part b, double value, double by_a, double by_b) {
    Part unbounded{a.first, value, math::infinity<double>(), 0}, found{a.first, value, 0, 0};
    if (op == Op::divide && math::fabs(b.value) <= b.reach) return unbounded;
    if (op == Op::power && b.value < b.reach && math::fabs(a.value) <= a.reach) return unbounded;
    bool whole = b.reach == 0 && math::floor(b.value) == b.value;
    bool only_positive = op == Op::sqrt || op == Op::log || (op == Op::power && !whole);
    double down = only_positive ? lesser(a.reach, a.value) : a.reach;
    for (int corner = 0; corner < 4; ++corner) {
        double da = corner & 1 ? a.reach : -down, db = corner & 2 ? b.reach : -b.reach;
        double change = apply(op, {a.value + da, 0}, {b.value + db, 0}).value - value;
        double off = change - (da == 0 ? 0 : by_a * da) - (db == 0 ? 0 : by_b * db);
        if (!math::isfinite(off)) return unbounded;
        found.reach = greater(found.reach, math::fabs(change));
        found.bend = greater(found.bend, math::fabs(off));
    }
    return found;
}

// A bound on how far the function moves within its inputs' intervals.
SETTLED_INLINE double reach_of(const Means& means, Steps steps) {
    return out_of_line([=, &means]() -> double {
        Part stack[max_stack_depth];
        int depth = 0;
        for (const Instruction* step = steps.first; step < steps.end; ++step) {
            Op op = step->op;
            if (is_constant(op)) {
                stack[depth++] = {step, take_constant(means.rung, step), 0, 0};
                continue;
            }
            if (op == Op::mean) {
                Estimate own = means.own(int(step->operand));
                stack[depth++] = {step, own.mean, own.half_width, 0};
                continue;
            }
            Part b = is_binary(op) ? stack[--depth] : Part{step, 0, 0, 0}, a = stack[depth - 1];
            auto [value, by_a] = apply(op, {a.value, 1}, {b.value, 0});
            double by_b = apply(op, {a.value, 0}, {b.value, 1}).slope;
            double carried = scaled(by_a, a.bend) + scaled(by_b, b.bend);
            bool straight =
                op == Op::add || op == Op::subtract || (op == Op::multiply && a.reach == 0) ||
                (b.reach == 0 && (op == Op::multiply || op == Op::divide || a.reach == 0));
            Part part{a.first, value, scaled(by_a, a.reach) + scaled(by_b, b.reach), 0};
            if (!straight) {
                a = tightened(means, a, b.first);
                b = tightened(means, b, step);
                part = over_corners(op, a, b, value, by_a, by_b);
            }
            if (!math::isfinite(value) || !math::isfinite(part.reach))
                return math::infinity<double>();
            if (op == Op::divide && !straight) {
                double tangent = means.linearise({a.first, step + 1}).half_width + carried;
                part.bend = lesser(part.bend, tangent * b.reach / (math::fabs(b.value) - b.reach));
            }
            part.bend += carried;
            stack[depth - 1] = part;
        }
        return tightened(means, stack[0], steps.end).reach;
    });
}

SETTLED_INLINE bool is_straight_at_ends(const Means& means, Steps steps, const Estimate& line) {
    return out_of_line([=, &means, &line]() -> bool {
        if (!(line.standard_error > least_noise * line.half_width)) return false;
        double allowed = means.z * line.standard_error + bend_at_ends * line.half_width;
        for (int side = -1; side <= 1; side += 2) {
            double scale = side * means.z / line.standard_error;
            Dual moved = evaluate(means.rung, steps, [&](int index) {
                return Dual{means.mean(index) + scale * means.pull(index, steps), 0};
            });
            if (!(math::fabs(moved.value - line.mean) <= allowed)) return false;
        }
        return true;
    });
}

#if SETTLED_CHAINS
// A function can cancel the noise that hid a slow part of its inputs.
SETTLED_INLINE bool function_has_mixed(const Means& means, Steps steps) {
    return out_of_line([=, &means]() -> bool {
        Mixing mixing;
        double uncancelled = 0;
        for (const Instruction* first = means.inputs; first < steps.first; ++first) {
            const int a = int(first->operand);
            if (is_reading(a)) continue;
            const double slope = means.differentiate(steps, a).slope;
            uncancelled += slope * slope * central_product(means.rung, a, a) / means.rung.count();
            for (const Instruction* second = means.inputs; second < steps.first; ++second) {
                if (const int b = int(second->operand); !is_reading(b))
                    mixing.add(means.rung, a, slope, b, means.differentiate(steps, b).slope);
            }
        }
        return mixing.variance <= cancelled * uncancelled || mixing.passes();
    });
}
#else
constexpr bool function_has_mixed(const Means&, Steps) { return true; }
#endif

inline Estimate estimate_function(const Means& means, const Instruction* end) {
    Steps steps{means.inputs, end};
    while (steps.first->op == Op::input) ++steps.first;
    Estimate found = means.linearise(steps);
    found.trusted = found.trusted && function_has_mixed(means, steps);
    if constexpr (declared::has_tails) {
        bool exact = true; // as an integer's quantile can be
        for (const Instruction* input = means.inputs; input < steps.first; ++input)
            exact &= means.own(int(input->operand)).half_width == 0;
        if (exact || found.half_width == math::infinity<double>()) return found;
    }
    double line = found.half_width, reach = reach_of(means, steps);
    bool serves = reach <= (1 + bend_at_ends) * line ||
                  (reach <= (1 + bend_anywhere) * line && is_straight_at_ends(means, steps, found));
    if (!serves) found.half_width = 2 * reach - line;
    found.trusted &= found.half_width > 0;
    return found;
}

// A quantity with contrasts has the length of its program, their weights, that program, and a
// second one in the contrasts.
inline Estimate estimate_derived(const Means& means, const Instruction* end) {
    if constexpr (declared::contrast_count == 0) {
        return estimate_function(means, end);
    } else {
        auto estimate = [&](const Instruction* first, const Instruction* last) {
            return out_of_line([=, &means]() -> Estimate {
                return estimate_function(
                    {means.rung, means.readings, first, means.z, means.inputs + 1}, last);
            });
        };
        if (means.inputs->op == Op::input) return estimate(means.inputs, end);
        const Instruction* weights = means.inputs + 1;
        const Instruction* first = weights + declared::first_term(declared::contrast_count);
        const Instruction* second = first + int(means.inputs->operand);
        const Estimate plain = estimate(first, second);
        for (const Instruction* input = second; input->op == Op::input; ++input) {
            const int index = int(input->operand);
            if (is_contrast(index) && !is_believed(means.rung, weights, index, means.z))
                return plain;
        }
        const Estimate found = estimate(second, end);
        const bool no_gain = plain.trusted && plain.half_width <= least_gain * found.half_width;
        return found.trusted && math::isfinite(found.half_width) && !no_gain ? found : plain;
    }
}

} // namespace settled
