"""The version that importing a library would give. importlib.metadata takes a second to say."""

import re
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path

from settled.hashing import hash_file, hash_json


def _text(path: Path) -> str:
    with suppress(OSError):
        return path.read_text(errors="replace")
    return ""


def _files_of(distribution: Path, module: str) -> list[str]:
    """Each with its hash."""
    return re.findall(rf"^{module}(?:/.*)?\.(?:py|so),.*", _text(distribution / "RECORD"), re.M)


def _provides(distribution: Path, module: str) -> bool:
    names = _text(distribution / "top_level.txt").split()
    return module in names if names else bool(_files_of(distribution, module))


def _version(distribution: Path, module: str) -> str:
    about = _text(distribution / "METADATA") or _text(distribution / "PKG-INFO")
    version = next(iter(re.findall(r"^Version: *(\S+)", about, re.M)), "unknown")
    if (distribution / "direct_url.json").exists():  # from a folder, where it may have been edited
        return f"{version} ({hash_json(sorted(_files_of(distribution, module)))[:8]})"
    return version


def version_of(module: str, import_path: list[str]) -> str | None:
    """`module` is at the top level."""
    if not (spec := PathFinder.find_spec(module, import_path)):
        return None
    folder = Path(next(iter(spec.submodule_search_locations or [str(spec.origin)]))).parent
    everything = sorted(folder.glob("*-info"))
    own = [each for each in everything if each.name.lower().startswith(f"{module.lower()}-")]
    if own := own or [each for each in everything if _provides(each, module)]:
        return ", ".join(_version(each, module) for each in own)
    return f"unversioned ({hash_file(Path(spec.origin))[:8]})" if spec.origin else "unversioned"
