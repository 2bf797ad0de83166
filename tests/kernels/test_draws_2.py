"""The draws and streams that are new in numerics 2."""

from fractions import Fraction
from types import SimpleNamespace

import mpmath
import numpy as np
import pytest
from scipy import special, stats

from settled.studies.resolved import resolve
from support import reference
from support.files import model, write_model
from support.sweeps import fresh

WEIGHTS = np.float32([0, 1e-5, 3, 0, 0, 0.5, 2e-4, 7, 1, 0, 1e-3, 0]).astype(float)
# The product of two independent normals has the density K0(|x|) / pi.
PRODUCT = SimpleNamespace(cdf=lambda x: 0.5 + np.sign(x) * special.iti0k0(abs(x))[1] / np.pi)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("law", "a", "truth"),
    [
        *((law, 1, stats.norm()) for law in ("normal64", "second_normal64")),
        ("pair_product", 1, PRODUCT),
        ("exponential64", 1, stats.expon()),
        *((law, a, stats.gamma(a)) for law in ("gamma", "gamma64") for a in (0.5, 1, 7.5, 1e4)),
        *(("poisson", a, stats.poisson(a)) for a in (1e-3, 3, 19.9, 20, 1e4)),
        *(
            (law, a, stats.bernoulli(a))
            for law in ("bernoulli", "bernoulli32")
            for a in (2**-17, 0.375)
        ),
        ("choice", 1, stats.rv_discrete(values=(range(12), WEIGHTS / WEIGHTS.sum()))),
    ],
)
def test_counts_agree_with_the_law_out_to_the_rarest_tail(backend, law, a, truth):
    samples = 10**10 if backend == "gpu" else 10**7
    tails = np.geomspace(20 / samples, 0.45, 30)
    if truth is PRODUCT:
        edges = np.linspace(-11, 11, 45)
    else:
        edges = np.unique(np.concatenate([truth.ppf(tails), truth.isf(tails)]))
    # On a float's own values, so that its rounding moves no draw across an edge.
    edges = edges.astype(np.float32).astype(float)
    if law == "gamma":
        edges = (edges + np.nextafter(edges.astype(np.float32), np.inf)) / 2
    params = {"law": law, "a": a, "edges": edges.tolist(), "weights": WEIGHTS.tolist()}
    config = {"model": model("law_bins"), "params": params}
    shares = fresh(config, backend, stop={"max_samples": samples}).tally("counts")
    counts = np.rint(shares * samples)[: len(edges) + 1]
    chances = np.diff([0, *truth.cdf(edges), 1]).clip(0, 1)
    assert counts.sum() == samples
    surprise = np.minimum(
        stats.binom.cdf(counts, samples, chances), stats.binom.sf(counts - 1, samples, chances)
    )
    assert surprise.min() > 1e-6


def scripted(backend, words, a, spare=0):
    params = {"words": np.ravel(words).tolist(), "a": list(a), "spare": spare}
    config = {"model": model("scripted"), "params": params}
    return fresh(config, backend, range={"stop": len(words)}).events()


def uniform_of(high, low):
    return (mpmath.mpf((high << 32 | low) >> 12) + 0.5) / 2**52


def test_a_pair_of_normals_is_box_and_mullers_to_the_last_places(backend):
    rng = np.random.default_rng(0)
    words = rng.integers(0, 2**32, (300, 4)) >> rng.integers(0, 33, (300, 4)) * (
        rng.random((300, 4)) < 0.6
    )
    words = [*words.tolist(), [0, 0, 0, 0], [0, 0, 2**31, 1], [2**32 - 1] * 4]
    found = scripted(backend, words, [0.5] * len(words))
    with mpmath.workdps(40):
        for (a, b, c, d), first, second in zip(words, found["first"], found["second"], strict=True):
            radius, angle = mpmath.sqrt(-2 * mpmath.log(uniform_of(a, b))), uniform_of(c, d) - 0.5
            expected = [radius * mpmath.sinpi(angle), radius * mpmath.cospi(angle) * (-1) ** d]
            assert [first, second] == pytest.approx(list(map(float, expected)), rel=2e-15, abs=0)
    assert abs(found[["first", "second"]]).max().min() > 8.5


@pytest.mark.parametrize("mean", [1e-6, 0.7, 19.9])
def test_a_small_poisson_is_the_inverse_distribution_function_to_1e_minus_13(backend, mean):
    tails = [int(2**64 * 1.23 * 10**-power) for power in np.arange(0.5, 13, 0.25)]
    words = [[*divmod(bits, 2**32), 0, 0] for tail in tails for bits in (tail, 2**64 - tail)]
    found = scripted(backend, [*words, [2**32 - 1] * 4], [mean] * (len(words) + 1))["few"].tolist()
    law = stats.poisson(mean)
    assert found[:-1] == [
        k for tail in tails for k in (law.ppf(tail / 2**64), law.isf(tail / 2**64))
    ]
    assert found[-1] <= law.isf(1e-15) + 5  # the last word of all, where rounding decides


