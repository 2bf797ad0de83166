"""The config's `controls`, as the derived quantities that they stand for."""

from collections.abc import Mapping

from settled.errors import SettledError, require_known
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.expression import CONTROLLED, MAX_CONTROLS, VALUE_NAME, parse_formula


def _check_whose_parameters(control: str, mean: str, declaration: Declaration) -> None:
    """After a small step, the samples could not show that the mean is the point's own."""
    variant, used = control.partition(".")[0], VALUE_NAME.findall(mean)
    for name in declaration.variants.get(variant, ()) if "." in control else ():
        if name in used and f"{variant}.{name}" not in used:
            raise ValueError(
                f"`{name}` is the point's own value, and `{variant}` changes it. Write "
                f"`{variant}.{name}`."
            )


def controlled_quantities(
    controls: Mapping[str, Mapping[str, float | str]], declaration: Declaration, place: object
) -> dict[str, str]:
    scalars, found = declaration.scalar_outputs, {}
    for output, known in controls.items():
        where = f"{place}: controls.{output}"
        for name in (output, *known):
            require_known(name, scalars, f"{where}: `{name}` is not a scalar output.")
        if output in known:
            raise SettledError(f"{where}: an output cannot be its own control.")
        if len(known) > MAX_CONTROLS:
            raise SettledError(f"{where}: there are {len(known)}, and the limit is {MAX_CONTROLS}.")
        for name, mean in known.items():
            try:
                parse_formula(str(mean), [], declaration.numeric_names)
                _check_whose_parameters(name, str(mean), declaration)
            except ValueError as error:
                raise SettledError(f"{where}.{name}: {error}") from None
        pairs = ", ".join(f"{name}, {mean}" for name, mean in known.items())
        found[output + CONTROLLED] = f"controlled({output}, {pairs})"
    return found
