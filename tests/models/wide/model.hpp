#include "values.hpp"

void sample(const Params& p, Sample& s) { write_outputs(p, s); }
