"""One step of a pipeline, as a worker is asked for it, and how it went."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from settled.errors import NodeFault, Problem
from settled.notes import RELAY_VARIABLE, Kind, format_note, note
from settled.store.folders import Folders

Step = Literal["plan", "simulate", "aggregate", "report", "partial-tables", "partial-report"]

SEVERAL_CHUNKS = "several"  # in place of a key, for chunks that run side by side


@dataclass(frozen=True)
class Task:
    step: Step
    plan: str
    log: str
    job: str = ""  # to simulate
    threads: int = 1
    staged: str = ""  # the file that is to become the plan

    @classmethod
    def of_rule(cls, step: Step, plan: str, output: str, log: str, threads: int) -> "Task":
        """From a Snakemake job's `plan` input and its first output."""
        if step == "plan":
            return cls(step, output, log, staged=plan)
        return cls(step, plan, log, Path(output).stem if step == "simulate" else "", threads)

    def __str__(self) -> str:
        return f"job {self.job}" if self.job else f"the step `{self.step}`"


@dataclass
class Outcome:
    interrupted: bool = False
    found_damage: bool = False
    node_fault: bool = False  # one of the failures is this machine's, and not a chunk's
    failures: list[Problem] = field(default_factory=list)
    log: list[str] = field(default_factory=list)

    def say(self, kind: Kind, text: str) -> None:
        self.found_damage |= kind == "damage"
        self.log.append(format_note(kind, text))
        note(kind, text)


def will_be_remedied(problem: Problem) -> bool:
    """By the `settled run` or settled.run that has started this Snakemake, if one has."""
    return bool(problem.remedy and os.environ.get(RELAY_VARIABLE))


def announce(problem: Problem) -> None:
    if will_be_remedied(problem):
        note("remedy", json.dumps(problem.to_json()))
    else:
        note("error", str(problem))


def as_node_fault(error: OSError | MemoryError, task: Task) -> NodeFault:
    if isinstance(error, MemoryError):
        return NodeFault(f"{task} ran out of memory. Give it more, or run fewer jobs at once.")
    return NodeFault(
        f"{task} met a fault of this machine: {error}. Put that right and run the same command "
        "again; committed work is intact."
    )


def log_of(folders: Folders, step: Step, name: str = "") -> Path:
    return folders.logs / (f"{step}/{name}.log" if name else f"{step}.log")
