void sample(const Params& p, Sample& s) {
    double value = p.values[s.index], weight = p.weights[s.index];
    s.out.weight = weight;
    s.out.narrow_weight = float(clamp(weight, -3e38, 3e38));
    s.out.linear = s.out.logarithmic = float(value);
    s.out.wide_linear = s.out.fine = value;
}
