"""YAML with every scalar left as text, so that its field decides what it means."""

import re
from pathlib import Path
from typing import Any, ClassVar

import yaml

from settled.errors import SettledError
from settled.spec.text.limits import TOO_DEEP, refuse_oversized
from settled.spec.text.scalars import quoted

MAX_YAML_BYTES = 64 << 20


class _Loader(yaml.SafeLoader):
    # YAML 1.1 would read `1e-3` as text, `010` as eight, `1:30` as ninety and `no` as false.
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        first_lines: dict[str, int] = {}
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                problem = "a key must be a name, and not a list or a section"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            name = key.value
            if name in first_lines:
                problem = f"`{name}` is given twice (first on line {first_lines[name]}); keep one"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            first_lines[name] = key.start_mark.line + 1
        return super().construct_mapping(node, deep)

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError, TypeError):  # such as `!!int many`
            problem = f"{quoted(node.value)} is not what its tag says; leave the tag out"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from None


_Loader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile(r"^(~|null|Null|NULL|)$"), None)
_Loader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile(r"^<<$"), ["<"])


def parse_yaml(text: str | bytes, place: object) -> Any:
    try:
        loader = _Loader(text)
        if (root := loader.get_single_node()) is None:
            return None
        refuse_oversized(root, place)
        return loader.construct_document(root)
    except RecursionError:
        raise SettledError(f"{place}, line {loader.line + 1}: {TOO_DEEP}.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = " Indent with spaces, not tabs." if "'\\t'" in str(error.problem) else ""
        raise SettledError(f"{place}{line}: {error.problem}.{hint}") from None
    except yaml.YAMLError:
        raise SettledError(f"{place} is not readable text. Save it as UTF-8.") from None


def too_large(place: object, most_bytes: int) -> SettledError:
    return SettledError(
        f"{place} is larger than the limit of {most_bytes >> 20} MiB. Give large arrays as .npy "
        "files, and split many points among several sweeps."
    )


def read_bytes(path: Path, most_bytes: int | None = None) -> bytes:
    try:
        if most_bytes and path.stat().st_size > most_bytes:
            raise too_large(path, most_bytes)
        return path.read_bytes()
    except OSError as error:
        start = "" if path.is_absolute() else f" Relative paths start at {Path.cwd()}."
        raise SettledError(f"cannot read {path}: {error.strerror}.{start}") from None


def read_mapping(path: Path) -> dict[str, Any]:
    if path.suffix == ".py":
        raise SettledError(f"{path} is no config. Write one in YAML that says `model: {path}`.")
    content = parse_yaml(read_bytes(path, MAX_YAML_BYTES), path)
    if not isinstance(content, dict):
        raise SettledError(f"{path} must hold `key: value` lines at its top level.")
    return content
