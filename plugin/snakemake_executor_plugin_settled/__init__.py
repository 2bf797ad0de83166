"""`snakemake --executor settled`: the local executor, with warm workers for settled's jobs.

Snakemake imports every plugin at every start, so the rest of settled is imported on first use.
"""

import _thread
import signal
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from snakemake.exceptions import SpawnedJobError
from snakemake.executors import local

common_settings = local.common_settings

_COMMAND = "settled.jobs.simulate"


class Executor(local.Executor):  # type: ignore[misc]
    def __post_init__(self) -> None:
        from settled.jobs.supervisor import Supervisor

        super().__post_init__()
        self._supervisor = Supervisor()
        self._forwarding = False

    def run_single_job(self, job: Any) -> Future[None]:
        rule = job.rule
        # A rule that has been given its own environment or a benchmark needs its own process.
        special = (
            rule.conda_env
            or rule.container_img
            or rule.env_modules
            or rule.benchmark
            or job.is_shadow
        )
        if _COMMAND not in (rule.shellcmd or "") or special:
            return super().run_single_job(job)  # type: ignore[no-any-return]
        self._forward_signals()
        self.workflow.async_run(job.prepare())
        return self.pool.submit(self._simulate, Path(job.output[0]), job.threads, Path(job.log[0]))  # type: ignore[no-any-return]

    def cancel(self) -> None:
        self._supervisor.interrupt()
        self.shutdown()

    def shutdown(self) -> None:
        super().shutdown()
        self._supervisor.close()

    def _simulate(self, receipt: Path, threads: int, log: Path) -> None:
        outcome = self._supervisor.run(receipt, threads, log)
        if outcome.interrupted or outcome.failures:
            raise SpawnedJobError  # the supervisor has said why

    def _forward_signals(self) -> None:
        """Not sooner, because the scheduler sets its own handler after it makes the executor."""
        if self._forwarding:
            return
        self._forwarding = True

        def stop(*_: object) -> None:
            self._supervisor.interrupt()
            # On another thread: the interrupted code may hold the scheduler's locks.
            _thread.start_new_thread(self.workflow.scheduler.exit_gracefully, ())

        for number in (signal.SIGTERM, signal.SIGURG, signal.SIGHUP):
            try:
                signal.signal(number, stop)
            except ValueError:
                return  # not the main thread, so no signal will come here
