"""Keeps a compiler or a device from adding to a store whose samples it would not have drawn.

The first job to commit leaves a witness: one chunk, with a hash of its first samples. Any other
compiler or device must reproduce that. It is a file of its own, so that jobs which start together
on unlike nodes agree on one, and so that it outlasts its point's place in the sweep.
"""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from settled.engines.engine import Engine
from settled.errors import NodeFault, SettledError
from settled.plan.experiment import Experiment
from settled.plan.jobs import Job
from settled.spec.points.chunk import Chunk
from settled.store.bookkeeping.stored_sweep import as_found_in
from settled.store.records.record import Record
from settled.store.store import Store

Testimony = dict[str, Any]

_reproduced: set[tuple[str, str]] = set()  # an engine's code key, and a testimony


class Witness:
    def __init__(self, store: Store, engine: Engine, planned: Callable[[], list[Chunk]]) -> None:
        self._store, self._engine, self._planned = store, engine, planned
        self._name = f"{store.home}witness.json"
        # Fast math keeps each platform's work apart.
        self._confirmed = not store.experiment.model.handwritten or store.experiment.math == "fast"

    def confirm(self, chunks: Sequence[Chunk] = (), new: Sequence[Record] = ()) -> None:
        """Raises if this engine disagrees with the store. `new` are its records of `chunks`."""
        if self._confirmed:
            return
        left = self._read()
        self._confirmed = bool(left and self._reproduces(left))
        if self._confirmed:
            return
        stored = self._from_stored_chunks
        if stored and self._reproduces(stored):
            testimony = stored
        elif new:
            chunk = next(chunk for chunk in chunks if chunk.key == new[0].key)
            testimony = self._testimony(chunk, new[0])
        else:
            return
        testimony = testimony | {"code": self._engine.code_key}
        if not self._store.blobs.write_note(self._name, testimony, replacing=bool(left)):
            if rival := self._read():  # another job was quicker
                self._reproduces(rival)
            else:
                self._store.blobs.write_note(self._name, testimony)
        self._confirmed = True

    def _testimony(self, chunk: Chunk, record: Record) -> Testimony:
        attempt = record.attempts[0]
        return {
            "setup": self._store.experiment.to_json(),
            "job": Job("", [chunk], 0, record.state.probe_samples).to_json(),
            "hash": record.state.probe_hash,
            "by": f"{attempt.compiler} on {attempt.device}",
            "code": "",
        }

    @cached_property
    def _from_stored_chunks(self) -> Testimony | None:
        """For a store that has no witness, or one whose arrays are gone."""
        for chunk in self._planned() if self._store.segments else ():
            for record in self._store.serving(chunk):
                return self._testimony(chunk, record)
        return None

    def _reproduces(self, testimony: Testimony) -> bool:
        """False if that cannot be tried."""
        engine, text = self._engine, json.dumps(testimony)
        if testimony["code"] == engine.code_key or (engine.code_key, text) in _reproduced:
            return True
        try:
            job = Job.from_json("", testimony["job"])
            experiment = Experiment.from_json(as_found_in(self._store.folders, testimony["setup"]))
            if experiment.key != self._store.experiment.key:
                return False  # a folder's own code is never run, unless it is this model's
            found = engine.probe_hash(experiment, job.chunks[0], job.end)
        except NodeFault:
            raise
        except SettledError:
            return False
        if found != testimony["hash"]:
            raise SettledError(
                f"{engine.toolchain} on {engine.device} does not reproduce the first samples of "
                f"the chunk {job.chunks[0]}, which {testimony['by']} stored, so it adds nothing to "
                "that store. The likely cause is draw order, or an uninitialised variable: "
                "`settled check` names the line. Put that right, or go on with the first compiler."
            )
        _reproduced.add((engine.code_key, text))
        return True

    def _read(self) -> Testimony | None:
        with suppress(TypeError, KeyError):
            content = self._store.blobs.read_note(self._name)
            return {key: content[key] for key in ("setup", "job", "hash", "by", "code")}
        return None
