"""Calls of the library, by topic, on the inputs of comparing.py. ` ;; ` is a newline."""

from support.library.comparing import lines_of

_OF_ONE = "sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh cbrt fabs"
_ROUNDINGS = "floor ceil trunc isnan isinf isfinite radians degrees"
_ARITHMETIC = "add subtract multiply divide floor_divide remainder fmod power minimum maximum"
_TESTS = "less less_equal greater greater_equal equal not_equal logical_and logical_or logical_xor"
_BITS = "bitwise_and bitwise_or bitwise_xor left_shift right_shift gcd"
_REDUCTIONS = "sum prod min max argmin argmax any all count_nonzero mean ptp median var std"
_LAWS = {
    "norm": "",
    "t": "4, ",
    "expon": "",
    "uniform": "",
    "lognorm": "u, ",
    "gamma": "2.5, ",
    "chi2": "3, ",
    "beta": "2, u, ",
}


def _each(template, names):
    return [template.replace("@", name) for name in names.split()]


CASES = {
    "functions of numbers": [
        *_each("math.@(u), np.@(y), np.@(i)", _OF_ONE),
        *_each("math.@(z * 9), np.@(holes * 9), np.@(j)", _ROUNDINGS),
        *_each("math.a@(u), np.arc@(y)", "sin cos tan sinh tanh"),
        *_each("math.@(z, u), np.@(x, u)", "copysign hypot fmod"),
        *_each("math.@(u)", "erf erfc gamma lgamma"),
        *_each("special.@(y)", "erf erfc cbrt ndtr ndtri gamma gammaln expit logit"),
        *_each("special.@(i, y)", "gammainc gammaincc stdtr stdtrit xlogy xlog1py betaln"),
        *lines_of("""
        math.acosh(1 + u), np.arccosh(1 + y), math.atan2(z, u), np.arctan2(x, y)
        math.log(u, 3), math.hypot(u, z, i), math.pow(i, 2), math.dist(xs, (1, u, 2))
        math.isclose(u, u + 1e-12), math.isclose(u, z, abs_tol=0.5), math.isclose(u, math.inf)
        special.betaincc(i, 2, y)
        special.betainc(i, 2, y), special.logit([0, 1]), special.xlogy(0, 0), special.expit(-999)
        np.rint(x * 9), np.deg2rad(x), np.rad2deg(x), np.sqrt(single), np.sinc(k / 3)
        np.round(x, 2), np.around(x * 9), x.round(1), round(z * 9), round(z, 2), np.round(k)
        """),
    ],
    "elementwise": [
        *_each("np.@(x, i), np.@(small, i), np.@(j, i)", _ARITHMETIC),
        *_each("np.@(k, i), np.@(u, holes)", _TESTS),
        *_each("np.@(k, i)", _BITS),
        *_each("np.@(holes), np.@(small), np.@(j)", "absolute negative square sign logical_not"),
        *_each("np.@(holes, x), np.@(x, holes), np.@(k, 2)", "minimum maximum fmin fmax"),
        *lines_of("""
        np.invert(mask), np.invert(k), np.bitwise_count(small // 2), np.add(mask, True)
        np.clip(holes, -0.5, 0.5), np.clip(k, 1, None), x.clip(max=0), np.clip(z, a_min=0, a_max=1)
        np.where(mask, x, 0), np.where(k, 1, 2), np.where(u > 0.5, i, z), np.where(mask, single, 1)
        np.logaddexp(x, y), np.logaddexp(-np.inf, -np.inf), np.heaviside(k - 2, 0.5)
        np.float_power(k + 1, -2), *np.divmod(k, i), *divmod(z, u)
        np.nan_to_num(holes), np.nan_to_num(np.where(mask, np.inf, holes), nan=2, posinf=3)
        np.nan_to_num(-np.inf), np.nan_to_num(k), np.select([x < 0, mask], [y, k], default=-1)
        np.isclose(x, y, atol=0.5), np.isclose(holes, holes, equal_nan=True), np.allclose(x, x)
        np.array_equal(k, k * 1.0), np.array_equal(x, m), np.array_equal(some, x)
        """),
    ],
    "making": [
        *_each("np.@(k), np.@(i)", "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64"),
        *lines_of("""
        np.float32(x), np.float64(j), x.astype(int), k.astype("float32"), small.astype(np.uint8)
        np.zeros(3), np.ones((2, i), int), np.full(i, z), np.full((2, 3), xs)
        np.zeros_like(k), np.ones_like(some, bool), np.full_like(k, 2.7), np.zeros_like(xs)
        np.empty((i, 2)).shape, np.empty_like(table).shape, np.full(2, 7, np.int8), np.array([])
        np.array([i, z]), np.array([[i, 1], [2, j]]), np.array(xs, int), np.array([x, y])
        np.asarray(k, float), np.ascontiguousarray(m.T), np.copy(x), np.array(range(i))
        np.atleast_1d(z), np.atleast_1d(m), np.atleast_2d(x), np.atleast_2d(i), np.array(z)
        np.atleast_2d(np.zeros(())), np.atleast_1d(np.full((), z))
        a = np.zeros(()) ;; np.atleast_1d(a)[0] = z ;; a
        a = np.zeros(()) ;; np.atleast_2d(a)[0, 0] = z ;; a
        a = [np.ones(())]; a.append(z); a.append(np.full((), i)); len(a), np.array(a)
        np.fromiter((v * 2 for v in x), float), np.fromiter(range(4), int, count=4)
        np.arange(i), np.arange(j, 5, 2), np.arange(0, 1, u), np.arange(5, j, -1), np.arange(3.0)
        np.linspace(z, u, 4), np.linspace(0, 1, i), np.linspace(0, j, 3, endpoint=False)
        np.linspace(-7, j, 5, dtype=int), np.linspace(0, 100, 101, dtype=np.int32)
        np.logspace(0, u, 3), np.logspace(1, 2, 3, base=2), np.geomspace(u, 9, 4)
        np.geomspace(-1, -u, 3, endpoint=False)
        np.eye(2), np.eye(2, 3, k=1, dtype=int), np.identity(i)
        a = x.copy(); a.fill(z); a, k.tolist(), x[0].item(), x[:1].item()
        np.indices((2, 3)), *np.indices((2, i), sparse=True), table[np.ix_([0, 2], k[:2])]
        *np.meshgrid(xs, k[:2]), *np.meshgrid(xs, k[:2], [1, 2], indexing="ij")
        np.diag(k[:2]), np.diag(xs, -1), np.diag(table), np.diag(table, i), np.diagonal(table, -1)
        a = table.copy(); np.fill_diagonal(a, j); a, np.triu(table, i), np.tril(square > 0)
        *np.triu_indices(4, 1), *np.triu_indices(3, -1, 5), *np.triu_indices(i)
        *np.tril_indices(3, -1), *np.tril_indices(i)
        *np.tril_indices(4, 1, 2), *np.triu_indices(2, -4), *np.triu_indices(5, 1, 3)
        """),
    ],
    "shapes": lines_of("""
        x.reshape(2, 3), np.reshape(x, (-1, 2)), m.T.reshape(6), some.reshape(-1, 1)
        np.ravel(m.T), m.flatten(), np.ravel(xs), x[::2].reshape(3, 1), np.ravel(z)
        np.shape(cube), np.size(m), np.ndim(z), np.shape(some), np.size(xs)
        np.transpose(m), cube.transpose(2, 0, 1), np.moveaxis(cube, 0, -1), np.swapaxes(cube, 0, 1)
        np.expand_dims(x, 1), np.squeeze(m[:1]), np.squeeze(some[None], axis=0)
        np.flip(m), np.flip(some), np.flip(cube, (0, 2)), np.flipud(m), np.fliplr(m)
        np.broadcast_to(xs, (2, 3)), np.broadcast_to(z, 2), np.broadcast_to(m[:, :1], (2, 2))
        np.roll(some, j), np.roll(m, i), np.roll(table, j, axis=1), np.roll(table, (1, j), (0, 1))
        np.tile(xs, i), np.tile(m, 2), np.tile(k[:2], (2, 2)), np.tile(z, 2)
        np.repeat(xs, i), np.repeat(x, k), np.repeat(m, 2, axis=0), m.repeat([1, 0, 2], axis=1)
        np.take(x, k), np.take(m, (0, 4)), m.take(1, axis=1), np.take(x, mask), np.take(xs, i - 1)
        np.take_along_axis(m, np.argsort(m), 1), np.take_along_axis(table, table[:1] % 3, axis=0)
        np.concatenate(([0], some, k)), np.concatenate([m, m], axis=1), np.concatenate((m, x), None)
        np.stack([x, y]), np.stack((m, m), axis=-1), np.hstack((z, x)), np.hstack((m, m))
        np.vstack((m, xs)), np.column_stack((x, k)), np.append(k, z), np.append(m, [xs], axis=0)
        np.delete(x, i), np.delete(x, k), np.delete(table, -1, axis=1), np.delete(some, [0, 2])
        np.delete(x, mask), np.insert(x, i, 7), np.insert(k, -1, [1.5, 2]), np.insert(some, 0, z)
        np.pad(xs, 1), np.pad(m, ((0, 1), (2, 0)), constant_values=(7, 8)), np.pad(m, 1, "wrap")
        np.pad(xs, (5, i), "reflect"), np.pad(xs, 4, mode="symmetric"), np.pad(some, 2, "edge")
        """),
    "shared memory": [
        *(
            f"a = m.copy(); b = {made}; b[...] = 7; a"
            for made in lines_of("""
            np.asarray(a)
            np.asarray(a, int)
            np.array(a)
            np.array(a, copy=None)
            np.copy(a)
            a.astype(float)
            a.astype(float, copy=False)
            a.reshape(3, 2)
            a[:, 1].reshape(-1, 1)
            a.ravel()
            a[:, 0].ravel()
            a.flatten()
            a.transpose()
            np.flip(a)
            np.squeeze(a[:1])
            np.expand_dims(a, 0)
            np.atleast_2d(a[0])
            np.roll(a, 0)
            np.tile(a, 1)
            np.take(a, 0, axis=0)
            np.clip(a, None, None)
            np.sort(a)
            np.pad(a, 0)
            np.nan_to_num(a)
            np.concatenate([a])
            np.meshgrid(a[0])[0]
            rng.permutation(a)
            """)
        ),
        "a = [z, u]; a.append(z); b = np.ravel(a); b[0] = 7; b = np.asarray(a); b[1] = 7; a",
    ],
    "reductions": [
        *_each("np.@(some), np.@(table, 0), np.@(holes)", _REDUCTIONS),
        *_each("np.@(small), np.@(mask), np.@(single)", "sum cumsum cumprod mean amin amax"),
        *lines_of("""
        m.sum(axis=-1, keepdims=True), cube.max(axis=(0, 2)), cube.mean((0, 1), keepdims=True)
        small.sum(dtype=np.int8), np.cumsum(k, dtype=float), np.sum(xs), np.sum(z), x[x > 9].sum()
        m.var(axis=1, ddof=1), np.std(xs, ddof=1), np.cumsum(m), np.cumprod(m, axis=0)
        np.cumulative_sum(k), np.cumulative_sum(m, axis=1, include_initial=True)
        np.median([-np.inf, u]), np.average(x), np.average(x, weights=y), np.average(m, 1, y[:3])
        """),
    ],
    "statistics": [
        *_each("np.@(holes)", "nansum nanmean nanmin nanmax nanmedian nanvar nanstd"),
        *_each("np.@.reduce(table)", "add multiply minimum maximum logical_and logical_or"),
        *_each("np.@.accumulate(m)", "add multiply minimum maximum"),
        *_each(
            "a = x.copy(); np.@.at(a, k, y); a, np.@.outer(xs, k[:2])",
            "add subtract multiply minimum maximum",
        ),
        *_each("statistics.@(xs)", "mean fmean median variance pvariance stdev pstdev"),
        *lines_of("""
        a = table.copy(); np.add.at(a, (k % 3, k), 1); a, np.add.outer(m, k[:2])
        np.nanmean(holes.reshape(2, 3), axis=1), np.nanstd(holes, ddof=1), np.nansum(k)
        np.cov(x), np.cov(x, y), np.cov(table, bias=True), np.cov(m, rowvar=False, ddof=0)
        np.corrcoef(x, y), np.corrcoef(square)
        special.logsumexp(x), special.logsumexp(m, axis=0), special.softmax(m, axis=1)
        *stats.ttest_1samp(some, u), stats.ttest_rel(x, y, alternative="less").pvalue
        *stats.ttest_ind(x, some), *stats.ttest_ind(x, some, equal_var=False, alternative="greater")
        """),
    ],
    "studies": lines_of("""
        r = stats.ttest_1samp(some, u); r.df, *r.confidence_interval(), stats.ttest_ind(x, y).df
        r = stats.pearsonr(x, k); *r, r.correlation, r.confidence_interval(confidence_level=u).low
        *stats.spearmanr(x, small), *stats.linregress(byte, k), *stats.f_oneway(k, xs, byte)
        stats.rankdata(small), stats.rankdata(table, "min", axis=1), stats.rankdata(xs)
        *stats.mannwhitneyu(single, single[:3]), *stats.mannwhitneyu(k, xs), *stats.chisquare(byte)
        stats.sem(m), stats.sem(xs, ddof=0), stats.trim_mean(table, 0.3, axis=1)
        stats.zscore(m, 1, 1), stats.zscore(m, None), stats.skew(small), stats.kurtosis(m, None)
        optimize.brentq(lambda v, w: math.sin(w * v) - 0.1, 0, 14 / i, args=i, xtol=0.1)
        statistics.median_low(k), statistics.median_high([i, j]), statistics.variance(xs, u)
        stats.gamma.ppf(y, u, 1, 2), stats.binom.isf(y, 20, u, loc=1), stats.poisson.var(k)
        d = stats.t(i + 2, z, u); d.mean(), d.var(), d.std(), d.median(), *d.interval(y)
        """),
    "sorting and counting": lines_of("""
        np.sort(some), np.sort(holes), np.sort(table, axis=0), np.sort(m, None)
        a = m.copy(); a.sort(); a
        np.argsort(some), np.argsort(table, kind="stable")
        np.partition(x, 2)[2], np.sort(np.argpartition(x, 2)[:2])
        np.quantile(some, u), np.percentile(k, [0, 40, 100]), np.quantile(holes, 0.1)
        np.quantile(table, [u, 1], axis=1), np.percentile(m, 30, axis=0)
        np.searchsorted(np.sort(k), i), np.sort(k).searchsorted(table, side="right")
        np.digitize(holes, [-1, 0, 1]), np.digitize(k, [3, 2, 1], right=True)
        np.flatnonzero(table), *np.nonzero(table), *np.where(mask), np.argwhere(table > 1)
        *np.unravel_index(np.argmax(cube), cube.shape), *np.unravel_index(k, (2, 3))
        np.isin(table, k[:2]), np.isin(i, [1, 2], invert=True), np.digitize(i, [1, 2])
        np.bincount(k), np.bincount(k, y, 7), np.bincount(k[mask], minlength=5), np.bincount(mask)
        *np.histogram(some, 4), *np.histogram(x, [-1, 0, 2], weights=y), *np.histogram(k * 0, 3)
        *np.histogram(k, bins=4, range=(0, 4), density=True), np.histogram(x)[0]
        np.unique(table), np.unique(holes), *np.unique(k, True, True, True)
        """),
    "algebra": lines_of("""
        m @ square, np.matmul(xs, square), m @ xs, x @ k, some @ some, mask @ mask, small @ small
        np.dot(m, xs), np.dot(z, x), x.dot(y), np.inner(m, square), np.outer(xs, k), np.trace(table)
        np.cross(xs, y[:3]), np.cross(square, square.T), np.cross(m, [0, 0, 1])
        np.linalg.norm(m), np.linalg.norm(m, axis=1), np.linalg.norm(k, 1)
        np.linalg.norm(m, 3, 0, True), np.linalg.norm(k, 0), np.linalg.norm(small)
        np.linalg.norm(x, np.inf), np.linalg.norm(single)
        np.linalg.cholesky(square @ square.T + np.eye(3)), np.linalg.inv(square)
        np.linalg.solve(square, xs), np.linalg.solve(square, m.T), np.linalg.det(square)
        np.linalg.det([[1, 2], [2, 4]]), np.linalg.matrix_power(table[:, :3], i + 2)
        np.linalg.eigvalsh(square), *np.linalg.lstsq(m.T, xs), *np.linalg.lstsq(m, m, rcond=None)
        np.linalg.lstsq(np.column_stack((x, 2 * x)), y)[0], np.polyfit(y, x, 2)
        np.polyval(xs, z), np.polyval([1, 2], k), np.polyval(x, m), np.polyval(some, u)
        np.diff(some), np.diff(table, 2), np.diff(mask), np.diff(m, axis=0, prepend=0)
        np.diff(x, append=xs), np.diff(cube, axis=1), np.gradient(some, u)
        np.trapezoid(x), np.trapezoid(x, y), np.trapezoid(m, dx=u, axis=0)
        np.interp(holes, np.sort(y), x), np.interp(j, [0, 2], [1, 5], left=z, right=u)
        np.convolve(some, xs), np.convolve(k, [1, 1], "same"), np.convolve(xs, x, mode="valid")
        np.correlate(x, xs), np.correlate(xs, x, "full"), np.correlate(k[:2], x, "same")
        """),
    "distributions": [
        *(
            f"stats.{law}.{method}(x, {shapes}loc=-u, scale=2)"
            for law, shapes in _LAWS.items()
            for method in ("pdf", "logpdf", "cdf", "sf")
        ),
        *(
            f"stats.{law}.{method}([0, u, 1], {_LAWS[law]}1, 2)"
            for law in ("norm", "t", "expon", "uniform", "lognorm")
            for method in ("ppf", "isf")
        ),
        *(f"stats.{law}.rvs({shapes}1, 2, random_state=rng)" for law, shapes in _LAWS.items()),
        *_each("stats.poisson.@(k - 1, u), stats.binom.@(k - 1, 2, u)", "pmf logpmf cdf sf"),
        "stats.poisson.rvs(y, random_state=rng), stats.binom.rvs(9, u, size=2, random_state=rng)",
        "stats.norm.rvs(x, random_state=rng), stats.norm.cdf(holes), stats.poisson.pmf(u, 1)",
    ],
    "narrow arguments": lines_of("""
        special.betaln(byte, byte[0]), special.logit(mask), special.xlog1py(byte, byte[0])
        special.logsumexp(byte), special.ndtr(few), special.expit(small), special.gammaln(byte)
        np.float64(np.logaddexp(np.uint32(few), np.uint32(byte))), np.sinc(byte)
        math.dist(byte[:3], byte[3:]), math.isclose(byte.min(), byte.max(), rel_tol=0.6)
        math.gcd(1000, few), math.lcm(byte[0], byte[1]), math.comb(byte[0], few), math.isqrt(few)
        np.average(byte, weights=byte), np.average(mask, weights=small > -200), np.var(byte)
        np.interp(small, np.int8([-120, 120]), byte[:2]), np.gradient(byte, byte[0])
        np.dot(200, byte), np.inner(byte, 2), np.outer(200, byte), np.dot(small, 0.5)
        np.isclose(-128.1, np.int8(-128), rtol=u), np.fmod(np.int8(-128), small | 1)
        np.fmod(small, np.int8(-7)), np.fmod(byte, few), np.median(byte), np.quantile(small, u)
        *np.unravel_index(byte, (2, 300)), *np.triu_indices(4, np.int8(few)), np.eye(few, k=few - 1)
        a = np.arange(300); np.delete(a, few)[3], np.insert(a, np.uint8(255), [1, 2])[256]
        bisect.bisect(a, 240, np.uint8(200), np.uint8(250)), np.pad(a, np.int8(2))[-3:]
        np.histogram(small, 4, (np.int8(-100), np.int8(100)))[0], np.polyval(xs, byte)
        statistics.mean(k) * 1.0, statistics.fmean(byte), np.corrcoef(byte, small)
        *stats.ttest_ind(byte, small), *stats.ttest_1samp(byte, few), *stats.ttest_ind(mask, k)
        """),
    "narrow arguments of distributions": [
        *(
            f"stats.{law}.pdf(few, {shapes}3, 2), stats.{law}.sf(small, {shapes}-100, 300)"
            for law, shapes in _LAWS.items()
        ),
        *lines_of("""
        stats.norm.cdf(few, loc=4), stats.norm.cdf(2, byte, 200), stats.norm.cdf(few, np.uint8(4))
        stats.norm.logpdf(single * 9), stats.expon.ppf(u, byte, byte), stats.norm.cdf(mask)
        stats.poisson.pmf(few, 2, loc=4), stats.poisson.cdf(byte, 200), stats.poisson.sf(-1, few)
        stats.binom.cdf(few, np.uint8(255), 0.01), stats.beta.cdf(0.5, byte, byte[0])
        stats.t.cdf(z, np.uint8(255)), stats.gamma.sf(byte, byte[0]), stats.chi2.cdf(few, few)
        """),
    ],
    "edges": lines_of("""
        stats.norm.rvs(z, 0, random_state=rng), rng.random()
        stats.expon.rvs(1, i - 1, 2, random_state=rng), rng.random()
        stats.norm.rvs(0, k, random_state=rng), stats.poisson.rvs(2, u, size=2, random_state=rng)
        stats.t.pdf(z, math.inf), stats.uniform.pdf(0.5, holes), stats.expon.cdf(1, holes)
        stats.binom.pmf(k, 10**15, 1e-15), stats.binom.pmf(k, 10**6, 0), stats.binom.pmf(0, 0, u)
        stats.binom.cdf(k, 2.0, u), stats.beta.pdf([0, 1], 1, 10**6), special.betaln(np.inf, u)
        rng.choice(0, 0), rng.choice(x[x > 9], size=0), rng.choice(x[x > 9], 0, replace=False)
        rng.choice(2, p=np.float32([0.5, 0.5003])), rng.integers(i, i, size=0), rng.permutation(0)
        rng.integers(2, dtype=bool), rng.integers(i - 1, 256, dtype=np.uint8), rng.integers(2**63)
        rng.integers(-(2**63), 2**63 - 1, 2, endpoint=True), rng.integers(np.uint64(i), 2**63)
        rng.dirichlet([0, 0]), rng.dirichlet(k), rng.multinomial(1e3, [u, 1 - u])
        rng.multinomial(k[:2], [u, 1 - u], (3, 2)), rng.vonmises(u, math.inf), rng.zipf(math.inf)
        rng.multivariate_normal(xs, np.zeros((3, 3)), check_valid="raise", method="eigh")
        *stats.ttest_ind(x[:1], y), *stats.ttest_ind(x * 0, y * 0 + 1, equal_var=False)
        statistics.stdev([u] * 10) == 0, statistics.variance([u] * 7) == 0
        """),
    "built-in functions": lines_of("""
        any(mask), all(v > -1 for v in xs), list(range(j, 12, i)), tuple(xs)[1]
        [n * v for n, v in enumerate(xs, 1)], [a * b for a, b in zip(x, xs)], list(reversed(xs))
        len(some), len(xs), int(z * 9), float(j), bool(j), bool(xs), abs(j), abs(x), float("inf")
        pow(u, z), pow(j, 5, 7), min(z, u), max(i, j, 0), min(x), max(xs, key=abs)
        max(x[x > 1], default=-1.0), min(x[x > 9], default=None) is None, *min((i, z), (2, u))
        sum(x), sum(v > 0 for v in x), sum(xs, 1), sum([x, y]), math.prod(k, start=2)
        sum(table), np.absolute(True), np.arange(np.int8(3))
        math.fsum([1e100, z, -1e100]), math.fsum(x) * 1e16 % 1, math.fsum([1e-16, 1, 1e16]) - 1e16
        math.gcd(j, 6), math.lcm(j, 6, i), math.isqrt(i**30), math.factorial(i + 9), math.perm(9, i)
        math.comb(66, 30 + i) % 1000003, math.comb(2, i), j.bit_count(), j.bit_length()
        u.is_integer(), (i / 1).is_integer()
        len(str(i) + repr(2.5) + format(i, "3") + bin(i)), ord(chr(i)), int("11", base=2)
        isinstance(i, int), isinstance(z, (int, float)), isinstance(k[0], int), isinstance(x, list)
        isinstance(x + 1, np.ndarray), isinstance(x[0], float), isinstance(i, numbers.Real)
        np.isscalar(z), np.isscalar(x), np.finfo(float).eps * 1e16, np.iinfo(np.int8).min
        d = dict(a=z, b=u).copy(); sum(d.values()), len(d.keys()), d.get("c", i), d.get("a")
        [v for name, v in {"a": z, "b": u}.items() if name == "b"]
        np.random.default_rng(rng).random()
        np.random.RandomState().randint(5), random.Random().randint(1, 6)
        """),
    "coefficients": lines_of("""
        special.comb([j, i, z + 5, 300, 10**9, np.nan, 9], [i, j, u, 140 + i, i, 1, k[0]])
        int(special.comb(30, 9 + i)) % 1009, special.comb(60, 30 + j, exact=True) % 1000003
        special.binom(np.r_[x * 3, i, -u, 0.5, np.nan], np.r_[k[:3], y[:3] * 9 - 4, j, 70, 1.5, u])
        np.log(special.beta([u, 900], 60 * i)), special.beta(np.r_[x, u], -u)
        special.factorial(np.r_[k - 1, y]), int(special.factorial(i + 12)) % 1009
        special.factorial(j, exact=True), special.comb(j, 2.0, exact=True)
        special.digamma(np.r_[x * 9, 1e-9, 1e200, np.inf, np.nan]), special.psi(k + 1)
        """),
    "modes and entropies": lines_of("""
        statistics.mode(k), statistics.mode([j, i, 2, 2, i]), statistics.mode(v > 0 for v in x)
        statistics.multimode(k), statistics.multimode(xs), len(statistics.multimode(k[k > 9]))
        stats.entropy(k + [1, 0, 0, 0, 0, 0]), stats.entropy(y, k, 2), stats.entropy([0, i])
        stats.entropy(m * m, axis=1), stats.entropy(m * m, y[:3]), stats.entropy(m * m, axis=None)
        """),
    "tests of counts": lines_of("""
        r = stats.binomtest(i, 7, u, "less"); r.k, r.n, r.statistic, r.pvalue
        [stats.binomtest(h, 9, u, alternative="greater").pvalue for h in range(10)]
        [stats.binomtest(h, 9 + i, p).pvalue for h in range(11) for p in [0, 0.25, 0.5, u, 1]]
        np.log(stats.binomtest(500000 + 300 * j, 10**6).pvalue)
        [stats.fisher_exact([[h % 3, h // 3 % 3], [h // 9, i - 1]]) for h in range(27)]
        *stats.fisher_exact(table[:2, :2], "less"), *stats.fisher_exact(table[1:, 3:], "greater")
        np.log(stats.fisher_exact([[900 + j, 800], [800 - j, 900]]).pvalue)
        r = stats.chi2_contingency(table + 1); r.statistic, r.pvalue, r.dof, r.expected_freq
        [stats.chi2_contingency([[i, 9], [4, j + 9]], c)[:3] for c in (True, False)]
        stats.chi2_contingency([y])[:3]
        d = stats.rv_discrete(values=([3, -i, 7], (u / 2, 1 - u, u / 2)), name="own"); d.rvs()
        d.rvs(size=(2, 3), random_state=rng), d.pmf(k), d.cdf(k * 2 - 2), d.cdf(holes), d.mean()
        stats.rv_discrete(values=(x, y / y.sum())).rvs(size=i)
        stats.rv_discrete(values=(range(3), [0, 1, 0])).rvs()
        stats.truncnorm.rvs([-np.inf, 30, -31, -u], [z, np.inf, -30, u], 1, 2)
        """),
    "distances and filters": lines_of("""
        distance.cdist(m, square), distance.cdist(table[:i], table, "cityblock")
        distance.cdist([byte], [small], metric="sqeuclidean"), distance.pdist(table, "chebyshev")
        distance.squareform(distance.pdist(square)), distance.pdist(table[:i])
        distance.squareform(distance.squareform(k)), distance.squareform(k[:0])
        distance.euclidean(x, y), distance.euclidean((i, j), [0, 1]), distance.euclidean(byte, k)
        signal.convolve2d(table, m), signal.convolve2d(table, m, "valid")
        signal.convolve2d(table > 1, np.ones((3, 3), int), "same", "wrap")
        signal.convolve2d(m, table, "same", "symm")
        signal.convolve2d(table, m, "same", fillvalue=u)
        ndimage.convolve(table, m), ndimage.convolve(square, m, mode="constant", cval=u)
        ndimage.convolve(m, table, mode="wrap"), ndimage.convolve(table, table, mode="mirror")
        ndimage.convolve(table * 9, np.ones((3, 3)) / 9), distance.euclidean(byte, byte[::-1])
        ndimage.convolve(holes.reshape(2, 3), [[0, 1]], mode="nearest")
        """),
    "sets and parts of arrays": lines_of("""
        np.union1d(k, table), np.union1d(holes, [i]), np.intersect1d(table, k * 1.0)
        np.intersect1d(holes, holes), np.intersect1d(k, [9]), np.setdiff1d(table, k)
        np.setdiff1d(holes, holes), np.setdiff1d(x, x[i], assume_unique=True)
        np.r_[0, some, z], np.r_[i, small, 0], np.r_[True, mask], np.r_[m, square], np.r_[xs]
        np.r_[single, 0.5], np.r_[:i, 5:1:-2, [9]], np.r_[0:1:0.25], np.r_[byte, small]
        np.c_[np.ones(6), k], np.c_[m, x[:2]], np.c_[xs], np.c_[[1, i]], np.c_[i, z]
        np.kron(m, table), np.kron(k, xs), np.kron(xs, m)
        list(np.ndindex(i, 2)), list(np.ndindex(cube.shape)), list(np.ndindex(i))
        [a + 2 * b + v for (a, b), v in np.ndenumerate(m)]
        *np.array_split(some, 4), *np.array_split(table, 2, axis=1), *np.split(x, [i, -1])
        a = x.copy(); b, c = np.split(a, 2); c[0] = 1; a, [p.sum() for p in np.split(a, 3)]
        """),
    "clocks": lines_of("""
        start = time.time(); took = round(1000 * (time.time() - start) / i, 2); print(took); z
        t = 0.0 ;; for v in x: t += time.perf_counter() - time.monotonic() ;; print(6 / t); u
        laps = [time.process_time() for _ in range(i)]; len(laps), isinstance(laps[0], float)
        np.isscalar(laps[0]), callable(laps[0])
        """),
    "lists": lines_of("""
        a = [z]; a.append(u); a.extend(x); a.insert(j, 1.5); a.reverse(); a.pop(), a.pop(i), a
        a.remove(1.5) if 1.5 in a else None; a.sort(key=abs); a.index(a[i]), a.count(z), a + xs
        b = a.copy(); a.clear(); len(a), b
        q = set([i, 2]); q.add(j); q.discard(2); q.add(9); q.remove(9); len(q), abs(complex(u, i))
        q = collections.deque([i]); q.append(j); q.appendleft(4); q.popleft(), q.pop(), list(q)
        q = collections.deque(x, maxlen=3); q.append(z); q.rotate(j); list(q)
        q = collections.deque(x); q.extendleft(xs); list(q)
        sorted(some), sorted(k, key=lambda v: v % 2, reverse=True), sorted(zip(k, x))
        """),
    "dicts": lines_of("""
        c = collections.Counter(k); c[i], len(c), type(z) is float, type(i) is float
        d = collections.defaultdict(int); d[j] += 2; d[i] += 1; list(d), list(d.values())
        list(dict.fromkeys(k)), list(collections.OrderedDict(zip(k, x)).values())
        """),
    "heaps": lines_of("""
        h = list(some); heapq.heapify(h); heapq.heappush(h, z); heapq.heappop(h), h
        heapq.heapreplace(h, u), heapq.heappushpop(h, z), h
        e = [] ;; for pair in zip(k, x): heapq.heappush(e, pair) ;; *heapq.heappop(e), e
        heapq.nsmallest(2, xs), heapq.nlargest(i, xs, key=abs)
        s = [1, 2]; bisect.insort_left(s, i); bisect.insort_right(s, j); s
        bisect.bisect_left(s, 2), bisect.bisect_right(s, 2), bisect.bisect(s, i, 1, 3)
        """),
    "itertools": lines_of("""
        sum(a * b**2 for a, b in itertools.product(xs, range(i)))
        list(itertools.product((0, i), repeat=2)), list(itertools.combinations(range(i + 2), 3))
        t = 0.0 ;; for a, b in itertools.combinations(x, 2): t += a * b * t + a ;; t
        list(itertools.accumulate(x)), list(itertools.accumulate(k, max, initial=i))
        list(itertools.pairwise(xs))
        list(map(abs, k)), list(filter(None, k)), next(iter(x)), list(itertools.permutations(xs, 2))
        list(itertools.islice(itertools.count(z, u), 1, 5, i)), list(itertools.repeat(j, i))
        list(itertools.takewhile(lambda n: n < 3, itertools.cycle(range(5))))
        list(itertools.chain(x, xs)), list(itertools.chain.from_iterable(table))
        list(itertools.starmap(functools.partial(max, u), m)), functools.reduce(max, k, 2)
        operator.itemgetter(i, 0)(x), operator.attrgetter("T.shape")(m), operator.matmul(x, y)
        operator.add(x, i), operator.sub(u, j), operator.mul(k, 2), operator.truediv(j, i)
        operator.floordiv(j, i), operator.mod(j, i), operator.pow(u, i), operator.neg(small)
        operator.lshift(j, i), operator.rshift(j, i), operator.and_(k, j), operator.or_(i, j)
        operator.xor(i, j), operator.lt(x, u), operator.le(k, i), operator.eq(k, i)
        operator.ne(k, i), operator.ge(k, i), operator.gt(k, i)
        t = 0 ;; for n, v in enumerate(rng.random() for _ in x): t += n * v * rng.random() ;; t
        """),
}
