// Gillespie's direct method.
void sample(const Params& p, Sample& s) {
    if (p.initial > p.population) return s.fail("`initial` exceeds `population`");
    int susceptible = p.population - p.initial, infected = p.initial, recorded = 0;
    float time = 0;
    while (infected > 0) {
        float infections_per_recovery = p.r0 * susceptible / p.population;
        time += s.exponential() / (infected * (1 + infections_per_recovery));
        for (; recorded < 100 && (recorded + 1) * p.duration < 100 * time; ++recorded) {
            s.out.infected[recorded] = float(infected) / p.population;
        }
        bool recovery = s.uniform() * (1 + infections_per_recovery) < 1;
        susceptible -= !recovery;
        infected += recovery ? -1 : 1;
    }
    int ever_infected = p.population - susceptible;
    s.out.final_size = double(ever_infected) / p.population;
    s.out.major = ever_infected > p.population / 5;
    s.out.major_size = s.out.major ? s.out.final_size : 0;
}
