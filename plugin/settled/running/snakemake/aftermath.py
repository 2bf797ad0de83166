"""Salvages a sweep once Snakemake has given it up.

No rule can do that: it would run only after jobs that have succeeded, and Snakemake deletes an
earlier result before `aggregate` starts.
"""

from contextlib import closing

from settled.errors import Problem
from settled.notes import note
from settled.running.agenda import Agenda
from settled.running.salvage import salvage
from settled.running.workers.pool import Pool
from settled.running.workers.supervisor import Supervisor
from settled.running.workers.task import will_be_remedied
from settled.store.bookkeeping.failures import read_failure
from settled.store.bookkeeping.plan_file import current_plan
from settled.store.bookkeeping.receipts import read_receipt
from settled.store.folders import Folders


def _problems(folders: Folders, jobs: list[str]) -> list[Problem]:
    """None if the run was cut short, so that a job has neither finished nor failed."""
    problems = []
    for job in jobs:
        if failure := read_failure(folders, job):
            problems += failure.problems
        elif receipt := read_receipt(folders, job):
            problems += receipt.failures
        else:
            return []
    return problems


def after_failure(agenda: Agenda, *, report: bool) -> None:
    folders = Folders.of_plan(agenda.plan)
    if current_plan(folders) != agenda.plan or len(agenda.sweep.points) == 1:
        return
    problems = _problems(folders, agenda.unfinished)
    if not problems or any(each.spoils_all or will_be_remedied(each) for each in problems):
        return
    with closing(Pool()) as pool:
        salvage(agenda.plan, Supervisor(pool).run, report=report)
    if folders.has_partial_tables:
        from settled.results.tables.manifest import partial_notice

        note("info", partial_notice(folders))
