"""Decides when a cluster's executor submits a job again, and tells the user why it failed.

Snakemake's `retries` count every attempt alike, and do not pause. A job may be preempted hundreds
of times and still get on, so here only the attempts that commit nothing are counted.
"""

import threading
from collections import Counter
from typing import Any

from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.executors.remote import RemoteExecutor

from settled.errors import Problem
from settled.notes import note
from settled.running.remedies import summarised
from settled.running.snakemake.attempts import Attempt
from settled.running.snakemake.private.executors import has_retries, use_up_retries
from settled.running.snakemake.tasks import task_of
from settled.running.workers.task import announce, will_be_remedied
from settled.store.bookkeeping.failures import Failure

_MOST_IN_VAIN = 4  # attempts of one job, in a row
_LONGEST_PAUSE_SECONDS = 60


class Resubmitting(RemoteExecutor):  # type: ignore[misc]
    """Goes before a cluster's executor, as a base class. Jobs are Snakemake's."""

    def __init__(self, workflow: Any, logger: Any) -> None:
        self.attempts: dict[Any, Attempt] = {}  # of the sweeps' jobs
        self.accepted: set[Any] = set()  # the jobs that the cluster has now
        self._in_vain: Counter[Any] = Counter()
        self._waits: Counter[Any] = Counter()
        self._hopeless: dict[str, str] = {}  # why the cluster refuses a rule's jobs
        self._warned: set[str] = set()
        super().__init__(workflow, logger)  # last, as it starts the thread that watches the jobs

    def avoid_node(self, info: SubmittedJobInfo, named: str) -> str:
        """Keeps later jobs off the node at fault, if that can be done, and gives its name."""
        return named

    def readmit_nodes(self, job: Any) -> bool:
        """Undoes that for a refused job. False if it was submitted with no node left out."""
        return False

    def run_jobs(self, jobs: list[Any]) -> None:
        hopeful = []
        for job in jobs:
            if (task := task_of(job)) and task.step == "simulate":
                self.attempts[job] = Attempt(task)
            if job in self.attempts and (refusal := self._hopeless.get(job.name)):
                self._give_up(job, self.attempts.pop(job), Failure([Problem(refusal)]))
                super().report_job_error(SubmittedJobInfo(job), refusal)
            else:
                hopeful.append(job)
        super().run_jobs(hopeful)

    def report_job_submission(self, info: SubmittedJobInfo, **options: Any) -> None:
        self.accepted.add(info.job)
        super().report_job_submission(info, **options)

    def report_job_success(self, info: SubmittedJobInfo) -> None:
        self.accepted.discard(info.job)
        if (attempt := self.attempts.pop(info.job, None)) and (failure := attempt.failure):
            for problem in filter(will_be_remedied, failure.problems):
                announce(problem)  # now, since the aggregation would wait for all the other jobs
        super().report_job_success(info)

    def report_job_error(
        self, info: SubmittedJobInfo, msg: str | None = None, *, lost: bool = False, **details: Any
    ) -> None:
        """A `lost` job has ended, and nobody knows how."""
        job, attempt = info.job, self.attempts.pop(info.job, None)
        refused = job not in self.accepted
        self.accepted.discard(job)
        # The Slurm plugin ends its message with the whole command.
        said = (msg or "no reason was given.").partition("sbatch call:")[0].strip()
        pause = 0
        if refused:
            pause = self._after_refusal(job, attempt, said)
        elif attempt:
            logs = "".join(f" See {log}." for log in details.get("aux_logs") or () if log)
            pause = self._after_failure(info, attempt, said + logs)
        elif lost:
            failure = Failure([Problem(f"rule {job.name}: {said}")])
            pause = self._after_vain_attempt(job, None, failure)
        # Snakemake submits the job again as soon as it hears of the error.
        timer = threading.Timer(pause, super().report_job_error, [info, msg], details)
        timer.daemon = True
        timer.start()

    def _after_refusal(self, job: Any, attempt: Attempt | None, said: str) -> int:
        """Like the next two, gives the seconds to pause for."""
        if self.readmit_nodes(job):
            return 0
        refusal = f"the cluster refused a job of the rule {job.name}: {said}"
        if has_retries(job) and any(other.name == job.name for other in self.accepted.copy()):
            # A limit on the jobs of one user, most likely, which lifts as the others end.
            self._warn(f"{refusal} It waits for those that were accepted.")
            self._waits[job] += 1
            return min(1 << self._waits[job], _LONGEST_PAUSE_SECONDS)
        refusal += " Check the partition, the account and the resources in the profile."
        if not (pause := self._after_vain_attempt(job, attempt, Failure([Problem(refusal)]))):
            self._hopeless[job.name] = refusal
        return pause

    def _after_failure(self, info: SubmittedJobInfo, attempt: Attempt, said: str) -> int:
        failure, committed = attempt.failure, attempt.committed
        if failure and failure.faulty_node:
            self.avoid_node(info, failure.faulty_node)
        elif not failure:
            node = "" if committed else self.avoid_node(info, "")
            failure = Failure([Problem(f"{attempt.task} did not finish: {said}")], node)
        if committed and has_retries(info.job):
            self._in_vain.pop(info.job, None)
            if failure.faulty_node:
                self._warn(f"{_describe(failure)} The job is submitted again.")
            return 0
        return self._after_vain_attempt(info.job, attempt, failure)

    def _after_vain_attempt(self, job: Any, attempt: Attempt | None, failure: Failure) -> int:
        self._in_vain[job] += 1
        if self._in_vain[job] < _MOST_IN_VAIN and has_retries(job):
            self._warn(f"{_describe(failure)} The job is submitted again.")
            return 1 << self._in_vain[job]
        self._give_up(job, attempt, failure)
        limit = (
            f"{_MOST_IN_VAIN} attempts in a row that committed nothing"
            if self._in_vain[job] == _MOST_IN_VAIN
            else "the last of its `retries`"
        )
        note("error", f"{_describe(failure)} The job is given up after {limit}.")
        return 0

    def _give_up(self, job: Any, attempt: Attempt | None, failure: Failure) -> None:
        use_up_retries(job)
        if attempt:
            attempt.record(failure)

    def _warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            note("warning", text)


def _describe(failure: Failure) -> str:
    where = f"on the node {failure.faulty_node}, " if failure.faulty_node else ""
    return where + str(summarised(failure.problems))
