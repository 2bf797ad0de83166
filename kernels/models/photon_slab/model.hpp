#include "optics.hpp"

// Lengths are in mean free paths. Without a tally only the depth matters, and the compiler drops
// the other two coordinates.
struct State {
    float x, y, z;
    Direction direction;
    bool outside;
};

constexpr bool tallied = Params::depth_bins > 0;

State start(const Params&, Sample&) { return {0, 0, 0, {0, 0, 1}, true}; }

void tally_absorption(const Params& p, const State& photon, Sample& s) {
    float extinction = p.mu_a + p.mu_s;
    float depth = photon.z / (extinction * p.thickness) * p.depth_bins;
    float radius = hypot(photon.x, photon.y) / (extinction * p.radius_step);
    s.tally.absorption.add(int(min(depth, p.depth_bins - 1.0f)),
                           int(min(radius, p.radius_bins - 1.0f)), 1);
}

bool step(const Params& p, State& photon, Sample& s) {
    float extinction = p.mu_a + p.mu_s, bottom = extinction * p.thickness;
    bool mismatched = p.refractive_index != 1;
    Direction& heading = photon.direction;
    if (mismatched && photon.outside) {
        photon.outside = false;
        s.out.reflectance = s.uniform() < fresnel(1, p.refractive_index);
        if (s.out.reflectance) return false;
    }

    float path = s.exponential();
    float z = fma(path, heading.z, photon.z);
    bool at_surface = z < 0 || z > bottom;
    if (at_surface) {
        z = z < 0 ? 0 : bottom;
        if (tallied) path = (z - photon.z) / heading.z;
    }
    photon.z = z;
    if (tallied) {
        photon.x = fma(path, heading.x, photon.x);
        photon.y = fma(path, heading.y, photon.y);
    }

    if (at_surface) {
        // Free paths have no memory, so a reflected photon just draws a new one.
        if (mismatched && s.uniform() < fresnel(fabs(heading.z), p.refractive_index)) {
            heading.z = -heading.z;
            return true;
        }
        s.out.reflectance = heading.z < 0;
        s.out.transmittance = heading.z > 0;
        return false;
    }
    if (s.uniform() * extinction < p.mu_a) {
        if (tallied) tally_absorption(p, photon, s);
        return false;
    }
    float cosine = henyey_greenstein(p.g, s.uniform());
    heading = deflect<tallied>(heading, cosine, s.uniform());
    return true;
}
