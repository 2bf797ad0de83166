void sample(const Params&, Sample& s) { s.emit({s.uniform(), s.uniform()}); }
