struct State {
    float z, cosine;
};

State start(const Params&, Sample&) { return {0, 1}; }

bool step(const Params& p, State& photon, Sample& s) {
    float z = photon.z = fma(s.exponential(), photon.cosine, photon.z);
    s.out.reflectance = z < 0;
    bool absorbed = s.uniform() > p.albedo;
    float t = 1 / fma(2 * p.g, s.uniform(), 1 - p.g), squared = p.g * p.g;
    float turn = fma(t * t, -(1 - squared) * (1 - squared) / (2 * p.g), (1 + squared) / (2 * p.g));
    float sines = sqrt(fabs(fma(turn, turn, -1.0f) * fma(photon.cosine, photon.cosine, -1.0f)));
    photon.cosine = fma(sines, cospi(s.uniform()), photon.cosine * turn);
    return !((z < 0) | (z > p.depth) | absorbed);
}
