"""Markov chains in C++: their statistics, their stop, and their states in the store."""

import math

import numpy as np
import pytest
from scipy import stats

import settled
from settled import SettledError
from settled.results.tables.so_far import estimates_so_far
from settled.store.folders import Folders
from settled.store.store import Store
from settled.studies.resolved import resolve
from support.commands import cli
from support.files import model, write_config, write_model
from support.sweeps import assert_same_tables, covers, drawn, fresh, interrupt, row, run

WALKERS = {"model": model("walkers")}
ROD = {"model": model("rod")}


def counting(expression, **declared):
    """A chain whose output is a formula in its number `k` and its step `t`."""
    code = f"""struct State {{ int64_t k, t; }};
    State start(const Params&, Sample& s) {{ return {{int64_t(s.index), 0}}; }}
    void advance(const Params&, State& state, Sample& s) {{
        [[maybe_unused]] int64_t k = state.k, t = state.t++;
        s.out.x = {expression};
    }}"""
    return write_model({"form": "chain", "outputs": {"x": "float64"}} | declared, code)


def test_the_statistics_are_those_of_the_latest_half(backend):
    folder = counting("(k + 1) * t % 101 + 0.25 * k + (t < 1000 ? 1e12 : 0)")
    results = run({"model": folder, "chains": 64, "stop": {"max_samples": 64 * 4096}}, backend)
    k, t = np.ogrid[:64, 2048:4096]
    x = (k + 1) * t % 101 + 0.25 * k
    between, within = x.mean(axis=1).var(ddof=1), x.var(axis=1, ddof=1).mean()
    time = 2048 * between / x.var(ddof=1)
    expected = {"mean": x.mean(), "std": x.std(ddof=1), "min": x.min(), "max": x.max()}
    expected |= {"stderr": math.sqrt(between / 64), "samples": x.size}
    expected |= {"autocorrelation_time": time, "effective_samples": x.size / time}
    expected |= {"r_hat": math.sqrt((2047 / 2048 * within + between) / within)}
    assert row(results, "x")[list(expected)].to_dict() == pytest.approx(expected, rel=1e-9)
    shown = results.chain_means.query("chain_length == 4096")
    assert shown["mean"].tolist() == pytest.approx(x.mean(axis=1)[:32].tolist())
    assert drawn(results) == 2 * x.size


@pytest.mark.slow
def test_every_kind_of_result_forgets_the_start():
    derived = {"top": "quantile(x, 0.9)"}
    stop = {"outputs": ["x", "high", "variance", "top"], "atol": 0.02}
    results = run(WALKERS, params={"start": 1e6}, seeds=4, derived=derived, stop=stop)
    truths = {"x": 0, "high": stats.norm.sf(1), "variance": 1, "top": stats.norm.ppf(0.9)}
    for name, truth in truths.items():
        found = row(results, name)
        assert abs(found["mean"] - truth) < 2 * (found["ci_high"] - found["mean"])
        assert found["status"] == "converged"
    found, bins = row(results, "x"), results.histograms
    assert found["autocorrelation_time"] == pytest.approx(9, rel=0.4)
    assert (found["max"] < 6, found["warnings"]) == (True, "")
    assert bins["count"].sum() == found["samples"]
    plain = bins["mean"] * (1 - bins["mean"]) / (found["samples"] - 1)
    assert list(bins["stderr"] ** 2) == pytest.approx(list(plain * found["autocorrelation_time"]))
    assert row(results, "top")["warnings"].startswith("approximate")
    assert results.tally("side").sum() == pytest.approx(1)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["x", "high", "variance", "top"])
