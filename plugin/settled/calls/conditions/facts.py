"""Things outside the function, each with a short text that changes when it does."""

import glob
import hashlib
import os
import platform
import shutil
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal, NamedTuple

from settled.calls.conditions.libraries import version_of
from settled.calls.project import Project
from settled.errors import SettledError
from settled.hashing import hash_file, hash_json

MISSING = "missing"
NO_INPUTS = ("written", "output")


class Fact(NamedTuple):
    # "written" says that a file is the function's own, and voids other facts about it.
    # An "output" is no input either. Its text is the keys under which the function returns it.
    kind: Literal[
        "python", "library", "file", "listing", "program", "variable", "written", "output"
    ]
    name: str = ""  # a path is relative, absolute, or shortened by the Project
    pattern: str = ""  # of a listing


Facts = dict[Fact, str]


def _of_file(path: Path) -> str:
    try:
        return hash_file(path) if path.is_file() else "present" if path.exists() else MISSING
    except OSError:
        return "unreadable"


def is_results(folder: Path) -> bool:
    return (folder / "store" / "format.json").exists() or (folder / "store" / "run.lock").exists()


def listed(folder: str, pattern: str) -> Iterator[str]:
    """Without what running a sweep leaves there."""
    for name in glob.iglob(pattern, root_dir=folder, recursive=True):
        path = Path(name)
        within = (Path(folder, each) for each in (path, *path.parents[:-1]))
        if "__pycache__" not in path.parts and not any(map(is_results, within)):
            yield name


def value_of(fact: Fact, project: Project, import_path: list[str]) -> str:
    """As it is now, on this machine."""
    match fact.kind:
        case "python":
            return platform.python_version()
        case "library":
            return version_of(fact.name, import_path) or MISSING
        case "file":
            return _of_file(Path(project.expanded(fact.name)))
        case "listing":
            return hash_json(sorted(listed(project.expanded(fact.name), fact.pattern)))
        case "program":
            return _of_file(Path(found)) if (found := shutil.which(fact.name)) else MISSING
        case "variable":
            text = os.environb.get(os.fsencode(fact.name))
            return MISSING if text is None else hashlib.sha256(text).hexdigest()[:8]
        case "written" | "output":
            return ""


def inputs_among(facts: Facts) -> Facts:
    written = {fact.name for fact in facts if fact.kind == "written"}

    def is_input(fact: Fact) -> bool:
        if fact.kind == "listing":
            pattern = str(Path(glob.escape(fact.name), fact.pattern.replace("**/", "")))
            return not any(fnmatchcase(name, pattern) for name in written)
        return fact.kind not in NO_INPUTS and (fact.kind != "file" or fact.name not in written)

    return {fact: value for fact, value in facts.items() if is_input(fact)}


class Change(NamedTuple):
    fact: Fact
    before: str
    now: str

    def __str__(self) -> str:
        kind, name, pattern = self.fact
        name = str(Path(Project(".", ".").expanded(name), pattern))
        if kind in ("python", "library"):
            return f"{name if kind == 'library' else 'Python'} is {self.now} and was {self.before}"
        if kind == "listing":
            return f"other files match {name}"
        what = {"program": "the program ", "variable": "the environment variable "}.get(kind, "")
        how = "is new" if self.before == MISSING else "has changed"
        return f"{what}{name} {'is missing' if self.now == MISSING else how}"


def changes(before: Facts, now: Facts) -> list[Change]:
    """Of the inputs that both know."""
    inputs = inputs_among(before | now)
    return [Change(f, before[f], new) for f, new in inputs.items() if before.get(f, new) != new]


def refuse_shared_names(before: Facts, now: Facts) -> None:
    """Different keys or labels can give one name, and must not be averaged together."""
    for fact, keys in now.items():
        if fact.kind == "output" and before.get(fact, keys) != keys:
            first, second = sorted((before[fact], keys))
            raise SettledError(
                f"the function returns both {first} and {second}, and each would be the output "
                f"`{fact.name}`. Rename one of them, or spell them alike if they mean the same."
            )


def described(found: list[Change]) -> str:
    more = f" (and {len(found) - 3:,} more)" * (len(found) > 3)
    return ", ".join(map(str, found[:3])) + more


def to_rows(facts: Facts) -> list[list[str]]:
    return [[*fact, value] for fact, value in sorted(facts.items())]


def from_rows(rows: list[list[Any]]) -> Facts:
    return {Fact(*fact): value for *fact, value in rows}
