"""Opens the backend that the config asks for."""

from settled.engines.gpus.devices import INSTALL_HINT, visible_devices
from settled.engines.native.backends.backend import Backend
from settled.engines.native.backends.cpu import CpuBackend
from settled.errors import NodeFault, SettledError
from settled.notes import note


def open_gpu() -> Backend:
    """Raises with what is missing."""
    try:
        from settled.engines.native.backends.gpu import GpuBackend
    except ImportError as error:
        problem = (
            "is not installed" if error.name == "cupy" else f"does not load ({str(error).strip()})"
        )
        driver = "" if visible_devices() else "no NVIDIA GPU is visible, and "
        raise SettledError(f"{driver}CuPy {problem}; {INSTALL_HINT}") from None
    try:
        return GpuBackend()
    except RuntimeError as error:
        raise SettledError(
            f"CuPy cannot open a GPU ({error}); check nvidia-smi and CUDA_VISIBLE_DEVICES"
        ) from None


def open_backend(choice: str, threads: int) -> Backend:
    if choice == "gpu" or (choice == "auto" and visible_devices()):
        try:
            return open_gpu()
        except SettledError as error:
            if choice == "gpu":
                raise NodeFault(f"execution.backend is gpu, but {error}.") from None
            note(
                "warning",
                f"this machine has a GPU, but the sweep runs on the much slower CPU: {error}.",
            )
    return CpuBackend(threads)
