// All of a model's statistics, from one sample up to the chunk's totals.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/model/declared.hpp"
#include "settled/model/layout.hpp"
#include "settled/model/sample.hpp"
#include "settled/platform/abandon.hpp"
#include "settled/platform/abi.hpp"
#include "settled/stats/replicate_sums.hpp"
#include "settled/stats/totals.hpp"
#include "settled/sums/bins.hpp"
#include "settled/sums/histogram.hpp"
#include "settled/sums/output_sums.hpp"
#include "settled/sums/tail_bins.hpp"

namespace settled {

template <class T> SETTLED_INLINE bool within(T value, const ComponentSpec& spec) {
    if constexpr (same<T, bool>) {
        return true;
    } else if constexpr (same<T, float>) {
        // In the output's own precision, so that 0.1f lies inside a range that ends at 0.1.
        constexpr double largest = math::Format<float>::largest;
        if (spec.lowest == -spec.highest)
            return math::fabs(value) <= float(lesser(spec.highest, largest));
        return (value >= float(greater(spec.lowest, -largest))) &
               (value <= float(lesser(spec.highest, largest)));
    } else {
        return (double(value) >= spec.lowest) & (double(value) <= spec.highest);
    }
}

struct Product {
    double sum;
    SETTLED_INLINE void merge(const Product& other) { sum += other.sum; }
};

// Without `Wide`, the wide arrays are left to the caller.
template <int Lanes, bool Wide = true> struct Accumulator {
    declared::PerOutput<StrandSums, Lanes, Wide> sums;
    StrandSums<double, declared::contrast_count ? Lanes : 1>
        contrasts[greater(declared::contrast_count, 1)];
    double products[greater(declared::pair_count, 1)][Lanes];
    u32 first_fault[Lanes];

    SETTLED_INLINE explicit Accumulator(const Totals& totals) {
        each([&](auto& component, const ComponentSpec& spec) {
            component.centre_on(totals.components[spec.index]);
        });
    }

    SETTLED_INLINE void clear(int lane) {
        each([&](auto& component, const ComponentSpec&) { component.forget_extremes(lane); });
        next_strand(lane);
    }

    // For a later strand. Extremes that have been offered are remembered, so that a new one is
    // rare: all threads read the same few words to offer one, which would be most of a short
    // strand's time.
    SETTLED_INLINE void next_strand(int lane) {
        each([&](auto& component, const ComponentSpec&) { component.next_strand(lane); });
        for (int pair = 0; pair < declared::pair_count; ++pair) products[pair][lane] = 0;
        first_fault[lane] = none32;
    }

    SETTLED_INLINE void add(int lane, const Sample& s, u32 position) {
        bool ordinary = !s.effects.failed();
        declared::visit_outputs(sums, s.out,
                                [&](auto& component, auto value, const ComponentSpec&) {
                                    ordinary &= component.add_ordinary(lane, value);
                                });
        declared::visit_pairs(sums, s.out, [&](int pair, double first, double second) {
            products[pair][lane] = math::fma(first, second, products[pair][lane]);
        });
        const Instruction* weights = s.effects.block.launch.program;
        declared::visit_contrasts(s.out, weights, [&](int number, double value) {
            ordinary &= contrasts[number].add_ordinary(lane, value);
        });
        // A value out of range is a new extreme too. Lanes in a CPU's vector cannot skip this.
        if (!SETTLED_GPU || __builtin_expect(!ordinary, false)) {
            keep_branch();
            bool sound = !s.effects.failed();
            declared::visit_outputs(sums, s.out,
                                    [&](auto& component, auto value, const ComponentSpec& spec) {
                                        sound &= within(value, spec);
                                        component.note_extreme(lane, value, position);
                                    });
            declared::visit_contrasts(s.out, weights, [&](int number, double value) {
                contrasts[number].note_extreme(lane, value, position);
            });
            first_fault[lane] = lesser(first_fault[lane], sound ? none32 : position);
        }
        declared::visit_histograms(s.out, [&](const HistogramSpec& spec, auto value, auto weight) {
            spec.count(s.effects.block, value, weight, s.effects.tallying);
        });
        declared::visit_tails(s.out, [&](const TailSpec& spec, double value, double weight) {
            if (!is_tail_weight(weight)) first_fault[lane] = lesser(first_fault[lane], position);
            else if (s.effects.tallying) spec.count(s.effects.block, value, weight);
        });
        if constexpr (declared::has_counters) {
            if (s.effects.tallying) declared::observe(s.effects.block, s.out);
        }
    }

    SETTLED_INLINE void fold(const Block& block, int lane, u32 first, u32 count) {
        each([&](auto& component, const ComponentSpec&) { component.fold(lane, first, count); });
        if constexpr (declared::quick_bin_count > 0)
            carry_quick_counts(block, count, declared::quick_bin_count);
    }

    // True if the strand that starts at `first_sample` had a fault, which is then on record.
    SETTLED_INLINE bool report(const Block& block, int lane, u64 first_sample) const {
        if (first_fault[lane] == none32) return false;
        report_fault(block.progress(), first_sample + first_fault[lane]);
        return true;
    }

    // `gather(partial_of)` merges partial_of(lane, offset) over a tile's strands.
    template <class Gather>
    SETTLED_INLINE void commit(const Block& block, u64 first_sample, bool acts, Gather&& gather) {
        if (block.launch.mode != Mode::draw) return;
        Totals &own = own_totals(block), &totals = *block.launch.totals;
        each([&](auto& component, const ComponentSpec& spec) {
            auto tile =
                gather([&](int lane, u32 offset) { return component.partial(lane, offset); });
            if (acts)
                tile.commit(own.components[spec.index], totals.components[spec.index],
                            first_sample);
        });
        for (int pair = 0; pair < declared::pair_count; ++pair) {
            Product tile = gather([&](int lane, u32) { return Product{products[pair][lane]}; });
            if (acts) own.products[pair].add(tile.sum);
        }
    }

    SETTLED_INLINE void commit_to_replicate(const Block& block, int lane, u32 replicate) {
        if constexpr (declared::replicates > 0) {
            if (block.launch.mode != Mode::draw) return;
            each([&](auto& component, const ComponentSpec& spec) {
                add_to_replicate(block, spec.index, replicate, component.total(lane, 0),
                                 component.total(lane, 1));
            });
        }
    }

    // For the forms whose tile is one strand.
    SETTLED_INLINE void commit_strand(const Block& block, int lane, u64 first_sample) {
        if (report(block, lane, first_sample)) return;
        commit(block, first_sample, true, [&](auto partial_of) { return partial_of(lane, 0); });
        commit_to_replicate(block, lane, seat_of(first_sample).replicate);
    }

  private:
    template <class Visit> SETTLED_INLINE void each(Visit&& visit) {
        declared::visit_sums(sums, visit);
        SETTLED_UNROLLED
        for (int i = 0; i < declared::contrast_count; ++i)
            visit(contrasts[i], ComponentSpec{declared::first_contrast + i, 0, 0});
    }
};

} // namespace settled
