"""One-line programs that do not compile, each after words of its refusal."""

# ruff: noqa: E501

from support.programs import meanings as program_meanings

PRELUDE = (
    program_meanings.PRELUDE
    + """
import random, types
from scipy import stats

class Walker:
    made = 0
    def __init__(self, at): self.at = at
    def step(self, by): self.at += by
class Pair(NamedTuple):
    low: float
    high: float
    def width(self): return self.high - self.low
class Settings:
    rate, size = 2.0, 3

def stepped(at, by): return at + by
def fall(n): return n + fall(n - 1) if n else 0
def adder(n): return lambda z: z + n
def bump(a):
    a += 1
    return 0
def counting(n):
    if n: yield from counting(n - 1)

TABLE, SIZES, RATES, SETTINGS = np.arange(3.0), [1, 2], {1: 0.5, 2: 0.25}, Settings()
CONFIG, steps = types.ModuleType("config"), 0
CONFIG.rate, CONFIG.size = 2.0, 3
OTHER = random.SystemRandom()
"""
)

# The words are those of a change, which «this→that» follows.
CHANGES = """
statement of its own ¦ «x * 2 + bump(x)→z = x * 2 ;; z + bump(x)»
Use a comprehension ¦ «np.vectorize(renamed)(x)→np.array([renamed(z) for z in x])»
Use `==` ¦ i «is→==» len(x[:1])
Use its full name ¦ s = CONFIG ;; «s→CONFIG».rate * CONFIG.size
Change a copy of it ¦ d = RATES«→.copy()» ;; d[1] = 0.5 ;; d[i]
Set it at the start of the function ¦ «→Walker.made = 0 ;; »Walker.made += 1 ;; u * (Walker.made > 0)
Use sorted(...) ¦ for z in «set(k)→sorted(set(k))»: u = u * z + 1 ;; u
Use int(...) ¦ x[«u * 3→int(u * 3)»]
`//` in place of `/` ¦ x[4 «/→//» 2]
Write `|` ¦ (x[0] > 0) «+→|» (x[1] > 0)
Use a float ¦ i * «2→2.0» ** 64
Start it in the wider type ¦ «→k = k.astype(float) ;; »for _ in range(i): k[0] = 1.0; k = k * u ;; k
Use a list ¦ «(u,)→[u]» * i
`list(...)` of it ¦ zs = «SIZES→list(SIZES)» ;; zs[0] = 1 ;; zs
own = x.copy() ¦ own = TABLE«→.copy()» ;; own[0] = 0 ;; own
Wrap it in list(...) ¦ list(reversed(«zip(x, k)→list(zip(x, k))»))
Use a list ¦ list(zip((z for z in x), «(z for z in k)→[z for z in k]»))
"""
AS_A_TEAM = "for _ in rng.parallel(1): pass"
TEAMS = f"""
Use a comprehension ¦ {AS_A_TEAM} ;; «[[u] * 2] * 2→[[u] * 2 for _ in range(2)]»
Use a list ¦ {AS_A_TEAM} ;; «tuple→list»(z for z in x if z > 0)
Use a 2-D NumPy array ¦ {AS_A_TEAM} ;; zs = «[[u, 1], [2, 3]]→np.array([[u, 1], [2, 3]])» ;; zs[i - 1] = [5, 6] ;; zs
Use `+=` ¦ t = 0.0 ;; for n in rng.parallel(4): «t = x[n] + t→t += x[n]» ;; t
Use `continue`, and a flag ¦ f = False ;; for n in rng.parallel(4): ;;  if x[n] > 0: f = True; «break→continue» ;; f
Set a flag ¦ f = False ;; for n in rng.parallel(4): ;;  if x[n] > 0: «return True→f = True» ;; f
Use `range` for the inner ¦ for n in rng.parallel(2): ;;  for j in «rng.parallel→range»(3): m[n, j] = j ;; m
Use an array ¦ «for n in rng.parallel(4): z = k[n] ;; z→z = k * 0 ;; for n in rng.parallel(4): z[n] = k[n] ;; z[3]»
as 0 or 0.0 ¦ t = «np.uint8(0)→0» ;; for n in rng.parallel(4): t += «np.uint8(n)→n» ;; t
emit after it ¦ for n in rng.parallel(1): «rng.emit(number=x[n])→x[n] = u ;; rng.emit(number=x[0])» ;; u
"""
# Whole models. After the words come the outputs, with their values in CPython.
OUTPUTS = """
Fill np.zeros(n) ¦ dict(value=1) ¦ «a = [] ;; while rng.random() < 0.5: a.append(1)→a = np.zeros(1) ;; a[0] = 1» ;; return a
"""

