"""A Python model in each place where one in C++ can be."""

import json
import math
import sys
from pathlib import Path

import numpy as np
import pytest

import settled
from support.commands import call, cli, snakemake
from support.files import write_config
from support.python_models import write_python
from support.sweeps import assert_same_tables, covers, drawn, row

NO_PLOTS = {"plots": {"enabled": False}}

WALK = """
    import numpy as np

    def walk(rng, steps: int = 4, barrier: float = 1):
        path = np.cumsum(rng.normal(size=steps))
        print("the path ends at", path[-1])
        return {"reached": path.max() > barrier, "squares": path**2}
"""


@pytest.mark.slow
def test_extending_and_merging_give_what_one_run_would():
    config = {"stop": {"max_samples": 3000}, **NO_PLOTS}
    model = write_python(WALK)
    settled.run(model, sweep={"steps": [2]}, outdir="other", **config)
    settled.run(model, sweep={"steps": [10]}, **config | {"stop": {"max_samples": 1024}})
    Path(model).write_text(
        Path(model).read_text().replace("path", "x").replace("the x", "the path") + "# the end\n"
    )
    merged = settled.run(model, sweep={"steps": [10]}, merge=["other"], **config)
    whole = settled.run(model, sweep={"steps": [10, 2]}, outdir="whole", **config)
    assert_same_tables(merged, whole)
    assert drawn(merged) == drawn(whole) == 6000
    assert len(merged.runs) == 3
    last = whole.summary.query("steps == 10 and index == 9").iloc[0]
    assert last["mean"] == pytest.approx(10, abs=4 * last["stderr"])


@pytest.mark.slow
def test_the_commands():
    config = write_config({"model": write_python(WALK), "stop": {"max_samples": 1000}})
    assert "sanitizers: clean" in cli("check", config).stdout
    cli("run", config)
    assert "identical" in cli("verify", "results").stdout
    found = settled.load().chunks.iloc[0]
    Path("model.py").unlink()
    shown = cli("replay", "results", "--sample", int(found["argmax"]), "--json")
    printed, report = shown.stdout.splitlines()
    outputs = json.loads(report)["outputs"]
    assert outputs["reached"] == 1
    assert float(printed.split()[-1]) ** 2 == pytest.approx(outputs["squares[3]"])
    assert "warning" not in shown.stderr


@pytest.mark.slow
def test_a_function_without_a_file_of_its_own_runs_under_snakemake():
    scale = np.arange(20.0)

    @settled.model(prepare=lambda power: {"weights": scale**power})
    def model(rng, weights, shift):
        return rng.choice(weights) + shift[1, 1]

    config = {
        "sweep": {"power": [1, 2]},
        "params": {"shift": np.eye(2)},
        "stop": {"max_samples": 2000},
        **NO_PLOTS,
    }
    results = settled.run(model, snakemake_args=["--executor", "local"], **config)
    assert results.digest == settled.run(model, outdir="direct", **config).digest
    assert covers(row(results, "value", power=2), 124.5)


@pytest.mark.slow
def test_a_search_emits_its_hits(backend):
    def pseudoprimes(rng):
        n = rng.index
        if n % 2 and pow(2, n - 1, n) == 1:
            for factor in range(3, math.isqrt(n) + 1, 2):
                if n % factor == 0:
                    rng.emit(n=n, factor=factor)
                    break

    events = settled.run(
        pseudoprimes, range={"start": 3, "stop": 10**6}, execution={"backend": backend}, **NO_PLOTS
    ).events()
    assert len(events) == 245  # OEIS A055550
    assert events[["n", "factor"]].to_numpy()[:3].tolist() == [[341, 11], [561, 3], [645, 3]]


@pytest.mark.slow
def test_a_team_tallies_and_reduces(backend):
    @settled.model(tallies={"counts": {"shape": ["bins"]}})
    def gaps(rng, n=300, bins=4):
        x = np.zeros(n)
        for i in rng.parallel(n):
            x[i] = rng.random()
            rng.tally.counts.add(int(x[i] * bins), 1.0)
        widest, total, tiny = 0.0, 0.0, False
        for i in rng.parallel(n):
            gap = min((other for other in x if other > x[i]), default=1.0) - x[i]
            widest = max(widest, gap)
            total += gap
            if gap < 1e-5:
                tiny = True
        x[0] = x.min()
        return {"widest": widest, "whole": total + x[0], "tiny": tiny}

    stop = {"max_samples": 1024, "confidence": 0.999}
    results = settled.run(gaps, stop=stop, execution={"backend": backend}, **NO_PLOTS)
    assert covers(row(results, "widest"), sum(1 / k for k in range(1, 301)) / 301)
    assert covers(row(results, "tiny"), 1 - (1 - 300e-5) ** 300)
    assert row(results, "whole")[["min", "max"]].tolist() == pytest.approx([1, 1])
    assert results.tally("counts") == pytest.approx([75] * 4, abs=1)
    widest = results.chunks.iloc[0]
    assert settled.replay(results, sample=widest["argmax"])["widest"] == widest["max"]


