"""The versions that stored work depends on."""

from settled.errors import SettledError

VERSION = "0.6.0"

# The layout of stored files. A later release reads every earlier format.
FORMAT = 5

# A numerics version covers the generator, the draws, the math functions, the strand layout and the
# sums: all that decides a result's bits. Each has its own part of a store.
NUMERICS = (1, 2)
DEFAULT_NUMERICS = 2


def stamp(numerics: int) -> dict[str, str]:
    """The metadata of every Parquet file."""
    return {"settled_format": str(FORMAT), "settled_numerics": str(numerics)}


def known_numerics(version: int) -> int:
    if version not in NUMERICS:
        raise ValueError(f"numerics version {version} is not one of this release's {NUMERICS}")
    return version


def refuse_newer(found: int, where: object) -> None:
    if found > FORMAT:
        raise SettledError(
            f"{where} has format version {found}, and settled {VERSION} reads only up to "
            f"{FORMAT}. Upgrade settled, or choose another outdir. Nothing was changed."
        )
