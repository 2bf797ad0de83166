// Numerics 1's sums of wide array outputs on a GPU. Each strand has its own, far more than fit in
// registers, so it holds a batch of samples and then visits each component's sums once.
#pragma once
#include "settled/model/declared.hpp"
#include "settled/model/layout.hpp"
#include "settled/stats/accumulator.hpp"
#include "settled/stats/tile_tree.hpp"
#include "settled/stats/totals.hpp"
#include "settled/sums/output_sums.hpp"

namespace settled {

constexpr u32 held_samples = sizeof(model::Outputs) <= 1024   ? 32
                             : sizeof(model::Outputs) <= 4096 ? 8
                                                              : 4;

template <class Value, int Length> struct ArraySums {
    static constexpr int length = Length;
    StrandSums<Value, 1> items[Length];
};

struct HeldOutputs {
    model::Outputs held[held_samples];

    // Takes in `count` held samples from position `first` on. Gives the first with a fault.
    SETTLED_INLINE u32 add(const Totals& totals, u32 first, u32 count) {
        u32 fault = none32;
        declared::visit_wide(arrays, [&](auto& sums, auto array, const ComponentSpec& spec) {
            SETTLED_ROLLED
            for (int i = 0; i < sums.length; ++i) {
                auto item = sums.items[i];
                if (first == 0) item.forget_extremes(0), item.next_strand(0);
                item.centre_on(totals.components[spec.index + i]);
#pragma unroll 8
                for (u32 k = 0; k < count; ++k) {
                    auto value = (held[k].*array)[i];
                    if (!within(value, spec)) fault = lesser(fault, first + k);
                    item.add(0, value, first + k);
                }
                if (count) item.fold(0, first, count);
                sums.items[i] = item;
            }
        });
        return fault;
    }

    // For a whole warp, whose lanes take turns to keep a component's result.
    SETTLED_INLINE void commit(Totals& totals, u64 tile, u32 strand) {
        declared::visit_wide(arrays, [&](auto& sums, auto, const ComponentSpec& spec) {
            decltype(sums.items[0].partial(0, 0)) kept{};
            SETTLED_ROLLED
            for (u32 i = 0, lane = first_own_lane(); i < sums.length; ++i) {
                auto merged = merge_strands(
                    [&](int, u32 offset) { return sums.items[i].partial(0, offset); }, strand);
                if (lane == i % 32) kept = merged;
                if ((i % 32 < 31 && i + 1 < sums.length) || lane > i % 32) continue;
                ComponentTotals& component = totals.components[spec.index + i / 32 * 32 + lane];
                kept.commit(component, component, tile);
            }
        });
    }

  private:
    declared::PerWideOutput<ArraySums> arrays;
};

} // namespace settled
