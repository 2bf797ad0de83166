"""Pay only the difference: an incremental result equals a fresh one."""

import itertools
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from settled import SettledError
from settled.spec.config.overrides import merged
from support.commands import cli
from support.files import copy_model, edit, model, stored_files, write_config
from support.goldens import GOLDEN
from support.sweeps import assert_same_tables, drawn, fresh, run

LEDGER = {
    "model": model("ledger"),
    "sweep": {"lambda": [1, 2]},
    "seeds": 2,
    "stop": {"outputs": ["u"], "rtol": 0.01},
}
_folders = (f"history{number}" for number in itertools.count())


def samples(results):
    return int(
        results.chunks.drop_duplicates([*results.manifest["parameter_columns"], "seed"])[
            "samples"
        ].sum()
    )


def optional(*values):
    return st.sampled_from([None, *values])


executions = st.fixed_dictionaries(
    {"chunks_per_job": st.sampled_from([1, 2, 5]), "event_buffer": st.sampled_from([50, "auto"])}
)
sweeps = st.fixed_dictionaries(
    {
        "sweep": st.fixed_dictionaries(
            {"lambda": st.lists(st.sampled_from([1, 2, 3]), min_size=1, unique=True)}
        ),
        "seeds": st.lists(st.integers(0, 2), min_size=1, unique=True),
        "stop": st.fixed_dictionaries(
            {
                "outputs": st.sampled_from([["u"], ["ratio"], ["low", "pair"]]),
                "rtol": optional(0.1, 0.03, 0.01),
                "per": optional("point"),
                "confidence": optional(0.8),
                "min_samples": optional(1, 5000),
                "max_samples": st.sampled_from([7, 1000, 1001, 1024, 4864, 20_000, 300_007]),
                "events": optional(20, 200),
            }
        ),
        "execution": executions,
    }
)
searches = st.fixed_dictionaries(
    {
        "range": st.fixed_dictionaries(
            {
                "start": st.sampled_from([0, 0, 0, 5]),
                "stop": st.sampled_from([20, 40, 64, 1000, 1001, 5000, 20_000, 300_007]),
            }
        ),
        "stop": st.fixed_dictionaries(
            {"events": optional(None, None, 30), "max_samples": optional(None, None, 999)}
        ),
        "execution": st.fixed_dictionaries({"parts": st.integers(1, 6)}),
    }
)


# Each is a file, a text in it, and what may stand in its place. Few, as each mix is compiled.
MODEL_EDITS = [
    ("model.hpp", "s.out.u = u;", "// Plainly.\n    s.out.u=u;"),
    ("parts/centre.hpp", "return", "return 0.25 +"),
    ("model.yaml", "lambda * centred / u", "low / u"),
    ("model.yaml", "lambda * centred / u", "2 * centred"),
    ("model.yaml", "range: [0, 1]", "range: [-50, 50]"),
    ("model.yaml", "bins: 4", "bins: 4, quantiles: [0.4]"),
]


def histories(configs):
    return st.lists(st.tuples(configs, optional(None, *MODEL_EDITS)), min_size=2, max_size=5)


@pytest.mark.slow
@settings(max_examples=60)
@given(histories(sweeps) | histories(searches))
def test_after_any_edits_the_result_is_the_fresh_one(history):
    outdir = next(_folders)
    for config, change in history:
        shutil.rmtree("model", ignore_errors=True)
        config = config | {"model": copy_model("ledger")}
        if change:
            edit(f"model/{change[0]}", *change[1:])
        assert_same_tables(run(config, outdir=outdir), fresh(config | {"execution": {}}))


def test_points_and_seeds_draw_only_for_new_chunks_and_old_ones_do_not_leak():
    first = run(LEDGER).runs
    results = run(LEDGER, sweep={"lambda": [3, 2]}, seeds=[2, 1], execution={"chunks_per_job": 3})
    assert results.summary["lambda"].unique().tolist() == [3, 2]
    assert set(results.events()["lambda"]) == set(results.histograms["lambda"]) == {2, 3}
    reused = results.runs[results.runs["started"].isin(first["started"])]
    assert reused[["lambda", "seed"]].to_numpy().tolist() == [[2, 1]]
    assert len(results.runs) == 4


@pytest.mark.parametrize(
    ("config", "short", "long"),
    [
        (LEDGER, {}, {"stop": {"rtol": 1e-3}}),
        (LEDGER, {"stop": {"max_samples": 1001}}, {}),
        (
            {"model": model("ledger")},
            {"range": {"stop": 10_001}, "execution": {"parts": 3}},
            {"range": {"stop": 700_000}, "execution": {"parts": 4}},
        ),
        *(
            (GOLDEN[name]["config"], {"stop": {"max_samples": 3}}, {})
            for name in ("photon_slab", "median", "clusters", "epidemic")
        ),
    ],
)
def test_going_further_continues_from_the_stored_state(backend, config, short, long):
    before = run(merged(config, short), backend)
    assert samples(before) < samples(results := run(merged(config, long), backend))
    assert drawn(results) == samples(results)
    assert len(results.runs) > len(
        results.chunks.drop_duplicates([*results.manifest["parameter_columns"], "seed"])
    )
    assert results.digest == fresh(merged(config, long)).digest


