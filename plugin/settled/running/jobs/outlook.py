"""What a running chunk's last rung says of its future, and the warnings that should not wait."""

import math
from collections.abc import Callable
from pathlib import Path

from settled.engines.progress import Progress, Target
from settled.notes import note
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.results.text.numbers import count, size
from settled.stats.estimates.interval import FEWEST_NONZERO
from settled.stats.estimates.replicate_warnings import mixing_remedy
from settled.stats.estimates.warnings import range_remedy
from settled.stats.tails.reader import coarse_bins_remedy
from settled.store.disk_use import event_bytes, free_bytes

_PATIENCE_RUNGS = 8  # in which the chains grow 128 times as long


class Outlook:
    def __init__(
        self,
        outdir: Path,
        experiment: Experiment,
        stop: StopRule,
        span: range,
        chunks_left: Callable[[], int],
    ) -> None:
        """For a job that draws this span of its chunks. chunks_left() is of the whole sweep."""
        self._outdir, self._experiment, self._stop = outdir, experiment, stop
        self._span, self._chunks_left = span, chunks_left
        self.warnings: dict[object, str] = {}  # by subject

    def seconds_left(self, progress: Progress) -> float | None:
        needed = self._samples_needed(progress)
        if needed is None or not progress.rate or progress.is_stalled:
            return None
        return max(needed - progress.samples, 0) / progress.rate

    def counts_so_far(self, progress: Progress) -> list[tuple[str, int, int]]:
        """What the rule counts, how many there were at the last rung, and how many it wants."""
        rule, rung, counts = self._stop, progress.last_rung, []
        if rule.hits:
            name, goal = list(rule.hits.items())[rung.lagging_goal]
            counts.append((name, int(rung.lagging_hits), goal))
        if rule.events:
            counts.append(("events", max(int(rung.events), progress.events), rule.events))
        return counts

    def warn(self, text: str, subject: object = None) -> None:
        """Once for each subject."""
        if (subject := subject or text) not in self.warnings:
            self.warnings[subject] = text
            note("warning", text)

    def warn_early(self, running: list[Progress]) -> None:
        for each in running:
            if worst := each.last_rung.worst:
                self._warn_of_few_values(each, worst)
                self._warn_of_no_interval(each, worst)
                self._warn_of_coarse_bins(each, worst)
            self._warn_of_unmixed_output(each)
            self._warn_of_doubts(each)
        if needed := self._samples_needed(running[0]):
            self.warn_of_full_disk(running[0].events_per_sample * (needed - self._span.start))

    def warn_of_full_disk(self, events_of_a_chunk: float) -> None:
        if not events_of_a_chunk:
            return
        needed = events_of_a_chunk * self._chunks_left() * event_bytes(self._experiment.declaration)
        if needed > (free := free_bytes(self._outdir)):
            self.warn(
                f"at this rate the events will take about {size(needed)}, and {self._outdir} has "
                f"{size(free)} free. Emit fewer, end the chunks sooner with `stop.events` or "
                "`stop.max_samples`, or choose another outdir.",
                "disk",
            )

    def _samples_needed(self, progress: Progress) -> float | None:
        """None while nothing shows where its rule will stop it."""
        rule, rung, factors = self._stop, progress.last_rung, []
        if rung.worst and math.isfinite(rung.worst.excess):
            factors.append(rung.worst.excess * rung.worst.excess)
        if rule.events and rung.events:
            factors.append(rule.events / rung.events)
        if rung.lagging_hits:
            factors.append(list(rule.hits.values())[rung.lagging_goal] / rung.lagging_hits)
        if not factors and rule.has_goal:
            return None
        return min([self._span.stop, *(rung.samples * factor for factor in factors)])

    def _warn_of_few_values(self, progress: Progress, worst: Target) -> None:
        samples = progress.last_rung.samples
        if worst.values is not None and worst.values < min(FEWEST_NONZERO, samples / 2):
            self.warn(
                f"`{worst.label}` has a value in only {worst.values} of {count(samples)} samples "
                f"of the chunk {progress.chunk}, which may therefore run to max_samples "
                f"({count(self._span.stop)}). Leave it out of `stop.outputs` if it is not needed.",
                ("interval", self._name_of(worst)),
            )

    def _name_of(self, target: Target) -> str:
        label = target.label
        return label if label in self._stop.targets else label.rpartition("[")[0]

    def _warn_of_no_interval(self, progress: Progress, worst: Target) -> None:
        if not math.isnan(worst.half_width):
            return
        label, name, targets = worst.label, self._name_of(worst), self._stop.targets
        is_output = name in self._experiment.declaration.outputs
        state, remedy = "has no interval", "Leave it out of `stop.outputs` if it is not needed"
        if is_output:
            state = f"is {worst.mean:.6g} every time, and so has no interval,"
            tolerance = ", and set `stop.atol`" * (not worst.mean and not targets[name][1])
            remedy = f"Leave `{name}` out of `stop.outputs`, or {range_remedy(name)}{tolerance}"
        if self._stop.threshold is not None:
            advice = f"; {range_remedy(name)}" * is_output
            text = (
                f"`{label}` has no interval in the chunk {progress.chunk}, so `solve` cannot tell "
                f"its side there{advice}."
            )
        else:
            text = (
                f"`{label}` {state} after {count(progress.last_rung.samples)} samples of the chunk "
                f"{progress.chunk}. Unless that changes, no tolerance can stop the chunk before "
                f"max_samples ({count(self._span.stop)}). {remedy}; the work so far is reused."
            )
        self.warn(text, ("interval", name))

    def _warn_of_coarse_bins(self, progress: Progress, worst: Target) -> None:
        expression = self._experiment.declaration.expressions.get(worst.label)
        if not (expression and expression.is_one_tail):
            return
        (rtol, atol), (tail,) = self._stop.targets[worst.label], expression.tails
        width = self._experiment.shape(progress.chunk.point).table_of(tail).width_at(worst.mean)
        if 0 < max(atol, rtol * abs(worst.mean)) < width:
            self.warn(
                f"`{worst.label}` may never meet its tolerance in the chunk {progress.chunk}: "
                f"{coarse_bins_remedy(tail.output)}, or loosen the tolerance.",
                ("interval", worst.label),
            )

    def _warn_of_unmixed_output(self, progress: Progress) -> None:
        chunk, rung = progress.chunk, progress.last_rung
        if rung.unmixed_rungs >= _PATIENCE_RUNGS and self._stop.has_goal:
            component = self._experiment.shape(chunk.point).components[rung.unmixed_component]
            self.warn(
                f"`{component}` has not mixed after {count(rung.samples)} steps of all chains in "
                f"the chunk {chunk}, which cannot stop before max_samples "
                f"({count(self._span.stop)}) unless it does; {mixing_remedy(component.name)}.",
                ("mixing", component.name),
            )

    def _warn_of_doubts(self, progress: Progress) -> None:
        point = progress.chunk.point
        for doubt in progress.doubts:
            if doubt.holds(progress.last_rung.samples):
                component = self._experiment.shape(point).components[doubt.component]
                self.warn(f"for `{component}` at {point}, {doubt}.", ("doubt", component.name))
