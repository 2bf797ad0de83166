"""Writes the config's keys that a model could have declared into its declaration."""

from collections.abc import Mapping
from dataclasses import replace

from settled.errors import SettledError, require_known
from settled.spec.config.controls import controlled_quantities
from settled.spec.config.output_settings import OutputSettings
from settled.spec.config.overrides import overlaid
from settled.spec.config.schema import Config
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.variants import check_changes, derived_for_each, with_variants
from settled.spec.model import Model

DECLARED_KEYS = {"outputs", "variants", "derived", "controls", "sampler", "chains"}
DECLARED_KEYS |= {"returns", "lengths", "emits"}  # the front end has read these


def _with_settings(
    declaration: Declaration, settings: Mapping[str, OutputSettings], place: object
) -> Declaration:
    for name in settings:
        problem = f"{place}: outputs: the model has no output `{name}`."
        require_known(name, declaration.outputs, problem)
    given = {name: own.model_dump(exclude_none=True) for name, own in settings.items()}
    content = overlaid(declaration.model_dump(exclude_defaults=True), {"outputs": given})
    return Declaration.parse(content, place) if given else declaration


def with_questions(model: Model, config: Config, place: object) -> Model:
    """The model as it would be had it declared these itself."""
    settings, variants = config.outputs or {}, config.variants or {}
    if not any(getattr(config, key) for key in DECLARED_KEYS):
        return model
    derived = derived_for_each(model.declaration.derived | (config.derived or {}), list(variants))
    for name in sorted(settings.keys() & derived.keys()):
        raise SettledError(
            f"{place}: outputs: `{name}` is a derived quantity. Give the settings to the "
            "outputs that it is computed from."
        )
    # A variant inherits an output's settings, and may then have its own.
    later = {name: own for name, own in settings.items() if name.partition(".")[0] in variants}
    later = {name: own for name, own in later.items() if name not in model.declaration.outputs}
    first = {name: own for name, own in settings.items() if name not in later}
    declaration = _with_settings(model.declaration, first, place)
    content = declaration.model_dump(exclude_defaults=True)
    if variants:
        if declaration.kind.has_chains:
            raise SettledError(f"{place}: variants: a chain cannot have them. Sweep the parameter.")
        check_changes(variants, declaration.params, place)
        content = with_variants(declaration, variants)
    if config.controls:
        plain = Declaration.parse(content | {"derived": {}}, place)
        derived = controlled_quantities(config.controls, plain, place) | derived
    content |= config.model_dump(include={"sampler", "chains"}, exclude_none=True)
    declaration = Declaration.parse(content | {"derived": derived}, place)
    return replace(model, declaration=_with_settings(declaration, later, place))
