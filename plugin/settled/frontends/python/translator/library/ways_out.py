"""What to write in place of a function that the library lacks."""

_ANOTHER_STREAM = "it draws from another stream than the sample's."
# Those of the `random` module. Many differ from NumPy's in an end, a scale or an order.
PYTHONS_DRAWS = {
    "betavariate(a, b)": "rng.beta(a, b)",
    "binomialvariate(n, p)": "rng.binomial(n, p)",
    "choice(items)": "rng.choice(items)",
    "choices(items, weights, k=k)": "rng.choice(items, k, p=np.array(weights) / sum(weights))",
    "expovariate(rate)": "rng.exponential(1 / rate)",
    "gammavariate(a, b)": "rng.gamma(a, b)",
    "gauss(mu, sigma)": "rng.normal(mu, sigma)",
    "getrandbits(k)": "rng.integers(2**k)",
    "lognormvariate(mu, sigma)": "rng.lognormal(mu, sigma)",
    "normalvariate(mu, sigma)": "rng.normal(mu, sigma)",
    "paretovariate(a)": "1 + rng.pareto(a)",
    "randint(a, b)": "rng.integers(a, b + 1)",
    "random()": "rng.random()",
    "randrange(a, b)": "rng.integers(a, b)",
    "sample(items, k)": "rng.choice(items, k, replace=False)",
    "shuffle(items)": "rng.shuffle(items)",
    "triangular(a, b, mode)": "rng.triangular(a, mode, b)",
    "uniform(a, b)": "rng.uniform(a, b)",
    "vonmisesvariate(mu, kappa)": "rng.vonmises(mu, kappa) % (2 * np.pi)",
    "weibullvariate(a, b)": "a * rng.weibull(b)",
}
# Those of `np.random` that its Generator has under another name.
NUMPYS_DRAWS = {
    "rand(n, k)": "rng.random((n, k))",
    "randint(a, b)": "rng.integers(a, b)",
    "randn(n, k)": "rng.normal(size=(n, k))",
    "random_integers(a, b)": "rng.integers(a, b + 1)",
    "random_sample(n)": "rng.random(n)",
    "ranf(n)": "rng.random(n)",
    "sample(n)": "rng.random(n)",
}
_DRAWS = {"random": PYTHONS_DRAWS, "np.random": NUMPYS_DRAWS}
_WITH_AN_INDEX = "Make a list, and keep your place in it with an index."
_SEEDED = "settled seeds the generator. Leave it out, and give `seeds` in the config."
_OTHERS = {
    "numpy.fft": "Use sums of sines and cosines.",
    "numpy.random.seed": _SEEDED,
    "random.seed": _SEEDED,
    "numpy.vectorize": "Use a comprehension, as in np.array([f(x) for x in xs]).",
    "functools.partial": "Use a lambda, as in `lambda x: f(2, x)`.",
    "builtins.open": "a sample cannot read files. Use `prepare`.",
    "builtins.map": "Use a comprehension.",
    "builtins.filter": "Use a comprehension with `if`.",
    "builtins.iter": _WITH_AN_INDEX,
    "builtins.next": _WITH_AN_INDEX,
}


def _rewritten(name: str, *modules: str) -> str:
    return " ".join(
        f"For `{module}.{call}`, write `{ours}`."
        for module in modules
        for call, ours in _DRAWS[module].items()
        if call.startswith(f"{name}(")
    )


def way_out(name: str) -> str | None:
    home, _, last = name.rpartition(".")
    if found := _OTHERS.get(name) or _OTHERS.get(home):
        return found
    if home == "Generator":
        return _rewritten(last, *_DRAWS)
    if (module := home.replace("numpy", "np")) in _DRAWS:
        general = "Use the method of `rng` that has the same name, or the same law."
        return f"{_ANOTHER_STREAM} {_rewritten(last, module) or general}"
    return None
