"""A config, resolved against its model."""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from settled.engines.registry import engine_class
from settled.errors import SettledError
from settled.frontends.registry import front_end_of, stored_model
from settled.notes import note
from settled.plan.experiment import Experiment
from settled.plan.jobs import Job
from settled.plan.plot_wishes import resolved_plots
from settled.plan.point_checks import check_points
from settled.plan.questions import DECLARED_KEYS, with_questions
from settled.plan.stop_rule import StopRule
from settled.plugins import blaming_plugins
from settled.spec.config.schema import Config
from settled.spec.declaration.shape import MAX_COMPONENTS, TooManyComponents
from settled.spec.declaration.shared_names import shared_name_warnings
from settled.spec.model import Model
from settled.spec.points.arrays import Arrays
from settled.spec.points.chunk import Chunk, Point
from settled.spec.points.space import Space
from settled.store.folders import Folders
from settled.store.store import Store
from settled.studies.registry import study_for
from settled.studies.study import Visits
from settled.versions import NUMERICS


def _distinct(rows: list[Point]) -> list[Point]:
    firsts: dict[str, Point] = {}
    for row in rows:
        firsts.setdefault(row.key, row)
    return rows if len(firsts) == len(rows) else list(firsts.values())


class Sweep:
    @blaming_plugins()
    def __init__(self, config: Config, model: Model, arrays: Arrays | None = None) -> None:
        self.config = config
        self.model = model
        self.experiment = Experiment.of(config, model, arrays or Arrays())
        self.study = study_for(config, self.experiment)
        self.space = Space(config, model, self.experiment.arrays)
        self.seeds, self.stop = list(self.study.seeds), self.study.stop
        # The tables show every row. Rows with one key are computed once, as one point.
        self.rows: list[Point] = self.space.points()
        self.points = self.given_points = _distinct(self.rows)
        check_points(self.experiment, self.points)
        self._visits: Visits = []
        self._stops: dict[str, StopRule] = {}

    def visiting(self, visits: Visits) -> "Sweep":
        """The same sweep, whose points are now those that its study has visited, if it has any."""
        if not visits:
            return self
        visited = self.study.visited(self.given_points, visits)
        sweep = self._with_rows([point for point, _ in visited])
        sweep._visits, sweep._stops = visits, {point.key: stop for point, stop in visited}
        return sweep

    def without(self, points: Iterable[Point]) -> "Sweep":
        """As if the config lacked these of its points."""
        keys = {point.key for point in points}
        sweep = self._with_rows([row for row in self.rows if row.key not in keys])
        sweep.given_points = sweep.points
        return sweep

    def _with_rows(self, rows: list[Point]) -> "Sweep":
        sweep = copy(self)
        for name in ("chunks", "varying"):
            vars(sweep).pop(name, None)
        sweep.rows, sweep.points = rows, _distinct(rows)
        return sweep

    def in_its_edition(self) -> "Sweep":
        """With the home that suits the files and libraries as they are now."""
        if not self.model.declaration.interpreted:
            return self
        from settled.studies.editions import choose_edition, in_edition  # no job needs it

        sweep, edition = copy(self), choose_edition(self.config, self.experiment, self.points)
        sweep.experiment = in_edition(self.experiment, edition)
        sweep.model, sweep.study = sweep.experiment.model, study_for(self.config, sweep.experiment)
        return sweep

    def stop_at(self, point: Point) -> StopRule:
        """The rule that the point was last visited with."""
        return self._stops.get(point.key, self.stop)

    def jobs(self, earlier: Iterable[Job] = (), devices: int = 0) -> list[Job]:
        """`devices` counts those on which the jobs will take turns, if that is known."""
        return self.study.jobs(self.chunks, self.config.execution, earlier, devices)

    @property
    def backend(self) -> str:
        return self.config.execution.backend if self.model.can_use_a_gpu else "cpu"

    @property
    def outdir(self) -> Path:
        return Path(self.config.outdir).expanduser()

    @cached_property
    def chunks(self) -> list[Chunk]:
        """In the config's order."""
        return self.study.chunks_at(self.points)

    @cached_property
    def varying(self) -> list[str]:
        """The parameters that tell points apart."""
        first, points = self.points[0].values, self.points
        return [name for name in first if any(each.values[name] != first[name] for each in points)]

    def to_json(self) -> dict[str, Any]:
        """Everything that is needed to compute it again, except the content of large arrays."""
        config = self.config.model_dump(mode="json", exclude=DECLARED_KEYS, exclude_none=True)
        config |= {"params": self.space.fixed, "sweep": self.space.axes}
        config["numerics"] = self.experiment.numerics
        if self.config.points is not None:
            config["points"] = [row.to_json() for row in self.space.rows]
        content = {
            "config": config,
            "model": self.model.to_json(),
            "inputs": self.experiment.arrays.contents,
        }
        return content | ({"visits": self._visits} if self._visits else {})

    @classmethod
    def from_json(
        cls, content: Mapping[str, Any], model_folder: str | None = None, /, **changes: object
    ) -> "Sweep":
        config = Config.parse(content["config"] | changes, "the stored config")
        model = stored_model(content["model"], model_folder)
        return cls(config, model, Arrays(content["inputs"])).visiting(content.get("visits") or [])


def _lack_here(sweep: Sweep) -> str | None:
    """Why CPython must take over on this machine. It does not where there is work to pass over."""
    if not sweep.model.falls_back:
        return None
    for numerics in NUMERICS:
        experiment = replace(sweep.experiment, numerics=numerics)
        if Store(Folders(sweep.outdir), experiment, sweep.stop, own=False).segments:
            return None
    return engine_class(sweep.model.engine).lack(sweep.config.execution.backend)


def _sweep_of(config: Config, place: object, arrays: Arrays, model: object) -> Sweep:
    if not isinstance(model, Model):
        given = config.model if model is None else model
        model = front_end_of(given).load(given, config, arrays)
    model = with_questions(model, config, place)
    try:
        plots = resolved_plots(config.plots, model.declaration, config.solved)
        return Sweep(config.model_copy(update={"plots": plots}), model, arrays)
    except SettledError as error:
        if isinstance(error, TooManyComponents) and model.falls_back:
            raise
        raise SettledError(f"{place}: {error}") from None


def resolve(
    content: object,
    place: object = "the config",
    arrays: Arrays | None = None,
    model: object = None,
    *,
    locally: bool = True,
) -> Sweep:
    """Validates all that can be validated without compiling.

    `model` is a function, or a Model, that the config cannot name. `locally` says whether the jobs
    will run on this machine.
    """
    config, arrays = Config.parse(content, place), arrays or Arrays()
    undo = arrays.undoing()
    try:
        sweep = _sweep_of(config, place, arrays, model)
        lack = locally and not isinstance(model, Model) and _lack_here(sweep)
    except TooManyComponents:
        lack = f"its outputs have over {MAX_COMPONENTS:,} numbers"
    if lack:
        undo()
        sweep = _sweep_of(config.model_copy(update={"engine": "python"}), place, arrays, model)
        note("advice", f"`{sweep.model.name}` runs in CPython, because {lack}.")
    for remark in sweep.space.remarks:
        note("advice", remark)
    for text in shared_name_warnings(sweep.model.declaration):
        note("warning", text)
    return sweep.in_its_edition()
