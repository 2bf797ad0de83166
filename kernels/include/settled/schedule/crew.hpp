// A sample that many threads work on together: a block (Team) or the whole grid (Grid).
// Outside the parallel loops, all its threads run the same code on the same values.
#pragma once
#include "settled/model/declared.hpp"
#include "settled/model/effects.hpp"
#include "settled/model/sample.hpp"
#include "settled/platform/abandon.hpp"
#include "settled/platform/abi.hpp"
#include "settled/platform/barrier.hpp"
#include "settled/platform/printing.hpp"
#include "settled/random/generator.hpp"
#include "settled/schedule/cursor.hpp"
#include "settled/schedule/reduction.hpp"
#include "settled/schedule/trace.hpp"
#include "settled/stats/accumulator.hpp"
#include "settled/stats/totals.hpp"
#include "settled/sums/output_sums.hpp"

namespace settled {

struct BlockScope {
    static SETTLED_INLINE u32 rank(const Block&) { return crew_rank(); }
    static SETTLED_INLINE u32 size(const Block&) { return crew_threads(); }
    static SETTLED_INLINE void sync(const Block&) { sync_or_leave(); }
    static SETTLED_INLINE u64& mail(const Block& block) { return *(u64*)reduction_memory(block); }

    template <class Combine, class Term>
    static SETTLED_INLINE auto reduce(const Block& block, int n, Combine combine, Term&& term) {
        auto result = reduce_in_block(block, n, combine, term);
        if (declared::checks_indices()) sync_or_leave();
        return result;
    }
};

struct GridScope {
    // A reduction goes by groups of this many terms, whose results start the pool.
    static constexpr int group_terms = 1 << 14;
    static constexpr u64 pool_bytes = 8 * ((1ull << 31) / group_terms);

    static SETTLED_INLINE u32 rank(const Block& block) {
        return block.index * block_threads() + thread_rank();
    }
    static SETTLED_INLINE u32 size(const Block& block) { return block.count * block_threads(); }
    static SETTLED_INLINE void sync(const Block& block) { grid_sync(block); }
    static SETTLED_INLINE u64& mail(const Block& block) { return block.progress().claimed; }

