"""A fixed few of the generated programs. The three modules run as scripts for more."""

import re

import pytest

from support.programs import heap_generator
from support.programs.generated import PROGRAMS_PER_MODEL, Batch
from support.programs.loops import split_and_whole

HEAP_SEEDS = (795, 498, 509, 261, 984)
CONSTRUCTS = {
    "inheritance": r"Leaf\(",
    "a method": r"\.step\(",
    "a property": r"\.head",
    "an operator": r"node_\d (\+=?|<) ",
    "is": r"_\d is (?!None)",
    "a class attribute": r"\.weight|Node\.made \+=",
    "a dataclass": r"Job\(",
    "an enum": r"Phase",
    "a list of objects": r"nodes_\d",
    "a list of lists": r"grid_\d",
    "a shared array": r"(box|arrays|pair)_\d",
    "a dict": r"(table|index)_\d",
    "a set": r"seen_\d",
    "Counter": r"Counter\(",
    "defaultdict": r"defaultdict\(",
    "deque": r"deque\(",
    "a heap of labelled tuples": r"heapq",
    "del": r"del ",
    "recursion": r"(descend|spread|grow)\(",
    "a generator": r"chain\(",
    "match": r"match |weigh\(",
    "try": r"try:",
    "global": r"tick\(",
    "several forms": r"either\(",
    "a closure": r"counter\(|lambda by",
    "garbage": r"litter\(",
}


@pytest.mark.slow
@pytest.mark.parametrize("first", [10, 20])
def test_programs_agree_with_cpython(first):
    batch = Batch(range(first, first + PROGRAMS_PER_MODEL))
    assert not batch.unexcused_refusals()
    assert len(batch.refusals) <= 1
    assert not batch.differences_from_cpython()
    assert len(batch.samples) / 2 < batch.endings["returned"] < len(batch.samples)


@pytest.mark.slow
def test_the_optimised_build_gives_the_same_values(backend):
    assert not Batch(range(3)).differences_when_optimised(backend)


# In turn: double normals and a tally; float32, events and common numbers; a local array.
@pytest.mark.slow
@pytest.mark.parametrize("seed", [9, 28, 3])
def test_splitting_keeps_the_digest(backend, seed):
    split, whole, form = split_and_whole(seed, backend)
    assert form == "split"
    assert split == whole


def test_the_programs_about_objects_have_every_construct():
    text = "".join(map(heap_generator.program, HEAP_SEEDS))
    assert not [name for name, pattern in CONSTRUCTS.items() if not re.search(pattern, text)]


@pytest.mark.slow
@pytest.mark.parametrize("seed", HEAP_SEEDS)
def test_programs_about_objects_agree_with_cpython(seed):
    batch = Batch([seed], heap_generator.LANGUAGE)
    assert not batch.refusals
    assert not batch.differences_from_cpython()
    assert batch.endings["returned"] == len(batch.samples)


@pytest.mark.slow
@pytest.mark.parametrize("seed", HEAP_SEEDS[:2])
def test_the_optimised_build_gives_the_same_objects(backend, seed):
    batch = Batch([seed], heap_generator.LANGUAGE)
    assert batch.seeds
    assert not batch.differences_when_optimised(backend)
