// Where a translated model keeps what has no fixed size: one heap for each thread.
#pragma once
#include "settled/model/sample.hpp"
#include "settled/platform/abi.hpp"
#include "settled/python/heap.hpp"

namespace settled::py {

// Compilers know that words of different regions are different words.
template <int Region, class T> struct Word {
    static_assert(sizeof(T) <= 8);
    T value;
};

// All its state is in its memory, so each function can make its own.
struct Arena {
    SETTLED_INLINE explicit Arena(const Element& s) {
        const Block& block = s.effects.block;
        const Progress& progress = block.progress();
        const u32 thread = block.index * block_threads() + thread_rank();
        const u64 first = thread * fixed(progress.arena_words);
        heap.memory = global((char*)(fixed(progress.arenas) + 8 * first));
    }

    SETTLED_INLINE void clear() const { heap.clear(); }

    // Only `word<Region, T>(address).value`, written out, tells the compiler the region.
    template <int Region, class T> SETTLED_INLINE Word<Region, T>& word(i64 address) const {
        return *(Word<Region, T>*)heap.pointer(address);
    }

    // Gives zero after failing the sample. A block lives while a root, or a word of a live block
    // that holds addresses, is the address of one of its words or of the one after them.
    template <class... Roots>
    SETTLED_INLINE i64 allocate(Element& s, u32 fault, i64 words, bool holds_addresses,
                                Roots... roots) const {
        if (__builtin_expect(!heap.has_room(words), false)) {
            const i64 listed[] = {i64(roots)..., 0};
            make_room(heap, s.effects.block.progress(), words, listed, sizeof...(roots));
            if (!heap.has_room(words)) {
                s.effects.fail_cheaply(Cause::python, fault, double(words));
                return 0;
            }
        }
        return heap.cut(u32(words), holds_addresses);
    }

    // The two stretches may overlap.
    SETTLED_INLINE void copy(i64 to, i64 from, i64 words) const {
        compiler_barrier();
#if SETTLED_GPU
        const i64 first = to < from ? 0 : words - 1, step = to < from ? 1 : -1;
        for (i64 i = first; words-- > 0; i += step) heap.raw(to + i) = heap.raw(from + i);
#else
        if (words > 0) __builtin_memmove(heap.pointer(to), heap.pointer(from), 8 * words);
#endif
        compiler_barrier();
    }

    // Takes a dead block back at once, if it is the latest.
    SETTLED_INLINE void release(i64 address, i64 words) const { heap.release(address, words); }

  private:
    Heap heap;

    // If it asks for larger arenas, the host undoes the launch and repeats it (launcher.py).
    static SETTLED_COLD void make_room(Heap heap, Progress& progress, u64 words, const i64* roots,
                                       int count) {
        const u64 wanted = heap.make_room(words, roots, count, progress.arena_words);
        if (wanted) atomic_max(progress.wanted_arena_words, wanted);
    }
};

} // namespace settled::py
