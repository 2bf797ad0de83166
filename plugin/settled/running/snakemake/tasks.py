"""Tells settled's jobs from a workflow's others, by the files that they make."""

from pathlib import Path

from snakemake_interface_executor_plugins.jobs import JobExecutorInterface

from settled.running.workers.task import Step, Task
from settled.store.folders import Folders


def _step_that_makes(outputs: list[Path], plan: Path) -> Step | None:
    folders, first = Folders.of_plan(plan), outputs[0]
    own: dict[Step, Path] = {
        "plan": plan,
        "simulate": folders.receipt(first.stem),
        "aggregate": folders.output("manifest"),
        "report": folders.output("html"),
    }
    return next((step for step, path in own.items() if path in outputs), None)


def task_of(job: JobExecutorInterface) -> Task | None:
    if job.is_group() or not (outputs := list(map(Path, job.output))):
        return None
    inputs = list(map(Path, job.input))
    plan = next(filter(Folders.is_plan, [*outputs, *reversed(inputs)]), None)
    if not (plan and (step := _step_that_makes(outputs, plan))):
        return None
    given, log = inputs[0] if step == "plan" else plan, next(iter(job.log))
    return Task.of_rule(step, str(given), str(outputs[0]), str(log), job.threads)