def test_it_stops_at_the_first_rung_that_the_hosts_interval_allows(name, backend):
    config = WALKERS | {"derived": {"top": "quantile(x, 0.9)"}, "stop": {"outputs": [name]}}
    found = row(run(config, backend, stop={"max_samples": 2**17}), name)
    half_width = max(found["ci_high"] - found["mean"], found["mean"] - found["ci_low"])
    for factor in (1 + 1e-6, 1 - 1e-6):
        results = fresh(config, backend, stop={"atol": float(half_width * factor)})
        assert drawn(results) == (2**17 if factor > 1 else 2**18)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("k % 2 * 10 + s.normal()", "autocorrelation times"),
        ("log(t + 1.0) * 0.3 + s.normal()", "its mean has moved"),
        ("k % 2 * 0.3 + s.normal()", "still high"),
        ("3", "it has not changed"),
    ],
    ids=["two modes", "a drift", "modes under noise", "constant"],
)
def test_chains_that_have_not_mixed_never_converge(expression, reason):
    config = {"model": counting(expression), "outputs": {"x": {"range": [-100, 100]}}}
    results = run(config, seeds=3, stop={"atol": 100, "max_samples": 2**18})
    assert set(results.chunks["status"]) == {"max_samples"}
    found = row(results, "x")["warnings"]
    assert reason in found.partition("not mixed")[2]
    assert "cap reached: `x` has not mixed" in found


def test_a_stuck_output_holds_back_those_that_are_watched():
    outputs = {"x": "float64", "stuck": "bool", "constant": "float64"}
    folder = counting("s.normal(), s.out.stuck = k % 2, s.out.constant = 1", outputs=outputs)
    config = {"model": folder, "stop": {"max_samples": 2**17}}
    found = row(run(config, stop={"outputs": ["x"], "atol": 1}), "x")
    assert found["warnings"] == "cap reached: `x` cannot be trusted while `stuck` has not mixed"
    assert row(run(config, stop={"hits": {"stuck": 1}}), "x")["status"] == "max_samples"
    counting("s.normal(), s.out.stuck = s.bernoulli(0.5), s.out.constant = 1", outputs=outputs)
    assert row(run(config, stop={"outputs": ["x"], "atol": 1}), "x")["status"] == "converged"


@pytest.mark.slow
def test_check_does_not_promise_a_stop_that_an_unwatched_output_prevents():
    folder = counting("s.normal(), s.out.t = t", outputs={"x": "float64", "t": "float64"})
    stop = {"outputs": ["x"], "atol": 1, "max_samples": 2**40}
    said = cli("check", write_config({"model": folder, "stop": stop}))
    assert "`t` had not mixed" in said.stderr
    assert "estimate: about 1.1e12 samples" in said.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("share", "doubt"),
    [(0, "`y` cannot be trusted while `z` has not mixed"), (0.02, "a slow part of the chains")],
)
def test_solve_waits_for_an_output_that_it_does_not_watch(share, doubt):
    code = """struct State { double z; };
    State start(const Params&, Sample&) { return {1}; }
    void advance(const Params& p, State& state, Sample& s) {
        s.out.z = state.z = (1 - 1e-4) * state.z + 1e-3 * s.normal();
        s.out.y = p.mu + p.share * state.z + s.normal();
    }"""
    declared = {"outputs": {"y": "float64", "z": "float64"}}
    declared["params"] = {"mu": "float64", "share": {"type": "float64", "default": share}}
    solve = {"for": "mu", "between": [0, 2], "output": "y", "equals": 1, "tolerance": 0.05}
    config = {"model": write_model(declared | {"form": "chain"}, code), "solve": solve}
    early = run(config, stop={"max_samples": 2**18}).solutions.iloc[0]
    assert early["status"] == "max_samples"
    assert f"not mixed: {doubt}" in early["warnings"]
    found = run(config, stop={"max_samples": 2**27}).solutions.iloc[0]
    assert (found["status"], covers(found, 1)) == ("solved", True)


@pytest.mark.parametrize("name", ["x.controlled", "gap"])
def test_a_formula_that_uncovers_stuck_chains_is_not_mixed(name, backend):
    outputs = {"x": "float64", "noise": "float64"}
    folder = counting("k % 2 + (s.out.noise = 300 * s.normal())", outputs=outputs)
    asked = {"controls": {"x": {"noise": 0}}, "derived": {"gap": "x - noise"}}
    stop = {"outputs": [name], "atol": 10, "max_samples": 2**17}
    results = run({"model": folder, "stop": stop} | asked, backend)
    assert row(results, "x")["warnings"] == ""
    assert row(results, name)["status"] == "max_samples"
    assert row(results, name)["warnings"].startswith("not mixed: the latest half of a chain")


