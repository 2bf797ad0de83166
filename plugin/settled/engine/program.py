"""The files and definitions that a compiler needs for one model."""

import posixpath
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from settled import resources
from settled.errors import SettledError
from settled.hashing import hash_file, hash_json
from settled.model.header import generate_header
from settled.model.model import Model
from settled.model.sources import MAIN, without_standard_includes
from settled.plan.chunk import Point
from settled.plan.setup import Setup

DRIVERS = resources.KERNELS / "drivers"
_INCLUDE = resources.KERNELS / "include"
_ERROR_LINES = 20
_SIGNATURES = {
    "sample": "void sample(const Params&, Sample&)",
    "step": (
        "struct State, State start(const Params&, Sample&) and bool step(const Params&, State&, "
        "Sample&)"
    ),
    "team": "struct Workspace and void sample(const Params&, Workspace&, Team&)",
    "queue": (
        "struct Workspace, constexpr int tasks, and set_up, starts_queued, update and read_out"
    ),
}


@cache
def _engine_hash() -> str:
    files = sorted([*_INCLUDE.rglob("*.hpp"), *DRIVERS.iterdir()])
    return hash_json([hash_file(path) for path in files])


@dataclass(frozen=True)
class Program:
    model: Model
    header: str
    fast: bool

    @classmethod
    def at(cls, setup: Setup, point: Point) -> "Program":
        header = generate_header(
            setup.model.declaration, setup.shape(point), setup.static_values(point)
        )
        return cls(setup.model, header, setup.math == "fast")

    def key(self, *toolchain: object) -> str:
        form = self.model.declaration.form
        return hash_json(
            [_engine_hash(), self.model.sources, form, self.header, self.fast, toolchain]
        )[:32]

    @property
    def _folder(self) -> str:
        """Deep enough that an include of ../../x stays inside the scratch folder."""
        return "/".join(["model"] * (1 + max(name.count("../") for name in self.model.sources)))

    @contextmanager
    def written(
        self, *, debug: bool = False, normal_copies: int = 0, workspace_limit: int = 0
    ) -> Iterator[tuple[Path, list[str]]]:
        """A scratch folder with the model as it was planned, and the options that find it there."""
        with tempfile.TemporaryDirectory(prefix="settled-") as name:
            scratch = Path(name).resolve()
            (scratch / "declaration.hpp").write_text(self.header)
            (scratch / self._folder).mkdir(parents=True)
            for file, text in self.model.sources.items():
                path = (scratch / self._folder / file).resolve()
                if not path.is_relative_to(scratch):
                    raise SettledError(f"the model's file name `{file}` is not a relative path.")
                path.parent.mkdir(parents=True, exist_ok=True)
                # Messages and debuggers then name the user's own file.
                origin = posixpath.normpath(posixpath.join(self.model.folder, file))
                origin = re.sub(r'["\\\n]', "?", origin)
                path.write_text(f'#line 1 "{origin}"\n{without_standard_includes(text)}\n', "utf-8")
            definitions = {
                "MODEL": f'"{self._folder}/{MAIN}"',
                "FORM": f'"settled/forms/{self.model.declaration.form}.hpp"',
                "FAST": int(self.fast),
                "DEBUG": int(debug),
                "NORMAL_COPIES": normal_copies,
                "WORKSPACE_LIMIT": workspace_limit,
            }
            options = [f"-DSETTLED_{name}={value}" for name, value in definitions.items()]
            yield scratch, [f"-I{_INCLUDE}", f"-I{scratch}", *options]

    def compile_error(self, log: str) -> SettledError:
        lines = [
            line for line in log.splitlines() if not re.match(r"In file included|\s+from ", line)
        ]
        text = "\n".join(lines[:_ERROR_LINES])
        if not re.search(rf"{re.escape(posixpath.normpath(self.model.folder))}\S*[:(]\d+", text):
            form = self.model.declaration.form
            text += f"\nA model of form `{form}` defines {_SIGNATURES[form]}."
        return SettledError(f"the model in {self.model.folder} does not compile:\n{text}")
