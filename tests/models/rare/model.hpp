void sample(const Params&, Sample& s) {
    s.out.always = true;
    if (s.index % (1 << 26) == 0) s.emit({s.bits32()});
}
