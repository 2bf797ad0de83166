"""Array outputs take another path in each form, at each width and under each numerics version."""

import numpy as np
import pytest

from settled import SettledError
from support.files import model
from support.sweeps import fresh, run

# Six components stay in registers, 105 in rows in shared memory, and 1023 in global memory.
CASES = [
    *(("wide", numerics, 35, 2**20 + 2**16 + 77) for numerics in (1, 2)),
    *(("wide", numerics, 341, 3001) for numerics in (1, 2)),
    ("wide", 2, 2, 2**18 + 77),
    ("wide_step", 1, 35, 2**18 + 77),
    ("wide_step", 2, 35, 2**20 + 2**16 + 77),
    ("wide_step", 2, 341, 3001),
    ("wide_team", 2, 341, 3001),
]


def level(samples, i):
    numbers = np.arange(samples, dtype=np.uint32)
    mixed = (numbers * np.uint32(2654435761) + np.uint32(i * 40503)) * np.uint32(2246822519) >> 12
    return [mixed % 5, mixed % 300007, numbers // 1000][i % 3].astype(float)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "numerics", "n", "samples"), CASES)
def test_every_statistic_equals_a_recount(backend, name, numerics, n, samples):
    config = {"model": model(name), "numerics": numerics, "params": {"n": n}}
    chunks = run(config, backend, stop={"max_samples": samples}).chunks
    assert chunks["mean"].iloc[-1] == pytest.approx((np.arange(samples) % 7).mean(), rel=1e-13)
    for i in {0, 1, 2, 31, 32, 33, 255, 256, n - 1} & set(range(n)):
        values = level(samples, i)
        for output, x in (("real", values / 8), ("whole", 2 - values), ("odd", values % 2)):
            (found,) = chunks.query(f"output == {output!r} and index == {i}").to_dict("records")
            assert found["mean"] == pytest.approx(x.mean(), rel=1e-12)
            for power in (2, 4):
                assert found[f"m{power}"] == pytest.approx(np.sum((x - x.mean()) ** power))
            exact = [found[key] for key in ("min", "max", "argmin", "argmax", "nonzero")]
            assert exact == [x.min(), x.max(), x.argmin(), x.argmax(), np.count_nonzero(x)]


@pytest.mark.parametrize(
    ("name", "numerics", "n"),
    [("wide", 1, 35), ("wide", 2, 35), ("wide_step", 2, 35), ("wide_team", 2, 341)],
)
@pytest.mark.parametrize(("nan", "message"), [(True, "NaN"), (False, "-1, outside its declared")])
def test_a_fault_in_a_component_names_the_first_sample(backend, name, numerics, n, nan, message):
    bad = 2**18 + 45 if n == 35 else 45
    config = {"model": model(name), "numerics": numerics, "stop": {"max_samples": 2 * bad}}
    expected = rf"sample {bad}: the output `real\[{n - 1}\]` is {message}"
    with pytest.raises(SettledError, match=expected):
        run(config, backend, params={"n": n, "bad": bad, "nan": nan})


@pytest.mark.parametrize("name", ["wide", "wide_step"])
def test_rounds_go_on_from_a_partial_tile_to_a_fresh_runs_bits(backend, name):
    config = {"model": model(name), "params": {"jitter": 1}}
    run(config, backend, stop={"max_samples": 2**18 + 1001})
    longer = {"stop": {"max_samples": 2**18 + 30_001}}
    resumed, whole = run(config, backend, **longer), fresh(config, backend, **longer)
    assert resumed.runs["samples_from"].max() > 0
    assert resumed.digest == whole.digest
    assert resumed.chunks.equals(whole.chunks)
