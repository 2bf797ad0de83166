"""What a chunk's samples stand for: random draws, or the candidates of a search."""

from dataclasses import dataclass

from settled.errors import SettledError


@dataclass(frozen=True)
class Domain:
    """Random samples, of which there is no last one."""

    origin: int = 0  # s.index of sample 0
    size: int | None = None

    random = True  # the scatter of samples and of seeds measures an error

    def cap(self, wanted: int | None, default: int) -> int:
        return wanted or default

    def shortfall(self, samples: int) -> str | None:
        """What is left undone by a chunk that has no target, and ends at its cap."""
        return None

    def refuse_pooling(self, other: "Domain", place: str, same_chunks: bool) -> None:
        """For two sweeps of a merge. With `same_chunks`, their common points have equal streams."""
        if self.random != other.random:
            raise SettledError(f"{place}: a search over a `range` cannot be pooled with seeds.")


@dataclass(frozen=True)
class Candidates(Domain):
    size: int = 0

    random = False

    def cap(self, wanted: int | None, default: int) -> int:
        return min(wanted or self.size, self.size)

    def shortfall(self, samples: int) -> str | None:
        return f"{self.size - samples} candidates were not tried"

    def refuse_pooling(self, other: Domain, place: str, same_chunks: bool) -> None:
        super().refuse_pooling(other, place, same_chunks)
        first, second = sorted((self, other), key=lambda search: search.origin)
        if not same_chunks and second.origin < first.origin + (first.size or 0):
            raise SettledError(
                f"merge: the searches from {first.origin} and from {second.origin} overlap, so "
                "candidates would count twice."
            )
