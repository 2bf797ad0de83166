"""What a worker keeps warm: backends, compiled models and plans."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from settled.engine.backend import Backend
from settled.engine.choice import open_backend
from settled.engine.cpu import CpuBackend
from settled.errors import DeviceFault, SettledError
from settled.jobs.runner import Interrupted, JobRunner
from settled.plan.chunk import Chunk
from settled.plan.jobs import Job
from settled.plan.setup import Setup
from settled.store.files import writing_to
from settled.store.folders import Folders
from settled.store.locks import claim_job
from settled.store.plan_file import PlanFile, open_plan
from settled.store.receipts import write_receipt


@lru_cache(maxsize=8)
def _setup_of(plan: PlanFile) -> Setup:
    return Setup.from_json(plan.read("setup"))


class Session:
    def __init__(self, stopping: Callable[[], bool], send: Callable[..., None]) -> None:
        self._stopping, self._send = stopping, send
        self._backends: dict[str, Backend] = {}

    def in_kernel(self) -> bool:
        return any(backend.running for backend in list(self._backends.values()))

    def run(self, outdir: str, job: str, threads: int, crashed: list[str]) -> tuple[str, list[str]]:
        """The job's outcome, and its failures. The `crashed` chunks are left out."""
        folders = Folders(Path(outdir))
        try:
            with writing_to(folders.outdir), claim_job(folders, job, self._stopping):
                plan = open_plan(folders)
                setup = _setup_of(plan)
                backend = self._backend(setup.execution.backend, threads)
                runner = JobRunner(
                    folders, setup, Job.from_json(job, plan.read(job)), backend, self._stopping
                )

                def admit(chunk: Chunk) -> bool:
                    if crashed:
                        runner.journal.commit()  # the next chunk may well crash too
                    self._send("chunk", chunk.key, str(chunk))
                    return chunk.key not in crashed

                failures = runner.run(admit)
                if not failures and not crashed:
                    write_receipt(folders, job, runner.journal.files, [])
                return "finished", failures
        except Interrupted:
            return "interrupted", []
        except DeviceFault:
            raise
        except SettledError as error:
            # Ctrl-C reaches the compiler too.
            return ("interrupted", []) if self._stopping() else ("finished", [str(error)])

    def _backend(self, choice: str, threads: int) -> Backend:
        if choice not in self._backends:
            self._backends[choice] = open_backend(choice, threads)
        backend = self._backends[choice]
        if isinstance(backend, CpuBackend):
            backend.threads = threads
        self._send("log", f"backend {backend.name} ({backend.device}; {backend.toolchain})")
        return backend
