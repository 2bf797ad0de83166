void sample(const Params& p, Sample& s) {
    for (int64_t claims = s.poisson(p.rate); claims > 0; --claims) s.out.total += s.gamma(p.shape);
}
