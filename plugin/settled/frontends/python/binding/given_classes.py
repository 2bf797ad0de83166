"""Refuses a model that could tell its array from the list or the Series that it was given."""

from collections.abc import Mapping, Set
from dataclasses import replace

from settled.frontends.python.binding.given_types import Typed
from settled.frontends.python.binding.series_uses import refuse_telling_uses
from settled.frontends.python.binding.signature import Slot
from settled.frontends.python.translator.places import Refusal, Refused
from settled.frontends.python.translator.reading.capsule import Source
from settled.spec.config.python_arrays import LABELLED_SERIES, LIST, SERIES


def _with_lists(sources: list[Source], names: list[str]) -> list[Source]:
    first, *others = sources
    if first.tree.args.kwarg:  # a decorator's wrapper, which passes them on
        others = [replace(each, sequences=each.sequences + names) for each in others]
    inner = _with_lists(first.inner_sources, names) if first.inner else []
    data = [each.as_data() for each in inner]
    return [replace(first, sequences=first.sequences + names, inner=data), *others]


def _translate_with_lists(typed: Typed, names: list[str]) -> None:
    """As if they were annotated so. That refuses what means one thing for each, such as `+`."""
    capsules = {key: _with_lists(each, names) for key, each in typed.model.capsules.items()}
    functions = _with_lists(typed.model.functions, names)
    model = replace(typed.model, functions=functions, capsules=capsules)
    try:
        for flavour in dict.fromkeys(typed.flavours):
            model.translation(flavour)
    except Refused as error:
        listed = ", ".join(f"`{name}`" for name in names)
        reason = f"{listed} came as a list, for which this means something else than for an array."
        change = "If the function is written for an array, annotate it as `np.ndarray`."
        raise Refusal(reason, change).at(error.place) from None


def refuse_telling_classes(
    typed: Typed, classes: Mapping[str, Set[str]], slots: Mapping[str, Slot]
) -> None:
    """`classes` has those of each argument's values, if they came from Python."""
    model = typed.model
    given = {n: classes[n] for n in model.arguments if n in classes and typed.kinds[n].rank}
    series = {
        name: LABELLED_SERIES in each
        for name, each in given.items()
        if each & {SERIES, LABELLED_SERIES}
    }
    if series:
        handover = model.handover
        rng = handover.argument if handover and handover.kind != "Random" else None
        refuse_telling_uses(model.functions[0], series, rng)
    lists = [name for name, each in given.items() if LIST in each and not slots[name].annotated]
    if lists:
        _translate_with_lists(typed, lists)
