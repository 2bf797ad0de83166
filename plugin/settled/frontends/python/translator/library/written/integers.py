"""The functions of whole numbers."""

from . import Number, elementwise, kind, np, require, written

_LARGEST_ROOT = 3037000499  # of an int64


def _whole(n: Number) -> Number:
    require(kind(n) != "f", "this must be an integer, and it is a float.")
    return n


def _natural(n: Number) -> int:
    if _whole(n) < 0:
        raise ValueError("this is not defined for a negative number")
    return int(n)


@elementwise("gcd")
def euclid(a: Number, b: Number) -> Number:
    a, b = _whole(a), _whole(b)
    while b:
        a, b = b, a % b
    return abs(a)


@written("gcd", "math")
def gcd(*integers: int) -> int:
    result = 0
    for n in integers:
        result = int(euclid(result, n))
    return result


@written("lcm", "math")
def lcm(*integers: int) -> int:
    result = 1
    for n in integers:
        result = abs(result // gcd(result, n) * int(n)) if n and result else 0
    return result


@written("isqrt", "math")
def isqrt(n: int, /) -> int:
    root = min(int(np.sqrt(np.float64(_natural(n)))), _LARGEST_ROOT)
    while root * root > n:
        root -= 1
    while root < _LARGEST_ROOT and (root + 1) * (root + 1) <= n:
        root += 1
    return root


@written("factorial", "math")
def factorial(n: int, /) -> int:
    return perm(n)


@written("perm", "math")
def perm(n: int, k: Number = None, /) -> int:
    n, k = _natural(n), _natural(n if k is None else k)
    result = int(k <= n)
    for i in range(k * result):
        result *= n - i
    return result


@written("comb", "math")
def comb(n: int, k: int, /) -> int:
    n, k = _natural(n), _natural(k)
    result = int(k <= n)
    for i in range(min(k, n - k)):
        shared = gcd(result, i + 1)  # so that only a result that is too large overflows
        result = result // shared * ((n - i) // ((i + 1) // shared))
    return result


@written("bit_count", "number")
def bit_count(n: Number, /) -> int:
    """Wegner's loop, which clears the lowest bit."""
    rest, count = abs(_whole(n)), 0
    while rest:
        rest, count = rest & (rest - 1), count + 1
    return count


@elementwise("bitwise_count")
def bitwise_count(x: Number) -> Number:
    return np.uint8(bit_count(x))


@written("bit_length", "number")
def bit_length(n: Number, /) -> int:
    rest, length = abs(_whole(n)), 0
    while rest:
        rest, length = rest >> 1, length + 1
    return length
