"""Follows a study through the store, and draws nothing."""

from settled.plugins import blaming_plugins
from settled.store.folders import Folders
from settled.studies.resolved import Sweep
from settled.studies.stored_work import Stored


@blaming_plugins()
def as_visited(sweep: Sweep) -> Sweep:
    """With the points that its study has visited, and those that it is at."""
    stored = Stored(Folders(sweep.outdir), sweep.study)
    return sweep.visiting(sweep.study.visits(sweep.given_points, stored.read))
