"""A NumPy array of strings, as an array of their codes."""

from . import Array, Number, label_code, labelled, np, require


class Labels:
    settled_family = "ndarray of strings"

    def __init__(self, codes: Array, width: Number) -> None:
        self.codes, self.width = codes, width

    def __len__(self) -> int:
        return len(self.codes)

    def __bool__(self) -> bool:
        require(False, "an array is neither true nor false.")
        return True

    def __getitem__(self, key: Array) -> Array:
        return labelled(self.codes[key], self.width)

    def __setitem__(self, key: Array, value: Array) -> None:
        self.codes[key] = label_code(value, self.width)

    def __iter__(self) -> Array:
        for at in range(len(self.codes)):
            yield self[at]

    def __eq__(self, other: Array) -> Array:
        return self.codes == label_code(other)

    def __ne__(self, other: Array) -> Array:
        return self.codes != label_code(other)

    def __contains__(self, other: Array) -> Array:
        return bool(np.any(self == other))

    __hash__ = None  # type: ignore[assignment]

    def copy(self) -> Array:
        return Labels(self.codes.copy(), self.width)

    def tolist(self) -> Array:
        require(self.codes.ndim == 1, "`tolist` takes a 1-D array.")
        return list(self)


def made(codes: Array, width: Number) -> Labels:
    return Labels(codes, width)


def parts_of(labels: Labels) -> Array:
    return labels.codes, labels.width


def coded_list(items: Array) -> Array:
    return [label_code(each) for each in items], max((len(each) for each in items), default=1)
