"""The random streams written again from their published definitions, with nothing of settled."""

import numpy as np

MASK = np.uint64(2**32 - 1)


def philox(key, sample, loop=0, element=0, rounds=10):
    sample, loop, element = np.broadcast_arrays(
        *(np.asarray(x, np.uint64) for x in (sample, loop, element))
    )
    words, keys = [sample & MASK, sample >> 32, loop, element], [key % 2**32, key >> 32]
    for _ in range(rounds):
        first, second = words[0] * np.uint64(0xD2511F53), words[2] * np.uint64(0xCD9E8D57)
        words = [
            second >> 32 ^ words[1] ^ keys[0],
            second & MASK,
            first >> 32 ^ words[3] ^ keys[1],
            first & MASK,
        ]
        keys = [(keys[0] + 0x9E3779B9) % 2**32, (keys[1] + 0xBB67AE85) % 2**32]
    return words


def first_words(key, sample, loop, elements):
    """Of each element of a team's loop. Their streams take fewer rounds than a sample's."""
    return next(sfc32(philox(key, sample, loop, np.arange(elements), rounds=7)))


def sfc32(state):
    a, b, c, counter = state
    while True:
        result = (a + b + counter) & MASK
        a, b, c, counter = (
            b ^ b >> 9,
            c * 9 & MASK,
            ((c << 21 | c >> 11) + result) & MASK,
            counter + 1 & MASK,
        )
        yield result


def uniform(words):
    nearest = words.astype(np.float32)
    truncated = np.where(
        nearest.astype(np.uint64) > words, np.nextafter(nearest, np.float32(0)), nearest
    )
    return ((truncated.astype(float) + 0.5) / 2**32).astype(np.float32)


def first_uniforms(key, count):
    """Of a `sample` model with one draw. Strands double in length at 2^18, 2^20 and so on."""
    words, first, length = [], 0, 1
    while first < count:
        last = 2**18 * length**2
        stream = sfc32(philox(key, np.arange(first, min(last, count), length)))
        words.append(np.stack([next(stream) for _ in range(length)], axis=1).ravel())
        first, length = last, 2 * length
    return uniform(np.concatenate(words)[:count])


def reversed_bits(words):
    return sum((words >> np.uint64(bit) & np.uint64(1)) << np.uint64(31 - bit) for bit in range(32))


def scrambled(points, key, replicate):
    """Of words by point and dimension: Burley's hash, with a stream for each 32 dimensions."""
    streams = sfc32(philox(key, replicate, 1, np.arange(0, points.shape[1], 32)))
    seeds = np.stack([next(streams) for _ in range(32)], axis=1).ravel()[: points.shape[1]]
    words = reversed_bits(points) + seeds & MASK
    for factor in (0x6C50B47C, 0xB82F1E52, 0xC7AFE638, 0x8D22F6E6):
        words ^= words * np.uint64(factor) & MASK
    return reversed_bits(words)
