"""Generated models with one main loop. As a program: COUNT [FIRST [BACKEND]].

Each is run split and whole. The whole one also multiplies by `one`, which keeps the bits and hides
the patterns for which the translator has shortcuts.
"""

import os
import random
import re
import sys
import tempfile
from pathlib import Path

from support.python_models import sweep_of, write_python
from support.sweeps import fresh

_PARTS = {
    "real": ["x", "y"],
    "whole": ["k", "m"],
    "chance": ["0.1", "0.5", "p", "p", "1 - p", "0.0", "1.0", "math.nan", "2.0**-20"],
    "order": ["<", "<=", ">", ">="],
    "term": [
        *("rng.normal()", "rng.normal()", "rng.random()", "rng.exponential()", "p", "{real} * 0.5"),
        *("math.cos(6 * rng.random())", "math.log(rng.random())", "math.exp(-abs({real}))"),
        *("(rng.random() - 0.5) / ((rng.random() + 1) ONE)", "(rng.random() + 2) / (3.0 ONE)"),
        *("math.sqrt(abs({real}))", "({whole} & 3)", "(1.0 if {test} else -1.0)", "1 / (p + 1)"),
    ],
    "test": [
        *("rng.random() ONE {order} {chance}", "{chance} {order} rng.random() ONE") * 2,
        *("{real} {order} {term}", "{whole} & 1", "{whole} > 3", "({test} or {test})"),
        *("({test} and {test})", "not {test}", "-1 < {real} < 2", "flag"),
    ],
    "step": [
        *("{real} += {term}", "{real} = 0.5 * {real} - {term}", "x, y = y, x + {term}") * 2,
        *("{whole} += 1", "{whole} += 1 if {test} else -1", "k, m = m, (k + m) & 1023"),
        *("{real} = max({real}, {term})", "flag = bool({test})", "if {test}: {real} = {term}"),
        *("if {test}: break", "if {test} or {test}: break", "if {test}: continue"),
        *("if {test}: return outputs({real}, {whole}, True)", "if {test}: last = {real}"),
        "if last is not None: y = last",
    ],
    "heavy": [
        "rng.tally.visits.add({whole} % 4, rng.random())",
        "if rng.random() < 1e-4: rng.emit(at={real}, count={whole})",
        "cells[{whole} % 3] += {term}; y = cells[0]",
        "{whole} += int(rng.integers(3))",
        "for _ in range({whole} & 1): x += {term}",
    ],
    "head": [
        *("for _ in range(n):", "for _ in range(11):", "for m in range(int(rng.integers(9))):"),
        *("while rng.random() ONE < 0.8:", "while ({test}) and (turn := turn + 1) < 12:"),
        "while True:\n    turn += 1\n    if turn > n or rng.random() < 0.1: break",
    ],
}

_FRAME = """\
import math
import numpy as np
import settled

def outputs(x, k, early):
    return dict(x=x, k=k, early=early)

@settled.model(split=SPLIT, **{keys})
def model(rng, p=0.3, n=9, one=1.0):
    x, y, k, m, turn, flag, last = {start}, 1.0, 0, 1, 0, False, None
    cells = np.zeros(3)
{body}
    return outputs(x + y, k - m, flag)
"""


def _indented(text):
    return "\n".join(f"    {line}" for line in text.split("\n"))


def loop_program(seed):
    """Its text and its config. Seeds in a row go through the options in turn."""
    chooser = random.Random(seed)

    def filled(text):
        return re.sub(r"\{(\w+)\}", lambda part: filled(chooser.choice(_PARTS[part[1]])), text)

    steps = ["{step}"] * chooser.randint(2, 5) + ["{heavy}"] * (seed % 3 == 2) * 2
    chooser.shuffle(steps)
    body = filled("{head}\n") + _indented("\n".join(steps))
    body += chooser.choice(["", "", "\nelse:\n    x += {term}"])
    body = chooser.choice([body, body, f"if {{test}} or rng.random() < 0.9:\n{_indented(body)}"])
    body = chooser.choice(["", "if rng.random() < 0.1: return outputs(x, 0, True)\n"]) + body
    body += chooser.choice(["", "\nx += {term}", "\n{heavy}"])
    keys = {
        "precision": ("float32", "float64")[seed % 2],
        "tallies": {"visits": {"shape": [4]}},
        "outputs": {"x": {"histogram": {"min": -4, "max": 4, "bins": 16}}} if seed % 4 < 2 else {},
    }
    start = filled(chooser.choice(["0.0", "rng.normal()"]))
    config = {
        "sweep": {"p": [0.3, chooser.choice([0.0, 0.5, 1.0])]},
        "common_random_numbers": seed % 5 == 3,
        "stop": {"max_samples": chooser.choice([2**20 + 70_001, 2**20 + 70_001, 5003])},
    }
    return _FRAME.format(keys=keys, start=start, body=_indented(filled(body))), config


def split_and_whole(seed, backend):
    """The two digests, and the form that the translator chose when it was free to."""
    text, config = loop_program(seed)
    split = write_python(text.replace("SPLIT", "True").replace(" ONE", ""), f"split_{seed}.py")
    whole = write_python(text.replace("SPLIT", "False").replace("ONE", "* one"), f"whole_{seed}.py")
    digests = [fresh({"model": file, **config}, backend, 1).digest for file in (split, whole)]
    sweep = sweep_of(split, **config)
    flavour = sweep.experiment.flavour(sweep.points[0])
    return *digests, sweep.model.translation(flavour).form


def main(count, first="0", backend="cpu"):
    wrong = 0
    for seed in range(int(first), int(first) + int(count)):
        split, whole, form = split_and_whole(seed, backend)
        wrong += split != whole
        print(f"{seed}, as {form}: {'one digest' if split == whole else 'DIFFERENT'}", flush=True)
    return wrong


if __name__ == "__main__":
    os.chdir(folder := tempfile.mkdtemp())
    os.environ["SETTLED_CACHE_DIR"] = str(Path(folder, "compiled"))
    print(f"The models are kept in {folder}")
    sys.exit(bool(main(*sys.argv[1:])))
