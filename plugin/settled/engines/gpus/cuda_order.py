"""Prints each GPU's UUID in CUDA's order. It runs apart, because CUDA does not survive a fork."""

import ctypes
import uuid

if __name__ == "__main__":
    driver = ctypes.CDLL("libcuda.so.1")
    count, device, name = ctypes.c_int(), ctypes.c_int(), ctypes.create_string_buffer(16)
    driver.cuInit(0)
    driver.cuDeviceGetCount(ctypes.byref(count))
    for number in range(count.value):
        driver.cuDeviceGet(ctypes.byref(device), number)
        driver.cuDeviceGetUuid(name, device)
        print(f"GPU-{uuid.UUID(bytes=name.raw)}")
