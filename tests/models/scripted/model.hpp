struct Listed {
    const uint32_t* words;
    uint32_t extra, used = 0;
    uint32_t next() { return used < 4 ? words[used++] : 0x80000000u; }
    uint32_t spare() const { return settled::as_spare(extra); }
};

struct Forced : settled::Draws<Forced, Listed> {
    Forced(const Params& p, uint64_t sample) : Draws{{&p.words[4 * sample], p.spare}} {}
    void fail(const char*) {}
};

void sample(const Params& p, Sample& s) {
    double a = p.a[s.index];
    Forced pair(p, s.index);
    double first = pair.normal<double>();
    double second = pair.normal<double>();
    s.emit({first, second, Forced(p, s.index).poisson(a), Forced(p, s.index).bernoulli(a),
            Forced(p, s.index).bernoulli(float(a))});
}
