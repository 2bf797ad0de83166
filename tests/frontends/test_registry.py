"""A front end without any C++ is one module and one line."""

import sys
from pathlib import Path

import pytest

from settled.checks.checker import checker_of
from settled.frontends import registry
from settled.frontends.front_end import Description, FrontEnd
from settled.running.agenda import survey
from settled.running.inputs import input_stages
from settled.spec.declaration.declaration import Declaration
from settled.spec.model import Model
from settled.studies.resolved import Sweep, resolve
from support.commands import call


class Script(Model):
    front_end, engine = "script", "shell"

    @property
    def code(self):
        return dict(self.sources)

    def to_json(self):
        return super().to_json() | {"script": {}}


class ScriptFrontEnd(FrontEnd):
    def takes(self, given):
        return str(given).endswith(".sh")

    def load(self, given, config, arrays):
        declared = {"params": dict.fromkeys(config.sweep, "float64"), "outputs": {"y": "float64"}}
        declaration = Declaration.parse(declared, given)
        return Script(Path(given).stem, given, declaration, {given: Path(given).read_text()})

    def restore(self, stored, own):
        return Script(*stored)

    def inputs(self, config):
        yield [Path(config.model)]

    def describe(self, name):
        return Description([name], {})


def test_it_is_resolved_planned_checked_and_restored(monkeypatch):
    monkeypatch.setattr(registry, "FRONT_ENDS", {"script": ScriptFrontEnd()} | registry.FRONT_ENDS)
    Path("trial.sh").write_text("echo 1")
    config = {"model": "trial.sh", "sweep": {"x": [1, 2]}}
    sweep = resolve(config)
    assert [point.values for point in sweep.points] == [{"x": 1}, {"x": 2}]
    assert list(input_stages(sweep.config)) == [[Path("trial.sh")]]
    assert survey(sweep).unfinished
    checker_of(sweep).check_code()

    restored = Sweep.from_json(sweep.to_json())
    assert (type(restored.model), restored.experiment.key) == (Script, sweep.experiment.key)
    Path("trial.sh").write_text("echo 2")
    assert resolve(config).experiment.key != sweep.experiment.key


@pytest.mark.slow
def test_a_cpp_models_job_imports_neither_the_translator_nor_pandas():
    script = """if True:
        import sys
        import settled.running.workers.session
        from settled.plan.experiment import Experiment
        from settled.studies.resolved import resolve
        Experiment.from_json(resolve({"model": "pi"}).experiment.to_json())
        print([name for name in sys.modules if "translator" in name or name == "pandas"])
    """
    assert call(sys.executable, "-c", script).stdout.strip() == "[]"
