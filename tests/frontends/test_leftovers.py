"""What a call leaves in globals and class attributes is no part of a model."""

import json
import runpy

import pytest

from settled import SettledError
from support.python_models import assert_agrees_with_cpython, sweep_of, write_python

SHOP = """
    import random

    RATE, clock, served, waits, log = 2.0, 0, [], [], []

    class Customer:
        patience = 3.0

        def __init__(self):
            Customer.count += 1
            self.came = clock

        @classmethod
        def forget(cls):
            cls.last = None

        @classmethod
        def configure(cls, patience):
            cls.patience = patience

    def reset():
        global clock
        clock = 0
        waits.clear()

    def serve():
        served.append(Customer())
        Customer.last = served[-1]
        waits.append(clock * RATE + Customer.patience)
        log.append(clock)

    def shop():
        global clock, served
        reset()
        served = []
        Customer.count = 0
        Customer.forget()
        while clock < 2:
            clock += random.random()
            serve()
        return Customer.count + len(served) + Customer.last.came + sum(waits)
"""


def loaded(code):
    return runpy.run_path(write_python(code))["shop"]


def test_a_call_leaves_the_model_as_it_was_and_an_edit_does_not():
    shop = loaded(SHOP)
    own, before = shop.__globals__, sweep_of(shop).model
    shop()
    own["served"] += [eval("lambda: 0"), *range(100_000)]
    assert json.dumps(sweep_of(shop).model.to_json()) == json.dumps(before.to_json())
    own["Customer"].configure(4.0)
    patient = sweep_of(shop).model
    own["RATE"] = 3.0
    assert len({before.identity, patient.identity, sweep_of(shop).model.identity}) == 3


def test_a_replay_leaves_nothing_behind():
    own = (shop := loaded(SHOP)).__globals__
    own["waits"].append(7.0)
    assert_agrees_with_cpython(shop)
    assert [own[name] for name in ("clock", "served", "waits", "log")] == [0, [], [7], []]
    assert not {"count", "last"} & vars(own["Customer"]).keys()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("        Customer.count = 0\n", ""),
        ("        waits.clear()\n", ""),
        ("        reset()\n", "        n = len(waits)\n        reset()\n"),
        ("sum(waits)", "len(log)"),
    ],
)
def test_what_may_come_from_an_earlier_sample_is_refused(old, new):
    with pytest.raises(SettledError, match="earlier sample"):
        sweep_of(loaded(SHOP.replace(old, new)))


def test_a_variable_that_no_sample_assigns_still_counts():
    shop = loaded("""
        size = 1

        def grow():
            global size
            size = 2

        def shop(rng):
            if False:
                grow()
            return size * rng.random()
    """)
    before = sweep_of(shop).model.identity
    shop.__globals__["grow"]()
    assert sweep_of(shop).model.identity != before
