import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import settled
from settled.frontends.cpp.front_end import built_in_names
from settled.results.tables.manifest import digest_of
from settled.studies.resolved import resolve
from support import reference
from support.commands import SETTLED, cli, on_a_terminal
from support.files import copy_model, model, write_config, write_model
from support.goldens import GOLDEN
from support.sweeps import run

LEDGER = {
    "model": model("ledger"),
    "sweep": {"lambda": [1, 2]},
    "seeds": 2,
    "stop": {"max_samples": 2e6},
}


@pytest.mark.slow
def test_verify_needs_only_the_manifest(backend):
    np.save("small.npy", [5, 6])
    run(
        LEDGER,
        model=copy_model("ledger"),
        params={"table": "small.npy"},
        stop={"max_samples": 5000},
    )
    shutil.move("results/manifest.json", "manifest.json")
    for folder in ("results", "model"):
        shutil.rmtree(folder)
    Path("small.npy").unlink()
    assert "identical: 4 of 4" in cli("verify", "manifest.json", "--backend", backend).stdout
    assert "identical: 1 of 4" in cli("verify", "manifest.json", "--share", 0.2).stdout

    text = Path("manifest.json").read_text()
    Path("manifest.json").write_text(text.replace("s.emit({u, i})", "s.emit({u, i + 1})"))
    assert "differs in `events`" in cli("verify", "manifest.json", ok=False).stdout
    content = json.loads(text)
    content["chunks"][0][2] += 1
    Path("manifest.json").write_text(json.dumps(content))
    assert "has been altered" in cli("verify", "manifest.json", ok=False).stderr
    Path("manifest.json").write_text(json.dumps(content | {"digest": digest_of(content["chunks"])}))
    assert (
        "differs in `samples`: recorded 5001, recomputed 5000"
        in cli("verify", "manifest.json", ok=False).stdout
    )


@pytest.mark.slow
def test_verify_checks_the_hash_of_a_large_input():
    np.save("large.npy", np.arange(5000))
    run(LEDGER, params={"table": "large.npy"}, stop={"max_samples": 100})
    assert "identical" in cli("verify", "results").stdout
    np.save("large.npy", np.arange(5000) + 1)
    assert "large.npy has changed" in cli("verify", "results", ok=False).stderr


@pytest.mark.slow
def test_replay_matches_the_event_row_and_prints_for_that_sample_alone(backend):
    event = run(LEDGER, backend).events(seed=1, **{"lambda": 2}).query("sample % 4 == 3").iloc[-1]
    printed, report = cli(
        "replay",
        "results",
        "--point",
        "lambda=2",
        "--seed",
        1,
        "--sample",
        event["sample"],
        "--json",
    ).stdout.splitlines()
    assert printed == f"drew {event['value']:.9g}"
    assert json.loads(report)["events"] == [{"value": event["value"], "ordinal": 0}]
    assert "matches 2 points" in cli("replay", "results", "--sample", 1, ok=False).stderr


def test_replay_goes_straight_to_sample_1e12():
    config = {"model": model("ledger"), "params": {"rate": 1}}
    report = json.loads(
        cli(
            "replay", write_config(config), "--sample", "1_000_000_000_005", "--json"
        ).stdout.splitlines()[1]
    )
    stream = reference.sfc32(
        reference.philox(resolve(config).chunks[0].stream, [10**12])
    )  # a strand starts there
    assert (
        report["events"][0]["value"] == reference.uniform([next(stream) for _ in range(6)][-1])[0]
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "field"), [("collatz", "peak"), ("median", "value"), ("clusters", "count")]
)
def test_replay_works_for_every_form(name, field):
    config = GOLDEN[name]["config"] | ({"sweep": {}} if name == "median" else {})
    event = run(config).events().iloc[-1]
    report = json.loads(cli("replay", "results", "--sample", event["sample"], "--json").stdout)
    assert report["events"] == [{field: event[field]}]


