"""Programs with generators, exceptions and patterns. One that starts with `!` is refused."""

# ruff: noqa: E501

PRELUDE = """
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
! g = naturals() ;; any(z > 2 for z in g), any(z > 2 for z in g)
! g = walk(rng, 2) ;; [sum(g) for _ in range(i + 5)]
! a = x ;; g = twice(a) ;; if i == 1: a = np.zeros(4) ;; a[0] = 1 ;; list(g)
"""
