"""Each point gets what `prepare` gave for it, in this run."""

import numpy as np
import pytest

import settled
from support.python_models import sweep_of

QUICK = {"stop": {"max_samples": 64}, "plots": {"enabled": False}}
LEVELS = [0.1, 0.5, 0.9]


@pytest.mark.slow
def test_buffers_that_prepare_fills_again_are_kept_as_they_were():
    array, rows, number, result = np.zeros((2, 2)), [[0.0]], np.zeros(()), {}

    def prepare(level: float, scratch):
        array[0, 1] = rows[0][0] = number[()] = level
        scratch += level
        result.update(whole=array, view=array.T[1], nested=rows, alone=number, own=scratch)
        return result

    @settled.model(prepare=prepare)
    def model(rng, whole, view, nested, alone, own, scratch):
        return whole[0, 1], view[0], nested[0, 0], alone, own[0], scratch[0]

    given = {"sweep": {"level": LEVELS}, "params": {"scratch": np.zeros(20)}}
    found = settled.run(model, **given, **QUICK).summary["mean"]
    assert list(found) == pytest.approx([x for level in LEVELS for x in [level] * 5 + [0]])


def test_a_constant_that_prepare_changes_must_be_an_argument():
    table = np.zeros(2)

    def fill(level: float):
        table[0] = level
        return {"filled": table}

    @settled.model(prepare=fill)
    def reads_it(rng, filled):
        return table[0]

    @settled.model(prepare=fill)
    def takes_it(rng, filled):
        return filled[0]

    with pytest.raises(settled.SettledError, match=r"changes `table`.* make it an argument"):
        sweep_of(reads_it, sweep={"level": LEVELS})
    sweep = sweep_of(takes_it, sweep={"level": LEVELS})
    names = (sweep.model.prepared_at(point.values)["filled"] for point in sweep.points)
    assert [sweep.experiment.arrays.peek(name)[0] for name in names] == LEVELS


@pytest.mark.slow
def test_the_smallest_edit_counts():
    edits = []

    @settled.model(prepare=lambda: {"survive": 1 - edits[-1]})
    def link(rng, survive):
        return 1 - survive

    for fail in (1e-12, 9e-12, 9e-12 + 2**-53):
        edits.append(fail)
        found = settled.run(link, **QUICK).summary["mean"].item()
        assert found == pytest.approx(1 - (1 - fail), rel=1e-12, abs=0)
