"""The Python examples, each against a truth that is found in another way, and the notebook."""

import itertools
import json
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from jupyter_client.manager import run_kernel
from scipy import linalg, stats

import settled
from settled.spec.config.overrides import read_config
from support import ROOT
from support.sweeps import row, run

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("crosschecked")]

EXAMPLES = Path("config/examples/python")


@pytest.fixture
def study(backend):
    """Runs an example's config as from the root of the repository."""
    Path("config").symlink_to(ROOT / "config")
    return lambda name, **changes: run(read_config([EXAMPLES / f"{name}.yaml"]), backend, **changes)


def assert_agrees(results, output, truth, slack=0):
    """`truth` takes a row of the summary."""
    rows = results.summary.query("output == @output")
    assert set(rows["status"]) in ({"converged"}, {"converged", "unwatched"}, {"unwatched"})
    for _, found in rows.iterrows():
        assert found["mean"] == pytest.approx(truth(found), abs=4 * found["stderr"] + slack)


def decoded_by_min_sum(parity, received, iterations):
    """All words at once, with a message for each one in the matrix. A word is a column."""
    edges = list(zip(*np.nonzero(parity), strict=True))
    to_bit = dict.fromkeys(edges, 0)
    decided = received < 0
    for _ in range(iterations):
        unsolved = (parity @ decided % 2).any(axis=0)
        to_check = {
            (c, b): received[b] + sum(to_bit[d, a] for d, a in edges if a == b and d != c)
            for c, b in edges
        }
        belief = received.copy()
        for c, b in edges:
            others = np.array([to_check[d, a] for d, a in edges if d == c and a != b])
            to_bit[c, b] = 0.75 * np.sign(others).prod(axis=0) * abs(others).min(axis=0)
            belief[b] += to_bit[c, b]
        decided = np.where(unsolved, belief < 0, decided)
    return decided


def test_ldpc_against_every_pattern_of_errors(study):
    results = study("ldpc")
    parity = np.loadtxt(EXAMPLES / "ldpc_parity.txt", dtype=int)
    n = parity.shape[1]
    flips = np.arange(2**n) >> np.arange(n)[:, None] & 1
    wrong, count = decoded_by_min_sum(parity, 1.0 - 2 * flips, 10), flips.sum(axis=0)

    def chances(at):
        return at["flip"] ** count * (1 - at["flip"]) ** (n - count)

    assert_agrees(results, "block_error", lambda at: chances(at) @ wrong.any(axis=0))
    assert_agrees(results, "bit_error", lambda at: chances(at) @ wrong.mean(axis=0))


