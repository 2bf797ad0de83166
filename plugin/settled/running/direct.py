"""Runs a sweep without Snakemake, on workers that stay warm for the next one."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from pathlib import Path

from settled.engines.gpus.devices import gpus_to_use
from settled.errors import SettledError
from settled.results.loaded import Results, with_partial_results
from settled.running.agenda import Agenda, survey
from settled.running.remedies import summarised
from settled.running.salvage import salvage
from settled.running.starting import check_before_jobs, check_before_writing
from settled.running.workers.kept import KEPT
from settled.running.workers.supervisor import Supervisor
from settled.running.workers.task import Outcome, Step, Task, log_of
from settled.store.bookkeeping.locks import lock_folder
from settled.store.bookkeeping.plan_file import take_up_plan
from settled.store.folders import Folders
from settled.store.preparing import prepare_store
from settled.studies.resolved import Sweep

_TICK_SECONDS = 0.1


def _run_all(tasks: list[Task], at_once: int, tick: Callable[[], None]) -> list[Outcome]:
    """A failure with a remedy ends them all."""
    supervisor, curable = Supervisor(KEPT), list[Outcome]()

    def run(task: Task) -> Outcome:
        outcome = Outcome() if curable else supervisor.run(task)
        if any(failure.remedy for failure in outcome.failures):
            curable.append(outcome)
            supervisor.interrupt()
        return outcome

    with ThreadPoolExecutor(at_once) as threads:
        try:
            futures = [threads.submit(copy_context().run, run, task) for task in tasks]
            while wait(futures, _TICK_SECONDS).not_done:
                tick()
        except BaseException:
            supervisor.interrupt()
            threads.shutdown(cancel_futures=True)  # waits for the running jobs' checkpoints
            raise
    outcomes = [future.result() for future in futures]
    if not curable and any(outcome.interrupted for outcome in outcomes):
        raise KeyboardInterrupt
    return outcomes


def _carry_out(agenda: Agenda, cores: int, tick: Callable[[Path], None]) -> list[Outcome]:
    """Gives the outcomes of the step that failed, if one did."""
    folders, execution = Folders.of_plan(agenda.plan), agenda.sweep.config.execution
    KEPT.renew_for(agenda.sweep.experiment.plugin_code)
    # The workers start while the model is checked.
    if agenda.unfinished:
        KEPT.prestart_sampler(agenda.sweep.model.engine, agenda.sweep.backend)
    if not agenda.report:
        KEPT.prestart_writer(agenda.sweep.config.plots.enabled)
    check_before_jobs(agenda, cores)
    if agenda.report:
        return []
    threads = min(agenda.threads(cores), cores)

    def task(step: Step, job: str = "") -> Task:
        return Task(step, str(agenda.plan), str(log_of(folders, step, job)), job, threads)

    take_up_plan(agenda.plan, agenda.plan_content)
    shares = len(gpus_to_use(agenda.sweep.backend)) * execution.jobs_per_gpu
    for tasks in (
        [task("simulate", job) for job in agenda.unfinished],
        [] if agenda.tables else [task("aggregate")],
        [task("report")],
    ):
        outcomes = _run_all(
            tasks, min(shares or cores, cores // threads), lambda: tick(agenda.plan)
        )
        if failed := [outcome for outcome in outcomes if outcome.failures]:
            return failed
    return []


def _salvaged(failed: list[Outcome], plan: Path, tick: Callable[[Path], None]) -> SettledError:
    problems = [problem for outcome in failed for problem in outcome.failures]
    if not any(problem.remedy or problem.spoils_all for problem in problems):
        problems += salvage(plan, lambda task: _run_all([task], 1, lambda: tick(plan))[0])
    return with_partial_results(summarised(problems), Folders.of_plan(plan))


def run_directly(sweep: Sweep, cores: int, tick: Callable[[Path], None]) -> Results:
    """tick() is called often, with the plan."""
    check_before_writing(sweep)
    with lock_folder(Folders(sweep.outdir)):
        prepare_store(sweep.outdir, sweep.experiment)
        try:
            # Damage that only the aggregation can see has been set aside by the second round.
            for _ in range(2):
                failed = _carry_out(agenda := survey(sweep), cores, tick)
                if not any(outcome.found_damage for outcome in failed):
                    break
            if failed:
                raise _salvaged(failed, agenda.plan, tick)
        finally:
            KEPT.rest()
        return Results(sweep.outdir.resolve())
