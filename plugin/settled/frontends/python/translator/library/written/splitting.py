"""Cutting an array into views of its parts."""

from . import Array, Number, Whole, fixed, np, require, stored, written


def _ends(length: int, cuts: Array) -> Array:
    if np.ndim(cuts):
        return (0, *tuple(cuts[i] for i in range(fixed(len(cuts), "the number of cuts"))), length)
    count = int(fixed(cuts, "indices_or_sections"))
    require(count > 0, "an array is split into at least one part.")
    return tuple(i * (length // count) + min(i, length % count) for i in range(count + 1))


@written("array_split")
def array_split(ary: Array, indices_or_sections: Whole, axis: Number = 0) -> Array:
    lines = np.swapaxes(stored(np.asarray(ary)), axis, 0)
    ends = _ends(len(lines), indices_or_sections)
    return [np.swapaxes(lines[ends[i] : ends[i + 1]], axis, 0) for i in range(len(ends) - 1)]


@written("split")
def split(ary: Array, indices_or_sections: Whole, axis: Number = 0) -> Array:
    parts = array_split(ary, indices_or_sections, axis)
    if np.ndim(indices_or_sections) == 0:
        require(np.shape(ary)[axis] % indices_or_sections == 0, "the parts would not be equal.")
    return parts
