import math
from fractions import Fraction

import numpy as np
import pytest

from settled import SettledError
from settled.stats.exact import DIGITS
from settled.stats.moments import MOMENTS
from settled.stats.registry import read_sums
from settled.studies.resolved import resolve
from support import reference
from support.files import model
from support.states import advance, exact, with_whole_words
from support.sweeps import fresh, row, run, warm_backend


def test_every_kind_of_result_equals_a_recount(backend):
    samples = 2**20 + 4321  # past two growths of the strands, and into a partial tile
    config = {"model": model("ledger"), "stop": {"max_samples": samples}}
    results = run(config, backend)
    u = reference.first_uniforms(resolve(config).chunks[0].stream, samples).astype(float)
    columns = [u, u - 0.75, (u < 0.125) * 1.0, np.floor(4 * u) - 2, 1 + np.floor(2 * u)]
    for (_, found), x in zip(results.chunks.iterrows(), columns, strict=False):
        assert found["mean"] == pytest.approx(math.fsum(x) / samples, rel=1e-13)
        for power in (2, 3, 4):
            assert found[f"m{power}"] == pytest.approx(
                ((x - x.mean()) ** power).sum(), rel=1e-9, abs=1e-6
            )
        expected = [x.min(), x.max(), x.argmin(), x.argmax(), np.count_nonzero(x), samples]
        assert found[["min", "max", "argmin", "argmax", "nonzero", "samples"]].tolist() == expected

    slope = np.array([-(u.mean() - 0.75) / u.mean() ** 2, 1 / u.mean()])
    assert row(results, "ratio")["stderr"] == pytest.approx(
        math.sqrt(slope @ np.cov(columns[:2]) @ slope / samples)
    )
    assert results.events()["sample"].tolist() == np.flatnonzero(u < np.float32(0.01)).tolist()
    bins = (4 * u).astype(int) * 2 + np.arange(samples) % 2
    np.testing.assert_allclose(
        results.tally("grid").ravel(), np.bincount(bins, u - 0.75) / samples, rtol=1e-10
    )
    plain, weighted = (
        results.histograms[results.histograms["name"] == name] for name in ("u", "centred")
    )
    assert plain["count"].tolist() == [
        (u < 0.25).sum(),
        *np.histogram(u, 4, (0.25, 0.75))[0],
        (u > 0.75).sum(),
    ]
    np.testing.assert_allclose(
        weighted["mean"], [0, u[u < 0.75].sum() / samples, u[u >= 0.75].sum() / samples, 0]
    )
    assert weighted["stderr"].iloc[1] == pytest.approx(
        (u * (u < 0.75)).std(ddof=1) / math.sqrt(samples)
    )


def first_power_sum(sweep, state):
    return exact(read_sums(sweep.experiment.shape(sweep.points[0]), state)[MOMENTS][0].sums[0])


def one_value_a_tile(values):
    """Only the sum across tiles is exact, so each tile gets one term."""
    spread = np.zeros(32 * len(values))
    spread[1::32] = values
    np.save("values.npy", spread)
    return resolve({"model": model("given"), "params": {"values": "values.npy"}})


def test_sums_of_both_signs_and_all_magnitudes_are_exact(backend):
    rng = np.random.default_rng(0)
    values = rng.standard_normal(2000) * 10.0 ** rng.integers(-323, 69, 2000)
    values = np.concatenate([values, -values[values > 0], [5e-324, -1e69]])
    sweep = one_value_a_tile(values)
    state = advance(sweep, backend, 32 * len(values))
    assert first_power_sum(sweep, state) == sum(map(Fraction, values)) < 0


@pytest.mark.parametrize("word", [2**62 - 1, -(2**62) + 1, 2**32 - 1])
def test_sums_go_on_exactly_from_a_nearly_full_accumulator(backend, word):
    values = np.array([1 - 2.0**-53, -(2.0**40) + 2.0**-13, 2.0**52 - 0.5] * 300)
    sweep = one_value_a_tile(values)
    state = advance(sweep, backend, 32)
    # What 2^30 additions without a carry would leave in every digit but the top ones.
    totals = with_whole_words(state, MOMENTS.array("totals"))
    totals["power"][0, 0] = [word] * 40 + [0] * (DIGITS - 40)
    state = advance(sweep, backend, 32 * len(values), state)
    preloaded = sum(word * Fraction(2) ** (32 * digit - 1074) for digit in range(40))
    assert first_power_sum(sweep, state) == preloaded + sum(map(Fraction, values[1:]))


