void sample(const Params& p, Sample& s) {
    // Returns are in base 2, whose exponential is the cheapest.
    constexpr float log2_e = 1.44269504f;
    float drift = (p.rate - 0.5f * p.volatility * p.volatility) / p.steps * log2_e;
    float path[Params::steps];
    s.brownian(path);
    for (int i = 0; i < p.steps; ++i)
        path[i] = exp2(fma(p.volatility * log2_e, path[i], drift * (i + 1))) - 1;
    float total = 0;
    for (float gain : path) total += gain;
    s.out.price = exp(-p.rate) * max(total * (p.spot / p.steps) + (p.spot - p.strike), 0.0f);
}
