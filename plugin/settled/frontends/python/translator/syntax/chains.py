"""`yield`: a model that yields is a Markov chain, and each of its yields ends a step."""

from ..form import Output, Yield
from ..meaning.builder import FALSE, Builder
from ..meaning.outputs import write_outputs
from ..meaning.values import Value
from ..places import Refusal
from ..scalars import joined


def yield_step(b: Builder, outputs: Value) -> None:
    if b.in_element:
        raise Refusal("a parallel loop cannot yield.")
    found = write_outputs(b, outputs)
    if not found:
        raise Refusal("a step has no outputs.")
    earlier = b.yielded or found
    if [(n, o.length) for n, o in found.items()] != [(n, o.length) for n, o in earlier.items()]:
        raise Refusal(
            f"every step must yield {', '.join(earlier)}, in that order and with the same lengths."
        )
    b.yielded = {
        name: Output(joined(own.type, earlier[name].type, b.real), own.length)
        for name, own in found.items()
    }
    b.block.append(Yield(()))


def fail_at_end(b: Builder) -> None:
    b.insist(
        FALSE,
        "StopIteration: the chain has ended, but settled decides its length; yield in `while True`",
    )
