"""Different keys and labels are never averaged as one output."""

import random
from collections import Counter

import numpy as np
import pytest

import settled
from settled.calls.conditions.facts import Fact
from settled.calls.outputs.returned import Returns
from settled.errors import SettledError
from settled.store.bookkeeping.conditions import Conditions
from settled.store.folders import Folders


def note_in_a_job(returned, folder):
    (returns := Returns(0)).add(returned)
    facts = {Fact("output", name): keys for name, keys in returns.outputs(1).origins}
    Conditions(Folders(folder).blobs, "").admit(facts)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("a/b", "a\\b"),
        ("", "_"),
        ({"x": "a="}, {"x": "a_"}),
        ({"a/b": "x"}, {"a_b": "y"}),
        ({"a": {"b": [1, 2]}}, {"a_b": [1, 2]}),
        ({"a": {"b_c": 1}}, {"a_b": {"c": 1}}),
        ({"a": "b"}, {"a=b": True}),
        ({"z": 1j}, {"z_real": 1}),
        (Counter([("a_b", "c")]), Counter([("a", "b_c")])),
        (Counter([1]), Counter(["1"])),
        (Counter([None]), Counter(["None"])),
    ],
    ids=str,
)
def test_jobs_that_give_one_name_to_different_keys(first, second, tmp_path):
    note_in_a_job(first, tmp_path)
    with pytest.raises(SettledError, match="the function returns both"):
        note_in_a_job(second, tmp_path)


def test_equal_keys_of_other_types_are_one_output(tmp_path):
    note_in_a_job({"a/b": 1, (2, "c"): 1, "value": "x"}, tmp_path)
    for same in ({np.str_("a/b"): 1.5, (np.int64(2), "c"): True}, "x", 3):
        note_in_a_job(same, tmp_path)
    assert Conditions(Folders(tmp_path).blobs, "").read()[Fact("output", "2_c")] == "[(2, 'c')]"


@pytest.mark.slow
@pytest.mark.usefixtures("automatic")
def test_a_run_names_both_labels_even_if_it_skips_errors():
    def route(other="a_b"):
        return other if random.random() < 0.25 else "a/b"

    keys = {"stop": {"atol": 0.02}, "on_error": "skip", "plots": {"enabled": False}}
    with pytest.raises(SettledError, match=r"both \['value'\]\['a/b'\] and \['value'\]\['a_b'\]"):
        settled.run(route, **keys)
    means = settled.run(route, params={"other": "c"}, **keys).summary.set_index("output")["mean"]
    assert dict(means) == pytest.approx({"value=a_b": 0.75, "value=c": 0.25}, abs=0.04)


def test_a_compiled_model_loses_no_key():
    def twice(rng):
        return {1: rng.random(), "1": 5.0}

    with pytest.raises(SettledError, match="two outputs are called `1`"):
        settled.run(twice, stop={"atol": 0.1})
