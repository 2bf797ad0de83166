"""A guessed slot is the exact one, and staged weights add up exactly."""

import bisect
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from settled.stats.exact import read_exact_sums
from settled.stats.histograms.statistic import HISTOGRAMS
from settled.studies.resolved import resolve
from support.files import model, write_model
from support.states import advance, exact, with_whole_words
from support.sweeps import run

SLOTS = {"linear": 82, "wide_linear": 23, "fine": 12002}


def given(values, weights):
    np.save("values.npy", values)
    np.save("weights.npy", weights)
    params = {"values": "values.npy", "weights": "weights.npy"}
    return {"model": model("binned"), "params": params, "stop": {"max_samples": len(values)}}


@pytest.mark.slow
def test_values_close_to_every_edge_fall_on_the_right_side(backend):
    edges = {
        "linear": mpmath.linspace(-1, 7, 81),
        "wide_linear": mpmath.linspace(0.1, 2.2, 22),
        "logarithmic": [mpmath.mpf(10) ** power for power in mpmath.linspace(-2, 2, 101)],
        "fine": [mpmath.mpf(10) ** power for power in mpmath.linspace(-20, 20, 12001)],
    }
    near = np.array([float(edge) for own in edges.values() for edge in own[:: 1 + len(own) // 200]])
    # From a float's last place, where only the exact formula can tell, to well inside the bin.
    apart = 1.37 * 2.0 ** np.arange(-24, -8, 0.5)
    values = np.outer(near, 1 + np.concatenate([apart, -apart])).ravel()
    values = np.concatenate([values, [-5, 1e-42, 1e-300, 1e30, -1e30]])
    narrow = values.astype(np.float32).astype(float)
    # On an edge itself, the side depends on how the formula rounds.
    clear = abs(narrow[:, None] - near).min(axis=1) > 1e-13 * abs(narrow)
    values, narrow = values[clear], narrow[clear]
    table = run(given(values, np.ones(len(values))), backend).histograms
    for name, own in edges.items():
        bounds = [float(edge) for edge in own]
        column = narrow if name in ("linear", "logarithmic") else values
        expected = np.bincount([bisect.bisect(bounds, x) for x in column], minlength=len(own) + 1)
        assert table[table["name"] == name]["count"].tolist() == expected.tolist()


WEIGHTS = HISTOGRAMS.array("weights")


def sums_of_one_slot(state, name, slot):
    first = sum(list(SLOTS.values())[: list(SLOTS).index(name)]) + slot
    return [exact(total) for total in read_exact_sums(state[WEIGHTS][2 * first :][:2])]


@pytest.mark.slow
@pytest.mark.parametrize(("value", "fine_slot"), [(1.01, 6002), (1.01e19, 11702)])
def test_weights_of_both_signs_and_all_sizes_add_up_exactly(backend, value, fine_slot):
    rng = np.random.default_rng(0)
    sizes = np.concatenate([rng.integers(-140, 69, 1500), rng.integers(-45, 25, 3000)])
    weights = rng.standard_normal(len(sizes)) * 10.0**sizes
    # These fill the top of the staged digits, and then take more away than is there.
    weights = np.concatenate([weights, [0], np.repeat([2.0**121 - 2.0**68, -(2.0**122)], 3000)])
    # The largest pieces that a float and a double can leave in their last word, which overflows.
    weights = np.concatenate([weights, np.repeat([2.0**37 - 2.0**13, 2.0**66 - 2.0**13], 5000)])
    sweep = resolve(given(np.full(len(weights), value), weights))
    state = advance(sweep, backend, len(weights))
    narrow = weights.clip(-3e38, 3e38).astype(np.float32).astype(float)
    linear_slot = 21 if value < 7 else 81
    for name, slot, terms in (("linear", linear_slot, narrow), ("fine", fine_slot, weights)):
        expected = [sum(map(Fraction, terms)), sum(map(Fraction, terms * terms))]
        assert sums_of_one_slot(state, name, slot) == expected


@pytest.mark.parametrize("sign", [1, -1])
def test_a_weighted_sum_whose_words_are_full_wraps_without_loss(backend, sign):
    weights = np.full(96, sign * (2.0**-200 - 2.0**-253))  # too small to be staged
    sweep = resolve(given(np.full(96, 1.01), weights))
    state = advance(sweep, backend, 32)
    before = sums_of_one_slot(state, "wide_linear", 10)[0]
    digits = with_whole_words(state, WEIGHTS)[2 * (SLOTS["linear"] + 10)]
    added = [sign * (2**63 - 1) - int(digit) for digit in digits[25:27]]
    digits[25:27] = sign * (2**63 - 1)
    before += sum(word * Fraction(2) ** (32 * (25 + i) - 1074) for i, word in enumerate(added))
    state = advance(sweep, backend, 96, state)
    assert sums_of_one_slot(state, "wide_linear", 10)[0] == before + 64 * Fraction(weights[0])


@pytest.mark.slow
def test_one_block_counts_past_2_to_the_32_in_one_slot(backend):
    histogram = {"min": 0, "max": 4, "bins": 4}
    outputs = {"x": {"type": "bool", "histogram": histogram}}
    folder = write_model(
        {"outputs": outputs}, "void sample(const Params&, Sample& s) { s.out.x = s.index % 1024; }"
    )
    samples = 2**32 + 2**24
    config = {"model": folder, "stop": {"max_samples": samples}, "execution": {"blocks": 1}}
    counts = run(config, backend, threads=1).histograms["count"].tolist()
    assert counts == [0, samples // 1024, samples - samples // 1024, 0, 0, 0]


def test_weights_that_are_no_distribution_give_no_quantiles(backend):
    values = np.linspace(0.2, 2, 2000)
    quantiles = run(given(values, np.where(values < 1, -1.0, 3.0)), backend).quantiles
    found = quantiles.set_index("name")[["value", "ci_low", "ci_high"]]
    assert found.loc["wide_linear"].isna().all(axis=None)
    assert found.loc["logarithmic"].notna().all(axis=None)
