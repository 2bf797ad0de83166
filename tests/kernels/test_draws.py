import itertools
import random

import mpmath
import numpy as np
import pytest
from scipy import stats

from settled.studies.resolved import resolve
from support import reference
from support.files import model
from support.sweeps import fresh, row


def primitive(backend, test, words=(), samples=1, numerics=1):
    config = {"model": model("primitives"), "params": {"test": test, "input": list(words)}}
    return fresh(config, backend, range={"stop": samples}, numerics=numerics).events()


def draws(backend, law, count=40_000, **params):
    """test_draws_2.py has those that differ in numerics 2."""
    config = {"model": model("laws"), "params": {"law": law, "keep": count, **params}}
    config["numerics"] = 1
    return fresh(config, backend, stop={"max_samples": count}).events()["value"].to_numpy()


# From Random123's kat_vectors.
@pytest.mark.parametrize(
    ("counter_and_key", "expected"),
    [
        ([0] * 6, [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]),
        ([0xFFFFFFFF] * 6, [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]),
        (
            [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344, 0xA4093822, 0x299F31D0],
            [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1],
        ),
    ],
)
def test_philox_known_answers(backend, counter_and_key, expected):
    assert primitive(backend, "philox", counter_and_key)["word"].tolist() == expected


def test_sfc32_known_answers(backend):
    # PractRand's output for seed 0, which discards twelve words.
    expected = [
        0x514676C3,
        0x08A809DF,
        0x30349D2B,
        0xFB52C520,
        0x38802BE1,
        0x948279E6,
        0xEC4BF1D9,
        0x7CB0A909,
    ]
    assert primitive(backend, "sfc32")["word"].tolist()[12:] == expected


@pytest.mark.parametrize(
    ("word", "spare"), list(itertools.product([0, 2**31, 2**32 - 2, 2**32 - 1], [0, 2**32 - 1]))
)
@pytest.mark.parametrize("numerics", [1, 2])
def test_extreme_bits_give_finite_draws_in_range(backend, word, spare, numerics):
    values = primitive(backend, "extremes", [word, spare], numerics=numerics)["value"].to_numpy()
    assert np.isfinite(values).all()
    u, u64, e, e64, n, n64, small, large, never, always, *positive, few, many, choice = values
    assert 0 < min(u, u64) <= max(u, u64) < 1
    assert min(e, e64, *positive) > 0
    assert max(abs(n), abs(n64)) < 9
    assert 0 <= small < 6
    assert 0 <= large < 6e9
    assert (never, always) == (0, 1)
    assert min(few, many) >= 0
    assert choice in (1, 2)


def test_the_normal_is_the_inverse_distribution_function_far_into_its_tail(backend):
    rng = random.Random(1)
    cases = [
        (rng.choice([1, -1]) * int(2 ** rng.uniform(0, 31)), rng.getrandbits(32))
        for _ in range(1500)
    ]
    cases += [(-1, int(2 ** rng.uniform(0, 23))) for _ in range(400)] + [(-1, 0)]
    words = [word % 2**32 for case in cases for word in case]
    found = primitive(backend, "normal_at", words, len(cases))["value"]
    for (word, spare), z in zip(cases, found, strict=True):
        position = mpmath.mpf(word) + 1 + mpmath.mpf(spare % 2**23 | 1) / 2**23
        assert z == pytest.approx(
            np.sign(float(position)) * stats.norm.isf(float(abs(position)) / 2**32), abs=1e-6
        )
    assert found.max() > 8.3


@pytest.mark.parametrize(
    ("law", "a", "truth"),
    [
        *((law, 1, stats.uniform()) for law in ("uniform", "uniform64")),
        *((law, 1, stats.norm()) for law in ("normal", "normal64")),
        *((law, 1, stats.expon()) for law in ("exponential", "exponential64")),
        *((law, a, stats.gamma(a)) for law in ("gamma", "gamma64") for a in (0.2, 1, 7.5, 1e6)),
        # With a modulo, the lowest third of these would be twice as likely.
        ("below", 3 * 2**30, stats.uniform(0, 3 * 2**30)),
        ("below64", 3 * 2**62, stats.uniform(0, 3.0 * 2**62)),
    ],
)
def test_continuous_laws(backend, law, a, truth):
    assert stats.kstest(draws(backend, law, a=a), truth.cdf).pvalue > 1e-4


