"""Tells whose fault an error from CUDA is. The runtime and the driver number these alike."""

from settled.errors import DeviceFault, NodeFault

# All that a model's code can cause. Any other error, such as a new one, is the machine's.
_OF_A_KERNEL = {
    700,  # illegal address
    702,  # timeout: a sample outlasted a display's watchdog
    710,  # assertion
    714,  # stack
    715,  # illegal instruction
    716,  # misaligned address
    717,  # wrong address space
    718,  # invalid program counter
    719,  # any other exception in a kernel, such as a trap
}
_OF_HARDWARE = {
    214,  # uncorrectable memory error
    220,  # uncorrectable NVLink error
    226,  # an error that the GPU has contained
    911,  # an error in a device outside the GPU
}


def machine_fault(action: str, status: int, text: str) -> NodeFault:
    advice = (
        "That is a fault of the hardware, and not of the model. On another GPU, or once this one "
        "is put right,"
        if status in _OF_HARDWARE
        else "See with nvidia-smi whether it is well and whether another process is using it, and"
    )
    return NodeFault(
        f"the GPU failed to {action} ({text}). {advice} run the same command again; committed work "
        "is intact."
    )


def launch_fault(status: int, text: str) -> DeviceFault | NodeFault:
    """For a launch that has ended with this error."""
    if status in _OF_A_KERNEL:
        return DeviceFault(text)
    return machine_fault("run the kernel", status, text)
