import itertools

import numpy as np
import pytest
from scipy import special

from settled import SettledError
from support.files import write_model
from support.math_errors import BINARY, FUNCTIONS, REVISED, apply, inputs, worst_error
from support.sweeps import run

# In units of the last place.
LIMITS = dict.fromkeys(FUNCTIONS, 3) | {"tan": 4, "erfc": 5}
FLOAT_LIMITS_2 = {"log10": 2, "pow": 1, "hypot": 1.5, "erf": 1.5, "erfc": 3.5}
SPECIAL = [0.0, -0.0, 1.0, -1.0, 2.0, -3.0, 0.5, -0.5, 1e30, -1e30]
VERSIONS = [(name, 1) for name in FUNCTIONS] + [(name, 2) for name in REVISED]
FLOAT = np.finfo(np.float32)


def in_both_types(name, count):
    return np.concatenate(
        [inputs(name, dtype, count) for dtype in (np.float32, np.float64)], axis=1
    )


def in_scipy(name, x, y):
    twin = getattr(np, name, None) or getattr(special, name)
    with np.errstate(all="ignore"):
        return twin(x, y) if name in BINARY else twin(x)


def bits(events, column):
    return events[column].to_numpy().tobytes()


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_error_against_mpmath(name, dtype):
    assert worst_error("cpu", name, dtype, 1000, numerics=1) <= LIMITS[name]


@pytest.mark.slow
@pytest.mark.parametrize("name", REVISED)
def test_error_of_the_float_bodies_against_mpmath(name):
    assert worst_error("cpu", name, np.float32, 4000, numerics=2) <= FLOAT_LIMITS_2[name]


@pytest.mark.slow
@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_versions_differ_only_in_the_revised_float_functions(name):
    x, y = in_both_types(name, 1000)
    first, second = (apply("cpu", name, x, y, numerics) for numerics in (1, 2))
    assert bits(first, "wide") == bits(second, "wide")
    assert (bits(first, "single") != bits(second, "single")) == (name in REVISED)


@pytest.mark.gpu
@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("numerics", [1, 2])
def test_the_gpu_gives_the_same_bits(name, numerics):
    x, y = in_both_types(name, 100_000)
    on_gpu, on_cpu = (apply(backend, name, x, y, numerics) for backend in ("gpu", "cpu"))
    for column in ("single", "wide"):
        assert bits(on_gpu, column) == bits(on_cpu, column)


@pytest.mark.gpu
@pytest.mark.parametrize("name", REVISED)
def test_the_gpus_approximate_forms_are_close(name):
    x, y = np.array(list(itertools.product(np.arange(-3, 3, 0.25), repeat=2))).T
    found = apply("gpu", name, x, y, numerics=2, math="fast")["single"]
    np.testing.assert_allclose(found, in_scipy(name, x, y), rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(("name", "numerics"), [v for v in VERSIONS if not v[0].endswith("pi")])
def test_special_values_follow_c(backend, name, numerics):
    # The model reads these two stand-ins as infinity and NaN, which a parameter cannot hold.
    given = np.array(list(itertools.product([*SPECIAL, 7e77, -7e77, 9e99], repeat=2)))
    given[abs(given) == 1e30] = np.sign(given[abs(given) == 1e30]) * float(np.float32(1e30))
    meant = np.select(
        [abs(given) == 7e77, given == 9e99], [np.copysign(np.inf, given), np.nan], given
    )
    found = apply(backend, name, *given.T, numerics)
    for column, dtype in (("single", np.float32), ("wide", np.float64)):
        with np.errstate(all="ignore"):
            truth = in_scipy(name, *meant.T).astype(dtype)
        np.testing.assert_allclose(found[column], truth, rtol=5 * np.finfo(dtype).eps)
        assert (np.signbit(found[column]) == np.signbit(truth))[~np.isnan(truth)].all()
    assert found["spellings_agree"].all()


def exact_cases(name):
    """Rows of x, y and a result that a float holds."""
    sizes = [*abs(inputs("log", np.float32, 400)[0]), FLOAT.max, FLOAT.smallest_subnormal]
    octaves = range(-149, 125)
    return {
        "log10": [(10.0**n, 0, n) for n in range(-37, 39)],
        "pow": [(sign * x, 1, sign * x) for x in sizes for sign in (1, -1)]
        + [(2, n, 2.0**n) for n in octaves]
        + [(x, n, x**n) for x in range(-40, 41) for n in range(16) if abs(x**n) < 2**24]
        + [(x * x, 0.5, x) for x in range(200)]
        + [(2, 128, np.inf), (-2, 129, -np.inf), (2, -151, 0), (0.5, FLOAT.max, 0)],
        "hypot": [(x, 0, x) for x in sizes]
        + [(0, -x, x) for x in sizes]
        + [(3 * 2.0**n, -4 * 2.0**n, 5 * 2.0**n) for n in octaves]
        + [(FLOAT.max, FLOAT.max, np.inf)],
        "erf": [(0, 0, 0), (4, 0, 1), (-FLOAT.max, 0, -1)],
        "erfc": [(0, 0, 1), (-4, 0, 2), (10.1, 0, 0), (FLOAT.max, 0, 0)],
    }[name]


@pytest.mark.parametrize("name", REVISED)
@pytest.mark.parametrize("numerics", [1, 2])
def test_results_that_a_float_holds_are_exact(backend, name, numerics):
    x, y, truth = np.array(exact_cases(name), float).T
    np.testing.assert_array_equal(apply(backend, name, x, y, numerics)["single"], truth)


@pytest.mark.parametrize(
    "call",
    [
        "j0(x)",
        "std::exp10(x)",
        "logbf(x)",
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
    code = "void sample(const Params&, Sample& s) { s.out.y = exp10(s.index + 2.0); }"
    config = {
        "model": write_model({"outputs": {"y": "float64"}}, code),
        "math": "fast",
        "stop": {"max_samples": 1},
    }
    assert run(config, backend).summary["mean"][0] == pytest.approx(100)
