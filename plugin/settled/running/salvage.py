"""What a run whose chunks have failed still gives: tables and a report of the other points."""

from collections.abc import Callable
from pathlib import Path

from settled.errors import Problem
from settled.running.workers.task import Outcome, Step, Task, log_of
from settled.store.folders import Folders


def salvage(plan: Path, run: Callable[[Task], Outcome], *, report: bool = True) -> list[Problem]:
    """Gives what has gone wrong with that in turn."""
    folders = Folders.of_plan(plan)

    def step(name: Step) -> list[Problem]:
        return run(Task(name, str(plan), str(log_of(folders, name)))).failures

    failures = step("partial-tables")
    if report and not failures and folders.has_partial_tables:
        return step("partial-report")
    return failures
