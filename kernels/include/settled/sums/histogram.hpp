// Histograms of outputs. Slot 0 is the underflow, and slot bins + 1 the overflow.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/math/exponential.hpp"
#include "settled/platform/abi.hpp"
#include "settled/sums/bins.hpp"
#include "settled/sums/weighted_bins.hpp"

namespace settled {

// A line through the value, or its logarithm in base 2, that rises from 0 in the middle of the
// first slot to 1 in the middle of the last. settled/engines/native/generated/slot_guess.py bounds
// its error.
struct SlotGuess {
    float slope, intercept;
    float sure_within; // of a slot's middle, in slots; zero where there is no such bound
};

struct HistogramSpec {
    u32 first_bin;
    u32 first_weighted; // none32 without a weight
    u32 bins;
    bool logarithmic;
    double lowest, highest;
    SlotGuess guess;

    template <class Value, class Weight>
    SETTLED_INLINE void count(const Block& block, Value value, Weight weight, bool wanted) const {
        u32 slot = slot_of(value), bin = first_bin + slot;
        if (!wanted) return;
        if (first_bin + bins + 2 <= always_staged_bins) count_quickly(block, bin);
        else if (first_bin < u32(block.launch.staged_bins)) add_to_staged_bin(block, bin, 1);
        else add_wide(block.launch.bins[bin], 1, 0);
        if (first_weighted != none32) add_weight(block, first_weighted + slot, weight);
    }

  private:
    template <class Value> SETTLED_INLINE u32 slot_of(Value value) const {
        // Integers often lie on the edges of linear bins.
        if (guess.sure_within > 0 && (logarithmic || Value(0.5) == 0.5)) {
            float x = logarithmic ? rough_log2(float(value)) : float(value);
            float share = saturate(math::fma(x, guess.slope, guess.intercept));
            float rounded = math::fma(share, float(bins + 1), math::rounder<float>);
            float off_middle = math::fma(share, float(bins + 1), math::rounder<float> - rounded);
            if (__builtin_expect(math::fabs(off_middle) < guess.sure_within, true))
                return math::bits_of(rounded) - math::bits_of(+math::rounder<float>);
        }
        return exact_slot_of(double(value));
    }

    SETTLED_INLINE u32 exact_slot_of(double value) const {
        if (!(value >= lowest)) return 0; // a NaN too, which fails the chunk
        if (value > highest) return bins + 1;
        double position = logarithmic
                              ? math::log(value / lowest) * bins / math::log(highest / lowest)
                              : (value - lowest) * bins / (highest - lowest);
        return 1 + lesser(u32(position), bins - 1);
    }

    // Backends differ in these two, which is harmless: a guess is taken only where it is right.
    static SETTLED_INLINE float rough_log2(float x) {
#if SETTLED_GPU
        asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
        return x;
#else
        return math::log2(x);
#endif
    }

    // Into [0, 1], and a NaN to 0.
    static SETTLED_INLINE float saturate(float x) {
#if SETTLED_GPU
        return __saturatef(x);
#else
        return x > 0 ? lesser(x, 1.0f) : 0;
#endif
    }
};

} // namespace settled
