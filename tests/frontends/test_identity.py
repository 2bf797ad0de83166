"""What is drawn, apart from how it is read."""

import re
from pathlib import Path

import pytest

from settled import SettledError
from support.files import copy_model, edit, write_model
from support.sweeps import assert_same_tables, drawn, fresh, run

LEDGER = {"model": "model", "stop": {"outputs": ["u"], "rtol": 0.01}}
CODE, DECLARATION = "model/model.hpp", "model/model.yaml"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (CODE, "{u, i});\n}\n", "{u, i});\n}\n\n"),
        (CODE, "float u = s.uniform();", "// The one draw.\n\tfloat u=s.uniform( /* here */ );"),
        ("model/parts/centre.hpp", "return", "\n\nreturn"),
        (DECLARATION, "Uses every", "Has each"),
        (DECLARATION, "default: 0.01", "default: 0.01, max: 1"),
        (DECLARATION, "bins: 4", "bins: 4, quantiles: [0.4]"),
        (DECLARATION, "range: [0, 1]", "range: [-0.001, 1.001]"),
        (DECLARATION, "ratio: lambda * centred / u", "ratio: u * centred\n  twice: 2 * low"),
        (DECLARATION, "derived:\n  ratio: lambda * centred / u", ""),
    ],
)
def test_an_edit_that_cannot_change_a_sample_draws_nothing(path, old, new):
    copy_model("ledger")
    before = run(LEDGER).runs
    edit(path, old, new)
    results = run(LEDGER)
    assert (
        results.runs[["started", "samples_drawn"]]
        .query("samples_drawn > 0")
        .equals(before[["started", "samples_drawn"]])
    )
    assert_same_tables(results, fresh(LEDGER))


@pytest.mark.slow
def test_a_covariance_that_was_not_kept_is_drawn_and_one_that_was_is_not(backend):
    copy_model("ledger")
    once = drawn(run(LEDGER, backend))
    edit(DECLARATION, "centred / u", "centred / u\n  share: low / u")
    results = run(LEDGER, backend)
    assert drawn(results) == 2 * once
    assert_same_tables(results, fresh(LEDGER))
    edit(DECLARATION, "ratio: lambda * centred / u", "")
    tighter = run(LEDGER, backend, stop={"rtol": 0.003})
    assert drawn(tighter) == once + tighter.summary["samples"][0]
    assert_same_tables(tighter, fresh(LEDGER, stop={"rtol": 0.003}))


def test_a_watched_derived_quantity_moves_the_stop_as_in_a_fresh_run():
    copy_model("ledger")
    config = LEDGER | {"stop": {"outputs": ["ratio"], "atol": 0.01}}
    counts = []
    for old, new in (("/ u", "/ u"), ("/ u", "/ u * 3"), ("* 3", "/ 2")):
        edit(DECLARATION, old, new)
        assert_same_tables(results := run(config), fresh(config))
        counts.append(results.summary["samples"][0])
    assert counts[2] < counts[0] < counts[1]


def failure(config, **changes):
    with pytest.raises(SettledError) as raised:
        run(config, **changes)
    return str(raised.value)


@pytest.mark.slow
def test_a_narrower_range_fails_as_a_fresh_run_does():
    copy_model("ledger")
    digest = run(LEDGER).digest
    edit(DECLARATION, "range: [0, 1]", "range: [0, 0.99]")
    assert failure(LEDGER) == failure(LEDGER, outdir="fresh")
    edit(DECLARATION, "0.99", "1")
    assert run(LEDGER).digest == digest


@pytest.mark.slow
def test_a_lower_budget_fails_as_a_fresh_run_does_and_a_higher_one_is_free():
    copy_model("collatz")
    config = {"model": "model", "range": {"start": 1, "stop": 1000}}
    budget = re.search(r"max_steps: .*", Path(DECLARATION).read_text())[0]
    edit(DECLARATION, budget, "max_steps: 500")
    started = run(config).runs["started"].tolist()
    edit(DECLARATION, "500", "50")
    assert failure(config) == failure(config, outdir="fresh")
    edit(DECLARATION, "max_steps: 50", "max_steps: 5000")
    assert run(config).runs["started"].tolist() == started


@pytest.mark.slow
def test_a_model_that_reads_its_line_numbers_is_drawn_again():
    for lines in (0, 2):
        code = "\n" * lines + "void sample(const Params&, Sample& s) { s.out.y = __LINE__; }"
        config = {
            "model": write_model({"outputs": {"y": "int32"}}, code),
            "stop": {"max_samples": 9},
        }
        assert run(config).summary["mean"][0] == lines + 1


def test_numerics_versions_lie_side_by_side():
    copy_model("ledger")
    assert "numerics version 99 is not one of this release's" in failure(LEDGER, numerics=99)
    first, other = run(LEDGER, numerics=1), run(LEDGER)
    assert (first.manifest["numerics"], other.manifest["numerics"]) == (1, 2)
    assert not set(first.runs["started"]) & set(other.runs["started"])
    assert run(LEDGER, numerics=1).runs.equals(first.runs)
    assert "used numerics: 1" in failure(LEDGER, outdir="b", merge="results")
