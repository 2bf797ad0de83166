"""Takes a function to another process, with all that it reaches."""

import hashlib
import pickle
from typing import Any, NamedTuple

import cloudpickle


class Packed(NamedTuple):
    content: bytes
    fingerprint: str  # equal, in any process, for objects that do the same


def pack(value: object) -> Packed:
    content = cloudpickle.dumps(value)
    return Packed(content, hashlib.sha256(content).hexdigest())


def unpack(content: bytes) -> Any:
    """This runs the user's code, so only a caller does it."""
    return pickle.loads(content)
