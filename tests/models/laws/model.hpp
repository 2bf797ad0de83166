double draw(const Params& p, Sample& s) {
    switch (p.law) {
    case Law::uniform: return s.uniform();
    case Law::uniform64: return s.uniform<double>();
    case Law::normal: return s.normal();
    case Law::normal64: return s.normal<double>();
    case Law::exponential: return s.exponential();
    case Law::exponential64: return s.exponential<double>();
    case Law::below: return s.below(uint32_t(p.a));
    case Law::below64: return s.below(uint64_t(p.a));
    case Law::bernoulli: return s.bernoulli(p.a);
    case Law::gamma: return s.gamma(float(p.a));
    case Law::gamma64: return s.gamma(p.a);
    case Law::poisson: return s.poisson(p.a);
    case Law::choice: return s.choice(p.weights);
    case Law::lognormal: return exp(p.a * s.normal());
    default: return exp(s.exponential() / p.a);
    }
}

void sample(const Params& p, Sample& s) {
    double x = draw(p, s);
    s.out.x = p.offset + p.scale * x;
    s.out.flag = x > 0.5;
    if (s.index < p.keep) s.emit({s.out.x});
}
