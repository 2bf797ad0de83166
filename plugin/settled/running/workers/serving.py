"""A worker process's loop. It takes messages as JSON lines, and answers in the same way."""

import json
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn, Protocol

from settled import notes
from settled.errors import DeviceFault, Interrupted, NodeFault, Problem, SettledError
from settled.running.workers.lifeline import Lifeline
from settled.running.workers.task import Task, as_node_fault

Send = Callable[..., None]


class Service(Protocol):
    def warm(self, wish: Any) -> None:
        """Does now what the first task would have to wait for."""

    def rest(self) -> None:
        """Gives back large memory."""

    def run(self, task: Task, crashed: list[str]) -> list[Problem]:
        """Gives the failures. The `crashed` chunks are left out."""


def _attempt(service: Service, lifeline: Lifeline, task: Task, crashed: list[str]) -> list[object]:
    try:
        return ["outcome", "finished", [each.to_json() for each in service.run(task, crashed)]]
    except Interrupted:
        return ["outcome", "interrupted", []]
    except DeviceFault as fault:
        return ["crash", str(fault)]
    except SettledError as error:
        if lifeline.stopping:  # Ctrl-C reaches the compiler too
            return ["outcome", "interrupted", []]
        state = "node fault" if isinstance(error, NodeFault) else "finished"
        return ["outcome", state, [error.problem.to_json()]]
    except (OSError, MemoryError) as error:
        return ["outcome", "node fault", [str(as_node_fault(error, task))]]
    except Exception:
        report = f"a bug in settled; please report it:\n{traceback.format_exc()}"
        return ["outcome", "broken", [Problem(report, spoils_all=True).to_json()]]


def serve(open_service: Callable[[Lifeline, Send], Service]) -> NoReturn:
    lifeline = Lifeline(int(sys.argv[1]))
    channel = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def send(*message: object) -> None:
        with suppress(OSError):
            print(json.dumps(message), file=channel, flush=True)

    with notes.listening(lambda kind, text: send("note", kind, text)):
        service = open_service(lifeline, send)
        for line in sys.stdin:
            match json.loads(line):
                case ["warm", wish]:
                    with suppress(Exception):  # the first task meets it again, and reports it
                        service.warm(wish)
                case ["rest"]:
                    service.rest()
                case ["run", folder, task, crashed]:
                    os.chdir(folder)
                    send(*(answer := _attempt(service, lifeline, Task(**task), crashed)))
                    lifeline.busy = False
                    if answer[0] == "crash":
                        break
    os._exit(0)  # tearing down a CUDA context in order is slow, and gains nothing
