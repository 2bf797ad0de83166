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
from typing import IO, Any

import psutil

from settled import resources
from settled.errors import Problem, Remedy
from settled.notes import RELAY_MARK, RELAY_VARIABLE, Listener
from settled.running.remedies import summarised
from settled.running.workers.lifeline import heeded_signals
from settled.spec.config.overrides import read_config
from settled.store.folders import Folders

_PR_SET_PDEATHSIG = 1
_TICK_SECONDS = 0.25
_LINES_KEPT = 100_000


@dataclass
class Ending:
    code: int = 0
    interrupted: bool = False
    found_damage: bool = False
    plan: Path | None = None  # known once jobs may start
    output: list[str] = field(default_factory=list)
    curable: list[Problem] = field(default_factory=list)  # the failures that have remedies

    @property
    def folders(self) -> Folders | None:
        return Folders.of_plan(self.plan) if self.plan else None


def _has_flag(flags: list[str], *names: str) -> bool:
    return any(flag.split("=")[0] in names or flag.rstrip("0123456789") in names for flag in flags)


def is_surely_local(flags: list[str]) -> bool:
    return not _has_flag(flags, "--executor", "-e", "--profile", "--workflow-profile")


def _warm_start(content: dict[str, Any]) -> list[str]:
    """A mistake in these keys is reported when the config is validated."""
    wishes: list[object] = ["compiled", "auto", True]  # which is what `auto` tries first
    with suppress(KeyError, TypeError):
        wishes[1] = content["execution"]["backend"]
    with suppress(KeyError, TypeError):
        wishes[2] = str(content["plots"]["enabled"]).lower() != "false"
    if content.get("engine") == "python":
        wishes[:2] = "python", "cpu"
    start = "from settled.running.snakemake.head import main; main()"
    return ["-P", "-c", start, json.dumps(wishes, default=str)]


def _with_our_profile(previous: str, flag: str) -> str:
    """`--profile slurm` is the project's profile of that name, or else the one that ships."""
    names_it = flag == "--profile=slurm" or (previous, flag) == ("--profile", "slurm")
    if not names_it or Path("slurm").exists():
        return flag
    own = Path("profiles/slurm")
    profile = own if own.is_dir() else resources.WORKFLOW / own
    return flag.removesuffix("slurm") + str(profile.absolute())


def _command(config: Path, content: dict[str, Any], flags: list[str]) -> list[str]:
    flags = list(map(_with_our_profile, ["", *flags], flags))
    start, defaults = ["-m"], []
    if is_surely_local(flags):
        start, defaults = _warm_start(content), ["--executor", "settled"]
    if not _has_flag(flags, "--cores", "-c", "--jobs", "-j"):
        defaults += ["--cores", "all"]
    location = ["--configfile", str(config.absolute()), "--snakefile", str(resources.SNAKEFILE)]
    return [sys.executable, *start, "snakemake", *location, *defaults, *flags]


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


def _stop(process: subprocess.Popen[str], number: int) -> None:
    process.send_signal(number)
    with suppress(psutil.Error):  # the stock executor passes no signal on
        for child in psutil.Process(process.pid).children():
            if "settled.running.workers.command" in child.cmdline():
                child.terminate()


@contextmanager
def _forwarding_signals(process: subprocess.Popen[str], ending: Ending) -> Iterator[None]:
    def forward(number: int, _frame: object) -> None:
        # A terminal's Ctrl-C has reached Snakemake already, and a second would cut its clean-up
        # short.
        cancel = number == signal.SIGINT and not ending.interrupted and not _in_foreground()
        ending.interrupted = True
        _stop(process, signal.SIGINT if cancel else signal.SIGTERM)

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in heeded_signals():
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


def _run_once(command: list[str], hear: Listener, tick: Callable[[Path], None]) -> Ending:
    ending = Ending()
    output: deque[str] = deque(maxlen=_LINES_KEPT)
    process = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        env=os.environ | {RELAY_VARIABLE: "1"},
        preexec_fn=_dying_with_us(),
    )
    with process, _forwarding_signals(process, ending):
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
                    if kind == "plan":
                        ending.plan = Path(text)
                    elif kind == "remedy":
                        if ending.plan and not ending.curable:  # the jobs' work is in vain
                            _stop(process, signal.SIGTERM)
                        ending.curable.append(Problem.from_json(json.loads(text)))
                    else:
                        hear(kind, text)
            if ending.plan:
                tick(ending.plan)
    ending.code, ending.output = process.returncode, list(output)
    if ending.folders:
        with suppress(OSError):
            ending.folders.logs.mkdir(exist_ok=True)
            (ending.folders.logs / "snakemake.log").write_text("".join(output), "utf-8")
    return ending


def run_snakemake(
    config: Path, flags: list[str], remedy: Remedy, hear: Listener, tick: Callable[[Path], None]
) -> Ending:
    """hear() gets each note, and tick() is called often with the plan.

    `remedy` goes over the config and its overrides. A failure that has a further one is raised.
    """
    # Snakemake's own messages for bad YAML and bad overrides do not say where the mistake is.
    after = [flags[i + 1 :] for i, flag in enumerate(flags) if flag in ("--config", "-C")]
    overrides = [entry for rest in after for entry in takewhile(lambda word: word[:1] != "-", rest)]
    if remedy:  # of two --config, Snakemake takes only the last
        overrides += [f"{key}={json.dumps(value)}" for key, value in remedy.items()]
        end = flags.index("--") if "--" in flags else len(flags)
        flags = [*flags[:end], "--config", *overrides, *flags[end:]]
    command = _command(config, read_config([config], overrides), flags)
    ending = _run_once(command, hear, tick)
    if ending.code and ending.found_damage and not ending.interrupted:
        # Damage that only the aggregation could see has been set aside by now.
        ending = _run_once(command, hear, tick)
    if ending.curable and not ending.interrupted:
        raise summarised(ending.curable)
    return ending
