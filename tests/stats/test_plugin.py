"""A statistic that another package adds: tests/plugins/signs.py."""

import importlib
import math
import shutil
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import settled
from settled import SettledError
from settled.checks.crosscheck.once import crosscheck
from settled.cli.verify import verify_results
from settled.engines.native.compiling.nvrtc import build_cubin
from settled.engines.native.compiling.program import Program
from settled.running.agenda import _tables_key
from settled.spec.config.overrides import merged
from settled.stats.cells import typed_row
from settled.studies.resolved import resolve
from support.files import edit, model, stored_files
from support.plugins import install_plugins
from support.sweeps import assert_same_tables, drawn, fresh, interrupt, row, run

# Each sample emits its draw u. Then `centred` is lambda (u - 3/4), and `low` is u < 1/8.
PLAIN = {
    "model": model("ledger"),
    "params": {"rate": 1},
    "sweep": {"lambda": [1, -2]},
    "seeds": 2,
    "stop": {"max_samples": 5003},  # which ends within a tile
    "plots": {"enabled": False},
}
LEDGER = PLAIN | {"plugins": {"signs": {"of": ["centred", "low"]}}}
PAIRS = """
import numpy as np

def pair(rng, first: float = 0.6):
    x = rng.normal()
    y = first * x + (1 - first * first) ** 0.5 * rng.normal()
    return {"x": x, "y": y, "both": x > 0 and y > 0, "path": np.arange(20) * x}
"""


@pytest.fixture(autouse=True)
def site(monkeypatch):
    return install_plugins(monkeypatch, signs="signs:Signs")


def rewrite(site, old, new):
    edit(site / "signs.py", old, new)


def counts_in(table):
    return {(each.first, each.second): each.count for each in table.itertuples() if each.count}


def assert_counts_are_those_of_the_events(results):
    for scale in (1, -2):
        u = results.events(**{"lambda": scale})["value"].to_numpy(float)
        table = results.statistic("signs", **{"lambda": scale})
        assert len(u) == row(results, "u", **{"lambda": scale})["samples"]
        assert counts_in(table) == Counter(zip(np.sign(scale * (u - 0.75)), u < 0.125, strict=True))
        assert table["share"].tolist() == (table["count"] / len(u)).tolist()


def test_it_counts_each_sample_of_each_seed_once(backend):
    config = merged(LEDGER, {"execution": {"backend": backend, "event_buffer": 1024}})
    results = settled.run(config, cores=1)
    assert results.runs["launches"].min() > 1  # since events were lost, and drawn again
    assert_counts_are_those_of_the_events(results)
    assert results.digest == fresh(LEDGER, "cpu", threads=1).digest

    before = stored_files("segments")
    (results.folder / "statistic.signs.parquet").unlink()
    assert settled.run(config, cores=1).statistic("signs").equals(results.statistic("signs"))
    assert stored_files("segments") == before
    assert verify_results(results.folder, 1, backend) == 0


def test_it_is_the_same_after_an_interruption_and_a_higher_cap(backend):
    longer = merged(LEDGER, {"stop": {"max_samples": 60_007}})
    run(LEDGER, backend)
    interrupt(merged(longer, {"execution": {"event_buffer": 4096}}), backend, after=3)
    results, at_once = run(longer, backend), fresh(longer, backend)
    assert drawn(results) == 4 * 60_007
    assert results.runs.groupby(["lambda", "seed"]).size().max() == 3
    assert_same_tables(results, at_once)
    pd.testing.assert_frame_equal(results.statistic("signs"), at_once.statistic("signs"))
    assert_counts_are_those_of_the_events(results)


