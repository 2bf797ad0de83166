void sample(const Params& p, Sample& s) {
    float dt = p.maturity / p.steps;
    float drift = (p.rate - 0.5f * p.volatility * p.volatility) * dt;
    float diffusion = p.volatility * sqrt(dt);

    // Summing logarithms keeps float32 rounding from compounding along the path.
    float log_return = 0, total = 0;
    for (int step = 0; step < p.steps; ++step) {
        log_return += fma(diffusion, s.normal(), drift);
        total += exp(log_return);
    }
    float gain = total * (p.spot / p.steps) - p.strike;
    s.out.price = exp(-p.rate * p.maturity) * max(p.kind == Kind::call ? gain : -gain, 0.0f);
}
