"""Names that a formula could read in two ways."""

from collections.abc import Iterator

from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.expression import VALUE_NAME


def shared_name_warnings(declaration: Declaration) -> Iterator[str]:
    """Such a formula is not refused: the model may be somebody else's, or an old one."""
    earlier: set[str] = set()
    for name, text in declaration.derived.items():
        if name.partition(".")[0] in declaration.variants:
            continue
        named = {each.rpartition(".")[2] for each in VALUE_NAME.findall(text)}
        for used in sorted(named.intersection(declaration.numeric_params)):
            start = f"derived.{name}: `{used}` is both a parameter and"
            if used in declaration.scalar_outputs:
                yield f"{start} an output. The formula takes the output; rename one of them."
            elif used in earlier:
                yield f"{start} a derived quantity. The formula takes the parameter; rename one."
        earlier.add(name)
