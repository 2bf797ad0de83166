import importlib.util
import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from settled.engines.gpus.devices import visible_devices

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

HAS_GPU = bool(visible_devices()) and importlib.util.find_spec("cupy") is not None
HAS_SLURM = all(
    shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    for name in ("slurmctld", "slurmd", "sbatch", "munged")
)


def pytest_configure(config):
    # Compiled models are kept from one test run to the next, apart from the user's own.
    os.environ.setdefault("SETTLED_CACHE_DIR", str(config.rootpath / ".pytest_cache" / "compiled"))
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each new process would spin some up
    os.environ["SETTLED_PILOT"] = "0"  # its own tests turn it on
    os.environ["SETTLED_CROSSCHECK"] = "0"  # likewise, and so do the docs' and the examples'
    os.environ["SETTLED_STRICT_PLOTS"] = "1"  # a plot that cannot be drawn is an error
    os.environ["SETTLED_ENGINE"] = "compiled"  # so that no test of a kernel passes in CPython


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not HAS_GPU:
        pytest.skip("needs an NVIDIA GPU and CuPy")
    if item.get_closest_marker("slurm") and not HAS_SLURM:
        refuse = pytest.fail if os.environ.get("SETTLED_REQUIRE_SLURM") else pytest.skip
        refuse("needs Slurm: apt-get install slurmctld slurmd slurm-client munge")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def crosschecked(monkeypatch):
    monkeypatch.delenv("SETTLED_CROSSCHECK")


@pytest.fixture
def automatic(monkeypatch):
    monkeypatch.delenv("SETTLED_ENGINE")


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def backend(request):
    return request.param
