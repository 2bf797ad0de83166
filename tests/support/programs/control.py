"""Programs with generators, exceptions and patterns. One that starts with `!` is refused."""

# ruff: noqa: E501

PRELUDE = """
import statistics
import contextlib, logging, operator, sys, time, warnings

class Ruined(Exception): pass
class Broke(Ruined, ValueError): pass

@dataclasses.dataclass
class Point:
    x: float
    y: int

class Kind(enum.Enum):
    A = 1
    B = 2

LOG, AT_LEAST = logging.getLogger("model"), functools.partial(max, 0.5)

def walk(rng, n):
    at = 0
    for _ in range(n):
        at += rng.normal()
        yield at

def naturals(n=0):
    while True:
        yield n
        n += 1

def both(a, b):
    yield a
    yield b

def until(items, limit):
    for item in items:
        if item > limit:
            return
        yield item

def twice(items):
    yield from items
    yield from items

def logged(log):
    for n in range(3):
        log.append(n)
        yield n

def scaled(items, by): return (by * z for z in items)
def total_of(items): return sum(items)

def inverse(n): return 1 / n
def positive(z):
    if z < 0:
        raise ValueError(f"{z} is negative")
    return z

def careful(items):
    for n in items:
        try:
            yield 1 / int(n - 1)
        except ZeroDivisionError:
            yield -1.0

def tidy(log, n):
    try:
        if n == 1:
            return x_of(log)
        log.append(1 // (n - 2))
    finally:
        log.append(5)
    return 0

def x_of(log): return len(log)
"""

GENERATORS = """
sum(walk(rng, i + 2)), list(walk(rng, 3)), max(walk(rng, 2))
t = 0 ;; for n in naturals(i): ;;  if n % 2: continue ;;  if n > 7: break ;;  t += n * u ;; t
for n, z in enumerate(walk(rng, 9), 1): ;;  if abs(z) > 1: return n, z ;; 0, 0.0
[a * b for a in both(u, i) for b in both(a, 2) if b != 1]
a, b = both(u, x) ;; c, d = walk(rng, 2) ;; a, b, c, d, max(*both(u, 0.5))
a, b = until(k, 2) ;; a, b
zs = [] ;; for z in twice(x): zs.append(z) ;; for z in both(1, 2): zs.append(z) ;; zs
g = until(naturals(), i + 1) ;; sum(g), sum(g)
log = [] ;; g = logged(log) ;; log.append(7) ;; for n in g: ;;  log.append(-n) ;;  if n == i: break ;; log
g = twice(x) ;; x[0] = 5 ;; g2 = twice(x * 2) ;; x[1] = 6 ;; list(g), list(g2)
for z in until(x, 0): ;;  if z < -1: break ;; else: z = 9 ;; z
c = 2 ;; g = (c * z for z in x) ;; c = u ;; sum(g)
total_of(z * u for z in x), list(scaled(x, u)), sum(scaled(scaled(k, 2), i)), tuple(scaled((1, 2), u))
t = 0 ;; def g(): ;;  yield t ;;  yield t ;; for z in g(): t += z + u ;; t
sum(twice(z for z in x))
g = naturals() ;; any(z > 2 for z in g), any(z > 2 for z in g)
def g(a): ;;  for _ in range(3): a = a + 1; a[0] = 0; yield a ;; np.array(list(g(x)))
def g(): ;;  for _ in range(3): x[0] += 1; yield x ;; np.array(list(g()))
def f(): x[0] += 1; return x ;; np.array([f() for _ in range(6)])
g = walk(rng, 2) ;; [sum(g) for _ in range(i + 5)]
a = x ;; g = twice(a) ;; if i == 1: a = np.zeros(4) ;; a[0] = 1 ;; list(g)
"""

