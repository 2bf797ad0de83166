"""A study from outside the package: successive halving, to find the candidate that costs least."""

from settled.spec.text.scalars import Whole
from settled.spec.text.sections import Section
from settled.studies.adaptive import AdaptiveStudy, Ask
from settled.studies.study import Solution


class Halving(AdaptiveStudy):
    class Settings(Section):
        minimize: str
        over: list[str]
        first_cap: Whole = 1024

    def read_settings(self):
        self.output, self.over = self.settings.minimize, self.settings.over
        self.heading = f"least {self.output}"
        self.details = {"rivals": "int64", "samples_in_all": "int64"}

    def explore(self, group):
        cap = self.settings.first_cap
        while group:
            found = yield Ask(group, cap)
            found.sort(key=lambda each: each.estimate.mean)
            group, cap = [each.point for each in found[: len(found) // 2]], 2 * cap

    def conclude(self, group, findings):
        best = min(findings, key=lambda each: (-each.samples, each.estimate.mean))
        spent = sum(each.samples for each in findings)
        yield Solution(
            best.point,
            self.output,
            best.estimate.mean,
            *best.estimate.interval,
            status="chosen",
            warnings=best.warnings,
            details={"rivals": len(group) - 1, "samples_in_all": spent},
        )
