#include <math.h>

template <class T> T apply(Function function, T x, T y) {
    switch (function) {
    case Function::exp: return exp(x);
    case Function::exp2: return exp2(x);
    case Function::expm1: return expm1(x);
    case Function::log: return log(x);
    case Function::log2: return log2(x);
    case Function::log10: return log10(x);
    case Function::log1p: return log1p(x);
    case Function::pow: return pow(x, y);
    case Function::hypot: return hypot(x, y);
    case Function::sin: return sin(x);
    case Function::cos: return cos(x);
    case Function::tan: return tan(x);
    case Function::sinpi: return sinpi(x);
    case Function::cospi: return cospi(x);
    case Function::asin: return asin(x);
    case Function::acos: return acos(x);
    case Function::atan: return atan(x);
    case Function::atan2: return atan2(x, y);
    case Function::sinh: return sinh(x);
    case Function::cosh: return cosh(x);
    case Function::tanh: return tanh(x);
    case Function::erf: return erf(x);
    case Function::erfc: return erfc(x);
    }
    return 0;
}

// A parameter cannot hold an infinity or a NaN.
double meant(double x) { return fabs(x) == 7e77 ? x * INFINITY : x == 9e99 ? NAN : x; }

void sample(const Params& p, Sample& s) {
    double x = meant(p.x[s.index]), y = meant(p.y[s.index]);
    float narrow = fmod(fabs(float(x)), 3.0f);
    bool agree = !(narrow > 0) || (expf(narrow) == exp(narrow) && std::exp(narrow) == exp(narrow) &&
                                   std::log(2) == log(2.0));
    s.emit({apply<float>(p.function, x, y), apply<double>(p.function, x, y), agree});
}
