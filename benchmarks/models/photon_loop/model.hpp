#include "../photon/model.hpp"

void sample(const Params& p, Sample& s) {
    for (State photon = start(p, s); step(p, photon, s);) {}
}
