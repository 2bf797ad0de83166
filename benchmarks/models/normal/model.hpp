void sample(const Params& p, Sample& s) { s.out.x = p.mean + s.normal(); }
