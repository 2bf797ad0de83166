from pathlib import Path

import numpy as np

import settled


def read_code(matrix: Path):
    """The file has a row of zeros and ones for each check. All rows have as many ones."""
    parity = np.loadtxt(matrix, dtype=int)
    return {"checks": np.array([np.flatnonzero(row) for row in parity]), "n": parity.shape[1]}


@settled.model(prepare=read_code)
def ldpc(rng, checks, n, flip: float, iterations: int = 10):
    """Errors of a min-sum decoder on a binary symmetric channel"""
    # The code is linear, so it is enough to send zeros. A negative belief stands for a one.
    received = np.where(rng.random(n) < flip, -1.0, 1.0)
    belief = received.copy()
    messages = np.zeros(checks.shape)

    for _ in range(iterations):
        if all((belief[bits] < 0).sum() % 2 == 0 for bits in checks):
            break
        updated = received.copy()
        for check, bits in enumerate(checks):
            incoming = belief[bits] - messages[check]
            for i, bit in enumerate(bits):
                sign, least = 1.0, np.inf
                for j, other in enumerate(incoming):
                    if j != i:
                        sign *= np.sign(other)
                        least = min(least, abs(other))
                messages[check, i] = 0.75 * sign * least
                updated[bit] += messages[check, i]
        belief = updated

    wrong = belief < 0
    return {"block_error": wrong.any(), "bit_error": wrong.mean()}
