"""Each built-in model against a value that was found without simulation."""

import math

import numpy as np
import pytest
from scipy import sparse, special, stats
from scipy.sparse.csgraph import dijkstra

from settled.studies.resolved import resolve
from support import reference
from support.sweeps import covers, row, run, warm_backend

# With these many comparisons, 95% intervals would miss by design.
SURE = {"confidence": 0.999}


def tolerance(backend, on_cpu):
    return {**SURE, "max_samples": "unlimited", "rtol": on_cpu / (30 if backend == "gpu" else 1)}


def test_pi(backend):
    found = row(run({"model": "pi", "stop": tolerance(backend, 2e-4)}, backend), "pi")
    assert covers(found, math.pi)


def test_asian_option(backend):
    results = run(
        {
            "model": "asian_option",
            "sweep": {"kind": ["call", "put"]},
            "stop": tolerance(backend, 5e-3),
        },
        backend,
    )
    call = 5.83684762  # by density recursion
    forward = 100 * np.exp(0.05 * np.arange(1, 65) / 64).mean()
    assert covers(row(results, "price", kind="call"), call)
    assert covers(row(results, "price", kind="put"), call - math.exp(-0.05) * (forward - 100))


def bit_error_rate(decibels):
    return special.erfc(math.sqrt(10 ** (decibels / 10))) / 2


def test_bit_errors(backend):
    results = run(
        {"model": "bit_errors", "sweep": {"ebn0_db": [0, 4, 8]}, "stop": tolerance(backend, 0.04)},
        backend,
    )
    for decibels in (0, 4, 8):
        assert covers(row(results, "error", ebn0_db=decibels), bit_error_rate(decibels))


@pytest.mark.gpu
def test_bit_errors_at_12_db_to_two_percent():
    stop = {"rtol": 0.02, "max_samples": "unlimited", **SURE}
    found = row(
        run({"model": "bit_errors", "params": {"ebn0_db": 12}, "stop": stop}, "gpu"), "error"
    )
    assert found["status"] == "converged"
    assert covers(found, 9.006010e-9)
    assert found["mean"] == pytest.approx(9.006010e-9, rel=0.02)


