"""Finds the user's own lines in a stack, and makes a failure of an exception."""

import linecache
import re
import tempfile
import traceback
from collections.abc import Iterable
from functools import cache
from itertools import takewhile
from pathlib import Path
from types import CodeType, FrameType

from settled.calls.installed import is_installed
from settled.calls.messages import Failure

_SETTLED = f"{Path(__file__).parents[1]}/"
_LONGEST_MESSAGE = 200
_MOST_FRAMES = 8
# Addresses, temporary files and computed numbers would make each message one of a kind.
_ACCIDENTAL = re.compile(
    rf"\b0x[0-9a-f]{{6,}}|(?<={re.escape(tempfile.gettempdir())}/)tmp\w+|-?\d+\.\d{{5,}}(e[-+]\d+)?"
)

Line = tuple[str, int, str]  # the file, the number and the function


def _own_lines(stack: Iterable[tuple[FrameType, int]]) -> list[Line]:
    lines = [(frame.f_code.co_filename, number, frame.f_code.co_name) for frame, number in stack]
    return [line for line in lines if not is_installed(line[0])]


def users_line(frame: FrameType) -> str:
    """The innermost on the way from the call of the function to this frame."""
    stack: list[tuple[FrameType, int]] = []
    for each, number in traceback.walk_stack(frame):
        if not each.f_code.co_filename.startswith(_SETTLED):
            stack.append((each, number))
        elif each.f_code.co_filename.endswith("drawing.py"):
            break
    # The function may itself be a library's.
    for file, number, _ in _own_lines(stack) or [(f.f_code.co_filename, n, "") for f, n in stack]:
        text = linecache.getline(file, number).strip()
        return f"{Path(file).name}:{number}" + f" (`{text}`)" * bool(text)
    return ""


@cache
def _place_in(code: CodeType, offset: int) -> str:
    line, _, _, end = list(code.co_positions())[offset // 2]
    return f"{code.co_qualname} {(line or 0) - code.co_firstlineno} {end}"


def way_to(frame: FrameType) -> str:
    """Names the calls from the function to this frame, alike in every process."""
    frames = (each for each, _ in traceback.walk_stack(frame))
    within = takewhile(lambda each: not each.f_code.co_filename.startswith(_SETTLED), frames)
    return ", ".join(_place_in(each.f_code, each.f_lasti) for each in within)


def failure_of(sample: int, run: int, error: BaseException) -> Failure:
    """The details end with the exception's whole text, if the message lacks some of it."""
    try:
        text = str(error).strip()
    except Exception:
        text = ""
    name = type(error).__name__
    whole = f"{name}: {text}" if text else name
    message = _ACCIDENTAL.sub("...", whole.splitlines()[0])
    if len(message) > _LONGEST_MESSAGE:
        message = message[: _LONGEST_MESSAGE - 3] + "..."
    lines = _own_lines(traceback.walk_tb(error.__traceback__))[-_MOST_FRAMES:]
    details = [
        f'  File "{file}", line {number}, in {function}\n'
        f"    {linecache.getline(file, number).strip()}\n"
        for file, number, function in lines
    ]
    details += [whole[: 10 * _LONGEST_MESSAGE] + "\n"] * (whole != message)
    return Failure(sample, run, message, "".join(details))
