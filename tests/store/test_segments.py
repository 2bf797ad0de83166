"""Format 5 stores any named arrays."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from settled import SettledError
from settled.cli.clean import clean_store
from settled.stats.counters import Counters
from settled.stats.state import State, on_demand
from settled.store.folders import Folders
from settled.store.records.cells import forget_cells
from settled.store.records.record import Attempt, EventPart, Record
from settled.store.records.segment import read_segment, write_segment
from settled.store.store import Store
from settled.studies.resolved import resolve
from support.files import contents, model
from support.plugins import install_plugins
from support.sweeps import run, simulate

PATH = Path("segment")
ATTEMPT = Attempt(1.5, "host", "cpu", "device", "compiler", 0, 2**63, 1, 0.25)
PI = {"model": "pi", "seeds": 2, "stop": {"max_samples": 64}, "execution": {"chunks_per_job": 2}}
DTYPES = [
    *("u1", "<f4", ">i8", "?", "U3"),
    [("a", "u1"), ("b", [("c", "<f8", (2, 3))], 2)],
    np.dtype([("a", "u1"), ("b", "<f8")], align=True),
]
ANY_ARRAY = arrays.arrays(
    st.sampled_from(DTYPES).map(np.dtype), arrays.array_shapes(min_dims=0, min_side=0, max_side=3)
)
STRIDED = ANY_ARRAY.map(lambda array: array.T[::-1] if array.ndim else array)


def record_of(named):
    state = State(3, 2**64 - 1, 5, 32, 2**63 + 1, named)
    return Record("key", "", "rule", "converged", 9, state, [EventPart("file", 2)], [ATTEMPT])


def written_and_read(records):
    forget_cells()
    write_segment(PATH, records, numerics=2)
    return read_segment(PATH, "name", migration=None)


@settings(max_examples=40)
@given(
    st.lists(
        st.dictionaries(
            st.text(max_size=5), st.tuples(ANY_ARRAY | STRIDED, st.booleans()), max_size=4
        ),
        min_size=1,
        max_size=3,
    )
)
def test_any_arrays_come_back_as_they_were(mappings):
    records = [
        record_of(
            {name: on_demand(array) if large else array for name, (array, large) in each.items()}
        )
        for each in mappings
    ]
    for found, mapping in zip(written_and_read(records), mappings, strict=True):
        assert replace(found, state=replace(found.state, arrays={}), segment="") == record_of({})
        assert list(found.state.arrays) == list(mapping)
        for name, (array, is_large) in mapping.items():
            assert callable(found.state.arrays[name]) == is_large
            assert (found.state[name].dtype, found.state[name].shape) == (array.dtype, array.shape)
            assert repr(found.state[name].tolist()) == repr(array.tolist())


def test_a_large_array_is_read_only_when_it_is_used():
    named = {"small": np.arange(3), "a": on_demand(np.arange(4)), "b": on_demand(np.arange(5))}
    (found,) = written_and_read([record_of(named)])
    assert found.state["a"].tolist() == [0, 1, 2, 3]
    PATH.unlink()
    assert found.state["small"].tolist() == [0, 1, 2]
    with pytest.raises(FileNotFoundError):
        found.state["b"]


def test_no_parquet_value_is_large():
    long, short = np.arange(1_100_001), np.arange(7)
    each = [{"a": array, "b": on_demand(array)} for array in (short, long, short[:0], short)]
    for found, named in zip(written_and_read(list(map(record_of, each))), each, strict=True):
        assert np.array_equal(found.state["a"], named["a"])
        assert np.array_equal(found.state["b"], named["a"])
    for column in pq.read_table(PATH, columns=["small", "large_0"]).to_pydict().values():
        assert max(len(piece) for cell in column for piece in cell) == 4 << 20


def test_the_zero_digits_of_exact_sums_take_almost_no_room():
    digits = np.zeros((1000, 4, 68), np.uint32)
    digits[:, :, 32:35] = np.random.default_rng(1).integers(2**32, size=(1000, 4, 3))
    written_and_read([record_of({"sums": own}) for own in digits])
    assert PATH.stat().st_size < 1.5 * 4 * np.count_nonzero(digits)


def test_python_objects_are_neither_written_nor_read():
    with pytest.raises(TypeError, match="Python objects"):
        write_segment(PATH, [record_of({"a": np.array([None])})], numerics=2)
    write_segment(PATH, [record_of({"a": np.arange(1)})], numerics=2)
    table = pq.read_table(PATH)
    place = table.column_names.index("contents")
    pq.write_table(table.set_column(place, "contents", [['[["a","|O",[1],false]]']]), PATH)
    with pytest.raises(TypeError, match="Python objects"):
        read_segment(PATH, "name", migration=None)


def store_of(config):
    sweep = resolve(config)
    return Store(Folders(sweep.outdir), sweep.experiment, sweep.stop)


def stored_with(name):
    """As a later release might leave it."""
    simulate(PI)
    (segment,) = (store := store_of(PI)).segments
    more = {name: np.arange(3)}
    records = store.read(segment)
    store.write([replace(r, state=replace(r.state, arrays=r.state.arrays | more)) for r in records])
    store.blobs.delete(segment)


def test_an_array_of_a_newer_version_is_refused_and_left_alone():
    stored_with("moments.2/totals")
    before = contents("results/store/models")
    refusal = r"version 2 of the statistic `moments`.* only up to 1"
    with pytest.raises(SettledError, match=refusal):
        run(PI)
    with pytest.raises(SettledError, match=refusal):
        clean_store(resolve(PI | {"seeds": 1}), yes=True, dry_run=False)
    assert contents("results/store/models") == before


def test_the_arrays_of_an_unknown_statistic_are_passed_over_and_kept():
    stored_with("later.7/counts")
    assert len(run(PI).runs) == 2
    clean_store(resolve(PI | {"seeds": 1}), yes=True, dry_run=False)
    (segment,) = (store := store_of(PI)).segments
    assert [record.state["later.7/counts"].tolist() for record in store.read(segment)] == [
        [0, 1, 2]
    ]


def test_an_outside_statistic_refuses_its_newer_arrays_too(monkeypatch):
    install_plugins(monkeypatch, signs="signs:Signs")
    config = {"model": model("ledger"), "plugins": {"signs": {"of": ["centred", "low"]}}}
    config |= {"stop": {"max_samples": 64}}
    with monkeypatch.context() as patch:
        patch.setattr(Counters, "version", 2)
        simulate(config)
    with pytest.raises(SettledError, match=r"version 2 of the statistic `plugins\.signs`"):
        run(config)
