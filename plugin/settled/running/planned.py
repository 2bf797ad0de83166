"""What a job needs of its sweep, as members of the plan. It is spared the sweep's points."""

from settled.errors import PluginError
from settled.plan.experiment import Experiment
from settled.spec.config.schema import Config
from settled.store.bookkeeping.plan_file import PlanFile
from settled.studies import registry
from settled.studies.resolved import Sweep
from settled.studies.study import Study


def study_members(sweep: Sweep) -> dict[str, object]:
    keys = {"model", *registry.KEYS}
    config = sweep.config.model_dump(mode="json", include=keys, exclude_none=True)
    config |= {} if sweep.model.can_use_a_gpu else {"engine": sweep.model.engine}
    members: dict[str, object] = {"setup": sweep.experiment.to_json(), "study": config}
    return members | ({"plugins": code} if (code := sweep.experiment.plugin_code) else {})


def refuse_other_plugins(plan: PlanFile, experiment: Experiment) -> None:
    """Their answers would be kept under the name of the planned code."""
    for name, code in experiment.plugin_code.items():
        if code != plan.read("plugins")[name]:
            raise PluginError(
                f"plugins.{name}: its package is not the one that this run began with. If you have "
                "edited it since, run the same command again. Otherwise install the same version "
                "on every machine. Committed work is intact."
            )


def planned_study(plan: PlanFile) -> Study:
    experiment = Experiment.from_json(plan.read("setup"))
    refuse_other_plugins(plan, experiment)
    return registry.study_for(Config.parse(plan.read("study"), "the plan"), experiment)
