"""The versions that stored work depends on."""

from settled.errors import SettledError

VERSION = "0.1.0"

# The layout of stored files. A later release reads every earlier format.
FORMAT = 1

# The generator, the draws, the math functions, the strand layout and the sums: all that decides
# a result's bits. Work from different numerics is never mixed.
NUMERICS = 1

STAMP = {"settled_format": str(FORMAT), "settled_numerics": str(NUMERICS)}


def refuse_newer(found: int, where: object) -> None:
    if found > FORMAT:
        raise SettledError(
            f"{where} has format version {found}, and settled {VERSION} reads only up to "
            f"{FORMAT}. Upgrade settled, or choose another outdir. Nothing was changed."
        )
