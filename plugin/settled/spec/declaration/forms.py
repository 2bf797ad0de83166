"""All that the host knows of each form. Its device side is forms/NAME.hpp."""

from dataclasses import replace
from typing import Literal

from settled.spec.declaration.layout import ChainLayout, Layout, LongStrandLayout

FormName = Literal["sample", "step", "team", "queue", "chain"]


class Form:
    signature: str  # what a model must define
    budget: str | None = None  # the key of model.yaml past which a sample fails
    cooperative = False  # a block's threads share one sample, so there are no strands
    samples_to_fill_a_device = 1 << 17  # a large GPU, roughly
    lanes_run_freely = False  # each has a tile of its own
    has_chains = False
    default_layout = Layout(1, 1, 0, 1)
    default_cap = 10**10

    def layout(self, strand: int | None) -> Layout:
        return replace(self.default_layout, strand_cap=strand) if strand else self.default_layout

    def strands_at_once(self, threads: int) -> int | None:
        """In one block; None if a sample takes all the blocks that there are."""
        return threads


class Sample(Form):
    signature = "void sample(const Params&, Sample&)"
    default_layout = Layout(32, 4096, 16, 32)


class Step(Form):
    signature = (
        "struct State, State start(const Params&, Sample&) and bool step(const Params&, State&, "
        "Sample&)"
    )
    budget = "max_steps"
    lanes_run_freely = True
    default_layout = Layout(1, 64, 16, 32)


class Team(Form):
    signature = "struct Workspace and void sample(const Params&, Workspace&, Team&)"
    cooperative = True
    samples_to_fill_a_device = 1 << 12

    def strands_at_once(self, threads: int) -> int | None:
        return 1


class Queue(Form):
    signature = (
        "struct Workspace, constexpr int tasks, and set_up, starts_queued, update and read_out"
    )
    budget = "max_updates"
    cooperative = True
    samples_to_fill_a_device = 1

    def strands_at_once(self, threads: int) -> int | None:
        return None


class Chain(Form):
    signature = (
        "struct State, State start(const Params&, Sample&) and void advance(const Params&, "
        "State&, Sample&)"
    )
    has_chains = True
    default_layout = ChainLayout(1, 256, 4, 16)


class TeamChain(Team):
    signature = (
        "struct Workspace, and start and advance, each as void(const Params&, Workspace&, Team&)"
    )
    has_chains = True
    default_layout = ChainLayout(1, 16, 4, 1)


class Call(Form):
    """A call of a function in CPython. It is slow, and has a stream of its own."""

    default_cap = 10**6
    samples_to_fill_a_device = 1 << 96  # a job's processes are slow to start, so one does it all


class CalledChain(Call):
    has_chains = True
    default_layout = LongStrandLayout(1, 1024, 0, 1)


INTERPRETED_FORMS: dict[str, Form] = {"sample": Call(), "chain": CalledChain()}
FORMS: dict[str, Form] = {
    **{"sample": Sample(), "step": Step(), "team": Team(), "queue": Queue()},
    **{"chain": Chain(), "team_chain": TeamChain()},
}