    template <class Combine, class Term>
    static SETTLED_INLINE auto reduce(const Block& block, int n, Combine combine, Term&& term) {
        using T = decltype(+term(0));
        T* results = (T*)block.launch.pool;
        int groups = int((i64(greater(n, 0)) + group_terms - 1) / group_terms);
        sync(block);
        for (int group = block.index; group < groups; group += block.count) {
            int first = group * group_terms;
            T result = reduce_in_block(block, lesser(n - first, +group_terms), combine,
                                       [&](int i) { return term(first + i); });
            if (thread_rank() == 0) results[group] = result;
        }
        sync(block);
        return reduce_in_block(block, groups, combine, [&](int group) { return results[group]; });
    }
};

// A loop's body takes (int i), or (int i, Element& e) to draw, tally or fail.
template <class Body>
SETTLED_INLINE auto call_body(Body& body, int i, Element& element, int)
    -> decltype(body(i, element)) {
    return body(i, element);
}
template <class Body> SETTLED_INLINE auto call_body(Body& body, int i, Element&, long) {
    return body(i);
}

template <class Scope> struct Crew : Sample {
    SETTLED_INLINE Crew(const Block& block, u64 number, bool acts, model::Outputs& place)
        : Sample(block, seed_stream(block.launch.key, number), number,
                 acts && Scope::rank(block) == 0, &place),
          elements_tally(acts && number >= block.launch.tally_from), element_fault{block, false} {}

    // Runs body for i = 0 to n - 1 in any order, between two barriers.
    template <class Body> SETTLED_INLINE void for_each(int n, Body&& body) {
        const Block& block = effects.block;
        begin_loop();
        Scope::sync(block);
        each_of_own(Scope::rank(block), Scope::size(block), n, [&](int own) {
            // The compiler would drop a fact that it can work out, and not work it out again for a
            // loop inside the body.
            int i = int(opaque(u32(own)));
            assume(i >= 0 && i < n);
            run_element([&](int at, Element& e) { return call_body(body, at, e, 0), 0; }, i);
        });
        Scope::sync(block);
    }

    // The way to write to the workspace outside a loop.
    template <class Body> SETTLED_INLINE void once(Body&& body) {
        for_each(1, [&](int) { body(); });
    }

    template <class Term> SETTLED_INLINE auto sum(int n, Term&& term) {
        return reduce(n, Add{}, term);
    }
    template <class Term> SETTLED_INLINE auto min(int n, Term&& term) {
        return reduce(n, Least{}, term);
    }
    template <class Term> SETTLED_INLINE auto max(int n, Term&& term) {
        return reduce(n, Greatest{}, term);
    }
    template <class Term> SETTLED_INLINE bool any(int n, Term&& term) { return max(n, term) != 0; }

    // The rest is the engine's.

    // For a loop that makes no draw: later loops get the streams that they would have without it.
    SETTLED_INLINE void spare_next_streams() { ++spared; }

    SETTLED_INLINE void begin_variant(int variant) {
        Sample::begin_variant(variant);
        spared = loop;
    }

    // Each thread knows only the faults of its own elements.
    SETTLED_INLINE bool saw_element_fault() const { return element_fault.failed(); }

    // Reports the first fault in the model's own order, whichever thread saw it.
    SETTLED_INLINE void record_first_fault() {
        Progress& progress = effects.block.progress();
        if (saw_element_fault()) atomic_min(progress.fault_order, fault_order);
        Scope::sync(effects.block);
        if (saw_element_fault() && fault_order == load(progress.fault_order))
            record_fault(element_fault);
    }

  private:
    bool elements_tally;
    bool failed_before_loop = false;
    u32 loop = 0, spared = 0;
    Effects element_fault;
    u64 fault_order = none64;

    SETTLED_INLINE void begin_loop() {
        ++loop;
        failed_before_loop = effects.failed();
    }

    template <class Body> SETTLED_INLINE auto run_element(Body&& body, int i) {
        const Block& block = effects.block;
        Element element(
            block, seed_stream<element_rounds>(block.launch.key, number(), loop - spared, u32(i)),
            elements_tally && !effects.variant);
        auto result = call_body(body, i, element, 0);
        const Effects& seen = element.effects;
        u64 order = u64(loop) << 32 | u32(i);
        if (seen.failed() && !failed_before_loop && order < fault_order) {
            fault_order = order;
            element_fault.cause = Cause::none;
            element_fault.variant = effects.variant;
            element_fault.fail(seen.first_cause, seen.subject, seen.value, seen.text);
        }
        return result;
    }

    template <class Combine, class Term>
    SETTLED_INLINE auto reduce(int n, Combine combine, Term& term) {
        begin_loop();
        return Scope::reduce(effects.block, n, combine,
                             [&](int i) { return run_element(term, i); });
    }
};

// Workspaces are reused, and what an earlier sample left there would depend on the schedule.
template <class Scope>
SETTLED_INLINE void clear_memory(const Block& block, void* memory, u64 bytes) {
    Scope::sync(block);
    for (u64 i = Scope::rank(block); i < bytes / 8; i += Scope::size(block)) ((u64*)memory)[i] = 0;
    Scope::sync(block);
}

constexpr u64 padded(u64 bytes) { return (bytes + 127) / 128 * 128; }

// `finish(crew)` runs one sample to its end.
template <class Scope, class Finish>
SETTLED_INLINE void inspect_crew(const Block& block, Finish&& finish) {
    Inspection wanted(block.launch);
    bool tracing = block.launch.mode == Mode::trace;
    for (u64 number = wanted.first; number < wanted.last; ++number) {
        model::Outputs place;
        Crew<Scope> crew(block, number, tracing, place);
        allow_printing(tracing);
        finish(crew);
        if (Scope::rank(block) == 0) record(crew);
        if (tracing) crew.record_first_fault();
    }
}

template <class Value, int Length> struct ArrayFacts {
    using Item = Value;
    static constexpr int length = Length;
};

// For all threads of a block. The first hands its outputs to the others, a piece at a time.
SETTLED_INLINE void commit_wide_outputs(const Block& block, const model::Outputs& out, u64 number) {
    if (block.launch.mode != Mode::draw) return;
    declared::PerWideOutput<ArrayFacts> arrays;
    declared::visit_wide(arrays, [&](auto facts, auto array, const ComponentSpec& first) {
        using Item = typename decltype(facts)::Item;
        constexpr int piece = reduction_bytes / sizeof(Item);
        Item* handed = (Item*)reduction_memory(block);
        for (int start = 0; start < facts.length; start += piece) {
            int count = lesser(facts.length - start, +piece);
            block_sync();
            for (int i = 0; thread_rank() == 0 && i < count; ++i)
                handed[i] = (out.*array)[start + i];
            block_sync();
            for (int i = thread_rank(); i < count; i += block_threads()) {
                int index = first.index + start + i;
                ComponentTotals& totals = block.launch.totals->components[index];
                if (!within(handed[i], first)) {
                    report_fault(block.progress(), number);
                    continue;
                }
                StrandSums<Item, 1> sums;
                sums.centre_on(totals);
                sums.forget_extremes(0);
                sums.next_strand(0);
                sums.add(0, handed[i], 0);
                sums.fold(0, 0, 1);
                sums.partial(0, 0).commit(own_totals(block).components[index], totals, number);
            }
        }
    });
}

template <class Scope, class Finish>
SETTLED_INLINE void draw_crew_span(const Block& block, const Span& span, Finish&& finish) {
    bool leader = Scope::rank(block) == 0;
    for (;;) {
        Scope::sync(block);
        if (leader) Scope::mail(block) = claim_tile(block, span);
        Scope::sync(block);
        u64 number = Scope::mail(block);
        if (number == none64) return;
        model::Outputs place;
        Crew<Scope> crew(block, number, true, place);
        finish(crew);
        if (crew.saw_element_fault()) report_fault(block.progress(), number);
        if (leader) {
            Accumulator<1, false> sums(*block.launch.totals);
            sums.clear(0);
            sums.add(0, crew, 0);
            sums.fold(block, 0, 0, 1);
            sums.commit_strand(block, 0, number);
        }
        if (Scope::rank(block) < block_threads()) commit_wide_outputs(block, crew.out, number);
    }
}

} // namespace settled
