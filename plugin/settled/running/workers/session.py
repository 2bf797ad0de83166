"""What a sampling worker keeps warm: its engines, and plans."""

from functools import lru_cache
from pathlib import Path

from settled.engines.engine import Engine
from settled.engines.registry import open_engine
from settled.errors import Problem
from settled.plan.jobs import Job
from settled.plugins import blaming_plugins
from settled.running.jobs.other_jobs import OtherJobs
from settled.running.jobs.study_runner import StudyRunner
from settled.running.planned import planned_study
from settled.running.workers.lifeline import Lifeline
from settled.running.workers.serving import Send
from settled.running.workers.task import SEVERAL_CHUNKS, Task
from settled.spec.config.schema import Execution
from settled.spec.points.chunk import Chunk
from settled.store.bookkeeping.locks import claim_job
from settled.store.bookkeeping.plan_file import PlanFile, open_plan
from settled.store.bookkeeping.receipts import write_receipt
from settled.store.files import writing_to
from settled.store.folders import Folders
from settled.studies.study import Study


@lru_cache(maxsize=8)
def _planned(plan: PlanFile) -> tuple[Study, Execution]:
    return planned_study(plan), Execution.parse(plan.read("execution"), "the plan")


class Session:
    def __init__(self, lifeline: Lifeline, send: Send) -> None:
        self._lifeline, self._send = lifeline, send
        self._engines: dict[tuple[str, str], Engine] = {}
        lifeline.in_model = lambda: any(each.is_in_model() for each in [*self._engines.values()])

    def warm(self, wish: tuple[str, str]) -> None:
        """It names an engine and a backend."""
        self._engine(*wish, threads=1)

    def rest(self) -> None:
        _planned.cache_clear()
        for engine in self._engines.values():
            engine.release()

    @blaming_plugins()
    def run(self, task: Task, crashed: list[str]) -> list[Problem]:
        self._lifeline.busy = True
        path = Path(task.plan)
        folders, plan = Folders.of_plan(path), open_plan(path)

        def stopping() -> bool:
            return self._lifeline.stopping

        def admit(chunks: list[Chunk]) -> bool:
            key = chunks[0].key if len(chunks) == 1 else SEVERAL_CHUNKS
            self._send("chunk", key, str(chunks[0]) if len(chunks) == 1 else "")
            return key not in crashed

        with writing_to(folders.outdir), claim_job(folders, task.job, stopping):
            study, execution = _planned(plan)
            job = Job.from_json(task.job, plan.read(task.job))
            engine = self._engine(study.experiment.model.engine, execution.backend, task.threads)
            self._send("log", f"backend {engine.backend} ({engine.device}; {engine.toolchain})")
            others = OtherJobs(folders, plan)
            runner = StudyRunner(folders, study, execution, job, engine, stopping, others)
            failures = runner.run(admit, one_by_one=bool(crashed))
            if not failures and set(crashed) <= {SEVERAL_CHUNKS}:
                write_receipt(path, task.job, runner.files, [])
            return failures

    def _engine(self, name: str, backend: str, threads: int) -> Engine:
        if (name, backend) not in self._engines:
            self._engines[name, backend] = open_engine(name, backend, threads)
        engine = self._engines[name, backend]
        engine.threads = threads
        return engine
