"""The memory of a translated model's arenas, of which each thread has one."""

from dataclasses import replace

from settled.engines.native.backends.backend import Backend, Geometry, Kernel

_SHARE_OF_MEMORY = 0.5
_WARP_THREADS = 32


def block_bytes(kernel: Kernel, geometry: Geometry) -> int:
    return 8 * kernel.arena_words * geometry.threads


def with_room_for_arenas(backend: Backend, kernel: Kernel, geometry: Geometry) -> Geometry:
    """Blocks get smaller before they get fewer, which keeps more of a GPU at work."""
    held = backend.bytes_held("arenas")
    if block_bytes(kernel, geometry) * geometry.blocks <= held:
        return geometry
    room = _SHARE_OF_MEMORY * (backend.reservable_bytes() + held - kernel.local_bytes())
    warp = min(geometry.threads, _WARP_THREADS)
    warps = max(1, int(room) // (8 * kernel.arena_words * warp))
    threads = min(geometry.threads, warp * max(1, warps // geometry.blocks))
    return replace(geometry, blocks=min(geometry.blocks, warps), threads=threads)
