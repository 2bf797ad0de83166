"""Which variables a chain must keep from one step to the next."""

from ..form import Block, Var, Yield, variables
from .liveness import Live, live_after


def kept_across_yields(body: Block) -> list[Var]:
    kept = Live().union(*live_after(body, (Yield,)).values())
    return [var for var in variables(body) if var in kept]
