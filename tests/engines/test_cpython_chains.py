"""Generator functions that run in CPython, as Markov chains."""

import math
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import settled
from settled import SettledError
from settled.engines.cpython.chain_backlog import ChainBacklog
from settled.spec.declaration.forms import CalledChain
from support.commands import cli
from support.coverage import replicates
from support.files import write_config
from support.python_models import write_python
from support.sweeps import assert_same_tables, covers, fresh, interrupt, row, run

LAYOUT = CalledChain.default_layout.shared_among(16)


def config_of(code, **stop):
    model = write_python(code)
    return {"model": model, "engine": "python", "chains": 16, "stop": {"min_length": 32} | stop}


@given(st.integers(1, 20), st.data())
def test_each_chain_stays_at_one_desk_and_its_steps_come_back_in_order(cores, data):
    desks = [chain % cores for chain in range(16)]
    backlog, out, taken = ChainBacklog(range(1024), LAYOUT, desks), {}, []
    most, steps = data.draw(st.integers(9, 40)), [0] * 16
    random = data.draw(st.randoms(use_true_random=True))
    while len(taken) < 1024:
        if (desk := random.randrange(cores)) not in out:
            out |= {desk: block} if (block := backlog.dealt_to(desk, 1024, most)) else {}
            continue
        done = (block := out.pop(desk))[: random.randint(1, len(block))]
        for sample in done:
            chain, step = LAYOUT.seat(sample)
            assert (desks[chain], step, LAYOUT.sample_at(chain, step)) == (
                desk,
                steps[chain],
                sample,
            )
            steps[chain] += 1
        backlog.give_back(block[len(done) :])
        backlog.answer(done, done)
        taken += [sample for each in backlog.in_order() for sample in each]
    assert taken == list(range(1024))


@pytest.mark.slow
def test_a_metropolis_sampler_that_calls_scipy_finds_a_known_posterior(automatic):
    code = """
        import collections
        import numpy as np
        from scipy import stats

        def posterior(heads: int, tails: int):
            likelihood = lambda p: stats.binom.pmf(heads, heads + tails, p) if 0 < p < 1 else 0
            p = stats.uniform.rvs()
            now, history = likelihood(p), collections.deque(maxlen=2)
            while True:
                q = p + np.random.normal(0, 0.3)
                if np.random.random() * now < (then := likelihood(q)):
                    p, now = q, then
                history.append(p)
                yield {"p": p, "is_biased": history[0] > 0.5}
    """
    config = {"model": write_python(code), "params": {"heads": 7, "tails": 3}}
    results = run(config, stop={"atol": 0.02})
    assert set(results.runs["backend"]) == {"python"}
    assert set(results.summary["status"]) == {"converged"}
    assert covers(row(results, "p"), 8 / 12)
    assert covers(row(results, "is_biased"), sum(math.comb(11, k) for k in range(8)) / 2**11)


@pytest.mark.slow
def test_the_tables_are_those_of_each_chains_latest_half():
    code = """
        import settled

        @settled.model(tallies={"visits": {"shape": [16]}}, derived={"gap": "a - b"})
        def chain(rng):
            number, step = rng.index, 0
            while True:
                rng.tally.visits.add(number, step)
                yield {"a": 1e9 + (number * step) % 7, "b": (number + step) % 5 + number}
                step += 1
    """
    results = run(config_of(code, max_samples=16 * 64))
    number, step = np.ogrid[:16, 32:64]
    a, b = (number * step) % 7, (number + step) % 5 + number
    for name, values, offset in (("a", a, 1e9), ("b", b, 0), ("gap", a - b, 1e9)):
        found, means = row(results, name), values.mean(axis=1)
        assert (found["samples"], found["mean"]) == (512, offset + values.mean())
        assert found["stderr"] == pytest.approx(means.std(ddof=1) / 4, rel=1e-6)
    within, means = b.var(axis=1, ddof=1).mean(), b.mean(axis=1)
    r_hat = math.sqrt(31 / 32 + means.var(ddof=1) / within)
    assert row(results, "b")["r_hat"] == pytest.approx(r_hat)
    assert "not mixed" in row(results, "b")["warnings"]
    assert results.tally("visits").tolist() == pytest.approx([step.sum() / 512] * 16)