def test_it_enters_the_digest_and_work_without_it_does_not_serve():
    plain = run(PLAIN)
    counted = run(LEDGER)
    assert drawn(counted) == 2 * drawn(plain)
    assert counted.digest != plain.digest
    assert counted.summary.equals(plain.summary)
    assert_counts_are_those_of_the_events(counted)

    again = run(PLAIN)
    assert (again.digest, drawn(again)) == (plain.digest, drawn(counted))
    assert not list(again.folder.glob("statistic.*"))
    with pytest.raises(SettledError, match="the sweep has no statistic `signs`"):
        again.statistic("signs")


def test_its_table_can_be_read_where_it_is_not_installed(site):
    folder = run(LEDGER).folder
    shutil.rmtree(site)
    assert_counts_are_those_of_the_events(settled.load(folder))
    with pytest.raises(SettledError, match="no installed package provides `signs`"):
        run(LEDGER)


def test_a_merged_sweep_must_have_it():
    run(LEDGER, outdir="with", seeds=[7])
    run(PLAIN, outdir="without", seeds=[7])
    pooled = run(LEDGER, merge=["with"])
    assert row(pooled, "u", **{"lambda": 1})["seeds"] == 3
    assert_counts_are_those_of_the_events(pooled)
    with pytest.raises(SettledError, match="did not keep the statistic `signs`"):
        run(LEDGER, merge=["without"])


def test_other_rows_make_other_tables_and_other_counting_other_work(site):
    def keys():
        sweep = resolve(LEDGER)
        return np.array([sweep.study.work_key, _tables_key(sweep)])

    before = keys()
    assert before[0] != resolve(PLAIN).study.work_key
    rewrite(site, "count / samples", "100 * count / samples")
    assert (keys() == before).tolist() == [True, False]
    rewrite(site, "(x < 0)", "(x <= 0)")
    assert (keys() != before).all()


@pytest.mark.slow
def test_warm_workers_follow_an_edit_of_what_it_imports_late(site):
    def total(outdir):
        return settled.run(LEDGER, outdir=outdir, cores=1).statistic("signs")["share"].sum()

    (site / "lab").mkdir()
    (unit := site / "lab/unit.py").write_text("WHOLE = 1")
    rewrite(site, "from itertools", "import pandas\nfrom itertools")  # which workers do without
    rewrite(site, "        for signs,", "        from lab.unit import WHOLE\n        for signs,")
    rewrite(site, "count / samples", "WHOLE * count / samples")
    (site / "signs.py").rename(site / "lab/signs.py")
    edit(site / "outside-1.0.dist-info/entry_points.txt", "signs:", "lab.signs:")
    importlib.invalidate_caches()
    assert total("first") == pytest.approx(2)
    unit.write_text("WHOLE = 100")
    assert [total("first"), total("second")] == pytest.approx([200, 200])


@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        ("int64", [3, 2.0, np.int8(-1), -(2**63), None], [0.75, 2**63, math.nan, math.inf, "1"]),
        ("uint64", [2**64 - 1], [-1]),
        ("bool", [True, np.False_, 1], [2, "false"]),
        ("float64", [0.75, 2**70, np.float32(0.5), math.inf], ["0.75", [1.0], 1j]),
        ("string", ["a"], [1]),
    ],
)
def test_a_cell_is_kept_as_it_is_or_refused(kind, good, bad):
    assert [typed_row([cell], {"k": kind}, "it")[0] for cell in good] == good
    for cell in bad:
        with pytest.raises(SettledError, match=f"it: the column `k` is of type {kind}"):
            typed_row([cell], {"k": kind}, "it")


@pytest.mark.slow
def test_adding_a_double_is_its_own_fault_under_a_python_model(site, crosschecked):
    Path("pairs.py").write_text(PAIRS)
    rewrite(site, "sign(second) + 1)", "sign(second) + 1, first)")
    sweep = resolve({"model": "pairs.py:pair", "plugins": {"signs": {"of": ["x", "y"]}}})
    message = r"(?s)^plugins.signs: its code does not compile.*add\(\) takes integers"
    with pytest.raises(SettledError, match=message):
        crosscheck(sweep)
    if sys.platform == "linux":
        with pytest.raises(SettledError, match=message):
            build_cubin(Program.at(sweep.experiment, sweep.points[0]), 90, 99 << 10)


