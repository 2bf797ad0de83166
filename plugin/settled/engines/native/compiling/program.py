"""The files and definitions that a compiler needs for one model."""

import posixpath
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from settled import resources
from settled.engines.native.generated.abi_check import generate_abi_check
from settled.engines.native.generated.header import generate_header
from settled.errors import PluginError, SettledError
from settled.frontends.cpp.compiled import CppCode, compiled
from settled.frontends.cpp.sources import MAIN, without_standard_includes
from settled.hashing import hash_file, hash_json
from settled.plan.experiment import Experiment
from settled.spec.declaration.sampling import Sampling
from settled.spec.points.chunk import Point

DRIVERS = resources.KERNELS / "drivers"
_INCLUDE = resources.KERNELS / "include"
_ERROR_LINES = 20
# An error in a plugin's code, or in a template that it calls: from GCC, Clang, and then NVRTC.
_IN_PLUGIN = re.compile(
    r"^(plugins\.[\w.-]+)[:(]\d.*(?:error|required from|in instantiation)"
    r"|instantiation of .* at line \d+ of (plugins\.[\w.-]+)",
    re.MULTILINE,
)


@cache
def _engine_hash() -> str:
    files = sorted([*_INCLUDE.rglob("*.hpp"), *DRIVERS.iterdir()])
    return hash_json([hash_file(path) for path in files])


class Place(NamedTuple):
    """In a model's own files."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Program:
    model: CppCode
    generated: dict[str, str]  # headers, by name
    fast: bool
    numerics: int
    sampling: Sampling

    @classmethod
    def at(cls, experiment: Experiment, point: Point) -> "Program":
        flavour, shape = experiment.flavour(point), experiment.shape(point)
        model, sampling = compiled(experiment.model).at(flavour), experiment.sampling(point)
        declaration = model.declaration
        header = generate_header(declaration, shape, sampling, dict(flavour), experiment.counters)
        generated = {
            "declaration.hpp": header,
            "abi_check.hpp": generate_abi_check(declaration, shape),
        }
        return cls(model, generated, experiment.math == "fast", experiment.numerics, sampling)

    def key(self, *toolchain: object) -> str:
        modes = [self.model.engine_form, self.model.uses_arena, self.fast, self.numerics]
        whole = hash_json([_engine_hash(), self.model.sources, self.generated, modes, toolchain])
        return whole[:32]

    @property
    def _folder(self) -> str:
        """Deep enough that an include of ../../x stays inside the scratch folder."""
        return "/".join(["model"] * (1 + max(name.count("../") for name in self.model.sources)))

    @cached_property
    def origins(self) -> dict[str, str]:
        """The name under which the compiler knows each of the model's files."""
        paths = {file: posixpath.join(self.model.folder, file) for file in self.model.sources}
        return {
            file: re.sub(r'["\\\n]', "?", posixpath.normpath(path)) for file, path in paths.items()
        }

    @contextmanager
    def written(
        self,
        *,
        debug: bool = False,
        normal_copies: int = 0,
        workspace_limit: int = 0,
        rows_limit: int = 0,
    ) -> Iterator[tuple[Path, list[str]]]:
        """A scratch folder with the model as it was planned, and the options that find it there."""
        with tempfile.TemporaryDirectory(prefix="settled-") as name:
            scratch = Path(name).resolve()
            for file, text in self.generated.items():
                (scratch / file).write_text(text)
            (scratch / self._folder).mkdir(parents=True)
            for file, text in self.model.sources.items():
                path = (scratch / self._folder / file).resolve()
                if not path.is_relative_to(scratch):
                    raise SettledError(f"the model's file name `{file}` is not a relative path.")
                path.parent.mkdir(parents=True, exist_ok=True)
                # Messages and debuggers then name the user's own file.
                origin = self.origins[file]
                path.write_text(f'#line 1 "{origin}"\n{without_standard_includes(text)}\n', "utf-8")
            definitions = {
                "MODEL": f'"{self._folder}/{MAIN}"',
                "FORM": f'"settled/forms/{self.model.engine_form}.hpp"',
                "TRANSLATED": int(not self.model.handwritten),
                "ARENA": int(self.model.uses_arena),
                "FAST": int(self.fast),
                "NUMERICS": self.numerics,
                "DEBUG": int(debug),
                "NORMAL_COPIES": normal_copies,
                "WORKSPACE_LIMIT": workspace_limit,
                "ROWS_LIMIT": rows_limit,
            }
            options = [f"-DSETTLED_{name}={value}" for name, value in definitions.items()]
            yield scratch, [f"-I{_INCLUDE}", f"-I{scratch}", *options]

    def compile_error(self, log: str) -> SettledError:
        lines = [
            line for line in log.splitlines() if not re.match(r"In file included|\s+from ", line)
        ]
        text = "\n".join(lines[:_ERROR_LINES])
        if plugin := _IN_PLUGIN.search(log):
            return PluginError(f"{plugin[1] or plugin[2]}: its code does not compile:\n{text}")
        return self.model.compile_error(log, text)
