"""A fixed few of the generated programs. The two modules run as scripts for more."""

import pytest

from support.programs.generated import PROGRAMS_PER_MODEL, Batch
from support.programs.loops import split_and_whole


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
