"""The table from which sobol.hpp reads unscrambled points."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

DIMENSIONS = 1024
INDEX_BYTES = 4
TABLE_KEY, TABLE_BYTES = "Sobol points", INDEX_BYTES * 256 * DIMENSIONS * 4

_BITS = 8 * INDEX_BYTES


def _directions() -> NDArray[np.uint32]:
    """By digit and dimension, with their bits reversed, as the scrambling wants them."""
    lines = (Path(__file__).parent / "sobol_directions.txt").read_text().splitlines()
    given = [list(map(int, line.split())) for line in lines if not line.startswith("#")]
    given.insert(0, [0] + [1] * _BITS)  # van der Corput's sequence
    polynomials = np.array([row[0] for row in given])
    degrees = np.array([len(row) - 1 for row in given])
    numbers = np.array([row[1:] + [0] * (_BITS + 1 - len(row)) for row in given]).T
    for digit in range(1, _BITS):
        later = np.flatnonzero(degrees <= digit)
        degree = degrees[later]
        number = numbers[digit - degree, later]
        for back in range(1, degree.max() + 1):
            taken = np.where(back <= degree, polynomials[later] >> np.abs(degree - back) & 1, 0)
            number ^= taken * numbers[digit - back, later] << back
        numbers[digit, later] = number
    directions = np.zeros((_BITS, DIMENSIONS), np.uint32)
    for bit in range(_BITS):
        places = np.arange(_BITS - bit)[:, None]
        directions[bit:] |= ((numbers[bit:] >> bit & 1) << places).astype(np.uint32)
    return directions


@cache
def sobol_table() -> NDArray[np.uint32]:
    """By a byte's place in the index, its value and the dimension. The order is Gray's."""
    steps = _directions()
    steps[1:] ^= steps[:-1].copy()
    table = np.zeros((INDEX_BYTES, 256, DIMENSIONS), np.uint32)
    for bit in range(8):
        table[:, 1 << bit : 2 << bit] = table[:, : 1 << bit] ^ steps[bit::8, None]
    return table
