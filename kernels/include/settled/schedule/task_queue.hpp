// A device-side queue of task numbers. A task is in it at most once, and never runs twice at once.
#pragma once
#include "settled/model/declared.hpp"
#include "settled/platform/abandon.hpp"
#include "settled/platform/abi.hpp"
#include "settled/schedule/reduction.hpp"

namespace settled {

struct QueueCounters {
    alignas(128) u64 head;
    alignas(128) u64 tail;
    alignas(128) u32 unfinished; // tasks that are queued or running
    u32 abandoned;
    u64 updates;
};

struct TaskQueue {
    static constexpr u32 queued = 1, running = 2;

    const Progress& progress;
    QueueCounters& counters;
    u32* states;
    u32* ring; // task + 1, or zero; one slot more than there are tasks
    u32 tasks;

    // The task will run, later than everything that the caller has written.
    SETTLED_INLINE void push(int task) const {
        if (u32(task) >= tasks) return abandon(Cause::task_number);
        fence();
        if (atomic_or(states[task], queued) != 0) return;
        atomic_add(counters.unfinished, 1u);
        enqueue(task);
    }

    // Waits for a task, or gives -1 once none is queued or running. A waiting block holds no
    // task, so it cannot keep another from finishing, however few blocks there are.
    SETTLED_INLINE int pop() const {
        u32& slot = ring[atomic_add(counters.head, 1ull) % (tasks + 1)];
        for (u32 attempt = 0; !load(counters.abandoned); ++attempt) {
            if (u32 entry = load(slot) ? atomic_swap(slot, 0u) : 0) {
                if (atomic_add(counters.updates, 1ull) >= declared::max_updates * tasks) {
                    abandon(Cause::max_updates);
                    break;
                }
                atomic_swap(states[entry - 1], running);
                fence();
                return int(entry - 1);
            }
            if (load(counters.unfinished) == 0) break;
            leave_if_abandoned(progress);
            back_off(attempt);
        }
        return -1;
    }

    // A task that was pushed while it ran goes back into the queue.
    SETTLED_INLINE void finish(int task) const {
        fence();
        if (atomic_and(states[task], queued) & queued) enqueue(task);
        else atomic_add(counters.unfinished, none32);
    }

  private:
    SETTLED_INLINE void abandon(Cause why) const { store(counters.abandoned, u32(why)); }

    SETTLED_INLINE void enqueue(int task) const {
        fence();
        u32& slot = ring[atomic_add(counters.tail, 1ull) % (tasks + 1)];
        for (u32 attempt = 0; !atomic_replace(slot, 0u, u32(task) + 1); ++attempt) {
            if (load(counters.abandoned)) return;
            leave_if_abandoned(progress);
            back_off(attempt);
        }
    }
};

// What a task's update is handed: a block's loops, but no draws, outputs, tallies or events.
struct Task {
    const int index;

    SETTLED_INLINE Task(const Block& block, const TaskQueue& queue, int index)
        : index(index), block(block), queue(queue) {}

    template <class Body> SETTLED_INLINE void for_each(int n, Body&& body) {
        any(n, [&](int i) { return body(i), false; });
    }

    // Runs every term, and tells whether any was true.
    template <class Term> SETTLED_INLINE bool any(int n, Term&& term) {
        bool found = false;
        block_sync();
        inside_loop = true;
        for (int i = thread_rank(); i < n; i += block_threads()) found |= bool(term(i));
        inside_loop = false;
        if (declared::checks_indices()) sync_or_leave();
        return block_any(found);
    }

    // Call it after the write that the other task must see.
    SETTLED_INLINE void push(int task) {
        if (inside_loop || thread_rank() == 0) queue.push(task);
    }

    // The block's own fast memory. It holds leftovers until this update has written it.
    template <class T> SETTLED_INLINE T& scratch() {
        static_assert(sizeof(T) <= scratch_bytes, "a task's scratch memory is 16 KiB");
        return *(T*)form_memory(block);
    }
    static constexpr u32 scratch_bytes = 16 << 10;

  private:
    const Block& block;
    const TaskQueue& queue;
    bool inside_loop = false;
};

} // namespace settled
