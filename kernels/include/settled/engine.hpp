// The persistent kernel's body, around one model. Both drivers include this and nothing else.
#pragma once

// The order matters: each group uses what the one before it declares.
// clang-format off
#include "effects.hpp"
#include "histogram.hpp"
#include "output_sums.hpp"
#include "vocabulary.hpp"

#include "declaration.hpp" // generated from model.yaml

#include "schedule.hpp"
#include "task_queue.hpp"

#include "abi_check.hpp" // generated from the host's own structs
// clang-format on

namespace vocabulary::model {
using settled::Sample, settled::Element, settled::Task;
using Team = settled::Crew<settled::BlockScope>;
using Grid = settled::Crew<settled::GridScope>;
#include SETTLED_MODEL
} // namespace vocabulary::model

#include SETTLED_FORM

namespace settled {

constexpr u64 fixed_shared_bytes = normal_table_bytes + form_shared_bytes;

constexpr Sizes sizes{workspace_bytes, fixed_shared_bytes, pool_per_block, pool_per_grid};

SETTLED_INLINE u32* staged_words(const Block& block) {
    return (u32*)(block.shared + fixed_shared_bytes);
}

SETTLED_INLINE void run(const Block& block, const model::Params& p) {
    const Launch& launch = block.launch;
    stage_normal_table(block.shared);
    clear_staged_bins(block);
    block_sync();
    inspect(block, p);
    if (launch.mode == Mode::trace) return;

    grid_sync(block, [&] { open_launch(launch); });
    for (;;) {
        Span span = block.progress().span;
        if (span.tiles == 0) break;
        draw_span(block, p, span);
        hand_in_totals(block);
        grid_sync(block, [&] { close_span(launch); });
    }
    flush_staged_bins(block);
}

} // namespace settled
