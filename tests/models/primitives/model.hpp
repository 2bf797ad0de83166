// Gives one chosen word a number of times, then ordinary ones.
struct Scripted {
    uint32_t word, extra;
    int left;
    settled::Sfc32 rest;
    uint32_t next() { return left-- > 0 ? word : rest.next(); }
    uint32_t spare() const { return settled::as_spare(extra); }
};

struct Forced : settled::Draws<Forced, Scripted> {
    Forced(uint64_t word, uint64_t extra)
        : Draws{{uint32_t(word), uint32_t(extra), 4, {1, 2, 3, 4}}} {}
    void fail(const char*) {}
};

void sample(const Params& p, Sample& s) {
    const Array<uint64_t>& in = p.input;
    if (p.test == Test::philox) {
        settled::Sfc32 x =
            settled::seed_stream(in[5] << 32 | in[4], in[1] << 32 | in[0], in[2], in[3]);
        const uint32_t words[] = {x.a, x.b, x.c, x.counter};
        for (uint32_t word : words) s.emit({word, 0});
    } else if (p.test == Test::sfc32) {
        settled::Sfc32 generator{0, 0, 0, 1};
        for (int i = 0; i < 20; ++i) s.emit({generator.next(), 0});
    } else if (p.test == Test::extremes) {
        const double weights[] = {0, 1, 1, 0};
        auto forced = [&] { return Forced(in[0], in[1]); };
        const double values[] = {forced().uniform(),
                                 forced().uniform<double>(),
                                 forced().exponential(),
                                 forced().exponential<double>(),
                                 forced().normal(),
                                 forced().normal<double>(),
                                 double(forced().below(6)),
                                 double(forced().below(6000000000ll)),
                                 double(forced().bernoulli(0)),
                                 double(forced().bernoulli(1)),
                                 forced().gamma(2.5f),
                                 forced().gamma(0.5),
                                 double(forced().poisson(3)),
                                 double(forced().poisson(300)),
                                 double(forced().choice(weights))};
        for (double value : values) s.emit({0, value});
    } else if (p.test == Test::modular) {
        uint64_t a = in[3 * s.index], b = in[3 * s.index + 1], modulus = in[3 * s.index + 2];
        s.emit({mulmod(a, b, modulus), 0});
        s.emit({powmod(a, b, modulus), 0});
    } else if (p.test == Test::normal_at) {
        Forced forced(in[2 * s.index], in[2 * s.index + 1]);
        s.emit({0, forced.normal()});
    }
}
