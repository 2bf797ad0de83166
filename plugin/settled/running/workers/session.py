"""What a sampling worker keeps warm: backends, compiled models and plans."""

from functools import lru_cache
from pathlib import Path

from settled.engines.native.backends.backend import Backend
from settled.engines.native.backends.choice import open_backend
from settled.engines.native.backends.cpu import CpuBackend
from settled.plan.jobs import Job
from settled.running.jobs.other_jobs import PlannedJobs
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
        self._backends: dict[str, Backend] = {}
        lifeline.in_kernel = lambda: any(each.running for each in list(self._backends.values()))

    def warm(self, backend: str) -> None:
        self._backend(backend, 1)

    def rest(self) -> None:
        _planned.cache_clear()
        for backend in self._backends.values():
            backend.release()

    def run(self, task: Task, crashed: list[str]) -> list[str]:
        self._lifeline.busy = True
        path = Path(task.plan)
        folders, plan = Folders.of_plan(path), open_plan(path)

        def stopping() -> bool:
            return self._lifeline.stopping

        def admit(chunks: list[Chunk]) -> bool:
            if crashed:
                runner.commit()  # the next chunk may well crash too
            key = chunks[0].key if len(chunks) == 1 else SEVERAL_CHUNKS
            self._send("chunk", key, str(chunks[0]) if len(chunks) == 1 else "")
            return key not in crashed

        with writing_to(folders.outdir), claim_job(folders, task.job, stopping):
            study, execution = _planned(plan)
            job = Job.from_json(task.job, plan.read(task.job))
            backend = self._backend(execution.backend, task.threads)
            self._send("log", f"backend {backend.name} ({backend.device}; {backend.toolchain})")
            others = PlannedJobs(folders, plan)
            runner = StudyRunner(folders, study, execution, job, backend, stopping, others)
            failures = runner.run(admit, one_by_one=bool(crashed))
            if not failures and set(crashed) <= {SEVERAL_CHUNKS}:
                write_receipt(path, task.job, runner.files, [])
            return failures

    def _backend(self, choice: str, threads: int) -> Backend:
        if choice not in self._backends:
            self._backends[choice] = open_backend(choice, threads)
        backend = self._backends[choice]
        if isinstance(backend, CpuBackend):
            backend.threads = threads
        return backend
