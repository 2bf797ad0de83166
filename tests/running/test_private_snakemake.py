import re
import tomllib
from types import SimpleNamespace

import pytest
from snakemake_interface_executor_plugins.jobs import JobExecutorInterface
from snakemake_interface_executor_plugins.workflow import WorkflowExecutorInterface

from settled import SettledError
from settled.running.snakemake.private import misfit
from settled.running.snakemake.private.executors import prepare_to_run_here
from settled.running.snakemake.private.workflow import intent_of
from settled.running.snakemake.tasks import task_of
from support import ROOT

PLAN = "out/store/plans/plan-0a.zip"
GLUE = [
    *ROOT.glob("plugin/settled/running/snakemake/*.py"),
    *ROOT.glob("plugin/snakemake_executor_plugin_settled/*.py"),
]


@pytest.mark.parametrize(
    ("pattern", "public"),
    [
        (r"(?<!private\.)workflow\.(\w+)", dir(WorkflowExecutorInterface)),
        (r"(?<![\w'] )(?<!step\.)\bjob\.([a-z_]+)", dir(JobExecutorInterface)),
        (r"(?:from|import) snakemake\.(\w+)", ["exceptions", "io"]),
    ],
)
def test_only_one_package_uses_what_snakemake_does_not_promise(pattern, public):
    used = {name for path in GLUE for name in re.findall(pattern, path.read_text())}
    assert used
    assert used <= set(public)


def test_an_unknown_snakemake_is_worked_around_or_refused(capsys):
    unknown = SimpleNamespace()
    assert not any(prepare_to_run_here(unknown, unknown) for _ in range(2))
    assert capsys.readouterr().err.count("so jobs run under the stock executor") == 1
    with pytest.raises(SettledError, match=re.escape(f"snakemake=={misfit.KNOWN_VERSION}.*")):
        intent_of(unknown)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert f"snakemake>={misfit.KNOWN_VERSION},<10" in project["dependencies"]


@pytest.mark.parametrize(
    ("inputs", "outputs", "step"),
    [
        (["/tmp/plan-0a.zip"], [PLAN], "plan"),
        (["mine.csv", PLAN], ["out/store/jobs/1b.json"], "simulate"),
        (["out/store/jobs/1b.json", PLAN], ["out/summary.csv", "out/manifest.json"], "aggregate"),
        (["out/manifest.json", PLAN], ["out/report.html", "out/plots"], "report"),
        ([PLAN], ["copy/manifest.json"], None),
        (["out/summary.csv"], ["mine/report.html"], None),
        ([PLAN], [], None),
    ],
)
def test_a_job_is_known_by_its_files(inputs, outputs, step):
    job = SimpleNamespace(input=inputs, output=outputs, log=["log"], threads=1, is_group=bool)
    task = task_of(job)
    assert (task and task.step) == step
    assert not task or task.plan == PLAN
