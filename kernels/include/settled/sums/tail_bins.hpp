// The fine bins that quantile() and tail_mean() are read from. A value's slot comes from its own
// sign, exponent and leading bits. settled/spec/declaration/tail_bins.py has the same edges.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/platform/abi.hpp"

namespace settled {

constexpr int tail_fraction_bits = 12, tail_octaves = 128;
// On each side of the slot for zero: one for smaller sizes, the octaves', and one for larger sizes.
constexpr u32 tail_side_slots = (tail_octaves << tail_fraction_bits) + 2;
constexpr int tail_dropped_bits = 52 - tail_fraction_bits;
constexpr u64 tail_first_key = u64(1023 - tail_octaves / 2) << tail_fraction_bits;

// Weights and their squares are summed in three words each, in units of 2^-112, rounded up.
constexpr int tail_weight_words = 3, tail_unit_bits = 112;
constexpr double largest_tail_weight = 0x1p32;

SETTLED_INLINE bool is_tail_weight(double weight) {
    return weight >= 0 && weight <= largest_tail_weight;
}

SETTLED_INLINE void add_tail_weight(u64* words, double weight) {
    u64 bits = math::bits_of(weight), size = (bits & ((1ull << 52) - 1)) | 1ull << 52;
    int position = int(bits >> 52) - 1075 + tail_unit_bits;
    if (position < 0) size = ((size - 1) >> lesser(-position, 63)) + 1, position = 0;
    u128 rest = u128(size) << position % 64;
    for (int word = position / 64; rest && word < tail_weight_words; ++word) {
        u64 part = u64(rest);
        rest = (rest >> 64) + (part && atomic_add(words[word], part) > ~part);
    }
}

// A value that many samples share would have all threads queue for one word. So each block counts
// the first slots that it meets in a table of its own: a tag for each entry, then the counts.
constexpr u32 tail_cache_entries = SETTLED_GPU ? 1 << 9 : 1 << 16;

SETTLED_INLINE u32* tail_cache(const Block& block) { return block.staged - 2 * tail_cache_entries; }

SETTLED_INLINE void count_in_tail(const Block& block, u32 word) {
    u32 entry = SETTLED_GPU ? word * 0x9E3779B1u >> 23 : word % tail_cache_entries;
    u32 &tag = tail_cache(block)[entry], &count = tail_cache(block)[tail_cache_entries + entry];
    u32 held = load(tag);
    if (__builtin_expect(!held, false)) {
        atomic_replace(tag, 0u, word + 1);
        held = load(tag);
    }
    if (held != word + 1) atomic_add(block.launch.tail_bins[word], 1ull);
    else if (block_atomic_add(count, 1u) == none32)
        atomic_add(block.launch.tail_bins[word], 1ull << 32);
}

// For all threads of a block.
SETTLED_INLINE void clear_tail_cache(const Block& block) {
    for (u32 i = thread_rank(); i < 2 * tail_cache_entries; i += block_threads())
        tail_cache(block)[i] = 0;
}

SETTLED_INLINE void hand_in_tail_cache(const Block& block) {
    block_sync();
    u32 *tags = tail_cache(block), *counts = tags + tail_cache_entries;
    for (u32 i = thread_rank(); i < tail_cache_entries; i += block_threads()) {
        if (!tags[i]) continue;
        atomic_add(block.launch.tail_bins[tags[i] - 1], u64(counts[i]));
        tags[i] = counts[i] = 0;
    }
}

struct Edges {
    double low, high;
};

// The bins are of (value - origin) * scale.
struct TailSpec {
    int component;
    u32 first_word;
    double origin, scale;
    bool whole, weighted; // `whole` values are integers
    double highest;       // of the output's range, if it has one; otherwise infinite

    SETTLED_INLINE u32 slot_of(double value) const {
        double x = (value - origin) * scale;
        i64 key = i64(math::bits_of(math::fabs(x)) >> tail_dropped_bits) - i64(tail_first_key);
        u32 size = x == 0 ? 0 : u32(greater(lesser<i64>(key + 2, tail_side_slots), 1ll));
        return x < 0 ? tail_side_slots - size : tail_side_slots + size;
    }

    SETTLED_INLINE Edges edges(u32 slot) const {
        bool negative = slot < tail_side_slots;
        u32 size = negative ? tail_side_slots - slot : slot - tail_side_slots;
        double near = start_of(size), far = start_of(size + 1);
        if (whole && size) near = math::ceil(near), far = math::ceil(far) - 1;
        if (negative) return {origin - far / scale, origin - near / scale};
        return {origin + near / scale, origin + far / scale};
    }

    SETTLED_INLINE u64* words_of(const Launch& launch, u32 slot) const {
        return launch.tail_bins + first_word + slot * (weighted ? 2 * tail_weight_words : 1);
    }

    SETTLED_INLINE void count(const Block& block, double value, double weight) const {
        if (!weighted) return count_in_tail(block, first_word + slot_of(value));
        if (weight == 0) return;
        u64* words = words_of(block.launch, slot_of(value));
        add_tail_weight(words, weight);
        add_tail_weight(words + tail_weight_words, weight * weight);
    }

  private:
    static SETTLED_INLINE double start_of(u32 size) {
        if (size < 2) return 0;
        if (size > tail_side_slots) return math::infinity<double>();
        return math::from_bits<double>((tail_first_key + size - 2) << tail_dropped_bits);
    }
};

} // namespace settled
