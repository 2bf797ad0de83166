"""The command of the draw_report rule."""

import sys
from pathlib import Path

from settled.config.schema import Plots
from settled.glue.step import run_step
from settled.report.page import write_report
from settled.store.folders import Folders
from settled.store.plan_file import open_plan


def main(outdir: Path) -> None:
    wishes = open_plan(Folders(outdir)).read("sweep")["config"]["plots"]
    write_report(outdir, Plots.parse(wishes, "the plan"))


sys.exit(run_step(main))
