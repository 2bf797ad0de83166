"""Random programs about objects and containers. As a program: COUNT [FIRST]."""

import random
import re
import sys

from support.programs import generated
from support.programs.grammar import ARGUMENTS
from support.programs.heap_grammar import DUMPS, FOUND, LOOPS, PRELUDE, STARTS, STATEMENTS

_PART = re.compile(r"\{([a-z_]+|\d)\}")
_ALWAYS = {"int", "bool", "key", "ints", "statement"}
_SIMPLE = [each for each in STATEMENTS if not re.match("if|for|try|match", each)]


def _kinds_in(template):
    return {part.removesuffix("_name") for part in _PART.findall(template) if not part.isdigit()}


class _Program:
    """It keeps to a few kinds, so that their variables meet often, and some stay off the heap."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.kinds = _ALWAYS | {*self.random.sample(sorted(STARTS), self.random.randint(2, 5))}
        if self.kinds & {"maybe", "nodes", "slots", "index", "agenda"}:
            self.kinds |= {"node", "maybe"}
        for kinds, needed in (({"arrays", "pair", "box"}, "array"), ({"index", "agenda"}, "label")):
            self.kinds |= {needed} if self.kinds & kinds else set()
        self.variables, self.is_starting = {}, False

    def name(self, kind):
        self.variables[name := f"{kind}_{self.random.randrange(2)}"] = kind
        return name

    def part(self, kind, depth):
        if kind.endswith("_name"):
            return self.name(kind.removesuffix("_name"))
        if kind == "statement":
            return self.any_of(_SIMPLE, 1)
        if self.is_starting:
            return self.any_of(STARTS[kind], 0)
        chance = self.random.random() if depth > 0 else 1
        can_be_found = any(_kinds_in(each) <= self.kinds for each in FOUND[kind])
        if kind not in STARTS or (chance < 0.4 and can_be_found):
            return self.any_of(FOUND[kind], depth - 1)
        if chance < 0.5:
            return self.any_of(STARTS[kind], depth - 1)
        if chance < 0.57:
            return self.filled(f"({{{kind}}} if {{bool}} else {{{kind}}})", depth - 1)
        return self.name(kind)

    def filled(self, template, depth):
        parts = []

        def replacement(match):
            parts.append(parts[int(match[1])] if match[1].isdigit() else self.part(match[1], depth))
            return parts[-1]

        return _PART.sub(replacement, template)

    def any_of(self, templates, depth):
        fitting = [each for each in templates if _kinds_in(each) <= self.kinds]
        weights = [3 if _kinds_in(each) - _ALWAYS else 1 for each in fitting]
        return self.filled(self.random.choices(fitting, weights)[0], depth)

    def block(self, head, depth):
        lines = [line for _ in range(self.random.randint(1, 3)) for line in self.statement(depth)]
        return [head, *(f"    {line}" for line in lines)]

    def statement(self, depth):
        chance = self.random.random()
        if depth and chance < 0.15:
            return self.block(self.any_of(LOOPS, 1), depth - 1)
        if depth and chance < 0.25:
            lines = self.block(self.filled("if {bool}:", 1), depth - 1)
            return lines + (self.block("else:", depth - 1) if chance < 0.2 else [])
        if chance < 0.5:
            kind = self.random.choice(sorted(self.kinds & STARTS.keys() - {"int"}))
            return [f"{self.name(kind)} = {self.part(kind, 2)}"]
        return self.any_of(STATEMENTS, 2).split(" ;; ")

    def lines(self):
        body = [line for _ in range(self.random.randint(6, 10)) for line in self.statement(2)]
        self.is_starting = True
        starts = [f"{name} = {self.part(kind, 0)}" for name, kind in self.variables.items()]
        dumps = [DUMPS[kind].replace("@", name) for name, kind in self.variables.items()]
        return ["start()", *starts, *body, *(f"see(rng, {each})" for each in dumps), "return clock"]


def program(seed):
    """The text of `program_SEED`, which ends by emitting all that its variables reach."""
    return "\n    ".join([f"def program_{seed}({ARGUMENTS}):", *_Program(seed).lines()]) + "\n"


def _plain_function(text, file, name):
    exec(compile(text, file, "exec"), names := {})
    return names[name]


# Whatever one program teaches the translator, it walks all of them again.
LANGUAGE = generated.Language(PRELUDE, program, _plain_function, per_model=1)

if __name__ == "__main__":
    sys.exit(generated.as_a_program(LANGUAGE))
