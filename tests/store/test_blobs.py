"""The store's verbs, and that its work needs no others."""

import json
import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from settled.store.blobs.blobs import Blobs
from settled.store.blobs.local import LocalFolder
from settled.store.folders import Folders
from support.files import model
from support.sweeps import assert_same_tables, drawn, fresh, interrupt, run


class InMemory(Blobs):
    """Like a bucket, it has no folders, and every read is a download."""

    def __init__(self):
        self.held, self._scratch = {}, Path(tempfile.mkdtemp(dir=".")).absolute()

    @contextmanager
    def draft(self, folder):
        with tempfile.TemporaryDirectory(dir=self._scratch) as private:
            yield Path(private, "draft")

    def create(self, name, draft):
        self.held[name] = draft.read_bytes()

    def write_note(self, name, content, *, replacing=True):
        if wins := replacing or name not in self.held:
            self.held[name] = json.dumps(content).encode()
        return wins

    def read(self, name):
        path = Path(tempfile.mkdtemp(dir=self._scratch), Path(name).name)
        if name in self.held:
            path.write_bytes(self.held[name])
        return path

    def signature(self, name):
        if name not in self.held:
            raise FileNotFoundError(name)
        return [len(self.held[name]), 0]

    def list(self, folder, ending=""):
        within = (name.removeprefix(folder) for name in self.held if name.startswith(folder))
        names = {folder + "".join(rest.partition("/")[:2]) for rest in within}
        return [name for name in names if name.endswith(ending)]

    def delete(self, name):
        for each in self.list(name) if name.endswith("/") else ():
            self.delete(each)
        self.held.pop(name, None)

    def place(self, name):
        return f"memory:{name}"


@pytest.fixture(params=["local", "in memory"])
def blobs(request):
    return LocalFolder(Path("store")) if request.param == "local" else InMemory()


def put(blobs, name, content):
    with blobs.draft(name.rpartition("/")[0] + "/") as draft:
        draft.write_bytes(content)
        blobs.create(name, draft)


def test_blobs_are_created_listed_read_and_deleted(blobs):
    assert blobs.list("a/") == []
    for name in ("a/one.bin", "a/two.txt", "a/b/three.bin"):
        put(blobs, name, name.encode())
    assert sorted(blobs.list("a/")) == ["a/b/", "a/one.bin", "a/two.txt"]
    assert blobs.list("a/", ".bin") == ["a/one.bin"]
    assert blobs.read("a/b/three.bin").read_bytes() == b"a/b/three.bin"
    assert (blobs.size("a/one.bin"), blobs.size("a/")) == (9, 31)
    for name in ("a/b/", "a/one.bin", "a/one.bin", "none/"):
        blobs.delete(name)
    assert blobs.list("a/") == ["a/two.txt"]
    assert not blobs.read("a/one.bin").exists()


def test_a_draft_that_is_given_up_leaves_nothing(blobs):
    with blobs.draft("a/") as draft:
        draft.write_bytes(b"half")
    assert (draft.exists(), blobs.list("a/")) == (False, [])


@pytest.mark.parametrize("has_links", [True, False])
def test_only_the_first_writer_of_a_note_wins(has_links, monkeypatch):
    def refuse(*_):
        raise PermissionError

    if not has_links:
        monkeypatch.setattr(os, "link", refuse)
    blobs = LocalFolder(Path("store"))
    assert blobs.read_note("note") == {}
    assert [blobs.write_note("note", {"n": n}, replacing=False) for n in (1, 2)] == [True, False]
    assert blobs.read_note("note") == {"n": 1}
    blobs.write_note("note", {"n": 3})
    assert (blobs.read_note("note"), blobs.list("")) == ({"n": 3}, ["note"])


def test_a_sweep_is_interrupted_and_goes_on_in_blobs_that_are_no_folder(monkeypatch):
    stuttering = {"event_buffer": 100, "checkpoint_seconds": 1e-9}
    config = {"model": model("ledger"), "stop": {"max_samples": 30_001}, "execution": stuttering}
    expected, memory = fresh(config), InMemory()
    with monkeypatch.context() as patch:
        patch.setattr(Folders, "blobs", memory)
        interrupt(config, after=3)
        found = run(config)
    assert_same_tables(found, expected)
    assert (found.runs["samples_from"].max() > 0, drawn(found)) == (True, 30_001)
    assert not Path("results/store").exists()
    assert sum("/segments/" in name for name in memory.held) == 1
