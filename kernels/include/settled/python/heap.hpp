// One thread's garbage-collected memory. Blocks lie end to end, each a header and then its words,
// and never move. They are cut from one hole at a time.
//
// Nothing here depends on how much memory there is until it runs out, nor on what earlier samples
// left in it. So a sample that is too large is so on every backend.
#pragma once
#include "settled/platform/primitives.hpp"

namespace settled::py {

// A place is the number of a word, and an address is a place plus bias.
struct Heap {
    // As a double it is 2.7e154. Multiplied by a word's size it vanishes, and so costs nothing.
    static constexpr u64 bias = 3ull << 61;
    // Blocks are collected when they fill the extent, which doubles as the live ones need.
    static constexpr u32 first_extent = 2 << 10, last_extent = 32 << 20;
    // A sample may keep 64 MiB. Its lists have up to as much room to spare, and leave holes behind.
    static constexpr u32 largest_block = 8 << 20, most_live = 2 * largest_block;

    char* memory;

    // The heap's state, its blocks, and the collector's cards.
    static constexpr u64 words_for(u32 extent) { return first_block + extent + extent / card; }

    SETTLED_INLINE void* pointer(u64 address) const { return memory + i64(address * 8); }
    SETTLED_INLINE u64& raw(u64 address) const { return *(u64*)pointer(address); }

    SETTLED_INLINE void clear() const {
        compiler_barrier();
        hole() = {first_block, first_block + first_extent};
        room() = {first_extent, 0};
    }

    SETTLED_INLINE bool has_room(u64 words) const {
        return words <= largest_block && words < hole().end - hole().top;
    }

    // Only if it has_room(). Stale addresses would keep garbage alive, so they are wiped.
    SETTLED_INLINE u64 cut(u32 words, bool holds_addresses) const {
        const u32 block = hole().top;
        hole().top = block + words + 1;
        header(block) = {(words + 1) | (holds_addresses ? scanned : 0), 0};
        if (holds_addresses) {
            for (u32 i = 0; i < words; ++i) raw(u64(block) + 1 + i) = 0;
            compiler_barrier();
        }
        return bias + block + 1;
    }

    SETTLED_INLINE void release(u64 address, u64 words) const {
        compiler_barrier();
        if (address + words == bias + hole().top) hole().top = u32(address - 1);
    }

    // Afterwards it has_room(), unless the sample has taken too much. Or else `capacity` is
    // too small: then this gives how many words of memory it needs, and otherwise zero.
    SETTLED_INLINE u64 make_room(u64 words, const i64* roots, int count, u64 capacity) const {
        if (words > largest_block) return 0;
        const u32 size = u32(words) + 1;
        compiler_barrier();
        close_hole();
        if (open_hole(size, false)) return 0;

        const u32 unused = deal_cards();
        mark(roots, count);
        const Swept swept = sweep();
        u32 extent = room().extent;
        // A quarter of the extent or more is handed out between collections, which pays for them.
        if (unused > size + extent / 4 && extent < last_extent) extent *= 2;
        while (swept.live + size > extent / 2 && extent < last_extent) extent *= 2;
        if (first_block + extent - swept.end < size && extent < last_extent &&
            !find_hole(size, true))
            extent *= 2;
        const bool fits = words_for(extent) <= capacity;
        if (fits) room().extent = extent;
        add_hole(swept.end, end());
        if (fits && swept.live <= most_live) open_hole(size, true);
        compiler_barrier();
        return fits ? 0 : words_for(extent);
    }

  private:
    struct alignas(8) Hole {
        u32 top, end;
    };
    struct alignas(8) Room {
        u32 extent, classes; // a bit for each class that has holes
    };
    struct alignas(8) Header {
        u32 tag;  // the size with the header, and flags
        u32 next; // hole of its class, or block that is yet to be scanned; zero at the end

        SETTLED_INLINE u32 size() const { return tag & (vacant - 1); }
    };
    // Says which block a place is in.
    struct alignas(8) Card {
        u32 starts;  // a bit for each of its places that has a header
        u32 earlier; // the block of its first place
    };
    struct Swept {
        u32 live, end; // words, and the place after the last of them
    };

    static constexpr u32 vacant = 1u << 29, scanned = 1u << 30, marked = 1u << 31;
    static constexpr u32 card = 32, first_block = 32;
    static constexpr u32 useful_classes = ~0u << 3; // holes of 8 words or more

