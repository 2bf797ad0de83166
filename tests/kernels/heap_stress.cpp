// Drives a heap at random, beside a plain model of it. test_heap.py builds and runs this.
#include <cstdlib>
#include <map>
#include <random>
#include <vector>

#include "settled/python/heap.hpp"

using namespace settled;

#define REQUIRE(fact) ((fact) ? void() : (printf("line %d: %s\n", __LINE__, #fact), exit(1)))

constexpr u64 first_words = py::Heap::words_for(py::Heap::first_extent);
constexpr u64 last_words = py::Heap::words_for(py::Heap::last_extent);
static_assert(first_words == FIRST_WORDS && last_words == LAST_WORDS, "the host differs");

// An arena, in memory with one word to spare, which is full of what looks like addresses.
struct Subject {
    u64 capacity, wanted = 0, collections = 0;
    std::vector<u64> memory;
    py::Heap heap;

    Subject(u64 capacity, u64 dirt = 40)
        : capacity(capacity), memory(capacity + 1, heap.bias + dirt), heap{(char*)memory.data()} {
        heap.clear();
    }

    u64 allocate(u64 words, bool holds_addresses, const std::vector<i64>& roots) {
        if (!heap.has_room(words)) {
            ++collections;
            wanted = heap.make_room(words, roots.data(), int(roots.size()), capacity);
        }
        return heap.has_room(words) ? heap.cut(u32(words), holds_addresses) : 0;
    }
};

// What each block should hold, by its address.
struct Model {
    struct Block {
        bool holds_addresses;
        std::vector<u64> words;
    };
    std::map<u64, Block> blocks;
    std::vector<i64> roots = std::vector<i64>(12);

    auto block_of(u64 address) {
        auto after = blocks.upper_bound(address);
        if (after == blocks.begin()) return blocks.end();
        --after;
        return address - after->first <= after->second.words.size() ? after : blocks.end();
    }

    void forget_garbage() {
        std::map<u64, Block> live;
        for (std::vector<u64> found(roots.begin(), roots.end()); !found.empty();) {
            auto block = block_of(found.back());
            found.pop_back();
            if (block == blocks.end() || !live.insert(*block).second) continue;
            const Block& own = block->second;
            if (own.holds_addresses) found.insert(found.end(), own.words.begin(), own.words.end());
        }
        blocks = live;
    }
};

// Gives a hash of the addresses that were handed out, or zero if the arena was too small.
u64 play(Subject& subject, u64 seed) {
    std::mt19937_64 random(seed);
    const auto& heap = subject.heap;
    const u64 longest = 2 << seed % 11;
    Model model;
    u64 hash = 1;
    auto any_word = [&]() -> u64 {
        switch (random() % 8) {
        case 0: return random();
        case 1: return heap.bias + random() % 20000 - 100; // stale, or in a hole, or outside
        case 2: return 0;
        }
        auto block = model.block_of(model.roots[random() % model.roots.size()]);
        if (block == model.blocks.end()) return 0;
        return block->first + random() % (block->second.words.size() + 1);
    };
    for (int step = 0; step < 4000; ++step) {
        const u64 words = random() % (random() % 16 ? 5 : longest);
        const bool holds_addresses = random() % 4, collects = !heap.has_room(words);
        if (collects) model.forget_garbage();
        const u64 address = subject.allocate(words, holds_addresses, model.roots);
        for (auto& [first, block] : model.blocks) {
            for (u64 i = 0; collects && i < block.words.size(); ++i)
                REQUIRE(heap.raw(first + i) == block.words[i]);
            REQUIRE(address + words < first || first + block.words.size() < address);
        }
        if (!address) return 0;
        hash = hash * 0x9E3779B97F4A7C15ull + address;

        Model::Block block{holds_addresses, std::vector<u64>(words)};
        for (u64 i = 0; i < words && (!holds_addresses || i % 64 < 3); ++i)
            heap.raw(address + i) = block.words[i] = any_word();
        if (random() % 8 == 0) {
            heap.release(address, words);
            REQUIRE(subject.allocate(words, false, {}) == address);
            heap.release(address, words);
            continue;
        }
        model.blocks[address] = block;
        if (random() % 4 == 0) model.roots[random() % 12] = address + random() % (words + 1);
        if (random() % 64 == 0) model.roots[random() % 12] = any_word();
        auto holder = model.block_of(any_word());
        if (holder != model.blocks.end() && !holder->second.words.empty()) {
            const u64 i = random() % holder->second.words.size();
            heap.raw(holder->first + i) = holder->second.words[i] = address;
        }
    }
    return hash;
}

