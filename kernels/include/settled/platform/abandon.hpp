// An index outside an array parameter ends its thread at once: no value could stand in for the
// item, and a search such as `while (p.cdf[i] < u) ++i` would never end. The chunk's other threads
// leave where they would have met that one. The host then finds the sample (faults.py).
#pragma once
#include "settled/platform/abi.hpp"
#if !SETTLED_GPU
#include <setjmp.h>
#endif

namespace settled {

namespace declared {
constexpr bool checks_indices(); // the model's declaration defines it
}

constexpr u64 halt_mark = 1ull << 62;

// No tile is claimed after this, and the kernel yields at the span's end.
SETTLED_INLINE void halt(Progress& progress) {
    if (load(progress.cursor) >= halt_mark) return;
    u64 claimed = atomic_or(progress.cursor, halt_mark);
    if (claimed < halt_mark) store(progress.halted_at, claimed);
}

SETTLED_INLINE void report_fault(Progress& progress, u64 sample) {
    atomic_min(progress.first_fault, sample);
    halt(progress);
}

#if SETTLED_GPU

// An array does not know its chunk. A grid has a row of blocks for each.
__device__ const Launch* launch_of_row[entries_bytes / sizeof(Launch)];

SETTLED_INLINE const Launch& own_launch() { return *load(launch_of_row[blockIdx.y]); }

// Barriers, votes and shuffles do not wait for a thread that has exited.
[[noreturn]] SETTLED_INLINE void leave() {
    asm volatile("exit;" ::: "memory");
    __builtin_unreachable();
}

template <class Work> SETTLED_INLINE void run_until_abandoned(const Launch& launch, Work&& work) {
    if (thread_rank() == 0) launch_of_row[blockIdx.y] = &launch;
    work();
}

// For a whole warp.
SETTLED_INLINE void leave_with_warp() {
    if (declared::checks_indices() && lanes_of_warp(1) != whole_warp) leave();
}

// A barrier for a whole block. Counting those that came is cheaper than reading the chunk's flag.
SETTLED_INLINE void sync_or_leave() {
    if (!declared::checks_indices()) block_sync();
    else if (__syncthreads_count(1) != block_threads()) leave();
}

#else

struct WayOut {
    const Launch* launch;
    jmp_buf place;
};
inline thread_local WayOut way_out;

SETTLED_INLINE const Launch& own_launch() { return *way_out.launch; }

[[noreturn]] SETTLED_INLINE void leave() { longjmp(way_out.place, 1); }

// Compilers optimise little in a function that calls setjmp.
template <class Work> SETTLED_COLD void run_apart(Work& work) { work(); }

template <class Work> void run_until_abandoned(const Launch& launch, Work&& work) {
    way_out.launch = &launch;
    if (!setjmp(way_out.place)) run_apart(work);
}

constexpr void leave_with_warp() {}
SETTLED_INLINE void sync_or_leave() { block_sync(); }

#endif

SETTLED_INLINE void leave_if_abandoned(const Progress& progress) {
    if (declared::checks_indices() && load(progress.abandoned)) leave();
}

SETTLED_COLD void record_stray(u64 array, i64 axis, i64 index, i64 length) {
    const Launch& launch = own_launch();
    Progress& progress = *launch.progress;
    if (!atomic_swap(progress.abandoned, 1ull)) {
        progress.stray = {array, axis, index, length};
        halt(progress);
        atomic_add(*launch.ended, 1ull);
    }
    fence();
}

[[noreturn]] SETTLED_INLINE void abandon_launch(const Stray& stray) {
    record_stray(stray.array, stray.axis, stray.index, stray.length);
    leave();
}

} // namespace settled
