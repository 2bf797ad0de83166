"""Carries out a call of settled.run or settled.replay."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from settled.checks.checker import checker_of
from settled.checks.replaying import pick_chunk, sample_index
from settled.errors import Remedy, SettledError
from settled.frontends.python.model_file import function_file, name_of
from settled.machine import in_notebook, usable_cores
from settled.notes import Kind, Listener, listening
from settled.results.loaded import Results, with_partial_results
from settled.running.direct import run_directly
from settled.running.inputs import input_stages
from settled.running.progress.display import Display, choose_display
from settled.running.remedies import with_remedies
from settled.running.resolving import is_stored, sweeps_at
from settled.running.snakemake.scratch_config import scratch_config
from settled.running.snakemake.snakemake_process import is_surely_local, run_snakemake
from settled.spec.config.overrides import merged, read_config
from settled.spec.config.schema import Config, Stop
from settled.spec.from_python import config_text, wishes_from
from settled.spec.points.arrays import Arrays
from settled.spec.text.limits import refuse_oversized
from settled.spec.text.yaml_text import parse_yaml
from settled.studies.resolved import Sweep, resolve
from settled.studies.stored import as_visited

Given = str | os.PathLike[str] | Mapping[str, Any] | Callable[..., Any] | None


def _through_snakemake(
    config: Path, place: str, flags: list[str], remedy: Remedy, display: Display, hear: Listener
) -> Path:
    errors: list[str] = []
    ending = run_snakemake(
        config,
        flags,
        remedy,
        lambda kind, text: errors.append(text) if kind == "error" else hear(kind, text),
        display.tick,
    )
    if ending.interrupted:
        raise KeyboardInterrupt
    if ending.code or ending.folders is None:
        message = "\n".join(errors) or "".join(ending.output[-40:])
        for spelling in (str(config.absolute()), os.path.relpath(config)):
            message = message.replace(spelling, place)
        error = SettledError(message)
        raise with_partial_results(error, ending.folders) if errors and ending.folders else error
    return ending.folders.outdir.resolve()


@dataclass(frozen=True)
class Call:
    """A config, as the arguments of run() or replay() give it."""

    source: Path | str  # a file, or a config's text
    place: str
    arrays: Arrays
    function: object

    @classmethod
    def of(cls, config: Given, keys: dict[str, Any]) -> "Call":
        arrays = Arrays()
        refuse_oversized(keys, "the keywords")
        refuse_oversized(config, "the config")
        for key in sorted(keys.keys() & Stop.model_fields.keys() - Config.model_fields.keys()):
            raise SettledError(f"`{key}` belongs to the stop rule. Write stop={{'{key}': ...}}.")
        if callable(config) or (
            isinstance(config, str | os.PathLike) and function_file(os.fspath(config))
        ):
            config = {"model": config}
        if config is None or isinstance(config, Mapping):
            content, written, place = merged(config or {}, keys), {}, "the config"
        elif keys:
            content, written = dict(keys), read_config([Path(config)])
            place = f"{Path(config)} with the keywords"
        else:
            return cls(Path(config), str(Path(config)), arrays, None)
        function = content["model"] if callable(content.get("model")) else None
        if function:
            content["model"] = name_of(function)
            # In a notebook they would take most of the wait, and go unseen.
            if in_notebook() and "plots" not in written:
                content.setdefault("plots", {"enabled": False})
        in_python = bool(function or function_file(str((written | content).get("model"))))
        text = config_text(content, arrays, in_python=in_python, written=written)
        return cls(text, place, arrays, function)

    def resolved(self, *, locally: bool = True) -> Sweep:
        source, place = self.source, self.place
        # Through YAML, so that a mapping means what it would in a file.
        content = read_config([source]) if isinstance(source, Path) else parse_yaml(source, place)
        return resolve(content, place, self.arrays, self.function, locally=locally)

    def _beyond_its_text(self, locally: bool) -> Sweep | None:
        """The sweep, if Snakemake could not make it from the config's text and the arrays."""
        if self.function or self.arrays.originals.obstacle:
            return self.resolved(locally=locally)
        if not self.arrays.originals.differ_from_spellings:
            return None
        inputs = input_stages(Config.parse(parse_yaml(str(self.source), self.place), self.place))
        if not all(path.exists() for stage in inputs for path in stage):
            return None  # a rule may yet make it
        declaration = (sweep := self.resolved(locally=locally)).model.declaration
        return sweep if declaration.interpreted or declaration.object_params else None

    def as_file(self, *, locally: bool) -> AbstractContextManager[Path]:
        if isinstance(self.source, Path):
            return nullcontext(self.source)
        if not (sweep := self._beyond_its_text(locally)):
            return scratch_config(self.source, self.arrays, None)
        checker_of(sweep).check_meaning()  # Snakemake gets only the function's capsule
        return scratch_config(self.source, self.arrays, sweep.model)


def run(
    config: Given, cores: int | None, snakemake_args: Sequence[str], keys: dict[str, Any]
) -> Results:
    if cores is not None and cores < 0:
        raise SettledError(f"cores must be positive, not {cores}.")

    def hear(kind: Kind, text: str) -> None:
        if kind in ("advice", "warning", "damage"):
            display.hear(kind, text)

    def attempt(remedy: Remedy) -> Results:
        call = Call.of(config, merged(keys, remedy))
        if not snakemake_args:
            return run_directly(call.resolved(), cores or usable_cores(), display.tick)
        flags = [*(["--cores", str(cores)] if cores else []), *snakemake_args]
        with call.as_file(locally=is_surely_local(flags)) as path:
            return Results(_through_snakemake(path, call.place, flags, remedy, display, hear))

    with closing(choose_display(Display)) as display, listening(hear):
        return with_remedies(attempt)


def replay(
    config: Given | Results,
    sample: int,
    seed: int | None,
    point: Mapping[str, Any] | None,
    keys: dict[str, Any],
) -> Any:
    config = config.folder if isinstance(config, Results) else config
    if isinstance(config, str | os.PathLike) and is_stored(Path(config)):
        if keys:
            raise SettledError(
                f"{config} has its own config, so `{next(iter(keys))}` cannot be given. Pick one "
                "of its points with point={name: value}."
            )
        sweeps = sweeps_at(Path(config))
    else:
        sweeps = [as_visited(Call.of(config, keys).resolved())]
    refuse_oversized(point, "point")
    wishes = wishes_from({"params": point or {}})["params"]
    sweep, chunk = pick_chunk(sweeps, wishes, seed)
    return checker_of(sweep).replayer(chunk).returned(sample_index(sweep.experiment, sample))
