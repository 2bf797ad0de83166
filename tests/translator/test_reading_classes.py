"""What a capsule holds of classes and objects."""

import enum
import json
import random
from abc import ABC, abstractmethod
from collections import defaultdict, deque
from dataclasses import InitVar, dataclass, field
from functools import total_ordering
from typing import NamedTuple

import numpy as np
import pytest

from settled.frontends.python.original import Original
from settled.frontends.python.translator.meaning.builder import Builder, Lessons, Options
from settled.frontends.python.translator.reading.capsule import Source, with_objects
from settled.frontends.python.translator.reading.capturing import capture
from settled.frontends.python.translator.reading.revival import revive
from settled.frontends.python.translator.syntax.units import Unit
from settled.frontends.python.translator.tape_kinds import generators_beside
from support.python_models import replayer_of, sweep_of, write_python

clock = 0


class Animal(ABC):
    born = 0

    def __init__(self, legs):
        self.__legs = legs
        Animal.born += 1

    @property
    def legs(self):
        return self.__legs

    @legs.setter
    def legs(self, count):
        self.__legs = max(count, 0)

    @abstractmethod
    def tick(self): ...


class Bird(Animal):
    def __init__(self):
        super().__init__(2)

    @classmethod
    def pair(cls):
        return [cls(), cls()]

    def tick(self):
        return tick()


@total_ordering
class Rank:
    __slots__ = ("friend", "level")

    def __init__(self, level):
        self.level, self.friend = level, self

    def __eq__(self, other):
        return self.level == other.level

    def __le__(self, other):
        return self.level <= other.level


@dataclass(order=True, unsafe_hash=True)
class Job:
    time: float
    scale: InitVar[int] = 2
    log: list = field(default_factory=list, compare=False)
    tries: int = field(default=0, init=False)
    owner: int = field(default=1, kw_only=True)

    def __post_init__(self, scale):
        self.time *= scale


class Point(NamedTuple):
    x: int
    y: int = 4

    def norm(self):
        return self.x + self.y


class Late(ValueError):
    pass


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


TOP, ORIGIN, LEGS = Rank(9), Point(1), Bird().tick
RANKS = [TOP, TOP]
HELD = defaultdict(list, {Colour.RED: deque([1], 3), Colour.BLUE: {"a", "b"}})


def tick():
    global clock
    clock += 1
    return now()


def now():
    return clock


def everything():
    global clock
    clock = Animal.born = 0
    first, second = Bird.pair()
    first.legs -= 5
    ranks = [(a < b, a > b, a >= b) for a in (Rank(1), TOP) for b in (Rank(1), TOP)]
    job = Job(1.5, 4, owner=3)
    job.log.append(1)
    jobs = job.time, job.tries, Job(3).log, Job(3) < job, Job(3) == job, len({Job(3), Job(3)})
    try:
        raise Late(3)
    except ValueError as error:
        caught = error.args
    constants = RANKS[1] is TOP.friend, ORIGIN.norm(), Point(2).norm(), isinstance(ORIGIN, Point)
    held = HELD[Colour(1)].maxlen, HELD[Colour["BLUE"]], HELD[0]
    birds = first.legs, second.legs, Bird.born, first.tick(), LEGS(), now()
    return birds, ranks, jobs, caught, constants, held


def test_a_stored_capsule_revives_with_its_classes():
    stored = json.loads(json.dumps([each.as_data() for each in capture(everything)]))
    assert revive([Source(**each) for each in stored])() == everything()


def test_the_methods_of_a_revived_class_draw_what_the_kernel_drew():
    class Bed:
        def __init__(self):
            self.cost = random.random()

    def ward():
        return Bed().cost

    replayer = replayer_of(ward)
    replay = replayer.in_kernel(3)
    with Original(revive(capture(ward))).ready() as revived:
        cost = replayer.call(revived, generators_beside(replay.rng), replay.trace.variant)
    assert [cost] == list(replay.trace.outputs.values())


def values_in(function):
    sources = with_objects(capture(function))
    unit = Unit(Builder(Options(), Lessons()), sources)
    return {name: unit.value(each) for name, each in sources[0].outside.items()}


def test_each_class_and_object_is_one_value():
    found = values_in(everything)
    assert found["RANKS"][0] is found["RANKS"][1] is found["TOP"].attributes["friend"]
    assert found["TOP"].cls is found["Rank"]
    assert found["Rank"].find("__hash__") is None
    assert found["Bird"].bases == (found["Animal"],)
    assert found["ORIGIN"].behaviour.cls is found["Point"].cls
    assert found["Late"].raises_as == ("ValueError", "Exception", "BaseException")
    obstacles = {name: found[name].obstacle for name in ("Animal", "Bird", "Job", "Late")}
    assert obstacles == {"Animal": "the abstract method `tick`", "Bird": "", "Job": "", "Late": ""}


def test_what_a_model_cannot_reach_is_not_read():
    class Config:
        N = 3
        TABLE = np.zeros(1000)

        def __init__(self):
            self.total = self.TABLE.sum()

    functions = with_objects(capture(lambda: Config.N))
    assert len(functions) == 1
    assert "bytes" not in json.dumps(functions[0].as_data())


def test_a_property_that_draws_is_not_taken_for_a_constant():
    class Coin:
        def __init__(self):
            self.rng, self.p = np.random.default_rng(0), 0.25

        def toss(self):
            return self.rng.random()

        @property
        def heads(self):
            return self.toss() < self.p

        @property
        def odds(self):
            return 1 / self.p - 1

    coin = Coin()
    found = capture(lambda: coin.heads * coin.odds)[0].outside["coin"]["attributes"]
    assert "opaque" in found["heads"]
    assert found["odds"] == 3
    assert coin.toss() == Coin().toss()


MODEL = """\
import enum

class Config:
    N = 3
    TAGS = {"a", "b"}

class State(enum.Enum):
    A = 1
    B = 2

    def doubled(self):
        return 2 * self.value

    def unused(self):
        return 0

def plain(rng):
    return Config.N * rng.random() + (State.A == State.B)

def whole(rng):
    return rng.random() * State(Config.N - 2).doubled() + len(Config.TAGS)
"""


def identity(name, old="", new=""):
    assert old in MODEL
    write_python(MODEL.replace(old, new))
    return sweep_of(f"model.py:{name}").model.identity


@pytest.mark.parametrize(
    ("name", "old", "new", "follows"),
    [
        ("plain", "2 * self", "3 * self", False),
        ("whole", "return 0", "return 1", False),
        ("whole", "2 * self", "3 * self", True),
        ("whole", "B = 2", "B = 5", True),
        ("whole", '"b"', '"b", "c"', True),
    ],
)
def test_the_identity_follows_what_is_used(name, old, new, follows):
    assert (identity(name, old, new) != identity(name)) == follows
