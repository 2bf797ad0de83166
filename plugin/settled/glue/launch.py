"""Runs the workflow in a Snakemake process, and sorts settled's notes from its chatter."""

import ctypes
import json
import os
import queue
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import IO

import psutil

from settled import resources
from settled.config.overrides import read_config
from settled.jobs.lifeline import STOP_SIGNALS
from settled.notes import RELAY_MARK, RELAY_VARIABLE, Kind
from settled.store.folders import Folders

_PR_SET_PDEATHSIG = 1
_TICK_SECONDS = 0.25
_LINES_KEPT = 100_000


@dataclass
class Ending:
    code: int = 0
    interrupted: bool = False
    found_damage: bool = False
    outdir: Path | None = None  # known once jobs may start
    output: list[str] = field(default_factory=list)


def _has_flag(flags: list[str], *names: str) -> bool:
    return any(flag.split("=")[0] in names or flag.rstrip("0123456789") in names for flag in flags)


def snakemake_command(config: Path, flags: list[str]) -> list[str]:
    flags = list(flags)
    for i, flag in enumerate(flags):
        name = flag.removeprefix("--profile=")
        if (
            (name != flag or (i and flags[i - 1] == "--profile"))
            and name == "slurm"
            and not Path(name).exists()
        ):
            own = Path("profiles", name)
            flags[i] = flag.removesuffix(name) + str(
                (own if own.is_dir() else resources.WORKFLOW / own).absolute()
            )
    defaults = (
        []
        if _has_flag(flags, "--executor", "-e", "--profile", "--workflow-profile")
        else ["--executor", "settled"]
    )
    if not _has_flag(flags, "--cores", "-c", "--jobs", "-j"):
        defaults += ["--cores", "all"]
    location = ["--configfile", str(config.absolute()), "--snakefile", str(resources.SNAKEFILE)]
    return [sys.executable, "-m", "snakemake", *location, *defaults, *flags]


def _dying_with_us() -> Callable[[], object] | None:
    """If this process is killed, Snakemake must not live on and hold the folder."""
    if sys.platform != "linux":
        return None
    prctl = ctypes.CDLL(None).prctl
    return lambda: prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))


def _in_foreground() -> bool:
    with suppress(OSError):
        return os.tcgetpgrp(2) == os.getpgrp()
    return False


@contextmanager
def _forwarding_signals(process: subprocess.Popen[str], ending: Ending) -> Iterator[None]:
    def forward(number: int, _frame: object) -> None:
        # A terminal's Ctrl-C has reached Snakemake already, and a second would cut its clean-up
        # short.
        cancel = number == signal.SIGINT and not ending.interrupted and not _in_foreground()
        ending.interrupted = True
        process.send_signal(signal.SIGINT if cancel else signal.SIGTERM)
        with suppress(psutil.Error):  # the stock executor passes no signal on
            for child in psutil.Process(process.pid).children():
                if "settled.jobs.simulate" in child.cmdline():
                    child.terminate()

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in STOP_SIGNALS:
                if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # nohup
                    stack.callback(signal.signal, number, signal.signal(number, forward))
        yield


def _lines(stream: IO[str]) -> Iterator[str]:
    """The stream's lines, and an empty one whenever it has been quiet for a moment."""
    waiting: queue.SimpleQueue[str | None] = queue.SimpleQueue()

    def read() -> None:
        for line in stream:
            waiting.put(line)
        waiting.put(None)

    threading.Thread(target=read, daemon=True).start()
    while True:
        try:
            line = waiting.get(timeout=_TICK_SECONDS)
        except queue.Empty:
            line = ""
        if line is None:
            return
        yield line


def _run_once(
    command: list[str], hear: Callable[[Kind, str], None], tick: Callable[[Path], None]
) -> Ending:
    ending = Ending()
    output: deque[str] = deque(maxlen=_LINES_KEPT)
    with ExitStack() as stack:
        process = stack.enter_context(
            subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
                env=os.environ | {RELAY_VARIABLE: "1"},
                preexec_fn=_dying_with_us(),
            )
        )
        stack.enter_context(_forwarding_signals(process, ending))
        assert process.stdout
        for line in _lines(process.stdout):
            chatter, marked, relayed = line.partition(RELAY_MARK)
            if chatter:
                output.append(chatter)
            if marked:
                with suppress(ValueError):
                    kind, text = json.JSONDecoder().raw_decode(relayed)[0]
                    output.append(f"{kind}: {text}\n")
                    ending.found_damage |= kind == "damage"
                    if kind == "outdir":
                        ending.outdir = Path(text)
                    else:
                        hear(kind, text)
            if ending.outdir:
                tick(ending.outdir)
    ending.code, ending.output = process.returncode, list(output)
    if ending.outdir:
        with suppress(OSError):
            logs = Folders(ending.outdir).logs
            logs.mkdir(exist_ok=True)
            (logs / "snakemake.log").write_text("".join(output), "utf-8")
    return ending


def launch(
    config: Path,
    flags: list[str],
    hear: Callable[[Kind, str], None],
    tick: Callable[[Path], None] = lambda _: None,
) -> Ending:
    """hear() gets each note, and tick() is called often with the results folder."""
    # Snakemake's own messages for bad YAML and bad overrides do not say where the mistake is.
    after = [flags[i + 1 :] for i, flag in enumerate(flags) if flag in ("--config", "-C")]
    read_config(
        [config],
        [entry for rest in after for entry in takewhile(lambda word: word[:1] != "-", rest)],
    )
    command = snakemake_command(config, flags)
    ending = _run_once(command, hear, tick)
    if ending.code and ending.found_damage and not ending.interrupted:
        # Damage that only the aggregation could see has been set aside by now.
        ending = _run_once(command, hear, tick)
    return ending
