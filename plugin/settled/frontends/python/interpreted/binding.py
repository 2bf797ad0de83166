"""Makes a model of any callable and a config."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from settled.calls.independence.retrial import ChangingSeed
from settled.errors import SettledError
from settled.frontends.python.interpreted.declaring import (
    declared,
    declared_fields,
    sure_samples,
)
from settled.frontends.python.interpreted.draft import Draft, Seeds, drafted
from settled.frontends.python.interpreted.findings import Findings
from settled.frontends.python.interpreted.foresight import Foresight
from settled.frontends.python.interpreted.model import InterpretedModel
from settled.frontends.python.interpreted.survey import Survey
from settled.frontends.python.interpreted.trial import Trial
from settled.frontends.python.keys import Keys
from settled.frontends.python.named_outputs import named_outputs
from settled.spec.config.schema import Config
from settled.spec.declaration.shape import MAX_COMPONENTS
from settled.spec.points.arrays import Arrays

_UNTRIED = Seeds()


def _works_loosely(function: Callable[..., Any], draft: Draft, trial: Trial) -> Draft | None:
    """For a first sample that has failed: the other reading of the values, if that mends it."""
    with suppress(SettledError):
        loose = drafted(function, draft.config, draft.arrays, draft.seeds, loosely=True)
        failed, order = (each.order(each.points[0], range(1), 0, []) for each in (draft, loose))
        if repr(order.runs) != repr(failed.runs):
            drawn = trial.draw(order._replace(stream=failed.stream), loose.points[0])
            return None if drawn is None or drawn.failures else loose
    return None


def _survey(function: Callable[..., Any], draft: Draft) -> Survey:
    """With what is known before any sample."""
    config, keys, foresight = draft.config, Keys.of(function), Foresight(function)
    # A label that never comes would keep such a run from ever settling.
    waits_for_all = config.stop.rtol and not (config.stop.atol or config.stop.outputs)
    labels = {} if waits_for_all else foresight.labels()
    room = MAX_COMPONENTS // (1 + len(config.variants or ()))
    findings = Findings(config, room, labels, has_tallies=bool(keys.tallies))
    findings.expect_fields(foresight.fields(draft.handover.argument) if draft.handover else {})
    findings.expect_fields(declared_fields(keys))
    wanted = named_outputs(config, keys, draft.model.declaration.params)
    return Survey(draft, findings, sure_samples(config, keys), wanted)


def _refuse_failing(draft: Draft, survey: Survey) -> None:
    is_awaited = draft.config.on_error == "skip" and draft.config.returns
    if survey.failure and not (survey.has_succeeded or is_awaited):
        point, failure = survey.failure
        sample = failure.sample + (draft.config.range.start if draft.config.range else 0)
        raise SettledError(
            f"`{draft.model.name}` failed in every sample that was tried. At {point}, sample "
            f"{sample}: {failure.message}\n{failure.details}".rstrip()
        )


def _tried(function: Any, draft: Draft) -> InterpretedModel:
    arrays = draft.arrays
    with closing(Trial(draft.model.load(arrays))) as trial:
        first = (survey := _survey(function, draft)).begin(trial)
        fails_at_once = any(failure.sample == 0 for failure in first.failures)
        if fails_at_once and (loose := _works_loosely(function, draft, trial)):
            first = (survey := _survey(function, draft := loose)).begin(trial)
        survey.go_on(trial, first)
        while survey.is_outdated:
            first = (survey := survey.anew()).begin(trial)
            survey.go_on(trial, first)
        _refuse_failing(draft, survey)
        model = declared(function, draft, survey.findings, survey.first)
        try:
            trial.compare_with_retrial(first)
        except SettledError:
            if not survey.findings.remarks:
                raise
            # What is now left out may differ, as times do.
            trial.compare_with_retrial(survey.begin(trial))
        trial.compare_with_witnesses()
    arrays.held.forget(arrays.held.entries.keys() - {model.packed, *model.parcels.values()})
    facts = sorted(pair for _, drawn in trial.drawn for pair in drawn.facts.items())
    return replace(model, libraries={it.name: value for it, value in facts if it.kind == "library"})


def bound(
    function: Any, config: Config, arrays: Arrays, seeds: Seeds = _UNTRIED
) -> InterpretedModel:
    draft = drafted(function, config, arrays, seeds, loosely=False)
    try:
        return _tried(function, draft)
    except ChangingSeed as found:
        if found.way in seeds.changing:
            raise
        seeds = seeds._replace(changing=(*seeds.changing, found.way))
    except SettledError:
        if not draft.seeds.may_be_none:
            raise
        seeds = seeds._replace(may_be_none=False)
    return bound(function, config, arrays, seeds)
