"""What the Slurm plugin lacks.

It waits for ever for some jobs that have ended: those that preemption has cancelled, those that
Slurm has forgotten, and all of them once a round of its queries has failed. Nor does it keep
which cluster a job went to, and it cancels no job that it is just submitting or asking about.
"""

import asyncio
import os
import re
import signal
import threading
from collections import defaultdict
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from snakemake_interface_common.exceptions import WorkflowError
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo

from settled.notes import RELAY_VARIABLE, note
from settled.running.snakemake import slurm_commands
from settled.running.snakemake.private.executors import excluded_nodes, read_sbatch_answers
from settled.running.snakemake.resubmission import Resubmitting
from settled.running.snakemake.slurm_commands import EVERY_CLUSTER, FORGOTTEN, Listing
from settled.running.snakemake.waking import wake_on_signals

_TICK_SECONDS = 0.2


@dataclass
class _Submission:
    number: str
    clusters: str
    listing: Listing | None = None  # at the last look; None if nothing could be learned
    was_listed: bool = False
    ended_looks: int = 0  # in a row
    over: bool = False  # it has ended, or has been cancelled


class WatchingSlurm(Resubmitting):
    def __init__(self, workflow: Any, logger: Any) -> None:
        self._submissions: dict[Any, _Submission] = {}  # each job's latest
        self._answered = threading.local()  # the cluster that sbatch last named to this thread
        self._clusters_of: dict[str, set[str]] = defaultdict(set)  # by number, for the whole run
        self._unsure: set[str] = set()  # clusters that may have taken a job though sbatch failed
        self._unreported: dict[Any, SubmittedJobInfo] = {}  # of the look that is under way
        self._avoided: set[str] = set()
        self._restricted: set[Any] = set()  # the jobs that were submitted with nodes left out
        self._heeds_term = self._ending = False
        read_sbatch_answers(self._read_answer)
        super().__init__(workflow, logger)

    def run_jobs(self, jobs: list[Any]) -> None:
        (self._restricted.update if self._avoided else self._restricted.difference_update)(jobs)
        self._end_on_term()
        super().run_jobs(jobs)

    def _end_on_term(self) -> None:
        """Snakemake would wait for the jobs, however long they queue. `settled run` stops them."""
        in_main = threading.current_thread() is threading.main_thread()
        if self._heeds_term or not (in_main and os.environ.get(RELAY_VARIABLE)):
            return

        def end_run(*_: object) -> None:
            # In a thread, as the scheduler may be holding the lock that this takes.
            report = self.workflow.scheduler.executor_error_callback
            threading.Thread(target=report, args=[WorkflowError("stopped")]).start()

        self._heeds_term = True
        signal.signal(signal.SIGTERM, end_run)
        wake_on_signals()

    def _read_answer(self, answer: str) -> str | None:
        """The job's number, if sbatch names its cluster too."""
        found = re.search(r"^(\d+); ?(\S+)\s*$", answer, re.MULTILINE)
        number, self._answered.cluster = found.groups() if found else (None, "")
        return number

    def report_job_submission(self, info: SubmittedJobInfo, **options: Any) -> None:
        number = info.external_jobid
        answered = getattr(self._answered, "cluster", "")
        clusters = answered or slurm_commands.clusters_asked_for(info.job)
        self._clusters_of[number].add(clusters)
        self._submissions[info.job] = _Submission(number, clusters)
        super().report_job_submission(info, **options)

    def avoid_node(self, info: SubmittedJobInfo, named: str) -> str:
        """A job that fails without a word may have met a node on which nothing can start."""
        listing = self._submissions[info.job].listing or Listing()
        node = named or (listing.node if listing.state in slurm_commands.MAY_BE_THE_NODE else "")
        if node:
            self._avoided.add(node)
            excluded_nodes(self).add(node)
        return node

    def readmit_nodes(self, job: Any) -> bool:
        """Slurm refuses a job for which no node is left."""
        if job not in self._restricted:
            return False
        avoided, self._avoided = self._avoided, set()
        excluded_nodes(self).difference_update(avoided)
        return True

    def _look(self, submissions: list[_Submission]) -> None:
        wanted = {each.clusters for each in submissions}
        queues = {clusters: slurm_commands.queued(clusters, self.run_uuid) for clusters in wanted}
        anywhere = cache(partial(slurm_commands.seen_anywhere, self.run_uuid))
        for each in submissions:
            queue = queues[each.clusters]
            each.listing = None if queue is None else queue.get(each.number, Listing())
            each.was_listed |= each.number in (queue or ())
            if each.listing and not each.was_listed:
                # It may have gone elsewhere than sbatch said, as a site's wrapper can send it.
                each.listing = anywhere().get(each.number, each.listing)
                each.clusters = each.clusters if each.listing.ended else EVERY_CLUSTER
            each.ended_looks = each.ended_looks + 1 if each.listing and each.listing.ended else 0

    async def check_active_jobs(
        self, infos: list[SubmittedJobInfo]
    ) -> AsyncIterator[SubmittedJobInfo]:
        submissions = {info.job: self._submissions[info.job] for info in infos}
        if submissions:  # the first call comes before the plugin has named the run
            await asyncio.to_thread(self._look, list(submissions.values()))
        self._unreported = {info.job: info for info in infos}
        # The plugin would mix up two jobs that have the same number on two clusters.
        distinct = [info for info in infos if len(self._clusters_of[info.external_jobid]) == 1]
        async for _ in super().check_active_jobs(distinct):
            pass  # it leaves out the jobs that it could not ask about
        for info in list(self._unreported.values()):
            # At the second look, as Slurm may be about to requeue it, or sacct to tell more.
            if (own := submissions[info.job]).listing and own.ended_looks > 1:
                self._report_end(info, own.listing.state)
            else:
                yield info
        if any(each.ended_looks for each in submissions.values()):
            self.next_seconds_between_status_checks = None  # the plugin's has grown to minutes

    async def sleep(self) -> None:
        """The end of the run waits for this."""
        sleeping = asyncio.ensure_future(super().sleep())
        while self.wait and not sleeping.done():
            await asyncio.wait([sleeping], timeout=_TICK_SECONDS)

    def report_job_success(self, info: SubmittedJobInfo) -> None:
        self._unreported.pop(info.job, None)
        self._submissions[info.job].over = True
        super().report_job_success(info)

    def report_job_error(self, info: SubmittedJobInfo, *message: Any, **details: Any) -> None:
        self._unreported.pop(info.job, None)
        if info.job in self.accepted:
            self._submissions[info.job].over = True
        else:
            self._unsure.add(slurm_commands.clusters_asked_for(info.job))
        if not self._ending:  # a job that we have cancelled has not failed
            super().report_job_error(info, *message, **details)

    def cancel_jobs(self, _: list[SubmittedJobInfo]) -> None:
        """All that may live. The plugin would cancel their numbers on every cluster."""
        self._ending, numbers = True, defaultdict(list)
        for each in self._submissions.copy().values():
            if not each.over:
                each.over = True
                numbers[each.clusters].append(each.number)
        for clusters, own in numbers.items():
            if not slurm_commands.cancel(clusters, self.run_uuid, own):
                jobs = " ".join(own) + f" on {clusters}" * bool(clusters)
                note("warning", f"scancel failed, so Slurm's jobs {jobs} may go on.")
        while self._unsure:
            slurm_commands.cancel(self._unsure.pop(), self.run_uuid)

    def shutdown(self) -> None:
        self.cancel_jobs([])
        try:
            super().shutdown()
        finally:
            self.cancel_jobs([])  # those that were being submitted

    def _report_end(self, info: SubmittedJobInfo, state: str) -> None:
        attempt, lost = self.attempts.get(info.job), state == FORGOTTEN
        if state == "COMPLETED" or (lost and attempt and attempt.finished):
            return self.report_job_success(info)
        how = "is no longer known to squeue" if lost else f"ended as {state}"
        message = f"Slurm's job {info.external_jobid} {how}."
        log = info.aux.get("slurm_logfile", "")
        return self.report_job_error(info, message, lost=lost, aux_logs=[str(log)])
