// form: chain, by team. A chain's state is its workspace.
#pragma once
#include "settled/forms/model.hpp"
#include "settled/forms/workspace.hpp"
#include "settled/model/declared.hpp"
#include "settled/model/layout.hpp"
#include "settled/platform/abandon.hpp"
#include "settled/platform/abi.hpp"
#include "settled/schedule/chains.hpp"
#include "settled/schedule/crew.hpp"
#include "settled/schedule/cursor.hpp"
#include "settled/schedule/reduction.hpp"
#include "settled/schedule/trace.hpp"
#include "settled/stats/accumulator.hpp"

namespace settled {

struct WorkspaceWords {
    u64 words[workspace_bytes / 8];
};

using OwnChain = Chain<WorkspaceWords>;

SETTLED_INLINE void copy_workspace(const Block& block, void* to, const void* from) {
    BlockScope::sync(block);
    for (u64 i = crew_rank(); i < workspace_bytes / 8; i += crew_threads())
        ((u64*)to)[i] = ((const u64*)from)[i];
    BlockScope::sync(block);
}

SETTLED_INLINE void take_step(const Block& block, const Inputs& p, model::Team& team) {
    char* memory = workspace_memory(block);
    if (team.number() < declared::replicates) {
        clear_memory<BlockScope>(block, memory, workspace_bytes);
        model::start(p, *(model::Workspace*)memory, team);
        if (block_any(team.effects.failed() || team.saw_element_fault())) return;
    }
    model::advance(p, *(model::Workspace*)memory, team);
}

SETTLED_INLINE void inspect(const Block& block, const Inputs& p) {
    if (block.index != 0) return;
    const Launch& launch = block.launch;
    const bool tracing = launch.mode == Mode::trace;
    Inspection wanted(launch);
    for (u64 last = wanted.first; last < wanted.last; ++last) {
        const OwnChain& chain = OwnChain::at(launch, seat_of(last));
        Approach way(launch, chain.steps, last);
        if (way.from_stored) copy_workspace(block, workspace_memory(block), &chain.state);
        for (;; way.move_on()) {
            model::Outputs place;
            model::Team team(block, way.number, tracing, place);
            way.listen(launch);
            take_step(block, p, team);
            bool failed = block_any(team.effects.failed() || team.saw_element_fault());
            if (way.number < last && !failed) continue;
            if (crew_rank() == 0) record(team);
            if (tracing) team.record_first_fault();
            break;
        }
    }
}

// For the team's first thread. Gives none64 when the span has no more.
SETTLED_INLINE u64 claim_ready_tile(const Block& block, const Span& span) {
    for (u64 first; (first = claim_tile(block, span)) != none64;) {
        const u64& steps = OwnChain::at(block.launch, seat_of(first)).steps;
        Turn turn;
        for (u32 attempt = 0; (turn = turn_of(block, steps, first)) == Turn::waiting; ++attempt)
            back_off(attempt);
        if (turn == Turn::ready) return first;
    }
    return none64;
}

// False if a step had a fault, which is then on record.
SETTLED_INLINE bool run_strand(const Block& block, const Inputs& p, Accumulator<1>& sums, u64 first,
                               u32 length) {
    const bool leader = crew_rank() == 0;
    if (leader) sums.next_strand(0);
    for (u32 position = 0; position < length; ++position) {
        model::Outputs place;
        model::Team team(block, first + position, true, place);
        take_step(block, p, team);
        bool failed = team.saw_element_fault();
        if (failed) report_fault(block.progress(), first + position);
        if (leader) {
            sums.add(0, team, position);
            sums.fold(block, 0, position, 1);
            failed |= sums.report(block, 0, first);
        }
        if (block_any(failed)) return false;
    }
    if (leader) sums.commit_strand(block, 0, first);
    return true;
}

SETTLED_INLINE void draw_span(const Block& block, const Inputs& p, const Span& span) {
    Accumulator<1> sums(*block.launch.totals);
    sums.clear(0);
    for (;;) {
        BlockScope::sync(block);
        if (crew_rank() == 0) BlockScope::mail(block) = claim_ready_tile(block, span);
        BlockScope::sync(block);
        const u64 first = BlockScope::mail(block);
        if (first == none64) return;
        const u32 length = strand_length(span, first);
        OwnChain& chain = OwnChain::at(block.launch, seat_of(first));
        copy_workspace(block, workspace_memory(block), &chain.state);
        if (!run_strand(block, p, sums, first, length)) continue;
        copy_workspace(block, &chain.state, workspace_memory(block));
        if (crew_rank() == 0) chain.release(seat_of(first).index + length);
    }
}

} // namespace settled
