"""Keeps a slow import out of a process that has no use for it."""

import sys


class _WithoutPandas:
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def keep_out_pandas() -> None:
    """PyArrow imports it if it can, which doubles the start-up. Only for our own processes."""
    sys.meta_path.insert(0, _WithoutPandas())
