void sample(const Params& p, Sample& s) {
    if (p.integrand == Integrand::lognormal || p.integrand == Integrand::call) {
        s.out.control = exp(p.sigma * s.normal());
        s.out.x = p.integrand == Integrand::call ? max(s.out.control - 1, 0.0) : s.out.control;
        return;
    }
    double u = s.uniform<double>();
    double v = s.uniform<double>();
    if (p.integrand == Integrand::quarter_circle) s.out.x = u * u + v * v < 1;
    if (p.integrand == Integrand::event) s.out.x = u + v < 0.02;
    if (p.integrand == Integrand::ishigami) {
        double second = sinpi(2 * v - 1), third = M_PI * (2 * s.uniform<double>() - 1);
        s.out.x =
            sinpi(2 * u - 1) * (1 + 0.1 * third * third * third * third) + 7 * second * second;
    }
}
