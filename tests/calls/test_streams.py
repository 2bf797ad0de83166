"""Every ordinary source of randomness follows the sample's stream, and only that."""

import copy
import datetime
import functools
import importlib
import os
import random
import sys
import tempfile
import time
from contextlib import closing
from random import gauss
from random import random as uniform
from statistics import NormalDist

import numpy as np
import pytest
import scipy.stats
from numpy.random import default_rng, normal

from settled.calls.messages import Arguments, Parcel
from settled.calls.packing.shipping import pack
from settled.calls.randomness.lanes import seed_of
from settled.calls.randomness.streams import Streams
from support.callers import caller_of, drawing_here, order

HELD = np.random.default_rng(42)
TWIN = np.random.default_rng(42)
TEMPLATE = np.random.default_rng(42)
LEGACY = np.random.RandomState(42)
BOUND = random.Random(42).gauss
BITS = {name: getattr(np.random, name)(1) for name in ("MT19937", "Philox", "SFC64", "PCG64DXSM")}
SEQUENCE = np.random.SeedSequence(3)
DATA = HELD.normal(size=3)

LATE = """
import random
import numpy as np
np.random.seed(5)
DATA = np.random.normal()
rng, standard = np.random.default_rng(1), random.Random(1)
"""


class Dice(random.Random):
    def __init__(self, scale):
        super().__init__(1)
        self.scale = scale


class Agent:
    shared = np.random.RandomState(0)

    def __init__(self):
        self.dice = Dice(1.0)


@functools.cache
def cached(key):
    return np.random.default_rng(9)


def many_sources():
    closed, agent = default_rng(), Agent()

    def normals(rng, default=default_rng(4)):  # noqa: B008
        late = importlib.import_module("".join(["la", "te"]))
        assert np.random.RandomState(5).normal() == late.DATA
        assert DATA.tolist() == default_rng(42).normal(size=3).tolist()
        found = {
            "rng": rng.normal(),
            "np": np.random.normal(),
            "imported": normal(),
            "third": normal(),  # which leaves a spare one
            "random": gauss(0, 1),
            "built_in": NormalDist().inv_cdf(uniform()),
            "held": HELD.normal(),
            "twin": TWIN.normal(),
            "legacy": LEGACY.normal(),
            "bound": BOUND(0, 1),
            "closed": closed.normal(),
            "default": default.normal(),
            "of_class": Agent.shared.normal(),
            "subclass": agent.dice.gauss(0, agent.dice.scale),
            "copy": copy.deepcopy(TEMPLATE).normal(),
            "new": default_rng().normal(),
            "newer": default_rng().normal(),
            "new_legacy": np.random.RandomState().normal(),
            "new_random": random.Random().gauss(0, 1),
            "new_bits": np.random.Generator(np.random.PCG64()).normal(),
            "spawned": rng.spawn(1)[0].normal(),
            "held_spawned": HELD.spawn(1)[0].normal(),
            "child": default_rng(SEQUENCE.spawn(1)[0]).normal(),
            "late": late.rng.normal(),
            "late_random": late.standard.gauss(0, 1),
            "cached": cached(0).normal(),
            "rarely_cached": cached(int(rng.integers(1, 4))).normal(),
            "by_clock": default_rng(int(time.time())).normal(),
            "random_by_clock": random.Random(datetime.datetime.now().timestamp()).gauss(0, 1),
            **{name: np.random.Generator(bits).normal() for name, bits in BITS.items()},
        }
        np.random.seed()
        random.seed()
        found |= {"reseeded": normal(), "random_reseeded": gauss(0, 1)}
        np.random.seed(int(time.time() * 1000) % 2**32)
        random.seed(time.time() + os.getpid())
        return found | {"np_by_clock": normal(), "seed_by_clock": gauss(0, 1)}

    return normals


def table(drawn, run=0):
    return np.array(list(drawn.runs[run].columns.values())).T


def test_each_source_is_a_function_of_the_sample_and_independent(tmp_path, monkeypatch):
    (tmp_path / "late.py").write_text(LATE)
    monkeypatch.syspath_prepend(tmp_path)
    function, count = many_sources(), 600
    with caller_of(function) as draw, caller_of(function) as elsewhere:
        drawn = draw(order(range(count)))
        assert (drawn.failures, drawn.objection) == ([], None)
        values = table(drawn)
        for sample in (17, 3, 4, 5, 6, 0):
            again = elsewhere(order(range(sample, sample + 1))._replace(runs=[Arguments({})] * 2))
            assert table(again).tolist() == table(again, 1).tolist() == [values[sample].tolist()]
        other_chunk = table(draw(order(range(count), stream=8)))
    assert len(np.unique([values, other_chunk])) == 2 * values.size
    assert min(scipy.stats.kstest(column, "norm").pvalue for column in values.T) > 1e-4
    beside = np.hstack([values[1:], values[:-1], other_chunk[1:]])
    correlations = np.corrcoef(beside.T) - np.eye(beside.shape[1])
    assert np.abs(correlations).max() < 5 / count**0.5


