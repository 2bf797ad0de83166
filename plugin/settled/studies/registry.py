"""Which study a config asks for."""

from typing import Any

from settled.errors import SettledError
from settled.plan.experiment import Experiment
from settled.spec.config.schema import Config
from settled.studies.search import Search
from settled.studies.solve.crossings import Crossings
from settled.studies.study import Study
from settled.studies.sweep import PlainSweep

# By the config's key that has its settings.
STUDIES: dict[str, type[Study]] = {"range": Search, "solve": Crossings}

KEYS = {"stop", "seeds", "plugins", *STUDIES}  # all of a config that study_for() reads


def study_for(config: Config, experiment: Experiment) -> Study:
    asked: dict[str, tuple[type[Study], Any]] = {
        key: (kind, settings) for key, kind in STUDIES.items() if (settings := getattr(config, key))
    }
    for name, (kind, settings, _) in experiment.installed.items():
        if issubclass(kind, Study):
            asked[f"plugins.{name}"] = kind, settings
    if len(asked) > 1:
        first, second, *_ = asked
        raise SettledError(f"`{first}` and `{second}` are both studies; keep one of them.")
    key, (study, section) = next(iter(asked.items()), ("sweep", (PlainSweep, None)))
    seeds = config.seeds if isinstance(config.seeds, list) else range(config.seed_count)
    return study(key, section, experiment, config.stop, seeds)
