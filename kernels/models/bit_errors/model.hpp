void sample(const Params& p, Sample& s) {
    // The channel is symmetric, so every bit sent is +1, scaled for noise of unit variance.
    float amplitude = sqrt(2 * exp(p.ebn0_db * (2.302585092994046 / 10)));
    s.out.error = amplitude + s.normal() < 0;
}
