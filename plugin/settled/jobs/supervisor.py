"""Runs jobs in worker processes, so that a crash in a model's code can be named and survived.

Snakemake imports this for the executor plugin, so it imports nothing heavy.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from settled.engine.devices import VISIBLE, Device, claim_device, gpus_to_use
from settled.jobs.lifeline import STOP_SIGNALS
from settled.notes import Kind, format_note, note
from settled.store.folders import Folders
from settled.store.live import withdraw_live
from settled.store.plan_file import open_plan

_MOST_KILLS = 3
_STOPPED = {code for number in STOP_SIGNALS for code in (-number, 128 + number)}


@dataclass
class Outcome:
    interrupted: bool = False
    failures: list[str] = field(default_factory=list)
    log: list[str] = field(default_factory=list)

    def say(self, kind: Kind, text: str) -> None:
        self.log.append(format_note(kind, text))
        note(kind, text)


@dataclass
class Death:
    """How a worker ended in the middle of a job."""

    code: int = 0
    cause: str = ""
    chunk_key: str = ""
    chunk_name: str = ""


class Worker:
    def __init__(self, device: Device | None) -> None:
        self._device = device
        self._process: subprocess.Popen[str] | None = None

    def run(
        self, request: dict[str, object], outcome: Outcome, stopping: Callable[[], bool]
    ) -> Death | None:
        if self._process is None or self._process.poll() is not None:
            self.close()
            # No BLAS is used, and starting its threads costs time on a large machine.
            environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "settled.jobs.worker", str(os.getpid())],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                env=environment | ({VISIBLE: self._device.selector} if self._device else {}),
            )
        process = self._process
        assert process.stdin
        assert process.stdout
        if stopping():  # the signal came while the process was being made
            process.terminate()
        with suppress(BrokenPipeError):
            process.stdin.write(json.dumps(request) + "\n")
            process.stdin.flush()
        death = Death()
        for line in process.stdout:
            if not line.endswith("\n"):
                break
            match json.loads(line):
                case ["chunk", key, name]:
                    death.chunk_key, death.chunk_name = key, name
                case ["crash", cause]:
                    death.cause = cause
                case ["note", kind, text]:
                    outcome.say(kind, text)
                case ["log", text]:
                    outcome.log.append(text)
                case ["outcome", state, failures]:
                    outcome.interrupted = state == "interrupted"
                    outcome.failures += failures
                    if state != "finished":
                        self.close()
                    return None
        death.code = code = process.wait()
        death.cause = death.cause or (
            f"signal {signal.Signals(-code).name}" if code < 0 else f"exit status {code}"
        )
        return death

    def interrupt(self) -> None:
        if process := self._process:
            process.terminate()

    def close(self) -> None:
        if process := self._process:
            with suppress(BrokenPipeError), process:
                pass  # closes its pipes, which ends it, and waits
            self._process = None


class Supervisor:
    """Keeps a worker for each GPU, or as many CPU workers as there are jobs at once."""

    def __init__(self) -> None:
        self.stopping = False
        self._workers: list[Worker] = []
        self._idle: dict[object, list[Worker]] = {}
        self._turns: dict[int, threading.Semaphore] = {}

    def run(self, receipt: Path, threads: int, log: Path) -> Outcome:
        folders, job = Folders(receipt.parents[2]), receipt.stem
        outcome = Outcome()
        with self._worker(folders) as worker:
            self._run_on(worker, folders, job, threads, outcome)
        for failure in outcome.failures:
            outcome.say("error", failure)
        if outcome.interrupted:
            outcome.log.append("interrupted; the same command goes on from the last checkpoint")
        with suppress(OSError), log.open("a") as file:
            file.writelines(f"{line}\n" for line in outcome.log)
        return outcome

    def interrupt(self) -> None:
        """Asks every running job to checkpoint and end. Safe in a signal handler."""
        self.stopping = True
        for worker in self._workers:
            worker.interrupt()

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def _run_on(
        self, worker: Worker | None, folders: Folders, job: str, threads: int, outcome: Outcome
    ) -> None:
        crashed: list[str] = []
        kills = 0
        while worker and not self.stopping:
            request = {
                "outdir": str(folders.outdir),
                "job": job,
                "threads": threads,
                "crashed": crashed,
            }
            death = worker.run(request, outcome, lambda: self.stopping)
            if death is None:
                return
            withdraw_live(folders, job)
            if death.code in _STOPPED:
                break
            killed = death.code == -signal.SIGKILL
            if killed and (kills := kills + 1) < _MOST_KILLS:
                outcome.say("warning", f"the worker of job {job} was killed; a new one takes over.")
            elif killed or not death.chunk_key or death.chunk_key in crashed:
                at = death.chunk_name and f" at the chunk {death.chunk_name}"
                outcome.failures.append(
                    f"the worker of job {job} ended with {death.cause}{at}. Is memory short?"
                )
                return
            else:
                crashed.append(death.chunk_key)
                outcome.failures.append(
                    f"the chunk {death.chunk_name} crashed with {death.cause}. `settled check` "
                    "runs the model under sanitizers."
                )
        outcome.interrupted = True

    @contextmanager
    def _worker(self, folders: Folders) -> Iterator[Worker | None]:
        execution = open_plan(folders).read("execution")
        devices, shares = gpus_to_use(execution["backend"]), execution["jobs_per_gpu"]
        if not devices:
            with self._borrow(None, 0) as worker:
                yield worker
            return
        # Threads of this process queue here; only other processes are waited for by polling.
        turn = self._turns.setdefault(shares, threading.Semaphore(len(devices) * shares))
        with turn, claim_device(devices, shares, lambda: self.stopping) as claim:
            if claim is None:
                yield None
            else:
                with self._borrow(*claim) as worker:
                    yield worker

    @contextmanager
    def _borrow(self, device: Device | None, share: int) -> Iterator[Worker]:
        idle = self._idle.setdefault((device, share), [])
        try:
            worker = idle.pop()
        except IndexError:
            self._workers.append(worker := Worker(device))
        try:
            yield worker
        finally:
            idle.append(worker)
