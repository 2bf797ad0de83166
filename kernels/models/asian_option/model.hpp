void sample(const Params& p, Sample& s) {
    // Returns are in base 2, whose exponential is the cheapest.
    constexpr float log2_e = 1.44269504f;
    float dt = p.maturity / p.steps;
    float drift = (p.rate - 0.5f * p.volatility * p.volatility) * dt * log2_e;
    float diffusion = p.volatility * sqrt(dt) * log2_e;

    // Horner's rule for the sum of the fixings, g1 (1 + g2 (1 + ...)): the last step is drawn
    // first.
    float total = 0;
#pragma unroll 8
    for (int step = 0; step < p.steps; ++step) {
        float growth = exp2(fma(diffusion, s.normal(), drift));
        total = fma(growth, total, growth);
    }
    float gain = total * (p.spot / p.steps) - p.strike;
    s.out.price =
        exp2(-p.rate * p.maturity * log2_e) * max(p.kind == Kind::call ? gain : -gain, 0.0f);
}