# These compile only on the heap, which a team or a chain lacks. The words are those of the reason.
ON_THE_HEAP = """
only a literal of numbers can be repeated ¦ [[u] * 2] * 2
a list's rows cannot be replaced ¦ zs = [[u, 1], [2, 3]] ;; zs[i - 1] = [5, 6] ;; zs
`dict.__delitem__` is not supported ¦ d = dict(a=u, b=2) ;; del d["a"] ;; len(d), d["b"]
`total` would outlive the sample ¦ global total ;; total = u ;; total
a team or a chain cannot call itself ¦ t = fall(i) ;; t
`n` belongs to a function or a comprehension that has ended ¦ adder(2)(u)
`n` belongs to a function or a comprehension that has ended ¦ adder(i)(u)
a team or a chain cannot have objects ¦ w = Walker(u) ;; w.step(2) ;; w.at
a team or a chain cannot change an object ¦ j = Job(u, 1.0) ;; j.time += 1 ;; j.time
an object with its own `==` cannot be a key ¦ len({Vec(u, 1.0)})
`is` does not compile for a list ¦ zs = [u] ;; zs is zs
the number of a generator's items is not known ¦ def g(): yield from k ;; tuple(enumerate(g()))
some of this iterator's items may have been ¦ g = iter(x) ;; next(g), next(g)
the number of these items must be small ¦ tuple(x[:i])
a team or a chain cannot have objects ¦ [each == "a" for each in rng.choice(["a", "b"], 2)]
this must be a number, and it is a dict ¦ (COUNTS[0] | COUNTS[1])["a"]
this condition must be known before the run ¦ tuple(z for z in x if z > 0)
this list cannot change its length here ¦ zs = [[u], [u]] ;; zs[i - 1].append(1) ;; zs[i - 1]
cannot hold a float and None ¦ zs = [u] ;; zs.append(None) ;; zs[0]
cannot hold an integer and a string ¦ zs = [1] ;; zs.append("a") ;; zs[0], zs[i - 1] == "a"
a list that changes, or is indexed by ¦ h = [(u, 1)] ;; heapq.heappush(h, (0.5,)) ;; h[0][0]
this array may also be in use under another ¦ a = x if i == 1 else np.zeros(4) ;; a[0] = x[1] ;; a, x
in use ¦ rows = [] ;; for _ in range(i): x += 1; rows.append(x) ;; rows[0]
in use ¦ row = [0, 0] ;; rows = [row for _ in range(6)] ;; rows[i][0] = 1 ;; rows[0], row
in use ¦ row = [1, 2] ;; rows = [row, [3, 4]] ;; rows[i - 1][0] = 9 ;; row, rows
in use ¦ row = [1, 2] ;; rows = [row, row] ;; rows[i - 1][0] = 9 ;; rows
a dict can be changed only through the one ¦ def f(d): d["a"] = 1; return d ;; e = dict(a=u) ;; f(e)["a"], len(e)
a dict can be changed only through the one ¦ d = dict(a=u) ;; v = d.values() ;; d["a"] = 2.0 ;; sum(v)
a dict can be changed only through the one ¦ d, e = dict(n=0), dict(n=0) ;; for _ in range(i + 1): d["n"] += 1; d = e ;; d["n"], e["n"]
a dict can be changed only through the one ¦ d = dict(n=0) ;; for e in (d, d): e["n"] += 1 ;; d["n"]
"""
# These look as if they needed one, and do not.
ANYWHERE = """
s = SETTINGS ;; s.rate * SETTINGS.size
zs = [u, u] ;; zs[:1] = [1] ;; zs
RATES[i]
RATES[i + 1]
zs = [u, 2.0, 3.0] ;; del zs[i] ;; zs
zs = [u, 2.0, 3.0, 4.0] ;; del zs[i:3] ;; zs
z = x if i == 1 else 0 ;; np.sum(z)
Pair(u, 2).width()
listed * 1, listed + [u], isinstance(listed, float)
text = f"{u:.0f}" ;; u
("a" if i == 1 else "c") in "ab"
s = set(k) ;; sum(s)
m.tolist()[1][i]
1 if UNSET and UNSET.size > 1 else 0
isinstance(Job(u, u), Pair)
z = u if i == 1 else None ;; isinstance(z, float)
zs = [u] ;; zs.append(1) ;; zs == [u, 1]
"""