def test_a_looser_rule_is_recomputed_and_the_longer_work_is_kept(backend):
    tight = run(LEDGER, backend, stop={"rtol": 2e-3}).digest
    loose = run(LEDGER, backend)
    assert loose.digest == fresh(LEDGER).digest != tight
    again = run(LEDGER, backend, stop={"rtol": 2e-3})
    assert (again.digest, drawn(again)) == (tight, drawn(loose))


@pytest.mark.slow
@pytest.mark.parametrize("edited", ["model/model.hpp", "model/parts/centre.hpp", "table.npy"])
def test_a_changed_input_recomputes_and_a_touched_one_does_not(edited):
    np.save("table.npy", [1, 2])
    config = LEDGER | {"model": copy_model("ledger"), "params": {"table": "table.npy"}}
    started = set(run(config).runs["started"])
    os.utime(edited)
    assert set(run(config, model=shutil.copytree("model", "moved")).runs["started"]) == started
    if edited.endswith("npy"):
        np.save(edited, [1, 3])
    else:
        Path(edited).write_text(Path(edited).read_text() + "static_assert(true);\n")
    assert not set(run(config).runs["started"]) & started


def test_a_packed_sweep_writes_files_by_the_job():
    run(LEDGER, seeds=50, execution={"chunks_per_job": 25})
    assert len(stored_files("segments")) == len(stored_files("events")) == 4


def test_merge_pools_other_folders_and_counts_a_chunk_once():
    run(LEDGER, seeds=[0, 1], outdir="a")
    run(LEDGER, seeds=[1, 2], merge=["a"], outdir="b")
    results, whole = run(LEDGER, seeds=[2, 3], merge=["b", "a"]), fresh(LEDGER, seeds=4)
    assert results.digest == whole.digest
    assert results.summary.equals(whole.summary)
    assert len(results.events()) == len(whole.events())
    assert "identical: 8 of 8" in cli("verify", "results").stdout


def test_merge_takes_the_longer_copy_and_other_points():
    longer = run(LEDGER, sweep={"lambda": [2, 5]}, stop={"rtol": 3e-3}, outdir="a").summary
    summary = run(LEDGER, merge="a").summary
    assert summary["lambda"].unique().tolist() == [1, 2, 5]
    assert summary[summary["lambda"] > 1]["mean"].tolist() == longer["mean"].tolist()


@pytest.mark.slow
def test_merge_refuses_what_cannot_be_pooled():
    changed = copy_model("ledger")
    Path(changed, "parts/centre.hpp").write_text("inline double centre(float u) { return u; }")
    run(LEDGER, model=changed, outdir="other")
    with pytest.raises(
        SettledError, match=r"merge: other has a different model.*parts/centre\.hpp"
    ):
        run(LEDGER, merge=["other"])
    run(LEDGER, math="fast", outdir="fast")
    with pytest.raises(SettledError, match="merge: fast used math: fast"):
        run(LEDGER, merge=["fast"])
    manifest = Path("fast/manifest.json")
    manifest.write_text(manifest.read_text().replace('"numerics": 2', '"numerics": 0'))
    with pytest.raises(SettledError, match="merge: fast was computed with numerics version 0"):
        run(LEDGER, merge=["fast"])


def test_searches_merge_only_if_they_do_not_overlap():
    run({"model": "pseudoprimes", "range": {"stop": 500_000}}, outdir="a")
    assert (
        len(
            run(
                {"model": "pseudoprimes", "range": {"start": 500_000, "stop": 1e6}}, merge=["a"]
            ).events()
        )
        == 245
    )
    with pytest.raises(SettledError, match="overlap"):
        run({"model": "pseudoprimes", "range": {"stop": 9}}, common_random_numbers=True, merge="a")
    with pytest.raises(SettledError, match="overlap"):
        run({"model": "pseudoprimes", "range": {"start": 499_999, "stop": 1e6}}, merge=["a"])


@pytest.mark.slow
def test_clean_says_what_it_removes_and_keeps_the_rest():
    run(GOLDEN["deposit"]["config"])
    run(LEDGER, execution={"chunks_per_job": 3})
    config = merged(LEDGER, {"seeds": [1]})
    before, files = run(config), stored_files("*")
    digest, started = before.digest, before.runs["started"].tolist()
    said = cli("clean", write_config(config), ok=False)
    assert "another model" in said.stdout
    assert "2 chunks whose point or seed has left the config" in said.stdout
    assert "--yes" in said.stderr
    assert stored_files("*") == files

    cli("clean", "config.yaml", "--yes")
    assert len(list(Path("results/store/models").iterdir())) == 1
    after = run(config)
    assert (after.digest, after.runs["started"].tolist()) == (digest, started)
    assert "Nothing to remove" in cli("clean", "config.yaml").stdout
    assert (run(LEDGER).runs["started"] > max(started)).sum() == 2
