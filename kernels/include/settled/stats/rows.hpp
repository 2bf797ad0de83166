// Where the 32 strands of a tile keep their samples' wide outputs until columns.hpp has summed
// them.
#pragma once
#include "settled/model/declared.hpp"
#include "settled/platform/abi.hpp"

namespace settled {

struct RowContent {
    model::Outputs out;
    u32 offset; // of the sample, from the tile's first
};

// Where rows lie changes the speed and never the bits. Those too large for shared memory go to each
// thread's own, where lanes that write the same component write together, or else to the pool.
constexpr bool rows_are_shared = SETTLED_GPU && 32 * sizeof(RowContent) <= SETTLED_ROWS_LIMIT;
constexpr bool rows_are_local = SETTLED_GPU && !rows_are_shared && !declared::lanes_run_freely;

// An odd number of words apart, so that lanes write to different banks.
constexpr u32 row_alignment = alignof(RowContent);
constexpr u32 row_bytes = (sizeof(RowContent) / row_alignment | 1) * row_alignment;

struct alignas(row_alignment) Row {
    union {
        RowContent content;
        char bytes[row_bytes];
    };
};

// A warp's rows, where any of its lanes can read them.
struct CommonRows {
    static constexpr u64 bytes = 32 * sizeof(Row);
    Row* rows;

    SETTLED_INLINE model::Outputs* outputs(u32 lane) const { return &rows[lane].content.out; }
    SETTLED_INLINE u32& offset(u32 lane) const { return rows[lane].content.offset; }

    // For the whole warp. Gives a function from a lane to its row's value of component `index`.
    template <class Array> SETTLED_INLINE auto column(Array array, int index) const {
        return [rows = rows, array, index](u32 lane) {
            return (rows[lane].content.out.*array)[index];
        };
    }

    SETTLED_INLINE void clear(u32 lanes) const {
        if (lanes == none32) return fill<FourWords>(rows, 32);
        for (; lanes; lanes &= lanes - 1) fill<u32>(rows + trailing_zeros(lanes), 1);
    }

  private:
    struct alignas(16) FourWords {
        u32 word[4];
    };

    template <class Word> static SETTLED_INLINE void fill(Row* first, u32 count) {
#if SETTLED_GPU
        for (u32 i = thread_rank() % 32; i < count * sizeof(Row) / sizeof(Word); i += 32)
            ((Word*)first)[i] = {};
#else
        __builtin_memset(first, 0, count * sizeof(Row));
#endif
    }
};

// Each lane keeps its own row, and passes 32 components at a time through shared memory.
struct LocalRows {
    static constexpr u64 bytes = 32 * (4 + 33 * declared::largest_wide_item);
    u32* offsets;
    model::Outputs& own;

    SETTLED_INLINE model::Outputs* outputs(u32) const { return &own; }
    SETTLED_INLINE u32& offset(u32 lane) const { return offsets[lane]; }

    template <class Value, int Length>
    SETTLED_INLINE auto column(Value (model::Outputs::*array)[Length], int index) const {
        Value* square = (Value*)(offsets + 32);
        const int lane = index % 32, first = index - lane;
        warp_sync();
        SETTLED_UNROLLED
        for (int i = 0; i < 32; ++i)
            square[33 * lane + i] = (own.*array)[lesser(first + i, Length - 1)];
        warp_sync();
        return [=](u32 row) { return square[33 * row + lane]; };
    }

    SETTLED_INLINE void clear(u32) const { declared::clear_outputs(own); }
};

using Rows = Pick<rows_are_local, LocalRows, CommonRows>::type;

constexpr u64 rows_bytes = declared::sums_in_rounds ? Rows::bytes : 0;
constexpr u64 shared_per_warp = rows_are_shared || rows_are_local ? rows_bytes : 0;
constexpr u64 pool_per_warp = rows_bytes - shared_per_warp;

// In shared memory, after the staged bins. engine.hpp defines it, once the form is known.
SETTLED_INLINE u32 rows_start(const Launch& launch);

template <class Own = Rows>
SETTLED_INLINE Own rows_of_warp(const Block& block, model::Outputs& local) {
    u32 warp = thread_rank() / warp_threads, warps = block_threads() / warp_threads;
    char* memory = shared_per_warp
                       ? block.shared + rows_start(block.launch) + warp * u32(rows_bytes)
                       : block.launch.pool + (block.index * warps + warp) * rows_bytes;
    if constexpr (same<Own, LocalRows>) return {(u32*)memory, local};
    else return {(Row*)memory};
}

} // namespace settled