def test_generators_of_one_seed_are_alike_just_where_they_are_in_a_plain_loop():
    ahead, first, second = (default_rng(5) for _ in range(3))
    dice = [random.Random(5) for _ in range(2)]

    def pairs(extra, given):
        drawn = [each.random() for each in (ahead, first, second, *dice, *given)]
        ahead.random(), second.random(extra)
        return {f"{a} {b}": drawn[a] == drawn[b] for b in range(7) for a in range(b)}

    given = [np.random.RandomState(5) for _ in range(2)]
    parcel = Parcel("given", pack(given).content)
    with caller_of(pairs, ["extra", "given"]) as draw:
        for extra in (0, 2, 0):
            first.bit_generator.state = second.bit_generator.state
            plain = [pairs(extra, given) for _ in range(9)][-1]
            drawn = table(draw(order(range(20, 24), extra=extra, given=parcel)))
            assert drawn.tolist() == [list(plain.values())] * 4
            assert sum(plain.values()) == (2 if extra else 3)


def test_a_generator_in_an_argument_has_its_lane_whatever_came_before():
    content = pack([np.random.RandomState(1)]).content
    first, second = (order(range(3), given=Parcel(key, content)) for key in "ab")
    with caller_of(lambda given: given[0].normal(), ["given"]) as draw:
        values = [table(draw(each)).tolist() for each in (first, second, first)]
    assert values[0] == values[2]
    assert len(np.unique(values)) == 6


@pytest.fixture(scope="module")
def here():
    with drawing_here() as drawing_of:
        once = functools.cache(drawing_of)
        yield lambda function, draw: once(function, tuple(draw.runs[0].values)).block(draw, [0])


def test_libraries_draw_from_the_stream(here):
    import networkx as nx
    import pandas as pd

    frozen, series = scipy.stats.norm(), pd.Series(np.arange(1e4))

    def libraries():
        return {
            "rvs": scipy.stats.norm.rvs(),
            "frozen": frozen.rvs(),
            "qmc": scipy.stats.qmc.LatinHypercube(1).random(1)[0, 0],
            "graph": float(hash(tuple(nx.gnp_random_graph(10, 0.5).edges))),
            "sample": series.sample(3).sum(),
        }

    values = table(here(libraries, order(range(4))))
    assert len(np.unique(values)) == 20
    assert table(here(libraries, order(range(3, 4)))).tolist() == values[3:].tolist()


def test_a_constant_seed_gives_the_usual_numbers_and_does_not_leak(here):
    def seeding():
        before = {"before": np.random.rand(), "random_before": random.random()}
        np.random.seed(0)
        random.seed(0 if before else time.time())
        state = np.random.get_state()
        np.random.rand()
        np.random.set_state(state)
        return before | {"np": np.random.rand(), "random": random.random()}

    values = table(here(seeding, order(range(5))))
    assert len(np.unique(values[:, :2])) == 10
    assert values[:, 2:].tolist() == [[0.5488135039273248, 0.8444218515250481]] * 5


@pytest.mark.parametrize(
    "seeding",
    [
        lambda time=0: random.seed(time),
        lambda: random.seed({"seed": 0}.get("seed", time.time())),
        lambda given={"seed": 0}: random.seed(given.get("seed", time.time())),
        lambda: random.seed(min(0, time.time())),
        lambda: [time.time(), random.seed(0)],
    ],
)
def test_a_seed_near_the_clock_still_means_what_it_says(here, seeding):
    def drawing():
        seeding()
        return random.random()

    assert table(here(drawing, order(range(1)))).tolist() == [[0.8444218515250481]]


def test_a_twister_that_is_filled_is_one_that_numpy_could_have_set(here):
    def far():
        twin = np.random.RandomState(0)
        twin.set_state(np.random.get_state())
        return np.random.get_state()[2] == 1 and (twin.rand(700) == np.random.rand(700)).all()

    assert table(here(far, order(range(2)))).all()


def test_the_first_draw_after_seeding_anew_is_uniform(here):
    def reseeding():
        np.random.seed()
        return np.random.rand()

    assert scipy.stats.kstest(table(here(reseeding, order(range(200))))[:, 0], "uniform")[1] > 1e-3


def test_a_copy_of_a_generator_has_the_same_children(here):
    def copying(rng):
        first = rng.spawn(1)[0].random()
        second, again = (each.spawn(1)[0].random() for each in (copy.deepcopy(rng), rng))
        return first != second == again and rng.bit_generator.seed_seq.entropy > 2**64

    assert table(here(copying, order(range(2)))).all()


def test_a_seed_may_be_multiplied_as_if_it_were_small(here):
    def offsets(seed):
        np.random.seed(seed * 1000)
        return np.random.rand(), *(np.random.RandomState(seed * 1000 + n).rand() for n in (0, 1))

    first, again, other = table(here(offsets, order(range(200)))).T
    assert first.tolist() == again.tolist()
    assert len(np.unique([first, other])) == 400
    assert scipy.stats.kstest([*first, *other], "uniform").pvalue > 1e-3


