void sample(const Params& p, Sample& s) {
    if (p.law == Law::normal) s.out.x = 1 + s.normal();
    if (p.law == Law::exponential) s.out.x = s.exponential();
    if (p.law == Law::lognormal) s.out.x = exp(2 * s.normal());
    if (p.law == Law::pareto) s.out.x = exp(s.exponential() / 2.5f);
    if (p.law == Law::bernoulli) s.out.flag = s.bernoulli(p.p);
    if (p.law == Law::ratio) {
        float z = s.normal();
        s.out.flag = z > 1;
        s.out.x = s.out.flag ? z : 0;
    }
}