@pytest.mark.parametrize("spare", [0, 2**13, 2**22, 2**32 - 1])
def test_bernoulli_compares_55_bits_with_its_chance(backend, spare):
    chances = np.float32([0, 1e-16, 1e-13, 1e-10, 3e-8, 1e-3, 0.45, 1 - 2**-24, 1]).tolist()
    cases = [
        (p, min(max(int(p * 2**32) + step, 0), 2**32 - 1)) for p in chances for step in (-1, 0, 1)
    ]
    found = scripted(backend, [[word, 0, 0, 0] for _, word in cases], [p for p, _ in cases], spare)
    fraction = Fraction(spare % 2**23 | 1, 2**23)
    expected = [(word + fraction) / 2**32 < Fraction(p) for p, word in cases]
    assert found["wide"].tolist() == found["narrow"].tolist() == expected


CHOICES = """
void sample(const Params& p, Sample& s) {
    Array<float> rest = p.weights;
    ++rest.items, --rest.count;
    auto stream = s.generator;
    int whole = s.choice(p.weights);
    int first = s.choice(p.weights, 7);
    int later = s.choice(rest);
    s.generator = stream; // the same draws again, from plain pointers, which are scanned
    s.out.differs = whole != s.choice(p.weights.items, 12);
    s.out.differs |= first != s.choice(p.weights.items, 7);
    s.out.differs |= later != s.choice(p.weights.items + 1, 11);
    s.out.bisected = p.weights.running_sums != nullptr;
}
"""


def test_choice_from_an_array_parameter_picks_what_a_scan_would(backend):
    outputs = {"differs": "bool", "bisected": "bool"}
    folder = write_model({"params": {"weights": "float32[]"}, "outputs": outputs}, CHOICES)
    config = {"model": folder, "params": {"weights": WEIGHTS.tolist()}}
    assert fresh(config, backend, stop={"max_samples": 10**6}).summary["mean"].tolist() == [0, 1]


UNEVEN = {
    "sample": "void sample(const Params& p, Sample& s)\n"
    "{ begin(s); for (int i = 0; i < p.n; ++i) s.bits32(); }",
    "step": "struct State { int left; };\n"
    "State start(const Params& p, Sample& s) { begin(s); return {p.n}; }\n"
    "bool step(const Params&, State& state, Sample& s) { s.bits32(); return --state.left > 0; }",
}


@pytest.mark.slow
@pytest.mark.parametrize("form", UNEVEN)
@pytest.mark.parametrize(
    "outputs", [{"u": "uint32"}, {"u": "uint32", "wide": {"type": "bool", "shape": [9]}}]
)
def test_common_random_numbers_give_each_sample_its_own_stream(backend, form, outputs):
    code = "void begin(Sample& s) { s.out.u = s.bits32(); }\n" + UNEVEN[form]
    folder = write_model({"form": form, "params": {"n": "int32"}, "outputs": outputs}, code)
    samples = 2**20 + 99
    config = {"model": folder, "common_random_numbers": True, "sweep": {"n": [1, 3]}}
    config |= {"stop": {"max_samples": samples}}
    words = next(
        reference.sfc32(reference.philox(resolve(config).chunks[0].stream, np.arange(samples)))
    )
    chunks = fresh(config, backend).chunks.query("output == 'u'")
    assert chunks["mean"].tolist() == pytest.approx([int(words.sum()) / samples] * 2, rel=1e-15)
    assert chunks["argmax"].tolist() == [words.argmax()] * 2


@pytest.mark.parametrize(("numerics", "rounds"), [(1, 10), (2, 7)])
def test_an_elements_stream_is_philox_at_its_sample_loop_and_number(backend, numerics, rounds):
    code = """struct Workspace { int unused; };
void sample(const Params&, Workspace&, Team& team) {
    team.emit({team.sum(1000, [](int, Element& e) { return uint64_t(e.bits32()); })});
}"""
    config = {"model": write_model({"form": "team", "event": {"total": "uint64"}}, code)}
    config |= {"numerics": numerics, "stop": {"max_samples": 5}}
    state = reference.philox(
        resolve(config).chunks[0].stream, np.arange(5)[:, None], 1, np.arange(1000), rounds
    )
    expected = next(reference.sfc32(state)).sum(axis=1)
    assert fresh(config, backend).events()["total"].tolist() == expected.tolist()
