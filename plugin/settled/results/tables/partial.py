"""Tables of the points that have finished, when others have failed.

They lie apart from the whole tables, so an earlier result stays, and no rule takes them for one.
"""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from settled.results.tables.manifest import Manifest
from settled.results.tables.sources import Contributor, contributors_of
from settled.results.tables.tables import write_tables
from settled.stats.row_warning import RowWarning
from settled.store.folders import Folders
from settled.studies.resolved import Sweep
from settled.studies.stored import as_visited
from settled.studies.stored_work import Stored


def _without(source: Contributor, points: set[str], outdir: Path, home: Path) -> Contributor:
    """Also of a merged sweep, whose chunks alone would pass for a failed point's result."""
    chunks = [chunk for chunk in source.chunks if chunk.point.key not in points]
    folder = os.path.relpath((outdir / source.folder).resolve(), home.resolve())
    return replace(source, folder=folder, chunks=chunks)


def aggregate_finished(sweep: Sweep, findings: Sequence[RowWarning] = ()) -> Manifest | None:
    """None unless some points have finished, and some have not.

    A point needs all its seeds: those that got through are a biased choice.
    """
    folders = Folders(sweep.outdir)
    failed = sweep.study.unfinished(sweep.given_points, Stored(folders, sweep.study).read)
    if len(failed) in (0, len(sweep.given_points)):
        return None
    whole, finished = as_visited(sweep), as_visited(sweep.without(failed))
    left_out = {point.key for point in whole.points} - {point.key for point in finished.points}
    home = folders.partial.outdir
    sources = [_without(each, left_out, sweep.outdir, home) for each in contributors_of(whole)]
    return write_tables(finished, sources, folders.partial, findings, failed)
