"""The workflow's settings and rules."""

import copy
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from snakemake_interface_executor_plugins.settings import ExecMode

from settled.running.snakemake.private.misfit import essential, otherwise


class Role(NamedTuple):
    is_head: bool  # and not a process that Snakemake has started for one job
    is_on_a_node: bool


@essential
def role_of(workflow: Any) -> Role:
    mode = workflow.workflow_settings.exec_mode
    return Role(mode == ExecMode.DEFAULT, mode == ExecMode.REMOTE)


class Intent(NamedTuple):
    """What a call of Snakemake is for."""

    dag: object  # another object whenever the jobs are worked out anew
    cores: int
    executor: str = ""
    executes: bool = False  # not a dry run, a report, a graph or the like
    touches: bool = False
    locally: bool = True
    redoes: bool = False


@essential
def intent_of(workflow: Any) -> Intent:
    """It is known once the jobs are being worked out."""
    dag, cores = workflow.dag, workflow.resource_settings.cores or 1
    if (plugin := workflow.executor_plugin) is None:
        return Intent(dag, cores)
    how = plugin.common_settings
    executes = not (how.dryrun_exec or how.touch_exec)
    redoes = executes and workflow.dag_settings.forceall
    return Intent(dag, cores, plugin.name, executes, how.touch_exec, how.local_exec, redoes)


class ConfigSources(NamedTuple):
    files: dict[Path, dict[str, Any]]  # in order, each as Snakemake read it
    overrides: dict[str, Any]
    override_texts: list[str]


@otherwise(None, "the config is taken as Snakemake read it: quote values such as 010 and no")
def config_sources(workflow: Any) -> ConfigSources | None:
    from snakemake.common.configfile import load_configfile

    settings = workflow.config_settings
    given = [Path(path) for path in settings.configfiles]
    paths = [path for path in map(Path, workflow.configfiles) if path not in given] + given
    files = {path: load_configfile(path) for path in paths}
    return ConfigSources(files, dict(settings.config or {}), list(settings.config_args or ()))


@essential
def has_prefix(workflow: Any) -> bool:
    return bool(workflow.modifier.path_modifier.modify("x") != "x")


@otherwise(lambda *_: True, "the sweep takes each of its inputs as made by a rule")
def output_matcher(workflow: Any) -> Callable[[str, bool], bool]:
    """Tells whether some rule makes a path; with True, as a directory."""
    outputs = [(o.match, o.is_directory) for rule in workflow.rules for o in rule.output]
    return lambda path, whole: any(match(path) for match, is_dir in outputs if is_dir or not whole)


@otherwise(False, "`use rule` must list all of settled's rules")
def lift_rule_filter(workflow: Any, needed: list[str], suffix: str, undo: ExitStack) -> bool:
    """Lets in the next rules, if a `use rule` that lists its rules leaves any of these out."""
    if all(map(workflow.modifier.avail_rulename, needed)):
        return False
    lifted = copy.copy(workflow.modifier)
    lifted.rule_whitelist = lifted.rule_exclude_list = lifted.ruleinfo_overwrite = None
    lifted.resolved_rulename_modifier = lambda name: f"{name}_{suffix}"
    lifted.parent_modifier = workflow.modifier_stack[0]
    workflow.modifier_stack.append(lifted)
    undo.callback(workflow.modifier_stack.pop)
    return True


@otherwise(None, "`with: input:` cannot be used on the rule `simulate`")
def restore_plan_input(proxy: Any, plan: Callable[[Any], object]) -> None:
    """A user's `with: input:` replaces all inputs, and a job cannot do without its plan."""
    if proxy.rule.input.get("plan") is None:
        proxy.rule.set_input(plan=plan)


@otherwise(None, "jobs in CPython ask for the profile's GPU, and leave it idle")
def release_gpu(proxy: Any) -> None:
    """A profile's resources override a rule's own, and one profile serves every model."""
    for name, resource in list(proxy.rule.resources.items()):
        if "gpu" in name or (name == "gres" and "gpu" in str(resource.raw)):
            proxy.rule.resources[name] = None


_IMPATIENT = "a failed job stops the others, unless you give --keep-going"


class _Patience:
    """Stands in for the flag --keep-going. The scheduler tests it after each failure."""

    def __init__(self, workflow: Any, is_harmless: Callable[[Any], bool]) -> None:
        self._workflow, self._is_harmless = workflow, is_harmless

    @otherwise(False, _IMPATIENT)
    def __bool__(self) -> bool:
        failed = self._workflow.scheduler.failed
        return bool(failed) and all(map(self._is_harmless, failed))


@otherwise(None, _IMPATIENT)
def keep_going_past(workflow: Any, is_harmless: Callable[[Any], bool]) -> None:
    """Any other job that fails still ends the run."""
    if workflow.execution_settings.keep_going is False:
        workflow.execution_settings.keep_going = _Patience(workflow, is_harmless)


@otherwise(None, "a sweep in which a chunk fails gets no partial tables")
def on_failure(workflow: Any, action: Callable[[], None]) -> None:
    """Before the workflow's own `onerror`, which must be defined by now. A module can have none."""
    theirs = workflow._onerror

    def both(log: str) -> None:
        action()
        theirs(log)

    workflow._onerror = both


@otherwise(None, "Snakemake's limit on jobs in a second stays")
def lift_default_rate_limit(workflow: Any) -> None:
    """It is meant for clusters. It costs each job a round of scheduling, and the end a second."""
    settings = workflow.scheduling_settings
    if (limit := settings.max_jobs_per_timespan) and (limit.max_jobs, limit.timespan) == (100, 1):
        settings.max_jobs_per_timespan = None
