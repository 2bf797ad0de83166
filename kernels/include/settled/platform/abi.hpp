// What the host and the kernel exchange. settled/engines/native/abi.py mirrors these structs.
#pragma once
#include "settled/platform/primitives.hpp"

#if SETTLED_GPU
#define SETTLED_OFFSET(type, member) u64(__INTADDR__(&((type*)0)->member))
#else
#define SETTLED_OFFSET(type, member) __builtin_offsetof(type, member)
#endif

namespace settled {

enum class Mode : u64 {
    draw,   // go on with the chunk
    redraw, // repeat committed samples for the events that did not fit; accumulate nothing
    trace,  // repeat one sample, and report its outputs and its fault
};

enum class Status : u64 {
    running,
    max_samples,
    enough_events,
    enough_hits,
    converged,
    overshot,  // this stop rule ends the chunk before the stored state, or may do so
    different, // this backend does not reproduce the stored state's first samples
};

enum class Cause : u32 {
    none,
    model, // s.fail, or a draw with an impossible argument
    output,
    tally_index,
    tally_weight,
    max_steps,
    max_updates,
    task_number,
    python, // a check in a translated model
    tail_weight,
};

constexpr int max_tallies = 8;
constexpr int max_tally_rank = 4;

struct TallyShape {
    u64 first_bin;
    u64 extent[max_tally_rank];
    u32 staged_extent[max_tally_rank]; // the same if the tally is staged, and otherwise zero
};

// A signed 128-bit count of a tally's resolution.
struct Bin {
    u64 low, high;
};

// Host memory that the running kernel can see.
struct Mailbox {
    u64 stop;
    u64 samples;
    u64 worst_target; // counted from one; zero before the first rung
    double worst_excess, worst_mean, worst_half_width, judged_samples, judged_events;
    u64 lagging_goal; // of the goals for hits; counted from one
    double lagging_hits;
    u64 unmixed_rungs, unmixed_component; // how many in a row, and the first at the latest
};

struct Barrier {
    u64 arrived, generation;
};

// The run of tiles between two barriers.
struct Span {
    u64 begin, end, strand, tiles;
};

// An index outside an array parameter.
struct Stray {
    static constexpr int among_items = -1, among_axes = -2; // in place of an axis
    u64 array;
    i64 axis, index, length;
};

struct Progress {
    u64 samples;
    u64 rungs;
    u64 probe_hash;
    u64 coarse_weights;
    Status status;
    u64 stops_at; // with Status::overshot, a bound on the states that can still be used
    u64 first_fault;
    u64 first_lost; // the first sample with an event that did not fit
    u64 probe_sum, worst, claimed, halted_at;
    Span span;
    // The busy counters have a cache line each.
    alignas(128) u64 cursor;
    alignas(128) u64 appended;
    alignas(128) Barrier barrier;
    u64 fault_order, fault_cause, fault_subject;
    double fault_value;
    char fault_text[208];
    alignas(128) u64 abandoned; // for `stray`, in the middle of the span
    Stray stray;
    u64 fault_variant;
    // Of a model with an arena: the first's address, each thread's size, and what a sample lacked.
    u64 arenas, arena_words, wanted_arena_words;
};

// A call of quantile() or tail_mean().
struct TailQuestion {
    u64 table, is_mean;
    double level;
};

// Its answer at a rung. The half-width is infinite while too little has been seen.
struct Reading {
    double value, half_width;
};

constexpr u32 tail_slices = 256;
constexpr int tail_slice_sums = 4;

// One quantity that the stop rule watches: an input, or a derived quantity's program. The inputs
// are the outputs' components, and then the readings.
struct Target {
    u64 first, instructions;
    u64 output_first, output_end; // all the components of the output that it is one of
    double rtol, atol;
    double patience; // the samples after which it is left out if it is stuck; may be infinite
};

// How many samples of a component must not be zero.
struct HitGoal {
    u64 component;
    double hits;
};

enum class Op : u64 {
    input,
    constant,
    mean,
    coefficient, // of a control; its regression's inputs follow, with that control last
    add,
    subtract,
    multiply,
    divide,
    power,
    sqrt,
    exp,
    log,
    abs
};

struct Instruction {
    Op op;
    double operand;
};

struct Totals;
struct ExactSum;

// One chunk's part in a launch.
struct Launch {
    Mode mode;
    u64 key;           // of the chunk's random streams
    u64 origin;        // s.index of sample 0
    u64 end;           // the chunk ends here at the latest
    u64 pause;         // yield at the first tile boundary from here on
    u64 probe_samples; // non-zero in an attempt's first launch
    u64 tally_from;    // earlier samples are in the tallies already

    u64 emit_from, emit_to;       // samples whose events are appended
    u64 ordinal_from, ordinal_to; // and which of each sample's events
    u64 event_capacity, earlier_events;

    u64 min_samples, event_goal, target_count, hit_goal_count, reading_count;
    double z;
    u64 has_threshold; // a target is then met once its interval excludes the threshold
    double threshold;
    u64 doubted_octaves; // bit k: a probe distrusts the rungs from 2^k samples up to twice as many

    u64 yield_at_ended; // yield, to be given more blocks, once this many chunks have ended

    u64 staged_bins, staged_weighted_bins; // the first, which each block gathers in shared memory
    TallyShape tallies[max_tallies];

    u64* ended; // common to the chunks that run side by side
    Progress* progress;
    Totals* totals;
    Totals* whole_tiles; // the totals before a last, partial tile
    Bin* bins;
    ExactSum* weighted_bins;
    double* rungs;
    const Target* targets;
    const Instruction* program;
    const HitGoal* hit_goals;
    const TailQuestion* tail_questions;
    u64* tail_bins;
    double* tail_scratch;
    Reading* readings; // a row for each rung
    double* traced;
    void* events;
    char* pool;
    u64* under_way; // the first sample of each warp's tile
    Mailbox* mailbox;
    const u32* sobol_table;
    char* carried; // what each replicate takes from one tile to its next
};

// On the CPU, neighbouring marks in `under_way` would fight over a cache line.
constexpr u32 words_per_mark = SETTLED_GPU ? 1 : 16;

// What a GPU's constant memory holds beside the compiler's own tables.
constexpr u64 entries_bytes = 56 << 10;

// What the host must know of a compiled model.
struct Sizes {
    u64 threads; // of a block; zero if the host may choose
    u64 shared, shared_per_warp, pool_per_warp, pool_per_block, pool_per_grid;
    u64 staged_weighted_bin, most_chunks, words_per_mark, carried;
};

// Tiles that a CPU thread has claimed together, and not yet begun.
struct Batch {
    u64 next = 0, end = 0, size = 1;
    double claimed_at = 0;
};

// Where a thread's block stands among its chunk's blocks.
struct Block {
    const Launch& launch;
    char* shared;
    u32* staged; // bins, at the end of the shared memory's fixed part
    u32 index, count;
    // Only on the CPU:
    Totals* own_totals = nullptr;
    Batch* batch = nullptr;

    mutable u32 uncarried_samples = 0; // the calling thread's; see carry_quick_counts()

    SETTLED_INLINE Progress& progress() const { return *launch.progress; }
    SETTLED_INLINE bool leads_grid() const { return index == 0 && thread_rank() == 0; }
};

} // namespace settled
