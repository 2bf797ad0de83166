// form: sample. A tile is 32 strands: a warp on the GPU, one thread's vector loop on the CPU.
#pragma once
#include "../trace.hpp"
#if !SETTLED_GPU
#include "../sliced.hpp"
#endif

namespace settled {

constexpr u64 workspace_bytes = 0, form_shared_bytes = 0, pool_per_block = 0, pool_per_grid = 0;

SETTLED_INLINE void inspect(const Block& block, const model::Params& p) {
    inspect_strands(block, [&](Sample& s) { model::sample(p, s); });
}

#if SETTLED_GPU

// The fixed tree of a tile. Every lane gets the result.
template <class T> SETTLED_INLINE T merge_across_warp(T own) {
    struct Words {
        u32 word[sizeof(T) / 4];
    };
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2) {
        Words other = bit_cast<Words>(own);
        for (u32& word : other.word) word = __shfl_xor_sync(whole_warp, word, distance);
        own.merge(bit_cast<T>(other));
    }
    return own;
}

SETTLED_INLINE void draw_span(const Block& block, const model::Params& p, const Span& span) {
    Accumulator<1> sums(*block.launch.totals);
    u32 lane = threadIdx.x % 32, offset = lane * u32(span.strand);
    for (;;) {
        u64 tile = __shfl_sync(whole_warp, lane == 0 ? claim_tile(block, span) : 0, 0);
        if (tile == none64) return;
        // A shuffle does not rejoin a split warp, which would then run the tile once for each part.
        __syncwarp();
        u64 first = tile + offset;
        u32 length = first < span.end ? u32(lesser(span.strand, span.end - first)) : 0;
        Sample s(block, seed_stream(block.launch.key, first), first, true);
        sums.clear(0);
        for (u32 group = 0; group < length; group += 32) {
            u32 count = lesser(length - group, 32u);
            for (u32 position = group; position < group + count; ++position) {
                s.begin(first + position);
                model::sample(p, s);
                sums.add(0, s, position);
            }
            sums.fold(0, group, count);
        }
        if (warp_any(sums.report(block, 0, first))) continue;
        sums.commit(block, tile, lane == 0,
                    [&](auto partial_of) { return merge_across_warp(partial_of(0, offset)); });
    }
}

#else

// The same tree as the GPU's butterfly.
template <class PartialOf> SETTLED_INLINE auto merge_lanes(PartialOf partial_of, u32 strand) {
    decltype(partial_of(0, 0)) merged[32];
    for (int lane = 0; lane < 32; ++lane) merged[lane] = partial_of(lane, lane * strand);
    for (int distance = 16; distance > 0; distance /= 2) {
        for (int lane = 0; lane < distance; ++lane) merged[lane].merge(merged[lane + distance]);
    }
    return merged[0];
}

// The parameters are a copy, so that the compiler knows that no store changes them.
__attribute__((flatten)) inline void draw_span(const Block& block, const model::Params p,
                                               const Span span) {
    Accumulator<32> sums(*block.launch.totals);
    Sliced<Sfc32, 32> streams;
    const u64 key = block.launch.key;
    const u32 strand = u32(span.strand);
    for (u64 tile; (tile = claim_tile(block, span)) != none64;) {
        for (int lane = 0; lane < 32; ++lane)
            streams.set(lane, seed_stream(key, tile + lane * strand));
        for (int lane = 0; lane < 32; ++lane) sums.clear(lane);
        const u32 samples = u32(lesser(span.end - tile, 32 * span.strand));
        const u32 whole_strands = samples / strand, last_length = samples % strand;
        for (u32 group = 0; group < strand; group += 32) {
            const u32 count = lesser(strand - group, 32u);
            for (u32 position = group; position < group + count; ++position) {
                const int lanes = whole_strands + (position < last_length);
                SETTLED_LANES_ARE_INDEPENDENT
                for (int lane = 0; lane < lanes; ++lane) {
                    Sample s(block, streams.get(lane), tile + lane * strand + position, true);
                    model::sample(p, s);
                    sums.add(lane, s, position);
                    streams.set(lane, s.generator);
                }
            }
            for (u32 lane = 0; lane < whole_strands; ++lane) sums.fold(lane, group, count);
            if (last_length > group)
                sums.fold(whole_strands, group, lesser(last_length - group, 32u));
        }
        bool faulty = false;
        for (int lane = 0; lane < 32; ++lane)
            faulty |= sums.report(block, lane, tile + lane * strand);
        if (faulty) continue;
        sums.commit(block, tile, true,
                    [&](auto partial_of) { return merge_lanes(partial_of, strand); });
    }
}

#endif

} // namespace settled