@pytest.mark.slow
def test_check_finds_elements_that_share_an_item():
    code = """
        import numpy as np

        def smooth(rng, n=64):
            x = rng.random(n)
            for i in rng.parallel(n):
                x[i] = (x[i] + x[i - 1]) / 2
            return x.sum()
    """
    message = cli("check", write_config({"model": write_python(code)}), ok=False).stderr
    assert "another element writes" in message
    assert "model.py:6" in message


def inverse(rng, sides=1000):
    return 1 / int(rng.integers(sides))


@pytest.mark.slow
def test_replay_raises_in_the_users_own_frame_what_failed_the_chunk():
    with pytest.raises(settled.SettledError, match=r"sample \d+: ZeroDivisionError") as failure:
        settled.run(inverse, seeds=[3], **NO_PLOTS)
    sample = int(str(failure.value).split("sample ")[1].split(":")[0])
    assert sample > 0
    assert 0 < settled.replay("results", sample=sample - 1) <= 1
    for arguments in ({"config": "results"}, {"config": inverse, "seeds": [2, 3], "seed": 3}):
        with pytest.raises(ZeroDivisionError) as error:
            settled.replay(sample=sample, **arguments)
        assert (error.traceback[-1].path, error.traceback[-1].locals["sides"]) == (
            Path(__file__),
            1000,
        )


@pytest.mark.slow
def test_pdb_stops_in_a_scripts_model():
    script = """
        import settled

        def model(rng):
            x = rng.random()
            breakpoint()
            return x

        top = settled.run(model, stop={"max_samples": 100}, plots={"enabled": False}).chunks.iloc[0]
        print("largest", top["max"])
        settled.replay(sample=top["argmax"])
    """
    Path("keys").write_text("p 'seen', x\nc\n")
    lines = call("sh", "-c", f"{sys.executable} {write_python(script)} < keys").stdout
    largest = lines.split("largest ")[1].split()[0]
    assert f"('seen', {largest})" in lines


def test_calls_that_mix_up_the_keywords_are_put_right():
    with pytest.raises(settled.SettledError, match=r"Write stop=\{'rtol'"):
        settled.run(inverse, rtol=0.1)
    with pytest.raises(settled.SettledError, match="point="):
        settled.replay(".", params={"sides": 2}, sample=0)
    assert "model: model.py" in cli("run", write_python(WALK), ok=False).stderr


@pytest.mark.slow
def test_a_tallys_fault_names_its_line_and_raises_in_a_replay():
    @settled.model(tallies={"counts": {"shape": [3]}})
    def model(rng):
        rng.tally.counts.add(3, 1.0)

    with pytest.raises(
        settled.SettledError, match=r"out of bounds.*\.py:\d+: `rng.tally.counts.add"
    ):
        settled.run(model, **NO_PLOTS)
    with pytest.raises(IndexError, match="counts"):
        settled.replay(sample=0)


@pytest.mark.slow
def test_a_rule_makes_the_file_that_prepare_reads():
    code = """
        import settled

        @settled.model(prepare=lambda file: {"level": float(open(file).read())})
        def model(rng, level):
            return level
    """
    Path("points.csv").write_text("file\nlevel.h5\n")
    write_config({"model": write_python(code), "points": "points.csv", "stop": {"max_samples": 64}})
    Path("Snakefile").write_text(
        'import settled\nconfigfile: "config.yaml"\n'
        "module sweep:\n    snakefile: settled.SNAKEFILE\n    config: config\n"
        "use rule * from sweep\n"
        'rule measure:\n    output: "level.h5"\n    shell: "echo 7 > {output}"\n'
    )
    snakemake("results/summary.csv")
    assert row(settled.load(), "value")["mean"] == 7
