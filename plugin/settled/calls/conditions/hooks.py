"""Sees a caller's process open files, list folders, start programs and read variables.

Python's audit events miss C code. But PyArrow, Polars, h5py and their like pass each path through
os.path.expanduser or os.fsencode first.
"""

import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from threading import get_ident
from typing import Any
from urllib.parse import unquote, urlsplit

from settled.calls.conditions.askers import Asker, asker_of, is_library, matters
from settled.calls.conditions.names import words_in
from settled.calls.conditions.touches import PrivatePaths, Touch, Touches, Use, signature_of
from settled.calls.installed import is_installed

_COMMANDS = re.compile(r"(?:^|[|;&(\n])\s*([\w./+-]+)(?![\w./+-]*=)")
_IN_SHELL = re.compile(r"\$\{?([A-Za-z]\w*)")  # a variable
_TO_CAUSE = 3  # frames, from a handler
_GLOBBING = ("glob", "pathlib")


def _text_of(given: object) -> str:
    path = os.fspath(given) if isinstance(given, os.PathLike) else given
    return os.fsdecode(path) if isinstance(path, str | bytes) else ""


def _user_asks_environ() -> bool:
    by = sys._getframe(_TO_CAUSE + 1)
    while by.f_back and by.f_globals.get("__name__") in ("os", "collections.abc"):
        by = by.f_back
    return not is_installed(by.f_code.co_filename)


