void sample(const Params& p, Sample& s) {
    uint64_t hash = s.index * 0x9E3779B97F4A7C15ull;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93ull;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93ull;
    s.out.hit = hash < 1ull << 37;
    if (p.emits && s.out.hit) s.emit({hash});
}
