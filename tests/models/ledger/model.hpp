#include <cmath>

#include "parts/centre.hpp"

void sample(const Params& p, Sample& s) {
    float u = s.uniform();
    for (int i = 0; i < p.spin; ++i) s.bits32();
    printf("drew %.9g\n", u);
    s.out.u = u;
    s.out.centred = p.lambda * centre(u);
    s.out.low = u < 0.125f;
    s.out.pair[0] = int(u * 4) - 2;
    s.out.pair[1] = p.table[int(u * p.table.size())];
    s.tally.grid.add(int(u * 4), s.index % 2, centre(u));
    for (int i = 0; u < p.rate && i < p.burst; ++i) s.emit({u, i});
}
