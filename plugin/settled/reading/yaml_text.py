"""YAML with every scalar left as text, so that its field decides what it means."""

import re
from pathlib import Path
from typing import Any, ClassVar

import yaml

from settled.errors import SettledError


class _Loader(yaml.SafeLoader):
    # YAML 1.1 would read `1e-3` as text, `010` as eight, `1:30` as ninety and `no` as false.
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        first_lines: dict[str, int] = {}
        for key, _ in node.value:
            name = str(key.value)
            if name in first_lines:
                problem = f"`{name}` is given twice (first on line {first_lines[name]}); keep one"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            first_lines[name] = key.start_mark.line + 1
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile(r"^(~|null|Null|NULL|)$"), None)
_Loader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile(r"^<<$"), ["<"])


def parse_yaml(text: str | bytes, place: object) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = " Indent with spaces, not tabs." if "'\\t'" in str(error.problem) else ""
        raise SettledError(f"{place}{line}: {error.problem}.{hint}") from None
    except yaml.YAMLError:
        raise SettledError(f"{place} is not readable text. Save it as UTF-8.") from None


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        start = "" if path.is_absolute() else f" Relative paths start at {Path.cwd()}."
        raise SettledError(f"cannot read {path}: {error.strerror}.{start}") from None


def read_mapping(path: Path) -> dict[str, Any]:
    if path.suffix == ".py":
        raise SettledError(f"{path} is no config. Write one in YAML that says `model: {path}`.")
    content = parse_yaml(read_bytes(path), path)
    if not isinstance(content, dict):
        raise SettledError(f"{path} must hold `key: value` lines at its top level.")
    return content
