"""How the CPython engine shares samples out, and what it does when one crashes or never ends."""

import contextlib
import textwrap
from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import settled
from settled import SettledError
from settled.engines.cpython import stalls
from settled.engines.cpython.backlog import Backlog
from settled.notes import listening
from settled.running.agenda import survey
from settled.studies.resolved import resolve
from support.commands import cli, fake_gpus, is_alive
from support.files import write_config
from support.python_models import write_python
from support.sweeps import assert_same_tables, covers, drawn, fresh, interrupt, row, run

ACCIDENT = """
    import ctypes, time

    def accident(rng, at: int):
        if rng.index == at:
{}
        return rng.exponential()
"""


def with_accident(lines, *places, **stop):
    model = write_python(ACCIDENT.format(textwrap.indent(lines, " " * 12)))
    config = {"model": model, "engine": "python", "sweep": {"at": list(places)}}
    return config | {"stop": stop or {"max_samples": 3000}, "execution": {"chunks_per_job": 2}}


@given(st.data())
def test_blocks_come_back_in_order_however_they_are_cut_and_answered(data):
    backlog, out, taken = Backlog(range(5, 60)), [], []
    while (undealt := backlog.undealt(60)) or out:
        if undealt and (not out or data.draw(st.booleans())):
            backlog.deal(block := undealt[: data.draw(st.integers(1, 20))])
            out.append(block)
        else:
            block = out.pop(data.draw(st.integers(0, len(out) - 1)))
            done = block[: data.draw(st.integers(1, len(block)))]
            backlog.give_back(block[len(done) :])
            backlog.answer(done, done)
            taken += [sample for each in backlog.in_order() for sample in each]
    assert taken == list(range(5, 60))


@pytest.mark.slow
def test_cores_packing_interrupts_and_earlier_rules_change_nothing():
    config = with_accident("rng.emit(x=rng.random())", 0, 1, rtol=0.025)
    expected = fresh(config, threads=1, execution={"chunks_per_job": 1})
    assert covers(row(expected, "value", at=0), 1)
    # An exponential's mean is its standard deviation, and rungs are about a fifth apart.
    assert 1 <= row(expected, "value", at=0)["samples"] / (1.96 / 0.025) ** 2 < 1.25
    run(config, stop={"rtol": 0.05, "max_samples": 1100})
    interrupt(config, after=3)
    assert_same_tables(resumed := run(config, threads=3), expected)
    assert drawn(resumed) == drawn(expected)
    looser = {"rtol": 0.04}
    assert_same_tables(run(config, stop=looser), fresh(config, stop=looser))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("ctypes.string_at(0)", "crashed the interpreter with signal SIGSEGV"),
        ("while True: pass", "has not ended after 0.3 seconds"),
    ],
)
def test_a_sample_that_crashes_or_never_ends_is_named_and_all_before_it_is_kept(lines, message):
    config = with_accident(lines, 2500, -1)
    config["execution"]["sample_seconds"] = 0.3
    with pytest.raises(SettledError, match=f"at=2500, seed 0 failed: sample 2500 {message}"):
        run(config)
    kept = run(config, stop={"max_samples": 2500}, sweep={"at": [2500]})
    assert kept.runs["samples_drawn"].tolist() == [2500, 0]
    assert len(run(config, sweep={"at": [-1]}).runs) == 1


@pytest.mark.slow
def test_what_happens_beyond_the_stop_does_not_count_and_leaves_no_process():
    model = write_python("""
        import subprocess, time

        def beyond(rng):
            if rng.index == 1215:
                time.sleep(1.5)  # the other core goes on meanwhile
            if rng.index > 1215:
                subprocess.run("echo $$ > begun; exec sleep 99", shell=True)
            return rng.exponential()
    """)
    config = {"model": model, "engine": "python", "stop": {"rtol": 0.5, "min_samples": 1216}}
    found = row(run(config), "value")
    assert (found["samples"], found["status"]) == (1216, "converged")
    with contextlib.suppress(psutil.NoSuchProcess):
        assert not is_alive(psutil.Process(int(Path("begun").read_text())))


@pytest.mark.slow
def test_a_stalled_sample_gets_a_warning(monkeypatch):
    monkeypatch.setattr(stalls, "_PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr(stalls, "_TIMES_THE_SLOWEST", 0)
    heard = []
    with listening(lambda _, text: heard.append(text)):
        run(with_accident("time.sleep(1)", 2000))
    assert any(text.startswith("sample 2000 of the chunk at=2000") for text in heard)


@pytest.mark.slow
def test_it_needs_no_compiler_and_takes_no_gpu(automatic):
    model = write_python("import random\ndef die(sides): return random.randint(1, sides)")
    config = {"model": model, "sweep": {"sides": [2, 6]}, "stop": {"rtol": 0.02}}
    write_config(config, plots={"enabled": False})
    environment = fake_gpus(1, with_cupy=False) | {"CXX": "no-such-compiler"}
    cli("run", "config.yaml", env=environment)
    results = settled.load()
    assert set(results.runs["backend"]) == {"python"}
    assert covers(row(results, "value", sides=6), 3.5)
    assert results.digest == fresh(config, engine="python").digest


def test_one_job_has_all_the_chunks_and_all_the_cores_except_on_a_cluster():
    sweep = resolve(with_accident("pass", 1, 2, 3) | {"execution": {}})
    here = survey(sweep)
    assert (len(here.jobs), here.threads(16)) == (1, 16)
    assert len(survey(sweep, locally=False).jobs) == 3
