"""Programs whose meaning is easily mistaken. One after `!` must be refused."""

PRELUDE = """
class Vec(NamedTuple):
    x: float
    y: float
    def __add__(self, other): return Vec(self.x + other.x, self.y + other.y)
    def __radd__(self, other): return Vec(self.x + other, self.y + other)
    def __mul__(self, k): return Vec(self.x * k, self.y * k)
    __rmul__ = __mul__
    def __matmul__(self, other): return self.x * other.y
    def __neg__(self): return Vec(self.y, self.x)
    def __abs__(self): return math.hypot(self.x, self.y)
    def __bool__(self): return self.x > 0.5
    def __lt__(self, other): return self.y < other.y
    def __eq__(self, other): return self.x == other.x
    def __contains__(self, z): return self.x < z < self.y
    def __call__(self, t): return self.x + t * self.y

class Shifted(Vec):
    def __iadd__(self, other): return Shifted(self.x + 100, self.y)

class Plain(NamedTuple):
    x: float
    y: float

class Backwards(NamedTuple):
    x: float
    y: float
    def __getitem__(self, at): return self.y

@dataclasses.dataclass(order=True)
class Job:
    time: float
    size: float = dataclasses.field(compare=False)

@dataclasses.dataclass
class Money:
    cents: float
    def __add__(self, other): return Money(self.cents + other.cents + 1)
    def __gt__(self, other): return self.cents < other.cents

@functools.total_ordering
@dataclasses.dataclass
class Ranked:
    rank: float
    def __lt__(self, other): return self.rank > other.rank

class Angle(float):
    def __add__(self, other): return (float(self) + other) % 1
class Metres(float):
    pass
class Modular(int):
    def __mul__(self, other): return int(self) * other % 5
class Ring(list):
    def __getitem__(self, at): return list.__getitem__(self, at % len(self))
class Short(tuple):
    def __len__(self): return 1
class Doubling(dict):
    def get(self, key): return 2 * self[key]
class Kind(enum.Enum):
    A, B = "a", "b"
    def __str__(self): return self.value
class Level(enum.IntEnum):
    LOW, HIGH = 1, 2
class Odd(enum.IntEnum):
    ONE = 1
    def __add__(self, other): return 7
class Unset:
    def __bool__(self): return False
    size = 1
class Tenfold(np.ndarray):
    def __getitem__(self, at): return 10 * np.asarray(self)[at]

ANGLE, LENGTH, THREE, RING = Angle(0.9), Metres(2.5), Modular(3), Ring([1, 2])
SHORT, DOUBLING, UNSET, UNIT = Short((1, 2)), Doubling(a=1), Unset(), Vec(1.0, 0.0)
COUNTS = collections.Counter(a=5), collections.Counter(a=1)
MATRIX, MASKED = np.eye(2).view(np.matrix), np.ma.masked_equal([1.0, 9.0], 9)
TENFOLD, BY_COLUMNS = np.ones(2).view(Tenfold), np.asfortranarray(np.eye(2))

def capped(f):
    @functools.wraps(f)
    def wrapper(*args, **kwargs): return min(f(*args, **kwargs), 1.5) / 2
    return wrapper

@capped
@capped
def square_of(z, by=1): return by * z * z

@functools.lru_cache
def remembered(z): return z

@np.errstate(all="ignore")
def quietly(z): return z

@functools.singledispatch
def by_type(z): return z

def renamed(z): return -z
renamed.__name__, renamed.__module__ = "exp", "math"

def with_py_func(z): return 2 * z
with_py_func.py_func = renamed

EXP, LEAST, SUM = capped(math.exp), capped(min), capped(np.sum)
HALF, EACH = functools.partial(pow, exp=0.5), np.vectorize(math.exp, otypes=[int])
"""

