"""Says which backend a run on this machine will use, or why it cannot."""

from settled.engines.gpus.devices import INSTALL_HINT, gpus_to_use, visible_devices
from settled.errors import SettledError
from settled.notes import note


def announce_backend(backend: str) -> None:
    """For jobs that run on this machine."""
    if backend == "cpu":
        return
    present, usable = visible_devices(), gpus_to_use(backend)
    if usable:
        note("info", f"backend: gpu ({len(usable)} visible).")
    elif backend == "gpu":
        missing = (
            f"CuPy is not installed; {INSTALL_HINT}"
            if present
            else "no NVIDIA GPU is visible; check nvidia-smi and CUDA_VISIBLE_DEVICES"
        )
        raise SettledError(f"execution.backend is gpu, but {missing}.")
    elif not present:
        note("info", "backend: cpu, because no NVIDIA GPU is visible.")
