"""A run does not converge while a rare branch that it may have missed would move its mean."""

import math
import re

import numpy as np
import pytest
from scipy import stats

import settled
from settled.engines.native import engine
from settled.engines.native.probes import branch_probe
from settled.errors import Interrupted
from settled.frontends.python.rare_branches.rare_sites import tiltings
from support.python_models import sweep_of, write_python
from support.sweeps import assert_same_tables, covers, drawn, fresh, row, run, simulate

# How often each way gives a jump, and its Python.
WAYS = [
    (1e-6, "rng.random() < 1e-6"),
    (1e-9, "rng.uniform(2, 4) > 4 - 2e-9"),
    (stats.norm.sf(5), "rng.normal(10, 2) > 20"),
    (2 * stats.norm.sf(5), "abs(rng.standard_normal()) > 5"),
    (stats.norm.sf(7 / math.sqrt(2)), "rng.normal() + rng.normal() > 7"),
    (1e-7, "rng.exponential(1e7) < 1"),
    (1e-6, "rng.integers(10**6) == 0"),
    (1e-6, "rng.poisson(1e-6)"),
    (stats.poisson.sf(12, 2), "rng.poisson(2.0) > 12"),
    (1e-6, "rng.binomial(100, 1e-8)"),
    (stats.binom.sf(3, 5, 0.01), "rng.binomial(5, 0.01) >= 4"),
    (1e-6, "rng.geometric(1e-7) <= 10"),
    (1e-6, "rng.choice([0.0, 1.0], p=[1 - 1e-6, 1e-6])"),
    (1e-6, "rng.random() < 1e-3 and rng.random() < 1e-3"),
    (1e-6, "(rng.random(100) < 1e-8).sum()"),
    (1e-6, "sum(rng.random() < 2e-7 * (1 + (t < 0)) for t in range(5))"),
    (1e-6, "rng.random() < 1e-6 * rng.exponential()"),
    (2e4**-1.5, "2e4 * rng.weibull(1.5) < 1"),
    (stats.gamma.cdf(0.012, 3), "rng.gamma(3, 1) < 0.012"),
    (stats.chi2.sf(35, 3), "rng.chisquare(3) > 35"),
    (stats.beta.sf(0.965, 2, 5), "rng.beta(2, 5) > 0.965"),
    (stats.t.sf(31, 5), "rng.standard_t(5) > 31"),
    (stats.binom.sf(46, 1000, 0.02), "rng.binomial(1000, 0.02) > 46"),
    (3e-7, "rng.random() < 0.003 and rng.random() < 0.01 and rng.random() < 0.01"),
    (0.007**3, "(rng.random(3) < 0.007).all()"),
    (0.05**4, "sum(rng.random() > 0.05 for _ in range(4)) == 0"),
    (stats.expon.cdf(1 / 20) ** 4, "rng.exponential(20, size=4).max() < 1"),
    (1e-7, "np.searchsorted(np.cumsum([0.9, 0.09, 0.01 - 1e-7, 1e-7]), rng.random()) == 3"),
    (1e-7, "rng.multinomial(1, [0.9, 0.09, 0.01 - 1e-7, 1e-7])[3]"),
]
SHIFT = 0.1
STOP = {"rtol": 0.01, "max_samples": 2**17}


@pytest.mark.slow
def test_each_way_to_write_a_rare_jump_is_measured(backend):
    lines = ["import numpy as np", "def model(rng, way: int):", "    x = 1 + rng.normal()"]
    for way, (chance, code) in enumerate(WAYS):
        lines += [f"    if way == {way}:", f"        x -= {SHIFT / chance} * ({code})"]
    config = {"model": write_python("\n".join([*lines, "    return x"])), "stop": STOP}
    results = run(config, backend, sweep={"way": list(range(len(WAYS)))})
    for way, (chance, code) in enumerate(WAYS):
        found = row(results, "value", way=way)
        said = re.search(r"rare branch: .* near (\S+) .* roughly (\S+);", found["warnings"])
        assert (found["status"], bool(said)) == ("max_samples", True), code
        ratios = np.array([float(said[1]) / chance, float(said[2]) / -SHIFT])
        assert ((ratios > 1 / 5) & (ratios < 5)).all(), (code, said[0])


JUMPING = """
    import numpy as np

    def model(rng, p: float, size: float):
        jumps = rng.random() < p
        x = 1 + rng.normal()
        return {"x": x + size * jumps, "plain": x, "pair": np.array([x, x - size * jumps])}
"""


def jumping(p=1e-5, size=1e4, watched="x", **stop):
    config = {"model": write_python(JUMPING), "params": {"p": p, "size": size}}
    return config | {"stop": {"outputs": [watched], "rtol": 0.01, **stop}}


def without_probes(monkeypatch):
    monkeypatch.setattr(engine, "has_branches_to_probe", lambda *_: False)


def misses(results, truth):
    rows = results.chunks.query("output == 'x' and status == 'converged'")
    return sum(not covers(each, truth) for _, each in rows.iterrows())


@pytest.mark.slow
def test_few_runs_converge_and_miss(monkeypatch):
    config = jumping(1e-4, 1e3, rtol=0.05, min_samples=4096, max_samples=2**17)
    config |= {"seeds": 100, "execution": {"chunks_per_job": 100}}
    assert misses(fresh(config), 1.1) <= 7
    without_probes(monkeypatch)
    assert misses(fresh(config), 1.1) > 50


