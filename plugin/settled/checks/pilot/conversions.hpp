// Goes before a model whose conversions to integers the pilot watches.
namespace settled_pilot {

// The largest value that a place's conversion has changed, and whether its type was unsigned.
struct Loss {
    double value, wraps;
};

extern "C" {
__attribute__((visibility("default"))) Loss settled_losses[SETTLED_WATCHED];
}

template <class To> constexpr void check(long double value, int place) {
    using Limits = std::numeric_limits<To>;
    if constexpr (Limits::is_integer && !settled::same<To, bool>) {
        if (value <= Limits::lowest() - 1.0L || value >= Limits::max() + 1.0L) {
            Loss& loss = settled_losses[place];
            if (value * value > loss.value * loss.value) loss = {double(value), !Limits::is_signed};
        }
    }
}

template <class From> struct Watched {
    From value;
    int place;

    template <class To, class = decltype(To(1) * 1.0L)> constexpr operator To() const {
        check<To>((long double)value, place);
        return To(value);
    }
};

template <class From> constexpr Watched<From> watched(From value, int place) {
    return {value, place};
}

#define SETTLED_UPDATE(sign, update)                                                               \
    template <class To, class From> constexpr To& operator update(To& left, Watched<From> right) { \
        check<To>((long double)left sign right.value, right.place);                                \
        return left update right.value;                                                            \
    }
SETTLED_UPDATE(+, +=)
SETTLED_UPDATE(-, -=)
SETTLED_UPDATE(*, *=)

} // namespace settled_pilot