@pytest.mark.parametrize(
    ("law", "params", "truth"),
    [
        ("below", {"a": 7}, stats.randint(0, 7)),
        ("bernoulli", {"a": 0.3}, stats.bernoulli(0.3)),
        *(("poisson", {"a": mean}, stats.poisson(mean)) for mean in (0.3, 9.9, 10, 47, 1e9)),
        (
            "choice",
            {"weights": [1, 0, 5, 2]},
            stats.rv_discrete(values=(range(4), [1 / 8, 0, 5 / 8, 2 / 8])),
        ),
    ],
)
def test_discrete_laws(backend, law, params, truth):
    values = draws(backend, law, **params)
    # A random place within each value's own step makes the distribution function's values uniform.
    places = truth.cdf(values) - np.random.default_rng(0).random(len(values)) * truth.pmf(values)
    assert truth.pmf(values).min() > 0
    assert stats.kstest(places, "uniform").pvalue > 1e-4


def test_multiples_of_three_are_not_favoured(backend):
    # Multiplying without rejection would make every third value twice as likely.
    counts = np.bincount(draws(backend, "below", a=3 * 2**30).astype(np.int64) % 3)
    assert stats.chisquare(counts).pvalue > 1e-4


@pytest.mark.slow
def test_neighbouring_seeds_and_points_are_uncorrelated(backend):
    count = 20_000
    config = {
        "model": model("laws"),
        "params": {"law": "uniform64", "keep": count},
        "sweep": {"a": [1, 2, 3]},
        "seeds": 4,
    }
    events = fresh(config, backend, stop={"max_samples": count}).events()
    streams = events.pivot(index="sample", columns=["a", "seed"], values="value").to_numpy().T
    assert events["value"].is_unique
    correlations = np.corrcoef(np.concatenate([streams[:, 1:], streams[:, :-1]]))
    assert abs(correlations - np.eye(24)).max() < 4.5 / count**0.5


@pytest.mark.slow
def test_common_random_numbers_share_streams_among_points_only(backend):
    config = {
        "model": model("laws"),
        "params": {"law": "normal"},
        "sweep": {"scale": [1, 2]},
        "seeds": 2,
    }
    chunks = fresh(config, backend, common_random_numbers=True, stop={"max_samples": 1000}).chunks
    means = chunks[chunks["output"] == "x"].pivot(index="seed", columns="scale", values="mean")
    assert (means[2] == 2 * means[1]).all()
    assert means[1][0] != means[1][1]


@pytest.mark.slow
def test_a_chunk_of_more_than_2_to_the_32_samples_counts_exactly_and_repeats_no_stream(backend):
    samples = 2**32 + 2**27 + 5
    config = {"model": model("rare"), "stop": {"max_samples": samples}}
    results = fresh(config, backend)
    assert row(results, "always")["samples"] == results.chunks["nonzero"][0] == samples

    # Strands start at these samples, below and above 2^32.
    events = results.events()
    assert events["sample"].tolist() == list(range(0, samples, 2**26))
    stream = reference.sfc32(reference.philox(resolve(config).chunks[0].stream, events["sample"]))
    assert events["word"].tolist() == next(stream).tolist()
    assert events["word"].is_unique


def test_modular_arithmetic(backend):
    rng = random.Random(2)
    cases = [
        [rng.getrandbits(rng.choice([3, 33, 64])) for _ in range(2)]
        + [1 + rng.getrandbits(rng.choice([2, 40, 63]))]
        for _ in range(500)
    ]
    cases += [[2**64 - 1, 2**64 - 1, modulus] for modulus in (1, 2**64 - 1, 2**64 - 2, 2**64 - 59)]
    found = primitive(backend, "modular", itertools.chain(*cases), len(cases))["word"].tolist()
    assert found == [value for a, b, m in cases for value in (a * b % m, pow(a, b, m))]