@pytest.mark.slow
def test_cores_packing_interrupts_and_earlier_rules_change_nothing():
    code = """
        import functools, random
        import numpy as np

        held, *twins = map(np.random.default_rng, (42, 7, 7))

        @functools.cache
        def cached():
            return random.Random(1)

        def chain(rng, x: list, memory: float):
            own, step = np.random.default_rng(), 0
            with np.errstate(divide="raise" if (is_odd := rng.index % 2) else "ignore"):
                while True:
                    assert (np.geterr()["divide"] == "raise") == is_odd
                    noise = rng.normal() + np.random.normal() + random.gauss(0, 1) + held.normal()
                    noise += own.normal() + np.random.default_rng().normal()
                    noise += rng.spawn(1)[0].normal() + (twin := twins[0].normal())
                    assert twin == twins[1].normal()
                    noise += cached().gauss(0, 1) if (step := step + 1) > 5 else 0
                    x[0][0] = memory * x[0][0] + noise * ((1 - memory**2) / 9) ** 0.5
                    yield {"x": x[0][0], "square": x[0][0] ** 2}
    """
    config = config_of(code, atol=0.15) | {"sweep": {"memory": [0.1, 0.3]}}
    config |= {"params": {"x": [[5.0], "start"]}, "execution": {"chunks_per_job": 2}}
    expected = fresh(config, threads=1, execution={"chunks_per_job": 1})
    assert covers(row(expected, "square", memory=0.3), 1)
    run(config, stop={"max_samples": 512})
    interrupt(config, after=40)
    assert_same_tables(run(config, threads=3), expected)
    assert cli("verify", "results").returncode == 0


ACCIDENT = """
    import ctypes, time
    import numpy as np

    def chain(rng):
        number = rng.index
        for step in range(10**9):
            x = rng.normal()
            if (number, step) == (5, 70):
{}
            yield x
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("return", "the chain has ended, but settled decides its length"),
        ("x = None", "every step must yield a value for `value`"),
        ("ctypes.string_at(0)", "crashed the interpreter with signal SIGSEGV"),
        ("time.sleep(1e6)", "has not ended after 1 seconds"),
    ],
)
def test_a_step_that_fails_is_named(line, message):
    config = config_of(ACCIDENT.format(textwrap.indent(line, " " * 16)), max_samples=2048)
    config |= {"execution": {"sample_seconds": 1}}
    sample = LAYOUT.sample_at(5, 70)
    with pytest.raises(SettledError, match=f"step 70 of chain 5, sample {sample}\\b.*{message}"):
        run(config)
    if line == "1 / 0":
        with pytest.raises(ZeroDivisionError):
            settled.replay(config, sample=sample)


@pytest.mark.slow
def test_a_replay_passes_through_the_steps_of_the_run():
    config = config_of(ACCIDENT.format(" " * 16 + "pass"), max_samples=2048)
    found = run(config).chunks.iloc[0]
    assert settled.replay(config, sample=int(found["argmax"])) == found["max"]
    assert cli("check", write_config(config)).returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("start", "step", "message"),
    [
        ("shared[0] = 0", "shared[0] = shared[0] / 2 + rng.normal()", "keeps what a call did"),
        ("rng = np.random.default_rng(42)", "x = rng.normal()", "all chains take the same steps"),
    ],
)
def test_chains_that_are_not_independent_are_refused(start, step, message):
    code = f"""
        import numpy as np

        shared = [0.0]

        def chain(rng):
            x = 0.0
            {start}
            while True:
                {step}
                yield x + shared[0]
    """
    with pytest.raises(SettledError, match=message):
        run(config_of(code, atol=1))


@pytest.mark.slow
def test_a_drift_that_the_noise_hides_never_converges():
    code = """
        def chain(rng):
            x = 0.0
            while True:
                x += (1 - x) / 1e6
                yield x + rng.normal()
    """
    found = row(run(config_of(code, atol=1, min_length=256, max_samples=2**13)), "value")
    assert (found["status"], found["samples"]) == ("max_samples", 2**12)
    assert "not mixed: a slow part of the chains' state" in found["warnings"]


@pytest.mark.slow
def test_stopped_runs_cover_the_truth():
    found = replicates.outcome(replicates.CASES["time 3 in CPython"], 10, seeds=24)
    assert found.converged == 1
    assert found.covered >= 20 / 24


@pytest.mark.slow
def test_a_decorator_that_uses_up_the_steps_makes_one_sample_of_them():
    code = """
        import functools, settled

        def summed(steps):
            return functools.wraps(steps)(lambda rng: sum(steps(rng)))

        {}
        @summed
        def model(rng):
            yield from (1.0, 2.0)
    """
    config = {"engine": "python", "stop": {"max_samples": 1024}}
    with pytest.raises(SettledError, match="taken for a chain, but gives a float") as caught:
        run(config, model=write_python(code.format("")))
    advised = write_python(code.format(caught.value.message.split("`")[-2]))
    assert row(run(config, model=advised), "value")["mean"] == 3


@pytest.mark.parametrize(
    "asked", [{"on_error": "skip"}, {"variants": {"other": {"at": 1}}}], ids=str
)
def test_a_chain_can_have_neither(asked):
    with pytest.raises(SettledError, match="a chain cannot"):
        run(config_of(ACCIDENT.format(" " * 16 + "pass")) | asked)
