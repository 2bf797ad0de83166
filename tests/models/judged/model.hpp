#include "outputs.hpp"

void sample(const Params& p, Sample& s) {
    double z = s.normal();
    set_outputs(p, z, s.uniform(), s);
    if (s.out.hit) s.emit({z});
}
