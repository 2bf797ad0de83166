// Where a team's workspace lies, and how many threads share it.
#pragma once
#include "settled/forms/model.hpp"
#include "settled/model/declared.hpp"
#include "settled/platform/abi.hpp"
#include "settled/schedule/crew.hpp"
#include "settled/schedule/reduction.hpp"

namespace settled {

constexpr u64 workspace_bytes = padded(sizeof(model::Workspace));
constexpr bool workspace_is_shared = workspace_bytes <= SETTLED_WORKSPACE_LIMIT;
constexpr u64 form_shared_bytes = reduction_bytes + (workspace_is_shared ? workspace_bytes : 0);
constexpr u64 pool_per_block = workspace_is_shared ? 0 : workspace_bytes, pool_per_grid = 0;

// A small workspace means short loops, in which most of a large block would idle.
constexpr u32 threads_for(u64 bytes, u32 most) {
    return most > 32 && most > bytes / 16 ? threads_for(bytes, most / 2) : most;
}
constexpr u64 form_threads =
    SETTLED_GPU ? threads_for(workspace_bytes, SETTLED_REGISTERS > 128 ? 256 : 512) : 1;

SETTLED_INLINE char* workspace_memory(const Block& block) {
    return workspace_is_shared ? form_memory(block)
                               : block.launch.pool + block.index * pool_per_block;
}

} // namespace settled
