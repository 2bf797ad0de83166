// One output's fine bins, from one end inwards. All threads of a block walk them together, and add
// in an order that does not depend on their number.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/model/declared.hpp"
#include "settled/platform/abi.hpp"
#include "settled/stats/totals.hpp"
#include "settled/sums/tail_bins.hpp"

namespace settled {

// Sums over samples; without weights, both are their count.
struct Mass {
    double weight, square;
};

// Where the mass from the end reaches a given weight.
struct Crossing {
    u32 at;
    Mass before, own;
    double share; // of its own mass
    bool found;   // otherwise it is the last bin
};

class TailView {
  public:
    const TailSpec spec;

    SETTLED_INLINE TailView(const Launch& launch, int table, bool from_top)
        : spec(declared::tail_spec(table)), launch(launch), from_top(from_top),
          lowest(-launch.totals->components[spec.component].negated_lowest.value()),
          highest(launch.totals->components[spec.component].highest.value()),
          first(spec.slot_of(lowest)), size(spec.slot_of(highest) - first + 1) {}

    SETTLED_INLINE Mass mass(u32 at) const {
        const u64* words = spec.words_of(launch, slot(at));
        if (!spec.weighted) return {double(words[0]), double(words[0])};
        return {weight_in(words), weight_in(words + tail_weight_words)};
    }

    // A bin's edge towards the end, and its other one.
    SETTLED_INLINE double outer(u32 at) const { return edge(at, from_top); }
    SETTLED_INLINE double inner(u32 at) const { return edge(at, !from_top); }

    SETTLED_INLINE double value(const Crossing& crossing) const {
        double from = outer(crossing.at), x = from + crossing.share * (inner(crossing.at) - from);
        return spec.whole ? math::floor(x + 0.5) : x;
    }

    SETTLED_INLINE Crossing cross(double wanted) const {
        return out_of_line([=]() -> Crossing {
            Mass before{};
            u32 at = 0;
            auto add = [](double* sums, u32, Mass own) {
                sums[0] += own.weight, sums[1] += own.square;
            };
            each_slice(size, add, [&](const double* sums, u32 begin) {
                at = begin;
                if (begin + slice_bins >= size || before.weight + sums[0] >= wanted) return true;
                before = {before.weight + sums[0], before.square + sums[1]};
                return false;
            });
            for (;; ++at) {
                Mass own = mass(at);
                bool found = own.weight > 0 && before.weight + own.weight >= wanted;
                if (found) return {at, before, own, (wanted - before.weight) / own.weight, true};
                if (at + 1 == size) return {at, before, own, 1, false};
                before = {before.weight + own.weight, before.square + own.square};
            }
        });
    }

    // Sums add(sums, at, mass) over each slice of the first `count` bins, and shows the slices in
    // turn to take(sums, first bin), until that gives true.
    template <class Add, class Take>
    SETTLED_INLINE void each_slice(u32 count, Add&& add, Take&& take) const {
        bool done = false;
        for (u32 batch = 0; batch < count && !done; batch += tail_slices * slice_bins) {
            u32 slices = lesser((count - batch + slice_bins - 1) / slice_bins, +tail_slices);
            for (u32 slice = thread_rank(); slice < slices; slice += block_threads()) {
                double sums[tail_slice_sums] = {};
                u32 begin = batch + slice * slice_bins, end = lesser(begin + slice_bins, count);
                for (u32 at = begin; at < end; ++at) {
                    if (Mass own = mass(at); own.weight > 0) add(sums, at, own);
                }
                for (int i = 0; i < tail_slice_sums; ++i)
                    launch.tail_scratch[slice * tail_slice_sums + i] = sums[i];
            }
            block_sync();
            for (u32 slice = 0; slice < slices && !done; ++slice)
                done =
                    take(launch.tail_scratch + slice * tail_slice_sums, batch + slice * slice_bins);
            block_sync();
        }
    }

  private:
    static constexpr u32 slice_bins = 32;

    const Launch& launch;
    const bool from_top;
    const double lowest, highest;
    const u32 first, size;

    SETTLED_INLINE u32 slot(u32 at) const { return from_top ? first + size - 1 - at : first + at; }

    SETTLED_INLINE double edge(u32 at, bool high) const {
        Edges edges = spec.edges(slot(at));
        return lesser(greater(high ? edges.high : edges.low, lowest), highest);
    }

    static SETTLED_INLINE double weight_in(const u64* words) {
        if (!(words[0] | words[1] | words[2])) return 0;
        return double(words[2]) * 0x1p16 + double(words[1]) * 0x1p-48 + double(words[0]) * 0x1p-112;
    }
};

} // namespace settled
