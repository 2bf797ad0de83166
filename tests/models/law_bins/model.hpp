double draw(const Params& p, Sample& s) {
    switch (p.law) {
    case Law::normal64: return s.normal<double>();
    case Law::exponential64: return s.exponential<double>();
    case Law::gamma: return s.gamma(float(p.a));
    case Law::gamma64: return s.gamma(p.a);
    case Law::poisson: return s.poisson(p.a);
    case Law::bernoulli: return s.bernoulli(p.a);
    case Law::bernoulli32: return s.bernoulli(float(p.a));
    case Law::choice: return s.choice(p.weights);
    default:
        double first = s.normal<double>();
        double second = s.normal<double>();
        return p.law == Law::pair_product ? first * second : second;
    }
}

void sample(const Params& p, Sample& s) {
    double x = draw(p, s);
    int above = 0;
    for (int stride = 32; stride > 0; stride /= 2)
        above += above + stride <= p.edges.size() && x > p.edges[above + stride - 1] ? stride : 0;
    s.tally.counts.add(above, 1);
}
