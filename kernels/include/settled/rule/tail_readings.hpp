// The values and half-widths of quantile() and tail_mean() at a rung.
// settled/stats/tails/reader.py has the same formulas, and the reasons for them.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/platform/abi.hpp"
#include "settled/rule/scatter.hpp"
#include "settled/rule/tail_view.hpp"
#include "settled/stats/rung.hpp"

namespace settled {

constexpr double fewest_in_tail = 16, fewest_weighted_in_tail = 100, fewest_in_excess = 50;
constexpr double repeated_looks = 5.5;

SETTLED_INLINE double guarded(double jump, double central_square, double z) {
    double guard = z * z * jump / 2;
    return guard + math::sqrt(guard * guard + z * z * greater(central_square, 0.0));
}

// A tail of a given weight: where it ends, and how far the weight that lies beyond there may be
// off.
struct Tail {
    Crossing end;
    double margin;
    bool trusted;

    SETTLED_INLINE Tail(const TailView& view, double wanted, double n, double z)
        : end(view.cross(wanted)) {
        double square = end.before.square + end.share * end.own.square;
        double central = square - wanted * wanted / n;
        margin = guarded(square / wanted, central, z);
        if (end.own.weight > margin)
            margin = guarded(square / wanted, central, math::sqrt(z * z + repeated_looks));
        double fewest = view.spec.weighted ? fewest_weighted_in_tail : fewest_in_tail;
        trusted = end.found && wanted * wanted >= fewest * square && margin < wanted;
    }
};

inline Reading read_quantile(const TailView& view, double wanted, double n, double z) {
    Tail tail(view, wanted, n, z);
    Reading reading{view.value(tail.end), math::infinity<double>()};
    if (!tail.trusted) return reading;
    Crossing outer = view.cross(wanted - tail.margin), inner = view.cross(wanted + tail.margin);
    if (inner.found)
        reading.half_width = greater(math::fabs(view.outer(outer.at) - reading.value),
                                     math::fabs(view.inner(inner.at) - reading.value));
    return reading;
}

// Sums of each sample's weight times its distance above a crossing, and of that one's powers.
struct Excess {
    double first, second, fourth, blur; // `blur` bounds the error of `first` from the bins' widths
};

SETTLED_INLINE Excess excess_above(const TailView& view, const Crossing& end) {
    return out_of_line([&]() -> Excess {
        double level = view.value(end), total[tail_slice_sums] = {};
        auto add_between = [&](double* sums, double high, double low, Mass mass) {
            double distance = (high + low) / 2 - level, square = distance * distance;
            double typical = mass.square / mass.weight;
            sums[0] += mass.weight * distance;
            sums[1] += mass.square * square;
            sums[2] += mass.square * square * (typical * typical * square);
            sums[3] += mass.weight * (high - low) / 2;
        };
        view.each_slice(
            end.at,
            [&](double* sums, u32 at, Mass mass) {
                add_between(sums, view.outer(at), view.inner(at), mass);
            },
            [&](const double* sums, u32) {
                for (int i = 0; i < tail_slice_sums; ++i) total[i] += sums[i];
                return false;
            });
        if (Mass part{end.share * end.own.weight, end.share * end.own.square}; part.weight > 0) {
            add_between(total, view.outer(end.at), level, part);
            total[3] += part.weight * (level - view.inner(end.at));
        }
        return {total[0], total[1], total[2], total[3]};
    });
}

inline Reading read_tail_mean(const TailView& view, double wanted, double n, double z) {
    Tail tail(view, wanted, n, z);
    Excess own = excess_above(view, tail.end);
    Reading reading{view.value(tail.end) + own.first / wanted, math::infinity<double>()};
    if (!tail.trusted) return reading;
    Crossing inner = view.cross(wanted + tail.margin);
    Excess wide = excess_above(view, inner);
    bool bounded = !view.spec.weighted && math::isfinite(view.spec.highest);
    if (!bounded && wide.second > 0 && wide.first * wide.first < fewest_in_excess * wide.second)
        return reading;
    double jump = bounded ? greater(view.spec.highest - view.value(inner), 0.0)
                          : math::sqrt(wide.fourth / wide.second);
    double spread = guarded(jump, wide.second - wide.first * wide.first / n, z);
    reading.half_width = (spread + own.blur) / wanted;
    return reading;
}

// For all threads of one block.
SETTLED_COLD void take_readings(const Launch& launch, const Rung& rung) {
    const double n = rung.count();
    Reading* readings = readings_at(launch, rung);
    for (u32 i = 0; i < launch.reading_count; ++i) {
        const TailQuestion& question = launch.tail_questions[i];
        bool from_top = question.is_mean || question.level > 0.5;
        TailView view(launch, int(question.table), from_top);
        double wanted = n * (from_top ? 1 - question.level : question.level);
        Noise noise = noise_of_bins(rung, view.spec.component);
        double z = launch.z * math::sqrt(noise.jumps);
        Reading reading = question.is_mean ? read_tail_mean(view, wanted, n, z)
                                           : read_quantile(view, wanted, n, z);
        if (!noise.mixed) reading.half_width = math::infinity<double>();
        if (thread_rank() == 0) readings[i] = reading;
    }
}

} // namespace settled
