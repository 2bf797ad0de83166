"""Refuses a model that could tell its array from the list or the Series that it was given."""

from collections.abc import Mapping, Set

from settled.config.python_arrays import LABELLED_SERIES, LIST, PANDAS_ADVICE, SERIES
from settled.errors import SettledError
from settled.modelling.signature import Slot
from settled.plan.given_types import Typed
from settled.plan.series_uses import refuse_telling_uses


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
        refuse_telling_uses(model.functions[0], series, PANDAS_ADVICE)
    lists = [name for name, each in given.items() if LIST in each and not slots[name].annotated]
    for flavour in dict.fromkeys(typed.flavours) if lists else ():
        for place, _, effect in sorted(typed.effects(flavour), key=lambda each: each.path):
            for name in lists:
                if effect == f"`{name}` is no list":
                    raise SettledError(
                        f"{place}: this means one thing for a list and another for an array, and "
                        f"`{name}` came as a list. Annotate it as `{name}: list` for Python's "
                        f"meaning, or as `{name}: np.ndarray` for NumPy's.\n{place.quoted()}"
                    )