CLASSES = """
    (Vec(u, 2.0) + Vec(3.0, 4.0))[0], 2 * Vec(u, 1.0), Vec(u, 1.0) * i, -UNIT, abs(Vec(u, 1.0))
    sum([Vec(u, 1.0), UNIT]), Vec(u, 2.0) @ Vec(3.0, 5.0), Vec(u, 2.0)(3), 0.5 in Vec(u, 1.0)
    v = Vec(0.0, u) ;; for _ in range(i): v += UNIT ;; w = Shifted(u, u) ;; w += v ;; v, w
    bool(Vec(u, 1.0)), not Vec(0.0, 1.0), Vec(u, 1.0) == Vec(u, 2.0), Vec(u, 1.0) != Vec(u, 2.0)
    a, b = Vec(1.0, u), Vec(0.0, 1.0) ;; a < b, a > b, a <= b, min(a, b), max(a, b), a in [b, UNIT]
    vs = [Vec(float(z), float(-z)) for z in x] ;; vs.sort() ;; vs[0] + vs[i], min(vs)
    np.add(Vec(u, 1.0), 1), np.dot(Vec(u, 1.0), UNIT), Plain(u, 1.0) + Plain(2.0, 3.0)
    Job(u, 1.0) == Job(u, 2.0), Job(u, 1.0) < Job(u, 2.0), Job(u, 1.0) == (u, 1.0)
    h = [Job(u, 3.0)] ;; heapq.heappush(h, Job(0.5, 1.0)) ;; heapq.heappop(h).size
    (Money(u) + Money(2.0)).cents, Money(u) > Money(1.0), max(Money(u), Money(1.0)).cents
    isinstance(Money(u), tuple), isinstance(Money(u), Money), Ranked(u) < Ranked(1.0)
    LENGTH * 2, Level.HIGH + i, (Kind.A if u < 0.5 else Kind.B) == Kind.A, bool(Kind.A)
    Ranked(u) >= Ranked(1.0)
    ! Backwards(u, 1.0)[0]
    ! Money(u) * 2
    ! Money(u)[0]
    ! len(Money(u))
    ! divmod(Vec(u, u), 2)
    len({Vec(u, 1.0), Vec(u, 2.0)})
    ! ANGLE + u
    ! THREE * i
    ! RING[i]
    ! len(SHORT)
    ! DOUBLING.get("a")
    (COUNTS[0] | COUNTS[1])["a"]
    ! Odd.ONE + i
    ! Kind.A == "a"
    UNSET.size if UNSET else 0
"""
DECORATORS = """
    EXP(u), LEAST(u, 3), SUM(x), square_of(u, by=4), renamed(u), with_py_func(u)
    remembered(u)
    ! quietly(u)
    ! by_type(u)
    HALF(u)
    ! EACH(u)
"""
ARRAYS = """
    c = np.ascontiguousarray(m[:, 0]) ;; c *= 10 ;; r = np.ascontiguousarray(m[0]) ;; r += 1 ;; m, c
    c = np.ascontiguousarray(m.T) ;; m[0, 0] = 9 ;; c, np.ascontiguousarray(u).shape
    a = np.asarray(x if u < 2 else None) ;; a[0] = 9 ;; x
    a = x[::2].ravel() ;; a[0] = 9 ;; b = m.ravel() ;; b[0] = 9 ;; m.flatten()[1] = 9 ;; x, m
    a = m.T.copy() ;; a.ravel()[1] = 9 ;; a
    a = np.float64(x).copy() ;; a[0] = 9 ;; b = np.float64(k) ;; b[0] = 9 ;; x, k
    d = dict(a=u, b=1.0) ;; for key, z in d.items(): d[key] = 2 * z ;; list(d.values())
    ! a = np.float64(x) ;; a[0] = 9 ;; x
    ! a = m.T * 2 ;; b = a.ravel() ;; b[1] = 9 ;; a
    ! a = np.copy(BY_COLUMNS) ;; b = a.reshape(-1) ;; b[1] = 9 ;; a
    d = dict(a=u) ;; v = d.values() ;; d["a"] = 2.0 ;; sum(v)
    ! t = divmod(x, 2) ;; t[0][0] = 9 ;; t[0]
    ! MATRIX * MATRIX
    ! MASKED.sum()
    ! np.sum(MASKED)
    ! TENFOLD[0]
"""
ITERATORS = """
    back = reversed([1, 2, i]) ;; 10 * sum(back) + sum(back)
    z = zip(x, k) ;; sum(a * b for a, b in z), len(list(z))
    e = enumerate((u, 2.0)) ;; [a for a, _ in e], len([a for a, _ in e])
    p = itertools.pairwise(x) ;; a = itertools.accumulate(k) ;; len(list(p)), max(a), sum(a)
    r = reversed((u, 2.0)) ;; a, b = r ;; a, b, len(tuple(r)), bool(zip((), ()))
    ! r = reversed([1, 2, i]) ;; 2 in r, sum(r)
    ! r = reversed([1, 2]) ;; [sum(r) for _ in range(i)]
    ! r = reversed([1, 2]) ;; list(zip(r, r))
    ! r = zip((1, 2), (3, 4)) ;; for a in r: break ;; list(r)
    ! len(reversed([1, 2]))
    g = (z for z in x) ;; sum(g) + sum(g)
    g = map(abs, x) ;; sum(g) + sum(g)
    g = filter(None, x) ;; sum(g) + sum(g)
    g = iter(x) ;; sum(g) + sum(g)
    g = itertools.product(x, x) ;; len(list(g)) + len(list(g))
"""
LATER_TYPES = """
    t = 0 ;; for z in x: t += z ;; a = np.array([t, t]) ;; a[0] = 0.5 ;; a
    z = [1, 2] ;; a = np.array(z) ;; a[0] = 7 ;; z.append(u) ;; b = np.array(z) ;; b[0] = u ;; a, b
    t = 0 ;; for z in k.astype(np.int8): t += z; t += u ;; t
    for z in (1, 0.5): a = np.full(2, z); a[0] = u ;; a
    a = k ;; for _ in range(i): a = a * u ;; b = a.copy() ;; b[0] = 0.5 ;; b
    ! zs = [1, 2] ;; a = np.array(zs) ;; a[0] = u ;; zs.append(u) ;; a
    ! zs = [1, 2] ;; a = np.zeros_like(zs) ;; zs.append(u) ;; a[0] = u ;; a
    ! zs = [1, 2] ;; a = np.full(2, zs[0]) * 2 ;; zs.append(u) ;; a[0] = u ;; a
    ! zs = [True] ;; a = np.array(zs) ;; zs.append(2) ;; a[0] = 5 ;; a
    ! zs = [np.uint8(200)] ;; a = zs[0] + 100 ;; zs.append(u) ;; a
    ! zs = [1, 2] ;; whole = isinstance(zs[0], int) ;; zs[1] = u ;; whole
    ! zs = [True, False, True, True] ;; a = x[np.array(zs)].sum() ;; zs[0] = 2 ;; a
    ! zs = [True] ;; a = ~np.array(zs) ;; zs.append(2) ;; a
    ! for _ in range(i): k[0] = u; k = k * 1.0 ;; k
    ! t = 0 ;; for _ in range(i): t = np.full_like([t], u)[0] + 0.5 ;; t
    ! a = x > 0 ;; for _ in range(i): a = (a + a) * 1 ;; a
"""
LISTS = """
    list(listed) + [u], np.array(listed) * 2, listed + data, sum(listed), data + data
    h = [(u, "b", 0)] ;; heapq.heappush(h, (u, "a", 1)) ;; e = heapq.heappop(h) ;; e[1] == "a", e[2]
    listed + listed
    listed + [u]
    listed * 2
    listed[:1] + listed[1:]
    listed == [1.0, 2.0]
"""
