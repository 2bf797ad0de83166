"""Runs tasks on workers, so that a crash in a model's code can be named and survived."""

import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from settled.engines.gpus.claims import claim_device
from settled.engines.gpus.devices import gpus_to_use
from settled.errors import NodeFault, Problem, SettledError
from settled.notes import format_note
from settled.running.workers.lifeline import STOP_SIGNALS
from settled.running.workers.pool import WRITER, Pool, Role, Worker
from settled.running.workers.task import SEVERAL_CHUNKS, Outcome, Task, announce, as_node_fault
from settled.store.bookkeeping.failures import Failure, forget_failure, read_failure, record_failure
from settled.store.bookkeeping.live import withdraw_live
from settled.store.bookkeeping.plan_file import open_plan, take_up_plan
from settled.store.folders import Folders

_MOST_KILLS = 3
_STOPPED = {code for number in STOP_SIGNALS for code in (-number, 128 + number)}


def _keep_failures(task: Task, outcome: Outcome) -> None:
    """For `settled status`, and for the head of a cluster."""
    folders = Folders.of_plan(Path(task.plan))
    if outcome.failures:
        node = os.environ.get("SLURMD_NODENAME") or socket.gethostname()
        record_failure(folders, task.job, Failure(outcome.failures, node * outcome.node_fault))
    elif not outcome.interrupted or (
        (last := read_failure(folders, task.job)) and last.faulty_node
    ):
        forget_failure(folders, task.job)  # a chunk's own fault stands until its job gets past it


class Supervisor:
    """For one run. Its tasks may come from any number of threads."""

    def __init__(self, pool: Pool) -> None:
        self.stopping = False
        self._pool = pool
        self._busy: set[Worker] = set()
        self._turns: dict[int, threading.Semaphore] = {}

    def run(self, task: Task) -> Outcome:
        outcome = Outcome()
        try:
            if task.staged:
                take_up_plan(Path(task.plan), Path(task.staged).read_bytes())
                Path(task.staged).unlink()
            else:
                with self._role(task) as role, self._pool.borrow(role) as worker:
                    self._busy.add(worker)
                    self._run_on(worker, task, outcome)
                    self._busy.discard(worker)
        except (SettledError, OSError) as error:
            fault = as_node_fault(error, task) if isinstance(error, OSError) else error
            outcome.node_fault = isinstance(fault, NodeFault)
            outcome.failures.append(fault.problem)
        if task.job:
            _keep_failures(task, outcome)
        for failure in outcome.failures:
            outcome.log.append(format_note("error", str(failure)))
            announce(failure)
        if outcome.interrupted:
            outcome.log.append("interrupted; the same command goes on from the last checkpoint")
        with suppress(OSError):
            Path(task.log).parent.mkdir(parents=True, exist_ok=True)
            with Path(task.log).open("a") as file:
                file.writelines(f"{line}\n" for line in outcome.log)
        return outcome

    def interrupt(self) -> None:
        """Asks every running job to checkpoint and end. Safe in a signal handler."""
        self.stopping = True
        for worker in list(self._busy):
            worker.interrupt()

    def _run_on(self, worker: Worker, task: Task, outcome: Outcome) -> None:
        crashed: list[str] = []
        kills = 0
        while not self.stopping:
            death = worker.run(task, crashed, outcome, lambda: self.stopping)
            if death is None:
                return
            withdraw_live(Folders.of_plan(Path(task.plan)), task.job)
            if death.code in _STOPPED:
                break
            killed = death.code == -signal.SIGKILL
            if killed and (kills := kills + 1) < _MOST_KILLS:
                outcome.say("warning", f"the worker of {task} was killed; a new one takes over.")
            elif task.step != "simulate" and not crashed:
                # Matplotlib may have ended the writer, even as it warmed up. The next does without.
                crashed.append(death.cause)
            elif killed or not death.chunk_key or death.chunk_key in crashed:
                outcome.node_fault = killed or not death.chunk_key
                at = death.chunk_name and f" at the chunk {death.chunk_name}"
                text = f"the worker of {task} ended with {death.cause}{at}. Is memory short?"
                outcome.failures.append(Problem(text))
                return
            elif death.chunk_key == SEVERAL_CHUNKS:
                crashed.append(SEVERAL_CHUNKS)
                outcome.say(
                    "warning", f"{task} crashed with {death.cause}; its chunks now run one by one."
                )
            else:
                crashed.append(death.chunk_key)
                text = (
                    f"the chunk {death.chunk_name} crashed with {death.cause}. `settled check` "
                    "runs the model under sanitizers."
                )
                outcome.failures.append(Problem(text))
        outcome.interrupted = True

    @contextmanager
    def _role(self, task: Task) -> Iterator[Role]:
        """Holds a GPU for as long as the task needs one."""
        execution = open_plan(Path(task.plan)).read("execution")
        shares = execution["jobs_per_gpu"]
        if task.step != "simulate":
            yield WRITER
        elif not (devices := gpus_to_use(execution["backend"])):
            yield Role()
        else:
            # Threads of this process queue here; only other processes are waited for by polling.
            places = sum(device.shares(shares) for device in devices)
            turn = self._turns.setdefault(shares, threading.Semaphore(places))
            with turn, claim_device(devices, shares, lambda: self.stopping) as claim:
                yield Role(device=claim[0], share=claim[1]) if claim else Role()
