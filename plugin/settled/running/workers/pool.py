"""Worker processes, which stay warm between tasks.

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
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from settled.engines.gpus.claims import claim_device
from settled.engines.gpus.devices import VISIBLE, Device, gpus_to_use
from settled.errors import Problem, SettledError
from settled.running.workers.task import Outcome, Task


class Role(NamedTuple):
    """Workers of one role can stand in for each other."""

    module: str = "settled.running.workers.worker"
    device: Device | None = None
    share: int = 0


WRITER = Role("settled.running.workers.writer")


@dataclass
class Death:
    """How a worker ended in the middle of a task."""

    code: int = 0
    cause: str = ""
    chunk_key: str = ""
    chunk_name: str = ""


class Worker:
    def __init__(self, role: Role, detached: bool) -> None:
        self._role, self._detached = role, detached
        self._process: subprocess.Popen[str] | None = None
        self._environment: dict[str, str] = {}

    def start(self) -> subprocess.Popen[str]:
        """The present process, unless it has ended or would now start otherwise."""
        # No BLAS is used, and starting its threads costs time on a large machine.
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        environment |= {VISIBLE: self._role.device.selector} if self._role.device else {}
        if (
            not self._process
            or self._process.poll() is not None
            or environment != self._environment
        ):
            self.close()
            self._environment = environment
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", self._role.module, str(os.getpid())],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                env=environment,
                start_new_session=self._detached,
            )
        return self._process

    def tell(self, *message: object) -> None:
        if self._process and self._process.stdin:
            with suppress(BrokenPipeError):
                print(json.dumps(message), file=self._process.stdin, flush=True)

    def run(
        self, task: Task, crashed: list[str], outcome: Outcome, stopping: Callable[[], bool]
    ) -> Death | None:
        process = self.start()
        assert process.stdout
        if stopping():  # the signal came while the process was being made
            process.terminate()
        self.tell("run", str(Path.cwd()), asdict(task), crashed)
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
                    outcome.node_fault = state == "node fault"
                    outcome.failures += map(Problem.from_json, failures)
                    if state != "finished" or stopping():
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
        """Only between tasks, when it has nothing left to commit."""
        if process := self._process:
            process.kill()
            with suppress(BrokenPipeError), process:
                pass  # closes its pipes, and waits
            self._process = None


class Pool:
    def __init__(self, *, detached: bool = False) -> None:
        """A terminal's or a notebook's Ctrl-C does not reach `detached` workers."""
        self._detached = detached
        self._plugin_code: dict[str, str] = {}
        self.forget()

    def forget(self) -> None:
        """For a forked process, which must leave its parent's workers alone."""
        self._idle: dict[Role, list[Worker]] = {}
        self._lock = threading.RLock()

    @contextmanager
    def borrow(self, role: Role) -> Iterator[Worker]:
        with self._lock:
            idle = self._idle.setdefault(role, [])
            worker = idle.pop() if idle else Worker(role, self._detached)
        try:
            yield worker
        finally:
            if role.device and role.device.exclusive:
                worker.close()  # its context would keep every other process off the card
            with self._lock:
                idle.append(worker)

    def renew_for(self, plugin_code: dict[str, str]) -> None:
        """A warm worker keeps what a plugin's functions have imported before an edit."""
        if plugin_code and plugin_code != self._plugin_code:
            self._plugin_code = plugin_code
            self.close()

    def prestart_writer(self, plots: bool) -> None:
        with self.borrow(WRITER) as worker:
            worker.start()
            worker.tell("warm", plots)

    def prestart_sampler(self, engine: str, backend: str) -> None:
        """On the device that the first job will take."""
        with (
            suppress(SettledError, OSError),  # the first job meets it again, and reports it
            self._lock,
            claim_device(devices := gpus_to_use(backend), 1, lambda: True) as claim,
        ):
            if not devices or (claim and not claim[0].exclusive):
                with self.borrow(Role(device=claim[0] if claim else None)) as worker:
                    worker.start()
                    worker.tell("warm", [engine, backend])

    def rest(self) -> None:
        """Has the idle workers give back the memory of their last chunks."""
        self._with_each_idle(lambda worker: worker.tell("rest"))

    def close(self) -> None:
        self._with_each_idle(Worker.interrupt)  # so that they end side by side
        self._with_each_idle(Worker.close)

    def _with_each_idle(self, action: Callable[[Worker], None]) -> None:
        with self._lock:
            for workers in self._idle.values():
                for worker in workers:
                    action(worker)