@pytest.mark.slow
def test_it_counts_for_a_python_model_with_a_wide_output(backend, crosschecked):
    Path("pairs.py").write_text(PAIRS)
    config = {"model": "pairs.py:pair", "plugins": {"signs": {"of": ["x", "y"]}}, "seeds": 2}
    config |= {"stop": {"max_samples": 50_001}, "plots": {"enabled": False}}
    results = settled.run(config | {"execution": {"backend": backend}}, cores=1)
    table = results.statistic("signs")
    assert table["param_first"].tolist() == [0.6] * 9
    counts, truth = counts_in(table), 0.25 + math.asin(0.6) / (2 * math.pi)
    assert sum(counts.values()) == 100_002
    assert counts[1, 1] == results.chunks.query("output == 'both'")["nonzero"].sum()
    assert counts[-1, -1] / 100_002 == pytest.approx(truth, abs=0.006)


@pytest.mark.slow
def test_chains_count_only_their_latest_half(backend):
    config = {"model": model("walkers"), "chains": 64, "plugins": {"signs": {"of": ["x", "x"]}}}
    results = run(config, backend, stop={"max_samples": 1 << 14})
    assert sum(counts_in(results.statistic("signs")).values()) == row(results, "x")["samples"]


@pytest.mark.slow
@pytest.mark.parametrize("size", [9, 1 << 20])  # in a block's own memory, and too many for it
def test_it_can_read_an_array_and_add_any_amount(site, backend, size):
    rewrite(site, "size = 9", f"size = {size}")
    rewrite(site, "counts, strict=True", "counts, strict=False")
    rewrite(site, '"count": "int64"', '"count": "string"')
    rewrite(site, "signs, count, count", "signs, str(count), count")
    rewrite(site, "double first, double second", "const int* pair, bool")
    rewrite(site, "3 * (sign(first) + 1) + sign(second) + 1", "pair[0] + 2, pair[0] * (1ll << 61)")
    results = run(LEDGER, backend, plugins={"signs": {"of": ["pair", "low"]}})
    quarters = np.bincount((4 * results.events(**{"lambda": 1})["value"]).astype(int))
    expected = [str(int(n) * (k - 2) * 2**61) for k, n in enumerate(quarters)]
    assert results.statistic("signs", **{"lambda": 1})["count"][:4].tolist() == expected


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="NVRTC is for Linux")
def test_it_compiles_for_a_gpu():
    sweep = resolve(LEDGER)
    assert b"settled_run" in build_cubin(
        Program.at(sweep.experiment, sweep.points[0]), 90, 99 << 10
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("size = 9", "size = 0", "it has 0 counters"),
        ("size = 9", "", "its class must set `size`"),
        ('"share": "float64"', '"share": "real"', "the column `share` must be one of bool, "),
        ("self.settings.of", "['centerd']", "no output `centerd`. Did you mean"),
        ("self.settings.of", "'centred'", "`outputs` must be a list"),
        ("self.settings.of", "self.settings.off", r"signs.py:\d+: AttributeError: .*'off'"),
        ("count / samples", "count / 0", r"signs.py:\d+: ZeroDivisionError"),
        ('"share": "float64"', '"share": "int64"', "`share` is of type int64, so it cannot hold 0"),
        ("def rows", "def row", "its class must define `rows`"),
        (", count / samples", "", "a row has 3 cells, for 4 columns"),
        pytest.param("size = 9", "size = 4", "a counter outside 0 to 3", marks=pytest.mark.slow),
        pytest.param("void observe", "void see", "does not compile", marks=pytest.mark.slow),
    ],
)
def test_its_faults_are_named(site, old, new, message):
    rewrite(site, old, new)
    with pytest.raises(SettledError, match=f"plugins.signs: .*{message}"):
        run(LEDGER)