def test_the_count_that_the_warning_names_lets_the_run_converge():
    capped = row(run(jumping(rtol=0.2, max_samples=1e5)), "x")
    assert "rare branch; raise `max_samples`" in capped["warnings"]
    needed = float(re.search(r"it takes (\S+) samples", capped["warnings"])[1])
    results = run(jumping(rtol=0.2, max_samples=needed))
    found = row(results, "x")
    assert (found["status"], covers(found, 1.1)) == ("converged", True)
    assert drawn(results) < 1.01 * found["samples"]


@pytest.mark.parametrize(
    "config", [{"size": 3}, {"p": 1e-12, "size": 1e6}, {"watched": "plain"}], ids=str
)
def test_a_branch_that_cannot_matter_changes_nothing(config, monkeypatch):
    probed = fresh(jumping(**config))
    assert row(probed, config.get("watched", "x"))["status"] == "converged"
    without_probes(monkeypatch)
    assert fresh(jumping(**config)).digest == probed.digest


def test_only_the_rows_that_the_branch_moves_are_warned_of():
    summary = run(jumping(1e-8, 1e7, "plain")).summary
    warned = summary["warnings"].str.startswith("rare branch")
    assert warned.tolist() == [True, False, False, True]
    assert set(summary["status"][warned]) == {"unwatched"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "asked",
    [
        {"derived": {"asked": "x / plain"}},
        {"derived": {"asked": "tail_mean(x, 0.9)"}},
        {"derived": {"asked": "big.x"}, "variants": {"big": {"size": 1e7}}},
        {"derived": {"asked": "2 * x"}, "sampler": "sobol"},
    ],
    ids=str,
)
def test_what_is_derived_from_it_waits_too(asked):
    size = 0 if "variants" in asked else 1e7
    found = row(run(jumping(1e-8, size, "asked", max_samples=2**18) | asked), "asked")
    assert (found["status"], "rare branch" in found["warnings"]) == ("max_samples", True)


def test_a_stop_that_no_probe_has_seen_is_judged_again(monkeypatch):
    config = jumping(1e-6, 1e5, max_samples=2**19)
    with monkeypatch.context() as patch:
        without_probes(patch)
        assert row(run(config), "x")["status"] == "converged"
    again = run(config)
    assert_same_tables(again, fresh(config))
    assert (row(again, "x")["status"], drawn(again)) == ("max_samples", 2**19)


def test_an_unprobed_stop_that_holds_is_merged_and_is_judged_only_once(monkeypatch):
    config = jumping(0.1, 1)
    with monkeypatch.context() as patch:
        without_probes(patch)
        old = run(config)
        digest, samples = old.digest, drawn(old)
    assert fresh(config, seeds=[7], merge=["results"]).digest == fresh(config, seeds=[0, 7]).digest
    for _ in range(2):
        again = run(config)
        assert (again.digest, drawn(again), len(again.runs)) == (digest, samples, 2)


def test_a_probe_that_is_cut_short_interrupts_the_job(monkeypatch):
    def cut_short(*_):
        raise Interrupted

    with monkeypatch.context() as patch:
        patch.setattr(branch_probe, "_draw", cut_short)
        with pytest.raises(Interrupted):
            simulate(jumping(max_samples=1e5))
    assert "rare branch" in row(run(jumping(max_samples=1e5)), "x")["warnings"]


@pytest.mark.slow
def test_a_fault_that_only_the_probe_meets_fails_nothing():
    code = """
        def model(rng):
            if rng.random() < 1e-10:
                raise ValueError("this never happens")
            return 1 + rng.normal()
    """
    assert row(run({"model": write_python(code), "stop": STOP}), "value")["status"] == "converged"


@pytest.mark.slow
def test_a_probe_leaves_a_loop_that_only_a_far_tail_makes_endless(backend):
    code = """
        import numpy as np
        import settled

        @settled.model(precision="float32")
        def model(rng):
            x = rng.beta(2, 3) + rng.gamma(2) + rng.weibull(2) + rng.standard_t(9) + rng.normal()
            u = rng.random()
            for _ in range(10**15 if u < 1e-9 else 1):
                x = np.sin(x)
            return x + (1e6 if u > 1 - 1e-6 and x > -2 else 0.0)
    """
    found = row(run({"model": write_python(code), "stop": STOP}, backend), "value")
    assert "rare branch: a branch with a chance near" in found["warnings"]


@pytest.mark.slow
def test_a_team_waits_until_it_has_met_a_plain_rare_branch():
    def model(rng):
        total = 0.0
        for _ in rng.parallel(2):
            total += rng.normal()
        return 10 + total + (1e4 if rng.random() < 1e-4 else 0.0)

    config = {"stop": {"rtol": 0.3}, "seeds": 10, "plots": {"enabled": False}}
    rows = settled.run(model, **config).chunks
    assert rows["samples"].min() >= 8e4
    assert rows.apply(covers, axis=1, truth=11).sum() >= 9


def barrier(rng, steps: int = 50):
    x = 0.0
    for _ in range(steps):
        x += 0.2 * rng.normal()
        if x > 1:
            break
    return x


def queue(rng, rate: float = 0.9):
    wait = 0.0
    for _ in range(rng.poisson(12)):
        wait = max(0.0, wait + rng.exponential() - rng.exponential(1 / rate))
    return wait


def guarded(rng):
    return math.log(max(rng.random(), 1e-300)) + (rng.random() < 0.01) + rng.binomial(20, 0.3)


@pytest.mark.parametrize("function", [barrier, queue, guarded])
def test_an_ordinary_model_needs_no_probe(function):
    sweep = sweep_of(function)
    (point,), experiment = sweep.points, sweep.experiment
    (translation,) = experiment.model.at(experiment.flavour(point)).translations
    assert translation.thresholds.tests
    found = tiltings(translation.thresholds, ["value"], lambda n: [point.values[n]], 1, 65536)
    assert found == [None]
