"""Whole runs of library functions that once gave wrong answers, and what becomes of those."""

import math

import numpy as np
import pytest
from scipy import special, stats

from settled import SettledError
from support.library.comparing import faults_of, source_of
from support.python_models import assert_agrees_with_cpython, sweep_of, write_python
from support.sweeps import covers, row, run

SCORES = """
    import numpy as np
    from scipy import stats

    def model(rng, unit: float, careful: bool = False):
        a = unit * (1 + (rng.random(10) < 0.05))
        b = unit * (1 + (rng.random(30) < 0.05))
        if careful and np.ptp(np.append(a, b)) == 0:
            return {"reject": False}
        return {"reject": stats.ttest_ind(a, b).pvalue < 0.05}
    """


def chance_of_rejection():
    """Over the counts of high scores, with the statistic from those counts."""
    i, j = np.mgrid[:11, :31]
    pooled = (i * (1 - i / 10) + j * (1 - j / 30)) / 38 * (1 / 10 + 1 / 30)
    rejects = (i / 10 - j / 30) ** 2 > stats.t.isf(0.025, 38) ** 2 * pooled
    return (stats.binom.pmf(i, 10, 0.05) * stats.binom.pmf(j, 30, 0.05))[rejects].sum()


@pytest.mark.parametrize("unit", [0.1, 1.0])
def test_a_t_test_of_constant_data_fails_in_any_unit_and_its_remedy_works(unit):
    config = {"model": write_python(SCORES), "stop": {"max_samples": 40_000}}
    with pytest.raises(SettledError, match="the data are constant"):
        run(config, params={"unit": unit})
    results = run(config, params={"unit": unit, "careful": True})
    assert covers(row(results, "reject"), chance_of_rejection())


@pytest.mark.slow
def test_no_statistic_is_made_of_rounding_error():
    cases = [
        "stats.ttest_1samp(np.full(10, 0.1 * 3), 0.3)",
        "stats.ttest_rel(x + 0.1 - 0.1, x)",
        "stats.ttest_ind(np.full(10, u), np.full(30, u), equal_var=False)",
        "stats.ttest_ind(np.full(10, i), np.full(30, i))",
        "np.corrcoef(np.full(6, 0.1), x)",
    ]
    exact = [
        "assert np.full(10, 0.1).std(ddof=1) == np.nanvar(np.full(7, np.float32(0.1))) == 0",
        "assert not np.cov(np.full(10, 0.1), rng.random(10))[0].any()",
        "assert statistics.mean([0.1] * 10) == 0.1 and statistics.stdev([0.1] * 10) == 0",
        "assert np.var([0.1, 0.1, 0.1 + 2e-17]) > 0",
    ]
    faults = faults_of(cases + exact)
    assert ["constant" in fault for fault in faults[: len(cases)]] == [True] * len(cases)
    assert faults[len(cases) :] == [""] * len(exact)


@pytest.mark.slow
def test_a_zipf_draw_beyond_an_int64_fails_and_its_remedy_has_the_tail():
    code = """
        import numpy as np
        def model(rng, a: float, as_float: bool = False):
            k = np.floor(1 + rng.pareto(a - 1)) if as_float else rng.zipf(a)
            return {"far": k > 10**9, "farther": k > 10**18}
        """
    config = {"model": write_python(code), "params": {"a": 1.05}, "stop": {"max_samples": 40_000}}
    with pytest.raises(SettledError, match=r"int64 holds.*np.floor\(1 \+ rng.pareto\(a - 1\)\)"):
        run(config)
    results = run(config, params={"as_float": True})
    fall = row(results, "farther")["mean"] / row(results, "far")["mean"]
    assert fall == pytest.approx(special.zeta(1.05, 1e18) / special.zeta(1.05, 1e9), abs=0.02)


@pytest.mark.slow
def test_draws_have_the_laws_that_numpy_gives_them_at_the_edges():
    code = """
        import numpy as np
        T = np.linspace(0, 1, 20)
        SMOOTH = np.exp(-((T[:, None] - T) ** 2) / (2 * 0.3**2))
        def model(rng):
            field = rng.multivariate_normal(np.zeros(20), SMOOTH)
            return {
                "square": field[-1] ** 2,
                "product": field[0] * field[5],
                "last": rng.choice(3, p=np.float32([0.5, 0.5, 3e-4])) == 2,
                "narrow": rng.triangular(np.int8(-100), np.int8(20), np.int8(110)),
            }
        """
    exact = {"square": 1, "product": math.exp(-((5 / 19) ** 2) / 0.18), "last": 3e-4 / 1.0003}
    stop = {"max_samples": 30_000, "confidence": 0.999}
    results = run({"model": write_python(code), "stop": stop})
    for name, truth in (exact | {"narrow": 10}).items():
        assert covers(row(results, name), truth), name


def corrections_of(call):
    source = source_of([f"rng.emit(x=float({call}))"])
    return sweep_of(write_python(source) + ":model").model.corrections


@pytest.mark.parametrize(
    ("may_have_been_wrong", "was_right"),
    [
        ("rng.zipf(1 + u)", "rng.zipf(2.5)"),
        ("stats.norm.cdf(few, 3)", "stats.norm.cdf(z, 3, u)"),
        ("stats.binom.pmf(1, i, u)", "stats.binom.pmf(i, 1000, u)"),
        ("stats.binom.cdf(1, 10**6, u)", "stats.binom.cdf(i, 1000, u)"),
        ("stats.poisson.pmf(i, u)", "stats.poisson.pmf(i, 40)"),
        ("stats.t.pdf(z, i)", "stats.t.pdf(z, 4)"),
        ("stats.ttest_ind(u * k, y).pvalue", "stats.ttest_ind(x, k).pvalue"),
        ("stats.ttest_rel(x + 0.1, x).pvalue", "stats.ttest_rel(x, y).pvalue"),
        ("np.full(3, u).std()", "np.std(xs)"),
        ("x[k].std()", "rng.lognormal(z, u, 9).std()"),
        ("np.cov(x * mask + 0.1)", "np.corrcoef(x, x + y)[0, 1]"),
        ("rng.integers(i, dtype=bool)", "rng.integers(2, dtype=bool)"),
        ("np.ndim(np.atleast_1d(np.zeros(())))", "np.ndim(np.atleast_1d(z))"),
        ("np.average(byte, weights=byte)", "np.average(mask, weights=y)"),
    ],
)
def test_only_a_call_that_could_go_wrong_marks_its_model(may_have_been_wrong, was_right):
    assert corrections_of(may_have_been_wrong)
    assert not corrections_of(was_right)


def test_a_list_that_only_a_loop_uses_keeps_its_items_between_rounds():
    code = """
        def model(rng):
            seen, total = [], 0.0
            for _ in range(40):
                seen.append(rng.random())
                total += max(seen)
                noise = rng.normal(size=40)
                total += noise[0] * noise.sum()
            return total
        """
    model = write_python(code) + ":model"
    assert_agrees_with_cpython(model)
    assert sweep_of(model).model.corrections
    was_right = write_python(code.replace("return total", "return total + seen[0]"))
    assert not sweep_of(was_right).model.corrections