// Neither the arena's size nor what it held before changes where blocks go.
void agrees_with_model() {
    int outgrown = 0;
    for (u64 seed = 0; seed < 33; ++seed) {
        Subject large(1 << 20, 77);
        const u64 expected = play(large, seed);
        REQUIRE(expected && large.collections);
        for (u64 capacity = first_words;; ++outgrown) {
            Subject small(capacity);
            const u64 found = play(small, seed);
            REQUIRE(small.memory[capacity] == small.heap.bias + 40);
            REQUIRE(found ? found == expected : small.wanted > capacity);
            if (found) break;
            capacity = small.wanted;
            play(small, seed + 1); // a sample that has failed may go on for a while
        }
    }
    REQUIRE(outgrown > 10);
}

void garbage_stays_in_the_first_arena() {
    Subject subject(first_words);
    std::vector<i64> recent(20);
    for (int i = 0; i < 1000000; ++i) {
        const bool holds_addresses = i % 3;
        const u64 address = subject.allocate(1 + i * 7 % 23, holds_addresses, recent);
        REQUIRE(address);
        // A cycle, or a number that only looks like a link in an endless list.
        subject.heap.raw(address) = holds_addresses ? address : recent[(i + 17) % 20];
        recent[i % 20] = address;
    }
}

void keeps_a_long_list() {
    Subject subject(last_words);
    i64 head = 0, count = 1000000;
    for (i64 i = 0; i < count; ++i) {
        const u64 node = subject.allocate(2, true, {head});
        subject.heap.raw(node) = head, subject.heap.raw(node + 1) = i;
        head = node;
        subject.heap.raw(subject.allocate(9, false, {head})) = 0;
    }
    for (; head; head = subject.heap.raw(head)) REQUIRE(i64(subject.heap.raw(head + 1)) == --count);
    REQUIRE(count == 0);
}

// Blocks that stay must not lie scattered among the places of larger ones that go.
void lasting_blocks_stay_together() {
    for (u64 words : {2, 12, 100}) {
        for (u64 cycle : {40, 1000, 20000}) {
            const u32 live = 20000 * (words + 1) + cycle;
            Subject subject(py::Heap::words_for(lesser(8 * live, 8u << 20)));
            i64 head = 0;
            for (u64 i = 0; i < 20000; ++i) {
                const u64 node = subject.allocate(words, true, {head});
                REQUIRE(node && subject.allocate(i % cycle, false, {head, i64(node)}));
                subject.heap.raw(node) = head;
                head = node;
            }
        }
    }
}

void ends_at_64_mib() {
    Subject subject(last_words);
    const u64 all = (64 << 20) / 8;
    for (u64 words : {all + 1, none64, 1ull << 32}) REQUIRE(!subject.allocate(words, false, {}));
    i64 list = 0;
    for (u64 room = 4; room <= all; room *= 2) {
        list = subject.allocate(room, false, {list});
        REQUIRE(list);
    }
    std::vector<i64> kept;
    while (const i64 block = subject.allocate(1 << 20, false, kept)) kept.push_back(block);
    REQUIRE(kept.size() > 16 && kept.size() < 32 && !subject.wanted);
    REQUIRE(subject.allocate(all, false, {}));
}

int main() {
    agrees_with_model();
    garbage_stays_in_the_first_arena();
    keeps_a_long_list();
    lasting_blocks_stay_together();
    ends_at_64_mib();
}