@pytest.mark.slow
def test_a_quantile_allows_for_chains_that_swing_from_side_to_side():
    config = WALKERS | {"params": {"memory": -0.98, "start": 0}, "seeds": 60}
    stop = {"outputs": ["top"], "atol": 0.1, "min_length": 32}
    derived = {"top": "quantile(x, 0.9)"}
    chunks = run(config, derived=derived, stop=stop, execution={"chunks_per_job": 60}).chunks
    found = chunks.query("output == 'top'")
    assert set(found["status"]) == {"converged"}
    assert sum(covers(each, stats.norm.ppf(0.9)) for _, each in found.iterrows()) >= 56


def test_a_capped_chain_is_told_what_would_stop_it():
    config = {"model": counting("s.normal()"), "stop": {"max_samples": 2**16}}
    short = row(run(config, stop={"atol": 1, "min_length": 3000}), "x")["warnings"]
    assert short.endswith("max_samples is below the 131,072 that `min_length` needs")
    enough = run(config, stop={"atol": 1, "min_length": 3000, "max_samples": 131_072})
    assert row(enough, "x")["status"] == "converged"
    assert row(run(config, stop={"rtol": 0.1}), "x")["warnings"].endswith("add `stop.atol`")


@pytest.mark.parametrize(("key", "least"), [("min_length", 3000), ("min_samples", 96_000)])
def test_a_cap_that_rounds_down_does_not_lower_the_least_length(key, least):
    stop = {"atol": 1, key: least, "max_samples": 100_000}
    found = row(run({"model": counting("s.normal()"), "stop": stop}), "x")
    assert found["status"] == "max_samples"
    assert found["warnings"].endswith(f"max_samples is below the 131,072 that `{key}` needs")


def test_the_least_length_holds_a_chain_back():
    config = {"model": counting("s.normal()", min_length=128), "stop": {"atol": 100}}
    cases = [{}, {"min_length": 3000}, {"min_samples": 2**14}]
    assert [drawn(fresh(config, stop=stop)) // 32 for stop in cases] == [128, 4096, 512]


@pytest.mark.slow
@pytest.mark.parametrize("config", [WALKERS, ROD], ids=["thread", "team"])
def test_another_rule_gives_what_a_fresh_run_would(config):
    stop = {"outputs": ["square"], "min_length": 32}
    loose = 0.1 if config is WALKERS else 0.01
    first = run(config, stop=stop | {"atol": loose})
    for atol, length in ((loose * 1.001, 32), (loose / 4, 32), (loose / 2, 32), (loose, 2**13)):
        changed = stop | {"atol": atol, "min_length": length}
        results = run(config, stop=changed)
        assert_same_tables(results, fresh(config, stop=changed))
        if atol < loose / 3:
            assert drawn(first) < drawn(results) == 2 * results.summary["samples"][0]


@pytest.mark.slow
def test_a_workspace_beyond_shared_memory(backend):
    config = ROD | {"params": {"cells": 70_000}, "chains": 16, "stop": {"max_samples": 1024}}
    results = run(config, backend)
    assert covers(row(results, "square"), 1)
    assert results.digest == fresh(config, threads=3).digest


@pytest.mark.parametrize("config", [WALKERS, ROD], ids=["thread", "team"])
@pytest.mark.parametrize("step", [0, 1501])
def test_a_fault_names_its_chain_and_step_and_can_be_replayed(config, step, backend):
    config = config | {"params": {"fails_at": step}, "stop": {"max_samples": 2**17}}
    sample = resolve(config).experiment.layout.sample_at(5, step)
    with pytest.raises(
        SettledError, match=rf"sample {sample} \(step {step} of chain 5\): it was told"
    ):
        run(config, backend)
    with pytest.raises(SettledError, match="it was told to"):
        settled.replay(config, sample=sample)


def test_a_replay_gives_the_step_that_was_run():
    config = WALKERS | {"stop": {"max_samples": 2**16}}
    found = run(config).chunks.iloc[0]
    assert settled.replay(config, sample=int(found["argmax"]))["x"] == found["max"]


def test_an_index_outside_an_array_ends_all_chains(backend):
    code = """struct State { int t; };
    State start(const Params&, Sample& s) { return {-int(s.index)}; }
    void advance(const Params& p, State& state, Sample& s) { s.out.x = p.a[state.t++ / 99]; }
    """
    declaration = {"form": "chain", "params": {"a": "float64[]"}, "outputs": {"x": "float64"}}
    with pytest.raises(SettledError, match="index 2 is outside an array parameter: `a` has size 2"):
        run({"model": write_model(declaration, code), "params": {"a": [1, 2]}}, backend)


def test_the_plot_has_a_line_for_each_chain():
    results = run(WALKERS, stop={"outputs": ["variance"], "atol": 0.1})
    *chains, together = results.plot("chains-x").get_lines()
    assert len(chains) == 32
    assert together.get_xdata()[0] == 16
    assert together.get_ydata()[0] == pytest.approx(10 * 4 * (1 - 0.8**16) / 16, abs=0.4)
    assert together.get_ydata()[-1] == pytest.approx(row(results, "x")["mean"])


def test_a_checkpoint_between_rungs_has_an_estimate():
    config = WALKERS | {"params": {"spin": 20_000}, "stop": {"max_samples": 2**22}}
    interrupt(config, after=30)
    sweep = resolve(config)
    first, *_ = estimates_so_far(
        sweep, Store(Folders(sweep.outdir), sweep.experiment, sweep.stop), []
    )
    assert first["provisional"]
    assert first["ci_low"] < first["mean"] < first["ci_high"]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (WALKERS | {"chains": 48}, "a power of two from 16"),
        (WALKERS | {"stop": {"max_samples": 1000}}, "at least 1,024, as the samples are shared"),
        (WALKERS | {"variants": {"a": {"start": 0}}}, "a chain cannot have them"),
        (WALKERS | {"range": {"stop": 2048}}, "neither Sobol points nor chains"),
        (WALKERS | {"stop": {"min_length": 10}}, "min_length: must be greater than or equal to 32"),
        ({"model": "pi", "chains": 64}, "chains: is only for a model of `form: chain`"),
        ({"model": "pi", "stop": {"min_length": 64}}, "only for chains"),
    ],
)
def test_refusals(config, message):
    with pytest.raises(SettledError, match=message):
        resolve(config)


