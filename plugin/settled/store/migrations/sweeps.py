"""What the manifests, plans and witnesses of earlier releases had otherwise."""

from typing import Any

FORMAT1_PLAN = "plan.zip"  # it had one plan, and no note of which is current


def with_numerics(sweep: dict[str, Any]) -> dict[str, Any]:
    """Up to release 0.5, a config and a model that named no numerics version meant 1."""
    config = sweep.get("config", {})  # the setup in a plan of format 1 has none
    numerics = config.get("numerics") or sweep["model"]["declaration"].get("numerics") or 1
    return sweep | {"config": config | {"numerics": numerics}}