def law_of_the_loss(loans, correlation):
    """Given the economy, sectors are independent; given its sector's factor, so is each loan."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(48)
    weights /= weights.sum()
    factor = np.sqrt(correlation) * nodes[:, None] + np.sqrt(1 - correlation) * nodes
    size = loans["exposure"].sum() + 1
    roots, transform = np.exp(-2j * np.pi * np.arange(size) / size), 1
    for _, sector in loans.groupby("sector"):
        given_factor = 1
        for loan in sector.itertuples():
            margin = stats.norm.ppf(loan.default_probability) - loan.loading * factor
            chance = stats.norm.cdf(margin / np.sqrt(1 - loan.loading**2))[..., None]
            given_factor = given_factor * (1 - chance + chance * roots**loan.exposure)
        transform = transform * (weights @ given_factor)
    return np.fft.ifft(weights @ transform).real


def test_credit_against_quadrature(study):
    results, loans = study("credit"), pd.read_csv(EXAMPLES / "credit_portfolio.csv")
    laws = {each: law_of_the_loss(loans, each) for each in set(results.summary["correlation"])}

    def tail(at, power):
        law = laws[at["correlation"]]
        loss = np.arange(len(law))
        return law @ (loss**power * (loss > at["level"]))

    assert_agrees(results, "exceeds", lambda at: tail(at, 0))
    assert_agrees(results, "shortfall", lambda at: tail(at, 1) / tail(at, 0))


def test_the_t_tests_power_against_the_noncentral_t(study):
    def power(at):
        df = 2 * at["n"] - 2
        critical, centre = stats.t.isf(at["alpha"] / 2, df), at["effect"] * np.sqrt(at["n"] / 2)
        return stats.nct.sf(critical, df, centre) + stats.nct.sf(critical, df, -centre)

    results = study("t_test")
    assert power(row(results, "power", n=64, effect=0.5)) == pytest.approx(0.801460, abs=1e-6)
    assert_agrees(results, "power", power, slack=1e-5)  # a power near 1 may show no miss


def final_sizes_and_duration(r0, population):
    """From the chance that the chain visits each state."""
    visits, sizes, duration = defaultdict(float), np.zeros(population + 1), 0
    visits[population - 1, 1] = 1
    for s in range(population - 1, -1, -1):
        for i in range(population - s, 0, -1):
            odds = r0 * s / population
            visits[s - 1, i + 1] += visits[s, i] * odds / (1 + odds)
            visits[s, i - 1] += visits[s, i] / (1 + odds)
            duration += visits[s, i] / (i * (1 + odds))
        sizes[population - s] = visits[s, 0]
    return sizes, duration


def test_sir_against_the_exact_law_of_the_final_size(study):
    results = study("sir")
    exact = {r0: final_sizes_and_duration(r0, 100) for r0 in set(results.summary["r0"])}
    assert_agrees(results, "size", lambda at: exact[at["r0"]][0] @ np.arange(101))
    assert_agrees(results, "major", lambda at: exact[at["r0"]][0][21:].sum())
    assert_agrees(results, "duration", lambda at: exact[at["r0"]][1])


def minutes_waited(agents, rate=2, talk=4, patience=3, day=480, most=80):
    """By all of a day's callers. The number on the line is a birth-death chain, Erlang's A."""
    present = np.arange(most + 1)
    queue = np.maximum(present - agents, 0)
    leaving = (present - queue) / talk + queue / patience
    rates = np.zeros((most + 2, most + 2))
    rates[:-1, :-1] = np.diag(np.full(most, rate), 1) + np.diag(leaving[1:], -1)
    rates -= np.diag(rates.sum(axis=1))
    rates[:-1, -1] = queue  # so that the exponential's last column is the queue's integral
    *at_closing, while_open = linalg.expm(rates * day)[0]
    return while_open + at_closing[1:] @ np.cumsum(queue[1:] / leaving[1:])


def test_the_call_centre_against_its_birth_death_chain(study):
    results = study("call_centre", stop={"outputs": ["waited"], "rtol": 0.01})
    exact = {agents: minutes_waited(agents) for agents in set(results.summary["agents"])}
    assert_agrees(results, "calls", lambda _: 960)
    assert_agrees(results, "waited", lambda at: exact[at["agents"]])
    assert_agrees(results, "abandoned", lambda at: exact[at["agents"]] / 3)
    assert_agrees(results, "share_lost", lambda at: exact[at["agents"]] / 3 / 960)


def outbreak_sizes(chance, population=200, contacts=4, recovery=0.25):
    """The size does not depend on the order of contacts, so each case can make all its own in turn.

    The state is how many have been infected, and the outbreak ends when all those have had a turn.
    """
    same = np.eye(population + 1)
    catching = chance * (1 - np.arange(population + 1) / population)
    day = np.linalg.matrix_power(np.diag(1 - catching) + np.diag(catching[:-1], 1), contacts)
    illness = recovery * day @ np.linalg.inv(same - (1 - recovery) * day)
    going, sizes = same[1], np.zeros(population + 1)
    for turns in range(1, population + 1):
        going = going @ illness
        sizes[turns], going[turns] = going[turns], 0
    return sizes


def test_the_agents_against_the_exact_law_of_the_final_size(study):
    results = study("agents")
    exact = {chance: outbreak_sizes(chance) for chance in set(results.summary["chance"])}
    assert_agrees(results, "size", lambda at: exact[at["chance"]] @ np.arange(201))
    assert_agrees(results, "major", lambda at: exact[at["chance"]][41:].sum())


def test_branching_against_its_generating_function(study):
    def extinct(at):
        chance = 0
        for _ in range(12):
            chance = np.exp(at["children"] * (chance - 1))
        return chance

    results = study("branching")
    assert_agrees(results, "size", lambda at: np.polyval(np.ones(13), at["children"]))
    assert_agrees(results, "last", lambda at: at["children"] ** 12)
    assert_agrees(results, "extinct", extinct)


def test_percolation_against_duality(study):
    """A lattice is crossed exactly when its dual, which is the same lattice at 1 - p, is not."""
    results = study("percolation")
    for n, (p, dual) in itertools.product((8, 16), ((0.4, 0.6), (0.45, 0.55))):
        low, high = (row(results, "crossed", n=n, p=each) for each in (p, dual))
        error = np.hypot(low["stderr"], high["stderr"])
        assert low["mean"] + high["mean"] == pytest.approx(1, abs=4 * error)
        assert low["ci_high"] < 0.5
        half = row(results, "crossed", n=n, p=0.5)
        assert half["mean"] == pytest.approx(0.5, abs=4 * half["stderr"])


def test_the_smallest_percolation_is_wheatstones_bridge(study):
    results = study("percolation", sweep={"n": [2]}, stop={"atol": 0.004})
    assert_agrees(results, "crossed", lambda at: np.polyval([2, -5, 2, 2, 0, 0], at["p"]))


def test_the_tour_runs_in_a_real_kernel(monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(Path(name).absolute()))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    cells = json.loads((ROOT / "docs/tour.ipynb").read_text())["cells"]
    assert not any(cell.get("outputs") for cell in cells)
    sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    shown = []
    with run_kernel(kernel_name="python3") as kernel:
        for source in sources:
            reply = kernel.execute_interactive(
                source, output_hook=lambda message: shown.append(message["content"]), timeout=300
            )["content"]
            assert reply["status"] == "ok", "\n".join(reply["traceback"])
    printed = "".join(each.get("text", "") for each in shown)
    failed = re.search(r"sample (\d+): ZeroDivisionError.*len\(waits\)", printed)
    assert f"sample={failed[1]})" in "".join(sources)
    assert printed.count("the waits:") == 1
    assert "the waits: []\nPython agrees" in printed
    assert sum("image/png" in each.get("data", {}) for each in shown) == 3
    # A long day nears the steady state, in which those who wait do so for 1 / (1 - load).
    found = row(settled.load(), "wait_if_delayed", load=0.3, customers=100)
    assert found["mean"] == pytest.approx(1 / 0.7, rel=0.02)


def test_asian_against_a_density_recursion(study):
    results = study("asian", sweep={"strike": [100]})
    assert_agrees(results, "price", lambda _: 5.83684762)
    assert row(results, "price")["effective_samples"] > 100 * row(results, "price")["samples"]


def test_the_posterior_is_a_gamma_law(study):
    def exact(found):
        return stats.gamma(found["shape"] + 41, scale=1 / 9)

    results = study("posterior")
    assert_agrees(results, "rate", lambda found: exact(found).mean())
    assert_agrees(results, "low", lambda found: exact(found).ppf(0.025))
    assert_agrees(results, "high", lambda found: exact(found).ppf(0.975))
