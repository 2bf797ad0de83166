"""All that the host knows of each form. Its device side is forms/NAME.hpp."""

from typing import Literal

from settled.model.layout import Layout

FormName = Literal["sample", "step", "team", "queue"]


class Form:
    signature: str  # what a model must define
    budget: str | None = None  # the key of model.yaml past which a sample fails
    cooperative = False  # a block's threads share one sample, so there are no strands

    def layout(self, strand: int | None) -> Layout:
        return Layout(1, 1, 0, 1)

    def block_sizes(self, workspace_bytes: int) -> list[int]:
        """The sizes of a GPU block that are worth trying, the preferred one first."""
        return [512, 256, 128]

    def useful_blocks(self, tiles: int, threads: int, available: int) -> int:
        return min(tiles, available)


class Sample(Form):
    signature = "void sample(const Params&, Sample&)"

    def layout(self, strand: int | None) -> Layout:
        return Layout(32, strand or 4096, 16, 32)

    def useful_blocks(self, tiles: int, threads: int, available: int) -> int:
        return min(-(-tiles // max(threads // 32, 1)), available)


class Step(Form):
    signature = (
        "struct State, State start(const Params&, Sample&) and bool step(const Params&, State&, "
        "Sample&)"
    )
    budget = "max_steps"

    def layout(self, strand: int | None) -> Layout:
        return Layout(1, strand or 64, 16, 32)

    def useful_blocks(self, tiles: int, threads: int, available: int) -> int:
        return min(-(-tiles // threads), available)


class Team(Form):
    signature = "struct Workspace and void sample(const Params&, Workspace&, Team&)"
    cooperative = True

    def block_sizes(self, workspace_bytes: int) -> list[int]:
        # A small workspace means short loops, in which most of a large block would idle.
        return [size for size in (512, 256, 128, 64, 32) if size <= max(32, workspace_bytes // 16)]


class Queue(Form):
    signature = (
        "struct Workspace, constexpr int tasks, and set_up, starts_queued, update and read_out"
    )
    budget = "max_updates"
    cooperative = True

    def block_sizes(self, workspace_bytes: int) -> list[int]:
        return [256, 128]

    def useful_blocks(self, tiles: int, threads: int, available: int) -> int:
        return available


FORMS: dict[FormName, Form] = {"sample": Sample(), "step": Step(), "team": Team(), "queue": Queue()}
