"""Names files so that a project's folder can be moved."""

import inspect
import os
from pathlib import Path
from typing import NamedTuple, Self

from settled.calls.installed import is_installed


class Project(NamedTuple):
    """Two absolute folders. Either may hold data that the code finds from its own place."""

    code: str
    working: str

    @classmethod
    def around(cls, function: object) -> Self:
        working = Path.cwd()
        inner = getattr(function, "func", function)  # of a partial
        file = getattr(inspect.getmodule(inner), "__file__", None)
        is_own = file and not is_installed(file)
        return cls(str(Path(file).resolve().parent if file and is_own else working), str(working))

    def as_now(self) -> Self:
        """If the working folder is gone, it is taken to have become the current one."""
        if Path(self.working).is_dir():
            return self
        code = Path(self.code if Path(self.code).is_dir() else os.path.relpath(*self))
        return type(self)(str(code.resolve()), str(Path.cwd()))

    def shortened(self, text: str) -> str:
        """Any text that is not a path in one of the folders stays as it is."""
        if text.startswith("/"):
            for name, folder in zip(self._fields, self, strict=True):
                if f"{text}/".startswith(f"{folder}/"):
                    return f"<{name}>{text.removeprefix(folder)}"
        return text

    def moved(self, to: Self, text: str) -> str:
        return to.expanded(self.shortened(text)) if text.startswith("/") else text

    def expanded(self, text: str) -> str:
        for name, folder in zip(self._fields, self, strict=True):
            if text.startswith(f"<{name}>"):
                return folder + text.removeprefix(f"<{name}>")
        return text
