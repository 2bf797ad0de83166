"""Completes a model's declaration, from what the trial has found and from its decorator."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from settled.calls.messages import COUNTED
from settled.errors import SettledError, require_known
from settled.frontends.python.interpreted.chains import chain_keys
from settled.frontends.python.interpreted.draft import Draft
from settled.frontends.python.interpreted.findings import Findings, in_order
from settled.frontends.python.interpreted.model import InterpretedModel
from settled.frontends.python.keys import Keys, place_of_keys
from settled.frontends.python.model_file import summary_of
from settled.notes import note
from settled.spec.config.schema import Config
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.parts import PER_POINT
from settled.spec.text.scalars import whole_number

_MIN_SAMPLES = 1024
_DECLARED = {"description", "derived", "burn_in", "min_samples", "tallies", "chains", "min_length"}


def sure_samples(config: Config, keys: Keys) -> int:
    """Those that every chunk draws, unless it fails."""
    declared = _MIN_SAMPLES
    with suppress(ValueError):  # the declaration will say what is wrong
        declared = max(whole_number(keys.min_samples), 1)
    limits = [config.stop.min_samples or declared]
    limits += [config.stop.max_samples] if isinstance(config.stop.max_samples, int) else []
    return min(limits + ([config.range.stop - config.range.start] if config.range else []))


def _settings(given: object) -> dict[str, Any]:
    return given if isinstance(given, dict) else {"type": given}


def declared_fields(keys: Keys) -> dict[str, str]:
    """The decorator may make floats of an event's fields."""
    kinds = {name: str(_settings(given).get("type")) for name, given in keys.event.items()}
    return {name: "float64" if "float" in kind else "bool" for name, kind in kinds.items()}


def _outputs(findings: Findings, first: list[str], keys: Keys, place: str) -> dict[str, Any]:
    types = findings.outputs
    for name in keys.outputs:
        require_known(name, types, f"{place}: outputs: the model has no `{name}`.")
    outputs = {}
    for name in in_order(types, first):
        own = _settings(keys.outputs.get(name, {}))
        kind = "float64" if "float" in str(own.get("type")) else types[name].removesuffix("[]")
        outputs[name] = own | {"type": kind, "shape": [PER_POINT] * types[name].endswith("[]")}
    return outputs


def _tell_what_is_left_out(name: str, findings: Findings, has_more: bool) -> None:
    summarised = findings.summarised
    remarks = {part: why for part, why in findings.remarks.items() if part not in summarised}
    parts = [f"`{part.rstrip(COUNTED)}` {why}" for part, why in remarks.items()]
    listed = "; ".join(parts[:5] + ["and so on"] * (len(parts) > 5))
    if not has_more:
        found = f"nothing that has a mean: {listed}" if parts else "nothing in its first samples"
        raise SettledError(
            f"`{name}` returns {found}. Return a number, or a dict of numbers, from it or from a "
            "function that calls it: what it prints or keeps elsewhere is no output. If only later "
            "samples have one, name it in the config, as in `returns: {value: float64}`."
        )
    if summarised and not findings.asked_summaries:
        note(
            "advice",
            f"`{name}` returns only collections that are too long or uneven to average item by "
            "item, so the tables have the length, the mean and the last item of each, as in "
            f"`mean({summarised[0]})`. A tolerance waits for all three, unless `stop.outputs` "
            "names fewer. For anything else, return it as a number.",
        )
    if parts:
        text = f"the tables leave out some of what `{name}` returns: {listed}."
        for part in [each for each in findings.irregular if each in remarks][:1]:
            text += f" `returns: {{{part}: summary}}` gives its length, mean and last item."
        note("advice", text)
    for key in sorted(findings.gappy_counts & findings.outputs.keys())[:1]:
        note(
            "advice",
            f"some samples of `{name}` lack the key `{key}`, so its mean is of the others. If an "
            "absent key means zero, return a `Counter`.",
        )


def declared(
    function: Callable[..., Any], draft: Draft, findings: Findings, first: list[str]
) -> InterpretedModel:
    """`first` gives the order of the outputs and of the event's fields."""
    keys, place, model = Keys.of(function), place_of_keys(function), draft.model
    has_more = bool(findings.outputs or findings.fields or keys.tallies)
    _tell_what_is_left_out(model.name, findings, has_more)
    content = {
        "interpreted": True,
        "on_error": draft.config.on_error or "fail",
        "description": summary_of(function),
        **(chain_keys(function, draft.config) or {"min_samples": _MIN_SAMPLES}),
        "params": model.declaration.params,
        "outputs": (outputs := _outputs(findings, first, keys, place)),
        "event": {name: findings.fields[name] for name in findings.field_order},
        **keys.model_dump(include=_DECLARED, exclude_none=True),
    }
    usual, other = {}, {}
    for name in (name for name, output in outputs.items() if output["shape"]):
        usual[name] = next(iter(findings.lengths[name].values()), 1)
        pinned, every = findings.pinned.get(name, {}), findings.every_length(name).items()
        other[name] = {at: n for at, n in sorted(every) if n != usual[name] or at in pinned}
    return replace(
        model,
        declaration=Declaration.parse(content, place),
        left_out=findings.left_out,
        summarised=findings.summarised,
        usual_lengths=usual,
        other_lengths={name: own for name, own in other.items() if own},
    )
