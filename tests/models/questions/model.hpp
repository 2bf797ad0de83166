void sample(const Params& p, Sample& s) {
    float z = p.shift + s.normal();
    s.out.x = exp(z);
    s.out.w = exp(p.shift * (p.shift / 2 - z));
    s.out.call = max(p.scale * s.out.x - 1, 0.0);
    s.out.above = s.out.call > 0;
    s.out.any = s.exponential() < 0.05129329f * p.tries;
    s.out.count = s.poisson(4.0);
}