def test_a_large_offset_keeps_its_variance(backend):
    config = {"model": model("laws"), "params": {"law": "normal", "offset": 1e9}, "seeds": 3}
    found = row(run(config, backend, stop={"max_samples": 500_000}), "x")
    assert found["std"] == pytest.approx(1, abs=0.003)
    assert found["mean"] == pytest.approx(1e9, abs=0.004)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("nan", "the output `x` is NaN"),
        ("infinity", "the output `x` is infinite"),
        ("huge", "fourth moment overflows"),
        ("range", r"`bounded` is 0\.25, outside its declared range \[0\.0, 0\.1\]"),
        ("fail", "the lattice melted"),
        ("index", r"index 3 is out of bounds on axis 0 of the tally `bins`, whose shape is \[3\]"),
        ("negative_index", "index -1 is out of bounds"),
        ("weight", r"the weight 1e\+09 overflows the tally `bins`"),
        ("draw", r"below\(n\) needs n > 0"),
    ],
)
@pytest.mark.parametrize("first", [0, 1_100_001])
def test_a_fault_names_its_cause_and_its_first_sample(backend, fault, message, first):
    config = {
        "model": model("faults"),
        "params": {"fault": fault, "first": first},
        "stop": {"max_samples": 3e6},
    }
    with pytest.raises(
        SettledError,
        match=f"fault={fault}, first={first}, seed 0 failed: sample {first}: .*{message}",
    ):
        run(config, backend)


def test_a_weight_too_small_for_the_resolution_is_reported(backend):
    results = run(
        {
            "model": model("faults"),
            "params": {"fault": "tiny_weight"},
            "stop": {"max_samples": 10_000},
        },
        backend,
    )
    assert "coarse tally: 5 weights were too small" in results.summary["warnings"][0]
    assert "the tally `bins`" in results.summary["warnings"][0]


@pytest.mark.parametrize("columns", [1, 70_000])
@pytest.mark.parametrize("weight", [4e6, -4e6])
def test_a_tally_carries_into_its_second_word(backend, weight, columns):
    config = {
        "model": model("deposit"),
        "params": {"weight": weight, "columns": columns},
        "stop": {"max_samples": 700_000},
    }
    counts = run(config, backend).tally("dose") * 700_000 / weight
    np.testing.assert_allclose(counts, counts.round(), atol=1e-6)
    assert counts.round().sum() == 700_000


def test_a_tenth_added_many_times_is_right_to_nine_digits(backend):
    samples = 10**10 if backend == "gpu" else 10**8
    total = (
        run({"model": model("deposit"), "stop": {"max_samples": samples}}, backend).tally("dose")[
            0, 0
        ]
        * samples
    )
    assert total == pytest.approx(samples / 10, rel=1e-10)


def test_tallies_pool_by_count_with_errors_from_the_seeds_spread(backend):
    config = {"model": model("ledger"), "stop": {"outputs": ["low"], "rtol": 0.0985}}
    seeds = [fresh(config, backend, seeds=[seed]) for seed in range(6)]
    counts, means = (
        np.array([s.summary["samples"][0] for s in seeds]),
        np.array([s.tally("grid") for s in seeds]),
    )
    assert len(set(counts)) > 1
    pooled, mean = fresh(config, backend, seeds=6), np.average(means, 0, counts)
    np.testing.assert_allclose(pooled.tally("grid"), mean)
    np.testing.assert_allclose(
        pooled.tally("grid", "stderr"), np.sqrt(np.average((means - mean) ** 2, 0, counts) / 5)
    )
    assert np.isnan(seeds[0].tally("grid", "stderr")).all()


@pytest.mark.gpu
def test_a_tally_of_37_million_bins_is_held_once_and_equals_the_cpus():
    sweep = resolve({"model": model("deposit"), "params": {"rows": 7500, "columns": 5000}})
    advance(resolve({"model": model("deposit")}), "gpu", 1)
    device = warm_backend("gpu")
    device.release()
    on_gpu = advance(sweep, "gpu", 10**8)["tallies.1/bins"]
    held = sum(size for _, _, size in device._buffers.values())
    assert 37_500_000 * 16 <= held < 37_500_000 * 16 + 2**20
    assert np.array_equal(on_gpu, advance(sweep, "cpu", 10**8)["tallies.1/bins"])
    assert np.count_nonzero(on_gpu) > 34_000_000
