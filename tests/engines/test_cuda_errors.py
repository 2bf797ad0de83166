"""An error on a GPU is the model's only if its code can cause it."""

import importlib.util
import sys
from types import SimpleNamespace

import pytest

from settled.errors import DeviceFault, NodeFault


class CudaError(RuntimeError):
    def __init__(self, status):
        super().__init__(f"error {status}")
        self.status = status


@pytest.fixture
def end_with(monkeypatch):
    """Waits for a launch that ends with a status, under an imitation of CuPy."""

    def check_status(status):
        if status:
            raise CudaError(status)

    runtime = SimpleNamespace(CUDARuntimeError=CudaError, check_status=check_status)
    cuda = SimpleNamespace(runtime=runtime, driver=SimpleNamespace(CUDADriverError=CudaError))
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(cuda=cuda))
    monkeypatch.setitem(sys.modules, "cupy.cuda", cuda)
    spec = importlib.util.find_spec("settled.engines.native.backends.gpu")
    spec.loader.exec_module(gpu := importlib.util.module_from_spec(spec))

    def wait(status):
        runtime.streamQuery = lambda _: status
        return gpu.GpuKernel.wait(None, 1)

    return wait


@pytest.mark.parametrize("status", [214, 220, 226, 911])
def test_a_fault_of_the_hardware_is_called_that(end_with, status):
    with pytest.raises(NodeFault, match=f"error {status}.*hardware, and not of the model"):
        end_with(status)


# Shutdown, a lost device or licence, the system, a destroyed context, MPS, and one yet to come.
@pytest.mark.parametrize("status", [4, 46, 100, 102, 304, 709, 802, 806, 810, 999, 1234])
def test_any_error_that_no_kernel_causes_is_the_machines(end_with, status):
    with pytest.raises(NodeFault, match=f"failed to run the kernel .error {status}"):
        end_with(status)


@pytest.mark.parametrize("status", [700, 702, 710, 714, 715, 716, 717, 718, 719])
def test_a_crash_is_the_models(end_with, status):
    assert end_with(0)
    with pytest.raises(DeviceFault):
        end_with(status)