@pytest.mark.slow
def test_pseudoprimes(backend):
    counts = {6: 245, 7: 750, 8: 2057, 9: 5597, 10: 14884, 11: 38975}  # OEIS A055550
    top = 11 if backend == "gpu" else 7
    config = {"model": "pseudoprimes", "range": {"start": 3, "stop": 10**top}}
    results = run(config, backend, execution={"event_buffer": counts[top] // 8})
    found = results.events()["n"].tolist()
    assert found == sorted(set(found)) == results.events()["sample"].tolist()
    assert all(pow(2, n - 1, n) == 1 for n in found)
    for power in range(6, top + 1):
        assert sum(n < 10**power for n in found) == counts[power]
    assert results.summary["status"].tolist() == ["exhausted"]


def test_pseudoprimes_that_fool_the_first_bases(backend):
    # The least strong pseudoprimes to the first five and to the first eleven primes, and 2^64 - 59,
    # a prime.
    for n, expected in ((2152302898747, 1), (3825123056546413051, 1), (2**64 - 59, 0)):
        results = run(
            {"model": "pseudoprimes", "range": {"start": n - 40, "stop": n + 59}}, backend
        )
        assert results.events()["n"].tolist() == [n] * expected


def test_photon_slab(backend):
    results = run({"model": "photon_slab", "stop": tolerance(backend, 4e-3)}, backend)
    assert covers(row(results, "reflectance"), 0.09739464)  # by doubling
    assert covers(row(results, "transmittance"), 0.66095770)


def test_photon_slab_with_a_tally_follows_the_same_law(backend):
    config = {
        "model": "photon_slab",
        "params": {"depth_bins": 5, "radius_bins": 6},
        "stop": tolerance(backend, 0.01),
    }
    results = run(config, backend)
    reflected, transmitted = row(results, "reflectance"), row(results, "transmittance")
    assert covers(reflected, 0.09739464)
    assert covers(transmitted, 0.66095770)
    assert reflected["mean"] + transmitted["mean"] + results.tally(
        "absorption"
    ).sum() == pytest.approx(1, abs=1e-12)


def test_photon_slab_of_absorbing_glass(backend):
    params = {"mu_s": 0, "mu_a": 25, "refractive_index": 1.5, "depth_bins": 5}
    results = run(
        {"model": "photon_slab", "params": params, "stop": tolerance(backend, 0.02)}, backend
    )
    r, t = 0.04, math.exp(-0.5)  # a surface's reflectance, and one crossing's transmittance
    echoes = 1 / (1 - (r * t) ** 2)
    assert covers(row(results, "transmittance"), (1 - r) ** 2 * t * echoes)
    assert covers(row(results, "reflectance"), r + (1 - r) ** 2 * r * t * t * echoes)
    downward = -np.diff(np.exp(-np.linspace(0, 0.5, 6)))
    expected = (1 - r) * echoes * (downward + r * t * downward[::-1])
    np.testing.assert_allclose(results.tally("absorption")[:, 0], expected, rtol=0.03)


def test_photon_slab_with_oblique_reflections(backend):
    # A mismatched half-space with isotropic scattering and albedo 0.9 reflects 0.2600 (Giovanelli,
    # 1955).
    params = {"g": 0, "refractive_index": 1.5, "thickness": 1e4}
    found = row(
        run({"model": "photon_slab", "params": params, "stop": {"max_samples": 1e6}}, backend),
        "reflectance",
    )
    assert found["mean"] == pytest.approx(0.2600, abs=4 * found["stderr"])


# Kaufman's solution for a finite lattice.
@pytest.mark.slow
@pytest.mark.parametrize(
    ("size", "energies"),
    [
        (4, (-1.75538029, -1.01706963)),
        (16, (-1.74553067, -0.81768937)),
        (32, (-1.74556453, -0.81730974)),
    ],
)
def test_ising(backend, size, energies):
    chains = 4096 if backend == "gpu" else 2048 // size
    config = {"model": "ising", "params": {"size": size}, "sweep": {"temperature": [2, 3]}}
    results = run(config, backend, stop={"max_samples": chains, **SURE})
    for temperature, energy, magnetisation in zip(
        (2, 3), energies, (0.91894327, 0.60129133), strict=True
    ):
        assert covers(row(results, "energy", temperature=temperature), energy)
        assert size > 4 or covers(
            row(results, "magnetisation", temperature=temperature), magnetisation
        )


@pytest.mark.gpu
def test_ising_of_size_512_runs_from_the_pool():
    config = {
        "model": "ising",
        "params": {"size": 512, "warm_up": 150, "sweeps": 20},
        "stop": {"max_samples": 256, **SURE},
    }
    sweep = resolve(config)
    assert (
        warm_backend("gpu").kernel(sweep.experiment, sweep.points[0]).sizes.pool_per_block == 512**2
    )
    assert covers(row(run(config, "gpu"), "energy"), -1.74556458)  # Onsager's infinite lattice
    short = config | {
        "params": {"size": 512, "warm_up": 2, "sweeps": 2},
        "stop": {"max_samples": 5},
    }
    assert run(short, "gpu", outdir="gpu").digest == run(short, "cpu", outdir="cpu").digest


def shortest_times(stream, sample, size):
    words = reference.first_words(stream, sample, 1, size * size)
    weights = 1 + (words * np.uint64(8) >> 32).astype(float)
    sites = np.arange(size * size).reshape(size, size)
    pairs = np.hstack(
        [[sites[:-1].ravel(), sites[1:].ravel()], [sites[:, :-1].ravel(), sites[:, 1:].ravel()]]
    )
    source, target = np.hstack([pairs, pairs[::-1]])
    return dijkstra(
        sparse.csr_array((weights[target], (source, target)), shape=(size * size,) * 2), indices=0
    )


@pytest.mark.slow
@pytest.mark.parametrize(("size", "blocks"), [(70, 1), (500, 3), (500, "auto")])
def test_first_passage_equals_dijkstra(backend, size, blocks):
    config = {
        "model": "first_passage",
        "params": {"size": size, "max_weight": 8},
        "stop": {"max_samples": 2},
    }
    results = run(
        config, backend, threads=4 if blocks == "auto" else blocks, execution={"blocks": blocks}
    )
    times = [shortest_times(resolve(config).chunks[0].stream, sample, size) for sample in range(2)]
    for name, truths in (
        ("time", [t[-1] for t in times]),
        ("total_time", [t.sum() for t in times]),
    ):
        assert row(results, name)[["min", "max"]].tolist() == sorted(truths)
    assert results.runs["launches"].tolist() == [1]


def final_size_distribution(population, r0):
    """By following the chain of infections and recoveries."""
    final, chance = np.zeros(population + 1), np.zeros(population + 2)
    chance[1] = 1  # by the number infected
    for susceptible in range(population - 1, -1, -1):
        recovery = 1 / (1 + r0 * susceptible / population)
        for infected in range(population, 0, -1):
            chance[infected - 1] += chance[infected] * recovery
        final[population - susceptible] = chance[0]
        chance = np.concatenate([[0, 0], chance[1:-1] * (1 - recovery)])
    return final


def test_epidemic(backend):
    # 41 is prime, so no final size but the last falls on a bin's edge.
    results = run(
        {
            "model": "epidemic",
            "params": {"population": 41},
            "stop": {"max_samples": 100_000, **SURE},
        },
        backend,
    )
    truth, shares = final_size_distribution(41, 2), np.arange(42) / 41
    expected = np.histogram(shares, 20, (0, 1), weights=truth)[0] * 100_000
    assert stats.chisquare(results.histograms["count"][1:-1], expected).pvalue > 1e-3
    assert covers(row(results, "final_size"), truth @ shares)
    assert covers(row(results, "size_if_major"), truth[9:] @ shares[9:] / truth[9:].sum())


def test_epidemic_curve_without_infections_decays_exponentially(backend):
    config = {"model": "epidemic", "params": {"r0": 0, "initial": 30, "duration": 5}}
    summary = run(config, backend, stop={"outputs": ["infected"], "atol": 5e-4, **SURE}).summary
    curve = summary[summary["output"] == "infected"]
    assert curve["index"].tolist() == list(range(100))
    assert (curve["ci_high"] - curve["mean"] <= 5e-4).all()
    assert (
        abs(curve["mean"] - 0.3 * np.exp(-0.05 * np.arange(1, 101))) < 4 * curve["stderr"]
    ).all()
