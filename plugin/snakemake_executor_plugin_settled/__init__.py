"""`snakemake --executor settled`: settled's jobs on warm workers, and all others as usual.

Snakemake imports every plugin at every start, so the rest of settled is imported on first use.
"""

import _thread
import signal
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from snakemake_interface_executor_plugins.executors.base import AbstractExecutor, SubmittedJobInfo
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry
from snakemake_interface_executor_plugins.settings import CommonSettings

from settled.running.snakemake.snakemake_cache import move_cache_if_unwritable

# Snakemake opens its cache before it reads a Snakefile, so no other code of ours runs in time.
move_cache_if_unwritable()

common_settings = CommonSettings(
    non_local_exec=False,
    implies_no_shared_fs=False,
    job_deploy_sources=False,
    pass_envvar_declarations_to_cmd=True,
    auto_deploy_default_storage_provider=False,
)

_MOST_THREADS = 4096  # Snakemake's scheduler is what limits the jobs


class Executor(AbstractExecutor):  # type: ignore[misc]
    def __init__(self, workflow: Any, logger: Any) -> None:
        from settled.running.snakemake.head import POOL
        from settled.running.workers.supervisor import Supervisor

        super().__init__(workflow, logger)
        self._stock = ExecutorPluginRegistry().get_plugin("local").executor(workflow, logger)
        self._pool, self._supervisor = POOL, Supervisor(POOL)
        self._threads = ThreadPoolExecutor(_MOST_THREADS)
        self._forwarding = False

    def run_job(self, job: Any) -> None:
        from settled.running.snakemake.private.executors import prepare_to_run_here
        from settled.running.snakemake.tasks import task_of

        if not ((task := task_of(job)) and prepare_to_run_here(self.workflow, job)):
            return self._stock.run_job(job)  # type: ignore[no-any-return]
        self._forward_signals()
        info = SubmittedJobInfo(job)
        self._stock.report_job_submission(info)
        self._threads.submit(self._run, info, task)
        return None

    def handle_job_success(self, job: Any) -> None:
        self._stock.handle_job_success(job)

    def handle_job_error(self, job: Any) -> None:
        self._stock.handle_job_error(job)

    def cancel(self) -> None:
        self._supervisor.interrupt()
        self._stock.cancel()
        self._close()

    def shutdown(self) -> None:
        self._stock.shutdown()
        self._close()

    def _close(self) -> None:
        self._threads.shutdown()
        self._pool.close()

    def _run(self, info: SubmittedJobInfo, task: Any) -> None:
        try:
            outcome = self._supervisor.run(task)
        except Exception as error:
            self.report_job_error(info, msg=repr(error))
        else:
            failed = outcome.interrupted or outcome.failures  # the supervisor has said why
            (self.report_job_error if failed else self.report_job_success)(info)

    def _forward_signals(self) -> None:
        """Not sooner, because the scheduler sets its own handler after it makes the executor."""
        from settled.running.snakemake.waking import wake_on_signals
        from settled.running.workers.lifeline import heeded_signals

        if self._forwarding:
            return
        self._forwarding = True
        end_run = signal.getsignal(signal.SIGTERM)

        def stop(_number: int, frame: Any) -> None:
            self._supervisor.interrupt()
            if callable(end_run):
                # On another thread: the interrupted code may hold the scheduler's locks.
                _thread.start_new_thread(end_run, (signal.SIGTERM, None))

        for number in set(heeded_signals()) - {signal.SIGINT}:  # Snakemake cancels us on Ctrl-C
            try:
                signal.signal(number, stop)
            except ValueError:
                return  # not the main thread, so no signal will come here
        wake_on_signals()
