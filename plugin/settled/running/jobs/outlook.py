"""What a running chunk's last rung says of its future, and the warnings that should not wait."""

import math
from collections.abc import Callable

from settled.engines.native.launching.simulation import Simulation
from settled.plan.stop_rule import StopRule
from settled.results.text.numbers import count, size
from settled.running.jobs.effort import Effort
from settled.spec.declaration.declaration import Declaration
from settled.stats.estimates.replicate_warnings import mixing_remedy
from settled.stats.estimates.warnings import range_remedy
from settled.stats.tails.reader import coarse_bins_remedy
from settled.store.disk_use import event_bytes, free_bytes
from settled.store.folders import Folders

_PATIENCE_RUNGS = 8  # in which the chains grow 128 times as long


def samples_needed(simulation: Simulation) -> float | None:
    """None while nothing shows where its rule will stop it."""
    rule, mailbox = simulation.launcher.stop, simulation.mailbox
    guesses = []
    if mailbox.worst_target and math.isfinite(mailbox.worst_excess):
        guesses.append(mailbox.judged_samples * mailbox.worst_excess * mailbox.worst_excess)
    if rule.events and mailbox.judged_events:
        guesses.append(mailbox.judged_samples * rule.events / mailbox.judged_events)
    if mailbox.lagging_hits:
        goal = list(rule.hits.values())[mailbox.lagging_goal - 1]
        guesses.append(mailbox.judged_samples * goal / mailbox.lagging_hits)
    if not guesses and rule.has_goal:
        return None
    return min([simulation.end, *guesses])


def counts_so_far(simulation: Simulation) -> list[tuple[str, int, int]]:
    """What the rule counts, how many there were at the last rung, and how many it wants."""
    rule, mailbox = simulation.launcher.stop, simulation.mailbox
    counts = []
    if rule.hits:
        name, goal = list(rule.hits.items())[max(mailbox.lagging_goal, 1) - 1]
        counts.append((name, int(mailbox.lagging_hits), goal))
    if rule.events:
        counts.append(("events", max(int(mailbox.judged_events), simulation.events), rule.events))
    return counts


class Outlook:
    def __init__(
        self,
        folders: Folders,
        declaration: Declaration,
        stop: StopRule,
        chunks_left: Callable[[], int],
        warn: Callable[[str], None],
    ) -> None:
        """chunks_left() counts those of the whole sweep."""
        self._folders, self._declaration, self._chunks_left = folders, declaration, chunks_left
        self._stop, self._warn = stop, warn
        self._without_interval: set[str] = set()
        self._unmixed: set[str] = set()
        self._doubted: set[str] = set()
        self._disk_is_short = False

    def warn_of_no_interval(self, effort: Effort) -> None:
        simulation, mailbox = effort.simulation, effort.simulation.mailbox
        if not (mailbox.worst_target and math.isnan(mailbox.worst_half_width)):
            return
        label = simulation.launcher.target_names[mailbox.worst_target - 1]
        targets = self._stop.targets
        name = label if label in targets else label.rpartition("[")[0]
        if name in self._without_interval:
            return
        self._without_interval.add(name)
        state, remedy = "has no interval", "Leave it out of `stop.outputs` if it is not needed"
        if name in self._declaration.outputs:
            state = f"is {mailbox.worst_mean:.6g} every time, and so has no interval,"
            tolerance = ", and set `stop.atol`" * (not mailbox.worst_mean and not targets[name][1])
            remedy = f"Leave `{name}` out of `stop.outputs`, or {range_remedy(name)}{tolerance}"
        if self._stop.threshold is not None:
            advice = f"; {range_remedy(name)}" * (name in self._declaration.outputs)
            self._warn(
                f"`{label}` has no interval in the chunk {effort.chunk}, so `solve` cannot tell "
                f"its side there{advice}."
            )
            return
        self._warn(
            f"`{label}` {state} after {count(mailbox.judged_samples)} samples of the chunk "
            f"{effort.chunk}. Unless that changes, no tolerance can stop the chunk before "
            f"max_samples ({count(simulation.end)}). {remedy}; the work so far is reused.",
        )

    def warn_of_coarse_bins(self, effort: Effort) -> None:
        launcher, mailbox = effort.simulation.launcher, effort.simulation.mailbox
        name = launcher.target_names[mailbox.worst_target - 1] if mailbox.worst_target else ""
        expression = self._declaration.expressions.get(name)
        if not (expression and expression.is_one_tail) or name in self._without_interval:
            return
        (rtol, atol), (tail,) = self._stop.targets[name], expression.tails
        width = launcher.shape.table_of(tail).width_at(mailbox.worst_mean)
        if 0 < max(atol, rtol * abs(mailbox.worst_mean)) < width:
            self._without_interval.add(name)
            self._warn(
                f"`{name}` may never meet its tolerance in the chunk {effort.chunk}: "
                f"{coarse_bins_remedy(tail.output)}, or loosen the tolerance."
            )

    def warn_of_unmixed_output(self, effort: Effort) -> None:
        simulation, mailbox = effort.simulation, effort.simulation.mailbox
        if mailbox.unmixed_rungs < _PATIENCE_RUNGS or not self._stop.has_goal:
            return
        component = simulation.launcher.shape.components[mailbox.unmixed_component]
        if component.name not in self._unmixed:
            self._unmixed.add(component.name)
            self._warn(
                f"`{component}` has not mixed after {count(mailbox.judged_samples)} steps of all "
                f"chains in the chunk {effort.chunk}, which cannot stop before max_samples "
                f"({count(simulation.end)}) unless it does; {mixing_remedy(component.name)}."
            )

    def warn_of_doubts(self, effort: Effort) -> None:
        simulation = effort.simulation
        for doubt in simulation.doubts or ():
            component = simulation.launcher.shape.components[doubt.component]
            if (
                doubt.holds(simulation.mailbox.judged_samples)
                and component.name not in self._doubted
            ):
                self._doubted.add(component.name)
                self._warn(f"for `{component}` at {effort.chunk.point}, {doubt}.")

    def warn_of_full_disk(self, simulation: Simulation, has_ended: bool) -> None:
        if self._disk_is_short or not simulation.events:
            return
        samples = simulation.samples if has_ended else samples_needed(simulation)
        if samples is None:
            return
        events = simulation.events * (samples - simulation.begin)
        events /= simulation.samples - simulation.begin
        needed = events * self._chunks_left() * event_bytes(self._declaration)
        if needed > (free := free_bytes(self._folders.outdir)):
            self._disk_is_short = True
            self._warn(
                f"at this rate the events will take about {size(needed)}, and "
                f"{self._folders.outdir} has {size(free)} free. Emit fewer, end the chunks sooner "
                "with `stop.events` or `stop.max_samples`, or choose another outdir.",
            )
