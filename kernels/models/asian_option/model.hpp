void sample(const Params& p, Sample& s) {
    // Returns are in base 2, whose exponential is the cheapest.
    constexpr float log2_e = 1.44269504f;
    float dt = p.maturity / p.steps;
    float drift = (p.rate - 0.5f * p.volatility * p.volatility) * dt * log2_e;
    float diffusion = p.volatility * sqrt(dt) * log2_e;

    // Summing logarithms keeps float32 rounding from compounding along the path.
    float log_return = 0, total = 0;
    for (int step = 0; step < p.steps; ++step) {
        log_return += fma(diffusion, s.normal(), drift);
        total += exp2(log_return);
    }
    float gain = total * (p.spot / p.steps) - p.strike;
    s.out.price = exp(-p.rate * p.maturity) * max(p.kind == Kind::call ? gain : -gain, 0.0f);
}
