"""What settled.run takes: arrays, DataFrames and keywords."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import settled
from settled.checks.replaying import pick_chunk
from settled.cli.verify import verify_results
from settled.running.snakemake.scratch_config import scratch_config
from settled.spec.from_python import config_text
from settled.spec.points.arrays import Arrays
from settled.studies.resolved import Sweep, resolve
from support.files import write_config, write_model
from support.sweeps import fresh

QUICK = {"stop": {"max_samples": 50}, "plots": {"enabled": False}, "execution": {"backend": "cpu"}}
MATRIX = np.random.default_rng(0).normal(size=(70, 80))


@pytest.fixture
def config():
    params = {
        "H": {"type": "float32[][]", "default": [[1]]},
        "v": {"type": "float64[]", "default": [1]},
        "n": {"type": "uint64", "default": 0},
    }
    code = "void sample(const Params& p, Sample& s) { s.out.y = p.H(0, 0) * s.normal() + p.v(0); }"
    return QUICK | {"model": write_model({"params": params, "outputs": {"y": "float64"}}, code)}


def points_of(config, **keys):
    arrays = Arrays()
    return resolve(json.loads(config_text(config | keys, arrays)), arrays=arrays).points


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--quiet"]])
def test_an_array_gives_its_files_digest_and_needs_no_file(config, flags):
    results = settled.run(
        config, params={"H": MATRIX}, sweep={"v": [pd.Series(MATRIX[0])]}, snakemake_args=flags
    )
    assert not list(Path(".snakemake").glob("settled-*"))
    assert verify_results(Path("results"), 1, "cpu") == 0
    name = results.summary["H"][0]
    assert name.startswith("array 70x80 #")
    assert (
        pick_chunk([Sweep.from_json(results.manifest)], {"H": name}, None)[1].point.values["H"]
        == name
    )
    np.savez("a.npz", H=MATRIX, v=MATRIX[0])
    assert results.digest == fresh(config, params={"H": "a.npz:H", "v": "a.npz:v"}).digest


@pytest.mark.parametrize(
    "array", [np.array([-0.0, 1]), np.array([True]), np.eye(2), np.float32([0.1]), np.zeros(0)]
)
def test_a_small_array_means_what_its_file_does(config, array):
    np.save("a.npy", array)
    given, from_file = (points_of(config, params={"v": v})[0] for v in (array, "a.npy"))
    assert given.key == from_file.key


def test_an_array_as_an_axis_is_its_rows(config):
    axes = {"n": np.arange(2), "v": np.eye(3), "H": np.stack([MATRIX, -MATRIX])}
    points = points_of(config, sweep=axes)
    assert len(points) == 12
    assert (points[-1].values["n"], points[-1].values["v"]) == (1, [0, 0, 1])


def test_a_dataframe_keeps_its_integers_labels_and_arrays(config):
    table = pd.DataFrame(
        {"label": ["a", None], "n": [2**63 + 1, 2], "H": [MATRIX, MATRIX.T], "v": [[3], np.nan]}
    )
    for points in (table, table.set_index("label")):
        first, second = points_of(config, points=points, params={"v": [4]})
        assert (first.label, first.values["n"], first.values["v"]) == ("a", 2**63 + 1, [3])
        assert (second.label, second.values["H"][:11], second.values["v"]) == (
            None,
            "array 80x70",
            [4],
        )


def test_a_cluster_can_see_the_scratch_config():
    with scratch_config("{}", Arrays(), None) as path:
        assert path.is_relative_to(Path(".snakemake").absolute())


def test_keywords_are_merged_over_the_config(config):
    path = write_config(config, stop={"confidence": 0.9})
    stop = settled.run(path, stop={"max_samples": 70}).manifest["config"]["stop"]
    assert (stop["confidence"], stop["max_samples"]) == (0.9, 70)
    assert settled.run(**config).summary["samples"][0] == 50


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--quiet"]])
def test_an_unknown_keyword_gets_a_suggestion(flags):
    with pytest.raises(settled.SettledError, match=r"^the config: `sweeps` .* mean `sweep`\?"):
        settled.run(model="pi", sweeps={}, snakemake_args=flags)
