template <class T> T real(Law law, T a, T b, Sample& s) {
    static_assert(sizeof s.beta(a, 1) == sizeof a && sizeof s.lognormal(0, a) == sizeof a);
    switch (law) {
    case Law::lognormal: return s.lognormal(a, b);
    case Law::beta: return s.beta(a, b);
    case Law::chisquare: return s.chisquare(a);
    case Law::standard_t: return s.standard_t(a);
    case Law::weibull: return s.weibull(a);
    case Law::log_gamma: return s.log_gamma(a);
    default: return 0;
    }
}

template <class Digits> int64_t number_of(const Digits& digits) {
    int64_t number = 0;
    for (int digit : digits) number = 10 * number + digit;
    return number;
}

int64_t whole(const Params& p, Sample& s) {
    int digits[] = {0, 1, 2, 3};
    std::array<int, 4> order;
    switch (p.law) {
    case Law::binomial: return s.binomial(int64_t(p.a), p.b);
    case Law::geometric: return s.geometric(p.a);
    case Law::integers: return s.integers(int64_t(p.a), int64_t(p.b));
    case Law::shuffle:
        if (p.a == 4) s.shuffle(digits);
        else s.shuffle(digits, int(p.a));
        return number_of(digits);
    case Law::permutation: s.permutation(order); return number_of(order);
    default: return 0;
    }
}

void sample(const Params& p, Sample& s) {
    double value = p.single ? real<float>(p.law, p.a, p.b, s) : real(p.law, p.a, p.b, s);
    s.emit({value, whole(p, s)});
}
