// form: team. A block works on one sample at a time, in a workspace of its own.
#pragma once
#include "settled/forms/model.hpp"
#include "settled/forms/variants.hpp"
#include "settled/forms/workspace.hpp"
#include "settled/model/declared.hpp"
#include "settled/platform/abi.hpp"
#include "settled/schedule/crew.hpp"

namespace settled {

SETTLED_INLINE void run_team(const Block& block, const Inputs& p, model::Team& team) {
    char* memory = workspace_memory(block);
    run_variants(p, team, [&](const auto& own) SETTLED_INLINE_LAMBDA {
        clear_memory<BlockScope>(block, memory, workspace_bytes);
        model::sample(own, *(model::Workspace*)memory, team);
    });
}

SETTLED_INLINE void inspect(const Block& block, const Inputs& p) {
    if (block.index != 0) return;
    inspect_crew<BlockScope>(block, [&](model::Team& team) { run_team(block, p, team); });
}

SETTLED_INLINE void draw_span(const Block& block, const Inputs& p, const Span& span) {
    draw_crew_span<BlockScope>(block, span, [&](model::Team& team) { run_team(block, p, team); });
}

} // namespace settled