@pytest.mark.parametrize(
    ("declared", "message"),
    [({"event": {"x": "bool"}}, "neither events nor"), ({"min_samples": 9}, "has `min_length`")],
)
def test_refused_declarations(declared, message):
    with pytest.raises(SettledError, match=message):
        resolve({"model": counting("1", **declared)})


@pytest.mark.parametrize(
    ("size", "backend"),
    [
        (16, "cpu"),
        pytest.param(32, "cpu", marks=pytest.mark.slow),
        # The largest would take minutes on a CPU.
        *(pytest.param(size, "gpu", marks=pytest.mark.gpu) for size in (16, 32, 64)),
    ],
)
def test_ising_chain_has_kaufmans_energy_at_the_critical_point(size, backend):
    energy = {16: -1.45306485, 32: -1.43365847, 64: -1.42393839}[size]
    params = {"size": size, "temperature": 2.269185314}
    stop = {"outputs": ["energy"], "atol": 0.004}
    found = row(run({"model": "ising_chain", "params": params, "stop": stop}, backend), "energy")
    assert (found["status"], found["warnings"]) == ("converged", "")
    assert found["mean"] == pytest.approx(energy, abs=3 * found["stderr"])


def test_ising_chain_agrees_with_an_enumeration():
    config = {"model": "ising_chain", "params": {"size": 4}, "sweep": {"temperature": [2, 3]}}
    results = run(config, stop={"outputs": ["energy"], "atol": 0.003})
    truths = {2: (-1.75538029, 0.91894327), 3: (-1.01706963, 0.60129133)}
    for temperature, own in truths.items():
        for name, truth in zip(("energy", "magnetisation"), own, strict=True):
            found = row(results, name, temperature=temperature)
            assert found["mean"] == pytest.approx(truth, abs=3.5 * found["stderr"])