EXCEPTIONS = """
try: from math import sqrt as root ;; except ImportError: pass ;; root(u)
! try: import no_such_module as math ;; except ImportError: u = 0 ;; u + math.pi
try: z = u / (i - 1) ;; except ZeroDivisionError: z = -1 ;; z
z = 0 ;; try: z = 1; z += i % (i - 1); z = 7 ;; except ArithmeticError: z += 10 ;; else: z += 100 ;; z
try: z = inverse(i - 1) + positive(x[0]) ;; except ValueError: z = 5 ;; except (KeyError, ZeroDivisionError): z = 6 ;; z
try: z = inverse(i - 1) + positive(x[0]) ;; except ValueError: z = 5 ;; z
try: ;;  try: z = inverse(i - 1) + positive(x[0]) ;;  except Exception: u += 1; raise ;; except ValueError: z = 5 ;; z, u
try: ;;  try: z = inverse(i - 1) ;;  except ZeroDivisionError: z = positive(x[0]) ;;  else: z = positive(x[1]) ;; except ValueError: z = 9 ;; z
try: z = x[i + 2] + m[i, 0] + [1, 2][i] ;; except LookupError: z = 0 ;; z
zs = [u] ;; try: zs[i - 1] += 1; zs[1] = 3 ;; except IndexError: pass ;; zs
try: z = math.sqrt(x[0]) + math.exp(1000 * x[1]) + math.log(x[2], 2) ;; except ValueError: z = 1 ;; except OverflowError: z = 2 ;; z
try: z = max(v for v in x if v > 1) + list(k).index(2) ;; except ValueError: z = 0 ;; z
try: assert u < 0.5, f"{rng.random()}"; z = 1 ;; except AssertionError: z = rng.random() ;; z
try: raise KeyError(rng.random()) ;; except: z = rng.random() ;; z
try: print(1 / (i - 1)); z = 0 ;; except ZeroDivisionError: z = 1 ;; z
n = t = 0 ;; try: ;;  while True: n += 1; t += positive(rng.normal() + 1) ;; except ValueError: pass ;; n, t
t = 0 ;; for n in k: ;;  try: ;;   if n == 1: continue ;;   if n == 3: break ;;   t += 1 ;;  finally: t += 10 ;; t
log = [0] ;; try: z = tidy(log, int(k[0])) ;; except ZeroDivisionError: z = -1 ;; z, log
def f(): ;;  try: return u ;;  finally: ;;   if i == 1: return 2.0 ;; f()
t = 0 ;; try: ;;  for z in careful(k): t += 1 / (z - 1) ;; except ZeroDivisionError: t += 100 ;; t
t = 0 ;; try: ;;  for z in (inverse(int(n) - 2) for n in k): t += z ;; except ZeroDivisionError: t -= 50 ;; t
try: zs = [inverse(int(n) - 2) for n in k] ;; except ZeroDivisionError: zs = [] ;; zs
a = x ;; try: a = a * 2; positive(x[0]); a = a + 1 ;; except ValueError: pass ;; a
z = 3 ;; with contextlib.suppress(ZeroDivisionError, KeyError): z = 4; z = 1 // (i - 1) ;; z
with warnings.catch_warnings(): z = u ;; z
try: z = u ;; except Exception: z = open("file") ;; z
try: ;;  if i == 1: raise Broke("at", u) ;;  if u < 0.5: raise Ruined ;;  z = 0 ;; except ValueError as e: print(e); z = 1 ;; except Ruined: z = 2 ;; z
try: ;;  try: z = inverse(i - 1) ;;  except Exception as e: print(f"{e!r}", str(e)); raise e ;; except ZeroDivisionError: z = 7 ;; z
h = [u] ;; try: z = h.pop(); z += heapq.heappop(h) ;; except IndexError: z += 1 ;; z, len(h)
z = 2 * u ;; del u ;; z
if i == 1: del u ;; u
! try: z = np.exp(u) ;; except FloatingPointError: z = 0 ;; z
! try: ;;  with np.errstate(all="raise"): z = np.exp(u) ;; except Exception: z = 0 ;; z
! try: z = inverse(i - 1) ;; except Exception as e: z = len(e.args) ;; z
! try: import absent; z = 1 ;; except ImportError: z = 0 ;; z
! def g(): ;;  try: yield 1 ;;  finally: x[0] = 1 ;; any(g()), x
! with warnings.catch_warnings(action="error"): z = u ;; z
"""
# CPython raises nothing here, or something that a kernel cannot be sure of.
NOT_CAUGHT = """
z = x[0] / (i - i)
z = np.sqrt(-u)
z = 1 / statistics.median(x - x)
z = (i + 1) * 2**62
z = math.pow(0, -i)
z = x[k + 4].sum()
z = np.zeros(i * 10**7)[i]
"""

