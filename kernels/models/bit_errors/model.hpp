void sample(const Params& p, Sample& s) {
    // The channel is symmetric, so every bit sent is +1, scaled for noise of unit variance.
    float amplitude = sqrt(2 * exp(p.ebn0_db * 0.230258509f)); // ln 10 / 10
    s.out.error = amplitude + s.normal() < 0;
}
