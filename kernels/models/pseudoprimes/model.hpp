// Miller and Rabin's test of an odd n above the base.
bool is_strong_probable_prime(uint64_t n, uint64_t base) {
    uint64_t odd = n - 1;
    int twos = 0;
    for (; odd % 2 == 0; odd /= 2) ++twos;
    uint64_t x = powmod(base, odd, n);
    if (x == 1) return true;
    for (; twos > 1 && x != n - 1; --twos) x = mulmod(x, x, n);
    return x == n - 1;
}

// The first 5 primes as bases decide every n below 2,152,302,898,747 (Jaeschke, 1993), and the
// first 12 every 64-bit n (Sorenson and Webster, 2017).
bool is_prime(uint64_t n) {
    const uint8_t bases[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};
    int needed = n < 2152302898747ull ? 5 : 12;
    for (int i = 0; i < needed && bases[i] < n; ++i) {
        if (!is_strong_probable_prime(n, bases[i])) return false;
    }
    return true;
}

void sample(const Params&, Sample& s) {
    uint64_t n = s.index;
    if (n > 2 && n % 2 == 1 && powmod(2, n - 1, n) == 1 && !is_prime(n)) s.emit({n});
}
