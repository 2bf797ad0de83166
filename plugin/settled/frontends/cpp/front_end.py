"""Reads a folder with a model.yaml and a model.hpp, or a built-in model."""

from collections.abc import Iterator
from pathlib import Path

from settled import resources
from settled.errors import SettledError, suggestion
from settled.frontends.cpp.cxx_names import check_for_cxx
from settled.frontends.cpp.model import CppModel
from settled.frontends.cpp.sources import MAIN, included_by, read_sources, refuse_unportable
from settled.frontends.front_end import Description, FrontEnd, Stored
from settled.spec.config.schema import Config
from settled.spec.declaration.declaration import Declaration
from settled.spec.points.array_names import arrays_in
from settled.spec.points.arrays import Arrays
from settled.spec.tables.rows import given_rows
from settled.spec.text.yaml_text import read_mapping


def built_in_names() -> list[str]:
    return sorted(path.parent.name for path in resources.MODELS.glob("*/model.yaml"))


def _folder_of(name: str) -> Path:
    return resources.MODELS / name if name in built_in_names() else Path(name).expanduser()


def _read_declaration(folder: Path) -> Declaration:
    path = folder / "model.yaml"
    declaration = Declaration.parse(read_mapping(path), path)
    check_for_cxx(declaration, path)
    return declaration


def load_model(name: str) -> CppModel:
    """A built-in model by its name, or any model by its folder."""
    folder, local = _folder_of(name), Path(name).expanduser()
    if (local / "model.yaml").is_file() and local.resolve() != folder.resolve():
        raise SettledError(
            f"model: `{name}` is both a built-in model and a folder here. "
            f"Write ./{name} for the folder, or rename the folder to use the built-in one."
        )
    if not (folder / "model.yaml").is_file():
        raise SettledError(
            f"model: `{name}` is neither a .py file, a folder with a model.yaml nor a built-in "
            "model. " + suggestion(name, built_in_names())
        )
    declaration = _read_declaration(folder)
    return CppModel(folder.resolve().name, str(folder), declaration, read_sources(folder))


class CppFrontEnd(FrontEnd):
    def takes(self, given: object) -> bool:
        return isinstance(given, str)

    def load(self, given: str, config: Config, arrays: Arrays) -> CppModel:
        model = load_model(given)
        for key, value in (("engine", "python"), ("on_error", "skip")):
            if getattr(config, key) == value:
                raise SettledError(
                    f"`{key}: {value}` is for Python functions, and `{given}` is C++."
                )
        if config.math == "exact":
            refuse_unportable(model.sources, model.folder)
        return model

    def restore(self, stored: Stored, own: None) -> CppModel:
        return CppModel(*stored)

    def inputs(self, config: Config) -> Iterator[list[Path]]:
        folder = _folder_of(config.model)
        sources, values = [folder / MAIN], [config.params, config.sweep, config.points]
        yield [folder / "model.yaml", *sources, *arrays_in(values)]

        params, given = _read_declaration(folder).params, {*config.params, *config.sweep}
        defaults = [each.default for name, each in params.items() if name not in given]
        takes_arrays = any(each.is_array for each in params.values())
        has_table = isinstance(config.points, str)
        rows = given_rows(config, params).rows if has_table and takes_arrays else {}
        yield list(arrays_in([defaults, rows]))

        seen = set(sources)
        while sources := sorted({path for file in sources for path in included_by(file)} - seen):
            seen.update(sources)
            yield sources

    def describe(self, name: str) -> Description:
        declaration = load_model(name).declaration
        parts = {
            key: getattr(declaration, key) for key in ("outputs", "derived", "event", "tallies")
        }
        lines = [
            f"{name} (form: {declaration.form}): {declaration.description}",
            "; ".join(f"{key}: {', '.join(names)}" for key, names in parts.items() if names),
        ]
        return Description(lines, declaration.params)
