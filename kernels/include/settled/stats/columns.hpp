// Numerics 2's sums of wide array outputs. The 32 strands of a tile each keep their sample's
// outputs in a row, and each lane of the warp sums some of the components down the rows.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/model/declared.hpp"
#include "settled/platform/abandon.hpp"
#include "settled/platform/abi.hpp"
#include "settled/stats/accumulator.hpp"
#include "settled/stats/rows.hpp"
#include "settled/stats/totals.hpp"
#include "settled/sums/output_sums.hpp"

namespace settled {

// One component's sums over a tile. Its extremes last from tile to tile, because a thread claims
// tiles in order, so that a new one is rare.
template <class Value> struct Column {
    using T = typename Pick<same<Value, float> || same<Value, bool>, float, double>::type;

    double shift, power[4];
    T lowest, highest;
    u32 lowest_at, highest_at; // counted from one; zero if not in this tile
    u32 nonzero;

    SETTLED_INLINE void open(const ComponentTotals& totals, u64 span_begin) {
        *this = {totals.shift};
        lowest = -T(totals.negated_lowest.value_before(span_begin));
        highest = T(totals.highest.value_before(span_begin));
    }

    // `lanes` has a bit for each row to take in.
    template <bool All, class ValueOf>
    SETTLED_INLINE void add(const Block& block, u64 tile, const Rows& rows, u32 lanes,
                            const ComponentSpec& spec, ValueOf value_of) {
        T low = math::infinity<T>(), high = -low;
        auto take = [&](int lane) {
            T x = T(value_of(lane));
            if constexpr (!same<Value, bool>)
                add_powers(power[0], power[1], power[2], power[3], double(x) - shift);
            nonzero = plus_bit(nonzero, x != 0);
            low = least_number(low, x);
            high = greatest_number(high, x);
        };
        if constexpr (All) {
            SETTLED_UNROLLED
            for (int lane = 0; lane < 32; ++lane) take(lane);
        } else {
            for (u32 left = lanes; left; left &= left - 1) take(trailing_zeros(left));
        }
        // A later row may hold an earlier sample, so a tie within the tile counts, until the first
        // strand holds the extreme. A fault is a new extreme, or has made the sum a NaN.
        u32 settled_by = rows.offset(0) + 1;
        bool ordinary = low > lowest || (low == lowest && lowest_at <= settled_by);
        ordinary &= high < highest || (high == highest && highest_at <= settled_by);
        if (ordinary && !math::isnan(power[0])) return;
        SETTLED_ROLLED
        for (u32 left = lanes; left; left &= left - 1) {
            u32 lane = trailing_zeros(left);
            if (within(value_of(lane), spec)) note(T(value_of(lane)), rows.offset(lane) + 1);
            else report_fault(block.progress(), tile + rows.offset(lane));
        }
    }

    SETTLED_INLINE void commit(ComponentTotals& own, ComponentTotals& totals, u64 tile) {
        if constexpr (!same<Value, bool>) {
            for (int k = 0; k < 4; ++k) own.power[k].add(power[k]);
        }
        if (nonzero) block_atomic_add(own.nonzero, u64(nonzero));
        if (lowest_at) totals.negated_lowest.offer(-double(lowest), tile + lowest_at - 1);
        if (highest_at) totals.highest.offer(double(highest), tile + highest_at - 1);
        *this = {shift, {}, lowest, highest};
    }

  private:
    SETTLED_INLINE void note(T x, u32 at) {
        if (x < lowest || (x == lowest && at < lowest_at)) lowest = x, lowest_at = at;
        if (x > highest || (x == highest && at < highest_at)) highest = x, highest_at = at;
    }
};

// The calling thread's share of one array's columns.
template <class Value, int Length> struct OwnColumns {
    static constexpr int count = (Length + warp_threads - 1) / warp_threads;
    Column<Value> columns[count];

    // For the whole warp: prepare(index), and work(column, index, prepared) where the array has
    // one.
    template <class Prepare, class Work> SETTLED_INLINE void each(Prepare&& prepare, Work&& work) {
        SETTLED_ROLLED
        for (int own = 0; own < count; ++own) {
            int index = own * warp_threads + thread_rank() % warp_threads;
            auto prepared = prepare(index);
            if (index >= Length) continue;
            Column<Value> column = columns[own]; // in registers while it is worked on
            work(column, index, prepared);
            columns[own] = column;
        }
    }
};

struct Columns {
    SETTLED_INLINE Columns(const Block& block, const Span& span) {
        each([&](auto& column, int index) {
            column.open(block.launch.totals->components[index], span.begin);
        });
    }

    template <bool All>
    SETTLED_INLINE void add(const Block& block, u64 tile, const Rows& rows, u32 lanes) {
        declared::visit_wide(arrays, [&](auto& own, auto array, const ComponentSpec& spec) {
            own.each([&](int i) { return rows.column(array, i); },
                     [&](auto& column, int, auto value_of) {
                         column.template add<All>(block, tile, rows, lanes, spec, value_of);
                     });
        });
    }

    SETTLED_INLINE void commit(const Block& block, u64 tile) {
        each([&](auto& column, int index) {
            column.commit(own_totals(block).components[index],
                          block.launch.totals->components[index], tile);
        });
    }

  private:
    declared::PerWideOutput<OwnColumns> arrays;

    // work(column, number of its component)
    template <class Work> SETTLED_INLINE void each(Work&& work) {
        declared::visit_wide(arrays, [&](auto& own, auto, const ComponentSpec& first) {
            own.each([](int i) { return i; },
                     [&](auto& column, int i, int) { work(column, first.index + i); });
        });
    }
};

} // namespace settled
