void sample(const Params& p, Sample& s) {
    s.out.x = p.mu + s.normal();
    s.out.y = 1 + s.normal();
    s.out.heavy = exp(0.75f * s.exponential());
    s.out.z = p.shift + s.normal();
    s.out.weight = exp(p.shift * (p.shift / 2 - s.out.z)); // makes z a standard normal
    if (s.bernoulli(p.rate)) s.tally.hits.add(0, 1.0);
}
