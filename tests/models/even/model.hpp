void sample(const Params& p, Sample& s) {
    s.out.u = s.uniform();
    s.out.gamma = s.gamma(2.5f);
    s.out.inside = s.bernoulli(s.out.u);
    s.out.z = p.scale * s.normal<double>();
    s.out.count = s.poisson(3);
    s.out.count += s.poisson(50);
    s.brownian(s.out.path);
    double path[40];
    s.brownian(path, p.steps);
    s.out.end = path[p.steps / 2] * path[p.steps - 1];
    s.tally.square.add(s.below(4), s.out.u * s.out.u);
    if (s.out.u < 1e-3f) s.emit({s.out.u});
}