class Hooks:
    def __init__(self, before_writing: Callable[[], None]) -> None:
        """They stay for the life of the process."""
        self._before_writing, self._private = before_writing, PrivatePaths()
        self._working = str(Path.cwd())
        self.touches, self.is_on = Touches(), False
        self.own_variables: set[str] = set()  # that the function sets
        self._listed_variables: set[str] = set()  # by the user's own code
        self._busy: set[int] = set()
        self._install()

    def begin(self) -> None:
        self._private.forget_removed()
        self.touches = Touches(has_binaries=self.touches.has_binaries)

    def touch(self, given: object, use: Use, asker: Asker | None = None, folder: str = "") -> None:
        """A relative path begins at `folder`, or else at the current one."""
        if not (path := self._absolute(text := _text_of(given), folder)):
            return
        known = self.touches.files.get(path)
        if known and use in known.uses:
            return
        if not known and not matters(path, asker or asker_of(sys._getframe()), self._working):
            return
        is_unique = self._private.looks_unique(path, self._working)
        if is_unique and (use in Use.WRITTEN | Use.APPENDED or not signature_of(path)):
            self._private.add(path)
            return
        if use in Use.HANDED | Use.WRITTEN | Use.MOVED:
            self._before_writing()
        known = known or Touch(not f"{folder}{text}".startswith("/"), signature_of(path))
        known.uses |= use
        self.touches.files[path] = known

    def _absolute(self, text: str, folder: str = "") -> str:
        """Empty for a private path, and for what is none."""
        with suppress(OSError):  # the current folder is gone
            path = os.path.abspath(os.path.join(folder, text))
            if text and not self._private.has(path):
                return path
        return ""

    def _install(self) -> None:
        handlers: dict[str, Callable[..., None]] = {
            "open": self._opened,
            "compile": lambda _, file: self._loaded(file),
            "import": lambda _, file, *__: self._loaded(file),  # of an extension
            "ctypes.dlopen": self._loaded,
            "sqlite3.connect": self._connected,
            **dict.fromkeys(("os.listdir", "os.scandir"), self._scanned),
            "glob.glob/2": lambda pattern, _, root, *__: self._listed(root or ".", pattern),
            "pathlib.Path.glob": self._listed,
            "pathlib.Path.rglob": lambda root, pattern: self._listed(root, f"**/{pattern}"),
            **dict.fromkeys(("os.symlink", "os.link"), lambda to, *_: self.touch(to, Use.HANDED)),
            **dict.fromkeys(("os.mkdir", "os.remove", "os.rmdir"), self._moved),
            "os.rename": lambda _, new, *__: self.touch(new, Use.WRITTEN),
            **dict.fromkeys(("tempfile.mkstemp", "tempfile.mkdtemp"), self._made_temporary),
            "subprocess.Popen": lambda _, command, folder, __: self._ran(command, folder),
            "os.system": lambda line: self._ran(["sh", "-c", line], None),
            "os.putenv": lambda name, _: self.own_variables.add(_text_of(name)),
        }

        def hear(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers and self.is_on:
                self._tell(handlers[event], *arguments)

        sys.addaudithook(hear)
        usual = os.stat
        self._watch(os, "stat", self._looked_for)
        for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            supported.update([os.stat] * (usual in supported))
        self._watch(os.path, "expanduser", self._handed)
        self._watch(os, "fsencode", self._handed)
        self._watch(os.environ, "encodekey", self._read_variable)
        self._watch(os.environ, "decodekey", self._listed_variable)

    def _tell(self, handler: Callable[..., None], *arguments: Any) -> None:
        """Unless a handler is the cause."""
        if (thread := get_ident()) not in self._busy:
            self._busy.add(thread)
            try:
                handler(*arguments)
            finally:
                self._busy.remove(thread)

    def _watch(self, owner: object, name: str, tell: Callable[[Any], None]) -> None:
        usual = getattr(owner, name)

        @wraps(usual)
        def watched(*arguments: Any, **keywords: Any) -> Any:
            if arguments and self.is_on and keywords.get("dir_fd") is None:
                self._tell(tell, arguments[0])
            return usual(*arguments, **keywords)

        setattr(owner, name, watched)

    def _read_variable(self, name: str) -> None:
        self.touches.variables.add(name)
        if name not in self._listed_variables and _user_asks_environ():
            self.touches.asked_variables.add(name)

    def _listed_variable(self, name: bytes) -> None:
        """A copy of the environment lists each variable, and then reads it."""
        if _user_asks_environ():
            self._listed_variables.add(_text_of(name))

    def _opened(self, path: object, _: object, flags: int) -> None:
        is_new = flags & (os.O_TRUNC | os.O_EXCL) or flags & os.O_ACCMODE == os.O_WRONLY
        written = Use.APPENDED if flags & os.O_APPEND else Use.WRITTEN
        if is_new:
            self.touch(path, written)
        if flags & os.O_ACCMODE != os.O_WRONLY:
            self.touch(path, Use.READ | Use.HANDED if flags & os.O_RDWR else Use.READ)

    def _looked_for(self, path: object) -> None:
        if not _text_of(path).endswith(".py"):  # as Path(__file__).resolve() does
            self.touch(path, Use.LOOKED_FOR)

    def _handed(self, path: object) -> None:
        if is_library(sys._getframe(_TO_CAUSE).f_code.co_filename):
            self.touch(os.path.expanduser(_text_of(path)), Use.HANDED)

    def _loaded(self, file: object) -> None:
        if (path := _text_of(file)) and not is_installed(path) and signature_of(path):
            self.touch(path, Use.READ, "user")
            self.touches.has_binaries |= ".so" in Path(path).suffixes

    def _connected(self, database: object) -> None:
        name = _text_of(database)
        name = unquote(urlsplit(name).path) if name.startswith("file:") else name
        for ending in ("", "-wal") if name not in ("", ":memory:") else ():
            self.touch(name + ending, Use.NAMED if ending else Use.READ | Use.HANDED)

    def _moved(self, path: object, *rest: object) -> None:
        if rest[-1] in (None, -1):  # otherwise it is relative to an open folder
            self.touch(path, Use.MOVED)

    def _made_temporary(self, path: object) -> None:
        self._private.add(self._absolute(_text_of(path)))

    def _scanned(self, folder: object) -> None:
        by = sys._getframe(_TO_CAUSE)
        is_globbing = by.f_globals.get("__name__") in _GLOBBING and by.f_code.co_name != "iterdir"
        if not is_globbing and not isinstance(folder, int):
            self._listed(folder or ".", "*")

    def _listed(self, root: object, pattern: object) -> None:
        *folders, last = str(Path(_text_of(root), _text_of(pattern))).split("/")
        plain = next((n for n, part in enumerate(folders) if re.search("[*?]", part)), len(folders))
        folder = "/".join([*folders[:plain], ""]) or "."
        path = self._absolute(folder)
        if path and matters(path, asker_of(sys._getframe()), self._working):
            self.touches.listings[path, "/".join([*folders[plain:], last])] = folder[0] != "/"

    def _ran(self, command: Any, given_folder: object) -> None:
        if asker_of(sys._getframe()) == "nobody":
            return
        self._before_writing()
        first, *rest = map(_text_of, command if isinstance(command, list | tuple) else [command])
        is_shell = first.endswith("sh") and len(rest) > 1 and rest[0] == "-c"
        programs = _COMMANDS.findall(rest[1]) if is_shell else [first]
        self.touches.asked_variables.update(_IN_SHELL.findall(rest[1]) if is_shell else ())
        self.touches.programs.update(programs or [first])
        folder = _text_of(given_folder)
        words = [word for each in rest for word in words_in(each)]
        words += (each for each in programs if "/" in each and each != sys.executable)
        self.touch(folder, Use.HANDED, "user")
        for word in words:
            self.touch(word, Use.HANDED, "user", folder)
