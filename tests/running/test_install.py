"""The package, installed outside the checkout in each of three ways."""

import shutil
import site
import sys
import zipfile
from pathlib import Path

import pytest

import settled
from support import ROOT
from support.commands import call

pytestmark = [pytest.mark.slow, pytest.mark.install]


def committed_copy():
    """The working tree as a git repository of its own, so that uncommitted work is tested too."""
    ignored = shutil.ignore_patterns(
        ".*cache", ".git", ".venv", ".whl", ".snakemake", "__pycache__", "tests"
    )
    source = shutil.copytree(ROOT, Path("source").absolute(), symlinks=True, ignore=ignored)
    for command in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m", "copy"],
    ):
        call("git", *command, cwd=source)
    return source


@pytest.mark.parametrize("way", ["wheel", "sdist", "git"])
def test_a_new_project_runs_unedited(way):
    source = committed_copy()
    package = f"git+file://{source}"
    if way != "git":
        call(
            sys.executable, "-m", "build", "--no-isolation", f"--{way}", "--outdir", "dist", source
        )
        (package,) = Path("dist").iterdir()
    if way == "wheel":
        assert not [
            name
            for name in zipfile.ZipFile(package).namelist()
            if "__pycache__" in name or "tests/" in name
        ]

    # The environment borrows the dependencies, but not the checkout's editable install.
    call(sys.executable, "-m", "venv", "--without-pip", "env")
    (packages,) = Path("env").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python = Path("env/bin/python").absolute()
    call(
        python,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--no-index",
        "--ignore-installed",
        package,
    )
    shutil.rmtree(source)
    assert call(python, "-c", "import settled; print(settled.SNAKEFILE)").stdout.startswith(
        str(packages.absolute())
    )

    call(python.with_name("settled"), "init", "project")
    command = {
        "wheel": ["settled", "run", "config/config.yaml"],
        "sdist": ["snakemake", "-c2"],
        "git": ["snakemake", "-c2", "--executor", "settled"],
    }
    call(python, "-m", *command[way], cwd="project")
    assert set(settled.load("project/results").summary["status"]) == {"converged"}
    assert Path("project/results/plots/reached.png").exists()
    assert "already has" in call(python.with_name("settled"), "init", "project", ok=False).stderr