# The words are those of the reason.
REFUSED = """
`except*` is not supported ¦ try: z = 1 / (i - 1) ;; except* ZeroDivisionError: z = 0 ;; z
`class` is not supported ¦ class Pair(NamedTuple): low: float; high: float ;; Pair(u, 2).low
a nested function cannot have a decorator ¦ @capped ;; @capped ;; def square_of(z): return z * z ;; square_of(u)
`nonlocal` must stand at the top ¦ t = 0 ;; def f(): ;;  if u: nonlocal t ;;  t = 1 ;; f() ;; t
`bytes` is not supported ¦ b"a"[0]
the generator `counting` calls itself ¦ sum(counting(i))
a lambda cannot yield ¦ sum((lambda: (yield 1))())
only a replay runs this, so it must have no ¦ print(z := u) ;; z
`z` has no value here ¦ for _ in range(i): z += 1 ;; z
a `Pair` is frozen ¦ p = Pair(u, 1.0) ;; p.low = 0.0 ;; p
a change to `Settings` would outlive the sample ¦ SETTINGS.rate = u ;; u
cannot call the class or object `Settings` ¦ SETTINGS(u)
`hash` compiles only in a class's `__hash__` ¦ hash(i)
the text of a float is examined ¦ f"{u:.0f}" == "1"
a Counter and a Counter have no such operator ¦ (COUNTS[0] ^ COUNTS[1])["a"]
a list in a set's order cannot be indexed ¦ [z for z in set(k)][0]
may keep its value from an earlier sample ¦ global steps ;; steps += 1 ;; steps
lists cannot be compared so ¦ [u] < 1
`foo` of `Settings` is not supported ¦ SETTINGS.foo
a list cannot be a key ¦ len({[u]: 1, [i]: 2})
this is an object of the class `Angle` ¦ ANGLE + u
a dataclass is not a sequence ¦ Money(u)[0]
this dataclass does not define this comparison ¦ Money(u) <= Money(1.0)
these objects' classes compare differently ¦ Plain(u, 1.0) == UNIT
this may be None, and has its own `==` ¦ v = Vec(u, u) if i == 1 else None ;; v is not None and v == UNIT or [v][0] == None
a float may take this operator before ¦ x[0] * Vec(u, u)
`divmod` takes numbers and arrays ¦ divmod(Vec(u, u), 2)
an Enum's member never equals a string ¦ Kind.A == "a"
`is` does not compile for an array ¦ x is x
an Enum's member is not a string ¦ Kind.A[0] == "a"
this list does not hold plain numbers ¦ js = [Job(u, 1.0)] ;; js.append(js[0]) ;; np.sum(js)
this is a vectorize, which does not compile ¦ EACH(x)
this is a matrix, which does not compile ¦ MATRIX * (MATRIX + 1)
this is a MaskedArray, which does not compile ¦ MASKED.mean()
this operator takes integers or bools, and not ¦ u << 1, 0
`~` takes an integer or a bool ¦ ~u
this must be an integer, and it is a float ¦ math.gcd(4.0, i)
`~` makes -1 or -2 of a Python bool ¦ bool(~(i > 5))
NumPy cannot negate a bool ¦ -(x[0] > 0)
NumPy cannot subtract bools ¦ (x[0] > 0) - (x[1] > 0)
NumPy takes a bool as a mask, and not as 0 ¦ np.ravel(x[i > 0])[-1] > -9
this integer is too large for a float ¦ math.log(u * 10**400)
the number of digits must be a constant from 0 ¦ round(u, i)
complex numbers have only `+ - * / @` ¦ z = complex(u, 1) ;; abs(2**z)
`sqrt` does not take complex numbers here ¦ z = complex(u, 1) ;; abs(np.sqrt(z))
NumPy will not put complex results into a real ¦ x *= 1j ;; x.imag
in Python this is an array of int64, but later ¦ z = [1] ;; a = np.array(z) ;; a[0] = u ;; z.append(u) ;; a
NumPy will not put float64 results into ¦ a = np.zeros(4, int) ;; a += x ;; a
int8 has no such limits ¦ np.finfo(np.int8).max
lists, tuples and ranges have no such ¦ [u, 1] - 1
a list and a tuple cannot be added ¦ [u] + (1,)
this operator cannot change a list ¦ zs = [u] ;; zs *= 2 ;; zs
a tuple cannot be changed ¦ zs = (u,) ;; zs.append(1) ;; zs
an item of a tuple of 2 cannot be assigned ¦ zs = (u, u) ;; zs[0] = 1 ;; zs
an array of shape (4) cannot be compared ¦ np.any(x == None)
an integer of this list needs more than 64 ¦ [1, 2, 2**70][i]
some of this iterator's items may have been ¦ r = reversed((u, 2)) ;; 2 in r, sum(r)
an iterator has no length ¦ len(zip(x, k))
an integer cannot be looped over ¦ sum(z for z in i)
3 values cannot be unpacked into 2 ¦ a, b = m[0] ;; a, b
`r` cannot be negative ¦ len(list(itertools.combinations(x, -2)))
an array is neither true nor false ¦ 1 if x > 0 else 0
this array cannot be changed inside its tuple ¦ t = divmod(x, 2) ;; t[0][0] = 9 ;; t[0]
`.flat` cannot be assigned ¦ m.flat[4] = u ;; m
one item of an array cannot hold an array ¦ x[0] = m[0, :2] ;; x
this array has 1 axes, and there are 2 indices ¦ x[1, 0]
an index can have only one `...` ¦ cube[..., 0, ...]
a slice's step must be a constant ¦ x[::i]
`n` must be one number, known before the run ¦ np.diff(x, i)
`axis` must be one constant, from -2 to 1 ¦ m.sum(axis=2)
an axis is named twice ¦ m.sum(axis=(0, 0))
the axes do not match the array ¦ m.transpose(1, 1)
an array of shape (2, 3) does not go ¦ m + x
`numpy.float16` is not a dtype that a kernel ¦ np.zeros(2, np.float16)
np.arange takes integers for an integer dtype ¦ np.arange(0.0, 4.0, 2.0, dtype=int)
only the run decides which of these lengths ¦ np.squeeze(m[None, :, :i])
the shifts do not match the axes ¦ np.roll(m, (1, 1, 1), (0, 1))
the indices must be integers ¦ np.take(x, (k / 1))
the repeats must be integers ¦ np.repeat(x, (k / 1))
np.bincount takes a 1-D array of integers ¦ np.bincount(k.reshape(2, 2))
only arrays can be joined ¦ np.concatenate((u, x))
a diagonal is taken from a matrix here ¦ np.diagonal(cube, 0).T.T
this needs one square matrix ¦ np.linalg.det(cube)
the power cannot be negative here ¦ np.linalg.matrix_power(square, -2)
the right side does not match the matrix ¦ np.linalg.solve(square, x)
np.gradient takes a 1-D array and one spacing ¦ np.gradient(m)[1]
of a matrix's norms there is only Frobenius's ¦ np.linalg.norm(m, 1)
`@` takes vectors and matrices here ¦ cube @ cube
np.cross takes vectors of 3 along the last ¦ np.cross(x[:2], x[2:])
np.insert takes one index here ¦ np.insert(x, [1, 3], u)
a width cannot be negative ¦ np.pad(x, -1)
`at` takes integer indices for every axis here ¦ np.add.at(m, k % 2, 1) ;; m
a quantile takes one axis, and a number ¦ np.quantile(x, [[0.2], [0.7]])
no rule chooses the bins here ¦ np.histogram(x, "sturges")[0]
`kind` names no kind of sort ¦ np.sort(x, kind="bubble")
`mode` must be 'full', 'same' or 'valid' ¦ np.convolve(x, k, "all")
`side` must be 'left' or 'right' ¦ np.searchsorted(np.sort(x), u, "low")
`indexing` must be 'xy' or 'ij' ¦ np.meshgrid(x, k, indexing="yx")[0]
this `mode` is not supported ¦ np.pad(x, 1, "edges")
`alternative` must be 'two-sided', 'less' ¦ stats.ttest_1samp(x, 0, alternative="more").pvalue
the weights do not match the array ¦ np.average(m, weights=[1, 2])
an array of several axes needs `axis` ¦ np.cumulative_sum(m)
`numpy.nanargmax` is not supported ¦ np.nanargmax(x)
`numpy.fft.fft` is not supported ¦ np.fft.fft(x)[1].real
rng.parallel(n) must stand directly in `for i ¦ t = 0 ;; for _, n in enumerate(rng.parallel(3)): t += n ;; t
"""
REFUSED_DRAWS = """
no seed but the sample's ¦ np.random.seed(1) ;; u
this is a SystemRandom, which does not compile ¦ OTHER.random()
no seed but the sample's ¦ stats.norm.rvs(random_state=3)
`rng.nromal` is not supported ¦ rng.nromal()
`normal`: got an unexpected keyword argument ¦ rng.normal(mean=1)
only an array or a list can be shuffled ¦ rng.shuffle(range(3))
these draws are integers ¦ rng.integers(0, 3, dtype=float)
these draws are floats ¦ rng.random(dtype=int)
"""
REFUSED_MODELS = """
output `a` cannot be a dict with the keys ¦ return dict(a=dict(b=1))
an output's name cannot be 'a/b' ¦ return {"a/b": 1}
two outputs are called `z_real` ¦ return {"z": 1 + 2j, "z_real": 3}
this function never returns ¦ n = 0 ;; while True: n += 1 ;; return n
Use a loop in place of long arrays ¦ a = np.ones(40000) ;; while True: a[0] += 1; yield a.sum()
a step has no outputs ¦ while True: yield
every step must yield a, in that order ¦ while True: yield dict(a=1); yield dict(b=2)
`yield` within a statement is not supported ¦ while True: z = yield 1
"""
