import itertools

import numpy as np
import pytest
from scipy import special

from math_errors import BINARY, FUNCTIONS, apply, inputs, worst_error
from settled import SettledError
from support import run, write_model

# In units of the last place.
LIMITS = dict.fromkeys(FUNCTIONS, 3) | {"tan": 4, "erfc": 5}
SPECIAL = [0.0, -0.0, 1.0, -1.0, 2.0, -3.0, 0.5, -0.5, 1e30, -1e30]


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_error_against_mpmath(name, dtype):
    assert worst_error("cpu", name, dtype, 1000) <= LIMITS[name]


@pytest.mark.gpu
@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_gpu_gives_the_same_bits(name):
    x, y = np.concatenate(
        [inputs(name, dtype, 100_000) for dtype in (np.float32, np.float64)], axis=1
    )
    on_gpu, on_cpu = (apply(backend, name, x, y) for backend in ("gpu", "cpu"))
    for column in ("single", "wide"):
        assert on_gpu[column].to_numpy().tobytes() == on_cpu[column].to_numpy().tobytes()


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if not name.endswith("pi")])
def test_special_values_follow_c(backend, name):
    # The model reads these two stand-ins as infinity and NaN, which a parameter cannot hold.
    given = np.array(list(itertools.product([*SPECIAL, 7e77, -7e77, 9e99], repeat=2)))
    given[abs(given) == 1e30] = np.sign(given[abs(given) == 1e30]) * float(np.float32(1e30))
    meant = np.select(
        [abs(given) == 7e77, given == 9e99], [np.copysign(np.inf, given), np.nan], given
    )
    found = apply(backend, name, *given.T)
    twin = getattr(np, name, None) or getattr(special, name)
    for column, dtype in (("single", np.float32), ("wide", np.float64)):
        with np.errstate(all="ignore"):
            truth = twin(*meant.T[: 1 + (name in BINARY)]).astype(dtype)
        np.testing.assert_allclose(found[column], truth, rtol=5 * np.finfo(dtype).eps)
        assert (np.signbit(found[column]) == np.signbit(truth))[~np.isnan(truth)].all()
    assert found["spellings_agree"].all()


@pytest.mark.parametrize(
    "call",
    [
        "lgamma(x)",
        "std::cbrt(x)",
        "tgammaf(x)",
        "normcdf(x)",
        "::exp(x)",
        "__builtin_exp(x)",
        "(long double)x",
    ],
)
def test_code_without_a_portable_version_is_refused_at_its_line(backend, call):
    code = (
        "void sample(const Params&, Sample& s) "
        f"{{\n    float x = s.uniform();\n    s.out.y = {call};\n}}"
    )
    config = {
        "model": write_model({"outputs": {"y": "float64"}}, code),
        "stop": {"max_samples": 10},
    }
    with pytest.raises(SettledError, match=r"portable|only in CUDA|compiler's own code") as refusal:
        run(config, backend)
    assert "model/model.hpp" in str(refusal.value)


def test_fast_math_allows_the_compilers_own_functions(backend):
    code = "void sample(const Params&, Sample& s) { s.out.y = lgamma(s.index + 4.0); }"
    config = {
        "model": write_model({"outputs": {"y": "float64"}}, code),
        "math": "fast",
        "stop": {"max_samples": 1},
    }
    assert run(config, backend).summary["mean"][0] == pytest.approx(np.log(6))
