void sample(const Params& p, Sample& s) { s.out.x = p.values[s.index % p.values.size()]; }
