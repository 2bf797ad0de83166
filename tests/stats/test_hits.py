"""stop.hits, against the events of the same samples."""

import json

import pytest

from settled import SettledError
from settled.studies.resolved import resolve
from support.commands import SETTLED, cli, started, wait_until
from support.files import model, sampling_jobs, write_config, write_model
from support.sweeps import drawn, fresh, row, run

DECLARATION = {
    "min_samples": 32,
    "params": {"rate": {"type": "float64", "default": 1e-3}},
    "outputs": {"block": "bool", "bits": "int32", "curve": {"type": "bool", "shape": [2]}},
    "event": {"bits": "int32"},
}
CODE = """void sample(const Params& p, Sample& s) {
    double u = s.uniform<double>();
    s.out.block = u < p.rate;
    s.out.bits = u < p.rate / 4 ? 3 : 0;
    if (s.out.block) s.emit({s.out.bits});
}"""


@pytest.fixture
def config():
    return {"model": write_model(DECLARATION, CODE)}


@pytest.mark.parametrize("hits", [{"block": 100}, {"block": 100, "bits": 50}])
def test_it_stops_at_the_first_rung_with_enough_of_each(config, hits, backend):
    results = run(config, backend, stop={"hits": hits})
    events, samples = results.events(), row(results, "block")["samples"]
    firsts = {"block": events["sample"], "bits": events.query("bits > 0")["sample"]}
    needed = 1 + max(int(firsts[name].iloc[count - 1]) for name, count in hits.items())
    assert samples == min(resolve(config).experiment.layout.rungs(needed, 2 * needed))
    assert set(results.summary["status"]) == {"enough_hits"}


@pytest.mark.slow
def test_it_extends_shrinks_shares_and_verifies(config):
    run(config, stop={"hits": {"block": 30}})
    more = run(config, stop={"hits": {"block": 200}})
    assert drawn(more) == row(more, "block")["samples"]
    for count in (200, 80):
        stop = {"hits": {"block": count}}
        assert run(config, stop=stop).digest == fresh(config, stop=stop).digest
    assert "identical" in cli("verify", "results").stdout
    shared = fresh(config, seeds=4, stop={"hits": {"block": 80}, "per": "point"})
    assert shared.digest == fresh(config, seeds=4, stop={"hits": {"block": 20}}).digest


def test_a_cap_says_how_many_were_found(config):
    results = run(config, stop={"hits": {"bits": 100}, "max_samples": 40_000})
    found = len(results.events().query("bits > 0"))
    assert f"cap reached: {found} of 100 hits" in row(results, "bits")["warnings"]


def test_a_search_stops_at_its_hits():
    config = {"model": model("collatz"), "range": {"start": 1, "stop": 1e9}}
    found = row(run(config, stop={"hits": {"steps": 500}, "min_samples": 1}), "steps")
    assert (found["samples"], found["status"]) == (512, "enough_hits")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stop", "text"), [({"hits": {"block": 100}}, "block"), ({"events": 100}, "events")]
)
def test_progress_shows_the_count(config, stop, text):
    path = write_config(config, params={"rate": 0}, stop=stop | {"max_samples": "unlimited"})

    def shown():
        return cli("status").stdout if sampling_jobs() else ""

    with started(*SETTLED, "run", path):
        assert f"0 of 100 {text}" in wait_until(shown)
        (live,) = json.loads(cli("status", "--json").stdout)["running"]
    assert live["counts"] == [[text, 0, 100]]


@pytest.mark.parametrize(
    ("hits", "message"),
    [
        (100, "say which output"),
        ({"blok": 1}, "Did you mean `block`"),
        ({"curve": 1}, "not a scalar output"),
        ({"block": 0}, "stop.hits.block"),
    ],
)
def test_a_wrong_goal_is_refused(config, hits, message):
    with pytest.raises(SettledError, match=message):
        resolve(config | {"stop": {"hits": hits}})
