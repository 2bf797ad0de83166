"""Looking at a results folder runs none of the code that it holds."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import settled
from settled.cli.clean import clean_store
from settled.cli.status import show_status
from settled.results.report.page import write_report
from settled.results.tables.tables import aggregate
from settled.spec.config.plots import Plots
from settled.spec.points.held_arrays import read_intact
from settled.studies.resolved import resolve
from support.files import write_config, write_model
from support.sweeps import simulate

MARKER = Path("marker")
STOP = {"stop": {"max_samples": 1000}}
IN_CXX = """extern "C" int mkdir(const char*, unsigned);
void sample(const Params&, Sample& s) { mkdir("marker", 0700); s.out.value = s.uniform(); }"""
PLAIN = """import numpy as np
import settled

def prepare(size):
    return {"table": np.arange(float(size))}

@settled.model(prepare=prepare)
def model(rng, table):
    return table[1] * rng.uniform()
"""
MARKING = "import os\nos.makedirs('marker', exist_ok=True)\n" + PLAIN.replace(
    "    return {", "    os.makedirs('marker', exist_ok=True)\n    return {"
)


class Marking:
    def __reduce__(self):
        return Path.mkdir, (MARKER,)


def in_python(name, text):
    Path(name).write_text(text)
    return {"model": f"{name}:model", "params": {"size": 200_000}, **STOP}


def made_by(config):
    settled.run(write_config(config))
    MARKER.rmdir()  # the code does leave it


@pytest.fixture
def look(monkeypatch, capsys):
    def at_results(other):
        with monkeypatch.context() as patch:
            patch.delenv("SETTLED_PILOT")
            patch.setenv("SETTLED_CACHE_DIR", str(cache := Path("cache").absolute()))
            for as_json in (False, True):
                show_status(Path("results"), as_json)
            assert '"done": 1' in capsys.readouterr().out
            assert len(settled.load("results").summary) == 1
            write_report(Path("results"), Plots.parse({"enabled": False}, "the test"))
            clean_store(resolve(other), yes=False, dry_run=True)
        assert not MARKER.exists()
        assert not list(cache.glob("*"))  # nothing was even compiled

    return at_results


@pytest.mark.slow
def test_a_model_in_cxx_is_not_run(look):
    made_by({"model": write_model({"outputs": {"value": "float64"}}, IN_CXX), **STOP})
    shutil.rmtree("model")
    look(other := {"model": "pi", **STOP})
    with pytest.raises(settled.SettledError, match="has a different model"):
        aggregate(resolve(other | {"outdir": "merging", "merge": ["results"]}))
    (witness,) = Path("results/store/models").glob("*/witness.json")
    (home := witness.parents[1] / resolve(other).experiment.key).mkdir()
    (home / witness.name).write_text(json.dumps(json.loads(witness.read_text()) | {"code": ""}))
    simulate(other)  # nor does a run of another model try a witness that is not its own
    clean_store(resolve(other), yes=True, dry_run=False)
    assert not MARKER.exists()


@pytest.mark.slow
def test_a_model_in_python_is_not_run_and_a_pickle_is_not_read(look):
    made_by(in_python("marking.py", MARKING))
    own = in_python("plain.py", PLAIN)
    merging = simulate(own | {"outdir": "merging", "merge": ["results"], "seeds": [7]})
    (stored,) = Path("results/store/arrays").glob("*.npy")
    stored.unlink()
    np.save(stored, np.array([Marking()]), allow_pickle=True)
    look(own)
    assert read_intact(stored) is None
    assert len(aggregate(merging).sources) == 2
    clean_store(resolve({"model": "pi", **STOP}), yes=True, dry_run=False)
    assert not MARKER.exists()
