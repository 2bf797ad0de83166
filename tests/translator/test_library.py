"""Everything that a Python model can call gives what NumPy, SciPy or CPython gives."""

import re

import pytest

from settled import SettledError
from support.library.cases import CASES
from support.library.comparing import PUBLIC, differences, faults_of, lines_of, model_of, spelling
from support.programs import containers, heap
from support.python_models import sweep_of, write_python


@pytest.mark.slow
@pytest.mark.parametrize("topic", CASES)
def test_calls_agree_with_cpython(topic):
    assert differences(CASES[topic]) == {}


def test_every_function_has_a_case():
    text = "\n".join(case for cases in CASES.values() for case in cases)
    text += containers.SETS + containers.OBJECTS + containers.SEQUENCES
    text += heap.PRELUDE  # `hash` needs a class
    # See test_draws.py, test_other_generators.py and test_scipys_draws.py. test_library_extremes.py
    # tries each method of each distribution.
    drawn_or_engine = ("Generator.", "RandomState.", "Random.", "frozen.", "tally.")
    assert [
        name
        for name in PUBLIC
        if not name.startswith(drawn_or_engine)
        if not {f"{name}.rvs", f"{name.rpartition('.')[0]}.rvs"} & {*PUBLIC}
        if not re.search(r"(?<![\w.])" * (spelling(name)[0] != ".") + _call(name), text)
    ] == []


def _call(name):
    return re.escape(f"{spelling(name)}(")


def _pairs(text):
    return [tuple(line.split("  -> ")) for line in lines_of(text)]


REFUSED = _pairs("""
    m @ m  -> lengths in `@` do not match
    np.matmul(z, x)  -> takes vectors and matrices
    cube @ m  -> takes vectors and matrices
    np.searchsorted(x, z, side="middle")  -> must be 'left' or 'right'
    np.sort(x, kind="bubble")  -> no kind of sort
    np.pad(x, 1, "mean")  -> `mode` is not supported
    np.convolve(x, y, "half")  -> `mode` must be
    np.cross(x, y)  -> vectors of 3
    np.trace(x)  -> from a matrix
    np.linalg.solve(m, xs)  -> square matrix
    np.linalg.norm(m, 2)  -> only Frobenius's
    np.average(m, weights=xs)  -> weights do not match
    np.bincount(x)  -> array of integers
    np.histogram(x, "auto")  -> no rule chooses the bins
    np.arange(0, 5, 0.5, dtype=int)  -> takes integers for an integer dtype
    np.nonzero(z)  -> a number has no places
    np.squeeze(some)  -> which of these lengths are 1
    m.sum(axis=0, keepdims=z > 0)  -> `keepdims` must be one number, known before the run
    m.sum(axis=2)  -> from -2 to 1
    np.add(x, y, out=x)  -> `add` takes 2
    np.quantile(x, 0.5, method="lower")  -> unexpected keyword argument 'method'
    math.gcd(z, 2)  -> must be an integer
    np.cumsum(x, keepdims=True)  -> unexpected keyword argument 'keepdims'
    x.cumprod(keepdims=True)  -> unexpected keyword argument 'keepdims'
    stats.ttest_1samp(x, 0, alternative="more")  -> `alternative` must be
    stats.mannwhitneyu(x, y, alternative="more")  -> `alternative` must be
    stats.mannwhitneyu(x, y, method="permutation")  -> `method` must be
    stats.mannwhitneyu(m, m)  -> 1-D arrays
    stats.sem(holes, nan_policy="omit")  -> unexpected keyword argument 'nan_policy'
    stats.pearsonr(x, xs)  -> the same length
    stats.spearmanr(x, y).confidence_interval()  -> `confidence_interval`
    r = stats.ttest_ind(x, y) if z > 0 else stats.ttest_rel(x, y); r.df  -> `df`
    optimize.brentq(math.sin, 1, 4, full_output=True)  -> unexpected keyword argument
    optimize.newton(math.sin, 3)  -> `scipy.optimize.newton` is not supported
    rng.shuffle((z, u))  -> only an array or a list
    rng.multinomial(3, m)  -> `pvals` must have one axis
    rng.integers(3, dtype=float)  -> these draws are integers
    a = m.copy(); b = a.T.reshape(3, 2, 1); b[0] = 1; a  -> in use under another name
    z.fill(1)  -> a float cannot be changed in place
    (z * 1j).T  -> unknown attribute `.T`
    distance.cdist(m, m, "cosine")  -> `metric` is not supported
    distance.cdist(m, table)  -> the points differ in length
    special.comb(k, 2, exact=True)  -> takes numbers, and no arrays
    stats.binomtest(u, 3)  -> must be integers
    stats.fisher_exact(m)  -> 2 by 2
    signal.convolve2d(m, table, "valid")  -> must fit inside
    ndimage.convolve(m > 0, m)  -> must hold numbers
    np.split(x, 4)  -> would not be equal
    np.nanprod(x)  -> `numpy.nanprod` is not supported
    """)


@pytest.mark.parametrize(("case", "message"), REFUSED)
def test_a_mistake_that_is_known_before_the_run_is_refused(case, message):
    with pytest.raises(SettledError, match=rf"(?s)model.py:\d+: .*{re.escape(message)}.*\^"):
        sweep_of(write_python(model_of([case])) + ":model")


@pytest.mark.slow
def test_a_mistake_that_only_the_run_shows_fails_with_its_line():
    expected = dict(
        _pairs("""
        some[:2] @ some  -> lengths in `@` do not match
        x[x > 9].max()  -> an empty array
        np.median(x[x > 9])  -> an empty array
        np.quantile(x, 1 + u)  -> from 0 to 1
        np.bincount(k + 3, minlength=3)  -> `minlength` is np.bincount's length
        np.bincount(k - 9)  -> a negative number
        np.unravel_index(i + 6, (2, 3))  -> out of range
        np.delete(x, i + 6)  -> out of range
        np.linalg.inv(square * 0)  -> singular
        np.linalg.cholesky(-square @ square.T)  -> not positive definite
        math.sin(z * math.inf)  -> math domain error
        np.where(mask, math.log(-u), 0)  -> math domain error
        len(range(0, -2**63 + i - i, -2**62))  -> the range is too long
        math.factorial(i + 20)  -> OverflowError
        stats.binomtest(i + 3, 3)  -> 0 <= k <= n
        stats.rv_discrete(values=([1, 2], [u, 1]))  -> whose sum is 1
        stats.rv_discrete(values=([i, i], [u, 1 - u]))  -> a value twice
        distance.squareform(square)  -> must be symmetric
        statistics.mode(k[k > 9])  -> at least one data point
        math.isqrt(-i)  -> a negative number
        stats.norm.cdf(z, 0, -u)  -> must be positive
        stats.t.ppf(u, -u)  -> must be positive
        heapq.heappop(list(x[x > 9]))  -> pop from an empty list
        """)
    )
    for (case, message), fault in zip(expected.items(), faults_of(expected), strict=True):
        assert message in fault
        assert fault.endswith(f"`{case}`")


def test_counts_with_a_least_length_are_outputs():
    code = """
        import numpy as np
        def model(rng, sides: int = 6):
            rolls = rng.integers(sides, size=rng.poisson(9))
            counts, edges = np.histogram(rolls, 3, (0, 6))
            return {"a": np.bincount(rolls, minlength=sides), "b": counts}
        """
    sweep = sweep_of(write_python(code))
    assert sweep.model.lengths(sweep.experiment.flavour(sweep.points[0])) == {"a": 6, "b": 3}