FUNCTIONAL = """
list(map(abs, x)), sum(map(lambda a, b: a * b, x, k)), max(map(inverse, k)), tuple(map(float, (i, 2)))
np.array(list(map(positive, k * 2))) + x, list(map(lambda z: z + rng.random(), walk(rng, 3)))
g = map(abs, x) ;; sum(g), sum(g)
list(filter(lambda z: z > 0, x)), list(filter(None, k - 1)), list(itertools.takewhile(lambda n: n < i + 2, naturals()))
f = functools.partial(both, b=u) ;; g = functools.partial(max, i, 1.5) ;; list(f(1)), list(f(1, b=2)), g(u)
rows = [(z, n) for z, n in zip(x, k)] ;; max(rows, key=operator.itemgetter(1, 0)), operator.itemgetter(i)(x)
operator.attrgetter("real", "imag")(complex(u, i)), operator.lt(u, 0.5), operator.neg(x)
next((z for z in x if z > 0), -1), next(iter(k)), next(walk(rng, 5)), rng.random(), next(n for n in naturals() if n > i)
try: z = next(z for z in x if z > 0.5) ;; except StopIteration: z = -1 ;; z
list(zip(walk(rng, 9), k[:i])), rng.random(), list(zip(range(i), walk(rng, 9), x)), rng.random()
list(zip(itertools.count(i, 2), x)), list(zip(x, itertools.repeat(u))), list(zip(itertools.cycle((1, u)), range(5)))
list(itertools.chain(x, [1], walk(rng, i))), list(itertools.chain.from_iterable(m)), list(itertools.repeat(u, i))
list(itertools.islice(walk(rng, 9), i)), list(itertools.islice(walk(rng, 9), i, 6, 2)), list(itertools.islice(x, 2, None)), rng.random()
list(itertools.permutations(k[:3])), sum(a - 2 * b for a, b in itertools.permutations(x, 2))
rows = [(u, 0)] ;; for n in range(i): rows.append((x[n], n)) ;; a, b = zip(*rows) ;; a, b[-1] // 1, sum(a)
a, b = zip(*[(1, u), (i, 3.0)]) ;; c, d = zip(*((z, -z) for z in walk(rng, i))) ;; a, b, c, d
logging.debug("%s", rng.random()) ;; time.sleep(0) ;; warnings.simplefilter("ignore") ;; rng.random()
! warnings.filterwarnings("error") ;; u
functools.reduce(operator.mul, x), functools.reduce(lambda a, b: 2 * a - b, k, i), functools.reduce(operator.add, m)
LOG.debug("%s", rng.random()) ;; sys.stdout.write("") ;; sys.stdout.flush() ;; logging.getLogger().debug(u) ;; AT_LEAST(u)
f = functools.partial(lambda: rng.random()) ;; print(f()) ;; f()
t = 0 ;; [t := t + z for z in x], t, [y for z in x if (y := 2 * z) > 0], y, any((w := z) > 0 for z in x), w
! g = iter(x) ;; print(*g) ;; sum(g)
! next([u])
"""

PATTERNS = """
match int(k[0]): ;;  case 1 | 2 if u < 0.5: z = 1 ;;  case 2: z = 2 ;;  case n: z = n * u ;; z
z = 0 ;; match ["a", "b"][i - 1]: ;;  case "a": z = 1 ;;  case "c": z = 2 ;; z
match Kind.A if i == 1 else Kind.B: ;;  case Kind.A: z = 1 ;;  case Kind.B: z = 2 ;; z
match (i, int(k[0])): ;;  case (1, n) | (n, 1): z = n ;;  case (_, _, _): z = -1 ;;  case (a, 3 as b): z = a + b ;;  case _: z = 0 ;; z
match [z for z in x if z > 0]: ;;  case []: z = 0 ;;  case [a]: z = a ;;  case [a, *rest, b]: z = a - b + sum(rest) ;; z
match u if i == 1 else None: ;;  case None: z = -1 ;;  case float(v): z = v ;; z
match u < 0.5: ;;  case True: z = 1 ;;  case False: z = 2 ;; z
match i: ;;  case True: z = 1 ;;  case [_]: z = 2 ;;  case int(): z = 3 ;; z
match dict(a=i, b=u): ;;  case {"c": v}: z = 0 ;;  case {"a": 1, "b": v}: z = v ;;  case {}: z = 5 ;; z
match Point(u, i): ;;  case Point(v, 1): z = v ;;  case Point(x=v, y=n) if v > 0.5: z = n ;;  case _: z = 0 ;; z
t = 0 ;; for n in k: ;;  match n: ;;   case 1: continue ;;   case 2: break ;;  t += n ;; t
v = 9 ;; match i: ;;  case v if v > 1: pass ;; v
! match dict(a=i): ;;  case {"a": 1, **rest}: u = 1 ;; u
"""
