"""Holds a sweep back until the inputs that other rules make are up to date.

Each stage of such inputs has one job of a Snakemake checkpoint, which leaves an empty marker.
Snakemake may take such a job as done, and find only later that it must run: when its inputs come
from behind another checkpoint. So a plan holds only until one of the markers is written again.
"""

import os
import secrets
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from snakemake.exceptions import IncompleteCheckpointException
from snakemake.io import ancient

from settled.hashing import hash_json
from settled.running.inputs import input_stages
from settled.running.snakemake.private.workflow import output_matcher
from settled.spec.config.schema import Config
from settled.store.files import signature
from settled.store.folders import Folders

RULE = "await_settled_inputs"


class Passage(NamedTuple):
    inputs: list[Any]  # what the sweep's rules must ask for
    awaited: list[str]  # empty once the sweep can be planned
    unfinished: IncompleteCheckpointException | None = None


def _as_output(path: Path, makes: Callable[[str, bool], bool]) -> Iterator[str]:
    """The path as a rule spells it, or the directory output that holds it."""
    spellings = dict.fromkeys([path, Path(os.path.relpath(path)), path.absolute()])
    yield from (str(file) for file in spellings if makes(str(file), False))
    around = (folder for file in spellings for folder in file.parents)
    inner = (folder for folder in around if not Path.cwd().is_relative_to(folder.resolve()))
    yield from (str(folder) for folder in inner if makes(str(folder), True))


class Gate:
    def __init__(self, workflow: Any, config: Config, folders: Folders) -> None:
        self._workflow, self._config, self._folders = workflow, config, folders
        self.marker = str(folders.store / "inputs" / "{stage}")
        self.checkpoints: Any = None  # the namespace in which the rule was defined
        self._stages: dict[str, list[str]] = {}
        self._passed: list[str] = []  # the made files of the latest passage
        self._insisted: dict[tuple[str, ...], str] = {}

    def files(self, wildcards: Any) -> list[str]:
        return self._stages.get(wildcards.stage, [])

    def passage(self, executing: bool) -> Passage:
        """A run that executes nothing takes the files as they are, so that it can list the jobs."""
        inputs: list[Any] = []
        for stage, made in self._each_stage():
            self._stages[stage], marker = made, self._marker(stage)
            # The files too, so that a temporary one stays until the sweep has ended.
            inputs += [str(marker), *map(ancient, made)]
            if not all(Path(file).exists() for file in made) or (executing and not marker.exists()):
                return Passage(inputs, made)
            try:
                if executing:
                    getattr(self.checkpoints, RULE).get(stage=stage)
            except IncompleteCheckpointException as unfinished:
                return Passage(inputs, made, unfinished)
        return Passage(inputs, [])

    def versions(self) -> dict[str, list[int]]:
        """Changes whenever one of the checkpoint's jobs has run."""
        markers = {stage: self._marker(stage) for stage in self._stages}
        return {stage: signature(path) for stage, path in markers.items() if path.exists()}

    def insist(self) -> Path | None:
        """Adds a job that is sure to run after all the made files. Its marker, if it is new."""
        if not self._passed or tuple(self._passed) in self._insisted:
            return None
        stage = self._insisted[tuple(self._passed)] = secrets.token_hex(8)
        return self._marker(stage)

    def _each_stage(self) -> Iterator[tuple[str, list[str]]]:
        makes = output_matcher(self._workflow)
        own_manifest = self._folders.output("manifest").resolve()
        self._passed = []
        for paths in input_stages(self._config):
            others = (path for path in paths if path.resolve() != own_manifest)
            if made := sorted({next(_as_output(path, makes), "") for path in others} - {""}):
                self._passed += made
                yield hash_json(made)[:16], made
        # Only until it has run, or Snakemake would remember it as an input that has since gone.
        if (stage := self._insisted.get(tuple(self._passed))) and not self._marker(stage).exists():
            yield stage, list(self._passed)

    def _marker(self, stage: str) -> Path:
        return Path(self.marker.replace("{stage}", stage))