@pytest.mark.slow
def test_check_estimates_the_sweep(backend):
    config = {"model": "pi", "seeds": 10, "stop": {"rtol": 1e-6, "max_samples": "unlimited"}}
    output = cli("check", write_config(config, execution={"backend": backend})).stdout
    assert "sanitizers: clean" in output
    assert ("the GPU and the CPU agree" in output) == (backend == "gpu")
    samples = float(output.split("estimate: about ")[1].split()[0])
    assert samples == pytest.approx(10 * 1.96**2 * (4 / np.pi - 1) / 1e-12, rel=0.2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "finding"),
    [
        ("int a[4] = {}; s.out.y = a[s.below(5)];", "model/model.hpp:2"),
        ("s.out.y = 2147483647 + s.below(2);", "signed integer overflow"),
        ("s.out.y = p.table[s.below(3)];", "index 2 is outside an array parameter"),
    ],
)
def test_check_finds_undefined_behaviour(statement, finding):
    declaration = {
        "params": {"table": {"type": "int32[]", "default": [1, 2]}},
        "outputs": {"y": "int32"},
    }
    folder = write_model(
        declaration, f"void sample(const Params& p, Sample& s) {{\n{statement}\n}}"
    )
    assert finding in cli("check", write_config({"model": folder}), ok=False).stderr


@pytest.mark.slow
def test_check_estimates_the_disk():
    config = LEDGER | {"params": {"rate": 0.5}, "stop": {"max_samples": 2e5}}
    said = cli("check", write_config(config)).stdout.split("disk: about ")[1].split()
    run(config)
    used = sum(path.stat().st_size for path in Path("results").rglob("*.parquet"))
    assert said[1] == "MB,"
    assert used < float(said[0]) * 1e6 < 2 * used  # it cannot know how well events compress


def test_models_lists_every_built_in_one_with_its_parameters():
    output = cli("models").stdout
    assert all(f"{name} (form: " in output for name in built_in_names())
    assert "call | put" in output
    assert "? 0" in cli("models", "pi", env={"PYTHONIOENCODING": "ascii"}).stdout


@pytest.mark.slow
def test_a_terminal_gets_live_progress_and_no_chatter():
    write_config({"model": model("patient"), "stop": {"atol": 1e-6, "max_samples": 1e6}})
    screen = on_a_terminal([*SETTLED, "run", "config.yaml"], held_until="time left")
    for text in ("0 of 1 chunk done", "time left", "WARNING: cap reached: `x` needs", "digest "):
        assert text in screen
    assert "localrule" not in screen
    assert "rule simulate" in Path("results/logs/snakemake.log").read_text()


@pytest.mark.slow
def test_status_and_replay_serve_a_pack_in_which_a_chunk_failed():
    points = [{"fault": fault, "first": first} for fault in ("none", "fail") for first in (7, 8)]
    config = {"model": model("faults"), "points": points[:3], "stop": {"max_samples": 99}}
    cli("run", write_config(config, execution={"chunks_per_job": 3}), ok=False)
    assert "2 of 3 chunks done" in cli("status").stdout
    assert (
        "differ in: first."
        in cli("replay", "results", "--point", "fault=none", "--sample", 7, ok=False).stderr
    )
    assert (
        "the lattice melted"
        in cli("replay", "results", "--point", "fault=fail", "--sample", 7, ok=False).stdout
    )


def test_one_config_flag_takes_several_values():
    path = write_config({"model": "pi", "sweep": {"radius": [1, 0.5]}})
    shown = cli("replay", path, "-C", "sweep={radius: null}", "seeds=[3]", "--sample", 0).stdout
    assert "radius=1.0, seed 3" in shown


@pytest.mark.slow
def test_status_gives_an_estimate_the_warnings_of_its_row_in_the_summary():
    derived, stop = {"lost": "1 / (pi - pi)"}, {"atol": 0.001, "max_samples": 7}
    config = {"model": "pi", "seeds": 2, "derived": derived, "stop": stop}
    cli("run", write_config(config))
    estimates = json.loads(cli("status", "--json").stdout)["estimates"]
    shown = [" | ".join("{kind}: {text}".format(**w) for w in e["warnings"]) for e in estimates]
    assert shown == settled.load().summary["warnings"].tolist()
    for kind in ("undefined", "few samples", "cap reached"):
        assert kind in cli("status").stdout


@pytest.mark.slow
def test_status_says_which_arrays_its_table_leaves_out():
    settled.run(model=model("ledger"), stop={"max_samples": 100}, outdir="drawn")
    assert "--json also gives the items of `pair`" in cli("status", "drawn").stdout