    template <class T> SETTLED_INLINE T& as(u32 place) const { return *(T*)pointer(place); }
    SETTLED_INLINE Hole& hole() const { return as<Hole>(0); }
    SETTLED_INLINE Room& room() const { return as<Room>(1); }
    // Class k has the holes of 2^k words, up to twice as many.
    SETTLED_INLINE u32& first_of(int size_class) const { return header(2 + size_class).next; }
    SETTLED_INLINE Header& header(u32 block) const { return as<Header>(block); }
    SETTLED_INLINE u32 end() const { return first_block + room().extent; }
    SETTLED_INLINE Card& card_of(u32 place, u32 end) const {
        return as<Card>(end + (place - first_block) / card);
    }
    static SETTLED_INLINE int class_of(u32 size) { return 31 - leading_zeros(size); }

    SETTLED_INLINE void add_hole(u32 begin, u32 end) const {
        if (begin == end) return;
        const int own = class_of(end - begin);
        header(begin) = {(end - begin) | vacant, room().classes >> own & 1 ? first_of(own) : 0};
        first_of(own) = begin;
        room().classes |= 1u << own;
    }

    SETTLED_INLINE void close_hole() const {
        add_hole(hole().top, hole().end);
        hole() = {0, 0};
    }

    // The link to a small hole that is large enough. A thorough search misses none, and is slow.
    SETTLED_INLINE u32* find_hole(u32 size, bool thorough) const {
        const int own = class_of(size);
        const u32 classes = room().classes >> own;
        if (classes & 1) {
            u32* link = &first_of(own);
            while (thorough && *link && header(*link).size() < size) link = &header(*link).next;
            if (*link && header(*link).size() >= size) return link;
        }
        return classes > 1 ? &first_of(own + trailing_zeros(classes & ~1u)) : nullptr;
    }

    SETTLED_INLINE bool open_hole(u32 size, bool thorough) const {
        u32* link = find_hole(size, thorough);
        if (!link) return false;
        const Header found = header(*link);
        hole() = {*link, *link + found.size()};
        *link = found.next;
        const int own = class_of(found.size());
        if (!first_of(own)) room().classes &= ~(1u << own);
        // Smaller blocks should fill smaller holes. One that lasts would split this one for good.
        const u32 rest = hole().top + size, smaller = (1u << class_of((hole().end - rest) | 1)) - 1;
        if (room().classes & smaller & useful_classes) {
            add_hole(rest, hole().end);
            hole().end = rest;
        }
        return true;
    }

    // Gives how many words are in holes.
    SETTLED_INLINE u32 deal_cards() const {
        const u32 last = end();
        u32 unused = 0, block = first_block, latest = first_block;
        SETTLED_ROLLED
        for (u32 place = first_block; place < last; place += card) {
            Card dealt{0, latest};
            while (block < place + card) {
                const Header found = header(block);
                dealt.starts |= 1u << block % card;
                unused += found.tag & vacant ? found.size() : 0;
                latest = block;
                block += found.size();
            }
            card_of(place, last) = dealt;
        }
        return unused;
    }

    // The blocks that wait to be scanned are linked through their headers.
    SETTLED_INLINE void mark(const i64* roots, int count) const {
        const u32 last = end();
        u32 waiting = 0;
        auto reach = [&](u64 address) SETTLED_INLINE_LAMBDA {
            // A block's addresses go from its first word to one past its last.
            if (address - 1 - bias - first_block >= last - first_block) return;
            const u32 place = u32(address - 1);
            const Card dealt = card_of(place, last);
            const u32 starts = dealt.starts << (card - 1 - place % card);
            const u32 block = starts ? place - leading_zeros(starts) : dealt.earlier;
            Header& found = header(block);
            if (found.tag & (marked | vacant)) return;
            found = {found.tag | marked, waiting};
            if (found.tag & scanned) waiting = block;
        };
        SETTLED_ROLLED
        for (int i = 0; i < count; ++i) reach(roots[i]);
        while (waiting) {
            const u32 block = waiting, size = header(block).size();
            waiting = header(block).next;
            SETTLED_ROLLED
            for (u32 i = 1; i < size; ++i) reach(raw(block + i));
        }
    }

    // What follows the last live block is not made a hole yet, as the extent may grow.
    SETTLED_INLINE Swept sweep() const {
        const u32 last = end();
        Swept swept{0, first_block};
        room().classes = 0;
        for (u32 block = first_block, size; block < last; block += size) {
            Header& found = header(block);
            size = found.size();
            if (!(found.tag & marked)) continue;
            found.tag &= ~marked;
            add_hole(swept.end, block);
            swept = {swept.live + size, block + size};
        }
        return swept;
    }
};

} // namespace settled::py
