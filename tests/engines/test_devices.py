import errno
import importlib.util
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import settled
from settled.engines.gpus.claims import claim_device
from settled.engines.gpus.devices import Device, visible_devices
from support import ROOT
from support.commands import SNAKEMAKE, call, cli, descendants, fake_gpus, is_alive, started
from support.files import model, sampling_jobs, write_config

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


def identities(monkeypatch, selection):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if selection:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", selection)
    return [device.identity for device in visible_devices()]


def test_each_mig_instance_is_a_device(monkeypatch):
    listing = (
        "GPU 0: NVIDIA A100-SXM4-40GB (UUID: GPU-aa)\n"
        "  MIG 3g.20gb     Device  0: (UUID: MIG-a0)\n"
        "  MIG 1g.5gb      Device  1: (UUID: MIG-a1)\n"
        "GPU 1: NVIDIA A100-SXM4-40GB (UUID: GPU-bb)\n"
    )
    monkeypatch.setenv("PATH", fake_gpus(2, False, listing)["PATH"])
    assert identities(monkeypatch, None) == ["MIG-a0", "MIG-a1", "GPU-bb"]
    assert identities(monkeypatch, "MIG-a1") == ["MIG-a1"]
    assert identities(monkeypatch, "0") == ["MIG-a0"]


def test_numbers_follow_cudas_own_order_on_mixed_cards(monkeypatch):
    slow, fast = (f"GPU-{digit * 8}-{f'{digit * 4}-' * 3}{digit * 12}" for digit in "12")
    listing = f"GPU 0: Slow (UUID: {slow})\nGPU 1: Fast (UUID: {fast})\n"
    monkeypatch.setenv("PATH", fake_gpus(2, False, listing)["PATH"])
    Path("driver.cpp").write_text("""extern "C" {
        int cuInit(int) { return 0; }
        int cuDeviceGetCount(int* count) { return *count = 2, 0; }
        int cuDeviceGet(int* device, int number) { return *device = number, 0; }
        int cuDeviceGetUuid(char* to, int i) { return __builtin_memset(to, 34 - 17 * i, 16), 0; }
    }""")
    call("c++", "-shared", "-fPIC", "driver.cpp", "-o", "libcuda.so.1")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(Path.cwd()))
    monkeypatch.delenv("CUDA_DEVICE_ORDER", raising=False)
    assert identities(monkeypatch, "0,1") == [fast, slow]
    monkeypatch.setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID")
    assert identities(monkeypatch, "0,1") == [slow, fast]


@pytest.mark.parametrize("flock", ["works", "is missing"])
def test_a_device_has_one_holder(flock, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr("tempfile.tempdir", str(Path.cwd()))
    if flock != "works":
        monkeypatch.setattr("fcntl.flock", refuse)
    shared, exclusive = Device("0", "a"), Device("1", "b", exclusive=True)

    def claim():
        return claim_device([shared, exclusive], 2, lambda: True)

    with claim() as first, claim() as second, claim() as third, claim() as fourth:
        assert [first, second, third, fourth] == [(shared, 0), (exclusive, 0), (shared, 1), None]
    with claim() as again:
        assert again == first


@pytest.mark.slow
@pytest.mark.parametrize(("mode", "left"), [("Default", 1), ("Exclusive_Process", 0)])
def test_no_idle_worker_holds_an_exclusive_device(mode, left):
    script = (
        f"import psutil, settled; settled.run({SMALL}, plots={{'enabled': False}})\n"
        "children = psutil.Process().children()\n"
        "print(sum('settled.running.workers.worker' in p.cmdline() for p in children))"
    )
    environment = fake_gpus(1, True, modes=f"GPU-00000000, {mode}") | {"CUDA_VISIBLE_DEVICES": "0"}
    assert int(call(sys.executable, "-c", script, env=environment).stdout) == left


@pytest.mark.parametrize(
    ("cards", "extra"), [("580.65, 9.0", 13), ("570.1, 9.0", 12), ("580.65, 9.0\n580.65, 7.0", 12)]
)
def test_make_chooses_the_cuda_that_the_cards_need(cards, extra):
    environment = fake_gpus(1, False, modes=cards) | {"MAKEFLAGS": ""}
    planned = call("make", "-C", ROOT, "--dry-run", "--always-make", "run", env=environment).stdout
    assert f".[cuda{extra}]" in planned


@pytest.mark.slow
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


@pytest.mark.slow
def test_auto_warns_when_a_gpu_cannot_be_used():
    output = cli(
        "run", write_config(SMALL, execution={"backend": "auto"}), env=fake_gpus(1, with_cupy=True)
    ).stderr
    assert "WARNING: this machine has a GPU, but the sweep runs on the much slower CPU" in output
    assert "libcuda.so.1" in output


@pytest.mark.slow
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
            for worker in descendants(process, "settled.running.workers.worker"):
                with suppress(KeyError, psutil.Error):
                    # Not a compiler that a worker has forked and not yet started.
                    if "settled.running.workers.worker" not in worker.parent().cmdline():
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
