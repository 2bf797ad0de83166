"""On a GPU: what checks, checkpoints, events and small chunks cost."""

from harness import UNREACHABLE, Spread, compare, model, run_job
from settled.engines.native.backends.backend import Backend
from settled.engines.native.backends.choice import open_gpu
from workloads import WORKLOADS

ONE_SECOND = {"pi": 2**40, "asian": 2**34, "photon": 2**33}


def checks(gpu: Backend) -> None:
    for name, samples in ONE_SECOND.items():
        stops = [
            {**UNREACHABLE, "max_samples": samples},
            {"max_samples": samples, "min_samples": samples},
        ]
        checked, unchecked = compare(
            gpu, [WORKLOADS[name].config | {"stop": stop} for stop in stops], 3
        )
        print(
            f"checks, {name}: {checked} s with, {unchecked} s without, cost "
            f"{checked.median / unchecked.median - 1:.1%}"
        )


def checkpoints(gpu: Backend) -> None:
    config, interval = (
        {"model": "pi", "stop": {**UNREACHABLE, "max_samples": ONE_SECOND["pi"]}},
        0.04,
    )
    often, never = compare(
        gpu, [config | {"execution": {"checkpoint_seconds": interval}}, config], 3
    )
    launches = (
        run_job(gpu, config | {"execution": {"checkpoint_seconds": interval}})[1]
        .pieces[0]
        .attempts[0]
        .launches
    )
    each = (often.median - never.median) / (launches - 1)
    print(f"checkpoints: {1000 * each:.1f} ms each, {each / 60:.3%} at the default of one a minute")


def events(gpu: Backend) -> None:
    for test, candidates in (("hash", 2**38), ("fermat", 2**32)):
        search = {"model": model("sparse"), "range": {"stop": candidates}}
        emitting, silent = compare(
            gpu, [search | {"params": {"test": test, "emits": emits}} for emits in (True, False)], 3
        )
        print(
            f"sparse search, {test}: {emitting} s with emit, {silent} s without, cost "
            f"{emitting.median / silent.median - 1:.1%}"
        )
    records = 10**8
    (dense,) = compare(gpu, [{"model": model("dense"), "stop": {"max_samples": records}}], 3)
    print(
        f"dense events: {Spread([records / seconds for seconds in dense.values])} records a second"
    )


def small_chunks(gpu: Backend) -> None:
    for name in ("pi", model("normal")):
        config = {"model": name, "stop": {**UNREACHABLE, "max_samples": 10**6}}
        packed, alone = compare(
            gpu, [config | {"seeds": 200, "execution": {"chunks_per_job": 200}}, config], 7
        )
        packed_ms, alone_ms = (
            Spread([5 * s for s in packed.values]),
            Spread([1000 * s for s in alone.values]),
        )
        print(
            f"a million samples of {name.split('/')[-1]}: {packed_ms} ms a chunk packed, "
            f"{alone_ms} ms with its own commit"
        )


if __name__ == "__main__":
    backend = open_gpu()
    print(backend.device)
    for part in (checks, checkpoints, events, small_chunks):
        part(backend)