def test_an_argument_of_another_kind_has_a_lane_of_its_own(here):
    def legacy(rng):
        np.random.seed(0)
        return rng.randn()

    def standard(rng):
        random.seed(0)
        return rng.gauss(0, 1)

    for function in (legacy, standard):
        values = table(here(function, order(range(4))))
        assert len(np.unique(values)) == 4
        assert table(here(function, order(range(1, 2)))) == values[1]


def test_temporary_names_do_not_follow_the_stream(here):
    names = []
    for _ in range(2):
        here(lambda: names.append(tempfile.mktemp()) or 0, order(range(1)))
    assert len(set(names)) == 2


@pytest.mark.parametrize("stream", [0, 2**64 - 1, 0x9E3779B97F4A7C15])
def test_seeds_never_repeat_and_are_seldom_neighbours(stream):
    seeds = np.sort([seed_of(stream, sample) for sample in range(100_000)])
    assert seeds[0] >= 0
    assert seeds[-1] < 2**31
    assert np.diff(seeds).min() > 0
    assert (np.diff(seeds) == 1).sum() < 20  # chance gives 4.7
    assert scipy.stats.kstest(seeds / 2**31, "uniform").pvalue > 1e-3


def test_a_held_generators_state_is_not_part_of_the_function():
    function = many_sources()
    before = pack(function).fingerprint
    HELD.normal(), LEGACY.normal(), BOUND(0, 1), normal(), SEQUENCE.spawn(1)
    assert pack(many_sources()).fingerprint == before


def test_closing_leaves_the_generators_as_they_were(monkeypatch):
    def next_draws(meanwhile):
        np.random.seed(1), random.seed(1), normal(), gauss(0, 1)
        monkeypatch.setattr(scipy.stats, "own", default_rng(1), raising=False)
        mine = default_rng(1)
        meanwhile()
        own = scipy.stats.own
        return (
            normal(),
            normal(),
            gauss(0, 1),
            mine.random(),
            own.random(),
            own.spawn(1)[0].random(),
        )

    def sample():
        with closing(Streams()) as streams:
            streams.take_strangers()
            streams.begin(1, 2)
            assert scipy.stats.own.random() != default_rng(1).random()

    hooked = random.Random.seed, np.random.seed, sys.modules["numpy.random"].bit_generator.randbits
    assert next_draws(sample) == next_draws(lambda: None)
    assert hooked == (random.Random.seed, np.random.seed, np.random.bit_generator.randbits)


def test_events_and_tallies_are_those_of_the_points_own_calls_that_succeed(here):
    def recording(rng, fails):
        rng.emit(at=rng.index)
        for i in rng.parallel(2):
            rng.spawn(1)[0].tally.dose.add(i, np.int64(3), 0.5)
        assert rng.index != fails
        return 1

    runs = [Arguments({"fails": 101}), Arguments({"fails": 0})]
    draw = order(range(3))._replace(runs=runs, origin=100)
    drawn = here(recording, draw)
    assert drawn.events == [(0, {"at": 100}), (2, {"at": 102})]
    assert drawn.tallies["dose"].tolist() == [[n, i, 3, 0.5] for n in (0, 2) for i in (0, 1)]
    ended = here(recording, draw._replace(runs=draw.runs[::-1], skips_errors=False))
    assert (len(ended.samples), len(ended.events), len(ended.tallies["dose"])) == (1, 1, 2)


def test_a_brownian_path_has_the_right_covariance(here):
    def path(rng):
        return dict(zip("abc", rng.brownian(3), strict=True))

    times = np.arange(1, 4) / 3
    found = np.cov(table(here(path, order(range(4000)))).T)
    assert found == pytest.approx(np.minimum.outer(times, times), abs=0.06)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("sys.exit(3)", "SystemExit: 3"),
        ("raise GeneratorExit", "GeneratorExit"),
        (
            "raise ValueError(f'no root near {rng.random()}\\nsorry')",
            "ValueError: no root near ...",
        ),
        ("raise OSError(object())", "OSError: <object object at ...>"),
        ("raise ValueError('x' * 999)", "ValueError: " + "x" * 185 + "..."),
        ("rng.emit(x='a')", "TypeError: the event's field `x` is a str, not a number"),
        (
            "rng.tally.a.add(0.5, 1)",
            "TypeError: 'float' object cannot be interpreted as an integer",
        ),
        ("rng.brownian(0)", "ValueError: a path cannot have 0 steps"),
        ("random.choice([])", "IndexError: Cannot choose from an empty sequence"),
    ],
)
def test_a_failure_is_one_short_line_with_the_users_own_frames(here, statement, message):
    def failing(rng):
        exec(statement, globals(), {"rng": rng})

    failures = here(failing, order(range(2))).failures
    assert [each.message for each in failures] == [message] * 2
    assert failures[0].details.count('  File "') == 2
    assert "in failing\n    exec(statement" in failures[0].details
