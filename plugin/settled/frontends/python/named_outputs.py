"""The outputs that a config or a decorator speaks of, before the model is known to have them."""

import re
from collections.abc import Iterable

from settled.calls.outputs.parts import SUMMARIES
from settled.frontends.python.keys import Keys
from settled.spec.config.schema import Config
from settled.spec.declaration.expression import CONTROLLED, VALUE_NAME

SUMMARY_NAME = re.compile(rf"(?<![\w.])(?:\w+\.)?(?:{'|'.join(SUMMARIES)})\([^()]*\)")


def named_outputs(config: Config, keys: Keys, params: Iterable[str]) -> set[str]:
    derived = (keys.derived if isinstance(keys.derived, dict) else {}) | (config.derived or {})
    names = {*keys.outputs, *(config.outputs or ())}
    names |= {*(config.stop.outputs or ()), *(config.stop.hits or ())}
    names |= {config.solve.output} if config.solve else set()
    for output, controls in (config.controls or {}).items():
        names |= {output, *controls}
    formulas = " ".join(map(str, derived.values()))
    names |= {*SUMMARY_NAME.findall(formulas), *VALUE_NAME.findall(SUMMARY_NAME.sub("", formulas))}
    for variant in config.variants or ():
        names = {name.removeprefix(f"{variant}.") for name in names}
    return {name.removesuffix(CONTROLLED) for name in names} - {*derived, *params, "pi", "e"}
