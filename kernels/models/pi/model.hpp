void sample(const Params& p, Sample& s) {
    float x = s.uniform();
    float y = s.uniform();
    s.out.hit = fma(x, x, y * y) <= p.radius * p.radius;
}
