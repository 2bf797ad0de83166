"""Makes a model of any callable and a config."""

import inspect
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

from settled.errors import SettledError
from settled.frontends.python.interpreted.declaring import (
    declared,
    declared_fields,
    named_outputs,
    sure_samples,
)
from settled.frontends.python.interpreted.draft import Draft, drafted
from settled.frontends.python.interpreted.findings import Findings
from settled.frontends.python.interpreted.foresight import Foresight
from settled.frontends.python.interpreted.model import InterpretedModel
from settled.frontends.python.interpreted.trial import Survey, Trial
from settled.frontends.python.keys import Keys
from settled.frontends.python.model_file import name_of
from settled.spec.config.schema import Config
from settled.spec.declaration.shape import MAX_COMPONENTS
from settled.spec.points.arrays import Arrays


def _refuse_chain(function: Callable[..., Any]) -> None:
    if inspect.isgeneratorfunction(inspect.unwrap(function)):
        raise SettledError(f"`{name_of(function)}` yields, and a chain must be compiled.")


def _works_loosely(function: Callable[..., Any], draft: Draft, trial: Trial) -> Draft | None:
    """For a first sample that has failed: the other reading of the values, if that mends it."""
    with suppress(SettledError):
        loose = drafted(function, draft.config, draft.arrays, loosely=True)
        failed, order = (each.order(each.points[0], range(1), 0, []) for each in (draft, loose))
        if repr(order.runs) != repr(failed.runs):
            drawn = trial.draw(order._replace(stream=failed.stream), loose.points[0])
            return None if drawn is None or drawn.failures else loose
    return None


def _findings(function: Callable[..., Any], draft: Draft, keys: Keys) -> Findings:
    """What is known before any sample."""
    foresight, handover = Foresight(function), draft.handover
    fields = foresight.fields(handover.argument) if handover else {}
    room = MAX_COMPONENTS // (1 + len(draft.config.variants or ()))
    findings = Findings(draft.config, room, foresight.labels(), has_tallies=bool(keys.tallies))
    for known in (fields, declared_fields(keys)):
        findings.expect_fields(known)
    return findings


def _refuse_failing(draft: Draft, survey: Survey) -> None:
    is_awaited = draft.config.on_error == "skip" and draft.config.returns
    if survey.failure and not (survey.has_succeeded or is_awaited):
        point, failure = survey.failure
        sample = failure.sample + (draft.config.range.start if draft.config.range else 0)
        raise SettledError(
            f"`{draft.model.name}` failed in every sample that was tried. At {point}, sample "
            f"{sample}: {failure.message}\n{failure.details}".rstrip()
        )


def bound(function: Any, config: Config, arrays: Arrays) -> InterpretedModel:
    _refuse_chain(function)
    keys, draft = Keys.of(function), drafted(function, config, arrays, loosely=False)
    with closing(Trial(draft.model.load(arrays))) as trial:
        first = trial.begin(draft, sure := sure_samples(config, keys))
        fails_at_once = any(failure.sample == 0 for failure in first.failures)
        if fails_at_once and (loose := _works_loosely(function, draft, trial)):
            draft, first = loose, trial.begin(loose, sure)
        findings = _findings(function, draft, keys)
        wanted = named_outputs(config, keys, draft.model.declaration.params)
        survey = Survey(draft, findings, sure, wanted)
        survey.take(draft.points[0], first)
        survey.go_on(trial)
        _refuse_failing(draft, survey)
        model = declared(function, draft, findings, survey.first)
        trial.hear_witness(first)
    arrays.held.forget(arrays.held.entries.keys() - {model.packed, *model.parcels.values()})
    return model
