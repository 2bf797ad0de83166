"""Random programs over the subset of Python that models may use. Each statement has one line."""

import random
import re
from contextlib import contextmanager

from support.programs.grammar import (
    ARGUMENTS,
    BRANCHES,
    LEAVES,
    MISFITS,
    SHOWN,
    SIZED,
    STARTS,
    STATEMENTS,
    WORDS,
)

_PART = re.compile(r"\{(\w+)\}")
_COLLECTIONS = re.compile(r"\{(inner_)?(ints|floats|mask|grid|span|list|rows|path|pairs)")
_ONLY_INTEGERS = re.compile(r"\{(?!int\b|int_|small|index|nonzero|bool|optional|\d|call)")


def _indented(lines):
    return [f"    {line}" for line in lines]


class _Function:
    def __init__(self, program, given=()):
        self.program, self.random = program, program.random
        self.variables = dict(given)  # their kinds, by name
        self.given = set(self.variables)
        self.loop_variables, self.callable = [], []
        self.loops = 0

    def name(self, kind):
        name = f"{kind}_{self.random.randrange(3 if kind == 'int' else 2)}"
        self.variables[name] = kind
        return name

    @contextmanager
    def reading(self, *names):
        before, self.loop_variables = self.loop_variables, [*self.loop_variables, *names]
        yield
        self.loop_variables = before

    def part(self, kind, depth):
        if kind.startswith("inner_"):
            with self.reading("item", "item"):
                return self.part(kind.removeprefix("inner_"), depth)
        if kind == "int_read":
            return self.random.choice([*self.loop_variables, self.name("int")])
        if kind.endswith("_name"):
            return self.name(kind.removesuffix("_name"))
        if kind == "call":
            return self.filled(self.random.choice(self.callable or ["{int}"]), depth)
        if kind in WORDS:
            return self.any_of(WORDS[kind], 0)
        if self.program.confusion and self.random.random() < self.program.confusion:
            return f"({self.any_of(MISFITS, 0)})"
        deeper = depth > 0 and self.random.random() < 0.7
        return self.any_of((BRANCHES if deeper else LEAVES)[kind], depth - 1)

    def filled(self, template, depth=2):
        parts = []

        def replacement(match):
            parts.append(parts[int(match[1])] if match[1].isdigit() else self.part(match[1], depth))
            return parts[-1]

        return _PART.sub(replacement, template)

    def any_of(self, templates, depth=2):
        return self.filled(self.program.pick(templates), depth)

    def block(self, depth, size=3):
        count = self.random.randint(1, size)
        return [line for _ in range(count) for line in self.statement(depth)]

    def statement(self, depth):
        if depth > 0 and self.random.random() < 0.4:
            return self.random.choice((self.branch, self.branch, self.for_loop, self.while_loop))(
                depth - 1
            )
        if self.random.random() < (0.2 if self.loops else 0.03):
            leave = self.random.choice(["return {int}", *["break", "continue"] * 3 * self.loops])
            return [self.filled(f"if {{bool}}: {leave}", 1)]
        return [self.any_of(STATEMENTS, self.random.randint(1, 3))]

    def otherwise(self, depth, chance):
        return ["else:", *_indented(self.block(depth))] if self.random.random() < chance else []

    def branch(self, depth):
        lines = []
        for word in ("if", "elif")[: self.random.choice((1, 1, 2))]:
            lines += [self.filled(f"{word} {{bool}}:"), *_indented(self.block(depth))]
        return lines + self.otherwise(depth, 0.5)

    def loop(self, head, names, depth, first=()):
        self.loops += 1
        with self.reading(*names):
            body = [*first, *self.block(depth, 4)]
        self.loops -= 1
        return [head, *_indented(body), *self.otherwise(depth, 0.2)]

    def for_loop(self, depth):
        i, j = f"i{self.loops}", f"j{self.loops}"
        head, names = self.random.choice(
            [
                *[(f"for {i} in {{items}}:", [i])] * 4,
                ("for {int_name} in {items}:", []),
                (f"for {i}, {j} in enumerate({{items}}):", [i, j]),
                (f"for {i}, {j} in zip({{items}}, {{items}}):", [i, j]),
            ]
        )
        return self.loop(self.filled(head), names, depth)

    def while_loop(self, depth):
        turn, most = f"turn{self.loops}", self.random.randint(2, 6)
        first = [f"{turn} += 1"]
        test = self.random.choice([f"{turn} < {most}", f"{{bool}} and {turn} < {most}", "True"])
        first += [f"if {turn} > {most}: break"] * (test == "True")
        return [f"{turn} = 0", *self.loop(self.filled(f"while {test}:"), [turn], depth, first)]

    def closure(self):
        inner = _Function(self.program)
        inner.variables, inner.loop_variables = self.variables, ["x"]
        lines = [inner.filled("{int_name} ^= {int}", 1), inner.filled("return {int}", 1)]
        self.callable.append("inner({int})")
        return ["def inner(x):", *_indented([f"nonlocal {lines[0].split()[0]}", *lines])]

    def lines(self, head, depth, size):
        body = self.closure() if self.random.random() < 0.25 else []
        for _ in range(size):
            body += self.statement(depth)
        shown = [n for n in self.variables if self.random.random() < 0.8]
        body += [SHOWN[self.variables[name]].replace("@", name) for name in shown]
        body.append(self.filled("return {int}", 1))
        starts = [
            self.any_of(STARTS[kind]).replace("@", name)
            for name, kind in self.variables.items()
            if name not in self.given
        ]
        return [head, *_indented(starts + body), "", ""]


class _Program:
    def __init__(self, seed, confusion=0.0):
        self.random, self.confusion = random.Random(seed), confusion
        self.daring = self.random.choice((0.02, 0.1, 0.5))
        # Arrays hide their items' ranges, so some programs keep to what the analysis can follow.
        self.shunned = self.random.choice((None, None, _COLLECTIONS, _ONLY_INTEGERS))

    def pick(self, templates):
        while True:
            template = self.random.choice(templates)
            rare = template.startswith("?") and self.random.random() > self.daring
            off_topic = self.is_shunned(template) and self.random.random() > 0.03
            if not (rare or off_topic):
                return template.removeprefix("?")

    def text(self, lines):
        return "\n".join(lines).replace("SIZED", f"np.{self.random.choice(SIZED)}") + "\n"

    def is_shunned(self, template):
        plain = _PART.sub(lambda part: "" if part[1] in WORDS else part[0], template)
        return self.shunned and self.shunned.search(plain)


def program(seed):
    """The text of `program_SEED`, which returns an integer and emits what else it has found."""
    made, lines = _Program(seed), []
    main = _Function(made)
    if made.random.random() < 0.4:
        given = {"int_0": "int", "float_0": "float"}
        head = f"def helper_{seed}({ARGUMENTS}, int_0, float_0=0.25):"
        lines += _Function(made, given).lines(head, 1, 2)
        main.callable += [
            f"helper_{seed}({ARGUMENTS}, {rest})" for rest in ("{int}", "{int}, float_0={float}")
        ]
    lines += main.lines(f"def program_{seed}({ARGUMENTS}):", 2, made.random.randint(3, 6))
    return made.text(lines)


def ill_typed_program(seed):
    """A short one, some of whose parts are of the wrong kind."""
    made = _Program(seed, confusion=0.3)
    made.shunned, made.daring = None, 1
    return made.text(_Function(made).lines(f"def program_{seed}({ARGUMENTS}):", seed % 2, 1))
