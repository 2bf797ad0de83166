void sample(const Params& p, Sample& s) {
    float position = 0;
    for (int step = 0; step < p.steps; ++step) {
        position += s.normal() * sqrt(1.0f / p.steps);
        if (position >= p.barrier) s.out.reached = true;
    }
}
