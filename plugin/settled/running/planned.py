"""What a job needs of its sweep, as members of the plan. It is spared the sweep's points."""

from settled.plan.experiment import Experiment
from settled.spec.config.schema import Config
from settled.store.bookkeeping.plan_file import PlanFile
from settled.studies import registry
from settled.studies.resolved import Sweep
from settled.studies.study import Study


def study_members(sweep: Sweep) -> dict[str, object]:
    keys = {"model", *registry.KEYS}
    config = sweep.config.model_dump(mode="json", include=keys, exclude_none=True)
    return {"setup": sweep.experiment.to_json(), "study": config}


def planned_study(plan: PlanFile) -> Study:
    config = Config.parse(plan.read("study"), "the plan")
    return registry.study_for(config, Experiment.from_json(plan.read("setup")))
