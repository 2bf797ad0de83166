uint64_t mixed(uint64_t x) {
    x *= 0x9E3779B97F4A7C15ull;
    x = (x ^ x >> 32) * 0xD6E8FEB86659FD93ull;
    return (x ^ x >> 32) * 0xD6E8FEB86659FD93ull;
}

void sample(const Params& p, Sample& s) {
    uint64_t odd = s.index | 1;
    uint64_t word = p.test == Test::hash ? mixed(s.index) : powmod(2, odd - 1, odd);
    s.out.hit = p.test == Test::hash ? word < 1ull << 37 : word == 3;
    if (p.emits && s.out.hit) s.emit({word});
}
