// What a statistic from another package adds to. settled/stats/counters.py is its other side.
#pragma once
#include "settled/platform/abi.hpp"
#include "settled/sums/bins.hpp"

namespace settled {

class Counters {
  public:
    SETTLED_INLINE Counters(const Block& block, u64 first_bin, u64 size)
        : block(block), first_bin(first_bin), size(size) {}

    template <class Index, class Amount = int>
    SETTLED_INLINE void add(Index index, Amount amount = 1) const {
        static_assert(Index(0.5) != 0.5 && Amount(0.5) != 0.5, "add() takes integers");
        // One more bin counts the strays, which the host reports.
        bool inside = u64(index) < size;
        u64 bin = first_bin + (inside ? u64(index) : size);
        i64 units = inside ? i64(amount) : 1;
        if (first_bin < block.launch.staged_bins) add_to_staged_bin(block, u32(bin), units);
        else add_wide(block.launch.bins[bin], u64(units), u64(units >> 63));
    }

  private:
    const Block& block;
    u64 first_bin, size;
};

} // namespace settled
