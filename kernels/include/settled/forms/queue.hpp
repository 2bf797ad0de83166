// form: queue. The whole grid works on one sample, until its tasks have nothing more to change.
#pragma once
#include "settled/forms/model.hpp"
#include "settled/forms/variants.hpp"
#include "settled/model/declared.hpp"
#include "settled/platform/abandon.hpp"
#include "settled/platform/abi.hpp"
#include "settled/platform/barrier.hpp"
#include "settled/schedule/crew.hpp"
#include "settled/schedule/reduction.hpp"
#include "settled/schedule/task_queue.hpp"

namespace settled {

struct QueueMemory {
    char reduction_results[GridScope::pool_bytes];
    QueueCounters counters;
    u32 states[model::tasks], ring[model::tasks + 1];
    alignas(128) model::Workspace workspace;
};

constexpr u64 form_shared_bytes = reduction_bytes + Task::scratch_bytes;
constexpr u64 pool_per_block = 0, pool_per_grid = sizeof(QueueMemory);

constexpr u64 form_threads = SETTLED_GPU ? 256 : 1;

SETTLED_INLINE void run_tasks(const Block& block, const model::Params& p, model::Grid& grid) {
    QueueMemory& memory = *(QueueMemory*)block.launch.pool;
    clear_memory<GridScope>(block, &memory.counters, sizeof memory - GridScope::pool_bytes);
    TaskQueue queue{block.progress(), memory.counters, memory.states, memory.ring, model::tasks};
    model::set_up(p, memory.workspace, grid);
    grid.for_each(model::tasks, [&](int task) {
        if (model::starts_queued(p, memory.workspace, task)) queue.push(task);
    });

    int& current = *(int*)reduction_memory(block);
    for (;;) {
        if (thread_rank() == 0) current = queue.pop();
        sync_or_leave();
        Task task(block, queue, current);
        if (task.index < 0) break;
        model::update(p, memory.workspace, task);
        sync_or_leave();
        if (thread_rank() == 0) queue.finish(task.index);
    }
    grid_sync(block);
    if (u32 cause = load(memory.counters.abandoned)) grid.effects.fail(Cause(cause));
    else model::read_out(p, memory.workspace, grid);
}

SETTLED_INLINE void run_queue(const Block& block, const Inputs& p, model::Grid& grid) {
    run_variants(p, grid,
                 [&](const auto& own) SETTLED_INLINE_LAMBDA { run_tasks(block, own, grid); });
}

SETTLED_INLINE void inspect(const Block& block, const Inputs& p) {
    inspect_crew<GridScope>(block, [&](model::Grid& grid) { run_queue(block, p, grid); });
}

SETTLED_INLINE void draw_span(const Block& block, const Inputs& p, const Span& span) {
    draw_crew_span<GridScope>(block, span, [&](model::Grid& grid) { run_queue(block, p, grid); });
}

} // namespace settled
