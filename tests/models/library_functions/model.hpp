template <class T> T apply(Function function, T x, T y, T z) {
    switch (function) {
    case Function::lgamma: return lgamma(x);
    case Function::tgamma: return tgamma(x);
    case Function::cbrt: return cbrt(x);
    case Function::asinh: return asinh(x);
    case Function::acosh: return acosh(x);
    case Function::atanh: return atanh(x);
    case Function::ndtr: return ndtr(x);
    case Function::ndtri: return ndtri(x);
    case Function::gammainc: return gammainc(x, y);
    case Function::gammaincc: return gammaincc(x, y);
    case Function::stdtr: return stdtr(x, y);
    case Function::stdtrit: return stdtrit(x, y);
    case Function::betainc: return betainc(x, y, z);
    }
    return 0;
}

// Backends may differ in the bits of a NaN.
template <class T> T plain(T x) { return isnan(x) ? NAN : x; }

void sample(const Params& p, Sample& s) {
    auto argument = [&](int i) { return settled::bit_cast<double>(p.bits[3 * s.index + i]); };
    double x = argument(0), y = argument(1), z = argument(2);
    s.emit({plain(apply<float>(p.function, x, y, z)), plain(apply(p.function, x, y, z))});
}
