void sample(const Params& p, Sample& s) {
    int64_t row = s.below(p.rows);
    s.tally.dose.add(row, s.below(p.columns), p.weight);
}
