// Every kind of output that a stop rule can watch, from one normal and one uniform.
inline void set_outputs(const Params& p, double z, double u, Sample& s) {
    bool hit = u < p.chance;
    double value = p.law == 0 ? z : p.law == 1 ? exp(z) : p.law == 2 ? hit * exp(z) : 0;
    s.out.z = z;
    s.out.x = p.offset + p.scale * value;
    s.out.near = s.out.x + p.step * (1 + u) + hit * p.jump;
    s.out.hit = hit;
    s.out.share = hit * u;
    s.out.rare = hit * exp(z);
    s.out.count = int(floor(4 * u + z));
    s.out.weight = exp(z / 4 - 1.0 / 32);
    s.out.pair[0] = u;
    s.out.pair[1] = z * z;
    s.out.path[0] = p.offset;
    s.out.path[1] = p.offset + p.scale * value;
    s.out.path[2] = p.offset + hit;
    s.out.reached[0] = false;
    s.out.reached[1] = hit;
}
