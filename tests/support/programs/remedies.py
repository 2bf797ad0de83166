"""Each line has words of a refusal, and a program in which «this→that» follows them."""

# ruff: noqa: E501

from support.programs import meanings as program_meanings

PRELUDE = (
    program_meanings.PRELUDE
    + """
from scipy import stats

class Walker:
    def __init__(self, at): self.at = at
    def step(self, by): self.at += by
class Pair(NamedTuple):
    low: float
    high: float
    def width(self): return self.high - self.low
class Settings:
    rate, size = 2.0, 3

def stepped(at, by): return at + by
def width(pair): return pair.high - pair.low
def fall(n): return n + fall(n - 1) if n else 0
def adder(n): return lambda z: z + n
def bump(a):
    a += 1
    return 0
def counting(n): yield n

TABLE, SIZES, RATES, SETTINGS = np.arange(3.0), [1, 2], {1: 0.5, 2: 0.25}, Settings()
PLAIN_ANGLE, PLAIN_MATRIX, VALID = float(ANGLE), np.asarray(MATRIX), MASKED.compressed()
COMBINED, ADD_TWO, OTHER = dict(COUNTS[0] | COUNTS[1]), adder(2), np.random.default_rng(0)
"""
)

SYNTAX = """
with `if` ¦ «try: z = 1 / (i - 1) ;; except ZeroDivisionError: z = 0→z = 1 / (i - 1) if i != 1 else 0» ;; z
`if` and `elif` ¦ z = 0 ;; «match i: ;;  case 1:→if i == 1:» z = u ;; z
leave it out ¦ z = 2 * u ;; «del u→pass» ;; z
items.pop(i) ¦ zs = [u, 2.0, 3.0] ;; «del zs[i]→zs.pop(i)» ;; zs
items[:i] + items[j:] ¦ zs = [u, 2.0, 3.0, 4.0] ;; «del zs[i:3]→zs = zs[:i] + zs[3:]» ;; zs
if k != key ¦ d = dict(a=u, b=2) ;; «del d["a"]→d = {n: d[n] for n in d if n != "a"}» ;; len(d), d["b"]
NamedTuple outside ¦ «class Pair(NamedTuple): low: float; high: float ;; →»Pair(u, 2).low
Return the value ¦ «global total ;; →»total = u ;; total
Use a `for` statement ¦ t = 0 ;; «[t := t + z for z in x]→for z in x: t += z» ;; t
Define it outside ¦ «@capped ;; @capped ;; def square_of(z): return z * z ;; →»square_of(u)
Move it there ¦ t = 0 ;; def f(): ;; « if u: nonlocal t→ nonlocal t» ;;  t = 1 ;; f() ;; t
Use integers ¦ «b"a"[0]→97»
Fill a list ¦ sum(«counting(i)→[i]»)
Format it in a print ¦ «text = f"{u:.0f}"→print(f"{u:.0f}")» ;; u
Assign it first ¦ «print(z := u)→z = u ;; print(z)» ;; z
a list as its stack ¦ «t = fall(i)→t, todo = 0, [i] ;; while todo: n = todo.pop(); t += n; n and todo.append(n - 1)» ;; t
make the function outside ¦ «adder(2)→ADD_TWO»(u)
as an argument ¦ «adder(i)(u)→stepped(u, i)»
Assign it first ¦ «→z = 0 ;; »for _ in range(i): z += 1 ;; z
statement of its own ¦ «x * 2 + bump(x)→z = x * 2 ;; z + bump(x)»
same form on every path ¦ z = x if i == 1 else «0→np.zeros(4)» ;; np.sum(z)
"""
CLASSES = """
each method as a function ¦ «w = Walker(u) ;; w.step(2) ;; w.at→at = u ;; at = stepped(at, 2) ;; at»
Keep the numbers in variables ¦ «j = Job(u, 1.0) ;; j.time += 1 ;; j.time→t = u ;; t += 1 ;; t»
Write those as functions ¦ «Pair(u, 2).width()→width(Pair(u, 2))»
Use its full name ¦ s = SETTINGS ;; «s→SETTINGS».rate * SETTINGS.size
Make it a plain number ¦ «ANGLE + u→(PLAIN_ANGLE + u) % 1»
Use its fields by name ¦ Money(u)«[0]→.cents»
Compare its fields ¦ «Money(u) <= Money(1.0)→Money(u).cents <= Money(1.0).cents»
Compare their fields ¦ «Plain(u, 1.0) == UNIT→(u, 1.0) == (UNIT.x, UNIT.y)»
Compare its fields ¦ v = Vec(u, u) if i == 1 else None ;; «v is not None and v == UNIT or [v][0] == None→v is None or v.x == UNIT.x»
float(...) around ¦ «x[0]→float(x[0])» * Vec(u, u)
a tuple of its fields ¦ len({«Vec(u, 1.0)→(u, 1.0)»})
Use `//` and `%` ¦ «divmod(Vec(u, u), 2)→u // 2, u % 2»
Use strings on both sides ¦ «Kind.A→"b"» == "a"
Use `==` ¦ (Kind.A if i == 1 else Kind.B) «is→==» Kind.A
Compare it with `==` ¦ «Kind.A[0] == "a"→Kind.A == Kind.A»
outside the model ¦ «(COUNTS[0] | COUNTS[1])→COMBINED»["a"]
Test a number ¦ 1 if UNSET«→.size» and UNSET.size > 1 else 0
Make a list of one field ¦ js = [Job(u, 1.0)] ;; js.append(js[0]) ;; np.sum(«js→[j.time for j in js]»)
without the decorator ¦ «remembered(u)→(lambda z: z)(u)»
from a plain `def` ¦ «HALF(u)→pow(u, exp=0.5)»
Loop over an array's items ¦ «EACH(x)→[int(math.exp(z)) for z in x]»
Use a comprehension ¦ «np.vectorize(renamed)(x)→np.array([renamed(z) for z in x])»
Use a lambda ¦ f = «functools.partial(stepped, 2)→lambda z: stepped(2, z)» ;; f(u)
write `@` for its `*` ¦ «MATRIX * (MATRIX + 1)→PLAIN_MATRIX @ (PLAIN_MATRIX + 1)»
.compressed() ¦ «MASKED→VALID».mean()
Use a class of Python ¦ isinstance(Pair(u, u), «Pair→tuple»)
Test for None first ¦ z = u if i == 1 else None ;; «isinstance(z, float)→z is not None»
"""
NUMBERS = """
Use int(...) ¦ x[«u * 3→int(u * 3)»]
`//` in place of `/` ¦ x[4 «/→//» 2]
Use int(...) ¦ «u→int(u)» << 1, 0
Use int(...) ¦ ~«u→int(u)»
Use int(...) ¦ math.gcd(«4.0→int(4.0)», i)
Use `not` ¦ bool(«~→not »(i > 5))
Use `~` ¦ «-→~»(x[0] > 0)
convert one to int ¦ «(x[0] > 0)→int(x[0] > 0)» - (x[1] > 0)
Write `|` ¦ (x[0] > 0) «+→|» (x[1] > 0)
Write int(...) ¦ np.ravel(x[«i > 0→int(i > 0)»])[-1] > -9
Use a float ¦ i * «2→2.0» ** 64
or logarithms ¦ «math.log(u * 10**400)→math.log(u) + 400 * math.log(10)»
Scale, and round ¦ «round(u, i)→round(u * 10**i) / 10**i»
`.real` and `.imag` ¦ z = complex(u, 1) ;; «abs(2**z)→2**z.real»
`.real` and `.imag` ¦ z = complex(u, 1) ;; «abs(np.sqrt(z))→np.hypot(z.real, z.imag) ** 0.5»
`x = x op y` ¦ «x *= 1j→x = x * 1j» ;; x.imag
Start it in the wider type ¦ «→k = k.astype(float) ;; »for _ in range(i): k[0] = 1.0; k = k * u ;; k
a name of its own ¦ z = [1] ;; a = np.array(z) ;; a[0] = u ;; «z.append(u)→later = [*z, u]» ;; a
Make the array with that dtype ¦ a = np.zeros(4, «int→float») ;; a += x ;; a
Use np.iinfo ¦ np.«finfo→iinfo»(np.int8).max
"""
COLLECTIONS = """
np.array(...) around it ¦ «listed→np.array(listed)» * 1
list(...) for Python's ¦ «listed→list(listed)» + [u]
Annotate it as np.ndarray ¦ isinstance(«listed→data», float)
Use np.array(...) ¦ «[u, 1]→np.array([u, 1])» - 1
Use a comprehension ¦ «[[u] * 2] * 2→[[u] * 2 for _ in range(2)]»
Make both lists ¦ [u] + «(1,)→[1]»
Use a list ¦ «(u,)→[u]» * i
`x = x op y` ¦ zs = [u] ;; «zs *= 2→zs = zs * 2» ;; zs
Use a list ¦ zs = «(u,)→[u]» ;; zs.append(1) ;; zs
Use an array ¦ zs = «(u, u)→np.array([u, u])» ;; zs[0] = 1 ;; zs
Use a NumPy array ¦ zs = «[u, u]→np.array([u, u])» ;; zs[:1] = [1] ;; zs
Use a 2-D NumPy array ¦ zs = «[[u, 1], [2, 3]]→np.array([[u, 1], [2, 3]])» ;; zs[i - 1] = [5, 6] ;; zs
Use an array of a fixed size ¦ «zs = [[u], [u]] ;; zs[i - 1].append(1)→zs = np.full((2, 2), u) ;; zs[i - 1, 1] = 1» ;; zs[i - 1]
np.array_equal ¦ zs = [u] ;; zs.append(1) ;; «zs == [u, 1]→np.array_equal(zs, [u, 1])»
Use `is None` ¦ np.any(x «==→is» None)
Use a tuple of strings ¦ ("a" if i == 1 else "c") in «"ab"→("a", "b")»
numbers for codes ¦ zs = [u] ;; zs.append(«None→-1») ;; zs[0]
the same fields ¦ h = [(u, 1)] ;; heapq.heappush(h, (0.5,«→ 0»)) ;; h[0][0]
Use floats ¦ [1, 2, «2→2.0»**70][i]
`list(...)` of it ¦ zs = «SIZES→list(SIZES)» ;; zs[0] = 1 ;; zs
own = x.copy() ¦ own = TABLE«→.copy()» ;; own[0] = 0 ;; own
Write `.copy()` ¦ a = x«→.copy()» if i == 1 else np.zeros(4) ;; a[0] = x[1] ;; a, x[1]
Use an array, indexed ¦ «RATES→np.array([0, 0.5, 0.25])»[i]
Return a new dict ¦ «def f(d): d["a"] = 1; return d→def f(d): return {**d, "a": 1}» ;; e = dict(a=u) ;; f(e)["a"], len(e)
in list(...) ¦ d = dict(a=u) ;; v = «d.values()→list(d.values())» ;; d["a"] = u ;; sum(v)
append only what is `not in` ¦ «s = set(k)→s = [] ;; for z in k: z in s or s.append(z)» ;; sum(s)
Wrap it in list(...) ¦ g = «(z for z in x)→list(z for z in x)» ;; sum(g)
Wrap it in list(...) ¦ list(reversed(«zip(x, k)→list(zip(x, k))»))
keep your place with an index ¦ r = «reversed((u, 2))→list(reversed((u, 2)))» ;; 2 in r, sum(r«→[1:]»)
keep your place in it ¦ «g = iter(x) ;; next(g), next(g)→g = list(x) ;; g[0], g[1]»
Use a comprehension ¦ sum(«map(abs, x)→[abs(z) for z in x]»)
comprehension with `if` ¦ sum(«filter(lambda z: z > 0, x)→[z for z in x if z > 0]»)
Use a list comprehension ¦ list(zip(x, «(z for z in k)→[z for z in k]»))
Use a list ¦ «tuple→list»(z for z in x if z > 0)
Use a list or an array ¦ «tuple→list»(x[:i])
Use a list or an array ¦ len(«zip(x, k)→list(zip(x, k))»)
Use a range ¦ sum(z for z in «i→range(i)»)
Match the two ¦ a, b«→, _» = m[0] ;; a, b
Give the size ¦ len(list(itertools.combinations(x, «-2→2»)))
"""
ARRAYS = """
.any() ¦ 1 if «x > 0→(x > 0).any()» else 0
Unpack the tuple ¦ «t = divmod(x, 2) ;; t[0][0] = 9 ;; t[0]→q, _ = divmod(x, 2) ;; q[0] = 9 ;; q»
Index each axis ¦ m«.flat[4]→[1, 1]» = u ;; m
Assign a slice ¦ x[«0→:2»] = m[0, :2] ;; x
Drop one ¦ x[1«, 0→»]
Write `:` ¦ cube[..., 0, «...→:»]
must be a constant ¦ «x[::i]→x[::1] if i == 1 else x[::2]»
Use a constant ¦ «np.diff(x, i)→np.diff(x, 1) if i == 1 else np.diff(x, 2)»
Use such a one ¦ m.sum(axis=«2→1»)
Name each once ¦ m.sum(axis=(0, «0→1»))
Name each of them once ¦ m.transpose(1, «1→0»)
Check their lengths ¦ m + x«→[:3]»
np.float32 ¦ np.zeros(2, np.«float16→float32»)
Give integers ¦ np.arange(«0.0, 4.0, 2.0→0, 4, 2», dtype=int)
Keep the array ¦ m«.tolist()→»[1][i]
Give `axis` ¦ np.squeeze(m[None, :, :i]«→, axis=0»)
one for each axis ¦ np.roll(m, (1, 1«, 1→»), (0, 1))
.astype(int) ¦ np.take(x, (k / 1)«→.astype(int)»)
.astype(int) ¦ np.repeat(x, (k / 1)«→.astype(int)»)
.ravel() ¦ np.bincount(k.reshape(2, 2)«→.ravel()»)
as in [0.0] ¦ np.concatenate((«u→[u]», x))
Loop over the other axes ¦ «np.diagonal(cube, 0).T.T→[np.diagonal(cube[:, :, n]) for n in range(2)]»
loop over the other axes ¦ «np.linalg.det(cube)→[np.linalg.det(a) for a in cube]»
np.linalg.inv first ¦ np.linalg.matrix_power(«square, -2→np.linalg.inv(square), 2»)
a row, for each row ¦ np.linalg.solve(square, x«→[:3]»)
for each row ¦ «np.gradient(m)[1]→[np.gradient(row) for row in m]»
as sums ¦ «np.linalg.norm(m, 1)→abs(m).sum(axis=0).max()»
a loop for more axes ¦ «cube @ cube→[a @ a for a in cube]»
write the formula ¦ «np.cross(x[:2], x[2:])→x[0] * x[3] - x[1] * x[2]»
Use np.concatenate ¦ «np.insert(x, [1, 3], u)→np.concatenate((x[:1], [u], x[1:3], [u], x[3:]))»
Use a slice ¦ «np.pad(x, -1)→x[1:-1]»
Use a loop ¦ «np.add.at(m, k % 2, 1)→for n in k % 2: m[n] += 1» ;; m
Use a loop ¦ «np.quantile(x, [[0.2], [0.7]])→[np.quantile(x, q) for q in (0.2, 0.7)]»
Give a number, or edges ¦ np.histogram(x, «"sturges"→3»)[0]
Use 'stable' ¦ np.sort(x, kind=«"bubble"→"stable"»)
Use 'full' ¦ np.convolve(x, k, «"all"→"full"»)
Use 'left' ¦ np.searchsorted(np.sort(x), u, «"low"→"left"»)
Use 'xy' ¦ np.meshgrid(x, k, indexing=«"yx"→"ij"»)[0]
Use 'constant' ¦ np.pad(x, 1, «"edges"→"edge"»)
Use 'two-sided' ¦ stats.ttest_1samp(x, 0, alternative=«"more"→"greater"»).pvalue
Give `axis` ¦ np.average(m, weights=[1, 2]«→, axis=0»)
Give `axis` ¦ np.cumulative_sum(m«→, axis=0»)
Write it as a function ¦ «np.nanargmax(x)→max(range(4), key=lambda n: x[n])»
Use sums of sines ¦ «np.fft.fft(x)[1].real→(x * np.cos(np.arange(4) * np.pi / 2)).sum()»
norm.cdf(x, ...) ¦ stats.norm«(1, 2).cdf(u)→.cdf(u, 1, 2)»
"""
DRAWS = """
the same name ¦ «np.random→rng».normal()
Leave it out ¦ «np.random.seed(1) ;; →»u
Use the `rng` ¦ «np.random.default_rng()→rng».random()
draw from `rng` ¦ «OTHER→rng».random()
random_state=rng ¦ stats.norm.rvs(«→random_state=rng»)
Did you mean `normal` ¦ rng.«nromal→normal»()
loc, scale, size ¦ rng.normal(«mean→loc»=1)
or choose numbers ¦ rng.choice(«["a", "b"], 2→2, 2»)
Use rng.permutation ¦ «rng.shuffle(range(3))→rng.permutation(range(3))»
or rng.uniform ¦ rng.«integers(0, 3, dtype=float)→uniform(0, 3)»
np.float64 as the dtype ¦ rng.random(dtype=«int→np.float64»)
"""
TEAMS = """
Use `+=` ¦ t = 0.0 ;; for n in rng.parallel(4): «t = x[n] + t→t += x[n]» ;; t
Use `continue`, and a flag ¦ f = False ;; for n in rng.parallel(4): ;;  if x[n] > 0: f = True; «break→continue» ;; f
Set a flag ¦ f = False ;; for n in rng.parallel(4): ;;  if x[n] > 0: «return True→f = True» ;; f
Use `range` for the inner ¦ for n in rng.parallel(2): ;;  for j in «rng.parallel→range»(3): m[n, j] = j ;; m
or an array ¦ «for n in rng.parallel(4): z = k[n] ;; z→z = k * 0 ;; for n in rng.parallel(4): z[n] = k[n] ;; z[3]»
as 0 or 0.0 ¦ t = «np.uint8(0)→0» ;; for n in rng.parallel(4): t += «np.uint8(n)→n» ;; t
must stand directly ¦ t = 0 ;; for «_, n in enumerate(rng.parallel(3))→n in rng.parallel(3)»: t += n ;; t
emit after it ¦ for n in rng.parallel(1): «rng.emit(number=x[n])→x[n] = u ;; rng.emit(number=x[0])» ;; u
"""
# Whole models. After the words come the outputs, with their values in CPython.
OUTPUTS = """
Return numbers ¦ dict(a=1) ¦ return dict(a=«dict(b=1)→1»)
without slashes ¦ dict(a_b=1) ¦ return {"a«/→_»b": 1}
Rename one ¦ dict(z_real=1, z_imag=2, w=3) ¦ return {"z": 1 + 2j, "«z_real→w»": 3}
Fill np.zeros(n) ¦ dict(value=1) ¦ «a = [] ;; while rng.random() < 2 and not a: a.append(1)→a = np.zeros(1) ;; a[0] = 1» ;; return a
Give its loop an end ¦ dict(value=3) ¦ n = 0 ;; while «True→n < 3»: n += 1 ;; return n
use a loop in place ¦ dict(value=40000) ¦ «a = np.ones(40000) ;; return a.sum()→return sum(1 for _ in range(40000))»
Yield a number ¦ dict(value=1) ¦ while True: yield«→ 1»
Yield a here too ¦ dict(a=1) ¦ while True: yield dict(a=1); yield dict(«b→a»=2)
yield in a loop ¦ dict(value=1) ¦ while True: ;;  «yield from (1, 2)→for n in (1, 2): yield n»
statement of its own ¦ dict(value=1) ¦ while True: «z = →»yield 1
"""
