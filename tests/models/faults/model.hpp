void sample(const Params& p, Sample& s) {
    s.out.x = s.uniform();
    s.out.bounded = 0.1f;
    if (s.index < p.first || (s.index - p.first) % 1000 != 0) return;
    switch (p.fault) {
    case Fault::nan: s.out.x = sqrt(-s.out.x); break;
    case Fault::infinity: s.out.x = -INFINITY; break;
    case Fault::huge: s.out.x = 1e90; break;
    case Fault::range: s.out.bounded = 0.25f; break;
    case Fault::fail: s.fail("the lattice melted"); break;
    case Fault::index: s.tally.bins.add(3, 1.0); break;
    case Fault::negative_index: s.tally.bins.add(-1, 1.0); break;
    case Fault::weight: s.tally.bins.add(0, 1e9); break;
    case Fault::tiny_weight: s.tally.bins.add(0, 1e-15); break;
    case Fault::draw: s.below(0); break;
    case Fault::crash: *(volatile int*)(p.first % 8 * 8) = 1; break;
    case Fault::endless:
        for (volatile int forever = 1; forever;) {}
    default: break;
    }
}
