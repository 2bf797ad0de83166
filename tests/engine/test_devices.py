import importlib.util
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import settled
from settled.engine.devices import visible_devices
from support import (
    SNAKEMAKE,
    cli,
    descendants,
    fake_gpus,
    is_alive,
    model,
    sampling_jobs,
    started,
    write_config,
)

SMALL = {"model": "pi", "stop": {"max_samples": 1000}}


@pytest.mark.parametrize(
    ("inherited", "expected"),
    [
        (None, "012"),
        ("2,0", "20"),
        ("GPU-1111, 2", "12"),
        ("", ""),
        ("-1", ""),
        ("0,7,1", "0"),
        ("GPU-", ""),
    ],
)
def test_an_inherited_selection_is_honoured(monkeypatch, inherited, expected):
    monkeypatch.setenv("PATH", fake_gpus(3, with_cupy=False)["PATH"])
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if inherited is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", inherited)
    assert "".join(device.identity[-1] for device in visible_devices()) == expected


def test_asking_for_a_gpu_that_is_not_there_says_what_is_missing():
    config = write_config(SMALL, execution={"backend": "gpu"})
    assert (
        "no NVIDIA GPU is visible"
        in cli("run", config, ok=False, env={"CUDA_VISIBLE_DEVICES": ""}).stderr
    )
    if not importlib.util.find_spec("cupy"):
        assert (
            "CuPy is not installed; install"
            in cli("run", config, ok=False, env=fake_gpus(1, with_cupy=False)).stderr
        )


def test_auto_warns_when_a_gpu_cannot_be_used():
    output = cli(
        "run", write_config(SMALL, execution={"backend": "auto"}), env=fake_gpus(1, with_cupy=True)
    ).stderr
    assert "WARNING: this machine has a GPU, but the sweep runs on the much slower CPU" in output
    assert "libcuda.so.1" in output


@pytest.mark.parametrize(("executor", "jobs_per_gpu"), [("local", 1), ("local", 2), ("settled", 1)])
def test_running_jobs_share_a_device_only_if_asked_to(executor, jobs_per_gpu):
    config = {"model": model("patient"), "seeds": 5, "stop": {"max_samples": 1e6}}
    Path("hold").touch()
    write_config(config, execution={"backend": "auto", "jobs_per_gpu": jobs_per_gpu})
    environment = fake_gpus(3, with_cupy=True) | {"CUDA_VISIBLE_DEVICES": "2,GPU-0000"}
    crowds, workers, deadline = [], set(), time.monotonic() + 120
    with started(
        *SNAKEMAKE, "--configfile", "config.yaml", "-c5", "--executor", executor, env=environment
    ) as process:
        while process.poll() is None:
            seen, full = {}, len(sampling_jobs()) >= 2 * jobs_per_gpu
            for worker in descendants(process, "settled.jobs.worker"):
                with suppress(KeyError, psutil.Error):
                    # Not a compiler that a worker has forked and not yet started.
                    if "settled.jobs.worker" not in worker.parent().cmdline():
                        seen[worker] = worker.environ()["CUDA_VISIBLE_DEVICES"]
            crowds.append(sorted(device for worker, device in seen.items() if is_alive(worker)))
            workers |= {worker.pid for worker in seen}
            if full or time.monotonic() > deadline:
                Path("hold").unlink(missing_ok=True)
            time.sleep(0.1)
    assert process.returncode == 0, Path("background.log").read_text()
    assert max(crowds, key=len) == ["2"] * jobs_per_gpu + ["GPU-0000"] * jobs_per_gpu
    assert all(crowd.count(device) <= jobs_per_gpu for crowd in crowds for device in crowd)
    # Under the stock executor the last job's worker may come and go between two looks.
    assert len(workers) == 2 if executor == "settled" else len(workers) >= 2 * jobs_per_gpu
    assert len(settled.load().runs) == 5
