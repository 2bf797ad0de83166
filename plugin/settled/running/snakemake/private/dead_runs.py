"""What Snakemake keeps of a run that has died. Its own options would clear other runs' too."""

import base64
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from settled.running.snakemake.private.misfit import otherwise


@otherwise(None, "a run that was killed needs `--unlock` and `--rerun-incomplete`")
def clear_dead_run(workflow: Any, is_ours: Callable[[Path], bool], killed: bool) -> None:
    """Removes Snakemake's locks on our files, and its marks that they are incomplete.

    A lock that only reads them may be another workflow's, unless our last run was `killed`.
    """
    _clear_files(is_ours, killed)
    settings = workflow.workflow_settings
    if settings.persistence_backend.name == "DB":
        _clear_database(settings.persistence_backend_db_url, is_ours, killed)


def _clear_database(url: str | None, is_ours: Callable[[Path], bool], killed: bool) -> None:
    from snakemake.persistence.db import DbPersistence, MetadataRecordORM, Session, select

    database = DbPersistence(db_url=url)
    marked = select(MetadataRecordORM.target).filter_by(
        namespace=database.namespace, incomplete=True
    )
    with Session(database.engine) as session:
        incomplete = session.scalars(marked).all()
    for path in incomplete:
        if is_ours(Path(path)):
            database._unmark_incomplete(path)
    locks = database._read_locks()
    if any(is_ours(Path(path)) for kind, path in locks if killed or kind == "output"):
        database.cleanup_locks()  # all, as at the end of any run: they do not name their holder
    database.engine.dispose()


def _clear_files(is_ours: Callable[[Path], bool], killed: bool) -> None:
    locks, marks = Path(".snakemake/locks"), Path(".snakemake/incomplete")
    for lock in list(locks.glob("*.lock" if killed else "*.output.lock")):
        with suppress(OSError):
            if any(is_ours(Path(line)) for line in lock.read_text().splitlines()):
                for twin in locks.glob(lock.name.split(".")[0] + ".*.lock"):
                    twin.unlink()
    for mark in list(marks.rglob("*")):
        # A mark's name is its output's path in base64, cut into folders that start with @.
        encoded = "".join(mark.relative_to(marks).parts).replace("@", "")
        with suppress(ValueError, OSError):
            if is_ours(Path(base64.urlsafe_b64decode(encoded).decode())):
                mark.unlink()
