void sample(const Params& p, Sample& s) {
    double z = s.normal();
    s.out.x = z + p.shift;
    s.out.weight = exp(-p.shift * (z + p.shift / 2));
    s.out.size = exp(z);
    s.out.above = z > 1;
    s.out.excess = s.out.above ? z : 0;
}
