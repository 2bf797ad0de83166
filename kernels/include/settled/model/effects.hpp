// What a sample does besides setting its outputs: it fails, tallies and emits.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/platform/abi.hpp"
#include "settled/sums/bins.hpp"

namespace settled {

// Only a trace reads the details and the hash, so the compiler drops them from the sampling loop.
struct Effects {
    const Block& block;
    bool tallying;
    Cause cause = Cause::none;
    Cause first_cause = Cause::none;
    u32 subject = 0; // which output component or tally
    double value = 0;
    const char* text = "";
    u64 hash = 0;
    int variant = 0; // counted from one. A variant neither tallies nor emits

    SETTLED_INLINE bool failed() const { return cause != Cause::none; }

    SETTLED_INLINE void fail(Cause why, u32 what = 0, double seen = 0, const char* words = "") {
        if (failed()) return;
        cause = first_cause = why;
        subject = what;
        value = seen;
        text = words;
    }

    // The same for a trace. The sampling loop is left with one assignment, and no test before it.
    SETTLED_INLINE void fail_cheaply(Cause why, u32 what, double seen) {
        fail(why, what, seen);
        cause = why;
    }

    SETTLED_INLINE void witness(double seen) {
        u64 bits = math::isnan(seen) ? 0 : math::bits_of(seen);
        hash = (hash ^ bits ^ bits >> 32) * 0x9E3779B97F4A7C15ull + 1;
        hash ^= hash >> 29;
    }
};

namespace declared {
SETTLED_INLINE double per_resolution(int tally); // the model's declaration defines it
}

// A tally as one sample sees it: add(index, ..., weight).
template <int Rank, int Number> struct Tally {
    Tally() = default;
    Tally(const Tally&) = delete;

    template <class... Arguments> SETTLED_INLINE void add(Arguments... arguments) {
        static_assert(sizeof...(arguments) == Rank + 1,
                      "add() takes one integer index for each axis of the tally, then a weight");
        if (is_staged<0>(arguments...)) add_staged<0>(0, arguments...);
        else add_from<0>(0, arguments...);
    }

  private:
    // A sample's tallies, a byte each, lie right after its Effects. A stored pointer would make
    // the sample refer to itself, and compilers would then keep all of it out of registers.
    SETTLED_INLINE Effects& owner() { return *(Effects*)((char*)this - Number - sizeof(Effects)); }
    SETTLED_INLINE const TallyShape& shape() { return owner().block.launch.tallies[Number]; }

    // A staged tally is small, so its bins can be checked and numbered in 32 bits.
    template <int Axis, class Index, class... Rest>
    SETTLED_INLINE bool is_staged(Index index, Rest... rest) {
        if constexpr (sizeof...(rest) == 0) return true;
        else
            return ((sizeof index <= 4 ? u32(index) : u64(index)) < shape().staged_extent[Axis]) &
                   is_staged<Axis + 1>(rest...);
    }

    template <int Axis, class Next, class... Rest>
    SETTLED_INLINE void add_staged(u32 bin, Next next, Rest... rest) {
        if constexpr (sizeof...(rest) > 0)
            add_staged<Axis + 1>(bin * shape().staged_extent[Axis] + u32(next), rest...);
        else
            weigh(bin, next, [&](i64 units) {
                add_to_staged_bin(owner().block, u32(shape().first_bin) + bin, units);
            });
    }

    template <int Axis, class Index, class Next, class... Rest>
    SETTLED_INLINE void add_from(u64 bin, Index index, Next next, Rest... rest) {
        static_assert(Index(0.5) != 0.5, "a tally's index is an integer");
        u64 extent = shape().extent[Axis];
        if (u64(index) < extent) add_from<Axis + 1>(bin * extent + u64(index), next, rest...);
        else owner().fail(Cause::tally_index, Number * max_tally_rank + Axis, double(index));
    }

    template <int Axis> SETTLED_INLINE void add_from(u64 bin, double weight) {
        Bin& whole = owner().block.launch.bins[shape().first_bin + bin];
        weigh(bin, weight, [&](i64 units) { add_wide(whole, u64(units), u64(units >> 63)); });
    }

    template <class Add> SETTLED_INLINE void weigh(u64 bin, double weight, Add&& add) {
        Effects& effects = owner();
        double scaled = weight * declared::per_resolution(Number), units = math::rint(scaled);
        if (!(math::fabs(scaled) < 0x1p62))
            return effects.fail(Cause::tally_weight, Number, weight);
        effects.witness(double(bin));
        effects.witness(weight);
        if (!effects.tallying || effects.variant) return;
        if (math::fabs(units - scaled) > 1e-3 * math::fabs(scaled)) {
            atomic_add(effects.block.progress().coarse_weights, 1ull);
        }
        add(i64(units));
    }
};

} // namespace settled
