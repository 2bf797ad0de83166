// The persistent kernel's body, around one model. Both drivers include this and nothing else.
#pragma once
#include "settled/known_answers.hpp"
#include "settled/schedule/cursor.hpp"
#include "settled/schedule/entry.hpp"
#include "settled/schedule/rounds.hpp"
#include "settled/schedule/spans.hpp"
#include "settled/stats/rows.hpp"
#include "settled/stats/totals.hpp"
#include "settled/sums/tail_bins.hpp"
#include "settled/sums/weighted_bins.hpp"

// Generated from the host's own structs and constants, about those above.
#include "abi_check.hpp"

// One of forms/. It brings in the model, and comes last to keep the model's macros from the rest.
#include SETTLED_FORM

namespace settled {

#if SETTLED_CHAINS
constexpr u64 carried_bytes = declared::replicates * sizeof(OwnChain);
#else
constexpr u64 carried_bytes = exact_replicate_bytes;
#endif

constexpr bool has_tail_cache = declared::counts_tails;
constexpr u64 fixed_shared_bytes =
    normal_table_bytes + form_shared_bytes + (has_tail_cache ? 8 * tail_cache_entries : 0);

constexpr Sizes sizes{form_threads,
                      fixed_shared_bytes,
                      shared_per_warp,
                      pool_per_warp,
                      pool_per_block + sampler_pool_per_block,
                      pool_per_grid + sampler_pool_per_grid,
                      4 * window_words,
                      most_chunks,
                      words_per_mark,
                      carried_bytes};

SETTLED_INLINE u32* staged_in(char* shared) { return pinned((u32*)(shared + fixed_shared_bytes)); }

SETTLED_INLINE u32 crew_threads() { return form_threads; }

SETTLED_INLINE u32 rows_start(const Launch& launch) {
    return fixed_shared_bytes + (staged_word_count(launch) + 3) / 4 * 16;
}

SETTLED_INLINE void run_chunk(const Block& block, const Inputs& p) {
    const Launch& launch = block.launch;
    stage_normal_table(block.shared);
    for (u32 i = thread_rank(); i < staged_word_count(launch); i += block_threads())
        block.staged[i] = 0;
    if constexpr (has_tail_cache) clear_tail_cache(block);
    prepare_sampler(block);
    block_sync();
    mark_tile(block, 0);
    inspect(block, p);
    mark_idle(block);
#ifdef SETTLED_ONLY_TRACES
    return; // the sampling loop is then not compiled
#endif
    if (launch.mode == Mode::trace) return;

    grid_sync(block, [&] { open_launch(launch); });
    for (;;) {
        Span span = block.progress().span;
        if (span.tiles == 0) break;
        draw_span(block, p, span);
        mark_idle(block);
        hand_in_totals(block);
        if constexpr (has_tail_cache) hand_in_tail_cache(block);
        grid_sync(block, [&] { close_span(launch); });
    }
    flush_staged_bins(block);
    if constexpr (declared::weighted_bin_count > 0)
        finish_weighted_bins(block, declared::weighted_bin_count);
}

SETTLED_INLINE void run(const Block& block, const Inputs& p) {
    if constexpr (declared::checks_indices())
        run_until_abandoned(block.launch, [&] { run_chunk(block, p); });
    else run_chunk(block, p);
}

} // namespace settled
