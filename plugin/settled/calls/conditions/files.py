"""Sorts the files that a function touches into its inputs and its own."""

import os
import time
from itertools import islice
from pathlib import Path

from settled.calls.conditions.facts import listed
from settled.calls.conditions.names import CODE
from settled.calls.conditions.touches import FOLDER, Signature, Touch, Touches, Use, signature_of

_ALWAYS_CHECKED = 64  # inputs; the rest only in a block that touches them
_MOST_OWN = 4096
_MOST_IN_FOLDER = 2000
_CLOCKS_DIFFER_SECONDS = 60  # a file server's, and ours
_TICK_SECONDS = 0.02  # of a file's times
_WRITES = Use.WRITTEN | Use.APPENDED | Use.MOVED


def _is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


class Files:
    """A program or C code writes unseen. What changes again when its block is redrawn is theirs."""

    def __init__(self, surroundings: list[str]) -> None:
        """No folder that holds one of the `surroundings` is taken for a data set."""
        self._surroundings = surroundings
        self._inputs: dict[str, Touch] = {}
        self._own: dict[str, None] = {}
        self._expanded: set[str] = set()
        self.doubtful: dict[str, Touch] = {}  # the block must be drawn again if there are any
        # Since they were last taken, and with whether each path was given as a relative one:
        self.new_inputs: dict[str, bool] = {}
        self.new_own: dict[str, bool] = {}
        self.unsteady: set[str] = set()

    def review(self, touches: Touches, *, writes_unseen: bool) -> None:
        """`writes_unseen` says that the function is already known to."""
        self._expand_folders(touches)
        earlier, self.doubtful = self.doubtful, {}
        checked = dict(islice(self._inputs.items(), _ALWAYS_CHECKED)) | earlier | touches.files
        for path, touch in checked.items():
            if path in self._own:
                continue
            is_new, now = path not in earlier and path not in self._inputs, signature_of(path)
            appears = is_new and _appears(touches, touch, now, writes_unseen or bool(earlier))
            if appears or _is_written(touch, now):
                self._take_as_own(path, touch)
            elif path in earlier:
                self._decide(path, earlier[path], now, ran_programs=bool(touches.programs))
            elif now != self._inputs.get(path, touch).before or (
                is_new and _is_recent(touches, now)
            ):
                self.doubtful[path] = Touch(touch.is_relative, now, touch.uses)
            elif is_new and _is_needed(touch, now):
                self._take_as_input(path, touch, now)
        if self.doubtful:
            time.sleep(_TICK_SECONDS)

    def _decide(
        self, path: str, doubt: Touch, now: Signature | None, *, ran_programs: bool
    ) -> None:
        was_only_read = path in self._inputs and Use.READ in doubt.uses and not ran_programs
        if now != doubt.before and not was_only_read:
            return self._take_as_own(path, doubt)
        if now != doubt.before:
            self.unsteady.add(path)
        return self._take_as_input(path, doubt, now)

    def contested(self, touches: Touches, *, has_failed: bool) -> str:
        """A file of the function's own with which another caller could have disturbed the block."""
        runs_unseen = touches.programs or touches.has_binaries
        for path, touch in touches.files.items():
            is_read = touch.uses & (Use.READ | Use.HANDED)
            may_be_read = Use.WRITTEN in touch.uses and (
                runs_unseen or Use.LOOKED_FOR in touch.uses
            )
            if path in self._own and (is_read or may_be_read):
                return path
            if has_failed and Use.MOVED in touch.uses:
                return path
        return ""

    def _take_as_input(self, path: str, touch: Touch, now: Signature | None) -> None:
        self._inputs[path] = Touch(touch.is_relative, now, touch.uses)
        self.new_inputs[path] = touch.is_relative

    def _take_as_own(self, path: str, touch: Touch) -> None:
        # Other callers need not hear of each file, if each sample names a new one.
        if self._inputs.pop(path, None) or len(self._own) < _ALWAYS_CHECKED:
            self.new_own[path] = touch.is_relative
        self.new_inputs.pop(path, None)
        self._own[path] = None
        if len(self._own) > _MOST_OWN:
            del self._own[next(iter(self._own))]

    def _expand_folders(self, touches: Touches) -> None:
        """One that is handed over or named stands for its files, unless their use can be seen."""
        for path, touch in list(touches.files.items()):
            folder, pattern = (path, "**") if touch.before == FOLDER else _split(path)
            if path in self._expanded or not pattern or not touch.uses & (Use.HANDED | Use.NAMED):
                continue
            if pattern == "**" and any(_is_within(each, folder) for each in self._surroundings):
                continue
            self._expanded.add(path)
            ignored = () if Use.HANDED in touch.uses else CODE
            telling = _WRITES if Use.HANDED in touch.uses else ~(Use.NAMED | Use.LOOKED_FOR)
            inner = (it for each, it in touches.files.items() if _is_within(each, folder))
            if pattern == "**" and any(each.uses & telling for each in inner):
                continue
            names = list(islice(listed(folder, pattern), _MOST_IN_FOLDER + 1))
            if names and (len(names) <= _MOST_IN_FOLDER or Use.HANDED in touch.uses):
                touches.listings[folder, pattern] = touch.is_relative
                for file in (os.path.join(folder, name) for name in listed(folder, pattern)):
                    if (found := signature_of(file)) != FOLDER and not file.endswith(ignored):
                        touches.files.setdefault(file, Touch(touch.is_relative, found, Use.NAMED))


def _split(path: str) -> tuple[str, str]:
    """Into a folder and a pattern, if it has one."""
    parts = Path(path).parts
    plain = next((n for n, part in enumerate(parts) if "*" in part), len(parts))
    return str(Path(*parts[:plain])), "/".join(parts[plain:])


def _is_written(touch: Touch, now: Signature | None) -> bool:
    """os.makedirs() may find its folder there."""
    is_moved = Use.MOVED in touch.uses and not (touch.before == now == FOLDER)
    return is_moved or bool(touch.uses & (Use.WRITTEN | Use.APPENDED))


def _appears(touches: Touches, touch: Touch, now: Signature | None, is_sure: bool) -> bool:
    """Whether a file that is met for the first time has been made or removed in the block."""
    if (touch.before is None) != (now is None):
        return True
    is_fresh = now and now.changed >= touches.started - _TICK_SECONDS
    return bool(is_sure and touches.programs and is_fresh)


def _is_recent(touches: Touches, now: Signature | None) -> bool:
    return bool(touches.programs and now and now.changed > touches.started - _CLOCKS_DIFFER_SECONDS)


def _is_needed(touch: Touch, now: Signature | None) -> bool:
    """Most words of a command line name no file."""
    return now not in (None, FOLDER) or bool(touch.uses & (Use.READ | Use.LOOKED_FOR))
