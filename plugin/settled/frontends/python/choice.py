"""Chooses between compiling a function and calling it in CPython."""

import os
from dataclasses import replace

from settled.calls.messages import SUMMARY
from settled.errors import NodeFault, SettledError
from settled.frontends.python.keys import Keys
from settled.frontends.python.named_outputs import SUMMARY_NAME, named_outputs
from settled.frontends.python.original import Original
from settled.frontends.python.translator.places import Refused
from settled.notes import note
from settled.plugins import load_plugin
from settled.spec.config.schema import Config
from settled.spec.model import Model
from settled.spec.points.arrays import Arrays

_DEFAULT = "SETTLED_ENGINE"
_MOST_OBJECTS = 32  # each needs a kernel, and CPython may be done before more are built
_FOR_A_SUMMARY = "the config asks for a list's summary"


def _wanted(config: Config, keys: Keys) -> str:
    default = Keys.parse({"engine": os.environ.get(_DEFAULT) or "auto"}, _DEFAULT)
    return str(config.engine or keys.engine or default.engine)


def _needing_kernels(config: Config, keys: Keys) -> list[str]:
    """What is asked for that only a compiled model can do.

    `math: fast` and `precision` only allow a kernel to be less exact, so CPython satisfies them.
    """
    asked = {
        "`sampler: sobol`": (config.sampler or keys.sampler) == "sobol",
        "`numerics: 1`": str(config.numerics or keys.numerics) == "1",
        "`execution.backend: gpu`": config.execution.backend == "gpu",
    }
    for name, settings in (config.plugins or {}).items():
        asked[f"the statistic `plugins.{name}`"] = load_plugin(name, settings).kind.runs_in_kernel
    return [name for name, is_asked in asked.items() if is_asked]


def _needing_cpython(config: Config) -> tuple[str, str] | None:
    """What is asked for that only CPython can do: as a key, and as a reason."""
    if config.on_error == "skip":
        return "`on_error: skip`", "`on_error` is `skip`"
    if SUMMARY in (config.returns or {}).values():
        return "a list's summary", _FOR_A_SUMMARY
    return None


def _lacks_a_summary(compiled: Model, config: Config, keys: Keys) -> bool:
    """A name alone does not tell, since a function may return a key such as "mean(x)"."""
    own = compiled.declaration
    mistakes = {f"mean({name})" for name in own.scalar_outputs}  # a number has no summary
    lacking = named_outputs(config, keys, own.params) - own.outputs.keys() - mistakes
    return any(map(SUMMARY_NAME.match, lacking))


def _compiled(original: Original, config: Config, arrays: Arrays, may_yield: bool = False) -> Model:
    from settled.frontends.python.binding.attempts import bound
    from settled.frontends.python.binding.binding import MOST_FLAVOURS

    return bound(original, config, arrays, _MOST_OBJECTS if may_yield else MOST_FLAVOURS)


def _interpreted(original: Original, config: Config, arrays: Arrays) -> Model:
    from settled.frontends.python.interpreted.binding import bound

    return bound(original.given, config, arrays)


def _obstacle(error: Exception) -> str:
    if isinstance(error, Refused):
        return error.in_short
    if isinstance(error, SettledError):
        return str(error)
    return f"the translator failed on it with {type(error).__name__}."


def model_of(original: Original, config: Config, arrays: Arrays) -> Model:
    keys = Keys.of(original.given)
    config = config.model_copy(update={"on_error": config.on_error or keys.on_error})
    engine, needs = _wanted(config, keys), _needing_kernels(config, keys)
    if engine == "python":
        if needs:
            raise SettledError(f"{needs[0]} needs a compiled model, and `engine` is `python`.")
        return _interpreted(original, config, arrays)
    if asked := _needing_cpython(config):
        if clashes := ["`engine: compiled`"] * (engine == "compiled") + needs:
            raise SettledError(f"{asked[0]} needs CPython, which {clashes[0]} rules out.")
        model = _interpreted(original, config, arrays)
        note("advice", f"`{model.name}` runs in CPython, because {asked[1]}.")
        return model
    if engine == "compiled":
        return _compiled(original, config, arrays)
    return _either(original, config, arrays, needs)


def _either(original: Original, config: Config, arrays: Arrays, needs: list[str]) -> Model:
    """A plain mistake fails both ways, and then only the second error is shown."""
    undo = arrays.undoing()
    try:
        model = _compiled(original, config, arrays, may_yield=not needs)
        if needs or not _lacks_a_summary(model, config, Keys.of(original.given)):
            return replace(model, falls_back=not needs)
        reason = f"{_FOR_A_SUMMARY}."
    except NodeFault:
        raise
    except Exception as error:
        obstacle = _obstacle(error)
        reason = f"it does not compile: {obstacle}"
    undo()
    model = _interpreted(original, config, arrays)
    if needs:
        raise SettledError(
            f"{needs[0]} needs a compiled model, and `{model.name}` does not compile: {obstacle}"
        )
    note("advice", f"`{model.name}` runs in CPython, because {reason}")
    return model
