"""Plans a sweep when Snakemake first asks for its jobs, and again as its inputs are made."""

import atexit
import os
import tempfile
import time
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from settled.checks.earlier_numerics import refuse_passing_over_work
from settled.errors import SettledError
from settled.machine import usable_cores
from settled.notes import note
from settled.running.agenda import Agenda, survey
from settled.running.snakemake.gate import Gate, Passage
from settled.running.snakemake.private.workflow import Intent, intent_of
from settled.running.snakemake.scratch_config import handed_over, own_keys
from settled.running.starting import check_before_jobs, check_before_writing
from settled.running.workers.task import announce
from settled.spec.config.schema import Config
from settled.store.bookkeeping.locks import lock_folder
from settled.store.bookkeeping.ownership import refuse_unsafe_outdir
from settled.store.bookkeeping.plan_file import take_up_plan
from settled.store.folders import Folders
from settled.store.preparing import prepare_store
from settled.studies.resolved import resolve

_YEAR_SECONDS = 365 * 86400


class Planner:
    def __init__(self, workflow: Any, content: dict[str, Any], place: str) -> None:
        self.workflow, self.content, self._place = workflow, content, place
        self.config = Config.parse(own_keys(content), place)
        self.folders = Folders(Path(self.config.outdir).expanduser())
        self.gate = Gate(workflow, self.config, self.folders)
        self._held = ExitStack()
        self.release = self._held.close
        atexit.register(self.release)
        self._held.callback(self._warn_if_left_waiting)
        self._locked = self._piloted = False
        self._planned_for: object = None
        self._staged: object = None
        self._passage = Passage([], [])
        self._agenda: Agenda | None = None

    @cached_property
    def scratch(self) -> Path:
        return Path(self._held.enter_context(tempfile.TemporaryDirectory(prefix="settled-")))

    def newer_than_all(self, name: str, content: bytes = b"") -> str:
        """An input that makes its job run, whatever Snakemake remembers. It is not in outdir."""
        path, future = self.scratch / name, time.time() + _YEAR_SECONDS
        path.write_bytes(content)
        os.utime(path, (future, future))
        return str(path)

    def look(self) -> tuple[Passage, Agenda | None]:
        """There is no agenda while inputs are awaited."""
        if self._agenda is None or self._planned_for != self._circumstances():
            self._agenda = None
            try:
                self._plan_or_wait(intent_of(self.workflow))
                self._planned_for = self._circumstances()
            except SettledError as error:
                announce(error.problem)
                # Snakemake passes over any other exception if the outputs of an older run exist.
                raise SystemExit(1) from None
        return self._passage, self._agenda

    @property
    def agenda(self) -> Agenda | None:
        """As of the last look."""
        return self._agenda

    def _circumstances(self) -> object:
        return intent_of(self.workflow).dag, self.gate.versions()

    def _plan_or_wait(self, intent: Intent) -> None:
        self._passage = self.gate.passage(intent.executes)
        if self._passage.awaited:
            return self._lock(intent)
        try:
            return self._plan(intent)
        except SettledError as error:
            # The fault may lie in a file that a rule is about to replace.
            if intent.executes and (marker := self.gate.insist()):
                self._held.callback(marker.unlink, missing_ok=True)
                return self._plan_or_wait(intent)
            if intent.executes or not self._passage.inputs:
                raise
            self._passage = self._passage._replace(awaited=self._passage.inputs)
            return note(
                "warning", f"unless a rule makes its inputs anew, the sweep will fail: {error}"
            )

    def _plan(self, intent: Intent) -> None:
        content, handed = own_keys(self.content), handed_over(self.content)
        sweep = resolve(content, self._place, *handed, locally=intent.locally)
        if intent.executes:
            check_before_writing(sweep)
        else:
            self.folders.read_mark()
            refuse_passing_over_work(sweep)
        self._lock(intent)
        if intent.executes or intent.touches:
            prepare_store(sweep.outdir, sweep.experiment)
        agenda = survey(sweep, redo=intent.redoes, locally=intent.locally)
        if intent.executes:
            cores = usable_cores() if intent.locally else 0
            check_before_jobs(agenda, cores, piloted=self._piloted)
            self._piloted |= bool(agenda.unfinished)
        self._agenda = agenda
        if intent.executes or intent.touches:
            note("plan", str(agenda.plan.absolute()))
        elif agenda.replaces_tables:
            note(
                "info",
                f"the config has changed, so a real run writes the tables in {sweep.outdir} again.",
            )
        if agenda.report is None and intent.touches:
            take_up_plan(agenda.plan, agenda.plan_content)  # touched tables are still the old ones
        elif agenda.report is None and self._staged != (intent.dag, agenda.plan):
            # Only once: its job may be under way, and removes the file for Snakemake's sake.
            self._staged = intent.dag, agenda.plan
            self.newer_than_all(agenda.plan.name, agenda.plan_content)

    def _lock(self, intent: Intent) -> None:
        if (intent.executes or intent.touches) and not self._locked:
            refuse_unsafe_outdir(self.folders)
            self._held.enter_context(lock_folder(self.folders))
            self._locked = True

    def _warn_if_left_waiting(self) -> None:
        if self._locked and self._passage.awaited:
            note(
                "warning",
                f"the sweep in {self.folders.outdir} was not brought up to date: the run ended "
                f"while it waited for {', '.join(self._passage.awaited)}.",
            )
