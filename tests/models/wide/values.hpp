// Known from the sample's number alone, with many ties, and with extremes that come late.
inline int level(uint64_t sample, int i) {
    uint32_t mixed = uint32_t(sample * 2654435761u + i * 40503u) * 2246822519u >> 12;
    return i % 3 == 0 ? mixed % 5 : i % 3 == 1 ? mixed % 300007 : sample / 1000;
}

template <class S> void write_outputs(const Params& p, S& s) {
    for (int i = 0; i < p.n; ++i) {
        int value = level(s.index, i);
        // With `+=`, a row that was not cleared would show.
        s.out.real[i] += value * 0.125f + p.jitter * s.uniform();
        s.out.whole[i] += 2 - value;
        if (value % 2) s.out.odd[i] = true;
    }
    s.out.plain = s.index % 7;
    if (s.index >= p.bad && (s.index - p.bad) % 50 == 0) s.out.real[p.n - 1] = p.nan ? NAN : -1;
}
